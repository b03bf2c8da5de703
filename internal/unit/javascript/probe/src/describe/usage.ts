// Gathers what the code does with a value, as evidence of its type.

import type * as t from "@babel/types";
import {
  bare,
  declarationOf,
  definitionOf,
  dotted,
  type Fn,
  isCall,
  isClass,
  isFunction,
  isMember,
  keyOf,
  type Node,
  paramsOf,
  parentOf,
  type Source,
  walk,
} from "../ast";
import { Evidence, STRONG, WEAK } from "./evidence";
import { FUNCTION_ARGUMENTS, METHOD_ARGUMENTS, METHOD_OWNERS } from "./library";
import { literal } from "./literals";
import { follow } from "./names";

const DEEPEST_CALL = 4;

const references = new WeakMap<Source, Map<string, Node[]>>();

/** The places in a file that read a variable, or a field of this. */
function referencesTo(source: Source, name: string): Node[] {
  if (!references.has(source)) {
    const byName = new Map<string, Node[]>();
    walk(source.program, (node, parent) => {
      const isKey =
        parent &&
        (isMember(parent) ? parent.property : "key" in parent && parent.key) === node &&
        !(parent as t.MemberExpression).computed;
      const spelled = !isKey && (node.type === "Identifier" || isMember(node)) && dotted(node);
      if (spelled) byName.set(spelled, [...(byName.get(spelled) ?? []), node]);
    });
    references.set(source, byName);
  }
  return references.get(source)?.get(name) ?? [];
}

export class Usage {
  constructor(
    private readonly source: Source,
    private readonly depth = 0,
  ) {}

  /** Follows what is done with whatever a parameter, a variable or a pattern is given. */
  pattern(node: Node | null | undefined, evidence: Evidence): undefined {
    if (!node || !evidence.follows(node)) return;
    switch (node.type) {
      case "TSParameterProperty":
        return this.pattern(node.parameter, evidence);
      case "VariableDeclaration":
        return this.pattern(node.declarations[0].id, evidence);
      case "AssignmentPattern":
        this.alike(node.right, evidence, STRONG);
        evidence.optional = true;
        return this.pattern(node.left, evidence);
      case "ArrayPattern":
        evidence.add("array");
        for (const element of node.elements) this.pattern(element, evidence.item);
        return;
      case "ObjectPattern":
        evidence.add("object");
        for (const p of node.properties)
          if (p.type === "ObjectProperty") this.pattern(p.value, evidence.member(keyOf(p) ?? "key"));
        return;
      default: {
        const name = dotted(node);
        const declaration = declarationOf(this.source, node, name);
        for (const use of referencesTo(this.source, name)) {
          if (use !== node && declarationOf(this.source, use, name) === declaration) this.use(use, evidence);
        }
      }
    }
  }

  /** Follows what a function does with its arguments object. */
  argumentsOf(fn: Fn, evidence: Evidence): undefined {
    walk(
      fn,
      (node) => void (node.type === "Identifier" && node.name === "arguments" && this.use(node, evidence)),
    );
  }

  /** Takes it that the value is of the type of some expression. */
  private alike(other: Node, evidence: Evidence, weight: number): undefined {
    const node = definitionOf(this.source, other);
    if (isFunction(node)) evidence.add("function", weight);
    else if (node.type === "TemplateLiteral") evidence.add("string", weight);
    else if (node.type === "NewExpression") evidence.add(dotted(node.callee).toLowerCase(), weight);
    else if (isMember(node) && keyOf(node) === "length") evidence.add("number", weight);
    else if (node.type === "ObjectExpression" && !literal(node)) {
      evidence.add("object", weight);
      for (const p of node.properties) {
        const name = keyOf(p);
        if (name) Object.assign(evidence.member(name), { optional: true });
        if (name && p.type === "ObjectProperty") this.alike(p.value, evidence.member(name), weight);
      }
    } else evidence.show(literal(node), weight);
  }

