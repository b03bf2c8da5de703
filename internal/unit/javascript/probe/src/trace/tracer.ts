// Carries terms beside real values, and collects a run's path and hints.
//
// A term is kept with the value that it was made for, and counts only while the variable or property
// still holds that value. So code that is not followed costs precision, and nothing else.

import type { Binding } from "../instrument/sites";
import {
  type Dynamic,
  FALSE,
  type Hint,
  isObject,
  NULL,
  type Sort,
  scalar,
  str,
  type Term,
  TRUE,
  UNDEFINED,
} from "../model";

/** What is known of a value beyond itself. */
export interface Sym {
  term?: number;
  /** The input that it is. */
  input?: number;
  /** The input object that it is, or would be, a property of. */
  property?: { of: number; key: string };
  /** The value whose type it names. */
  typeOf?: Box;
  /** Changes of input that could make it truthy if it is not, or the reverse. */
  flips?: Hint[];
  /** For a length, what it is the length of. */
  lengthOf?: Box;
}

export interface Box {
  value: Dynamic;
  sym?: Sym;
  /** Set for what the source spells out. */
  isFixed?: boolean;
  /** Set for a member. */
  owner?: Box;
  key?: Box;
}

/** What is known of an object's parts. */
interface Shadow {
  input?: number;
  parts: Map<unknown, Box>;
  /** An array's length, a collection's size or a date's time. */
  measure?: Box;
}

const MOST_TERMS = 4000;
const MOST_BRANCHES = 250;
const MOST_HINTS = 120;
const MOST_KEYS = 24;

const keyed = (owner: unknown, key: unknown) =>
  owner instanceof Map || typeof key === "symbol" ? key : String(key);

export class Tracer {
  terms: Term[] = [];
  path: { site: number; term: number; taken: boolean; loop?: boolean }[] = [];
  hints: Hint[] = [];
  /** The arguments of the call that is starting. */
  passed: Box[] = [];
  /** The last text that each separator split. A list that nothing else explains likely comes from one. */
  splits = new Map<string, Box>();

  private known = new Map<string, number>();
  private variables = new Map<number, Box[]>();
  private shadows = new WeakMap<object, Shadow>();
  private offered: [Box, string | undefined][] = [];

  reset(): void {
    Object.assign(this, new Tracer());
  }

  /** Makes a term, or nothing if an argument is missing or the trace is full. */
  term(o: string, s: Sort, args: (number | undefined)[] = [], v?: string): number | undefined {
    if (args.includes(undefined)) return undefined;
    const key = `${o} ${s} ${args} ${v}`;
    if (!this.known.has(key) && this.terms.length < MOST_TERMS) {
      this.known.set(key, this.terms.push({ o, s, a: args as number[], v }) - 1);
    }
    return this.known.get(key);
  }

  constant(value: unknown): number | undefined {
    if (typeof value === "string")
      return isPlainText(value) ? this.term("const", "str", [], value) : undefined;
    if (typeof value === "boolean") return this.term("const", "bool", [], String(value));
    if (typeof value === "bigint") return this.term("const", "int", [], String(value));
    if (typeof value !== "number" || !Number.isFinite(value)) return undefined;
    return Number.isInteger(value)
      ? this.term("const", "int", [], String(BigInt(value)))
      : this.term("const", "real", [], String(value));
  }

  /** A box's own term, or else its value as a constant. */
  of(box: Box | undefined): number | undefined {
    return box?.sym?.term ?? this.constant(box?.value);
  }

  sort(term: number | undefined): Sort | undefined {
    return term === undefined ? undefined : this.terms[term].s;
  }

  branch(site: number, term: number | undefined, taken: boolean, loop?: boolean): void {
    if (site !== 0 && term !== undefined && this.path.length < MOST_BRANCHES)
      this.path.push({ site, term, taken, loop });
  }

  hint(mark: number, hint: Hint): void {
    const key = `${mark} ${JSON.stringify(hint)}`;
    if (this.hints.length >= MOST_HINTS || this.known.has(key)) return;
    this.known.set(key, 0);
    this.hints.push({ ...hint, mark });
  }

  /** The hint that puts another value where a box's came from. */
  swap(box: Box, to: unknown): Hint[] {
    const [from, wanted] = [scalar(box.value), scalar(to)];
    if (!wanted) return [];
    if (box.sym?.input) return [{ kind: "swap", var: box.sym.input, to: wanted }];
    if (box.value === undefined && box.sym?.property) return this.toggle(box);
    const isTraceable = typeof box.value === "string" || typeof box.value === "number";
    return isTraceable && typeof to === typeof box.value ? [{ kind: "swap", from, to: wanted }] : [];
  }

  /** The hint that adds a missing property, or takes a present one away. */
  toggle(box: Box): Hint[] {
    const property = box.sym?.property;
    return property ? [{ kind: "key", var: property.of, to: str(property.key) }] : [];
  }

