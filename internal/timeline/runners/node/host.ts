// What every process that runs tests is given: the user's own events, console lines and HTTP calls.

import { format } from "node:util";
import { current } from "./attempt";
import { watchHTTP } from "./http";
import { guarded, open, safely } from "./spool";
import { cap, hideOwnFrames, inspected, isPrimitive, literal, maxText, plain, preview } from "./values";

const api = {
  event: guarded((name: unknown, data?: unknown) => {
    current()?.add({ type: "custom", name: preview(name), data: data === undefined ? data : plain(data) });
  }),
};

/** global is the tests' own global object, which under Jest is not this module's. */
export function host(global: object): void {
  open();
  watchHTTP();
  // A runner that a test starts is that test's business, and the preload leaves it alone.
  process.env.TESTWRIGHT_SPOOL_HOST = String(process.pid);
  // Not enumerable, or a check for leaked globals would find it.
  if (!("testwright" in global)) {
    Object.defineProperty(global, "testwright", { value: api, configurable: true, writable: true });
  }
}

const levels: Record<string, string> = {
  debug: "DEBUG",
  log: "INFO",
  info: "INFO",
  warn: "WARN",
  error: "ERROR",
};

export function printed(method: string, text: string): void {
  const source = method === "warn" || method === "error" ? "stderr" : "stdout";
  current()?.add({ type: "console", level: levels[method] ?? "INFO", source, message: cap(text, maxText) });
}

const watched = new WeakSet<object>();

export function watchConsole(target: Console): void {
  if (watched.has(target)) return;
  watched.add(target);
  for (const method of Object.keys(levels) as "log"[]) {
    const original = target[method];
    target[method] = function (this: Console, ...args: unknown[]) {
      safely(() => printed(method, format(...args.map((arg) => (isPrimitive(arg) ? arg : inspected(arg))))));
      return original.apply(this, args);
    };
  }
}

interface ChaiAssertion {
  __flags?: { object?: unknown; negate?: boolean };
  assert(...args: unknown[]): unknown;
}

export interface Chai {
  Assertion?: { prototype: ChaiAssertion };
}

function chaiPass(assertion: ChaiAssertion, args: unknown[]): object {
  const { object, negate } = assertion.__flags ?? {};
  const [template, expected] = [args[negate ? 2 : 1], args[3]];
  const actual = args.length > 4 ? args[4] : object;
  const values: Record<string, unknown> = { this: object, exp: expected, act: actual };
  const text = typeof template === "string" ? cap(template, 300) : "expected #{this} to pass";
  return {
    assertion: text.replace(/#\{(this|exp|act)\}/g, (_, name: string) => literal(values[name])),
    expected: expected === undefined ? undefined : preview(expected),
    actual: preview(actual),
  };
}

/** Records passes only. A failure may yet be caught and tried again, so it is taken from the test's result. */
export function watchChai(chai: Chai | undefined): void {
  const prototype = chai?.Assertion?.prototype;
  if (!prototype || watched.has(prototype)) return;
  watched.add(prototype);
  const original = prototype.assert;
  prototype.assert = function (...args) {
    try {
      const result = original.apply(this, args);
      safely(() => current()?.pass(() => chaiPass(this, args)));
      return result;
    } catch (error) {
      throw hideOwnFrames(error);
    }
  };
}

/** The exports of the loaded CommonJS modules whose paths match. */
export function loaded<T>(path: RegExp): T[] {
  return Object.keys(require.cache)
    .filter((file) => path.test(file))
    .map((file) => require.cache[file]?.exports as T);
}