  /** Looks at what the code around an expression does with its value. */
  private use(node: Node, evidence: Evidence): undefined {
    const parent = parentOf(this.source, node);
    if (!parent || !evidence.follows(node)) return;
    if (bare(parent) !== parent || parent.type === "AwaitExpression") return this.use(parent, evidence);
    if (isMember(parent))
      return parent.object === node ? this.member(parent, evidence) : this.key(parent.object, evidence);
    if (isCall(parent) || parent.type === "NewExpression") return this.call(parent, node, evidence);
    switch (parent.type) {
      case "BinaryExpression":
        return this.operand(
          parent,
          parent.operator,
          parent.left === node ? parent.right : parent.left,
          parent.left === node,
          evidence,
        );
      case "UpdateExpression":
        return evidence.add("number");
      case "UnaryExpression":
        if (parent.operator === "typeof") return this.typeTest(parent, evidence);
        return parent.operator === "!"
          ? this.truthTest(evidence)
          : evidence.add("number", parent.operator === "+" ? WEAK : STRONG);
      case "LogicalExpression":
        if (parent.left === node) this.truthTest(evidence);
        if (parent.left === node && parent.operator === "&&") return;
        if (parent.left === node && !this.isTest(parent)) this.alike(parent.right, evidence, STRONG);
        return this.use(parent, evidence);
      case "ConditionalExpression":
        return parent.test === node ? this.truthTest(evidence) : this.use(parent, evidence);
      case "IfStatement":
      case "WhileStatement":
        return this.truthTest(evidence);
      case "SwitchStatement":
        for (const { test } of parent.cases) if (test) this.alike(test, evidence, STRONG);
        return;
      case "TemplateLiteral":
        return evidence.add("string", WEAK);
      case "ForOfStatement":
        evidence.add("sequence");
        return this.pattern(parent.left, evidence.item);
      case "ForInStatement":
        return evidence.add("object");
      case "SpreadElement":
        return this.spread(parent, evidence);
      case "VariableDeclarator":
        return parent.init === node ? this.pattern(parent.id, evidence) : undefined;
      case "AssignmentExpression":
        if (/^(=|\|\|=|\?\?=)$/.test(parent.operator))
          return parent.right === node
            ? this.pattern(parent.left, evidence)
            : this.alike(parent.right, evidence, WEAK);
        return this.operand(
          parent,
          parent.operator.slice(0, -1),
          parent.left === node ? parent.right : parent.left,
          true,
          evidence,
        );
    }
  }

  private isTest(node: Node): boolean {
    const parent = parentOf(this.source, node);
    return parent?.type === "LogicalExpression"
      ? this.isTest(parent)
      : parent !== undefined && "test" in parent && parent.test === node;
  }

  private truthTest(evidence: Evidence): undefined {
    evidence.optional = true;
    evidence.add("boolean", WEAK / 100);
  }

  /** Reads the types that the name of a value's type is compared with. */
  private typeTest(node: Node, evidence: Evidence): undefined {
    const names = new Evidence();
    this.use(node, names);
    for (const { v = "" } of names.values) {
      if (v === "undefined") evidence.optional = true;
      else evidence.tested.add(v.replace(/^\[object |\]$/g, "").toLowerCase());
    }
  }

  private spread(node: Node, evidence: Evidence): undefined {
    const whole = parentOf(this.source, node);
    if (whole?.type !== "ObjectExpression") return evidence.add("sequence");
    this.merged(
      whole,
      whole.properties.flatMap((p) => (p.type === "SpreadElement" ? p.argument : [])),
      evidence,
    );
    this.alike(whole, evidence, STRONG);
  }

  /** Follows an object into the one that it is merged into, with defaults. */
  private merged(whole: Node, parts: Node[], evidence: Evidence): undefined {
    evidence.add("object");
    for (const part of parts) this.alike(part, evidence, STRONG);
    this.use(whole, evidence);
  }

  private operand(node: Node, op: string, other: Node, isLeft: boolean, evidence: Evidence): undefined {
    if (op === "instanceof") {
      if (!isLeft) return;
      const isOwn = declarationOf(this.source, other, dotted(other).split(".")[0]);
      if (isOwn) evidence.classes.push([this.source, other]);
      else evidence.tested.add(dotted(other).toLowerCase());
    } else if (op === "in") {
      if (isLeft) return this.key(other, evidence);
      evidence.add("object");
      if (other.type === "StringLiteral") evidence.member(other.value).optional = true;
    } else if (/^[=!]=/.test(op)) {
      this.alike(other, evidence, literal(other, this.source)?.k === "bool" ? STRONG - 2 : STRONG);
    } else if (op === "+") {
      const isText = literal(other, this.source)?.k === "str" || other.type === "TemplateLiteral";
      evidence.add(isText ? "string" : "number", literal(other)?.k === "int" ? STRONG : WEAK);
      if (!isText && node.type === "BinaryExpression") this.use(node, evidence);
    } else {
      evidence.add(
        /^[<>]=?$/.test(op) && literal(other)?.k === "str"
          ? "string"
          : literal(other)?.k === "object"
            ? "bigint"
            : "number",
      );
    }
  }

