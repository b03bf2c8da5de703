// Describes a loaded module: what a test can call, how to get its objects, and its marks and mutants.
// What it exports is read from the running module, so every way of exporting is the same here.

import fs from "node:fs";
import type * as t from "@babel/types";
import {
  bare,
  declaredIn,
  definitionOf,
  type Fn,
  isCall,
  isClass,
  isFunction,
  isIdentifier,
  keyOf,
  lineOf,
  type Node,
  type Source,
  textOf,
} from "../ast";
import { entries, exportsOf, moduleKey, referenceTo } from "../exports";
import { type Definition, marks, mutants } from "../instrument/sites";
import { type Copy, filesRead, sourceAt } from "../loader";
import {
  CALL,
  type Callable,
  type Class,
  type Dynamic,
  type Form,
  ITERATE,
  isObject,
  type Ref,
  type Type,
} from "../model";
import { classValues } from "../runtime";
import { clock } from "../world/clock";
import { resultMembers } from "./declarations";
import { definitionOfNode, definitionOfValue, isHidden, isSecluded, statefulExports } from "./definitions";
import { METHOD_OWNERS } from "./library";
import { constantsIn, reachOf, writtenCalls } from "./literals";
import { follow, nameOf } from "./names";
import { knownClasses, ownClasses } from "./shapes";
import { isAsync, paramsFor, resultType, returnsOf, writtenResult } from "./signatures";

import { changesState, isConstructor, withListeners } from "./traits";

