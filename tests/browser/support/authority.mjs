// A certificate authority that only these tests' browsers trust, and the one certificate that it signs.

import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";

import { ELSEWHERE, newFolder } from "./places.mjs";

const cwd = newFolder();
const run = (program, ...flags) => execFileSync(program, flags, { cwd, stdio: "pipe" });
const make = "req -x509 -days 30 -noenc -newkey ec -pkeyopt ec_paramgen_curve:P-256".split(" ");

run("openssl", ...make, "-subj", "/CN=Test authority", "-keyout", "ca.key", "-out", "ca.pem");
run("openssl", ...make, "-subj", "/CN=localhost", "-keyout", "key.pem", "-out", "chain.pem",
  "-CA", "ca.pem", "-CAkey", "ca.key",
  "-addext", `subjectAltName=DNS:localhost,IP:${ELSEWHERE}`, "-addext", "basicConstraints=CA:FALSE");

export const [CHAIN, KEY] = ["chain.pem", "key.pem"].map((name) => join(cwd, name));

/** Makes a store of certificates, as both browsers read it. */
export function trustIn(folder) {
  mkdirSync(folder, { recursive: true });
  run("certutil", "-d", `sql:${folder}`, "-N", "--empty-password");
  run("certutil", "-d", `sql:${folder}`, "-A", "-n", "test", "-t", "C,,", "-i", "ca.pem");
}
