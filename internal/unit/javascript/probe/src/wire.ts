// JSON lines on standard input and output. Both ends block, so the probe can ask Go a question in the
// middle of a require().

import fs from "node:fs";

const { readSync, writeSync, openSync } = fs;
const { parse, stringify } = JSON;

/** Starts each line of ours, which tells it from what native code prints. Go has the same constant. */
const PREFIX = "\n@testwright ";

let unread = Buffer.alloc(0);
const chunk = Buffer.alloc(1 << 16);

function patiently(io: () => number): number {
  for (;;) {
    try {
      return io();
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}

/** Returns the next message, or undefined once Go has gone. */
export function receive<T>(): T | undefined {
  const parts = [unread];
  while (!parts[parts.length - 1].includes(10)) {
    const count = patiently(() => readSync(0, chunk));
    if (count === 0) return undefined;
    parts.push(Buffer.from(chunk.subarray(0, count)));
  }
  const all = Buffer.concat(parts);
  const end = all.indexOf(10);
  unread = all.subarray(end + 1);
  return parse(all.toString("utf8", 0, end));
}

export function send(message: object): void {
  const bytes = Buffer.from(`${PREFIX}${stringify(message)}\n`);
  for (let sent = 0; sent < bytes.length; ) sent += patiently(() => writeSync(1, bytes, sent));
}

/** An error for the user, with its place. */
export class Problem extends Error {
  constructor(
    message: string,
    readonly place: { file?: string; line?: number; column?: number; hint?: string } = {},
  ) {
    super(message);
  }
}

export function ask<T>(question: object): T {
  send({ ask: question });
  const answer = receive<T & { problem?: string; file?: string }>();
  if (!answer) throw new Error("testwright has gone");
  if (answer.problem) throw new Problem(answer.problem, { file: answer.file });
  return answer;
}

export function sendFailure(error: unknown): void {
  const message = error instanceof Problem ? error.message : `the probe failed: ${(error as Error)?.stack}`;
  send({ problem: { message, ...(error instanceof Problem && error.place) } });
}

const position = new Int32Array(3);
let progressFile: number | undefined;

/** Notes which item of a request is running, for Go to read if it never ends. */
export function progress(at: number, within: number): void {
  progressFile ??= openSync(process.argv[2], "w");
  position.set([position[0] + 1, at, within]);
  writeSync(progressFile, position, 0, position.byteLength, 0);
}
