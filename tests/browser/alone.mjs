// The example games with the server inside the page, and the sandbox's world in the browser's storage.

import assert from "node:assert/strict";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { colours, isAlarm, screenshot, share } from "./support/pictures.mjs";
import { LAN, built } from "./support/places.mjs";
import { command, holding, joined, notice, seeOnPage, status } from "./support/play.mjs";
import { Program, hostFiles } from "./support/servers.mjs";
import { until } from "./support/until.mjs";

const PEACEFUL_WORLD = "/?size=300x120&enemies=0";
const TICKS_PER_SECOND = 40;

const hostSandbox = async (test, host) => (await hostFiles(test, built("sandbox"), host)) + PEACEFUL_WORLD;

/** Where the player is once half a second of the game has left her in one place. */
async function atRest(page) {
  for (let last = await joined(page); ; ) {
    const next = await seeOnPage(page, "time pass", (it) => it.tick > last.tick + TICKS_PER_SECOND / 2);
    if (`${next.position}` === `${last.position}`) return next.position;
    last = next;
  }
}

async function runRight(page) {
  const [start] = (await joined(page)).position;
  await holding(page, ["d", " "], () => seeOnPage(page, "a run", (it) => it.position[0] > start + 3));
  return atRest(page);
}

/** Each returns the function that makes room again. */
const fillStorage = {
  async chromium(page, { origin }) {
    const tools = await page.createCDPSession();
    const limit = (quotaSize) => tools.send("Storage.overrideQuotaForOrigin", { origin, quotaSize });
    await limit(1);
    return () => limit(1e9);
  },
  // It has no quota for one origin, so this ends each write as one over the quota ends.
  async firefox(page) {
    await page.evaluateOnNewDocument(() => {
      const { put } = IDBObjectStore.prototype;
      window.makeRoom = () => void (IDBObjectStore.prototype.put = put);
      IDBObjectStore.prototype.put = function () {
        Object.defineProperty(this.transaction, "error", { value: new DOMException("", "QuotaExceededError") });
        this.transaction.commit = () => {};
        this.transaction.abort();
      };
    });
    return () => page.evaluate(() => makeRoom());
  },
};

export const aloneTests = {
  async "a world outlasts a reload, a second tab waits for it, and its download opens natively"(test, browser) {
    const url = await hostSandbox(test, "127.0.0.1");
    const first = await browser.open(test, url);
    const place = await runRight(first);
    await first.reload();
    assert.deepEqual(await atRest(first), place);

    const later = await runRight(first);
    const second = await browser.open(test, url);
    await notice(second, /open in another tab/);
    await first.close();
    assert.deepEqual(await atRest(second), later);

    await command(second, "time 18");
    const { tick } = await status(second);
    await seeOnPage(second, "a later frame", (it) => it.tick > tick + TICKS_PER_SECOND / 2);
    await second.keyboard.press("F2");
    const files = () => readdirSync(browser.downloads).map((name) => join(browser.downloads, name));
    const isWhole = (file, ...others) => file?.endsWith(".save") && !others.length && statSync(file).size;
    const [save] = await until("the download", files, (found) => isWhole(...found));
    const native = new Program(test, "tilewire-sandbox", ["serve", "--bind", "127.0.0.1:0", "--world", save]);
    await native.says(/listening on/);
    await native.ask("time", /^(1[89]|2\d):\d\d$/m);
  },

  async "on a plain page, which has no locks, the newest tab takes the world"(test, browser) {
    const url = await hostSandbox(test, LAN);
    const first = await browser.open(test, url);
    const place = await runRight(first);
    const second = await browser.open(test, url);
    assert.deepEqual(await atRest(second), place);
    await second.close();

    await first.bringToFront();
    await runRight(first);
    await command(first, "save");
    await notice(first, /Not saved: the world is open in another tab/);
    await first.close();
    assert.deepEqual(await atRest(await browser.open(test, url)), place);
  },

  async "full storage is said on screen until a save works"(test, browser) {
    // A plain page must also take the slot over, which fails at first.
    const url = await hostSandbox(test, LAN);
    const page = await browser.open(test, "about:blank");
    const makeRoom = await fillStorage[browser.name](page, new URL(url));
    await page.goto(url);
    await notice(page, /Not saved: the browser's storage is full/);
    assert.ok(share(await screenshot(page, `full-${browser.name}`), isAlarm) > 0.01, "there is no banner");
    await makeRoom();
    await command(page, "save");
    await notice(page, /^$/);
  },

  async "in a frame with no storage the game says so, and its keys do not scroll the page"(test, browser) {
    const frame = `<iframe sandbox="allow-scripts" src="${PEACEFUL_WORLD}" width="560" height="340"></iframe>`;
    const special = { "/shop.html": (response) => response.end(`<body style="height: 900vh">${frame}`) };
    const page = await browser.open(test, `${await hostFiles(test, built("sandbox"), "127.0.0.1", special)}/shop.html`);
    const game = await until("the frame", () => page.frames()[1]);
    await notice(game, /Not saved: the browser forbids/);
    const [start] = (await joined(game)).position;
    await page.mouse.click(100, 100);
    for (const key of [" ", "ArrowDown", "PageDown", "End"]) await page.keyboard.press(key);
    await holding(page, ["d", " "], () => seeOnPage(game, "a run", (it) => it.position[0] > start + 3));
    assert.equal(await page.evaluate(() => scrollY), 0);
  },

  async "the co-op game's progress outlasts a reload"(test, browser) {
    const page = await browser.open(test, `${await hostFiles(test, built("coop"), "127.0.0.1")}/?name=ann`);
    const place = await runRight(page);
    await page.reload();
    assert.deepEqual(await atRest(page), place);
  },

  async "the arena stands still in a hidden tab, and comes back without a rush"(test, browser) {
    const page = await browser.open(test, `${await hostFiles(test, built("arena"), "127.0.0.1")}/?bots=3`);
    await joined(page);
    await page.evaluate(() => {
      window.ticks = [];
      const note = () => (ticks.push(tilewire.status.tick), requestAnimationFrame(note));
      note();
    });
    await browser.hide(page, async () => {
      await sleep(1000);
      const { tick } = await status(page);
      await sleep(2000);
      assert.equal((await status(page)).tick, tick);
    });
    const { tick } = await status(page);
    await seeOnPage(page, "the game go on", (it) => it.tick > tick + 30);
    // A frame counts for a quarter of a second at most, which is 15 ticks.
    const ticks = await page.evaluate(() => ticks);
    assert.ok(ticks.every((tick, frame) => tick - (ticks[frame - 1] ?? tick) <= 30), `${ticks}`);
    assert.ok(colours(await screenshot(page, `arena-alone-${browser.name}`)) > 8, "nothing is drawn");
  },
};
