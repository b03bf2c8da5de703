// Lists what a file exports from its syntax alone, as far as that shows it.

import path from "node:path";
import {
  boundBy,
  definitionOf,
  dotted,
  isClass,
  isFunction,
  keyOf,
  lineOf,
  type Node,
  type Source,
} from "../ast";
import { localName } from "../exports";
import type { Callable, Form } from "../model";
import { isSecluded } from "./definitions";
import { nameOf } from "./names";

export function outline(source: Source): Callable[] {
  const found = new Map<Node, Callable>();
  const add = (name: string, form: Form, node: Node) => {
    const callable = { name, ref: { module: path.basename(source.path), name }, form, line: lineOf(node) };
    if (!found.has(node)) found.set(node, { ...callable, private: /(^|\.)_/.test(name) });
  };
  const take = (given: string, expression: Node) => {
    const node = definitionOf(source, expression);
    const name = given === "default" ? localName(source.path, nameOf(source, node), []) : given;
    if (isFunction(node)) add(name, "function", node);
    const members = isClass(node) ? node.body.body : node.type === "ObjectExpression" ? node.properties : [];
    for (const member of members) {
      const key = keyOf(member);
      if (!key || key.startsWith("#") || isSecluded(member)) continue;
      const full = name ? `${name}.${key}` : key;
      if (member.type === "ClassMethod" && member.kind === "constructor") add(name, "constructor", member);
      else if (isFunction(member))
        add("kind" in member && member.kind === "set" ? `${full} setter` : full, "method", member);
      else if ("value" in member && member.value && full.split(".").length < 3) take(full, member.value);
    }
  };
  for (const node of source.program.body) {
    if (node.type === "ExportDefaultDeclaration") take("default", node.declaration);
    if (node.type === "ExportNamedDeclaration" && !node.source) {
      const { declaration } = node;
      if (isFunction(declaration) || isClass(declaration)) take(nameOf(source, declaration), declaration);
      for (const id of boundBy(declaration ?? null)) take(id.name, id);
      for (const s of node.specifiers) if (s.type === "ExportSpecifier") take(dotted(s.exported), s.local);
    }
    if (node.type !== "ExpressionStatement" || node.expression.type !== "AssignmentExpression") continue;
    const { left, right } = node.expression;
    const target = dotted(left).replace(/^module\./, "");
    if (target === "exports")
      take(definitionOf(source, right).type === "ObjectExpression" ? "" : "default", right);
    else if (/^exports\.|\.prototype\./.test(target))
      take(target.replace(/^exports\.|prototype\./, ""), right);
  }
  return [...found.values()].sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
}
