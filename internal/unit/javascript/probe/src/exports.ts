// Names what the modules of a copy export, as a test would import it.

import path from "node:path";
import { isIdentifier } from "./ast";
import type { Copy } from "./loader";
import { BUILTINS, type Dynamic, isObject, type Ref } from "./model";

/** How a module is imported. Go's javascript/printer has the same type. */
export interface Style {
  commonjs: boolean;
  /** The name that tests give its default export, and the one that they give all of module.exports. */
  default?: string;
  whole?: string;
}

export const styles: Record<string, Style> = {};

let root = "";
let current: Copy;
const references = new WeakMap<object, Ref>();

export const moduleKey = (file: string) => path.relative(root, file).split(path.sep).join("/");

export function setRoot(folder: string): void {
  root = folder;
}

export function useCopy(copy: Copy): void {
  current = copy;
}

const RESERVED =
  /^(_?default|exports|module|index|main|class|function|import|export|new|delete|package|in|do|if|for)?$/;

/** A name for an export that has none: the function's own, or else the file's. */
export function localName(file: string, own: string, taken: string[]): string {
  const stem = path.basename(file).split(".")[0];
  const camel = (words: string) => words.replace(/[^\w$]+(.?)/g, (_, letter) => letter.toUpperCase());
  const options = [
    own.endsWith("_default") || own.length < 2 ? "" : own,
    camel(stem),
    camel(path.basename(path.dirname(file))),
  ];
  const isFree = (name: string) =>
    !RESERVED.test(name) && !/^(src|lib|dist)$/.test(name) && !taken.includes(name);
  return options.find((name) => isIdentifier(name) && isFree(name)) ?? "subject";
}

const ownName = (value: unknown) =>
  typeof value === "function" && typeof value.name === "string" ? value.name : "";

function styleOf(file: string, exports: Dynamic, isModule: boolean): Style {
  const commonjs = !isModule || !exports?.__esModule;
  const isBag = isObject(exports) && [Object.prototype, null].includes(Object.getPrototypeOf(exports));
  // A function that is taken out of its object loses its this.
  const needsThis = (f: unknown) =>
    typeof f === "function" && !/^class|^function [A-Z]/.test(`${f}`) && /\bthis\b/.test(`${f}`);
  if (!isBag || (commonjs && entries(exports).some(([, value]) => needsThis(value)))) {
    return { commonjs, whole: localName(file, ownName(exports), []) };
  }
  return "default" in exports
    ? { commonjs, default: localName(file, ownName(exports.default), Object.keys(exports)) }
    : { commonjs };
}

const FUNCTION_OWN = /^(length|name|prototype|arguments|caller|__esModule)$/;

/** The members of an object that a test can name. */
export function entries(object: object): [string, unknown][] {
  return Object.getOwnPropertyNames(object).flatMap((name) => {
    if (!isIdentifier(name) || (FUNCTION_OWN.test(name) && (typeof object === "function" || name[0] === "_")))
      return [];
    try {
      return [[name, (object as Dynamic)[name]]];
    } catch {
      return [];
    }
  });
}

/** What a test can import from a file, by the name that it would use. */
export function exportsOf(file: string): [string, unknown][] {
  const { exports } = current.modules.get(file) ?? {};
  const style = styles[moduleKey(file)];
  if (style.whole) return [[style.whole, exports]];
  const named = entries(exports).filter(([name]) => name !== "default");
  return style.default ? [...named, [style.default, exports.default]] : named;
}

/** Names the functions, classes and enums of a copy that has just been loaded. */
export function register(copy: Copy): void {
  useCopy(copy);
  for (const [file, { exports, isModule }] of copy.modules) {
    if (file.endsWith(".json")) continue;
    const module = moduleKey(file);
    styles[module] ??= styleOf(file, exports, isModule);
    const name = (found: [string, unknown][], prefix: string) =>
      found.filter((entry): entry is [string, object] => {
        const [key, value] = entry;
        const isNew =
          isObject(value) && !references.has(value) && (typeof value === "function" || prefix === "");
        if (isNew) references.set(value, { module, name: prefix + key });
        return isNew && !Array.isArray(value) && !ArrayBuffer.isView(value);
      });
    for (const [key, value] of name(exportsOf(file), "")) name(entries(value), `${key}.`);
  }
}

/** How a test names a function, a class or an exported object, if it can. */
export function referenceTo(value: unknown): Ref | undefined {
  if (!isObject(value)) return undefined;
  const isGlobal =
    typeof value === "function" && /^[A-Z]/.test(value.name) && Reflect.get(globalThis, value.name) === value;
  return isGlobal ? { module: BUILTINS, name: value.name } : references.get(value);
}

/** The value that a Ref names, and what it is a member of. */
export function lookUp({ module, name }: Ref): { owner: unknown; value: Dynamic } {
  // One constructor has a Ref for each type that it makes: Map#1, Map#2.
  const [head, ...members] = name.replace(/#\d+$/, "").split(".");
  const style = styles[module];
  const exports = module === BUILTINS ? globalThis : current.modules.get(path.resolve(root, module))?.exports;
  let [owner, value] = [
    undefined,
    head === style?.whole ? exports : exports[head === style?.default ? "default" : head],
  ];
  for (const member of members) [owner, value] = [value, value[member]];
  return { owner, value };
}
