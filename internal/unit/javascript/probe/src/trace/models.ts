// The table of the language's own functions that have terms, and what their models share.

import type { Dynamic } from "../model";
import { isSymbolic, numeric, whole } from "./operations";
import { type Box, type Sym, trace } from "./tracer";

export interface Invocation {
  site: number;
  self: Box;
  args: Box[];
  result: Dynamic;
}

export type Model = (call: Invocation) => Sym | undefined;
export type MaybeTerm = number | undefined;

export const models = new Map<unknown, Model>();

export function model(owner: Dynamic, names: string, follow: Model): void {
  for (const name of names.split(" ")) models.set(owner[name], follow);
}

/** A model that has a term only if some input has. */
export const termOf =
  (make: (call: Invocation) => MaybeTerm): Model =>
  (call) => {
    const isOdd = typeof call.result === "number" && !Number.isFinite(call.result);
    return !isOdd && [call.self, ...call.args].some(isSymbolic) ? { term: make(call) } : undefined;
  };

export const ZERO: Box = { value: 0 };
export const NOTHING: Box = { value: undefined };
export const SPACE = "[\\t-\\r \\x{a0}\\x{feff}]";
export const text = (box?: Box) => (typeof box?.value === "string" ? trace.of(box) : undefined);
export const index = (box?: Box) => (box ? whole(numeric(box)) : undefined);
export const length = (box: Box) => trace.term("len", "int", [text(box)]);
export const choose = (test: MaybeTerm, a: MaybeTerm, b: MaybeTerm) =>
  trace.term("ite", trace.sort(a) === "real" || trace.sort(b) === "real" ? "real" : "int", [test, a, b]);
export const less = (a: MaybeTerm, b: MaybeTerm) => trace.term("lt", "bool", [a, b]);
export const slice = (self: Box, from: MaybeTerm, to: MaybeTerm) =>
  trace.term("slice", "str", [text(self), from, to]);
