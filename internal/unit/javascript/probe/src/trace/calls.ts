// Follows calls of the language's own functions. Any other function gets its arguments' terms passed on.

import { type Dynamic, scalar } from "../model";
import { give, runtime } from "../runtime";
import { choose, less, model, models, NOTHING } from "./models";
import { hasKey, retype } from "./operations";
import { type Box, isPlainText, type Sym, trace } from "./tracer";
import "./numbers";
import "./strings";

const arrays = Array.prototype;
model(Array, "isArray", ({ args: [box = NOTHING], result }) => ({ flips: retype(box, "array", result) }));
model(Object.prototype, "toString", ({ self }) => ({ typeOf: self }));
model(Object.prototype, "hasOwnProperty", ({ self, args }) => hasKey(self, args[0] ?? NOTHING));
model(Object, "hasOwn", ({ args }) => hasKey(args[0], args[1] ?? NOTHING));
model(Set.prototype, "has", ({ self, args }) => hasKey(self, args[0] ?? NOTHING));
model(Map.prototype, "has", ({ self, args }) => hasKey(self, args[0] ?? NOTHING));
model(
  Map.prototype,
  "set",
  ({ self, args }) => void trace.store(self.value, args[0]?.value, args[1] ?? NOTHING),
);
model(Map.prototype, "get", ({ site, self, args: [key = NOTHING], result }) => {
  trace.lookUp(site, key, [...self.value.keys()]);
  return trace.part(self.value, key.value, result);
});
model(arrays, "includes", ({ self, args: [item = NOTHING] }) => membership(self, item));
model(arrays, "indexOf", ({ self, args: [item = NOTHING], result }) => {
  const { term, flips } = membership(self, item);
  return { term: choose(term, trace.constant(Math.max(result, 0)), trace.constant(-1)), flips };
});
model(arrays, "push", ({ self, args, result }) => {
  for (const [i, box] of args.entries()) trace.store(self.value, result - args.length + i, box);
  return undefined;
});
model(arrays, "pop shift at find findLast", ({ self, result }) => trace.part(self.value, -1, result));
model(arrays, "slice concat filter toSorted toReversed", ({ self, result }) => copyParts(self.value, result));
model(Array, "from", ({ args, result }) => copyParts(args[0]?.value, result));
model(Object, "keys values entries", ({ args, result }) => {
  trace.shadow(result).measure = trace.shadowOf(args[0].value)?.measure;
  for (const [i, key] of Object.keys(args[0].value).entries()) {
    const isPair = Array.isArray(result[i]) && result[i][0] === key;
    const [owner, at] = isPair ? [result[i], 1] : [result, i];
    trace.store(owner, at, { value: owner[at], sym: trace.part(args[0].value, key, owner[at]) });
  }
  return undefined;
});
model(Object, "assign", ({ args, result }) => {
  for (const box of args) trace.offer(box);
  return void trace.adopt(result);
});

function membership(list: Box, item: Box): Sym {
  const sym = trace.among(item, Array.from(list.value));
  const [input, to] = [trace.shadowOf(list.value)?.input, scalar(item.value)];
  return input && to ? { ...sym, flips: [{ kind: "key", var: input, to }] } : sym;
}

function copyParts(from: Dynamic, to: unknown): undefined {
  const shadow = trace.shadowOf(from);
  if (shadow && Array.isArray(to))
    Object.assign(trace.shadow(to), { parts: new Map(shadow.parts), measure: shadow.measure });
}

const ITERATING = new Set(
  "map filter forEach some every find findIndex findLast flatMap reduce"
    .split(" ")
    .map((name) => (arrays as Dynamic)[name]),
);

/** Calls a method of an array with a callback that is passed each item's term. */
function iterate(site: number, fn: Dynamic, self: Box, boxes: Box[], args: Dynamic[]): unknown {
  const [array, callback, isReduce] = [self.value, args[0], fn === arrays.reduce];
  const count = trace.measure(array, array.length);
  const results: Box[] = [];
  const traced = function (this: unknown, ...given: Dynamic[]) {
    const [item, at] = given.slice(Number(isReduce));
    trace.branch(site, less(trace.constant(at), count), true, true);
    trace.passed = [{ value: item, sym: trace.part(array, at, item) }];
    if (isReduce) trace.passed.unshift(results.at(-1) ?? boxes[1] ?? NOTHING);
    results.push(runtime.box(Reflect.apply(callback, this, given)));
    return results[results.length - 1].value;
  };
  const result: Dynamic = Reflect.apply(fn, array, [traced, ...args.slice(1)]);
  if (results.length === array.length)
    trace.branch(site, less(trace.constant(array.length), count), false, true);
  if (fn === arrays.map) {
    for (const [i, box] of results.entries()) trace.store(result, i, box);
    trace.shadow(result).measure = trace.shadowOf(array)?.measure;
  }
  const isDecisive = fn === arrays.some || fn === arrays.every;
  if (isReduce || isDecisive)
    return give(result, results.at(-1)?.value === result ? results.at(-1)?.sym : undefined);
  return give(result, models.get(fn)?.({ site, self, args: boxes, result }));
}

/** Makes a call during a trace. */
export function callNative(site: number, callee: Box, boxes: Box[], args: unknown[]): unknown {
  let [fn, self] = [callee.value, callee.owner ?? NOTHING];
  if (fn === Function.prototype.call && typeof self.value === "function") {
    [fn, self, boxes, args] = [self.value, boxes[0] ?? NOTHING, boxes.slice(1), args.slice(1)];
  }
  if (ITERATING.has(fn) && Array.isArray(self.value) && typeof args[0] === "function")
    return iterate(site, fn, self, boxes, args);
  trace.passed = boxes;
  const result = Reflect.apply(fn, self.value, args);
  const follow = models.get(fn);
  if (!follow) return result;
  try {
    const sym = follow({ site, self, args: boxes, result });
    return give(result, typeof result === "string" && !isPlainText(result) ? undefined : sym);
  } catch {
    // A model expects the usual arguments. With others, the result keeps its concrete value.
    return give(result, undefined);
  }
}
