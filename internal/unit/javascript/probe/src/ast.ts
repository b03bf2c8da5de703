// Parsing, and the few ways of walking a tree that the rest needs.

import { type ParserPlugin, parse } from "@babel/parser";
import type * as t from "@babel/types";
import { Problem } from "./wire";

export type Node = t.Node;
export type Fn = t.Function;

/** A parsed file. */
export interface Source {
  path: string;
  text: string;
  program: t.Program;
  typed: boolean;
}

export const isTypeScript = (path: string) => /\.[cm]?tsx?$/.test(path);

export function parseSource(path: string, raw: string): Source {
  const text = raw.replace(/^\uFEFF/, "").replace(/\r\n/g, "\n");
  const typed = isTypeScript(path);
  const plugins: ParserPlugin[] = [
    "decorators-legacy",
    "decoratorAutoAccessors",
    "explicitResourceManagement",
  ];
  if (typed) plugins.push(["typescript", { dts: /\.d\.[cm]?ts$/.test(path) }]);
  if (!typed || path.endsWith("x")) plugins.push("jsx");
  try {
    const { program } = parse(text, {
      sourceType: typed || path.endsWith(".mjs") ? "module" : "unambiguous",
      allowReturnOutsideFunction: true,
      allowUndeclaredExports: true,
      plugins,
    });
    return { path, text, program, typed };
  } catch (error) {
    const { message, loc } = error as Error & { loc?: { line: number; column: number } };
    const place = { file: path, line: loc?.line, column: loc && loc.column + 1 };
    throw new Problem(`syntax error: ${message.replace(/\.? \(\d+:\d+\)$/, "")}`, place);
  }
}

const NOT_CODE = new Set(
  `loc extra leadingComments trailingComments innerComments typeAnnotation returnType typeParameters
  typeArguments superTypeParameters implements decorators directives interpreter`.split(/\s+/),
);

/** The nodes directly inside one, less types and comments, each with the name of its place. */
export function children(node: Node): [string, Node][] {
  const found: [string, Node][] = [];
  for (const key in node) {
    const part = node[key as keyof Node] as unknown;
    if (typeof part !== "object" || part === null || NOT_CODE.has(key)) continue;
    for (const child of Array.isArray(part) ? part : [part]) {
      if (typeof child?.type === "string") found.push([key, child]);
    }
  }
  return found.sort((a, b) => start(a[1]) - start(b[1]));
}

/** Visits a node and all in it, but not what is inside a node for which visit gives false. */
export function walk(node: Node, visit: (node: Node, parent?: Node) => unknown, parent?: Node): void {
  if (visit(node, parent) === false) return;
  for (const [, child] of children(node)) walk(child, visit, node);
}

/** Visits a function's own code, and not that of the functions in it. */
export function walkOwn(fn: Fn | t.Program, visit: (node: Node) => void): void {
  walk(fn, (node) => {
    visit(node);
    return node === fn || !isFunction(node);
  });
}

const parents = new WeakMap<Node, Node | undefined>();

export function parentOf(source: Source, node: Node): Node | undefined {
  if (!parents.has(source.program)) walk(source.program, (child, parent) => void parents.set(child, parent));
  return parents.get(node);
}

export const start = (node: Node) => node.start ?? 0;
export const end = (node: Node) => node.end ?? 0;
export const lineOf = (node: Node) => node.loc?.start.line ?? 0;
export const textOf = (source: Source, node: Node) => source.text.slice(start(node), end(node));

export function isFunction(node: Node | null | undefined): node is Fn {
  return /^(Function(Declaration|Expression)|ArrowFunctionExpression|(Object|Class|ClassPrivate)Method)$/.test(
    node?.type ?? "",
  );
}

export const isClass = (node?: Node | null): node is t.Class =>
  node?.type === "ClassDeclaration" || node?.type === "ClassExpression";

export const isMember = (node?: Node | null): node is t.MemberExpression | t.OptionalMemberExpression =>
  node?.type === "MemberExpression" || node?.type === "OptionalMemberExpression";

export const isCall = (node?: Node | null): node is t.CallExpression | t.OptionalCallExpression =>
  node?.type === "CallExpression" || node?.type === "OptionalCallExpression";