  hintPresence(mark: number, box: Box): void {
    for (const hint of this.toggle(box)) this.hint(mark, hint);
    if (!box.sym?.input || box.value === null || box.value === undefined) return;
    for (const to of [UNDEFINED, NULL]) this.hint(mark, { kind: "swap", var: box.sym.input, to });
  }

  /** The term for whether a box's value is truthy. */
  truth(box: Box): number | undefined {
    const term = box.sym?.term;
    if (term === undefined || this.sort(term) === "bool") return term;
    return this.not(this.term("eq", "bool", [term, this.constant(this.sort(term) === "str" ? "" : 0)]));
  }

  not(term: number | undefined): number | undefined {
    return this.term("not", "bool", [term]);
  }

  decide(site: number, box: Box): void {
    const other = site + (box.value ? FALSE : TRUE);
    this.branch(site, this.truth(box), Boolean(box.value));
    for (const hint of box.sym?.flips ?? []) this.hint(other, hint);
    if (box.sym?.term === undefined) this.hintPresence(other, box);
  }

  variable(slot: number, value: unknown): Sym | undefined {
    return this.variables.get(slot)?.findLast((box) => Object.is(box.value, value))?.sym;
  }

  /** A few earlier values are kept too, for the outer calls of a recursion. */
  assign(slot: number, box: Box): void {
    this.variables.set(slot, [...(this.variables.get(slot)?.slice(-5) ?? []), box]);
  }

  /** Notes a value that a pattern or an object literal is about to take. */
  offer(box: Box, key?: string): void {
    if (this.offered.push([box, key]) > 40) this.offered.shift();
  }

  bind(bindings: Binding[], values: unknown[]): void {
    const taken = new Set<Box>();
    const sources = [...this.passed, ...this.offered.slice(-2).map(([box]) => box)].reverse();
    for (const [i, { slot, name, position }] of bindings.entries()) {
      const value = values[i];
      const isIt = (box?: Box): box is Box =>
        box !== undefined && Object.is(box.value, value) && !taken.has(box);
      const parts = sources.flatMap((box) => [box, ...(this.shadowOf(box.value)?.parts.values() ?? [])]);
      const named = sources.map((box) => ({
        value: this.peek(box.value, name),
        sym: this.part(box.value, name, value),
      }));
      const found =
        position >= 0
          ? [this.passed[position]].find(isIt)
          : [...named.filter((b) => b.sym), ...parts].find(isIt);
      if (found) taken.add(found);
      this.assign(slot, found ?? { value });
    }
  }

  private peek(owner: unknown, key: string): unknown {
    return this.shadowOf(owner)?.parts.get(key)?.value;
  }

  /** Gives a new object literal the terms of what was offered for it. */
  adopt(object: object): void {
    for (const [key, { value }] of Object.entries(Object.getOwnPropertyDescriptors(object))) {
      for (const [box, name] of this.offered.toReversed()) {
        const sym = name === undefined ? this.part(box.value, key, value) : box.sym;
        if (name === undefined ? !sym : name !== key || !Object.is(box.value, value)) continue;
        this.store(object, key, { value, sym });
        break;
      }
    }
  }

  /** Follows the arguments of the language's own constructors, and of parameter properties. */
  constructed(object: object, args: Box[]): void {
    const [first] = args;
    if (object instanceof Date && args.length === 1) {
      const time = typeof first.value === "number" ? first : this.shadowOf(first.value)?.measure;
      this.shadow(object).measure = time;
    } else if (object instanceof Map && Array.isArray(first?.value)) {
      for (const pair of first.value)
        this.store(object, pair[0], { value: pair[1], sym: this.part(pair, 1, pair[1]) });
      this.shadow(object).measure = this.shadowOf(first.value)?.measure;
    } else {
      const unused = [...args];
      for (const [key, { value }] of Object.entries(Object.getOwnPropertyDescriptors(object))) {
        const at = unused.findIndex((box) => Object.is(box.value, value));
        if (at >= 0 && !this.shadowOf(object)?.parts.has(key))
          this.store(object, key, unused.splice(at, 1)[0]);
      }
    }
  }

  shadowOf(value: unknown): Shadow | undefined {
    return isObject(value) ? this.shadows.get(value) : undefined;
  }

  shadow(object: object): Shadow {
    const shadow = this.shadows.get(object) ?? { parts: new Map() };
    this.shadows.set(object, shadow);
    return shadow;
  }

  store(owner: unknown, key: unknown, box: Box): void {
    if (isObject(owner) && !isObject(key)) this.shadow(owner).parts.set(keyed(owner, key), box);
  }

