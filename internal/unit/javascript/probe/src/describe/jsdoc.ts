// Reads JSDoc comments. Their types are spelled as TypeScript, so that one reader serves both.

import { parseExpression } from "@babel/parser";
import type * as t from "@babel/types";
import { isFunction, type Node, parentOf, type Source } from "../ast";

export interface Documented {
  name: string;
  type?: t.TSType;
  optional: boolean;
}

function parseType(text: string): t.TSType | undefined {
  const spelled = text
    .replace(/\n\s*\*/g, " ")
    .replace(/^\.\.\.(.*)/, "Array<$1>")
    .replace(/function\s*\([^)]*\)(\s*:\s*[\w.]+)?|\bfunction\b/g, "Function")
    .replace(/\.</g, "<")
    .replace(/\*|^\?$/g, "any")
    .replace(/(^|[<|(,]\s*)\?(\w+)/g, "$1$2|null")
    .replace(/!|=$/g, "");
  try {
    const node = parseExpression(`x as ${spelled}`, { plugins: ["typescript"] });
    return node.type === "TSAsExpression" ? node.typeAnnotation : undefined;
  } catch {
    return undefined;
  }
}

const TYPE = String.raw`\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}`;

/** The text of an object type with the members that some tags give. */
function objectType(members: Tag[], all: Tag[], prefix: string): string {
  const spell = (tag: Tag) =>
    `${JSON.stringify(tag.name.slice(prefix.length))}${tag.optional ? "?" : ""}: ${typeText(tag, all)}`;
  return `{ ${members.map(spell).join("; ")} }`;
}

interface Tag {
  name: string;
  text: string;
  optional: boolean;
}

function tags(comment: string, names: string): Tag[] {
  const pattern = new RegExp(
    String.raw`@(?:${names})\s+(?:${TYPE}\s*)?(\[)?([\w$.]+(?:\[\]\.[\w$.]+)?)`,
    "g",
  );
  return [...comment.matchAll(pattern)].map(([, text = "any", bracket, name]) => ({
    name,
    text: text.trim().replace(/=$/, ""),
    optional: bracket !== undefined || text.endsWith("="),
  }));
}

/** A tag's type, with the members that later tags give it: options.limit, rows[].id. */
function typeText(tag: Tag, all: Tag[]): string {
  for (const [prefix, suffix] of [
    [`${tag.name}.`, ""],
    [`${tag.name}[].`, "[]"],
  ]) {
    const members = all.filter(
      ({ name }) => name.startsWith(prefix) && !name.slice(prefix.length).includes("."),
    );
    if (members.length > 0) return objectType(members, all, prefix) + suffix;
  }
  return parseType(tag.text) ? tag.text.replace(/^\?(\w+)$/, "$1|null") : "any";
}

/** The comment that documents a function. */
export function commentOn(source: Source, fn: Node): string {
  for (let node: Node | undefined = fn, up = 0; node && up < 4; node = parentOf(source, node), up++) {
    if (
      node !== fn &&
      (isFunction(node) || /^(BlockStatement|ClassBody|ObjectExpression|Program)$/.test(node.type))
    )
      break;
    const comment = node.leadingComments?.findLast((c) => c.type === "CommentBlock");
    if (comment) return comment.value;
  }
  return "";
}

export function documentedParams(comment: string): Documented[] {
  const all = tags(comment, "param|arg|argument");
  return all
    .filter(({ name }) => !name.includes("."))
    .map((tag) => ({ ...tag, type: parseType(typeText(tag, all)) }));
}

export function documentedResult(comment: string): t.TSType | undefined {
  const text = new RegExp(String.raw`@returns?\s+${TYPE}`).exec(comment)?.[1];
  return text ? parseType(text) : undefined;
}

/** The type that a file's @typedef gives a name. */
export function typedef(source: Source, name: string): t.TSType | undefined {
  for (const [comment] of source.text.matchAll(/@typedef\b[\s\S]*?(?=@typedef\b|\*\/)/g)) {
    const [tag] = tags(comment, "typedef");
    const members = tags(comment, "property|prop");
    if (tag?.name !== name) continue;
    return parseType(
      members.length > 0
        ? objectType(
            members.filter((m) => !m.name.includes(".")),
            members,
            "",
          )
        : tag.text,
    );
  }
  return undefined;
}
