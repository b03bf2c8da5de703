// Evaluates a bundled module of test data, and writes what it exports as JSON.
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";

type Request = { code: string; name: string; file: string; out: string };

// The Go side reads what stands between two of these as the name of an environment variable.
const mark = "\ue000";

const request: Request = JSON.parse(readFileSync(0, "utf8"));

function load(env: object): unknown {
  const loaded: { exports: Record<string, unknown> } = { exports: {} };
  const confined = Object.create(process, { env: { value: env } });
  const run = new Function(
    "module",
    "exports",
    "require",
    "process",
    "__filename",
    "__dirname",
    request.code,
  );
  run(loaded, loaded.exports, createRequire(request.file), confined, request.file, dirname(request.file));
  const value = loaded.exports[request.name] ?? loaded.exports.default;
  if (value === undefined) {
    throw new Error(`it does not export ${request.name}`);
  }
  return JSON.parse(JSON.stringify(value));
}

function attempt(env: object): unknown {
  try {
    return load(env);
  } catch {
    return undefined;
  }
}

// A value that has a default keeps it. One that is nothing without its variable refers to the variable.
function merge(unset: unknown, named: unknown): unknown {
  if (typeof named === "string" && named.includes(mark)) {
    return unset === undefined || unset === null || unset === "" || String(unset).includes("undefined")
      ? named
      : unset;
  }
  if (typeof named !== "object" || named === null || typeof unset !== "object" || unset === null) {
    return unset === undefined ? named : unset;
  }
  const others = unset as Record<string, unknown>;
  if (Array.isArray(named)) {
    return named.map((item, i) => merge(others[i], item));
  }
  return Object.fromEntries(Object.entries(named).map(([key, item]) => [key, merge(others[key], item)]));
}

function evaluate(): unknown {
  const names = new Proxy(
    {},
    { get: (_, name) => (typeof name === "string" ? mark + name + mark : undefined) },
  );
  const named = attempt(names);
  return named === undefined ? load({}) : merge(attempt({}), named);
}

try {
  const first = evaluate();
  // So that a value made from the clock differs.
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
  writeFileSync(request.out, JSON.stringify({ first, second: evaluate() }));
  process.exit(0);
} catch (error) {
  writeFileSync(2, String(error));
  process.exit(1);
}