  part(owner: unknown, key: unknown, value: unknown): Sym | undefined {
    const shadow = this.shadowOf(owner);
    if (!shadow || isObject(key)) return undefined;
    const box = shadow.parts.get(keyed(owner, key));
    if (box && Object.is(box.value, value)) return box.sym;
    // Sorting and shifting move items about.
    if (Array.isArray(owner))
      return [...shadow.parts.values()].find((item) => Object.is(item.value, value))?.sym;
    const isMissing = value === undefined && shadow.input && typeof key === "string";
    return isMissing ? { property: { of: shadow.input as number, key } } : undefined;
  }

  /** The term of an object's length, size or time, if that is still value. */
  measure(owner: unknown, value: unknown): number | undefined {
    const measure = this.shadowOf(owner)?.measure;
    return measure && measure.value === value ? measure.sym?.term : undefined;
  }

  member(site: number, owner: Box, key: Box, value: unknown): Sym | undefined {
    const object = owner.value;
    if (typeof value === "function" && key.isFixed) return undefined;
    if (typeof object === "string") {
      if (key.value === "length")
        return { term: this.term("len", "int", [owner.sym?.term]), lengthOf: owner };
      return typeof key.value === "number" ? this.character(site, owner, key, "char") : undefined;
    }
    if ((key.value === "length" && Array.isArray(object)) || (key.value === "size" && isCollection(object))) {
      return { term: this.measure(object, value), lengthOf: owner };
    }
    if (Array.isArray(object) && typeof key.value === "number") {
      this.inRange(site, key, this.measure(object, object.length), object.length);
    } else if (isObject(object) && !key.isFixed) {
      this.lookUp(site, key, Object.keys(object));
    }
    return this.part(object, key.value, value);
  }

  private inRange(site: number, index: Box, length: number | undefined, size: number): boolean {
    const isInside = index.value >= 0 && index.value < size;
    if (length !== undefined || index.sym?.term !== undefined) {
      const above = this.term("le", "bool", [this.constant(0), this.of(index)]);
      const below = this.term("lt", "bool", [this.of(index), length ?? this.constant(size)]);
      this.branch(site, this.term("and", "bool", [above, below]), isInside);
    }
    return isInside;
  }

  /** One character of a string, as text or as its code. */
  character(site: number, text: Box, index: Box, as: "char" | "code"): Sym | undefined {
    if (text.sym?.term === undefined && index.sym?.term === undefined) return undefined;
    if (!Number.isInteger(index.value) || this.sort(this.of(index)) !== "int") return undefined;
    if (!this.inRange(site, index, this.term("len", "int", [text.sym?.term]), text.value.length))
      return undefined;
    const code = this.term("code", "int", [this.of(text), this.of(index)]);
    return { term: as === "code" ? code : this.term("char", "str", [code]) };
  }

  /** The term for whether a key is among some, and hints for each of those. */
  among(key: Box, all: unknown[]): Sym {
    const keys = all
      .slice(0, MOST_KEYS)
      .map((k) => (typeof key.value === "number" && typeof k === "string" ? +k : k));
    const alike = keys.filter((k) => typeof k === typeof key.value && this.constant(k) !== undefined);
    const equalities = alike.map((k) => this.term("eq", "bool", [key.sym?.term, this.constant(k)]));
    const flips = keys.filter((k) => k !== key.value).flatMap((k) => this.swap(key, k));
    return { term: alike.length > 0 ? this.term("or", "bool", equalities) : undefined, flips };
  }

  /** Makes a decision of finding a key in a table. */
  lookUp(site: number, key: Box, keys: unknown[]): void {
    const { term, flips = [] } = this.among(key, keys);
    const isFound = keys.slice(0, MOST_KEYS).some((k) => k === key.value || k === scalar(key.value)?.v);
    this.branch(site, term, isFound);
    for (const hint of flips) this.hint(site + TRUE, hint);
  }

  /** Iterates over an array or a string, and offers each item with its term. */
  iterate(site: number, box: Box): unknown {
    const { value: items, sym } = box;
    const isText = typeof items === "string" && sym?.term !== undefined;
    if (!isText && !Array.isArray(items)) return items;
    const length = isText ? this.term("len", "int", [sym?.term]) : this.measure(items, items.length);
    const tracer = this;
    return (function* () {
      for (let i = 0; ; i++) {
        tracer.branch(site, tracer.term("lt", "bool", [tracer.constant(i), length]), i < items.length, true);
        if (i >= items.length) return;
        const code = isText ? tracer.term("code", "int", [sym?.term, tracer.constant(i)]) : undefined;
        const item = isText ? { term: tracer.term("char", "str", [code]) } : tracer.part(items, i, items[i]);
        tracer.passed = [];
        tracer.offer({ value: items[i], sym: item });
        yield items[i];
      }
    })();
  }
}

const isCollection = (value: unknown) => value instanceof Map || value instanceof Set;

/** Whether text has one UTF-16 unit for each code point, as terms count code points. */
export const isPlainText = (text: string) => !/[\ud800-\udfff]/.test(text);

export const trace = new Tracer();
