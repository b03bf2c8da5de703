// Follows calls of the language's own functions. Any other function gets its arguments' terms passed on.

import { type Dynamic, type Hint, scalar, TRUE } from "../model";
import { give, runtime } from "../runtime";
import { arithmetic, hasKey, isSymbolic, numeric, retype, signed, traceBinary, whole } from "./operations";
import { re2 } from "./regex";
import { type Box, isPlainText, type Sym, trace } from "./tracer";

interface Invocation {
  site: number;
  self: Box;
  args: Box[];
  result: Dynamic;
}

type Model = (call: Invocation) => Sym | undefined;
type MaybeTerm = number | undefined;

const models = new Map<unknown, Model>();

function model(owner: Dynamic, names: string, follow: Model): void {
  for (const name of names.split(" ")) models.set(owner[name], follow);
}

/** A model that has a term only if some input has. */
const termOf =
  (make: (call: Invocation) => MaybeTerm): Model =>
  (call) => {
    const isOdd = typeof call.result === "number" && !Number.isFinite(call.result);
    return !isOdd && [call.self, ...call.args].some(isSymbolic) ? { term: make(call) } : undefined;
  };

const ZERO: Box = { value: 0 };
const NOTHING: Box = { value: undefined };
const SPACE = "[\\t-\\r \\x{a0}\\x{feff}]";
const text = (box?: Box) => (typeof box?.value === "string" ? trace.of(box) : undefined);
const index = (box?: Box) => (box ? whole(numeric(box)) : undefined);
const length = (box: Box) => trace.term("len", "int", [text(box)]);
const choose = (test: MaybeTerm, a: MaybeTerm, b: MaybeTerm) =>
  trace.term("ite", trace.sort(a) === "real" || trace.sort(b) === "real" ? "real" : "int", [test, a, b]);
const less = (a: MaybeTerm, b: MaybeTerm) => trace.term("lt", "bool", [a, b]);
const slice = (self: Box, from: MaybeTerm, to: MaybeTerm) =>
  trace.term("slice", "str", [text(self), from, to]);

// Numbers.

for (const name of ["floor", "ceil", "trunc"])
  model(
    Math,
    name,
    termOf(({ args }) => whole(numeric(args[0]), name)),
  );
model(
  Math,
  "round",
  termOf(({ args }) => {
    const term = numeric(args[0]);
    return trace.sort(term) === "int" ? term : whole(arithmetic("add", term, trace.constant(0.5)), "floor");
  }),
);
model(
  Math,
  "abs",
  termOf(({ args }) => arithmetic("abs", numeric(args[0]))),
);
model(
  Math,
  "sqrt",
  termOf(({ args }) => trace.term("sqrt", "real", [numeric(args[0])])),
);
model(
  Math,
  "pow",
  termOf(({ args }) => arithmetic("pow", numeric(args[0]), numeric(args[1]))),
);
model(
  Math,
  "imul",
  termOf(({ args }) => signed(arithmetic("mul", index(args[0]), index(args[1])))),
);
model(
  Math,
  "min",
  termOf(({ args }) => args.map(numeric).reduce((a, b) => choose(less(b, a), b, a))),
);
model(
  Math,
  "max",
  termOf(({ args }) => args.map(numeric).reduce((a, b) => choose(less(a, b), b, a))),
);
model(
  Math,
  "sign",
  termOf(({ args }) => {
    const [x, zero] = [numeric(args[0]), trace.constant(0)];
    return choose(less(x, zero), trace.constant(-1), choose(less(zero, x), trace.constant(1), zero));
  }),
);

/** A test that some odd number fails, or passes. */
const oddity =
  (odd: number, oddGives: boolean): Model =>
  ({ args: [box = NOTHING], result }) => ({
    flips: trace.swap(box, result === oddGives ? 1 : odd).concat(box.sym?.flips ?? []),
  });

for (const owner of [globalThis, Number]) {
  model(owner, "isNaN", oddity(Number.NaN, true));
  model(owner, "isFinite", oddity(Number.POSITIVE_INFINITY, false));
}
model(Number, "isInteger", oddity(1.5, false));
model(Number, "isSafeInteger", oddity(2 ** 53, false));
model(Object, "is", ({ args: [a = NOTHING, b = NOTHING] }) => ({
  flips: [...trace.swap(a, b.value), ...trace.swap(b, a.value)],
}));