/** An expression less its type assertions. */
export function bare(node: Node): Node {
  switch (node.type) {
    case "TSAsExpression":
    case "TSSatisfiesExpression":
    case "TSNonNullExpression":
    case "TSTypeAssertion":
    case "TSInstantiationExpression":
      return bare(node.expression);
    default:
      return node;
  }
}

/** The name of a property or member, if the syntax gives it. */
export function keyOf(node: Node): string | undefined {
  const key = isMember(node) ? node.property : "key" in node ? (node.key as Node) : undefined;
  if (key?.type === "StringLiteral" || key?.type === "NumericLiteral") return String(key.value);
  if (key?.type === "PrivateName") return `#${key.id.name}`;
  return key?.type === "Identifier" && !("computed" in node && node.computed) ? key.name : undefined;
}

/** Spells a name such as a.b.c, or gives "" for any other expression. */
export function dotted(wrapped: Node): string {
  const node = bare(wrapped);
  if (node.type === "Identifier") return node.name;
  if (node.type === "ThisExpression") return "this";
  if (node.type === "TSQualifiedName") return `${dotted(node.left)}.${node.right.name}`;
  const head = isMember(node) && keyOf(node) !== undefined && dotted(node.object);
  return head ? `${head}.${keyOf(node)}` : "";
}

/** The variables that a pattern binds. */
export function boundBy(pattern: Node | null): t.Identifier[] {
  switch (pattern?.type) {
    case "Identifier":
      return pattern.name === "this" ? [] : [pattern];
    case "AssignmentPattern":
      return boundBy(pattern.left);
    case "RestElement":
      return boundBy(pattern.argument);
    case "TSParameterProperty":
      return boundBy(pattern.parameter);
    case "ArrayPattern":
      return pattern.elements.flatMap(boundBy);
    case "ObjectPattern":
      return pattern.properties.flatMap((p) => boundBy(p.type === "RestElement" ? p : p.value));
    case "VariableDeclaration":
      return pattern.declarations.flatMap((d) => boundBy(d.id));
    default:
      return [];
  }
}

const declarations = new WeakMap<Node, Map<string, Node>>();

/** What a function or a file declares, by name. Blocks are not told apart. */
export function declaredIn(scope: Fn | t.Program): Map<string, Node> {
  const known = declarations.get(scope);
  if (known) return known;
  const names = new Map<string, Node>();
  if (scope.type !== "Program") for (const id of scope.params.flatMap(boundBy)) names.set(id.name, id);
  walkOwn(scope, (node) => {
    if (node.type === "VariableDeclarator") {
      for (const id of boundBy(node.id)) if (!names.has(id.name)) names.set(id.name, node);
    } else if (node.type === "ImportDeclaration") {
      for (const specifier of node.specifiers) names.set(specifier.local.name, node);
    } else if (node !== scope && /^(Function|Class|TSEnum)Declaration$/.test(node.type)) {
      const { id } = node as t.FunctionDeclaration;
      if (id) names.set(id.name, node);
    }
  });
  declarations.set(scope, names);
  return names;
}

/** The declaration that a name refers to at some node. */
export function declarationOf(source: Source, at: Node, name: string): Node | undefined {
  for (let node: Node | undefined = at; node; node = parentOf(source, node)) {
    const found = (isFunction(node) || node.type === "Program") && declaredIn(node).get(name);
    if (found) return found;
  }
  return undefined;
}

/** Follows names to the function, class or expression that they were given. */
export function definitionOf(source: Source, wrapped: Node, depth = 0): Node {
  const node = bare(wrapped);
  if (isCall(node) && dotted(node.callee) === "Object.freeze" && node.arguments[0]) {
    return definitionOf(source, node.arguments[0], depth);
  }
  const found = node.type === "Identifier" && depth < 5 && declarationOf(source, node, node.name);
  if (!found || found.type === "Identifier") return node;
  if (found.type !== "VariableDeclarator") return found;
  return found.init && found.id.type === "Identifier" ? definitionOf(source, found.init, depth + 1) : node;
}

/** The parameters that a caller gives. */
export const paramsOf = (fn: { params: Node[] }) =>
  fn.params.filter((param) => param.type !== "Identifier" || param.name !== "this");

export const isIdentifier = (name: string) => /^[\p{ID_Start}$_][\p{ID_Continue}$]*$/u.test(name);
