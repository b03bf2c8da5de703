// Playwright for Python drives the browser through a Node process, and traceparent is added there. Python
// itself answers events only while it is inside a Playwright call, so a test that slept would stall its page.

import childProcess, { type ChildProcess } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pipeline, type Readable, Transform, type Writable } from "node:stream";
import { Attempt, current, otherwise } from "./attempt";
import { watchHTTP } from "./http";
import { Interceptor } from "./intercept";
import { allow } from "./origins";
import { folder, safely } from "./spool";

let latest: Attempt | undefined;

/** The pytest plugin keeps a file with the running attempt's id, and then the base URLs. */
function pythonAttempt(): Attempt | undefined {
  try {
    const file = join(folder ?? "", `${process.env.TESTWRIGHT_SPOOL_HOST}.current`);
    const [id, ...bases] = readFileSync(file, "utf8").trim().split(" ");
    bases.forEach(allow);
    if (id !== latest?.id) latest = id ? new Attempt(id) : undefined;
    return latest;
  } catch {
    return undefined;
  }
}

/** Splits the protocol's stream at its zero bytes, and passes on the messages that take refuses. */
function without(take: (message: Buffer) => boolean): Transform {
  let parts: Buffer[] = [];
  return new Transform({
    transform(chunk: Buffer, _, done) {
      let start = 0;
      for (let end = chunk.indexOf(0); end >= 0; end = chunk.indexOf(0, start)) {
        const message = Buffer.concat([...parts, chunk.subarray(start, end + 1)]);
        [parts, start] = [[], end + 1];
        if (!safely(() => take(message))) this.push(message);
      }
      if (start < chunk.length) parts.push(chunk.subarray(start));
      done();
    },
  });
}

/** Far above any number that Playwright gives its own commands. */
const firstCommand = 2_000_000_000;

function tap(browser: ChildProcess): void {
  const [commands, messages] = [browser.stdio[3] as Writable, browser.stdio[4] as Readable];
  const awaited = new Map<number, (error?: unknown) => void>();
  let id = firstCommand;
  const interceptor = new Interceptor(
    (method, params) =>
      new Promise((resolve, reject) => {
        awaited.set(++id, (error) => (error ? reject(error) : resolve(undefined)));
        commands.write(`${JSON.stringify({ id, method, params })}\0`);
      }),
  );
  const take = (bytes: Buffer): boolean => {
    const start = bytes.toString("latin1", 0, 40);
    // A new page is the last moment at which to learn of a new base URL.
    if (start.startsWith('{"method":"Target.attachedToTarget"') && current())
      interceptor.update().catch(() => {});
    if (!/^\{"(id":2\d{9},|method":"Fetch\.requestPaused")/.test(start)) return false;
    const message = JSON.parse(bytes.toString("utf8", 0, bytes.length - 1));
    if (message.sessionId) return false;
    if (message.method) interceptor.paused(message.params);
    awaited.get(message.id)?.(message.error);
    awaited.delete(message.id);
    return true;
  };
  (browser.stdio as unknown[])[4] = pipeline(messages, without(take), () => {});
}

export function enterDriver(): void {
  if (!process.env.TESTWRIGHT_SPOOL_HOST) return;
  otherwise(pythonAttempt);
  watchHTTP();
  const { spawn } = childProcess;
  childProcess.spawn = ((...args: Parameters<typeof spawn>) => {
    const child = spawn(...args);
    const isChromium = Array.isArray(args[1]) && args[1].includes("--remote-debugging-pipe");
    if (isChromium && child.pid) safely(() => tap(child));
    return child;
  }) as typeof spawn;
}
