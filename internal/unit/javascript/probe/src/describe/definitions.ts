// Leads from a function or a class that exists to the place where it is written.

import type * as t from "@babel/types";
import { isClass, keyOf, type Node, start } from "../ast";
import { lookUp } from "../exports";
import { type Definition, RT, sites } from "../instrument/sites";
import { isObject, type Ref } from "../model";
import { classes } from "../runtime";

const ENTRY = new RegExp(`\\${RT}\\.enter\\(([\\de]+)\\)`, "g");

export function definitionOfValue(value: unknown): Definition | undefined {
  if (typeof value !== "function") return undefined;
  if (classes.has(value)) return classes.get(value);
  // A function in a parameter's default comes first in the text, but starts later.
  return [...Function.prototype.toString.call(value).matchAll(ENTRY)]
    .flatMap(([, site]) => sites[Number(site) >> 2]?.definition ?? [])
    .sort((a, b) => start(a.node) - start(b.node))[0];
}

export const definitionOfNode = (node: Node) =>
  sites.find((site) => site.definition?.node === node)?.definition;

export const isSecluded = (member: Node) =>
  "accessibility" in member && /^pr/.test(member.accessibility ?? "");

const secluded = new WeakMap<Node, Set<string | undefined>>();

/** The names that a class declares private or protected. */
function secludedNames(node: t.Class): Set<string | undefined> {
  const known = secluded.get(node);
  if (known) return known;
  const members = node.body.body.flatMap((member): Node[] =>
    member.type === "ClassMethod" ? [member, ...member.params] : [member],
  );
  const nameOf = (member: Node) => {
    if (member.type !== "TSParameterProperty") return keyOf(member);
    const { parameter } = member;
    return ((parameter.type === "AssignmentPattern" ? parameter.left : parameter) as t.Identifier).name;
  };
  const names = new Set(members.filter(isSecluded).map(nameOf));
  secluded.set(node, names);
  return names;
}

/** Whether a member of an object or of a class is no part of its public interface. */
export function isHidden(owner: object, name: string): boolean {
  for (let holder = owner; holder; holder = Object.getPrototypeOf(holder)) {
    const node = classes.get(typeof holder === "function" ? holder : holder.constructor)?.node;
    if (isClass(node) && secludedNames(node).has(name)) return true;
  }
  return name.startsWith("_");
}

/** The exports whose own members the module's functions may change: singletons, and classes with static data. */
export const statefulExports: Ref[] = [];

export function exportedState(): unknown[] {
  return statefulExports.map((ref) => lookUp(ref).value).filter(isObject);
}
