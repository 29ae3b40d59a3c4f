// The example games, played with keys and mouse against a native server.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

import { CHAIN, KEY } from "./support/authority.mjs";
import { WINDOW, withoutWebSocket, withoutWebTransport } from "./support/browsers.mjs";
import { colours, isEarth, isSky, screenshot, share } from "./support/pictures.mjs";
import { LAN, built } from "./support/places.mjs";
import { holding, joined, notice, seeOnPage, status } from "./support/play.mjs";
import { Program, behindNginx, serve } from "./support/servers.mjs";
import { until } from "./support/until.mjs";

const BOTS = 3;
const PEACEFUL_WORLD = ["--size", "300x120", "--enemies", "0"];
const TICKS_PER_SECOND = 40;
const WORLD_MIDDLE = 150;
const LINKS = {
  WebTransport: { flags: [], prepare: withoutWebSocket, kind: "webtransport" },
  wss: { flags: ["--web-cert", CHAIN, "--web-key", KEY], prepare: withoutWebTransport, kind: "websocket" },
};

function serveGame(test, game, flags, host = "127.0.0.1") {
  return serve(test, `tilewire-${game}`, ["serve", "--bind", `${host}:0`, "--web", built(game), ...flags]);
}

/** Asks the sandbox's server about ann, until she is as `wanted`. */
function seeOnServer(server, what, wanted) {
  const look = async () => {
    const answer = /^(?:error: .*|ann is at (\S+), (\S+) and carries (.*))\n/m;
    const [, x, y, items] = await server.ask("where ann", answer);
    return { x: Number(x), y: Number(y), items };
  };
  return until(what, look, (ann) => ann.items && wanted(ann));
}

/** Waits until two looks, some ticks apart, find her in one place. */
async function atRest(server) {
  let last = {};
  const look = async () => (await sleep(400), seeOnServer(server, "ann", () => true));
  return until("ann at rest", look, (ann) => [last.x === ann.x && last.y === ann.y, (last = ann)][0]);
}

/** She may stand on an edge, so the pointer goes from one foot to the other. */
async function digDown(page, server) {
  const start = Date.now();
  const dig = async () => {
    const side = Math.floor((Date.now() - start) / 3000) % 2 ? -1 : 1;
    await page.mouse.move(WINDOW.width / 2 + 7 * side, WINDOW.height / 2 + 22);
    return (await seeOnServer(server, "ann", () => true)).items;
  };
  await dig();
  await page.mouse.down();
  await until("ann dig", dig, (items) => items !== "nothing");
  await page.mouse.up();
}

const list = async (server) => (await server.ask("list", /^\d+ of [^]*\n/m))[0];

async function addBots(test, server, game) {
  const flags = ["--connect", (await server.says(/listening on (\S+)/))[1], "--count", `${BOTS}`];
  const bots = new Program(test, `tilewire-${game}`, ["bots", ...flags, "--seconds", "600", "--json"]);
  await until("the bots", () => list(server), (players) => players.match(/^bot/gm)?.length === BOTS);
  return bots;
}

export const joinedTests = {};

for (const [name, { flags, prepare, kind }] of Object.entries(LINKS)) {
  joinedTests[`the sandbox is played over ${name}`] = async (test, browser) => {
    const server = await serveGame(test, "sandbox", [...PEACEFUL_WORLD, ...flags]);
    const page = await browser.open(test, `${server.link}&name=ann`, prepare);
    const { link, guest } = await joined(page);
    assert.deepEqual({ link, guest }, { link: kind, guest: false });
    await server.ask("list", new RegExp(`^ann \\(.*${kind}`, "m"));

    // Alone, she runs and jumps exactly as the page has predicted. A busy machine may make an input
    // late, which is a correction too, so she goes on until two runs in a row are clean.
    let moved = await atRest(server);
    const correctionsInRun = async () => {
      const [start, before] = [moved, (await status(page)).corrections];
      const key = start.x < WORLD_MIDDLE + 2 ? "d" : "a";
      await holding(page, [key, " "], () => seeOnServer(server, "ann run", (ann) => Math.abs(ann.x - start.x) > 3));
      moved = await atRest(server);
      return (await status(page)).corrections - before;
    };
    const inTwoRuns = async () => (await correctionsInRun()) || correctionsInRun();
    await until("two runs with no corrections", inTwoRuns, (count) => count === 0);

    // She starts with nothing, so what she carries is what she has dug from under her feet.
    assert.equal(moved.items, "nothing");
    await digDown(page, server);
    await atRest(server);

    // The pause keeps the bots from digging her ground away while she is gone.
    await server.ask("pause", /paused/);
    const dug = await seeOnServer(server, "ann", () => true);
    const bots = await addBots(test, server, "sandbox");
    await page.reload();
    await seeOnPage(page, "a login", (it) => it.player != null);
    assert.deepEqual(await seeOnServer(server, "ann again", () => true), dug);
    await server.ask("list", new RegExp(`^${BOTS + 1} of`, "m"));
    await server.ask("resume", /./);
    await joined(page);
    const { tick } = await status(page);
    await seeOnPage(page, "the bots come in", (it) => it.tick > tick + 20);

    const rows = await screenshot(page, `sandbox-${browser.name}-${kind}`);
    const [above, below] = [rows.slice(0, WINDOW.height / 2), rows.slice(WINDOW.height / 2)];
    assert.ok(share(above, isSky) > 0.4, "there is no sky");
    assert.ok(share(below, isEarth) > 0.05 && share(below, isSky) < 0.4, "there is no ground");
    assert.ok(colours(rows) > 200, "there is no texture or no light");

    bots.process.kill("SIGINT");
    const report = JSON.parse((await bots.says(/^\{.*\}\n/m))[0]);
    assert.deepEqual([report.connected, report.disconnected], [BOTS, 0]);

    // It was the secret in the browser's storage that brought her back.
    await page.evaluate(() => localStorage.clear());
    await page.reload();
    await notice(page, /name is taken|has that name/);
  };
}

