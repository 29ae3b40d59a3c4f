// Native programs and plain web servers, each of which ends with its test.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import * as http from "node:http";
import * as https from "node:https";
import { connect } from "node:net";
import { extname, join } from "node:path";

import { CHAIN, KEY } from "./authority.mjs";
import { newFolder, program } from "./places.mjs";
import { until } from "./until.mjs";

export class Program {
  /** All that it has printed, on both streams. */
  output = "";

  constructor(test, name, flags) {
    this.process = spawn(program(name), flags, { env: { TILEWIRE_DATA: newFolder() } });
    for (const stream of [this.process.stdout, this.process.stderr]) {
      stream.setEncoding("utf8").on("data", (text) => (this.output += text));
    }
    test.after(() => this.process.kill("SIGKILL"));
  }

  /** Waits for a match in what it prints. */
  async says(pattern, from = 0) {
    const look = () => this.output.slice(from);
    return (await until(pattern, look, (text) => pattern.test(text))).match(pattern);
  }

  /** Types a command, and waits for an answer that matches. */
  ask(command, pattern) {
    this.process.stdin.write(`${command}\n`);
    return this.says(pattern, this.output.length);
  }
}

/** A server, with the `link` that it printed, and that link's `page` and `fragment`. */
export async function serve(test, name, flags) {
  const server = new Program(test, name, flags);
  [, server.link, server.page, server.fragment] = await server.says(/in a browser: ((\S+)(#\S+))\n/);
  return server;
}

/** Starts nginx on `localhost`, with the manual's own settings, in front of the server at `address`. */
export async function behindNginx(test, port, address) {
  const site = readFileSync("docs/web-hosting.md", "utf8")
    .match(/```nginx\n([^`]*)/)[1]
    .replace(/\S+fullchain.pem/, CHAIN)
    .replace(/\S+privkey.pem/, KEY)
    .replace("443", port)
    .replace("127.0.0.1:7777", address);
  const folder = newFolder();
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((it) => `${it}_temp_path .;`);
  const alone = "user root; daemon off; master_process off; pid nginx.pid; events {}";
  writeFileSync(join(folder, "nginx.conf"), `${alone} http { access_log off; ${temporary.join("")} ${site} }`);
  const nginx = spawn("nginx", ["-p", folder, "-c", "nginx.conf", "-e", "stderr"], { stdio: "inherit" });
  test.after(() => nginx.kill("SIGKILL"));
  const isOpen = () => once(connect(port, "127.0.0.1").end(), "connect").catch(() => false);
  await until("nginx", isOpen);
}

/**
 * Serves a folder as any host would, and returns its origin. `localhost` gets https.
 * `special` has answers of the test's own, by path, which get the response and the file's bytes.
 */
export async function hostFiles(test, folder, host, special = {}, scheme = host === "localhost" ? "https" : "http") {
  const types = { ".html": "text/html", ".js": "text/javascript" };
  const answer = async (request, response) => {
    const name = new URL(request.url, "http://any").pathname.replace(/\/$/, "/index.html");
    const bytes = await readFile(join(folder, name)).catch(() => null);
    response.setHeader("content-type", types[extname(name)] ?? "application/octet-stream");
    // A sandboxed frame is foreign even to its own files.
    response.setHeader("access-control-allow-origin", "*");
    if (special[name]) special[name](response, bytes);
    else response.writeHead(bytes ? 200 : 404).end(bytes);
  };
  const server = scheme === "https"
    ? https.createServer({ cert: readFileSync(CHAIN), key: readFileSync(KEY) }, answer)
    : http.createServer(answer);
  await once(server.listen(0, host === "localhost" ? "127.0.0.1" : host), "listening");
  test.after(() => server.close().closeAllConnections());
  return `${scheme}://${host}:${server.address().port}`;
}
