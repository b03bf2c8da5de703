// Makes real values from a case, and makes its calls.

import { lookUp } from "./exports";
import {
  BUILTINS,
  CALL,
  type Call,
  type Dynamic,
  ITERATE,
  isObject,
  type Sort,
  THROWING,
  type Value,
} from "./model";
import { give, run, runtime, stop } from "./runtime";
import { arithmetic } from "./trace/operations";
import { type Box, isPlainText, trace } from "./trace/tracer";
import { clock, flush } from "./world/clock";
import { pins } from "./world/pins";

/** A timer that keeps firing after this many is taken never to stop. */
const MOST_TIMERS = 300;

const SORTS: Record<string, Sort> = { bool: "bool", int: "int", float: "real", str: "str" };

/** The arguments that each stand-in function has been called with. */
export const callsOf = new WeakMap<Value, unknown[][]>();

export const isThenable = (value: unknown) => isObject(value) && typeof value.then === "function";

/** Awaits a promise as a test does: with every timer fired in turn. */
export async function settle(promise: unknown): Promise<Box> {
  let ending: { value: unknown } | { error: unknown } | undefined;
  Promise.resolve(promise).then(
    (value) => (ending = { value }),
    (error) => (ending = { error }),
  );
  // Work that Node does on other threads, such as hashing, needs real time.
  const isBusy = () =>
    process.getActiveResourcesInfo().some((kind) => !/^(Immediate|PipeWrap|TTYWrap)$/.test(kind));
  for (let [fired, idle] = [0, 0]; idle < 3; ) {
    await flush();
    if (clock.fireNext()) {
      if (++fired > MOST_TIMERS) stop("timers");
      idle = 0;
    } else if (ending) break;
    else if (!isBusy()) idle++;
  }
  if (!ending) return stop("wait");
  if ("error" in ending) throw ending.error;
  return runtime.box(ending.value);
}

function variable(value: Value, sort: Sort | undefined): number | undefined {
  return run.tracing && value.n && sort ? trace.term("var", sort, [], String(value.n)) : undefined;
}

function primitive({ k, v = "" }: Value): unknown {
  if (k === "none") return v === "undefined" ? undefined : null;
  if (k === "bool") return v === "true";
  return k === "int" || k === "float" ? Number(v.replace("inf", "Infinity")) : v;
}

/** Gives a new collection the terms of its parts and of its size. */
function collection(value: Value, object: object, keys: unknown[], parts: Box[]): Box {
  if (!run.tracing) return { value: object };
  const shadow = trace.shadow(object);
  shadow.input = value.n;
  shadow.measure = { value: parts.length, sym: { term: variable(value, "int") } };
  for (const [i, part] of parts.entries()) {
    const property = value.k === "dict" && value.n ? { of: value.n, key: String(keys[i]) } : undefined;
    trace.store(object, keys[i], { value: part.value, sym: { ...part.sym, property } });
  }
  return { value: object, sym: { input: value.n } };
}

function standIn(value: Value): (...args: unknown[]) => unknown {
  const calls: unknown[][] = [];
  const fn = (...args: unknown[]) => {
    calls.push(args);
    // The printer's fail template throws the same.
    if (value.items?.[0]?.ref?.name === THROWING.items?.[0].ref?.name) throw new Error("the callback failed");
    return value.items?.length ? runtime.open(build(value.items[0])) : give(args[0], trace.passed[0]?.sym);
  };
  callsOf.set(value, calls);
  // As a test spells it: () => 1, or (value) => value.
  return Object.defineProperties(fn, { length: { value: value.items?.length ? 0 : 1 }, name: { value: "" } });
}

/** What calls that had to be awaited have made, for the values that hold those calls. */
const prepared = new Map<Value, Box>();

