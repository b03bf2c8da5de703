// Describes what a run gave: as a literal where one spells it, and else by what it shows in public.

import { types } from "node:util";
import { isIdentifier } from "./ast";
import { isHidden } from "./describe/definitions";
import { referenceTo } from "./exports";
import { type Access, BUILTINS, type Dynamic, made, type Ref, scalar, str, type Value } from "./model";
import { STOP } from "./runtime";
import { clock, isTimer } from "./world/clock";

// Beyond these a value is too much to read in a test, and only its outline is asserted.
const LONGEST_TEXT = 1500;
const MOST_ITEMS = 80;
const MOST_PARTS = 400;
const DEEPEST = 7;

/** Texts that tie a value to this machine. */
export const localTexts: string[] = [];

const UNKNOWN: Value = { k: "varies" };

const isLiteral = (value: Value): boolean =>
  !/^(instance|varies)$/.test(value.k) && (value.items ?? []).every(isLiteral);

type Field = Access & { value: Value };

export const encode = (value: unknown) => new Encoder().value(value);

/** An object by its fields, even where a literal would spell it. */
export const encodeFields = (object: object) => new Encoder().instance(object);

function text(value: string): Value {
  if (localTexts.some((local) => value.includes(local)))
    return { k: "varies", ref: { module: "", name: "str" } };
  if (value.length <= LONGEST_TEXT) return scalar(value) as Value;
  const ends = [value.slice(0, 40), value.slice(-40)].map((end) => str(end.replace(/\p{Surrogate}/gu, "")));
  return { k: "varies", ref: { module: "", name: "str" }, items: ends };
}

function date(value: Date): Value {
  const time = value.getTime();
  const shifted = new Date(time - (clock.isLocal ? value.getTimezoneOffset() * 60_000 : 0));
  // Years below 100 mean another century to the constructor of a local date.
  if (!(shifted.getUTCFullYear() >= 100 && shifted.getUTCFullYear() <= 9999))
    return made("Date", "constructor", scalar(time) as Value);
  return { k: "datetime", v: shifted.toISOString().replace(/(\.000)?Z$/, clock.isLocal ? "" : "+00:00") };
}

/** The prototypes of an object, up to the first of the language's own. */
function ownPrototypes(object: object): object[] {
  const found = [];
  for (let proto = Object.getPrototypeOf(object); proto; proto = Object.getPrototypeOf(proto)) {
    if (Object.hasOwn(proto, "constructor") && referenceTo(proto.constructor)?.module === BUILTINS) break;
    found.push(proto);
  }
  return found;
}

class Encoder {
  private readonly open: unknown[] = [];
  private parts = 0;

  value(value: Dynamic): Value {
    const plain = typeof value === "string" ? text(value) : scalar(value);
    if (plain) return plain;
    if (typeof value === "symbol")
      return { k: "instance", v: "Symbol", fields: [this.view("str", String(value))] };
    if (typeof value === "function") {
      const ref = referenceTo(value);
      return ref ? { k: "named", ref } : { k: "instance", v: "function" };
    }
    if (
      this.open.includes(value) ||
      this.open.length > DEEPEST ||
      ++this.parts > MOST_PARTS ||
      isTimer(value)
    )
      return UNKNOWN;
    this.open.push(value);
    try {
      return this.object(value);
    } catch (error) {
      if (error === STOP) throw error;
      return UNKNOWN;
    } finally {
      this.open.pop();
    }
  }

  private all(values: Iterable<unknown>): Value[] {
    return Array.from(values, (value) => this.value(value));
  }

  private object(value: Dynamic): Value {
    const proto = Object.getPrototypeOf(value);
    const size = value.length ?? value.size;
    const isCollection =
      Array.isArray(value) || types.isMap(value) || types.isSet(value) || types.isTypedArray(value);
    if (isCollection && size > MOST_ITEMS) {
      const name = "size" in value ? "size" : "length";
      return { ...this.classOf(value), fields: [{ by: "attr", name, value: this.value(size) }] };
    }
    if (proto === Array.prototype && Object.keys(value).every((key) => /^\d+$/.test(key))) {
      return {
        k: "list",
        items: this.all(value).map((item, i) => (i in value ? item : { k: "none", v: "hole" })),
      };
    }
    if (proto === Date.prototype)
      return Number.isNaN(value.getTime()) ? this.invalidDate(value) : date(value);
    if (proto === Set.prototype) return this.set(value);
    if (proto === Map.prototype) return this.map(value);
    if (proto === RegExp.prototype) return made("RegExp", "constructor", str(value.source), str(value.flags));
    if (proto === Buffer.prototype)
      return made("Buffer.from", "function", { k: "list", items: this.all(value as Buffer) });
    if (types.isTypedArray(value))
      return made(proto.constructor.name, "constructor", { k: "list", items: this.all(value) });
    const isPlain =
      (proto === Object.prototype || proto === null) && Object.getOwnPropertySymbols(value).length === 0;
    const keys = Object.keys(value);
    if (!isPlain || keys.some((key) => typeof value[key] === "function")) return this.instance(value);
    if (keys.length > MOST_ITEMS) return { k: "varies", ref: { module: "", name: "dict" } };
    return {
      k: "dict",
      v: proto ? undefined : "bare",
      keys: this.all(keys),
      items: keys.map((key) => this.value(value[key])),
    };
  }

