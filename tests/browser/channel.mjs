// tilewire-web without the engine, through its example `web-echo`. That page draws no frames.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

import { CHAIN, KEY } from "./support/authority.mjs";
import { withoutWebSocket, withoutWebTransport } from "./support/browsers.mjs";
import { ELSEWHERE, LAN, built } from "./support/places.mjs";
import { hostFiles, serve } from "./support/servers.mjs";
import { until } from "./support/until.mjs";

// `localhost` has an IPv6 address too.
const CERTIFIED = ["--certificate", CHAIN, KEY, "--bind", "[::]:0"];
const LINKS = {
  "WebTransport with hashes": { flags: [], prepare: withoutWebSocket, kind: "webtransport", isPrivate: true },
  "WebTransport with a certificate": { flags: CERTIFIED, prepare: withoutWebSocket, kind: "webtransport", isPrivate: true },
  wss: { flags: CERTIFIED, prepare: withoutWebTransport, kind: "websocket", isPrivate: true },
  "ws from a plain page on a LAN": { flags: ["--bind", `${LAN}:0`], kind: "websocket", isPrivate: false },
};

const serveEcho = (test, flags = []) => serve(test, "examples/web-echo", [built("echo"), ...flags]);

/** Opens `url`, and starts the page's `link` to `address`. */
async function connect(test, browser, url, { address = url, prepare, backlog } = {}) {
  const page = await browser.open(test, url, prepare);
  await until("the page's start", () => page.evaluate(() => "connect" in window));
  await page.evaluate((to, bytes) => void (window.link = connect(to, bytes)), address, backlog);
  return page;
}

/** Sends `size` bytes until they come back whole, and says whether they came as a datagram. */
async function echo(page, size, isReliable) {
  const attempt = (size, isReliable, isFirst) => {
    const payload = Uint8Array.from({ length: size }, (_, index) => index % 251);
    for (let message; (message = link.receive()); ) {
      const [id, bytes, isDatagram] = message;
      const isWhole = id === 300 && bytes.every((byte, index) => byte === payload[index]);
      if (bytes.length === size) return { isWhole, isDatagram };
    }
    // The server's answer to a small one may be lost too.
    if (isFirst || size <= 1100) link.send(payload, isReliable);
  };
  let attempts = 0;
  const answer = await until("an echo", () => page.evaluate(attempt, size, isReliable, !attempts++));
  assert.ok(answer.isWhole);
  return answer.isDatagram;
}

/** Why the page's link ends. */
function reason(page) {
  const drain = () => {
    try {
      while (link.receive());
    } catch (error) {
      return error.message;
    }
  };
  return until("the link's end", () => page.evaluate(drain));
}

export const channelTests = {};

for (const [name, { flags, prepare, kind, isPrivate }] of Object.entries(LINKS)) {
  channelTests[`messages and reasons cross ${name}`] = async (test, browser) => {
    const server = await serveEcho(test, flags);
    const page = await connect(test, browser, server.link, { prepare });
    assert.equal(await echo(page, 3_000_000, true), false);
    assert.equal(await echo(page, 900, false), kind === "webtransport");
    assert.deepEqual(await page.evaluate(() => [link.kind(), link.is_private()]), [kind, isPrivate]);

    await page.evaluate(() => link.quit());
    await server.says(/left: quit/);
    await until("the link finished", () => page.evaluate(() => link.is_finished()));

    await page.evaluate(() => {
      link = connect(location.href);
      link.send(new TextEncoder().encode("kick me"), true);
    });
    assert.equal(await reason(page), "kicked: as asked");
  };
}

for (const name of ["WebTransport with hashes", "wss"]) {
  const { flags, prepare } = LINKS[name];

  channelTests[`a hidden tab with no timers and a full inbox stays on ${name}`] = async (test, browser) => {
    const server = await serveEcho(test, [...flags, "--timeout", "8"]);
    const page = await connect(test, browser, server.link, { prepare });
    await echo(page, 2000, true);
    await browser.hide(page, async () => {
      await page.evaluate(() => {
        // After some minutes, a browser fires them only once a minute.
        const [setTimer, held] = [setTimeout, []];
        window.setTimeout = (callback, delay) => (delay > 10 ? held.push(callback) : setTimer(callback, delay));
        window.release = () => held.forEach((callback) => (window.setTimeout = setTimer)(callback));
        for (let count = 0; count < 30; count++) link.send(new Uint8Array(50_000), true);
      });
      await sleep(11_000);
      await page.evaluate(() => release());
    });
    await echo(page, 3000, true);
    assert.doesNotMatch(server.output, /left/);
  };
}

