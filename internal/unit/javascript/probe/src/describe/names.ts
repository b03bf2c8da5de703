// Follows a name to where it is defined, in its own file or in one that it imports.

import fs from "node:fs";
import { isBuiltin } from "node:module";
import path from "node:path";
import {
  declarationOf,
  definitionOf,
  dotted,
  isCall,
  isClass,
  isFunction,
  isMember,
  keyOf,
  type Node,
  parentOf,
  type Source,
  walk,
} from "../ast";
import { resolveImport, sourceAt } from "../loader";

const DEEPEST = 6;

/** The project's file that an import names, parsed; or nothing if it is a package's or cannot be read. */
export function importedSource(from: Source, name: string): Source | undefined {
  try {
    const resolved = isBuiltin(name) ? undefined : resolveImport(from.path, name);
    const declarations = path.resolve(path.dirname(from.path), `${name.replace(/\.js$/, "")}.d.ts`);
    if (resolved?.own) return sourceAt(resolved.path);
    return fs.existsSync(declarations) ? sourceAt(declarations) : undefined;
  } catch {
    return undefined;
  }
}

const spelled = (name: Node) => (name.type === "StringLiteral" ? name.value : dotted(name));

/** Finds what a file exports under a name. find gives the file's own declaration of a name. */
export function exported<T>(
  source: Source,
  name: string,
  find: (source: Source, name: string | Node) => T | undefined,
  depth = 0,
): T | undefined {
  const from = (other: string, as: string) => {
    const next = depth < DEEPEST && importedSource(source, other);
    return next ? exported(next, as, find, depth + 1) : undefined;
  };
  for (const node of source.program.body) {
    if (node.type === "ExportDefaultDeclaration" && name === "default") return find(source, node.declaration);
    if (node.type === "ExpressionStatement" && node.expression.type === "AssignmentExpression") {
      const { left, right } = node.expression;
      const target = dotted(left).replace(/^module\./, "");
      if (target === `exports.${name}` || (target === "exports" && name === "default"))
        return find(source, right);
    }
    if (node.type !== "ExportNamedDeclaration") continue;
    const specifier = node.specifiers.find((s) => spelled(s.exported) === name);
    if (specifier?.type !== "ExportSpecifier") continue;
    return node.source ? from(node.source.value, specifier.local.name) : find(source, specifier.local.name);
  }
  const stars = source.program.body.filter((node) => node.type === "ExportAllDeclaration");
  return stars.reduce<T | undefined>(
    (found, node) => found ?? from(node.source.value, name),
    find(source, name),
  );
}

/** The module and the export that a variable was imported from, if it was. */
export function importOf(
  source: Source,
  at: Node,
  local: string,
): [module: string, name: string] | undefined {
  const declaration = declarationOf(source, at, local) ?? declarationOf(source, source.program, local);
  if (declaration?.type === "ImportDeclaration") {
    const specifier = declaration.specifiers.find((s) => s.local.name === local);
    const name =
      specifier?.type === "ImportSpecifier"
        ? spelled(specifier.imported)
        : specifier?.type === "ImportDefaultSpecifier"
          ? "default"
          : "*";
    return [declaration.source.value, name];
  }
  if (
    declaration?.type !== "VariableDeclarator" ||
    !isCall(declaration.init) ||
    dotted(declaration.init.callee) !== "require"
  )
    return undefined;
  const [module] = declaration.init.arguments;
  return module?.type === "StringLiteral"
    ? [module.value, declaration.id.type === "Identifier" ? "default" : local]
    : undefined;
}

const members = new WeakMap<Source, Map<string, Node>>();

/** The functions of a file that are members of something, by their own names. */
function memberFunctions(source: Source): Map<string, Node> {
  const found = members.get(source) ?? new Map<string, Node>();
  if (members.has(source)) return found;
  walk(source.program, (node, parent) => {
    const holder = parent?.type === "AssignmentExpression" ? parent.left : "key" in node ? node : parent;
    const name = isFunction(node) && holder && keyOf(holder);
    if (name && !found.has(name)) found.set(name, node);
  });
  members.set(source, found);
  return found;
}

/** The function, class or other expression that an expression stands for, and its file. */
export function follow(source: Source, node: Node, depth = 0): [Source, Node] {
  const [head, member, ...more] = dotted(node).split(".");
  const origin = head && depth < DEEPEST && more.length === 0 ? importOf(source, node, head) : undefined;
  const other = origin && importedSource(source, origin[0]);
  if (origin && other) {
    const find = (file: Source, name: string | Node) => {
      const found = typeof name === "string" ? declarationOf(file, file.program, name) : name;
      return found && follow(file, found.type === "VariableDeclarator" ? found.id : found, depth + 1);
    };
    return exported(other, member ?? origin[1], find) ?? [source, node];
  }
  const isOwn =
    isMember(node) &&
    member &&
    (head === "this" ||
      isClass(declarationOf(source, node, head)) ||
      (/^(exports|module|[A-Z])/.test(head) && declarationOf(source, node, head)));
  return [
    source,
    (isOwn && more.length === 0 && memberFunctions(source).get(member)) || definitionOf(source, node),
  ];
}

/** The name that a function or a class goes by where it is written, or "". */
export function nameOf(source: Source, node: Node): string {
  if ("id" in node && node.id) return dotted(node.id);
  const parent = parentOf(source, node);
  if (parent?.type === "VariableDeclarator") return dotted(parent.id);
  if (parent?.type === "AssignmentExpression") return keyOf(parent.left) ?? dotted(parent.left);
  return keyOf(node) ?? (parent && "key" in parent ? (keyOf(parent) ?? "") : "");
}
