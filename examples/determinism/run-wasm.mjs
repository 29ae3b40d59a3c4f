// Runs the check's wasm32 build. It is given no imports: no clock, no files and no console.
import { readFileSync } from "node:fs";

const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]));
const status = instance.exports.main(0, 0);
if (status !== 0) {
  console.error(status > 1 ? `tick ${status - 2} differs from the recording` : "the check failed");
  process.exit(1);
}
