// Sites are the places in the code that report to the run time. A site's number is a multiple of four,
// and its marks and mutants are that number plus 0 to 3.

import type * as t from "@babel/types";
import type { Fn, Source } from "../ast";
import type { Mark, Mutant } from "../model";

/** A variable that a function's entry or a pattern binds. */
export interface Binding {
  slot: number;
  name: string;
  /** The place of the argument that it is the whole of, or -1. */
  position: number;
}

export interface Site {
  /** The line in the module under test, or 0 in another file. */
  line: number;
  op?: string;
  /** The operator, method or constant that its first mutant uses. */
  other?: unknown;
  /** The callee as source text, for the message when it cannot be called. */
  text?: string;
  /** Whether a failed assignment is silent. */
  sloppy?: boolean;
  /** The test of a branch. */
  test?: t.Node;
  bindings?: Binding[];
  definition?: Definition;
}

/** A function or class, where it is written. */
export interface Definition {
  node: Fn | t.Class;
  source: Source;
  site: number;
  outer?: Definition;
}

export const sites: Site[] = [{ line: 0 }];

export function newSite(site: Site): number {
  return (sites.push(site) - 1) * 4;
}

/** What is listed for the module under test. Scopes are known only after the import. */
export const marks: [Omit<Mark, "scope">, Definition][] = [];
export const mutants: [Omit<Mutant, "scope">, Definition][] = [];

/** The name by which rewritten code knows the run time. */
export const RT = "$tw";
/** Stands for a top-level await while esbuild, which refuses those, makes a file CommonJS. */
export const AWAIT = "$tw_await";
