// Finds the variables of a module that its functions may change.

import {
  bare,
  declarationOf,
  declaredIn,
  isCall,
  isFunction,
  isMember,
  keyOf,
  type Node,
  type Source,
  walk,
} from "../ast";

export const CHANGING_METHODS = /^(push|pop|shift|unshift|splice|sort|reverse|fill|set|add|delete|clear)$/;

/** What a node assigns to or changes in place, if anything. */
export function changedBy(node: Node): Node | undefined {
  if (node.type === "AssignmentExpression") return node.left;
  if (node.type === "UpdateExpression") return node.argument;
  if (node.type === "UnaryExpression" && node.operator === "delete") return node.argument;
  if (!isCall(node) || !isMember(node.callee)) return undefined;
  if (keyOf(node.callee) === "assign") return node.arguments[0];
  return CHANGING_METHODS.test(keyOf(node.callee) ?? "") ? node.callee : undefined;
}

/** The start of a chain of members. */
export function rootOf(wrapped: Node): Node {
  const node = bare(wrapped);
  return isMember(node) ? rootOf(node.object) : node;
}

export function changingVariables(source: Source): string[] {
  const top = declaredIn(source.program);
  const names = new Set<string>();
  const look = (node: Node) => {
    const changed = changedBy(node);
    const root = changed && rootOf(changed);
    if (root?.type !== "Identifier" || !top.has(root.name)) return;
    const declaration = declarationOf(source, root, root.name);
    if (declaration === top.get(root.name) && declaration?.type !== "ImportDeclaration") names.add(root.name);
  };
  walk(source.program, (node) => {
    if (isFunction(node)) walk(node, look);
    return !isFunction(node);
  });
  return [...names];
}
