// The types of the model that stand for JavaScript's own, and the reading of evidence as one of them.

import type { Node, Source } from "../ast";
import { BUILTINS, type Class, type Form, NULL, str, type Type, UNDEFINED } from "../model";
import { clock } from "../world/clock";
import { Evidence, STRONG } from "./evidence";
import { KINDS_BY_NAME } from "./library";

/** The classes that the types of the module refer to, by key. */
export const knownClasses: Record<string, Class> = {};

/** Finds the project's own classes. */
export const ownClasses = {
  named: (_source: Source, _name: Node): Type | undefined => undefined,
  withMembers: (_names: string[]): Type | undefined => undefined,
};

/** Whole numbers come first: they read best, and the solver is surest of them. */
export const NUMBER: Type = { k: "union", elems: [{ k: "int" }, { k: "float" }] };
export const STRING: Type = { k: "str" };
export const BOOLEAN: Type = { k: "bool" };
export const NOTHING: Type = { k: "none", values: [UNDEFINED] };
export const NULL_TYPE: Type = { k: "none", values: [NULL] };
export const SCALAR: Type = { k: "union", elems: [{ k: "int" }, STRING] };

export const listOf = (item: Type): Type => ({ k: "list", elems: [item] });
export const tableOf = (item: Type): Type => ({ k: "dict", elems: [STRING, item] });

export function union(options: Type[]): Type {
  const flat = options.flatMap((option) => (option.k === "union" ? (option.elems ?? []) : [option]));
  const choices = flat.filter((option) => option.k === "choice").flatMap((option) => option.values ?? []);
  const merged = flat.map((option) => (option.k === "choice" ? { k: "choice", values: choices } : option));
  const elems = [...new Map(merged.map((option) => [JSON.stringify(option), option])).values()];
  elems.sort((a, b) => Number(a.k === "none") - Number(b.k === "none"));
  return elems.length === 1 ? elems[0] : elems.length === 0 ? NOTHING : { k: "union", elems };
}

const variants = new Map<string, string>();

/** What one of the language's own constructors or functions makes of arguments of some types. */
export function builtin(maker: string, form: Form, ...types: Type[]): Type {
  const signature = JSON.stringify([maker, types]);
  const name = variants.get(signature) ?? (maker === "BigInt" ? maker : `${maker}#${variants.size}`);
  variants.set(signature, name);
  const params = types.map((type, i) => ({
    name: i === 0 ? "value" : `value${i + 1}`,
    passing: "positional" as const,
    type,
    declared: true,
  }));
  const key = `${BUILTINS}:${name}`;
  knownClasses[key] ??= {
    name: maker,
    makers: [{ name: maker, ref: { module: BUILTINS, name }, form, params }],
    methods: [],
  };
  return { k: "object", class: key };
}

const oneOf = (...texts: string[]): Type => ({ k: "choice", values: texts.map(str) });

export const mapOf = (key: Type, item: Type) =>
  builtin("Map", "constructor", listOf({ k: "tuple", fixed: true, elems: [key, item] }));
export const promiseOf = (result: Type) => builtin("Promise.resolve", "function", result);

/** The type of a kind that has no parts, by its name in lower case. */
export function simpleType(kind: string): Type | undefined {
  switch (kind) {
    case "string":
      return STRING;
    case "number":
    case "float":
      return NUMBER;
    case "integer":
    case "int":
      return { k: "int" };
    case "boolean":
    case "bool":
      return BOOLEAN;
    case "bigint":
      return builtin("BigInt", "function", { k: "int" });
    case "symbol":
      return builtin("Symbol", "function", oneOf("a"));
    case "date":
      return { k: "datetime", aware: !clock.isLocal };
    case "regexp":
      return builtin("RegExp", "constructor", oneOf("a", "b", "\\d+", "^$", "\\s"));
    case "error":
      return builtin("Error", "constructor", STRING);
    case "url":
      return builtin("URL", "constructor", oneOf("https://example.com/", "http://example.com:8080/a?b=1#c"));
    case "urlsearchparams":
      return builtin("URLSearchParams", "constructor", tableOf(STRING));
    case "buffer":
      return builtin("Buffer.from", "function", STRING);
    case "uint8array":
      return { k: "bytes" };
    default:
      return undefined;
  }
}