  /** The value is a key of a table, or an index. */
  private key(table: Node, evidence: Evidence): undefined {
    const node = definitionOf(this.source, table);
    if (node.type === "ArrayExpression" || /^([ijn]|idx|index|pos)$|Index$/.test(evidence.name))
      return evidence.add("number");
    evidence.add("string", WEAK * 2);
    if (node.type !== "ObjectExpression") return;
    for (const name of node.properties.map(keyOf))
      if (name) evidence.show(/^\d+$/.test(name) ? { k: "int", v: name } : { k: "str", v: name });
  }

  private member(node: t.MemberExpression | t.OptionalMemberExpression, evidence: Evidence): undefined {
    const name = keyOf(node);
    evidence.optional ||= node.optional === true;
    if (name === undefined || /^\d+$/.test(name)) {
      const index = new Evidence(dotted(node.property));
      if (name === undefined && node.property.type === "Identifier" && this.depth < DEEPEST_CALL + 1) {
        new Usage(this.source, DEEPEST_CALL + 1).pattern(node.property, index);
      }
      const isIndex =
        name !== undefined || /^(Binary|Update)/.test(node.property.type) || index.kinds.has("number");
      evidence.add(isIndex ? "sequence" : "object");
      return this.use(node, evidence.item);
    }
    const call = parentOf(this.source, node);
    const isCalled = isCall(call) && call.callee === node;
    const owner = isCalled || name === "length" ? METHOD_OWNERS.get(name) : undefined;
    if (owner === undefined) return this.use(node, evidence.member(name));
    evidence.add(owner);
    if (!isCall(call) || !isCalled) return;
    if (/^(slice|concat|filter|sort|reverse|trim|toLowerCase|toUpperCase)$/.test(name))
      this.use(call, evidence);
    if (/^(pop|shift|find|at|get)$/.test(name)) this.use(call, evidence.item);
    const [first] = call.arguments;
    if (name === "hasOwnProperty" && first?.type === "StringLiteral")
      evidence.member(first.value).optional = true;
    if (owner === "sequence" && first?.type === "StringLiteral") evidence.add("string", WEAK * 3);
    const callback = owner === "array" && first && this.callee(first);
    if (callback)
      new Usage(callback[0], this.depth + 1).pattern(
        paramsOf(callback[1])[name.startsWith("reduce") ? 1 : 0],
        evidence.item,
      );
  }

  /** The function of the project that an expression names. */
  private callee(node: Node): [Source, Fn] | undefined {
    if (this.depth >= DEEPEST_CALL) return undefined;
    const [source, found] = follow(this.source, node);
    const fn = isClass(found)
      ? found.body.body.find((m) => m.type === "ClassMethod" && m.kind === "constructor")
      : found;
    return isFunction(fn) ? [source, fn] : undefined;
  }

  private call(
    call: t.CallExpression | t.OptionalCallExpression | t.NewExpression,
    node: Node,
    evidence: Evidence,
  ): undefined {
    if (call.callee === node) {
      evidence.add("function", 3 * STRONG);
      evidence.arity = Math.max(evidence.arity, call.arguments.length);
      evidence.optional ||= "optional" in call && call.optional === true;
      return this.use(call, evidence.item);
    }
    const at = (call.arguments as Node[]).indexOf(node);
    const [name, method] = [dotted(call.callee), isMember(call.callee) ? (keyOf(call.callee) ?? "") : ""];
    const own = this.callee(call.callee);
    if (own) return new Usage(own[0], this.depth + 1).pattern(paramsOf(own[1])[at], evidence);
    if (/(^|\.)toString\.call$/.test(name)) return this.typeTest(call, evidence);
    if (name === "Object.assign") return this.merged(call, call.arguments, evidence);
    const tested = /^(?:Array|Buffer)\.is(\w+)$/.exec(name)?.[1];
    if (tested) return void evidence.tested.add(tested.toLowerCase());
    if (isMember(call.callee) && /^(includes|indexOf|has)$/.test(method)) {
      const table = definitionOf(this.source, call.callee.object);
      const list = literal(
        table.type === "NewExpression" && table.arguments[0] ? table.arguments[0] : table,
        this.source,
      );
      for (const item of list?.items ?? []) evidence.show(item);
    }
    const kinds =
      FUNCTION_ARGUMENTS.get(name.startsWith("Math.") ? "Math" : name) ?? METHOD_ARGUMENTS.get(method) ?? [];
    const kind = kinds[Math.min(at, kinds.length - 1)];
    evidence.add(kind?.replace("?", ""), kind?.endsWith("?") ? WEAK * 2 : STRONG);
  }
}