export function build(value: Value): Box {
  const sym = value.n ? { input: value.n } : undefined;
  const parts = () => (value.items ?? []).map(build);
  switch (value.k) {
    case "list":
    case "tuple": {
      const items = parts();
      return collection(
        value,
        items.map((item) => item.value),
        [...items.keys()],
        items,
      );
    }
    case "set":
    case "frozenset": {
      const items = parts();
      return collection(value, new Set(items.map((item) => item.value)), [...items.keys()], items);
    }
    case "dict":
    case "record": {
      const [keys, items] = [(value.keys ?? []).map((key) => String(build(key).value)), parts()];
      return collection(value, Object.fromEntries(keys.map((key, i) => [key, items[i].value])), keys, items);
    }
    case "bytes":
      return { value: Uint8Array.from(value.v ?? "", (c) => c.charCodeAt(0)), sym };
    case "date":
    case "datetime": {
      const date = new Date(value.v ?? "");
      const term = value.n ? arithmetic("mul", variable(value, "int"), trace.constant(1000)) : undefined;
      if (term !== undefined) trace.shadow(date).measure = { value: date.getTime(), sym: { term } };
      return { value: date, sym };
    }
    case "func":
      return { value: standIn(value), sym };
    case "named":
      return { value: value.ref && lookUp(value.ref).value, sym };
    case "object":
      return prepared.get(value) ?? buildObject(value);
    default: {
      const plain = primitive(value);
      const hasTerm =
        typeof plain === "string" ? isPlainText(plain) : typeof plain !== "number" || Number.isFinite(plain);
      return {
        value: plain,
        sym: sym && { ...sym, term: hasTerm ? variable(value, SORTS[value.k]) : undefined },
      };
    }
  }
}

function buildObject(value: Value): Box {
  const call = value.call as Call;
  if (call.fn.module === BUILTINS && call.fn.name === "BigInt") {
    const digits = call.args?.[0].value as Value;
    return { value: BigInt(digits.v ?? ""), sym: { input: value.n, term: variable(digits, "int") } };
  }
  const object = perform(call).value;
  for (const later of value.then ?? []) perform(later, { value: object });
  return { value: object, sym: { input: value.n } };
}

const holdsAsync = (value: Value) => value.call?.async || value.then?.some((call) => call.async);

/** Builds the objects among some calls' values that take an await, the innermost first. */
export async function prepare(values: (Value | undefined)[]): Promise<void> {
  for (const value of values) {
    if (!value || value.k === "func") continue;
    const calls = value.call ? [value.call, ...(value.then ?? [])] : [];
    if (calls.length > 0 || value.items) await prepare([...(value.items ?? []), ...calls.flatMap(valuesOf)]);
    if (!holdsAsync(value)) continue;
    const object = await performAndWait(calls[0]);
    for (const later of calls.slice(1)) await performAndWait(later, object);
    prepared.set(value, object);
  }
}

export const valuesOf = (call: Call) => [call.on, ...(call.args ?? []).map((arg) => arg.value)];

export function beginBuilding(): void {
  prepared.clear();
  pins.build = (value) => runtime.open(build(value));
}

export const argumentsOf = (call: Call) => (call.args ?? []).map((arg) => build(arg.value));

export function perform(call: Call, on = call.on && build(call.on), boxes = argumentsOf(call)): Box {
  const [args, receiver] = [runtime.pass(boxes), on?.value];
  const member = call.fn.name.slice(call.fn.name.lastIndexOf(".") + 1);
  let result: Dynamic;
  if (call.form === "constructor") {
    result = Reflect.construct(lookUp(call.fn).value, args);
    if (run.tracing) trace.constructed(result, boxes);
  } else if (call.form === "function") {
    const { owner, value } = lookUp(call.fn);
    result = Reflect.apply(value, owner, args);
  } else if (call.form === "getter") result = receiver[member];
  else if (call.form === "setter") receiver[member] = args[0];
  else if (member === ITERATE) result = receiver[Symbol.iterator]();
  else result = member === CALL ? receiver(...args) : receiver[member](...args);
  return runtime.box(result);
}

export async function performAndWait(call: Call, on?: Box): Promise<Box> {
  const result = perform(call, on);
  return call.async ? settle(result.value) : result;
}
