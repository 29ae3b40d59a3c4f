// Playing an example game, whose page says what it shows in `window.tilewire.status`.

import { until } from "./until.mjs";

export const status = (page) => page.evaluate(() => window.tilewire?.status ?? {});
export const seeOnPage = (page, what, wanted) => until(what, () => status(page), wanted);
export const joined = (page) => seeOnPage(page, "the own player", (it) => it.position);
export const notice = (page, pattern) => seeOnPage(page, pattern, (it) => pattern.test(it.notice));

export async function holding(page, keys, action) {
  for (const key of keys) await page.keyboard.down(key);
  const result = await action();
  for (const key of keys) await page.keyboard.up(key);
  return result;
}

/** Types a console command, as the host does. */
export const command = (page, line) => page.keyboard.type(`\n/${line}\n`);
