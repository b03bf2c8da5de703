// The spool is this process's file of records. record.go reads it, and describes the format.

import { randomFillSync } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { performance } from "node:perf_hooks";

// Tests freeze clocks and stub modules, so everything needed later is taken before any test runs.
const { openSync, writeSync } = fs;
const { stringify } = JSON;
const fillRandomly = randomFillSync;
const elapsed = performance.now.bind(performance);
const origin = performance.timeOrigin;

/** The folder of the spools. Without it testwright is not watching, and the adapters do nothing. */
export const folder = process.env.TESTWRIGHT_SPOOL;

/** Milliseconds since 1970, by a clock that no test can set. */
export const now = (): number => origin + elapsed();

const pool = Buffer.alloc(4096);
let used = pool.length;

export function randomHex(bytes: number): string {
  if (used + bytes > pool.length) {
    fillRandomly(pool);
    used = 0;
  }
  used += bytes;
  return pool.toString("hex", used - bytes, used);
}

let descriptor: number | undefined;

export function open(): number | undefined {
  if (folder && descriptor === undefined) {
    descriptor = openSync(join(folder, `${process.pid}-${randomHex(4)}.jsonl`), "a", 0o600);
  }
  return descriptor;
}

/** Appends at once: a worker may be killed at any moment, and what it had done is the evidence. */
export function write(record: object): void {
  try {
    const file = open();
    if (file !== undefined) writeSync(file, `${stringify(record)}\n`);
  } catch {
    // A full disk must not fail a test.
  }
}

/** Adds to the log that testwright reads as a backend's. */
export function writeServerLog(text: string): void {
  if (folder) fs.appendFileSync(join(folder, "webServer"), text, { mode: 0o600 });
}

const complaints = new Set<string>();

export function complain(error: unknown): void {
  const text = `the JavaScript adapter failed, so events may be missing: ${error instanceof Error ? error.message : typeof error}`;
  if (complaints.size >= 5 || complaints.has(text)) return;
  complaints.add(text);
  write({ kind: "note", text: text.slice(0, 500) });
}

/** Runs the adapter's own work. Its errors become a note on the run, and never reach the suite. */
export function safely<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    complain(error);
    return undefined;
  }
}

/** A listener that runs safely. */
export function guarded<A extends unknown[]>(listener: (...args: A) => unknown): (...args: A) => void {
  return (...args) => void safely(() => listener(...args));
}
