// The menu, which a page opens when its address has no flag.

import assert from "node:assert/strict";
import { join } from "node:path";

import { withoutWebSocket } from "./support/browsers.mjs";
import { screenshot } from "./support/pictures.mjs";
import { built, newFolder } from "./support/places.mjs";
import { holding, joined, notice, seeOnPage } from "./support/play.mjs";
import { hostFiles, serve } from "./support/servers.mjs";

/** Presses the keys, and waits for the page that they lead to. */
async function go(page, keys, title) {
  for (const key of keys.split(" ")) await page.keyboard.press(key);
  await notice(page, title);
}

async function openMenu(test, browser) {
  const page = await browser.open(test, await hostFiles(test, built("sandbox"), "127.0.0.1"), withoutWebSocket);
  await notice(page, /^Tilewire Sandbox/);
  return page;
}

export const menuTests = {
  async "the menu starts a world under the typed name, and leaves it saved"(test, browser) {
    const page = await openMenu(test, browser);
    await page.keyboard.press("ArrowUp");
    await page.keyboard.type("who?\n");
    await screenshot(page, `menu-${browser.name}`);
    await go(page, "Enter ArrowUp", /^Play/);
    await page.keyboard.type("300x120\n");
    const { name, position: start } = await joined(page);
    assert.equal(name, "who?");
    await holding(page, ["d", " "], () => seeOnPage(page, "a run", (it) => it.position[0] > start[0] + 3));

    await go(page, "Escape", /^Menu/);
    await go(page, "ArrowUp Enter", /^Tilewire Sandbox/);
    await go(page, "Enter", /^Play/);
    await page.keyboard.press("Enter");
    assert.ok((await joined(page)).position[0] > start[0] + 1);
  },

  async "the menu takes a link, asks for the password, and shows the replay"(test, browser) {
    const file = join(newFolder(), "game.replay");
    const flags = ["--bind", "127.0.0.1:0", "--no-save", "--size", "300x120", "--password", "word", "--record", file];
    const server = await serve(test, "tilewire-sandbox", ["serve", ...flags]);
    const page = await openMenu(test, browser);
    await go(page, "ArrowDown Enter", /^Join a game/);
    await page.keyboard.type(`${server.fragment}\n`);
    await notice(page, /needs a password/);
    await page.keyboard.type("word\n");
    await joined(page);
    await server.ask("stop", /stopped/);
    await notice(page, /^Disconnected\nThe server has closed/);
    await screenshot(page, `closed-${browser.name}`);

    await go(page, "Escape", /^Tilewire Sandbox/);
    // Only Chromium lets a test answer the dialog.
    if (browser.name !== "chromium") return;
    const [dialog] = await Promise.all([page.waitForFileChooser(), go(page, "ArrowDown ArrowDown Enter", /./)]);
    await dialog.accept([file]);
    const { tick } = await seeOnPage(page, "the replay", (it) => it.tick != null);
    await seeOnPage(page, "it play", (it) => it.tick > tick);
  },
};
