// Reads TypeScript's types from the syntax. Where one is any, or cannot be worked out, the code's use of
// the value decides.

import type * as t from "@babel/types";
import { definitionOf, dotted, isClass, keyOf, type Node, paramsOf, type Source } from "../ast";
import { exportsOf, lookUp, moduleKey, styles } from "../exports";
import { type Member, str, type Type, type Value } from "../model";
import { declarationAtTop, declared } from "./declarations";
import { Evidence } from "./evidence";
import { literal } from "./literals";
import {
  inferred,
  listOf,
  mapOf,
  NOTHING,
  NULL_TYPE,
  NUMBER,
  ownClasses,
  promiseOf,
  SCALAR,
  STRING,
  simpleType,
  tableOf,
  typeOfKind,
  union,
} from "./shapes";

/** Where a type is written, and what its type parameters stand for. */
export interface Scope {
  source: Source;
  generics: Map<string, (evidence: Evidence) => Type>;
}

export const annotationOf = (node: Node | null | undefined): t.TSType | undefined => {
  const annotation = node && "typeAnnotation" in node ? (node.typeAnnotation as Node | null) : undefined;
  return annotation?.type === "TSTypeAnnotation" ? annotation.typeAnnotation : undefined;
};

/** How often a type may hold itself, and how many parts one may have in all. */
const MOST_NESTED = 3;
const MOST_PARTS = 600;

/** Stands for a type that is nested too deeply, and makes whatever can do without it do so. */
const CUT: Type = { k: "cut" };

const membersOf = (type: Type): Member[] => type.members ?? [];
const optionsOf = (type: Type) => (type.k === "union" ? (type.elems ?? []) : [type]);
const namesIn = (type: Type) =>
  optionsOf(type).flatMap((option) => (option.k === "choice" ? (option.values ?? []) : []));
const record = (members: Member[]): Type => ({ ...tableOf(SCALAR), members, fixed: true });

function keyText(key: Value): string {
  return key.ref ? String(lookUp(key.ref).value) : (key.v ?? "");
}

export class TypeReader {
  /** Whether all that was read was written down in full. */
  isExact = true;
  private readonly open: Node[] = [];
  private parts = 0;

  private guess(evidence: Evidence): Type {
    this.isExact = false;
    return inferred(evidence);
  }

  /** The scope inside something with type parameters. Those that are not given take their constraint. */
  enter(scope: Scope, node: Node, given: ((evidence: Evidence) => Type)[] = []): Scope {
    const list =
      "typeParameters" in node && node.typeParameters?.type === "TSTypeParameterDeclaration"
        ? node.typeParameters.params
        : [];
    const inner = { source: scope.source, generics: new Map(scope.generics) };
    for (const [i, { name, constraint, default: usual }] of list.entries()) {
      const bound = constraint ?? usual;
      // One type parameter must be one type wherever it stands, so a free one is always a number.
      const free = (evidence: Evidence) =>
        evidence.members.size + evidence.tested.size > 0 ? this.guess(evidence) : { k: "int" };
      inner.generics.set(
        name,
        given[i] ??
          (bound ? (evidence) => this.nested(bound, () => this.part(bound, inner, evidence)) : free),
      );
    }
    return inner;
  }

  read(node: Node | undefined, scope: Scope, evidence: Evidence): Type {
    this.parts = 0;
    const type = this.part(node, scope, evidence);
    return type === CUT ? this.guess(evidence) : type;
  }

  private nested(node: Node, work: () => Type): Type {
    const depth = this.open.filter((other) => other === node).length;
    if (depth >= MOST_NESTED || (this.parts > MOST_PARTS && (depth > 0 || this.open.length > 3))) return CUT;
    this.open.push(node);
    const type = work();
    this.open.pop();
    return type;
  }

  private list(item: Type): Type {
    return item === CUT ? { k: "choice", values: [{ k: "list" }] } : listOf(item);
  }