Object.assign(joinedTests, {
  async "a plain page on a LAN plays as a guest, says so, and outlasts a hidden tab"(test, browser) {
    const server = await serveGame(test, "sandbox", PEACEFUL_WORLD, LAN);
    const page = await browser.open(test, `${server.link}&name=ann`);
    const { link, guest, player } = await joined(page);
    assert.deepEqual({ link, guest }, { link: "websocket", guest: true });
    await notice(page, /nothing is saved/i);

    const start = await atRest(server);
    // It keeps up while it is hidden, so it has nothing to make up for afterwards.
    let last;
    await browser.hide(page, async () => {
      const { tick } = await status(page);
      await seeOnPage(page, "ticks in a hidden tab", (it) => it.tick > tick + 3 * TICKS_PER_SECOND);
      last = { time: Date.now(), ...(await status(page)) };
    });
    const { tick } = await seeOnPage(page, "more ticks", (it) => it.tick > last.tick + TICKS_PER_SECOND / 2);
    const surplusSeconds = (tick - last.tick) / TICKS_PER_SECOND - (Date.now() - last.time) / 1000;
    assert.ok(surplusSeconds < 2, `it rushed through ${surplusSeconds} s`);
    await holding(page, ["d", " "], () => seeOnServer(server, "ann run", (ann) => ann.x > start.x + 2));
    assert.equal((await status(page)).player, player);
  },

  async "behind nginx, set up as the manual says, a player is saved and has her own address"(test, browser) {
    const port = { chromium: 443, firefox: 8443 }[browser.name];
    const flags = ["--web-address", `localhost:${port}`, "--web-proxy", LAN];
    const server = await serveGame(test, "sandbox", [...PEACEFUL_WORLD, ...flags], LAN);
    await behindNginx(test, port, (await server.says(/listening on (\S+)/))[1]);
    const page = await browser.open(test, `${server.link}&name=ann`);
    const { link, guest } = await joined(page);
    assert.deepEqual({ link, guest }, { link: "websocket", guest: false });
    await server.ask("list", /^ann \(.* 127\.0\.0\.1,/m);

    const start = await atRest(server);
    await holding(page, ["d", " "], () => seeOnServer(server, "ann run", (ann) => ann.x > start.x + 2));
    const moved = await atRest(server);
    await page.reload();
    await joined(page);
    assert.deepEqual(await atRest(server), moved);
  },

  async "the co-op game draws the art that its server sends"(test, browser) {
    const server = await serveGame(test, "coop", ["--no-save"]);
    const page = await browser.open(test, `${server.link}&name=ann`);
    const [start] = (await joined(page)).position;
    await holding(page, ["d"], () => seeOnPage(page, "a run", (it) => it.position[0] > start + 3));
    const picture = await screenshot(page, `coop-${browser.name}`);
    assert.ok(share(picture, isSky) > 0.2 && share(picture, isEarth) > 0.1, "the meadow is not drawn");
  },

  async "a pasted link joins the arena, beside bots"(test, browser) {
    const server = await serveGame(test, "arena", []);
    await addBots(test, server, "arena");
    const page = await browser.open(test, `${server.page}?bots=1`);
    assert.equal((await joined(page)).link, "local");
    const paste = (link) => void dispatchEvent(Object.assign(new Event("paste"), { clipboardData: { getData: () => link } }));
    await page.evaluate(paste, `${server.link}&name=ann`);
    await until("ann on the server", () => list(server), (it) => /^ann /m.test(it));
    const start = await seeOnPage(page, "the server's game", (it) => it.position && it.link !== "local");
    await holding(page, ["d", " "], () => seeOnPage(page, "ann move", (it) => `${it.position}` !== `${start.position}`));
    await server.ask("list", new RegExp(`^${BOTS + 1} of`, "m"));
    assert.ok(colours(await screenshot(page, `arena-${browser.name}`)) > 8, "nothing is drawn");
  },
});
