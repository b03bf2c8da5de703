// Terms and hints for operators. Numbers are integers or reals to the solver; NaN and the infinities
// have no terms, and are reached through hints.

import { referenceTo } from "../exports";
import {
  FALSE,
  type Hint,
  isObject,
  made,
  type Sort,
  scalar,
  str,
  TRUE,
  UNDEFINED,
  type Value,
} from "../model";
import { type Box, isPlainText, type Sym, trace } from "./tracer";

type MaybeTerm = number | undefined;

/** A value of each type, by the name that typeof or Object.prototype.toString gives it. */
export const SAMPLES: Record<string, Value> = {
  string: str("a"),
  number: { k: "int", v: "1" },
  boolean: { k: "bool", v: "true" },
  undefined: UNDEFINED,
  object: { k: "dict" },
  function: { k: "func", v: "1", items: [UNDEFINED] },
  bigint: made("BigInt", "function", { k: "int", v: "1" }),
  symbol: made("Symbol", "function", str("a")),
  array: { k: "list" },
  date: { k: "datetime", v: "2024-01-15T12:00:00+00:00" },
  regexp: made("RegExp", "constructor", str("a")),
  error: made("Error", "constructor", str("a")),
  map: made("Map", "constructor"),
  set: { k: "set" },
  uint8array: { k: "bytes", v: "a" },
};

/** Hints that make a value be of a type, or stop being so. */
export function retype(box: Box, type: string, isAlready: boolean): Hint[] {
  const other = typeof box.value === "number" ? SAMPLES.string : SAMPLES.number;
  const to = isAlready ? other : SAMPLES[type.replace(/^\[object |\]$/g, "").toLowerCase()];
  const hints = box.value === undefined || type === "undefined" ? trace.toggle(box) : [];
  return to && box.sym?.input ? [...hints, { kind: "swap", var: box.sym.input, to }] : hints;
}

const isNumeric = (sort: Sort | undefined) => sort === "int" || sort === "real";

/** The term of an operand as a number. */
export function numeric(box: Box): MaybeTerm {
  const { value } = box;
  if (value instanceof Date) return trace.measure(value, value.getTime()) ?? trace.constant(value.getTime());
  const term = trace.of(box);
  if (typeof value === "boolean")
    return trace.term("ite", "int", [term, trace.constant(1), trace.constant(0)]);
  if (typeof value !== "string") return isNumeric(trace.sort(term)) ? term : undefined;
  if (/^-?\d+$/.test(value)) return trace.term("parseint", "int", [term], "10");
  return /^-?\d+\.\d+$/.test(value) ? trace.term("parsereal", "real", [term]) : undefined;
}

export function arithmetic(op: string, ...args: MaybeTerm[]): MaybeTerm {
  return trace.term(op, op === "div" || args.some((a) => trace.sort(a) === "real") ? "real" : "int", args);
}

export const whole = (term: MaybeTerm, how = "trunc") =>
  trace.sort(term) === "real" ? trace.term(how, "int", [term]) : term;

const unsigned = (term: MaybeTerm) => arithmetic("mod", term, trace.constant(2 ** 32));

export function signed(term: MaybeTerm): MaybeTerm {
  const half = trace.constant(2 ** 31);
  return arithmetic("sub", unsigned(arithmetic("add", term, half)), half);
}

function textual(box: Box): MaybeTerm {
  const term = box.sym?.term;
  if (term === undefined) return isObject(box.value) ? undefined : trace.constant(String(box.value));
  if (trace.sort(term) === "str") return term;
  return trace.sort(term) === "int" ? trace.term("digits", "str", [term]) : trace.constant(String(box.value));
}

export const isSymbolic = (box: Box | undefined) =>
  box?.sym?.term !== undefined ||
  (box?.value instanceof Date && trace.shadowOf(box.value)?.measure?.sym !== undefined);

const ARITHMETIC: Record<string, string> = {
  "+": "add",
  "-": "sub",
  "*": "mul",
  "/": "div",
  "%": "rem",
  "**": "pow",
};
const BITWISE: Record<string, string> = {
  "&": "bitand",
  "|": "bitor",
  "^": "bitxor",
  "<<": "shl",
  ">>": "shr",
  ">>>": "shr",
};

function bitwise(op: string, a: Box, b: Box): MaybeTerm {
  const [x, y] = [whole(numeric(a)), whole(numeric(b))];
  if (typeof a.value === "bigint") return arithmetic(BITWISE[op], x, y);
  // Shifting by 0, or or-ing with it, is how code asks for the conversion alone.
  if (b.value === 0 && !isSymbolic(b) && op !== "&") return op === ">>>" ? unsigned(x) : signed(x);
  const narrowed = (term: MaybeTerm, { value }: Box) => (Math.abs(value) < 2 ** 31 ? term : signed(term));
  if (op === ">>>") return arithmetic("shr", a.value >= 0 && a.value < 2 ** 32 ? x : unsigned(x), y);
  const term = arithmetic(BITWISE[op], narrowed(x, a), narrowed(y, b));
  return op === "<<" && a.value << b.value !== Math.trunc(a.value) * 2 ** b.value ? signed(term) : term;
}

