// States what must hold for a branch to be taken, so that the solver can prove that nothing does.
//
// Only parameters that are never assigned are followed, and only through comparisons. Their values can
// then be integers in the same order as the constants. Any other test may go either way.

import {
  bare,
  boundBy,
  declarationOf,
  dotted,
  isFunction,
  type Node,
  parentOf,
  type Source,
  walk,
} from "../ast";
import { isComparison, isOrdering } from "../instrument/phrases";
import { marks, sites } from "../instrument/sites";
import { changedBy } from "../instrument/state";
import type { Term } from "../model";
import { Tracer } from "../trace/tracer";
import { literal } from "./literals";
import { annotationOf } from "./types";

/** Leaves room between two constants for this many variables. */
const SPACING = 64;

type MaybeTerm = number | undefined;

class Guard {
  readonly terms = new Tracer();
  private readonly numbers = new Map<unknown, number>();
  private readonly constants: number[] = [];

  constructor(
    private readonly source: Source,
    tests: Node[],
  ) {
    for (const test of tests) walk(test, (node) => void this.constants.push(this.numberIn(node)));
    this.constants = [...new Set(this.constants.filter(Number.isFinite))].sort((a, b) => a - b);
  }

  private numberIn(node: Node): number {
    const value = literal(node);
    return value?.k === "int" || value?.k === "float" ? Number(value.v) + 0 : Number.NaN;
  }

  private variable(identity: unknown, sort: "bool" | "int"): MaybeTerm {
    if (!this.numbers.has(identity)) this.numbers.set(identity, this.numbers.size + 1);
    return this.terms.term("var", sort, [], String(this.numbers.get(identity)));
  }

  /** The parameter that an expression is, if its value never changes. */
  private steady(node: Node): Node | undefined {
    const param = node.type === "Identifier" ? declarationOf(this.source, node, node.name) : undefined;
    const fn = param?.type === "Identifier" ? parentOf(this.source, param) : undefined;
    if (!isFunction(fn)) return undefined;
    let isSteady = true;
    walk(fn, (inner) => {
      const isBinder = inner.type === "VariableDeclarator" || (inner.type === "CatchClause" && inner.param);
      const changed = isBinder
        ? inner.type === "VariableDeclarator"
          ? inner.id
          : inner.param
        : /^For(In|Of)/.test(inner.type) && "left" in inner
          ? inner.left
          : changedBy(inner);
      isSteady &&=
        dotted(inner) !== "arguments" &&
        !(changed && boundBy(bare(changed)).some(({ name }) => name === dotted(node)));
    });
    return isSteady ? param : undefined;
  }

  /** An operand's place among the constants, and whether it is NaN. */
  private operand(node: Node, isStrict: boolean): [MaybeTerm, MaybeTerm] {
    const [rank, param] = [this.constants.indexOf(this.numberIn(node)), this.steady(node)];
    if (rank >= 0) return [this.terms.constant(rank * SPACING), this.terms.constant(false)];
    if (!param || (!isStrict && annotationOf(param)?.type !== "TSNumberKeyword"))
      return [undefined, undefined];
    return [this.variable(param, "int"), this.variable(`NaN ${param.start}`, "bool")];
  }

  of(wrapped: Node): MaybeTerm {
    const [node, { terms }] = [bare(wrapped), this];
    if (node.type === "UnaryExpression" && node.operator === "!") return terms.not(this.of(node.argument));
    if (node.type === "LogicalExpression" && node.operator !== "??") {
      return terms.term(node.operator === "&&" ? "and" : "or", "bool", [
        this.of(node.left),
        this.of(node.right),
      ]);
    }
    if (node.type === "BinaryExpression" && isComparison(node.operator)) {
      const op = node.operator;
      const sides = [node.left, node.right].map((side) => this.operand(bare(side), op.length === 3));
      if (op[0] === ">") sides.reverse();
      const relation = terms.term(
        isOrdering(op) ? (op.length === 1 ? "lt" : "le") : "eq",
        "bool",
        sides.map(([value]) => value),
      );
      const holds = terms.term("and", "bool", [relation, ...sides.map(([, isOdd]) => terms.not(isOdd))]);
      if (holds !== undefined) return op[0] === "!" ? terms.not(holds) : holds;
    }
    return this.variable(this.steady(node) ? `truth ${this.steady(node)?.start}` : node, "bool");
  }
}

export function guards(source: Source, ids: number[]): { mark: number; terms: Term[] }[] {
  const under = new Map(marks.map(([mark]) => [mark.id, mark.under ?? 0]));
  return ids.flatMap((mark) => {
    const chain: [Node, boolean][] = [];
    for (let id = mark; id; id = under.get(id) ?? 0) {
      const { test } = sites[id >> 2];
      if (test) chain.push([test, id % 2 === 1]);
    }
    if (!sites[mark >> 2].test) return [];
    const guard = new Guard(
      source,
      chain.map(([test]) => test),
    );
    const parts = chain.map(([test, holds]) => (holds ? guard.of(test) : guard.terms.not(guard.of(test))));
    return parts.includes(undefined)
      ? []
      : [{ mark, terms: [...guard.terms.terms, { o: "and", s: "bool" as const, a: parts as number[] }] }];
  });
}
