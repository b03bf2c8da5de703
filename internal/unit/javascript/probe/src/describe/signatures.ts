// The parameters of a function, from its annotations, a declaration file, its comment, and its use of them.

import fs from "node:fs";
import type * as t from "@babel/types";
import {
  dotted,
  type Fn,
  isClass,
  isFunction,
  keyOf,
  type Node,
  paramsOf,
  parentOf,
  type Source,
  textOf,
  walk,
  walkOwn,
} from "../ast";
import { sourceAt } from "../loader";
import { type Param, scalar, str, THROWING, type Type, UNDEFINED, type Value } from "../model";
import { Evidence } from "./evidence";
import { commentOn, documentedParams, documentedResult } from "./jsdoc";
import { literal, reachOf } from "./literals";
import { nameOf } from "./names";
import { inferred, SCALAR, union } from "./shapes";
import { annotationOf, type Scope, TypeReader } from "./types";
import { Usage } from "./usage";

type Declaration = t.TSDeclareFunction | t.TSDeclareMethod;

/** The signatures of a JavaScript function in the declaration file beside it. */
function declarationsOf(source: Source, fn: Fn): [Source, Declaration][] {
  const file = [".d.$1ts", ".d.ts"]
    .map((end) => source.path.replace(/\.([cm]?)jsx?$/, end))
    .find((f) => f !== source.path && fs.existsSync(f));
  if (!file) return [];
  const found: [Source, Declaration][] = [];
  try {
    const [declarations, name] = [sourceAt(file), nameOf(source, fn).replace(/^(exports)?$/, "default")];
    walk(declarations.program, (node, parent) => {
      if (node.type !== "TSDeclareFunction" && node.type !== "TSDeclareMethod") return;
      const isDefault = name === "default" && parent?.type === "ExportDefaultDeclaration";
      if (isDefault || (node.type === "TSDeclareMethod" ? keyOf(node) : node.id?.name) === name)
        found.push([declarations, node]);
    });
  } catch {
    // A declaration file that cannot be parsed is only evidence lost.
  }
  return found;
}

/** The scope of the types in a function: its own type parameters, and those of all that it is in. */
function scopeOf(reader: TypeReader, source: Source, node: Node | undefined): Scope {
  if (!node) return { source, generics: new Map() };
  const outer = scopeOf(reader, source, parentOf(source, node));
  return isFunction(node) || isClass(node) || node.type.startsWith("TSDeclare")
    ? reader.enter(outer, node)
    : outer;
}

/** A parameter less its modifier and its default. */
function core(param: Node): { target: Node; usual?: Node } {
  if (param.type === "TSParameterProperty") return core(param.parameter);
  return param.type === "AssignmentPattern" ? { target: param.left, usual: param.right } : { target: param };
}

