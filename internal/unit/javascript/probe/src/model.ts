// The wire format. The Go package unit defines each of these, and says what the fields mean.

export interface Ref {
  module: string;
  name: string;
}

export interface Access {
  by: "attr" | "key" | "method" | "view";
  name?: string;
  key?: Value;
}

export interface Value {
  k: string;
  v?: string;
  items?: Value[];
  keys?: Value[];
  ref?: Ref;
  call?: Call;
  then?: Call[];
  fields?: (Access & { value: Value })[];
  n?: number;
}

export type Form = "function" | "constructor" | "method" | "getter" | "setter";

export interface Call {
  fn: Ref;
  form: Form;
  on?: Value;
  args?: { name: string; value: Value }[];
  async?: boolean;
}

export interface Pin {
  kind: string;
  name?: string;
  at?: Ref;
  value?: Value;
}

export interface Case {
  world?: Pin[];
  before?: Call[];
  call: Call;
  after?: Call[];
}

export interface Type {
  k: string;
  elems?: Type[];
  members?: Member[];
  values?: Value[];
  class?: string;
  arity?: string;
  fixed?: boolean;
  aware?: boolean;
}

export interface Member {
  name: string;
  type: Type;
  optional?: boolean;
}

export interface Param {
  name: string;
  passing: "positional" | "rest";
  optional?: boolean;
  default?: Value;
  type: Type;
  declared?: boolean;
}

export interface Callable {
  name: string;
  ref: Ref;
  form: Form;
  params?: Param[];
  async?: boolean;
  receiver?: string;
  line?: number;
  end_line?: number;
  changes?: boolean;
  alias?: string;
  operator?: object;
  returned?: Callable;
  examples?: Call[];
  constants?: Value[];
  patterns?: string[];
  private?: boolean;
}

export interface Class {
  name: string;
  makers: Callable[];
  methods: Callable[];
}

export interface Mark {
  id: number;
  kind: "line" | "branch" | "condition" | "handler" | "boundary";
  line: number;
  scope: number;
  text?: string;
  words?: string;
  about?: string;
  holds?: boolean;
  under?: number;
  test?: number;
  loop?: boolean;
  repeats?: boolean;
}

export interface Mutant {
  id: number;
  line: number;
  scope: number;
  mark: number;
  sharp: number;
  change: string;
}

export type Sort = "bool" | "int" | "real" | "str";

export interface Term {
  o: string;
  s: Sort;
  a?: number[];
  v?: string;
}

export interface Hint {
  kind: "swap" | "key" | "resize" | "pattern" | "class";
  mark?: number;
  var?: number;
  from?: Value;
  to?: Value;
  text?: string;
  delta?: number;
}

export interface Effect {
  key: string;
  of: string;
  index?: number;
  name?: string;
  path?: Access[];
  value: Value;
  changed?: boolean;
}

export interface Consume {
  how?: "all" | "first";
  count?: number;
  async?: boolean;
}

export interface Outcome {
  status: string;
  hits?: number[];
  around?: number[];
  class?: string;
  detail?: string;
  stack?: number[];
  partial?: number[];
  distance?: Record<number, number>;
  world?: Pin[];
  wishes?: Pin[];
  dirty?: Pin[];
  reads?: string[];
  steps?: number;
  result?: Value;
  consume?: Consume;
  awaited?: boolean;
  same?: number;
  error?: Value;
  message?: Value;
  effects?: Effect[];
  after?: Value[];
  chance?: boolean;
}

/** What is added to a site's number to give one of its marks. */
export const FALSE = 0;
export const TRUE = 1;
export const EQUAL = 2;
export const APART = 3;

/** The module of a Ref that needs no import. */
export const BUILTINS = "builtins";

/** The name of the method that calls its receiver. */
export const CALL = "()";
/** The name of the method that iterates over its receiver. */
export const ITERATE = "[iterator]";

export const UNDEFINED: Value = { k: "none", v: "undefined" };
export const NULL: Value = { k: "none", v: "null" };

/** A stand-in function that throws. Its result is of no type, so it is used only to reach a handler. */
export const THROWING: Value = {
  k: "func",
  items: [{ k: "named", ref: { module: BUILTINS, name: "throw" } }],
};

export const str = (v: string): Value => ({ k: "str", v });

/** A value that one of the language's own constructors or functions makes. */
export function made(name: string, form: Form, ...args: Value[]): Value {
  const named = args.map((value, i) => ({ name: i === 0 ? "value" : `value${i + 1}`, value }));
  return { k: "object", call: { fn: { module: BUILTINS, name }, form, args: named } };
}

/** Spells a primitive, or gives undefined for anything else. */
export function scalar(x: unknown): Value | undefined {
  switch (typeof x) {
    case "undefined":
      return UNDEFINED;
    case "boolean":
      return { k: "bool", v: String(x) };
    case "bigint":
      return made("BigInt", "function", { k: "int", v: String(x) });
    case "number":
      if (Object.is(x, -0)) return { k: "float", v: "-0" };
      if (Number.isSafeInteger(x)) return { k: "int", v: String(x) };
      return { k: "float", v: String(x).replace("Infinity", "inf").replace("NaN", "nan") };
    case "string":
      // JSON cannot carry half of a surrogate pair to Go.
      if (!/\p{Surrogate}/u.test(x)) return str(x);
      return made("JSON.parse", "function", str(JSON.stringify(x)));
    default:
      return x === null ? NULL : undefined;
  }
}

/** Anything that the code under test handles. The probe must do to it whatever that code does. */
// biome-ignore lint/suspicious/noExplicitAny: the probe applies every operator to values of every type
export type Dynamic = any;

export const isObject = (x: unknown): x is Record<PropertyKey, Dynamic> =>
  (typeof x === "object" && x !== null) || typeof x === "function";