  private part(node: Node | null | undefined, scope: Scope, evidence = new Evidence()): Type {
    this.parts++;
    switch (node?.type) {
      case "TSStringKeyword":
        return typeOfKind("string", evidence) ?? STRING;
      case "TSNumberKeyword":
      case "TSBooleanKeyword":
      case "TSBigIntKeyword":
      case "TSSymbolKeyword":
        return simpleType(node.type.slice(2, -7).toLowerCase()) ?? NUMBER;
      case "TSNullKeyword":
        return NULL_TYPE;
      case "TSUndefinedKeyword":
      case "TSVoidKeyword":
        return NOTHING;
      case "TSNeverKeyword":
        return CUT;
      case "TSObjectKeyword":
        return this.vague("object", evidence);
      case "TSLiteralType":
        return this.literalType(node.literal, scope);
      case "TSParenthesizedType":
      case "TSOptionalType":
        return this.part(node.typeAnnotation, scope, evidence);
      case "TSNamedTupleMember":
        return this.part(node.elementType, scope, evidence);
      case "TSTypePredicate":
        return { k: "bool" };
      case "TSArrayType":
        return this.list(this.part(node.elementType, scope, evidence.item));
      case "TSTupleType": {
        const elems = node.elementTypes
          .filter((e) => e.type !== "TSRestType")
          .map((e) => this.part(e, scope));
        return elems.includes(CUT) ? CUT : { k: "tuple", fixed: true, elems };
      }
      case "TSUnionType": {
        const options = node.types
          .map((option) => this.part(option, scope, evidence))
          .filter((option) => option !== CUT);
        return options.length > 0 ? union(options) : CUT;
      }
      case "TSIntersectionType":
        return node.types.map((option) => this.part(option, scope, evidence)).reduce(intersection);
      case "TSTypeOperator":
        if (node.operator !== "keyof") return this.part(node.typeAnnotation, scope, evidence);
        return this.keysOf(this.part(node.typeAnnotation, scope));
      case "TSTypeQuery":
        return this.valueType(scope.source, node.exprName) ?? this.guess(evidence);
      case "TSIndexedAccessType":
        return (
          this.indexed(this.part(node.objectType, scope), this.part(node.indexType, scope)) ??
          this.guess(evidence)
        );
      case "TSFunctionType":
      case "TSMethodSignature":
        return this.callable(node, scope, evidence);
      case "TSTypeLiteral":
        return this.members(node.members, scope, evidence);
      case "TSMappedType": {
        const keys = this.part(node.typeParameter.constraint, scope);
        const inner = {
          ...scope,
          generics: new Map(scope.generics).set(node.typeParameter.name, () => keys),
        };
        return this.table(keys, this.part(node.typeAnnotation, inner, evidence.item), Boolean(node.optional));
      }
      case "TSTypeReference":
        return this.reference(node.typeName, node.typeParameters?.params ?? [], scope, evidence);
      case "TSExpressionWithTypeArguments":
        return this.reference(node.expression, node.typeParameters?.params ?? [], scope, evidence);
      default:
        return this.guess(evidence);
    }
  }

  /** A type whose kind is written down, and not its parts. */
  private vague(kind: string, evidence: Evidence): Type {
    this.isExact = false;
    return typeOfKind(kind, evidence) ?? inferred(evidence);
  }

  private literalType(node: Node, scope: Scope): Type {
    const value = literal(node);
    if (value || node.type !== "TemplateLiteral") return value ? { k: "choice", values: [value] } : STRING;
    const samples = node.expressions.map((part) => {
      const type = this.part(part, scope);
      return namesIn(type)
        .map(keyText)
        .concat(type.k === "choice" ? [] : type.k === "str" ? ["a", "b"] : ["1", "0", "25"]);
    });
    const spell = (n: number) =>
      node.quasis
        .map((quasi, i) => quasi.value.cooked + (samples[i]?.[n % samples[i].length] ?? ""))
        .join("");
    return { k: "choice", values: [...new Set([0, 1, 2, 3, 4, 5].map(spell))].map(str) };
  }

  private keysOf(type: Type): Type {
    return type.members?.length ? { k: "choice", values: type.members.map(({ name }) => str(name)) } : STRING;
  }

  /** The type of a constant, as if it were written "as const". */
  private valueType(source: Source, name: Node): Type | undefined {
    const typeOf = (node: Node): Type | undefined => {
      const found = definitionOf(source, node);
      if (found.type === "ArrayExpression")
        return listOf(union(found.elements.flatMap((e) => (e && typeOf(e)) ?? [])));
      const members =
        found.type === "ObjectExpression"
          ? found.properties
          : found.type === "TSEnumDeclaration"
            ? found.members
            : undefined;
      const memberOf = (m: Node) => ({
        name: keyOf(m) ?? ("id" in m && m.id ? dotted(m.id) : ""),
        type: (m.type === "ObjectProperty" && typeOf(m.value)) || SCALAR,
      });
      if (members) return record(members.map(memberOf).filter((m) => m.name));
      const value = literal(found);
      return value && { k: "choice", values: [value] };
    };
    const declaration = name.type === "Identifier" && declarationAtTop(source, name.name);
    return declaration ? typeOf(declaration) : undefined;
  }

