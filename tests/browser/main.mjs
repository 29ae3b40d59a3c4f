// Every test, in both browsers side by side. An argument picks those whose name matches it.

import { after, before, describe, it } from "node:test";

import { aloneTests } from "./alone.mjs";
import { channelTests } from "./channel.mjs";
import { joinedTests } from "./joined.mjs";
import { loaderTests } from "./loader.mjs";
import { menuTests } from "./menu.mjs";
import { Browser } from "./support/browsers.mjs";

const chosen = new RegExp(process.argv[2] ?? "");
const tests = Object.entries({ ...channelTests, ...joinedTests, ...aloneTests, ...menuTests, ...loaderTests });
const testsOf = (name) => tests.filter(([title]) => chosen.test(`${name} ${title}`));
const browsers = ["chromium", "firefox"].filter((name) => testsOf(name).length > 0);
if (browsers.length === 0) throw new Error(`no test matches ${chosen}`);

describe("in a browser", { concurrency: true }, () => {
  for (const name of browsers) {
    describe(name, { concurrency: false }, () => {
      let browser;
      before(async () => (browser = await Browser.launch(name)));
      after(() => browser.driver.close());
      for (const [title, run] of testsOf(name)) it(title, { timeout: 300_000 }, (test) => run(test, browser));
    });
  }
});
