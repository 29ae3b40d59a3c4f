import { setTimeout as sleep } from "node:timers/promises";

export const PATIENCE_MILLISECONDS = 60_000;

/** Asks until `look` gives a value that is `wanted`, and returns it. A failure shows the last one. */
export async function until(what, look, wanted = Boolean) {
  const deadline = Date.now() + PATIENCE_MILLISECONDS;
  for (;;) {
    const value = await look();
    if (wanted(value)) return value;
    if (Date.now() > deadline) throw new Error(`never saw ${what}, only ${JSON.stringify(value)}`);
    await sleep(50);
  }
}