  private indexed(object: Type, index: Type): Type | undefined {
    if (object.k === "list" || object.k === "tuple") return union(object.elems ?? []);
    const names = namesIn(index).map(keyText);
    const found = optionsOf(object)
      .flatMap(membersOf)
      .filter(({ name }) => names.includes(name));
    return found.length > 0 ? union(found.map(({ type }) => type)) : undefined;
  }

  private callable(node: t.TSFunctionType | t.TSMethodSignature, scope: Scope, evidence: Evidence): Type {
    const result = this.part(annotationOf(node), this.enter(scope, node), evidence.item);
    const params = paramsOf({ params: node.parameters });
    const spelled = (type?: Node) => (type?.type === "TSTypeReference" ? dotted(type.typeName) : type?.type);
    // A function from a type to the same one can hand its argument back, which tells its calls apart.
    const isEcho =
      params.length > 0 &&
      /^(int|str|union)$/.test(result.k) &&
      (spelled(annotationOf(params[0])) === spelled(annotationOf(node)) ||
        scope.generics.has(spelled(annotationOf(node)) ?? ""));
    const canEcho = isEcho && result.k === "int";
    return {
      k: "func",
      arity: String(params.length),
      elems: canEcho ? undefined : [result === CUT ? NOTHING : result],
    };
  }

  private members(nodes: Node[], scope: Scope, evidence: Evidence): Type {
    const members: Member[] = [];
    let rest: Type | undefined;
    for (const node of nodes) {
      if (node.type === "TSCallSignatureDeclaration") return this.vague("function", evidence);
      if (node.type === "TSIndexSignature") rest = this.part(annotationOf(node), scope, evidence.item);
      const name = keyOf(node);
      if (name === undefined || (node.type !== "TSPropertySignature" && node.type !== "TSMethodSignature"))
        continue;
      const isMethod = node.type === "TSMethodSignature" && node.kind === "method";
      const type = this.part(
        isMethod ? node : annotationOf(node),
        scope,
        evidence.members.get(name) ?? new Evidence(name),
      );
      if (type === CUT && !node.optional) return CUT;
      if (type !== CUT && !members.some((m) => m.name === name))
        members.push({ name, type, optional: node.optional ?? false });
    }
    return rest && rest !== CUT ? { ...tableOf(rest), members } : record(members);
  }

  private table(keys: Type, item: Type, optional: boolean): Type {
    if (item === CUT) return record([]);
    if (keys.k === "choice")
      return record(namesIn(keys).map((key) => ({ name: keyText(key), type: item, optional })));
    return {
      k: "dict",
      elems: [keys.k === "str" ? keys : optionsOf(keys)[0].k === "int" ? { k: "int" } : STRING, item],
    };
  }

  private reference(id: Node, args: Node[], scope: Scope, evidence: Evidence): Type {
    const name = dotted(id);
    const generic = scope.generics.get(name);
    if (generic) return generic(evidence);
    const member = id.type === "TSQualifiedName" && declared(scope.source, dotted(id.left));
    if (member && member[1][0].type === "TSEnumDeclaration")
      return this.enumeration(member[0], member[1][0], id.right.name);
    const [source, nodes] = declared(scope.source, name) ?? [];
    if (!source || !nodes)
      return (
        this.builtIn(name, args, scope, evidence) ??
        ownClasses.named(scope.source, id) ??
        this.guess(evidence)
      );
    const [node] = nodes;
    if (node.type === "TSEnumDeclaration") return this.enumeration(source, node);
    if (isClass(node))
      return ownClasses.named(source, node) ?? ownClasses.named(scope.source, id) ?? this.guess(evidence);
    const given = args.map((arg) => (use: Evidence) => this.part(arg, scope, use));
    const inner = this.enter({ source, generics: new Map() }, node, given);
    return this.nested(node, () => {
      if (node.type !== "TSInterfaceDeclaration")
        return this.part(
          node.type === "TSTypeAliasDeclaration" ? node.typeAnnotation : node,
          inner,
          evidence,
        );
      const interfaces = nodes.filter((other) => other.type === "TSInterfaceDeclaration");
      const bases = interfaces
        .flatMap((other) => other.extends ?? [])
        .map((base) => this.part(base, inner, evidence));
      return [
        ...bases,
        this.members(
          interfaces.flatMap((other) => other.body.body),
          inner,
          evidence,
        ),
      ].reduce(intersection);
    });
  }