Object.assign(channelTests, {
  async "a backlog that nobody takes ends a WebSocket as too slow"(test, browser) {
    const server = await serveEcho(test);
    const page = await connect(test, browser, server.link, { prepare: withoutWebTransport, backlog: 200_000 });
    await echo(page, 2000, true);
    await page.evaluate(() => void setInterval(() => link.is_finished() || link.send(new Uint8Array(30_000), true), 100));
    await server.says(/left: too slow/);
    assert.equal(await reason(page), "too slow");
  },

  async "an expired link says so, and does not fall back to plain ws"(test, browser) {
    const [server, other] = [await serveEcho(test), await serveEcho(test)];
    const ended = (link) => link.replace(/until=\d+/, "until=1");
    // A wrong clock alone keeps nobody out.
    await echo(await connect(test, browser, ended(server.link)), 2000, true);
    const expired = ended(server.link).replace(/hashes=[^&]+/, other.link.match(/hashes=[^&]+/)[0]);
    assert.match(await reason(await connect(test, browser, expired)), /link has expired/);
  },

  async "an https page joins by hashes, and says what is missing otherwise"(test, browser) {
    const [server, url] = [await serveEcho(test), await hostFiles(test, built("echo"), "localhost")];
    await echo(await connect(test, browser, url + server.fragment), 2000, true);

    const old = await connect(test, browser, url + server.fragment, { prepare: withoutWebTransport });
    assert.match(await reason(old), /needs WebTransport, which this browser lacks/);

    const plain = await connect(test, browser, url, { address: new URL(server.page).host });
    assert.match(await reason(plain), /an https page cannot join a plain server/);
  },

  async "a page from elsewhere gets in only when its origin is allowed"(test, browser) {
    for (const [scheme, kind] of [["http", "websocket"], ["https", "webtransport"]]) {
      const origin = await hostFiles(test, built("echo"), ELSEWHERE, {}, scheme);
      const closed = await serveEcho(test, ["--bind", `${LAN}:0`]);
      const refusal = await reason(await connect(test, browser, origin + closed.fragment));
      assert.ok(refusal.includes(`--web-origin ${origin}`), refusal);

      const open = await serveEcho(test, ["--bind", `${LAN}:0`, "--origin", origin]);
      const page = await connect(test, browser, origin + open.fragment);
      await echo(page, 2000, true);
      assert.equal(await page.evaluate(() => link.kind()), kind);
    }
  },

  async "a page from elsewhere may frame the server's page only when its origin is allowed"(test, browser) {
    const origin = await hostFiles(test, built("echo"), ELSEWHERE, { "/index.html": (response) => response.end("<body>") });
    const closed = await serveEcho(test, ["--bind", `${LAN}:0`]);
    const open = await serveEcho(test, ["--bind", `${LAN}:0`, "--origin", origin]);
    const page = await browser.open(test, origin);
    await page.evaluate((links) => {
      for (const src of links) document.body.append(Object.assign(document.createElement("iframe"), { src }));
    }, [closed.link, open.link]);
    const started = async () => {
      const look = (frame) => frame.evaluate(() => "connect" in window && location.href).catch(() => false);
      const frames = page.frames().map((frame) => Promise.race([look(frame), sleep(2000)]));
      return (await Promise.all(frames)).filter(Boolean);
    };
    await until("the allowed frame", started, (links) => links.includes(open.link));
    await sleep(1000);
    assert.ok(!(await started()).includes(closed.link));
  },

  async "the pinned replay verifies in a page"(test, browser) {
    const page = await browser.open(test, await hostFiles(test, built("echo"), "127.0.0.1"));
    const status = await page.evaluate(async () => {
      const bytes = await (await fetch("determinism.wasm")).arrayBuffer();
      return (await WebAssembly.instantiate(bytes)).instance.exports.main(0, 0);
    });
    assert.equal(status, 0, status > 1 ? `tick ${status - 2} differs` : "the check failed");
  },
});
