import assert from "node:assert/strict";

import { WINDOW } from "./browsers.mjs";
import { built, library } from "./places.mjs";

/** The screenshot's pixels as [red, green, blue], by row. The file stays, to be looked at. */
export async function screenshot(page, name, size = WINDOW) {
  await page.evaluate(async () => {
    window.draws = true;
    for (let frame = 0; frame < 3; frame++) await new Promise((next) => requestAnimationFrame(next));
  });
  const file = await page.screenshot({ path: built(`${name}.png`) });
  await page.evaluate(() => (window.draws = false));
  const { width, height, data } = library("pngjs").PNG.sync.read(Buffer.from(file));
  assert.deepEqual({ width, height }, size);
  const pixel = (index) => [...data.subarray(4 * index, 4 * index + 3)];
  const row = (_, y) => Array.from({ length: width }, (_, x) => pixel(y * width + x));
  return Array.from({ length: height }, row);
}

export const share = (rows, isLike) => rows.flat().filter(isLike).length / rows.flat().length;
export const colours = (rows) => new Set(rows.flat().map(String)).size;
export const isSky = ([red, , blue]) => blue > 150 && blue > red + 30;
export const isEarth = ([red, green, blue]) => red > 30 && red > green && green > blue;
export const isAlarm = ([red, green, blue]) => red > 100 && green < 50 && blue < 50;
export const isAccent = ([red, green, blue]) => red > 220 && green > 180 && blue < 140;
