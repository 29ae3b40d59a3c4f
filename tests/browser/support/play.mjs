// Playing an example game, whose page says what it shows in `window.tilewire.status`.

import { setTimeout as sleep } from "node:timers/promises";

import { until } from "./until.mjs";

const REPEAT_MILLISECONDS = 500;

export const status = (page) => page.evaluate(() => window.tilewire?.status ?? {});
export const seeOnPage = (page, what, wanted) => until(what, () => status(page), wanted);
export const joined = (page) => seeOnPage(page, "the own player", (it) => it.position);
export const notice = (page, pattern) => seeOnPage(page, pattern, (it) => pattern.test(it.notice));

/** Held keys repeat, as on a keyboard. A late change of focus makes the game forget a single press. */
export async function holding(page, keys, action) {
  const press = async () => {
    for (const key of keys) await page.keyboard.down(key);
  };
  await press();
  const outcome = action();
  const ended = outcome.then(() => true);
  while (!(await Promise.race([ended, sleep(REPEAT_MILLISECONDS)]))) await press();
  for (const key of keys) await page.keyboard.up(key);
  return outcome;
}

/** Types a console command, as the host does. */
export const command = (page, line) => page.keyboard.type(`\n/${line}\n`);
