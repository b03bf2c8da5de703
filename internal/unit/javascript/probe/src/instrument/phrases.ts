// Says conditions as source text, for the names and comments of tests.

import { bare, isCall, type Node, type Source, textOf } from "../ast";

const OPPOSITE: Record<string, string> = {
  "<": ">=",
  ">=": "<",
  ">": "<=",
  "<=": ">",
  "===": "!==",
  "!==": "===",
  "==": "!=",
  "!=": "==",
};

export const isOrdering = (op: string) => (op[0] === "<") !== (op[0] === ">") && op in OPPOSITE;
export const isComparison = (op: string) => op in OPPOSITE;

export function quoted(source: Source, node: Node): string {
  return textOf(source, bare(node))
    .replace(/\s*\n\s*(?=[.)\]]|\?\.)|(?<=[([])\s*\n\s*/g, "")
    .replace(/\s*\n\s*/g, " ");
}

export function operand(source: Source, wrapped: Node): string {
  const node = bare(wrapped);
  const needsParens = node.extra?.parenthesized && /^(Binary|Logical|Assignment|Conditional)/.test(node.type);
  return needsParens ? `(${quoted(source, node)})` : quoted(source, node);
}

export function relation(source: Source, left: Node, op: string, right: Node): string {
  return `${operand(source, left)} ${op} ${operand(source, right)}`;
}

/** What holds when a test has one outcome. */
export function condition(source: Source, wrapped: Node, holds: boolean): string {
  const node = bare(wrapped);
  if (node.type === "UnaryExpression" && node.operator === "!")
    return condition(source, node.argument, !holds);
  if (/^(Identifier|(Optional)?MemberExpression)$/.test(node.type))
    return `${quoted(source, node)} is ${holds ? "truthy" : "falsy"}`;
  if (holds) return quoted(source, node);
  if (node.type === "BinaryExpression" && isComparison(node.operator)) {
    return relation(source, node.left, OPPOSITE[node.operator], node.right);
  }
  const isTight = isCall(node);
  return isTight ? `!${quoted(source, node)}` : `!(${quoted(source, node)})`;
}
