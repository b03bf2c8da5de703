// Lists the calls, constants and names in a source file. The format is in outline.go.

import { type ParserPlugin, parse, parseExpression } from "@babel/parser";
import type { CallExpression, Node, OptionalCallExpression } from "@babel/types";

const span = (node: Node) => ({ start: node.start ?? 0, end: node.end ?? 0 });

/** Takes off what only TypeScript sees. */
function bare(node: Node): Node {
  const isWrapper = /^TS(As|Satisfies|NonNull)Expression$|^TSTypeAssertion$/.test(node.type);
  return isWrapper ? bare(Reflect.get(node, "expression")) : node;
}

function textOf(node: Node): string | undefined {
  if (node.type === "StringLiteral") return node.value;
  return node.type === "TemplateLiteral" && node.quasis.length === 1
    ? (node.quasis[0]?.value.cooked ?? undefined)
    : undefined;
}

function keyOf(key: Node, computed = false): string | undefined {
  if (key.type === "PrivateName") return `#${key.id.name}`;
  return key.type === "Identifier" && !computed ? key.name : textOf(key);
}

/** The parts of a name such as selectors.login.submit. */
function pathOf(wrapped: Node): string[] | undefined {
  const node = bare(wrapped);
  if (node.type === "Identifier") return [node.name];
  if (node.type === "ThisExpression") return ["this"];
  if (node.type !== "MemberExpression" && node.type !== "OptionalMemberExpression") return undefined;
  const [owner, key] = [pathOf(node.object), keyOf(node.property, node.computed)];
  return owner && key !== undefined ? [...owner, key] : undefined;
}

function written(wrapped: Node): object {
  const node = bare(wrapped);
  const isLiteral = textOf(node) !== undefined || /^(Numeric|Boolean|RegExp)Literal$/.test(node.type);
  return { ...span(node), literal: isLiteral, text: textOf(node), path: pathOf(node) };
}

function slotsOf(call: CallExpression | OptionalCallExpression): Record<string, object> {
  const slots: Record<string, object> = {};
  for (const [place, wrapped] of call.arguments.entries()) {
    const argument = bare(wrapped);
    if (argument.type !== "ObjectExpression") slots[place] = written(argument);
    for (const member of argument.type === "ObjectExpression" ? argument.properties : []) {
      if (member.type !== "ObjectProperty") continue;
      const key = keyOf(member.key, member.computed);
      slots[`${place}.${key}`] = { ...written(member.value), shorthand: member.shorthand };
    }
  }
  return slots;
}

function childrenOf(node: Node): Node[] {
  return Object.values(node)
    .flat()
    .filter((value) => typeof value?.type === "string");
}

const throws = (node: Node): boolean => node.type === "ThrowStatement" || childrenOf(node).some(throws);

/** Whether a parent lets its child fail. */
function forgives(parent: Node, child: Node): boolean {
  if (parent.type === "TryStatement")
    return child === parent.block && !!parent.handler && !throws(parent.handler);
  if (parent.type !== "CallExpression" || parent.callee.type !== "MemberExpression") return false;
  if (child !== parent.callee)
    return /^Promise\.(race|any|allSettled)$/.test(pathOf(parent.callee)?.join(".") ?? "");
  return keyOf(parent.callee.property) === "catch" && !parent.arguments.some(throws);
}

/** What a node gives a name to, if it does. */
function declared(node: Node): [path: string[] | undefined, value: Node | null | undefined] {
  const under = (owner: string, key: string | undefined) => (key ? [owner, key] : undefined);
  switch (node.type) {
    case "VariableDeclarator":
      return [pathOf(node.id), node.init];
    case "AssignmentExpression":
      return [pathOf(node.left), node.right];
    case "ClassProperty":
    case "ClassPrivateProperty":
      return [under("this", keyOf(node.key)), node.value];
    case "TSEnumMember":
      return [under("enum", keyOf(node.id)), node.initializer];
    case "ExportDefaultDeclaration":
      return [["default"], node.declaration];
    default:
      return [undefined, undefined];
  }
}