const LOCAL_TIME = /\.(get|set)(FullYear|Month|Date|Day|Hours|Minutes)\(|\.to(Locale)?(Date|Time)String\(/;

const keyOfRef = (ref: Ref) => `${ref.module}:${ref.name}`;
const lastName = (name: string) => name.slice(name.lastIndexOf(".") + 1);

class Describer {
  readonly targets = new Map<Callable, Fn | t.Class>();
  private readonly home: Source;
  private readonly classKeys = new Map<unknown, string>();
  /** Every exported function, for those that make an object of some class. */
  private readonly functions: [Callable, Source, Fn][] = [];
  private readonly unfinished: (() => void)[] = [];

  constructor(
    private readonly copy: Copy,
    private readonly texts: string[],
  ) {
    this.home = sourceAt(copy.home);
    ownClasses.named = (source, name) => this.classNamed(source, name);
    ownClasses.withMembers = (names) => this.classWithMembers(names);
  }

  describe(): void {
    const seen = new Set<unknown>();
    // Breadth first, so that a function gets the shortest of its names.
    const waiting = exportsOf(this.copy.home).map(([name, value]) => ({
      name,
      value,
      hidden: name.startsWith("_"),
    }));
    for (const { name, value, hidden } of waiting) {
      if (!isObject(value) || seen.has(value) || Array.isArray(value) || ArrayBuffer.isView(value)) continue;
      seen.add(value);
      this.describeExport({ module: moduleKey(this.copy.home), name }, value, hidden);
      if (name.split(".").length > 2) continue;
      const inherited =
        typeof value === "function"
          ? []
          : this.prototypesOf(Object.getPrototypeOf(value)).flatMap((proto) =>
              Object.getOwnPropertyNames(proto),
            );
      const methods = inherited
        .filter((key) => key !== "constructor")
        .flatMap((key) =>
          Object.getOwnPropertyDescriptor(Object.getPrototypeOf(value), key)?.get
            ? []
            : [[key, value[key]] as const],
        );
      const members = [...entries(value), ...methods];
      for (const [key, member] of members)
        waiting.push({ name: `${name}.${key}`, value: member, hidden: hidden || isHidden(value, key) });
      const changes = members
        .map(([, member]) => definitionOfValue(member))
        .some(
          (d) =>
            d &&
            isFunction(d.node) &&
            /\bthis\./.test(textOf(d.source, d.node)) &&
            changesState(d.source, d.node),
        );
      if (changes) statefulExports.push({ module: moduleKey(this.copy.home), name });
    }
    for (const finish of this.unfinished) finish();
    for (const [callable, source, fn] of this.functions) this.noteMaker(callable, source, fn);
  }

  private describeExport(ref: Ref, value: object, hidden: boolean): void {
    const definition = this.wrapped(ref.name) ?? definitionOfValue(value);
    if (!definition) return;
    if (isConstructor(value, definition)) {
      if (definition.source === this.home) this.classKey(value);
      return;
    }
    const { source, node } = definition;
    if (source !== this.home || !isFunction(node) || (hidden && source.typed && isSecluded(node))) return;
    const callable = { ...this.callable(ref, "function", source, node), private: hidden };
    this.targets.set(callable, node);
    if (!hidden) this.functions.push([callable, source, node]);
    this.describeResult(callable, node);
  }

  /** The function in an export such as memoize(function …), which is what a call of it runs. */
  private wrapped(name: string): Definition | undefined {
    const declaration = declaredIn(this.home.program).get(name);
    const init = declaration?.type === "VariableDeclarator" && declaration.init && bare(declaration.init);
    const inner = init && isCall(init) && init.arguments[0] && definitionOf(this.home, init.arguments[0]);
    const value = exportsOf(this.copy.home).find(([key]) => key === name)?.[1];
    const isOpaque = (fn?: Node) =>
      !isFunction(fn) || fn.params.length === 0 || fn.params[0].type === "RestElement";
    return inner &&
      isFunction(inner) &&
      typeof value === "function" &&
      isOpaque(definitionOfValue(value)?.node)
      ? definitionOfNode(inner)
      : undefined;
  }

  private callable(ref: Ref, form: Form, source: Source, fn: Fn, receiver?: string): Callable {
    const own = lastName(ref.name);
    const isCalled = form !== "getter" && form !== "setter" && isIdentifier(own);
    // A method such as get or push shares its name with calls of too much else.
    const written =
      isCalled && !(receiver && METHOD_OWNERS.has(own))
        ? writtenCalls(own, [source.text, ...this.texts])
        : [];
    const params = paramsFor(source, fn, source.typed ? [] : written);
    const paramAt = (i: number) =>
      params[i] ?? (params.at(-1)?.passing === "rest" ? params.at(-1) : undefined);
    const async = form !== "constructor" && isAsync(source, fn);
    const examples = written
      .filter((args) => args.every((_, i) => paramAt(i)))
      .map((args) => ({
        fn: ref,
        form,
        async,
        args: args.map((value, i) => ({ name: paramAt(i)?.name ?? "", value })),
      }));
    const members = resultType(source, fn)?.values?.filter(({ k }) => k === "named");
    if (members?.length) resultMembers.set(keyOfRef(ref), members);
    return {
      name: form === "setter" ? `${ref.name} setter` : ref.name,
      ...{ ref, form, params, async, receiver, examples, changes: changesState(source, fn) },
      ...(source === this.home && { line: lineOf(fn), end_line: fn.loc?.end.line }),
      ...constantsIn(reachOf(source, fn)),
    };
  }

  /** Describes the inner function that a function returns, or the methods of an object that it makes. */
  private describeResult(callable: Callable, fn: Fn): void {
    const results = returnsOf(fn).map((node) => definitionOf(this.home, node));
    const { module, name } = callable.ref;
    const inner = results.find(isFunction);
    if (inner && !fn.generator)
      callable.returned = this.callable({ module, name: `${name}.${CALL}` }, "method", this.home, inner);
    const object = results.find((node) => node.type === "ObjectExpression");
    const methods: Callable[] = [];
    for (const property of object?.properties ?? []) {
      const [key, node] = [
        keyOf(property),
        property.type === "ObjectProperty" ? definitionOf(this.home, property.value) : property,
      ];
      if (
        !key ||
        !isIdentifier(key) ||
        key.startsWith("_") ||
        !isFunction(node) ||
        [...this.targets.values()].includes(node)
      )
        continue;
      const form =
        node.type === "ObjectMethod" && node.kind !== "method" ? (`${node.kind}ter` as Form) : "method";
      methods.push(
        this.callable({ module, name: `${name}.${key}` }, form, this.home, node, keyOfRef(callable.ref)),
      );
      this.targets.set(methods[methods.length - 1], node);
    }
    if (methods.length > 0)
      knownClasses[keyOfRef(callable.ref)] = {
        name: lastName(name),
        makers: [withListeners(callable)],
        methods,
      };
  }

  private prototypesOf(proto: Dynamic): object[] {
    return proto && definitionOfValue(proto.constructor)
      ? [proto, ...this.prototypesOf(Object.getPrototypeOf(proto))]
      : [];
  }

  /** Lists a class. Its members are described later, as their types may name it. */
  private classKey(value: Dynamic): string {
    const known = this.classKeys.get(value);
    if (known) return known;
    const { source, node } = definitionOfValue(value) as Definition;
    const ref = referenceTo(value) ?? {
      module: moduleKey(source.path),
      name: nameOf(source, node) || "Object",
    };
    const key = keyOfRef(ref);
    this.classKeys.set(value, key);
    knownClasses[key] = { name: lastName(ref.name), makers: [], methods: [] };
    this.unfinished.push(() => this.describeClass(value, ref, knownClasses[key]));
    return key;
  }

  private describeClass(value: Dynamic, ref: Ref, described: Class): void {
    const maker = this.constructorOf(value, ref);
    if (maker) described.makers.unshift(withListeners(maker));
    // A subclass's objects are its base's too, which an abstract class has no others of.
    for (const base of this.prototypesOf(value.prototype).slice(1) as Dynamic[]) {
      const isWanted =
        this.classKeys.has(base.constructor) || definitionOfValue(base.constructor)?.source === this.home;
      if (maker && isWanted) knownClasses[this.classKey(base.constructor)].makers.push(maker);
    }
    const isHome = definitionOfValue(value)?.source === this.home;
    for (const [name, member] of isHome || !referenceTo(value) ? [] : entries(value)) {
      const { source, node } = definitionOfValue(member) ?? {};
      if (source && isFunction(node) && !isHidden(value, name))
        this.functions.push([
          this.callable({ ...ref, name: `${ref.name}.${name}` }, "function", source, node),
          source,
          node,
        ]);
    }
    for (const [name, form, definition, isOwn] of this.membersOf(value)) {
      const fn = definition.node as Fn;
      const method = this.callable(
        { ...ref, name: `${ref.name}.${name}` },
        form,
        definition.source,
        fn,
        keyOfRef(ref),
      );
      [method.private, method.operator] = [
        isHidden(value.prototype, name),
        name === ITERATE ? {} : undefined,
      ];
      if (!method.private && !fn.generator) described.methods.push(method);
      if (isHome && isOwn && definition.source === this.home && !isSecluded(fn)) this.targets.set(method, fn);
    }
  }

  /** The methods and accessors of a class's objects, and whether the class itself defines each. */
  private membersOf(value: Dynamic): [string, Form, Definition, boolean][] {
    const found = new Map<string, [string, Form, Definition, boolean]>();
    for (const proto of this.prototypesOf(value.prototype).concat(value.prototype)) {
      const add = (name: string, form: Form, definition: Definition | undefined) => {
        const isNew = definition && isFunction(definition.node) && !found.has(`${name} ${form}`);
        if (isNew) found.set(`${name} ${form}`, [name, form, definition, proto === value.prototype]);
      };
      for (const key of Reflect.ownKeys(proto)) {
        const name =
          key === Symbol.iterator
            ? ITERATE
            : typeof key === "string" && isIdentifier(key)
              ? key
              : "constructor";
        const { value: method, get, set } = Object.getOwnPropertyDescriptor(proto, key) ?? {};
        if (name === "constructor") continue;
        add(name, "method", definitionOfValue(method));
        add(name, "getter", definitionOfValue(get));
        add(name, "setter", definitionOfValue(set));
      }
      const node = definitionOfValue((proto as Dynamic).constructor)?.node;
      for (const field of isClass(node) ? node.body.body : []) {
        const isMethod =
          field.type === "ClassProperty" && !field.static && isFunction(field.value) && !isSecluded(field);
        if (isMethod) add(keyOf(field) ?? "", "method", definitionOfNode(field.value as Node));
      }
    }
    return [...found.values()];
  }

  private constructorOf(value: Dynamic, ref: Ref): Callable | undefined {
    const own = definitionOfValue(value);
    if (!own || !referenceTo(value) || ("abstract" in own.node && own.node.abstract)) return undefined;
    for (
      let type = value, definition: Definition | undefined = own;
      definition;
      definition = definitionOfValue(type)
    ) {
      const { source, node } = definition;
      const fn = isClass(node)
        ? node.body.body.find((m) => m.type === "ClassMethod" && m.kind === "constructor")
        : node;
      type = Object.getPrototypeOf(type);
      if (!isFunction(fn)) continue;
      if (isSecluded(fn)) return undefined;
      const maker = { ...this.callable(ref, "constructor", source, fn), alias: `${ref.name}.constructor` };
      if (definition === own && source === this.home) this.targets.set(maker, fn);
      return maker;
    }
    return { name: ref.name, ref, form: "constructor" };
  }

  /** Lists a function among the makers of the class whose objects it returns. */
  private noteMaker(callable: Callable, source: Source, fn: Fn): void {
    const written = writtenResult(source, fn);
    const made = returnsOf(fn).map((node) => definitionOf(source, node));
    const isNew = made.length > 0 && made.every((node) => node.type === "NewExpression");
    const name =
      written?.type === "TSTypeReference"
        ? written.typeName
        : !written && isNew && (made[0] as t.NewExpression).callee;
    const count = this.unfinished.length;
    const key = name && this.classNamed(source, name)?.class;
    for (let i = count; i < this.unfinished.length; i++) this.unfinished[i]();
    if (key) knownClasses[key].makers.push(callable);
  }

  private classNamed(source: Source, name: Node): Type | undefined {
    const declaration = name.type === "Identifier" && declaredIn(source.program).get(name.name);
    const [, node] = follow(
      source,
      declaration && declaration.type !== "ImportDeclaration" && declaration.type !== "VariableDeclarator"
        ? declaration
        : name,
    );
    const definition = definitionOfNode(node);
    const exported = () =>
      [...this.copy.modules.keys()].filter((file) => file === definition?.source.path).flatMap(exportsOf);
    const value =
      definition &&
      (classValues.get(definition) ?? exported().find(([, v]) => definitionOfValue(v) === definition)?.[1]);
    return value && isConstructor(value, definition)
      ? { k: "object", class: this.classKey(value) }
      : undefined;
  }

  /** The exported class whose objects have all of some members, one of them a method. */
  private classWithMembers(names: string[]): Type | undefined {
    for (const [, value] of exportsOf(this.copy.home) as [string, Dynamic][]) {
      const definition = definitionOfValue(value);
      if (!definition || !isConstructor(value, definition)) continue;
      const hasField = (name: string) =>
        definition.source.text.includes(`this.${name} =`) || definition.source.text.includes(`this.${name}=`);
      const isMember = (name: string) => name in value.prototype && !(name in Object.prototype);
      const paramNames = isClass(definition.node)
        ? textOf(definition.source, definition.node).match(/constructor\s*\(([^)]*)/)?.[1]
        : "";
      const isOptions = /opt|conf|\{/i.test(paramNames ?? "opt");
      const fits =
        names.every((name) => isMember(name) || hasField(name)) &&
        (names.some(isMember) || (names.length > 0 && !isOptions && isClass(definition.node)));
      if (fits) return { k: "object", class: this.classKey(value) };
    }
    return undefined;
  }
}

/** Says which function each mark counts as part of: 0 for code that only the import runs. */
function scopes(targets: Set<Node>, imported: Set<number>): (definition: Definition) => number {
  const scopeOf = ({ node, source, site, outer }: Definition): number => {
    if (targets.has(node)) return lineOf(node);
    const around = outer && scopeOf(outer);
    const isNamed = nameOf(source, node) !== "";
    if (!around && !isNamed && imported.has(site)) return 0;
    return around && !isNamed ? around : lineOf(node);
  };
  return scopeOf;
}

export function describeModule(copy: Copy, imported: Set<number>, evidence: string[]): object {
  clock.isLocal = filesRead().some((file) => LOCAL_TIME.test(fs.readFileSync(file, "utf8")));
  const passed = new Set(imported);
  const describer = new Describer(
    copy,
    evidence.map((file) => fs.readFileSync(file, "utf8")),
  );
  describer.describe();
  // Without a maker, the methods of a class that is not exported are reached only through other functions.
  const isReachable = ({ receiver, ref }: Callable) =>
    !receiver ||
    knownClasses[receiver].makers.length > 0 ||
    exportsOf(copy.home).some(([name]) => ref.name.startsWith(`${name}.`));
  const targets = [...describer.targets].filter(([callable]) => isReachable(callable));
  const nodes = new Set<Node>(targets.map(([, node]) => node));
  const scopeOf = scopes(nodes, passed);
  const listed = <T>(all: [T, Definition][], markOf: (item: T) => number) =>
    all.flatMap(([item, definition]) => {
      const scope = scopeOf(definition);
      return scope && (nodes.has(definition.node) || !passed.has(markOf(item))) ? [{ ...item, scope }] : [];
    });
  return {
    targets: targets.map(([callable]) => callable).sort((a, b) => (a.line ?? 0) - (b.line ?? 0)),
    classes: knownClasses,
    marks: listed(marks, (mark) => mark.id),
    mutants: listed(mutants, (mutant) => mutant.mark),
  };
}
