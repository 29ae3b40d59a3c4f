// The page that tilewire-page puts around a game.

import assert from "node:assert/strict";

import { WINDOW } from "./support/browsers.mjs";
import { isAccent, screenshot } from "./support/pictures.mjs";
import { built } from "./support/places.mjs";
import { joined, notice } from "./support/play.mjs";
import { hostFiles } from "./support/servers.mjs";
import { until } from "./support/until.mjs";

const cover = (page) =>
  page.$eval("#cover", (it) => ({ text: it.hidden ? "" : it.innerText, done: it.querySelector("progress").value }));

export const loaderTests = {
  async "a bar shows until the first frame"(test, browser) {
    let finish;
    const halt = (response, bytes) => {
      response.write(bytes.subarray(0, bytes.length / 2));
      finish = () => response.end(bytes.subarray(bytes.length / 2));
    };
    const url = await hostFiles(test, built("arena"), "127.0.0.1", { "/game.wasm.gz": halt });
    const page = await browser.open(test, `${url}/?bots=1`);
    await until("half a bar", () => cover(page), ({ text, done }) => /Loading/.test(text) && done > 0.4 && done < 0.6);
    await screenshot(page, `loading-${browser.name}`);
    finish();
    await joined(page);
    assert.equal((await cover(page)).text, "");
  },

  async "the canvas follows the window and the pixel ratio, and things keep their size"(test, browser) {
    // A notice stands still, so two pictures of it can be compared.
    const page = await browser.open(test, `${await hostFiles(test, built("arena"), "127.0.0.1")}/?bots=99`);
    const titleRows = async (name) => {
      await notice(page, /Cannot start/);
      const rows = await screenshot(page, `${name}-${browser.name}`, { width: 960, height: 600 });
      return rows.filter((row) => row.some(isAccent)).length;
    };
    const canvas = () => page.$eval("canvas", (it) => `${it.width}x${it.height}`);
    await notice(page, /Cannot start/);
    assert.equal(await canvas(), `${WINDOW.width}x${WINDOW.height}`);
    await page.setViewport({ width: 480, height: 300, deviceScaleFactor: 2 });
    await until("a canvas of the new size", canvas, (size) => size === "960x600");
    const followed = await titleRows("ratio-followed");
    await page.reload();
    const fresh = await titleRows("ratio-fresh");
    assert.ok(fresh > 10 && Math.abs(followed / fresh - 1) < 0.25, `${followed} rows, not ${fresh}`);
  },

  async "a host may unpack the game, and a missing file or a bad flag is named"(test, browser) {
    const open = async (answer, query = "") =>
      browser.open(test, (await hostFiles(test, built("arena"), "127.0.0.1", { "/game.wasm.gz": answer })) + query);

    const missing = await open((response) => response.writeHead(404).end());
    await until("the cause", () => cover(missing), ({ text }) => /game.wasm.gz: HTTP 404/.test(text));

    // Some hosts label a .gz file so.
    const page = await open((response, bytes) => response.setHeader("content-encoding", "gzip").end(bytes), "/?bots=99");
    await notice(page, /Cannot start\nIn the page's address: .*bots/);
    await page.goto(page.url().replace("bots=99", "password=sesame"));
    await notice(page, /Put it after the #/);
  },
};
