// Reads values out of source text: literals, the constants that a function uses, and calls that people wrote.

import { parseExpression } from "@babel/parser";
import {
  bare,
  declarationOf,
  definitionOf,
  dotted,
  isFunction,
  keyOf,
  type Node,
  type Source,
  walk,
} from "../ast";
import { made, NULL, scalar, str, type Value } from "../model";
import { re2 } from "../trace/regex";
import { clock } from "../world/clock";

const NAMED: Record<string, unknown> = { undefined, NaN: Number.NaN, Infinity: Number.POSITIVE_INFINITY };

function all(nodes: (Node | null)[], source?: Source): Value[] | undefined {
  const values = nodes.map((node) => node && literal(node, source));
  return values.every(Boolean) ? (values as Value[]) : undefined;
}

/** The value that an expression spells, if it does. With a source, names of constants are followed. */
export function literal(wrapped: Node, source?: Source): Value | undefined {
  const node = source ? definitionOf(source, wrapped) : bare(wrapped);
  switch (node.type) {
    case "StringLiteral":
    case "NumericLiteral":
    case "BooleanLiteral":
      return scalar(node.value);
    case "BigIntLiteral":
      return scalar(BigInt(node.value));
    case "NullLiteral":
      return NULL;
    case "RegExpLiteral":
      return made("RegExp", "constructor", str(node.pattern), str(node.flags));
    case "TemplateLiteral":
      return node.expressions.length === 0 ? scalar(node.quasis[0].value.cooked) : undefined;
    case "Identifier":
      return Object.hasOwn(NAMED, node.name) ? scalar(NAMED[node.name]) : undefined;
    case "UnaryExpression": {
      const inner = node.operator === "-" ? literal(node.argument) : undefined;
      return inner?.k === "int" || inner?.k === "float"
        ? scalar(-Number(inner.v?.replace("inf", "Infinity")))
        : undefined;
    }
    case "ArrayExpression": {
      const items = all(node.elements);
      return items && { k: "list", items };
    }
    case "ObjectExpression": {
      const keys = node.properties.map(keyOf);
      const items = all(node.properties.map((p) => (p.type === "ObjectProperty" ? p.value : null)));
      return items && !keys.includes(undefined)
        ? { k: "dict", keys: keys.map((key) => str(key ?? "")), items }
        : undefined;
    }
    case "NewExpression":
      return dotted(node.callee) === "Date" ? dateLiteral(all(node.arguments)) : undefined;
    default:
      return undefined;
  }
}

function dateLiteral(args: Value[] | undefined): Value | undefined {
  if (!args?.length) return undefined;
  const date: Date = Reflect.construct(
    Date,
    args.map(({ k, v }) => (k === "str" ? v : Number(v))),
  );
  const isUsual = date.getUTCFullYear() >= 100 && date.getUTCFullYear() <= 9999;
  return isUsual
    ? { k: "datetime", v: date.toISOString().slice(0, 19) + (clock.isLocal ? "" : "+00:00") }
    : undefined;
}

/** The functions and tables of a file that a function uses, itself first. */
export function reachOf(source: Source, fn: Node): Node[] {
  const reach = [fn];
  const methods = new Map<string | undefined, Node>();
  if (source.text.slice(fn.start ?? 0, fn.end ?? 0).includes("this.")) {
    walk(source.program, (node) => void (isFunction(node) && methods.set(keyOf(node), node)));
  }
  for (let i = 0; i < reach.length && reach.length < 40; i++) {
    walk(reach[i], (node) => {
      const name = dotted(node);
      const found = name.startsWith("this.")
        ? methods.get(name.slice(5))
        : node.type === "Identifier" && declarationOf(source, node, name);
      const isOutside = found && ((found.start ?? 0) < (fn.start ?? 0) || (found.end ?? 0) > (fn.end ?? 0));
      if (
        isOutside &&
        !reach.includes(found) &&
        !/^(Import|Class|Identifier)/.test(found.type.replace("ClassMethod", ""))
      )
        reach.push(found);
    });
  }
  return reach;
}

export function constantsIn(reach: Node[]): { constants: Value[]; patterns: string[] } {
  const [constants, patterns] = [new Map<string, Value>(), new Set<string>()];
  for (const part of reach) {
    walk(part, (node, parent) => {
      // Messages and the names of types are not inputs.
      if (
        node.type === "ThrowStatement" ||
        (parent?.type === "BinaryExpression" &&
          parent.left.type === "UnaryExpression" &&
          parent.left.operator === "typeof")
      )
        return false;
      if (node.type === "RegExpLiteral") patterns.add(re2(node.pattern, node.flags));
      const key =
        node.type === "ObjectProperty" && part.type === "VariableDeclarator" ? keyOf(node) : undefined;
      const value = key ? str(key) : /^(String|Numeric)Literal$/.test(node.type) ? literal(node) : undefined;
      if (value && constants.size < 150) constants.set(JSON.stringify(value), value);
      return true;
    });
  }
  return { constants: [...constants.values()], patterns: [...patterns].slice(0, 30) };
}

/** The text from an opening parenthesis to the one that closes it, or "". */
function parenthesized(text: string, from: number): string {
  let depth = 0;
  for (const token of text.slice(from, from + 500).matchAll(/(["'`])(?:\\.|(?!\1).)*\1|[()]/g)) {
    depth += token[0] === "(" ? 1 : token[0] === ")" ? -1 : 0;
    if (depth === 0) return text.slice(from, from + token.index + 1);
  }
  return "";
}

const MOST_EXAMPLES = 30;

/** The arguments of the calls of a name, in any texts, that are all literals. */
export function writtenCalls(name: string, texts: string[]): Value[][] {
  const found = new Map<string, Value[]>();
  const opening = new RegExp(`(?<![\\w$])${name.replaceAll("$", "\\$")}\\(`, "g");
  for (const text of texts) {
    for (const match of [...text.matchAll(opening)].slice(0, 4 * MOST_EXAMPLES)) {
      const list = parenthesized(text, match.index + match[0].length - 1).replace(/\n\s*\*/g, "\n");
      try {
        const call = parseExpression(`f${list}`);
        const args = call.type === "CallExpression" && call.arguments.length > 0 && all(call.arguments);
        if (args && found.size < MOST_EXAMPLES) found.set(JSON.stringify(args), args);
      } catch {
        // Prose, or a signature.
      }
    }
  }
  return [...found.values()];
}
