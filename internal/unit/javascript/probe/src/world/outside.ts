// Stand-ins for the console, the environment and fetch.

import { syncBuiltinESMExports } from "node:module";
import os from "node:os";
import { Writable } from "node:stream";
import { NULL, type Pin, str, type Value } from "../model";
import { beginChance, installChance } from "./chance";
import { clock, installClock } from "./clock";
import { guard, installGuard, refuse } from "./guard";
import { pins } from "./pins";

export const outside = {
  /** The arguments of each call that printed, by what a test spies on: "console.log", "process.stdout.write". */
  printed: new Map<string, unknown[][]>(),
  requests: [] as [method: string, url: string][],
  /** The variables that the run has set or deleted. */
  written: new Map<string, string | undefined>(),
};

export function beginWorld(given: Pin[], variant: number): void {
  pins.begin(given, variant);
  clock.begin();
  beginChance();
  outside.printed.clear();
  outside.written.clear();
  outside.requests = [];
}

function print(name: string, args: unknown[]): boolean {
  const calls = outside.printed.get(name) ?? [];
  outside.printed.set(name, calls);
  return calls.push(args) > 0;
}

function installConsole(): void {
  for (const name of ["log", "info", "debug", "warn", "error"] as const) {
    console[name] = (...args) => void print(`console.${name}`, args);
  }
  for (const name of ["stdout", "stderr"]) {
    const stream = Object.assign(new Writable(), {
      write: (...args: unknown[]) => print(`process.${name}.write`, args),
    });
    Object.defineProperty(process, name, { value: stream });
  }
  process.emitWarning = () => {};
}

function installEnvironment(): void {
  const real = { ...process.env };
  const read = (name: string | symbol): unknown => {
    if (typeof name === "symbol" || name in Object.prototype) return Reflect.get(real, name);
    if (outside.written.has(name)) return outside.written.get(name);
    // The test runner sets this one, and a test needs to only if it wants another value.
    if (name === "NODE_ENV" && name in real && !guard.isImporting) {
      const production = { kind: "env", name, value: str("production") };
      const pin = pins.find(production);
      if (pin) return pins.use(pin).value?.k === "str" ? pins.build(pin.value as Value) : undefined;
      pins.wishes = [production, ...pins.wishes.filter((wish) => wish.name !== name)];
    }
    // Node reads its own settings, and the user's file of variables is for the whole test file.
    if (guard.isImporting || name in real || /^(NODE_(?!ENV)|FORCE_COLOR|NO_COLOR|UV_)/.test(name))
      return real[name];
    const { value = NULL } = pins.use({ kind: "env", name, value: NULL });
    if (value.k === "str") return pins.build(value);
    if (!pins.wishes.some((pin) => pin.name === name))
      pins.wishes.push({ kind: "env", name, value: str("a") });
    return undefined;
  };
  const write = (name: string | symbol, value: string | undefined) => {
    if (guard.isImporting) return Reflect.set(real, name, value);
    pins.use({ kind: "environ" });
    return outside.written.set(String(name), value).size > 0;
  };
  process.env = new Proxy(real, {
    get: (_, name) => read(name),
    has: (_, name) => read(name) !== undefined,
    set: (_, name, value) => write(name, String(value)),
    deleteProperty: (_, name) => write(name, undefined),
    ownKeys: () =>
      guard.isImporting ? Object.keys(real) : refuse("lists the environment, which differs between machines"),
  });
}

async function fetch(input: string | URL | Request, options?: RequestInit): Promise<Response> {
  const request = typeof input === "object" && "url" in input ? input : undefined;
  const url = request?.url ?? String(input);
  if (guard.isImporting) refuse(`requests ${url}`);
  outside.requests.push([options?.method ?? request?.method ?? "GET", url]);
  const usual = { k: "tuple", items: [{ k: "int", v: "200" }, { k: "dict" }] };
  const { value = usual } = pins.use({ kind: "http", name: "fetch", value: usual });
  const [status, body] = pins.build(value) as [number, unknown];
  const text = typeof body === "string" ? body : JSON.stringify(body);
  const response =
    typeof body === "string" ? new Response(text, { status }) : Response.json(body, { status });
  // The body itself has the terms of a trace, and a parsed copy would not.
  const json = async () => (typeof body === "string" ? JSON.parse(text) : body);
  return Object.defineProperties(response, { json: { value: json }, text: { value: async () => text } });
}

/** Has what differs between machines differ between variants, so that no test pins it. */
function installMachine(): void {
  const vary = <T>(real: T, other: T) => (pins.variant % 2 === 1 && !guard.isImporting ? other : real);
  const otherPlatform = process.platform === "darwin" ? "linux" : "darwin";
  for (const [name, other] of Object.entries({
    platform: otherPlatform,
    arch: "riscv64",
    version: "v99.9.9",
  })) {
    const real = Reflect.get(process, name);
    Object.defineProperty(process, name, { get: () => vary(real, other) });
  }
  for (const [name, other] of Object.entries({
    platform: otherPlatform,
    hostname: "elsewhere",
    cpus: [],
    totalmem: 1,
  })) {
    const real = Reflect.get(os, name);
    Reflect.set(os, name, () => vary(real(), other));
  }
}

export function installWorld(): void {
  installGuard();
  installClock();
  installChance();
  installConsole();
  installEnvironment();
  installMachine();
  globalThis.fetch = fetch;
  syncBuiltinESMExports();
}
