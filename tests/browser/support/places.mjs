// What .ci/browser has prepared.

import { mkdtempSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

if (!process.env.BROWSER_TEST_FOLDER) throw new Error("run these tests with .ci/browser");

/** Two addresses that stand for two machines on a LAN. Both are on the loopback device. */
export const [LAN, ELSEWHERE] = process.env.BROWSER_TEST_ADDRESSES.split(" ");

/** A page's folder, or the place for a screenshot. */
export const built = (name) => join(process.env.BROWSER_TEST_FOLDER, name);
export const program = (name) => join(process.env.BROWSER_TEST_PROGRAMS, name);
/** It is deleted with the run's home folder. */
export const newFolder = () => mkdtempSync(join(process.env.HOME, "test-"));
/** Unlike `import`, it looks in NODE_PATH. */
export const library = createRequire(import.meta.url);
