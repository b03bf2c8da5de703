// What rewritten code calls. It does what the original would, and notes marks, distances and steps.
// During a trace it has the tracer follow each operation.

import { type Definition, sites } from "./instrument/sites";
import { APART, type Dynamic, EQUAL, FALSE, isObject, TRUE } from "./model";
import { OPERATORS, UNARY } from "./operators";
import { callNative } from "./trace/calls";
import { traceBinary, traceComparison, traceUnary } from "./trace/operations";
import { type Box, type Sym, trace } from "./trace/tracer";

/** The most items, characters or bits that a value may have. */
const LARGEST = 200_000;

/** Ends a run. It is thrown again at every step, so catching it does not help. */
export const STOP = Object.freeze({ stopped: true });

/** The state of the run that is going on. */
export const run = {
  hits: new Set<number>(),
  wanted: new Set<number>(),
  distances: new Map<number, number>(),
  partial: new Set<number>(),
  stepsLeft: Number.POSITIVE_INFINITY,
  stopped: "",
  mutant: -1,
  tracing: false,
  /** The line of the module under test that is running. */
  line: 0,
  /** The line that each exception came from, and those that the code made or threw itself. */
  origins: new Map<unknown, number>(),
  deliberate: new Set<unknown>(),
};

export function stop(reason: string): never {
  run.stopped ||= reason;
  run.stepsLeft = 0;
  throw STOP;
}

export const classes = new WeakMap<object, Definition>();
/** The class that each definition gave when it last ran. */
export const classValues = new Map<Definition, object>();

const { apply, construct } = Reflect;
const GROWING = new Set<unknown>([
  String.prototype.repeat,
  String.prototype.padStart,
  String.prototype.padEnd,
  Array,
]);
const TYPED_ARRAY = Object.getPrototypeOf(Uint8Array);

/** Stops a single step that would take gigabytes, which no count of steps could. */
function checkSize(fn: unknown, args: unknown[]): void {
  const size = fn === Array.from && isObject(args[0]) ? args[0].length : args[0];
  if (typeof size !== "number" || size <= LARGEST || size > 2 ** 32) return;
  if (GROWING.has(fn) || fn === Array.from || Object.getPrototypeOf(fn) === TYPED_ARRAY) stop("size");
}

// The term of the expression that was evaluated last. It counts only for the value that it was made for.
let lastValue: unknown;
let lastSym: Sym | undefined;

export function give<T>(value: T, sym: Sym | undefined): T {
  lastValue = value;
  lastSym = sym;
  return value;
}

const subjects = new Map<number, Box>();
const unboxed = (boxes: Box[]) => boxes.map((box) => box.value);

function noteOrigin(error: unknown): unknown {
  if (!run.origins.has(error)) run.origins.set(error, run.line);
  return error;
}

/** Notes how near the sides of a comparison came. */
function measure(site: number, op: string, a: unknown, b: unknown, result: boolean): void {
  const isOrdering = op[0] === "<" || op[0] === ">";
  if (!isOrdering && !run.wanted.has(site)) return;
  let gap = Number.NaN;
  if (typeof a === "string" && typeof b === "string") {
    if (a.length !== 1 || b.length !== 1) return;
    gap = a.charCodeAt(0) - b.charCodeAt(0);
  } else if (typeof a === "number" && typeof b === "number") gap = a === b ? 0 : a - b;
  else if (typeof a === "bigint" && typeof b === "bigint") gap = Number(a - b);
  else if (a instanceof Date && b instanceof Date) gap = (a.getTime() - b.getTime()) / 86_400_000;
  if (isOrdering) {
    const past = op === "<" || op === ">=" ? -gap : gap;
    if (past >= 0 && past <= 1) run.hits.add(site + (gap === 0 ? EQUAL : APART));
    if (!result && Number.isNaN(gap)) run.partial.add(site);
  }
  if (run.wanted.has(site) && Math.abs(gap) < (run.distances.get(site) ?? 1e300)) {
    run.distances.set(site, Math.abs(gap));
  }
}