model(globalThis, "Number BigInt parseFloat parseInt", ({ site, args: [box = NOTHING, base], result }) => {
  if (typeof box.value !== "string")
    return isSymbolic(box) ? { term: Number.isInteger(box.value) ? numeric(box) : undefined } : undefined;
  const isNumber = !Number.isNaN(result);
  const flips = trace.swap(box, isNumber ? "a" : "1");
  const [digits, radix] = base?.value === 16 ? ["[0-9a-fA-F]+", "16"] : ["-?[0-9]+", "10"];
  const isWhole = new RegExp(`^${digits}$`).test(box.value);
  if (isWhole || !isNumber)
    trace.branch(site, trace.term("matches", "bool", [box.sym?.term], `^${digits}$`), isWhole);
  if (!isNumber) for (const hint of flips) trace.hint(site + TRUE, hint);
  if (!isSymbolic(box) || !isNumber) return { flips };
  return { term: isWhole ? trace.term("parseint", "int", [text(box)], radix) : numeric(box), flips };
});
model(globalThis, "Boolean", ({ args: [box = NOTHING] }) => ({
  term: trace.truth(box),
  flips: box.sym?.flips,
}));
model(globalThis, "String", ({ args: [box = NOTHING], result }) =>
  traceBinary(0, "+", { value: "" }, box, result),
);
model(Number.prototype, "toString", ({ self, args, result }) =>
  args.length === 0 ? traceBinary(0, "+", { value: "" }, self, result) : undefined,
);
model(Date.prototype, "getTime valueOf", ({ self, result }) => ({ term: trace.measure(self.value, result) }));

// The search runs in UTC, where local time is the same. The first day of 1970 was a Thursday.
for (const [part, unit, count, first] of [
  ["Seconds", 1e3, 60, 0],
  ["Minutes", 6e4, 60, 0],
  ["Hours", 36e5, 24, 0],
  ["Day", 864e5, 7, 4],
] as const) {
  model(
    Date.prototype,
    `get${part} getUTC${part}`,
    termOf(({ self }) => {
      const units = arithmetic(
        "add",
        arithmetic("floordiv", numeric(self), trace.constant(unit)),
        trace.constant(first),
      );
      return arithmetic("mod", units, trace.constant(count));
    }),
  );
}

// Strings.

const strings = String.prototype;
model(strings, "toString valueOf normalize", ({ self, result }) =>
  result === self.value ? self.sym : undefined,
);
model(
  strings,
  "toLowerCase toLocaleLowerCase",
  termOf(({ self }) => trace.term("lower", "str", [text(self)])),
);
model(
  strings,
  "toUpperCase toLocaleUpperCase",
  termOf(({ self }) => trace.term("upper", "str", [text(self)])),
);
model(strings, "charAt at", ({ site, self, args }) => trace.character(site, self, args[0] ?? ZERO, "char"));
model(strings, "charCodeAt codePointAt", ({ site, self, args }) =>
  trace.character(site, self, args[0] ?? ZERO, "code"),
);
model(
  String,
  "fromCharCode fromCodePoint",
  termOf(({ args }) =>
    trace.term(
      "concat",
      "str",
      args.map((a) => trace.term("char", "str", [index(a)])),
    ),
  ),
);
model(
  strings,
  "concat",
  termOf(({ self, args }) => trace.term("concat", "str", [self, ...args].map(text))),
);
model(
  strings,
  "slice substring",
  termOf(({ self, args: [from = ZERO, to] }) =>
    slice(self, index(from), to?.value === undefined ? length(self) : index(to)),
  ),
);
model(
  strings,
  "substr",
  termOf(({ self, args: [from = ZERO, count] }) =>
    slice(
      self,
      index(from),
      count && from.value >= 0 ? arithmetic("add", index(from), index(count)) : length(self),
    ),
  ),
);
for (const [names, fromStart, fromEnd] of [
  ["trim", true, true],
  ["trimStart", true, false],
  ["trimEnd", false, true],
] as const) {
  model(
    strings,
    names,
    termOf(({ self }) => {
      const spaces = (op: string, isTrimmed: boolean) =>
        isTrimmed ? trace.term(op, "int", [text(self)], SPACE) : trace.constant(0);
      return slice(
        self,
        spaces("leading", fromStart),
        arithmetic("sub", length(self), spaces("trailing", fromEnd)),
      );
    }),
  );
}

/** Looks for one text in another, and hints at putting it there or taking it out. */
function search(
  name: string,
  put: (whole: string, part: string) => string,
  make: (call: Invocation) => MaybeTerm,
): void {
  model(strings, name, (call) => {
    const {
      self,
      args: [part = NOTHING],
    } = call;
    if (typeof part.value !== "string" || typeof self.value !== "string") return undefined;
    const changed = self.value.includes(part.value)
      ? self.value.replaceAll(part.value, "")
      : put(self.value, part.value);
    const flips = [...trace.swap(self, changed), ...(part.sym ? trace.swap(part, self.value[0]) : [])];
    return { term: termOf(make)(call)?.term, flips };
  });
}

const inside = (whole: string, part: string) => `${whole}${part}b`;
const pair =
  (op: string) =>
  ({ self, args }: Invocation) =>
    args.length === 1 ? trace.term(op, "bool", [text(self), text(args[0])]) : undefined;