  /** The members of an enum: by name if a test can import it, and else by value. */
  private enumeration(source: Source, node: t.TSEnumDeclaration, only?: string): Type {
    const module = moduleKey(source.path);
    const isExported = module in styles && exportsOf(source.path).some(([name]) => name === node.id.name);
    let next = 0;
    const values = node.members.flatMap(({ id, initializer }): Value[] => {
      const value = (initializer && literal(initializer)) ?? { k: "int", v: String(next) };
      next = Number(value.v) + 1;
      if (only !== undefined && dotted(id) !== only) return [];
      return [
        isExported && id.type === "Identifier"
          ? { k: "named", ref: { module, name: `${node.id.name}.${id.name}` } }
          : value,
      ];
    });
    return { k: "choice", values };
  }

  private builtIn(name: string, args: Node[], scope: Scope, evidence: Evidence): Type | undefined {
    const arg = (i: number, use?: Evidence) => this.part(args[i], scope, use);
    const whole = (i: number, use?: Evidence) =>
      [arg(i, use)].map((type) => (type === CUT ? NOTHING : type))[0];
    const reshaped = (change: (members: Member[]) => Member[]) => {
      const type = arg(0, evidence);
      return type === CUT
        ? CUT
        : union(
            optionsOf(type).map((option) =>
              option.members ? { ...option, members: change(option.members) } : option,
            ),
          );
    };
    const listed = () => namesIn(arg(1)).map(keyText);
    switch (name.replace(/^Readonly(?=\w)/, "")) {
      case "Array":
      case "array":
      case "ArrayLike":
      case "Iterable":
      case "AsyncIterable":
        return this.list(arg(0, evidence.item));
      case "Set":
        return { k: "set", elems: [whole(0, evidence.item)] };
      case "Map":
        return mapOf(args.length > 0 ? whole(0) : STRING, whole(1, evidence.member("get").item));
      case "Promise":
      case "PromiseLike":
        return promiseOf(whole(0, evidence));
      case "Object":
      case "Record":
        return args.length === 2
          ? this.table(arg(0), arg(1, evidence.item), false)
          : this.vague("object", evidence);
      case "Function":
        return this.vague("function", evidence);
      case "PropertyKey":
        return STRING;
      case "Readonly":
      case "Awaited":
      case "NoInfer":
        return arg(0, evidence);
      case "NonNullable":
        return union(optionsOf(whole(0, evidence)).filter(({ k }) => k !== "none"));
      case "Partial":
      case "Required":
        return reshaped((members) => members.map((m) => ({ ...m, optional: name === "Partial" })));
      case "Pick":
      case "Omit":
        return reshaped((members) => members.filter((m) => listed().includes(m.name) === (name === "Pick")));
      case "Exclude":
      case "Extract": {
        const values = namesIn(arg(0)).filter(
          (value) => listed().includes(keyText(value)) === (name === "Extract"),
        );
        return values.length > 0 ? { k: "choice", values } : undefined;
      }
      default:
        return name === "String" ? typeOfKind("string", evidence) : simpleType(name.toLowerCase());
    }
  }
}

function intersection(a: Type, b: Type): Type {
  if (a === CUT || b === CUT) return CUT;
  if (a.k === "union" && a.elems?.some(({ k }) => k === "dict"))
    return union(a.elems.map((option) => intersection(option, b)));
  if (b.k === "union" && a.k === "dict") return union(optionsOf(b).map((option) => intersection(a, option)));
  // A brand on a primitive exists only for the compiler.
  if (a.k !== "dict" || b.k !== "dict") return a.k === "dict" ? b : a;
  const inherited = membersOf(a).filter(({ name }) => !membersOf(b).some((m) => m.name === name));
  return { ...(a.fixed ? b : a), members: [...inherited, ...membersOf(b)] };
}
