import { join } from "node:path";

import { trustIn } from "./authority.mjs";
import { library, newFolder } from "./places.mjs";
import { PATIENCE_MILLISECONDS, until } from "./until.mjs";

/** Small, since the CPU draws it. */
export const WINDOW = { width: 640, height: 400 };

const SETTINGS = {
  chromium(home, downloads) {
    trustIn(join(home, ".pki/nssdb"));
    return {
      browser: "chrome",
      executablePath: process.env.CHROMIUM,
      downloadBehavior: { policy: "allow", downloadPath: downloads },
      args: [
        "--enable-unsafe-swiftshader",
        // Otherwise WebTransport takes only the public authorities.
        "--webtransport-developer-mode",
        ...(process.getuid() === 0 ? ["--no-sandbox"] : []),
      ],
      // A hidden tab must be as slow as a player's.
      ignoreDefaultArgs: [
        "--disable-background-timer-throttling",
        "--disable-backgrounding-occluded-windows",
        "--disable-renderer-backgrounding",
      ],
    };
  },
  firefox(home, downloads) {
    trustIn(join(home, "profile"));
    return {
      browser: "firefox",
      executablePath: process.env.FIREFOX,
      userDataDir: join(home, "profile"),
      extraPrefsFirefox: {
        "browser.download.dir": downloads,
        "browser.download.folderList": 2,
        // The question whether to keep a site's storage is answered with no.
        "dom.storageManager.prompt.testing": true,
        "dom.storageManager.prompt.testing.allow": false,
        "webgl.force-enabled": true,
        "network.http.http3.disable_when_third_party_roots_found": false,
      },
    };
  },
};

export class Browser {
  static async launch(name) {
    const [home, downloads] = [newFolder(), newFolder()];
    const common = { timeout: PATIENCE_MILLISECONDS, defaultViewport: WINDOW, env: { ...process.env, HOME: home } };
    const driver = await library("puppeteer-core").launch({ ...common, ...SETTINGS[name](home, downloads) });
    return Object.assign(new Browser(), { name, driver, downloads });
  }

  /** A tab that closes with the test. `prepare` runs in it before the page's own scripts. */
  async open(test, url, prepare) {
    const page = await this.driver.newPage();
    test.after(() => page.isClosed() || page.close());
    page.on("pageerror", (error) => test.diagnostic(`uncaught in the page: ${error.message}`));
    // A page that could not save asks before it closes.
    page.on("dialog", (dialog) => dialog.accept().catch(() => {}));
    page.setDefaultTimeout(PATIENCE_MILLISECONDS);
    page.on("console", (line) => /^(no WebTransport|disconnected|panicked)/.test(line.text()) && test.diagnostic(line.text()));
    await page.evaluateOnNewDocument(drawOnRequest);
    if (prepare) await page.evaluateOnNewDocument(prepare);
    await page.goto(url);
    return page;
  }

  /** Runs `meanwhile` with another tab in front of `page`. */
  async hide(page, meanwhile) {
    const isHidden = () => page.evaluate(() => document.hidden);
    const cover = await this.driver.newPage();
    await cover.bringToFront();
    await until("a hidden tab", isHidden);
    await meanwhile();
    await cover.close();
    await page.bringToFront();
    await until("the tab again", isHidden, (hidden) => !hidden);
  }
}

/** For `open`: makes it a browser that has only WebSocket. */
export const withoutWebTransport = () => void delete window.WebTransport;
/** For `open`: on a busy machine, a WebSocket could win the race. */
export const withoutWebSocket = () => void delete window.WebSocket;

/** Drawing takes most of the CPU, so it is left out until a screenshot sets `window.draws`. */
function drawOnRequest() {
  const { getContext } = HTMLCanvasElement.prototype;
  HTMLCanvasElement.prototype.getContext = function (kind, ...rest) {
    const gl = getContext.call(this, kind, ...rest);
    const instancing = kind === "webgl" && gl.getExtension("ANGLE_instanced_arrays");
    for (const [owner, name] of instancing ? [[gl, "clear"], [instancing, "drawElementsInstancedANGLE"]] : []) {
      const draw = owner[name].bind(owner);
      owner[name] = (...values) => window.draws && draw(...values);
    }
    return gl;
  };
}