export function traceBinary(site: number, op: string, a: Box, b: Box, result: unknown): Sym | undefined {
  if (op === "in") return hasKey(b, a);
  if (op === "instanceof") {
    const ref = referenceTo(b.value);
    const flips = retype(a, String(b.value.name), result === true);
    if (ref && a.sym?.input)
      flips.push({ kind: "class", var: a.sym.input, text: `${ref.module}:${ref.name}` });
    return { flips };
  }
  if (!isSymbolic(a) && !isSymbolic(b)) return undefined;
  if (typeof result === "string") {
    return isPlainText(result) ? { term: trace.term("concat", "str", [textual(a), textual(b)]) } : undefined;
  }
  if ((op === "/" || op === "%") && isSymbolic(b)) {
    trace.branch(site, trace.term("eq", "bool", [numeric(b), trace.constant(0)]), Number(b.value) === 0);
  }
  if (typeof result === "number" && !Number.isFinite(result)) return undefined;
  if (op in BITWISE) return { term: bitwise(op, a, b) };
  const name = op === "/" && typeof result === "bigint" ? "truncdiv" : ARITHMETIC[op];
  return { term: arithmetic(name, numeric(a), numeric(b)) };
}

/** Whether an object has a key. */
export function hasKey(object: Box, key: Box): Sym {
  const keys =
    object.value instanceof Map || object.value instanceof Set
      ? [...object.value.keys()]
      : Object.keys(object.value);
  const sym = key.isFixed ? {} : trace.among(key, keys);
  const [input, to] = [trace.shadowOf(object.value)?.input, scalar(key.value)];
  if (input && to) sym.flips = [{ kind: "key", var: input, to }, ...(sym.flips ?? [])];
  return sym;
}

export function traceUnary(op: string, box: Box, result: unknown): Sym | undefined {
  if (!box.sym) return undefined;
  if (op === "typeof") return { typeOf: box };
  if (op === "!") return { term: trace.not(trace.truth(box)), flips: box.sym.flips };
  if (box.sym.term === undefined || Number.isNaN(result)) return undefined;
  if (op === "~") return { term: arithmetic("sub", trace.constant(-1), whole(numeric(box))) };
  return { term: op === "-" ? arithmetic("neg", numeric(box)) : numeric(box) };
}

/** Hints that make one side of an equality the other, or not. */
function equalityHints(box: Box, other: Box, isEqual: boolean): Hint[] {
  const { sym } = box;
  if (sym?.typeOf) return typeof other.value === "string" ? retype(sym.typeOf, other.value, isEqual) : [];
  if (isEqual) {
    // Only NaN differs from itself.
    const isItself = sym?.input !== undefined && sym.input === other.sym?.input;
    return isItself
      ? trace.swap(box, Number.NaN)
      : box.value === undefined
        ? trace.toggle(box)
        : (sym?.flips ?? []);
  }
  if (sym?.lengthOf && typeof other.value === "number") return resize(sym.lengthOf, other.value - box.value);
  if (box.isFixed) return [];
  return [
    ...(sym?.flips ?? []),
    ...(other.value === undefined ? trace.toggle(box) : []),
    ...trace.swap(box, other.value),
  ];
}

function resize(box: Box, delta: number): Hint[] {
  if (!Number.isInteger(delta) || delta === 0 || Math.abs(delta) > 300) return [];
  const input = box.sym?.input;
  if (input) return [{ kind: "resize", var: input, delta }];
  if (Array.isArray(box.value) && delta > 0 && delta < 8) {
    return [...trace.splits].flatMap(([by, text]) =>
      trace.swap(text, text.value + (by + text.value.split(by).at(-1)).repeat(delta)),
    );
  }
  return typeof box.value === "string" ? [{ kind: "resize", from: scalar(box.value), delta }] : [];
}

function orderingHints(box: Box, other: Box): Hint[] {
  if (box.value === undefined) return trace.toggle(box);
  if (box.isFixed || typeof other.value !== "number" || typeof box.value !== "number") return [];
  const { sym } = box;
  const near = [other.value - 1, other.value, other.value + 1];
  if (sym?.lengthOf) return near.flatMap((n) => resize(sym.lengthOf as Box, n - box.value));
  return sym?.input || sym?.term === undefined ? near.flatMap((n) => trace.swap(box, n)) : [];
}

function comparable(a: Box, b: Box, isStrict: boolean): [MaybeTerm, MaybeTerm] {
  const isAlike = typeof a.value === typeof b.value && !isObject(a.value);
  if (isAlike && (isStrict || typeof a.value !== "boolean")) return [trace.of(a), trace.of(b)];
  return isStrict ? [undefined, undefined] : [numeric(a), numeric(b)];
}

export function traceComparison(site: number, op: string, a: Box, b: Box, result: boolean): Sym | undefined {
  const isOrdering = op[0] === "<" || op[0] === ">";
  const isEqual = result === (op[0] === "=");
  const hintsOf = (x: Box, y: Box) => (isOrdering ? orderingHints(x, y) : equalityHints(x, y, isEqual));
  for (const hint of [...hintsOf(a, b), ...hintsOf(b, a)]) trace.hint(site + (result ? FALSE : TRUE), hint);
  if (!isSymbolic(a) && !isSymbolic(b)) return undefined;
  const sides = comparable(a, b, op.length === 3);
  let term = trace.term(
    isOrdering ? (op.length === 1 ? "lt" : "le") : "eq",
    "bool",
    op[0] === ">" ? sides.reverse() : sides,
  );
  if (op[0] === "!") term = trace.not(term);
  trace.branch(site, term, result);
  return { term };
}
