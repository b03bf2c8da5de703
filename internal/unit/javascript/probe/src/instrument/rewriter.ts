// What the rewriting of statements and of expressions share: copying source text, and listing marks.

import {
  children,
  declaredIn,
  end,
  type Fn,
  isFunction,
  lineOf,
  type Node,
  type Source,
  start,
} from "../ast";
import type { Mark } from "../model";
import { type Definition, marks, mutants, newSite, type Site } from "./sites";

/** Where in a function the rewriter is. */
export interface Place {
  /** The function whose code this is. Without one, the code runs at the import and is left as it is. */
  definition?: Definition;
  /** The mark that leads here, and the last one that a run passes before it gets here. */
  under: number;
  reach: number;
  /** The site of the branch whose test this is. */
  test: number;
  inLoopHead: boolean;
  inLoop: boolean;
  sloppy: boolean;
}

const slots = new Map<string, number>();

export abstract class Rewriter {
  place: Place = { under: 0, reach: 0, test: 0, inLoopHead: false, inLoop: false, sloppy: false };

  constructor(
    readonly source: Source,
    /** Whether this is the module under test. */
    readonly isHome: boolean,
  ) {}

  abstract visit(node: Node, key: string, parent: Node): string;

  within<T>(change: Partial<Place>, work: () => T): T {
    const outer = this.place;
    this.place = { ...outer, ...change };
    const result = work();
    this.place = outer;
    return result;
  }

  /** A node's text up to an offset, with each child in it rewritten. */
  copy(
    node: Node,
    rewrite = (child: Node, key: string) => this.visit(child, key, node),
    to = end(node),
  ): string {
    let [text, at] = ["", start(node)];
    for (const [key, child] of children(node)) {
      // The key and the value of a shorthand property are the same text.
      const isShorthandKey = key === "key" && "shorthand" in node && node.shorthand;
      if (start(child) < at || end(child) > to || isShorthandKey) continue;
      const rewritten = rewrite(child, key);
      // Minified code has no space in return"a".
      const gap = /[\w$]/.test(this.source.text[start(child) - 1] ?? "") ? " " : "";
      text += this.source.text.slice(at, start(child)) + gap + rewritten;
      at = end(child);
    }
    return text + this.source.text.slice(at, to);
  }

  site(node: Node, details?: Omit<Site, "line">): number {
    return newSite({ line: this.isHome ? lineOf(node) : 0, ...details });
  }

  mark(id: number, kind: Mark["kind"], node: Node, details?: Partial<Mark>): void {
    const { definition, under, test, inLoopHead: loop, inLoop: repeats } = this.place;
    if (this.isHome && definition) {
      marks.push([{ id, kind, line: lineOf(node), under, test, loop, repeats, ...details }, definition]);
    }
  }

  mutant(id: number, node: Node, change: string, sharp = 0): void {
    const { definition, reach } = this.place;
    if (this.isHome && definition) {
      mutants.push([{ id, line: lineOf(node), mark: reach, sharp, change }, definition]);
    }
  }

  /** Numbers a variable, for the term that goes with its value. */
  slot(name: string): number {
    let owner = this.place.definition;
    while (owner && !(isFunction(owner.node) && declaredIn(owner.node as Fn).has(name))) owner = owner.outer;
    const key = `${owner?.site ?? this.source.path} ${name}`;
    if (!slots.has(key)) slots.set(key, slots.size);
    return slots.get(key) ?? 0;
  }
}

export const said = (text: string) => ({ text, words: text });
