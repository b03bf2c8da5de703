// What the text of a function says about how it is used.

import {
  bare,
  declaredIn,
  dotted,
  type Fn,
  isCall,
  isClass,
  isFunction,
  isMember,
  keyOf,
  type Node,
  type Source,
  textOf,
  walk,
} from "../ast";
import type { Definition } from "../instrument/sites";
import { changedBy, rootOf } from "../instrument/state";
import { type Callable, type Dynamic, isObject, type Type } from "../model";
import { METHOD_OWNERS } from "./library";
import { follow } from "./names";

/** Whether a function is meant for new: a class, or a function with methods or with fields of its own. */
export function isConstructor(value: Dynamic, definition: Definition | undefined): boolean {
  if (!definition || isClass(definition.node)) return definition !== undefined;
  const setsFields =
    /^[A-Z]/.test(value.name) && /\bthis\.[\w$]+\s*=[^=]/.test(textOf(definition.source, definition.node));
  return (
    isObject(value.prototype) &&
    !definition.node.generator &&
    (setsFields || Object.getOwnPropertyNames(value.prototype).length > 1)
  );
}

/** Whether a method may change the object that it is called on. */
export function changesState(source: Source, fn: Fn, seen = new Set<Node>()): boolean {
  let changes = false;
  seen.add(fn);
  walk(fn, (node) => {
    const changed = changedBy(node);
    changes ||=
      changed !== undefined && (isMember(bare(changed)) || !declaredIn(fn).has(dotted(rootOf(changed))));
    if (changes || !isCall(node)) return !changes;
    const [file, callee] = follow(source, node.callee);
    if (isFunction(callee)) changes = !seen.has(callee) && seen.size < 12 && changesState(file, callee, seen);
    else
      changes =
        dotted(node.callee).startsWith("this.") &&
        !METHOD_OWNERS.has(keyOf(node.callee) ?? "") &&
        !/^(has|get)$/.test(keyOf(node.callee) ?? "");
    return true;
  });
  return changes;
}

/**
 * Has a maker always take its optional listeners, through which alone its objects may show what they do.
 * One is then left out only for a branch that asks for that.
 */
export function withListeners(maker: Callable): Callable {
  const isListener = ({ k, elems }: Type) => k === "func" && (elems?.[0].k ?? "none") === "none";
  for (const { type: options } of maker.params ?? []) {
    for (const member of options.members ?? []) {
      const choices = member.type.k === "union" ? (member.type.elems ?? []) : [member.type];
      const type = choices.find(isListener);
      if (!type || !/^on[A-Z]/.test(member.name)) continue;
      Object.assign(member, { type, optional: false });
      // Such a branch should be reached by leaving them out, and not by a value of another type.
      options.values = [{ k: "dict" }];
    }
  }
  return maker;
}