export const runtime = {
  /** The box that a ?., a logical operator or a compound assignment is about to use. */
  held: { value: undefined } as Box,
  /** Set by the loader: takes a look at the variables that a module's functions change. */
  watch: (_look: () => unknown[]) => {},

  box(value: unknown): Box {
    const sym = lastSym && Object.is(value, lastValue) ? lastSym : undefined;
    lastSym = undefined;
    return { value, sym };
  },
  fixed: (value: unknown): Box => ({ value, sym: undefined, isFixed: true }),
  open: (box: Box) => give(box.value, box.sym),
  same: (value: unknown) => value,
  take: (): unknown => runtime.open(runtime.held),
  hold(box: Box): Box {
    runtime.held = box;
    return box;
  },

  define(site: number, value: object): void {
    const definition = sites[site >> 2].definition as Definition;
    classes.set(value, definition);
    classValues.set(definition, value);
  },
  tick(): void {
    if (--run.stepsLeft < 0) stop("steps");
  },
  enter(site: number): void {
    run.hits.add(site);
    runtime.tick();
  },
  /** Returns whether the statement is to run. */
  line(site: number): boolean {
    run.hits.add(site);
    run.line = sites[site >> 2].line || run.line;
    lastSym = undefined;
    return run.mutant !== site;
  },
  branch(site: number, value: unknown): unknown {
    run.hits.add(value ? site + TRUE : site);
    return value;
  },
  thrown(site: number, error: unknown): unknown {
    run.line = sites[site >> 2].line || run.line;
    if (!run.origins.has(error)) run.deliberate.add(error);
    return noteOrigin(error);
  },

  constant: (site: number, value: unknown) =>
    give(run.mutant === site ? sites[site >> 2].other : value, undefined),
  read: (slot: number, value: unknown) => give(value, run.tracing ? trace.variable(slot, value) : undefined),
  write(slot: number, box: Box): unknown {
    if (run.tracing) trace.assign(slot, box);
    return runtime.open(box);
  },
  bump(slot: number, before: Box, result: unknown, after: Dynamic): unknown {
    if (!run.tracing) return result;
    const step = runtime.fixed(typeof before.value === "number" ? after - before.value : undefined);
    const sym = traceBinary(0, "+", before, step, after);
    trace.assign(slot, { value: after, sym });
    return give(result, result === after ? sym : before.sym);
  },
  bind(site: number, values: unknown[]): void {
    if (run.tracing) trace.bind(sites[site >> 2].bindings ?? [], values);
  },
  offer(box: Box, key?: string): unknown {
    if (run.tracing) trace.offer(box, key);
    return box.value;
  },
  pass(boxes: Box[]): unknown[] {
    if (run.tracing) trace.passed = boxes;
    return unboxed(boxes);
  },
  spread(items: Dynamic): Box[] {
    const values = [...items];
    return values.map((value, i) => ({ value, sym: run.tracing ? trace.part(items, i, value) : undefined }));
  },
  array(boxes: Box[]): unknown[] {
    const array = unboxed(boxes);
    if (run.tracing) for (const [i, box] of boxes.entries()) trace.store(array, i, box);
    return array;
  },
  object(object: object): object {
    if (run.tracing) trace.adopt(object);
    return object;
  },
  spell(box: Box): Box {
    const value = `${box.value}`;
    return { value, sym: run.tracing ? traceBinary(0, "+", runtime.fixed(""), box, value) : undefined };
  },
  join(parts: Box[]): unknown {
    const add = (a: Box, b: Box): Box => {
      const value = a.value + b.value;
      if (value.length > LARGEST) stop("size");
      return { value, sym: run.tracing ? traceBinary(0, "+", a, b, value) : undefined };
    };
    return runtime.open(parts.reduce(add));
  },

  test(site: number, box: Box): unknown {
    run.hits.add(box.value ? site + TRUE : site);
    if (run.mutant >> 2 === site >> 2) return run.mutant === site + 3;
    if (run.tracing) trace.decide(site, box);
    return runtime.open(box);
  },
  absent(site: number, box: Box): unknown {
    const isAbsent = box.value === null || box.value === undefined;
    run.hits.add(site + (isAbsent ? TRUE : FALSE));
    if (run.tracing) trace.hintPresence(site + (isAbsent ? FALSE : TRUE), box);
    return runtime.open(runtime.hold(box));
  },
  stops: (value: unknown) => value === null || value === undefined,
  /** Returns whether a logical operator evaluates its right side. */
  goesOn(site: number, box: Box): boolean {
    const { op } = sites[site >> 2];
    const isMutated = run.mutant === site;
    runtime.held = box;
    const goes =
      op === "??" && !isMutated
        ? runtime.stops(box.value)
        : Boolean(box.value) === ((op === "&&") !== isMutated);
    if (goes) run.hits.add(site + TRUE);
    return goes;
  },
  compare(site: number, a: Box, b: Box): boolean {
    const { op = "", other } = sites[site >> 2];
    const result = OPERATORS[run.mutant === site ? (other as string) : op](a.value, b.value);
    run.hits.add(result ? site + TRUE : site);
    if (run.mutant === site + 2 || run.mutant === site + 3) return run.mutant === site + 3;
    measure(site, op, a.value, b.value, result);
    return give(result, run.tracing ? traceComparison(site, op, a, b, result) : undefined);
  },
  subject(site: number, box: Box): boolean {
    subjects.set(site, box);
    return true;
  },
  matches: (site: number, subject: number, label: Box): boolean =>
    runtime.compare(site, subjects.get(subject) as Box, label),
  binary(site: number, a: Box, b: Box): unknown {
    const { op = "", other } = sites[site >> 2];
    if (typeof b.value === "bigint" && typeof a.value === "bigint") {
      const isExplosive =
        (op === "**" || op === "<<" || op === ">>") && (b.value > 4096n || b.value < -4096n);
      if (isExplosive || BigInt.asIntN(LARGEST / 16, a.value) !== a.value) stop("size");
    }
    const result = OPERATORS[run.mutant === site ? (other as string) : op](a.value, b.value);
    if (typeof result === "string" && result.length > LARGEST) stop("size");
    return give(result, run.tracing ? traceBinary(site, op, a, b, result) : undefined);
  },
  unary(site: number, box: Box): unknown {
    const { op = "" } = sites[site >> 2];
    if (run.mutant === site) return op === "!" ? Boolean(box.value) : box.value;
    const result = UNARY[op](box.value);
    return give(result, run.tracing ? traceUnary(op, box, result) : undefined);
  },

  member(site: number, owner: Box, key: Box): Box {
    const value = owner.value[key.value];
    return { value, sym: run.tracing ? trace.member(site, owner, key, value) : undefined, owner, key };
  },
  put(site: number, owner: Box, key: Box, box: Box): unknown {
    const size = key.value === "length" ? box.value : key.value;
    if (typeof size === "number" && size > LARGEST && Array.isArray(owner.value)) stop("size");
    // A run must not change what every later run shares.
    if (owner.value === Object.prototype || owner.value === Array.prototype) stop("prototype");
    if (sites[site >> 2].sloppy && !runtime.stops(owner.value))
      Reflect.set(Object(owner.value), key.value, box.value);
    else owner.value[key.value] = box.value;
    if (run.tracing) trace.store(owner.value, key.value, box);
    return runtime.open(box);
  },
  update: (site: number, place: Box, box: Box): unknown =>
    runtime.put(site, place.owner as Box, place.key as Box, box),
  over(site: number, items: Box): unknown {
    run.hits.add(site + FALSE);
    return run.tracing && sites[site >> 2].op === "of" ? trace.iterate(site, items) : items.value;
  },

  call(site: number, callee: Box, boxes: Box[]): unknown {
    const receiver = callee.owner?.value;
    let fn = callee.value;
    if (run.mutant === site) {
      const { other } = sites[site >> 2];
      if (other === "") return receiver;
      fn = receiver[other as string];
    }
    if (typeof fn !== "function") throw new TypeError(`${sites[site >> 2].text} is not a function`);
    const [args, line] = [unboxed(boxes), run.line];
    checkSize(fn, args);
    try {
      const result = run.tracing ? callNative(site, callee, boxes, args) : apply(fn, receiver, args);
      if ((typeof result === "string" || Array.isArray(result)) && result.length > LARGEST) stop("size");
      run.line = line;
      return result;
    } catch (error) {
      throw noteOrigin(error);
    }
  },
  make(site: number, type: Dynamic, boxes: Box[]): unknown {
    if (typeof type !== "function") throw new TypeError(`${sites[site >> 2].text} is not a constructor`);
    const [args, line] = [runtime.pass(boxes), run.line];
    checkSize(type, args);
    const object: object = construct(type, args);
    run.line = line;
    if (object instanceof Error) run.deliberate.add(object);
    if (run.tracing) trace.constructed(object, boxes);
    return object;
  },
};