search("startsWith", (whole, part) => part + whole, pair("prefix"));
search("endsWith", (whole, part) => whole + part, pair("suffix"));
search("includes", inside, pair("contains"));
search("indexOf", inside, ({ self, args }) =>
  trace.term("find", "int", [text(self), text(args[0]), index(args[1] ?? ZERO)]),
);
search("lastIndexOf", inside, ({ self, args }) =>
  args.length === 1 ? trace.term("rfind", "int", [text(self), text(args[0])]) : undefined,
);

/** Whether a pattern is found in a text. */
function matching(pattern: RegExp, subject: Box, isFound: boolean): Sym | undefined {
  if (typeof subject.value !== "string") return undefined;
  const source = re2(pattern.source, pattern.flags);
  const hint: Hint = { kind: "pattern", var: subject.sym?.input, from: scalar(subject.value), text: source };
  return {
    term: trace.term("matches", "bool", [subject.sym?.term], source),
    flips: isFound ? [...trace.swap(subject, "!"), hint] : [hint],
  };
}

/** Makes a decision of whether a pattern is found, where the result is more than that answer. */
function decideMatch(site: number, pattern: unknown, subject: Box, isFound: boolean): Sym | undefined {
  const sym = pattern instanceof RegExp ? matching(pattern, subject, isFound) : undefined;
  trace.branch(site, sym?.term, isFound);
  for (const hint of sym?.flips ?? []) trace.hint(site + Number(!isFound), hint);
  return sym && { flips: sym.flips };
}

/** Gives the groups of a match the terms of the places where their texts stand. */
function followGroups(match: RegExpExecArray | null, subject: Box): void {
  if (match?.index === undefined || !isSymbolic(subject)) return;
  let from = match.index;
  for (const [i, group] of match.entries()) {
    const at = group ? subject.value.indexOf(group, from) : -1;
    if (at < 0) continue;
    if (i > 0) from = at + group.length;
    trace.store(match, i, {
      value: group,
      sym: { term: slice(subject, trace.constant(at), trace.constant(at + group.length)) },
    });
  }
}

model(RegExp.prototype, "test", ({ self, args, result }) => matching(self.value, args[0] ?? NOTHING, result));
model(RegExp.prototype, "exec", ({ site, self, args: [subject = NOTHING], result }) => {
  followGroups(result, subject);
  return decideMatch(site, self.value, subject, result !== null);
});
model(strings, "match", ({ site, self, args, result }) => {
  followGroups(result, self);
  return decideMatch(site, args[0]?.value, self, result !== null);
});
model(strings, "search", ({ site, self, args, result }) =>
  decideMatch(site, args[0]?.value, self, result >= 0),
);
model(strings, "replace replaceAll", ({ site, self, args: [from = NOTHING, to], result }) => {
  const pattern = typeof from.value === "string" ? new RegExp(from.value.replace(/\W/g, "\\$&")) : from.value;
  if (!(pattern instanceof RegExp) || typeof self.value !== "string") return undefined;
  decideMatch(site, pattern, self, self.value.search(pattern) >= 0);
  const removed =
    to?.value === "" && pattern.flags === "g" && /^(\[[^\]]+\]|\\[dDsSwW]|[ ,_-])\+?$/.exec(pattern.source);
  if (removed)
    return {
      term: trace.term("without", "str", [self.sym?.term], re2(removed[1].replace(/^[^[].*/, "[$&]"), "")),
    };
  return result === self.value ? { term: self.sym?.term } : undefined;
});
model(strings, "split", ({ site, self, args: [by = NOTHING], result }) => {
  if (typeof by.value !== "string") return void decideMatch(site, by.value, self, result.length > 1);
  if (by.value !== "")
    for (const hint of trace.swap(self, inside(self.value, by.value))) trace.hint(site + TRUE, hint);
  if (by.value !== "") trace.lastSplit = { text: self, by: by.value };
  if (!isSymbolic(self) || result.length > 40) return undefined;
  const count =
    by.value === ""
      ? length(self)
      : arithmetic("add", trace.term("count", "int", [text(self), text(by)]), trace.constant(1));
  trace.shadow(result).measure = { value: result.length, sym: { term: count } };
  let from = trace.constant(0);
  for (const [i, value] of result.entries()) {
    const next =
      by.value === "" ? trace.constant(i + 1) : trace.term("find", "int", [text(self), text(by), from]);
    const to = i === result.length - 1 && by.value !== "" ? length(self) : next;
    trace.store(result, i, { value, sym: { term: slice(self, from, to) } });
    from = by.value === "" ? to : arithmetic("add", to, trace.constant(by.value.length));
  }
  return undefined;
});

// Objects and collections.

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