/** Adds the values on which code that mentions them is likely to turn. */
function withOddValues(type: Type, code: string): Type {
  const odd: Value[] = [];
  if (
    type.k === "str" &&
    /0xd[89c]00|\\ud[89c]|55296|56320|0xffff\b|0x10000\b|codePointAt|\[\.\.\.|Array\.from/i.test(code)
  )
    odd.push(str("😀"));
  if (type.k === "float" && /Object\.is\b|-0\b|1\s*\/|Infinity/.test(code)) odd.push(scalar(-0) as Value);
  if (type.k === "func" && /\b(catch|finally)\b/.test(code)) odd.push(THROWING);
  const members = type.members?.map((member) => ({ ...member, type: withOddValues(member.type, code) }));
  return {
    ...type,
    values: [...(type.values ?? []), ...odd],
    elems: type.elems?.map((e) => withOddValues(e, code)),
    members,
  };
}

export function paramsFor(source: Source, fn: Fn, examples: Value[][]): Param[] {
  const comment = commentOn(source, fn);
  // What a method is given, another may use.
  const owner = fn.type === "ClassMethod" ? (parentOf(source, fn) ?? fn) : fn;
  const code = reachOf(source, owner)
    .map((node) => textOf(source, node))
    .join("\n");
  const [documented, declarations] = [documentedParams(comment), declarationsOf(source, fn)];
  const params = paramsOf(fn).map((node, i): Param => {
    const { target, usual } = core(node);
    const isRest = target.type === "RestElement";
    const own = dotted(isRest ? target.argument : target);
    const doc =
      documented.find(({ name }) => name === own) ??
      (documented.length >= fn.params.length ? documented[i] : undefined);
    const name =
      own || doc?.name || (target.type === "ObjectPattern" ? `options${i || ""}` : `items${i || ""}`);
    const evidence = new Evidence(name);
    new Usage(source).pattern(isRest ? target.argument : node, evidence);
    for (const args of examples) evidence.show(isRest ? { k: "list", items: args.slice(i) } : args[i]);

    const reader = new TypeReader();
    const declared = declarations.flatMap(([file, d]) =>
      paramsOf(d)
        .slice(i, i + 1)
        .map((param) => [file, d, param] as const),
    );
    const written =
      annotationOf(target) ?? annotationOf(node) ?? (declared.length === 0 ? doc?.type : undefined);
    const options = declared.map(([file, d, param]) =>
      reader.read(annotationOf(param), scopeOf(reader, file, d), evidence),
    );
    const type =
      written || options.length === 0
        ? reader.read(written, scopeOf(reader, source, fn), evidence)
        : union(options);
    const isMarked = [target, ...declared.map(([, , param]) => param)].some(
      (param) => "optional" in param && param.optional,
    );
    const isOmitted = examples.some((args) => args.length <= i) || declared.length < declarations.length;
    const optional = Boolean(
      usual ||
        isMarked ||
        (!source.typed && (doc?.optional || isOmitted || (evidence.optional && (i > 0 || !written)))),
    );
    return {
      name,
      passing: isRest ? "rest" : "positional",
      type: withOddValues(isRest ? restItem(type) : type, code),
      declared:
        reader.isExact || (source.typed && !written && usual !== undefined && literal(usual) !== undefined),
      optional,
      default: optional ? UNDEFINED : undefined,
    };
  });
  if (!source.typed && usesArguments(fn) && !params.some((param) => param.passing === "rest")) {
    const evidence = new Evidence();
    new Usage(source).argumentsOf(fn, evidence);
    for (const param of params.slice(1)) Object.assign(param, { optional: true, default: UNDEFINED });
    if (evidence.hasItem || params.length === 0)
      params.push({ name: "args", passing: "rest", type: inferred(evidence.item) });
  }
  return params;
}

const restItem = (type: Type) =>
  (type.k === "list" ? type : type.elems?.find(({ k }) => k === "list"))?.elems?.[0] ?? SCALAR;

function usesArguments(fn: Fn): boolean {
  let uses = false;
  walkOwn(fn, (node) => {
    uses ||= node.type === "Identifier" && node.name === "arguments";
  });
  return uses;
}

/** The type that a function is declared to give, if any. */
export function writtenResult(source: Source, fn: Fn): t.TSType | undefined {
  return fn.returnType?.type === "TSTypeAnnotation"
    ? fn.returnType.typeAnnotation
    : documentedResult(commentOn(source, fn));
}

export function resultType(source: Source, fn: Fn): Type | undefined {
  const [written, reader] = [writtenResult(source, fn), new TypeReader()];
  return written && reader.read(written, scopeOf(reader, source, fn), new Evidence());
}

/** The expressions that a function returns. */
export function returnsOf(fn: Fn): Node[] {
  if (fn.body.type !== "BlockStatement") return [fn.body];
  const found: Node[] = [];
  walkOwn(fn, (node) => node.type === "ReturnStatement" && node.argument && found.push(node.argument));
  return found;
}

export function isAsync(source: Source, fn: Fn): boolean {
  const written = writtenResult(source, fn);
  if (fn.async || written)
    return fn.async
      ? !fn.generator
      : written?.type === "TSTypeReference" && dotted(written.typeName) === "Promise";
  const promises = returnsOf(fn).map((node) =>
    /^(new Promise\b|Promise\.|fetch\()|\.then\(/.test(textOf(source, node)),
  );
  return promises.length > 0 && promises.every(Boolean);
}
