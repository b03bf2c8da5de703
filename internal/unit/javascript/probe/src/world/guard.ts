// Refuses what a test must not do, and says which call tried. On Linux the kernel refuses it too; this
// is the guard on other systems, and the source of readable reasons on all.

import childProcess from "node:child_process";
import dgram from "node:dgram";
import dns from "node:dns";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { fileURLToPath } from "node:url";
import workerThreads from "node:worker_threads";
import type { Dynamic } from "../model";

const { readSync } = fs;

let refused: string[] = [];
let reads: string[] = [];
let isWatching = true;

export function refuse(reason: string): never {
  refused.push(reason);
  throw Object.assign(new Error(`testwright refused this: it ${reason}`), { code: "EACCES" });
}

/** Does work whose reading is that of code, and no business of the run's. */
export function unwatched<T>(work: () => T): T {
  const was = isWatching;
  isWatching = false;
  try {
    return work();
  } finally {
    isWatching = was;
  }
}

const denialsFile = Number(process.env.TESTWRIGHT_DENIALS);
const denials = Buffer.alloc(4096);
let denialsRead = 0;

/** Returns and forgets what has been refused, here or by the kernel, and the files that have been read. */
export function takeViolations(): { refused: string[]; reads: string[] } {
  for (let count = denialsFile; count > 0; denialsRead += count) {
    count = readSync(denialsFile, denials, 0, denials.length, denialsRead);
    if (count > 0) refused.push(denials.toString("utf8", 0, count).split("\n")[0].replace(/^\d+ /, ""));
  }
  const taken = { refused, reads };
  [refused, reads] = [[], []];
  return taken;
}

function wrap(owner: Dynamic, names: string, check: (...args: Dynamic[]) => void): void {
  for (const name of names.split(/\s+/).flatMap((n) => [n, `${n}Sync`])) {
    const real = owner[name];
    if (typeof real !== "function") continue;
    const guarded = function (this: unknown, ...args: unknown[]) {
      check(...args);
      return Reflect.apply(real, this, args);
    };
    owner[name] = Object.assign(guarded, real);
  }
}

const named = (file: unknown) => (file instanceof URL ? fileURLToPath(file) : String(file));

const CODE = /\.([cm]?js|node)$/;

function noteRead(file: unknown): void {
  if (typeof file === "number") refuse("reads a file descriptor");
  const name = named(file);
  if (CODE.test(name) && path.isAbsolute(name)) return;
  // A test runs in the project's folder, where a relative path means another file than here.
  if (!path.isAbsolute(name) && isWatching && !guard.isImporting)
    refuse(`reads the file ${name}, which a test cannot count on`);
  reads.push(path.resolve(name));
}

export const guard = { isImporting: true };

export function installGuard(): void {
  for (const files of [fs, fs.promises]) {
    const writers = `writeFile appendFile mkdir mkdtemp rm rmdir unlink rename copyFile cp link symlink truncate
      chmod chown utimes createWriteStream`;
    wrap(files, writers, (file) => refuse(`writes to ${named(file)}`));
    wrap(files, "open", (file, flags) =>
      /^(r|0|undefined)$|=>|^function/.test(String(flags))
        ? noteRead(file)
        : refuse(`writes to ${named(file)}`),
    );
    wrap(files, "readFile readdir opendir stat lstat access exists createReadStream watch", noteRead);
  }
  wrap(childProcess, "spawn exec execFile fork", () => refuse("starts another program"));
  wrap(workerThreads, "Worker", () => refuse("starts a thread"));
  wrap(net.Socket.prototype, "connect", (...args) => {
    const [first] = args.flat();
    const address =
      typeof first === "object" ? (first.path ?? `${first.host ?? "localhost"}:${first.port}`) : args[0];
    refuse(`opens a network connection to ${address}`);
  });
  wrap(net.Server.prototype, "listen", () => refuse("listens for network connections"));
  wrap(dgram, "createSocket", () => refuse("opens a network socket"));
  for (const resolver of [dns, dns.promises])
    wrap(resolver, "lookup resolve resolve4 resolve6", (host) => refuse(`looks up the host ${host}`));
  wrap(process, "exit abort reallyExit", () => refuse("ends the process"));
  wrap(process, "kill", () => refuse("sends a signal to a process"));
  wrap(process, "chdir", () => refuse("changes the working folder of the whole process"));
  Object.defineProperty(process, "stdin", { get: () => refuse("reads the standard input") });
}