class Outline {
  readonly calls: object[] = [];
  readonly constants: object[] = [];
  readonly names: object[] = [];
  readonly aliases: object[] = [];

  /** Notes what each variable of a pattern, as in `const { submit: go } = selectors`, stands for. */
  destructure(pattern: Node, path: string[], scope: Node): void {
    if (pattern.type === "Identifier") this.aliases.push({ name: pattern.name, path, scope: span(scope) });
    for (const member of pattern.type === "ObjectPattern" ? pattern.properties : []) {
      if (member.type !== "ObjectProperty") continue;
      const key = keyOf(member.key, member.computed);
      if (key !== undefined) this.destructure(member.value, [...path, key], scope);
    }
  }

  define(path: string[], wrapped: Node, scope: Node): void {
    const node = bare(wrapped);
    if (textOf(node) !== undefined) this.constants.push({ ...written(node), path, scope: span(scope) });
    if (
      node.type === "CallExpression" &&
      node.arguments[0] &&
      pathOf(node.callee)?.join(".") === "Object.freeze"
    )
      this.define(path, node.arguments[0], scope);
    for (const member of node.type === "ObjectExpression" ? node.properties : []) {
      if (member.type !== "ObjectProperty") continue;
      const key = keyOf(member.key, member.computed);
      if (key !== undefined) this.define([...path, key], member.value, scope);
    }
  }

  visit(node: Node, scope: Node, caught: boolean): void {
    if (node.type === "VariableDeclarator" && node.id.type === "ObjectPattern" && node.init) {
      this.destructure(node.id, pathOf(node.init) ?? [], scope);
      this.visit(node.init, scope, caught);
      return;
    }
    for (const member of node.type === "ImportDeclaration" ? node.specifiers : []) {
      if (member.type === "ImportSpecifier")
        this.destructure(member.local, [keyOf(member.imported) ?? ""], scope);
    }
    const [path, value] = declared(node);
    if (path && value) this.define(path, value, scope);
    if (node.type === "CallExpression" || node.type === "OptionalCallExpression") this.call(node, caught);
    const name = pathOf(node);
    if (name) this.names.push({ ...span(bare(node)), path: name });
    if (name || /^(Import|Export(Specifier|All))/.test(node.type)) return;
    const given = ["id", "key", "left"].map((field) => Reflect.get(node, field));
    for (const child of childrenOf(node)) {
      // What is being named is no use of a name.
      if (given.includes(child) && (path || /Property$|Method$/.test(node.type))) continue;
      this.visit(child, node.type === "BlockStatement" ? node : scope, caught || forgives(node, child));
    }
  }

  private call(node: CallExpression | OptionalCallExpression, caught: boolean): void {
    const { callee } = node;
    if (callee.type !== "MemberExpression" && callee.type !== "OptionalMemberExpression") return;
    const method = keyOf(callee.property, callee.computed);
    if (!method || callee.computed) return;
    const place = { start: callee.property.start, end: node.end, receiver_end: callee.object.end };
    this.calls.push({ method, ...place, slots: slotsOf(node), caught });
  }
}

function outlineOf(path: string, text: string): Outline {
  const outline = new Outline();
  const lenient = { errorRecovery: true, attachComment: false };
  if (path.endsWith(".json")) {
    const value = parseExpression(text, lenient);
    outline.define(["default"], value, value);
    return outline;
  }
  const plugins: ParserPlugin[] = [
    "decorators-legacy",
    "decoratorAutoAccessors",
    "explicitResourceManagement",
  ];
  if (/\.[cm]?tsx?$/.test(path)) plugins.push("typescript");
  if (!/\.[cm]?ts$/.test(path)) plugins.push("jsx");
  const { program } = parse(text, { ...lenient, plugins, sourceType: "unambiguous" });
  outline.visit(program, program, false);
  return outline;
}

export function print(files: Record<string, string>): void {
  const outlines = Object.entries(files).map(([path, text]) => {
    try {
      return [path, outlineOf(path, text)];
    } catch (error) {
      return [path, { error: String(error) }];
    }
  });
  process.stdout.write(JSON.stringify(Object.fromEntries(outlines)));
}