  private set(value: Set<unknown>): Value {
    const items = this.all(value);
    return items.every(isLiteral) ? { k: "set", items } : this.instance(value);
  }

  private map(value: Map<unknown, unknown>): Value {
    const items = this.all(value);
    return items.every(isLiteral) ? made("Map", "constructor", { k: "list", items }) : this.instance(value);
  }

  private invalidDate(value: Date): Value {
    return {
      ...this.classOf(value),
      fields: [{ by: "method", name: "getTime", value: this.value(Number.NaN) }],
    };
  }

  private classOf(value: Dynamic): Value {
    const type = Object.getPrototypeOf(value)?.constructor ?? Object;
    return { k: "instance", v: String(type.name), ref: type === Object ? undefined : referenceTo(type) };
  }

  private view(name: string, value: unknown): Field {
    return { by: "view", name, value: this.value(value) };
  }

  instance(object: Dynamic): Value {
    if (!this.open.includes(object)) this.open.push(object);
    const prototypes = ownPrototypes(object);
    const getters = prototypes.flatMap((proto) =>
      Object.entries(Object.getOwnPropertyDescriptors(proto)).flatMap(([name, { get }]) =>
        get ? [name] : [],
      ),
    );
    const builtin = object instanceof Error ? ["message"] : object instanceof URL ? ["href"] : [];
    const fields: Field[] = [];
    const show = (look: () => Field | undefined) => {
      try {
        const field = look();
        if (field) fields.push(field);
      } catch (error) {
        // What cannot be looked at in this state is not asserted.
        if (error === STOP) throw error;
      }
    };
    for (const name of new Set([...builtin, ...Object.keys(object), ...getters].slice(0, 30))) {
      if (!isIdentifier(name) || isHidden(object, name) || (name === "stack" && object instanceof Error))
        continue;
      show(() =>
        typeof object[name] === "function"
          ? undefined
          : { by: "attr", name, value: this.value(object[name]) },
      );
    }
    const defines = (key: PropertyKey) => prototypes.some((proto) => Object.hasOwn(proto, key));
    const isIterable =
      Array.isArray(object) || types.isMap(object) || types.isSet(object) || defines(Symbol.iterator);
    if (isIterable && !("next" in object)) show(() => this.view("list", firstItems(object)));
    if (object instanceof URLSearchParams || (defines("toString") && !(object instanceof Error)))
      show(() => this.view("str", String(object)));
    else if (fields.length === 0 && defines("toJSON"))
      show(() => ({ by: "method", name: "toJSON", value: this.value(object.toJSON()) }));
    return { ...this.classOf(object), fields };
  }
}

function firstItems(iterable: Iterable<unknown>): unknown[] {
  const items = [];
  for (const item of iterable) if (items.push(item) > MOST_ITEMS) throw new RangeError("it may be endless");
  return items;
}

/** An exception as an instance of its nearest class that a test can name, and its message. */
export function encodeError(error: unknown): { error: Value; message?: Value } {
  if (!(error instanceof Error)) {
    const fields: Field[] = [{ by: "view", name: "self", value: encode(error) }];
    return { error: { k: "instance", ref: { module: "", name: "value" }, fields } };
  }
  const shown = encodeFields(error);
  let ref: Ref | undefined;
  for (let proto = error; !ref; ref = referenceTo(proto.constructor)) proto = Object.getPrototypeOf(proto);
  const fields = (shown.fields ?? []).filter(({ name }) => name !== "message" && name !== "name");
  if (!shown.ref || (error.name !== shown.v && error.name !== "Error") || Object.hasOwn(error, "name")) {
    fields.unshift({ by: "attr", name: "name", value: encode(error.name) });
  }
  return { error: { ...shown, ref, fields }, message: encode(error.message) };
}
