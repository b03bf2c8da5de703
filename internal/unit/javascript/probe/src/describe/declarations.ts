// Finds where the names in a type are declared.

import type * as t from "@babel/types";
import { declaredIn, type Node, type Source, walk } from "../ast";
import { lookUp } from "../exports";
import type { Call, Value } from "../model";
import { typedef } from "./jsdoc";
import { exported, importedSource, importOf } from "./names";

const declarations = new WeakMap<Source, Map<string, Node[]>>();

/** The declarations of a type's name. Those of an interface merge. */
export function declared(source: Source, name: string): [Source, Node[]] | undefined {
  if (!declarations.has(source)) {
    const byName = new Map<string, Node[]>();
    walk(source.program, (node) => {
      const id =
        /^(TS(Interface|TypeAlias|Enum)|Class)Declaration$/.test(node.type) &&
        (node as t.ClassDeclaration).id?.name;
      if (id) byName.set(id, [...(byName.get(id) ?? []), node]);
    });
    declarations.set(source, byName);
  }
  const [head, last] = [name.split(".")[0], name.slice(name.lastIndexOf(".") + 1)];
  const origin = importOf(source, source.program, head);
  const other = origin && importedSource(source, origin[0]);
  if (origin) {
    const find = (file: Source, local: string | Node) =>
      typeof local !== "string" && local.type !== "Identifier"
        ? ([file, [local]] as [Source, Node[]])
        : declared(file, typeof local === "string" ? local : local.name);
    return other && other !== source ? exported(other, head === name ? origin[1] : last, find) : undefined;
  }
  const found =
    declarations.get(source)?.get(last) ?? [typedef(source, name)].filter((node) => node !== undefined);
  return found.length > 0 ? [source, found] : undefined;
}

export function declarationAtTop(source: Source, name: string): Node | undefined {
  const found = declaredIn(source.program).get(name);
  return found?.type === "VariableDeclarator" ? (found.init ?? undefined) : found;
}

/** The members of the enum that each function is declared to return, by its Ref. */
export const resultMembers = new Map<string, Value[]>();

/** Names a result that is a member of an enum. */
export function memberOfResult(call: Call, result: unknown): Value | undefined {
  return resultMembers
    .get(`${call.fn.module}:${call.fn.name}`)
    ?.find(({ ref }) => ref && lookUp(ref).value === result);
}