const DEEPEST = 4;

function objectType(evidence: Evidence, depth: number): Type {
  const names = [...evidence.members.keys()];
  const own = ownClasses.withMembers(names);
  if (own) return own;
  const isCalled = (name: string) => evidence.members.get(name)?.kinds.has("function");
  if (isCalled("has") || (isCalled("get") && isCalled("set"))) {
    return isCalled("get")
      ? mapOf(STRING, inferred(evidence.member("get").item, depth + 1))
      : { k: "set", elems: [SCALAR] };
  }
  const isOptions = /(opts|options|config|settings)$/i.test(evidence.name);
  const members = [...evidence.members].slice(0, 24).map(([name, member]) => ({
    name,
    type: inferred(member, depth + 1),
    optional: member.optional || isOptions,
  }));
  const item = evidence.hasItem ? inferred(evidence.item, depth + 1) : SCALAR;
  return {
    ...tableOf(item),
    members: members.filter(({ name }) => !/^(constructor|prototype|__proto__)$/.test(name)),
    fixed: members.length > 0 && !evidence.hasItem,
  };
}

export function typeOfKind(kind: string, evidence: Evidence, depth = 0): Type | undefined {
  const item = () => inferred(evidence.item, depth + 1);
  switch (kind) {
    case "sequence":
      return evidence.item.members.size > 0 ||
        evidence.item.kinds.has("number") ||
        byName(evidence) === "array"
        ? listOf(item())
        : union([listOf(item()), STRING]);
    case "array":
      return listOf(item());
    case "object":
      return objectType(evidence, depth);
    case "set":
      return { k: "set", elems: [item()] };
    case "map":
      return mapOf(STRING, item());
    case "promise":
      return promiseOf(SCALAR);
    case "function":
      return {
        k: "func",
        arity: String(evidence.arity),
        elems: evidence.item.kinds.size + evidence.item.members.size > 0 ? [item()] : undefined,
      };
    case "string":
      return { k: "str", values: evidence.values.filter(({ k }) => k === "str") };
    default:
      return simpleType(kind);
  }
}

const byName = (evidence: Evidence) => KINDS_BY_NAME.find(([pattern]) => pattern.test(evidence.name))?.[1];

/** The kinds that the evidence speaks for, the likeliest first. */
function likelyKinds(evidence: Evidence): string[] {
  const weights = new Map(evidence.kinds);
  if (evidence.members.size > 0) weights.set("object", (weights.get("object") ?? 0) + STRONG);
  const named = byName(evidence);
  if (named) weights.set(named, (weights.get(named) ?? 0) + STRONG / 2);
  const sequence = ["string", "array"].find((kind) => weights.has(kind) || evidence.tested.has(kind));
  if (sequence && weights.has("sequence")) {
    const likelier = (weights.get("array") ?? 0) > (weights.get("string") ?? 0) ? "array" : sequence;
    weights.set(likelier, (weights.get(likelier) ?? 0) + (weights.get("sequence") ?? 0));
    weights.delete("sequence");
  }
  const ranked = [...weights].sort((a, b) => b[1] - a[1]);
  const tests = evidence.tested.size + evidence.classes.length;
  // Without a test for its type, code can only be meant for one.
  const used = tests > 0 ? ranked.filter(([, weight]) => weight >= STRONG) : ranked.slice(0, 1);
  return [...new Set([...used.slice(0, 3).map(([kind]) => kind), ...evidence.tested])];
}

/** The type that the code's use of a value suggests. */
export function inferred(evidence: Evidence = new Evidence(), depth = 0): Type {
  if (depth > DEEPEST) return SCALAR;
  const own = evidence.classes.flatMap(([source, name]) => ownClasses.named(source, name) ?? []);
  // The members that the code reads are those of the class that it tests for.
  const kinds = likelyKinds(evidence).filter((kind) => kind !== "object" || own.length === 0);
  const options = [...kinds.flatMap((kind) => typeOfKind(kind, evidence, depth) ?? []), ...own];
  return options.length > 0 ? union(options) : SCALAR;
}
