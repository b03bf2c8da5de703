// Rewrites expressions into calls of the run time. Each still gives its real value. An operand is
// put in a box, which carries its term beside it.

import type * as t from "@babel/types";
import { bare, dotted, isCall, isClass, isFunction, isMember, keyOf, type Node, textOf } from "../ast";
import { APART, EQUAL, FALSE, TRUE } from "../model";
import { condition, isComparison, isOrdering, operand, quoted, relation } from "./phrases";
import { Rewriter, said } from "./rewriter";
import { RT } from "./sites";

/** What a mutant puts in the place of an operator or a method. "" leaves the method out. */
const OTHER = new Map(
  `+:- -:+ *:/ /:* %:* **:* &:| |:& ^:& <<:>> >>:<< >>>:>> <:<= <=:< >:>= >=:>
  toUpperCase:toLowerCase toLowerCase:toUpperCase startsWith:endsWith endsWith:startsWith some:every
  every:some min:max max:min floor:ceil ceil:floor round:floor trimStart:trimEnd trimEnd:trimStart
  padStart:padEnd padEnd:padStart trim: slice: substring: substr: filter: sort: reverse: charAt: replace:`
    .split(/\s+/)
    .map((pair) => pair.split(":") as [string, string]),
);

type Member = t.MemberExpression | t.OptionalMemberExpression;
type Invocation = t.CallExpression | t.OptionalCallExpression;

/** Whether only the language itself can reach a member. */
const isSealed = (node: Member) => node.object.type === "Super" || node.property.type === "PrivateName";

export abstract class Expressions extends Rewriter {
  /** The parts of optional chains that have been evaluated, and wait in the run time. */
  private readonly held = new Set<Node>();

  abstract pattern(node: Node): string;

  box(node: Node): string {
    return `${RT}.box(${this.value(node)})`;
  }

  value(wrapped: Node): string {
    const node = bare(wrapped);
    if (this.held.has(node)) return `${RT}.take()`;
    if (isFunction(node) || isClass(node)) return this.visit(node, "", node);
    const variable = this.variable(node);
    if (variable) return `${RT}.read(${this.slot(variable)}, ${variable})`;
    switch (node.type) {
      case "NumericLiteral":
        return this.constant(node, node.value + 1);
      case "StringLiteral":
        return this.constant(node, node.value === "" ? "x" : "");
      case "BooleanLiteral":
        return this.constant(node, !node.value);
      case "TemplateLiteral":
        return this.template(node);
      case "BinaryExpression":
        if (node.left.type === "PrivateName") return this.copy(node);
        return this.binary(node, node.operator, this.box(node.left), node.right);
      case "LogicalExpression":
        return this.logical(node, node.operator, node.left, () => this.value(node.right));
      case "UnaryExpression":
        return this.unary(node);
      case "ConditionalExpression": {
        const [site, test] = this.branch(node, node.test);
        const arm = (outcome: number, part: Node) => this.past(site + outcome, () => this.value(part));
        return `(${test} ? ${arm(TRUE, node.consequent)} : ${arm(FALSE, node.alternate)})`;
      }
      case "AssignmentExpression":
        return this.assignment(node);
      case "UpdateExpression": {
        const name = this.variable(bare(node.argument));
        if (!name) return this.copy(node, (part) => this.pattern(part));
        const before = this.box(node.argument);
        return `${RT}.bump(${this.slot(name)}, ${before}, ${textOf(this.source, node)}, ${name})`;
      }
      case "MemberExpression":
      case "OptionalMemberExpression":
      case "CallExpression":
      case "OptionalCallExpression":
        return this.chain(node);
      case "NewExpression": {
        const site = this.site(node, { text: quoted(this.source, node.callee) });
        return `${RT}.make(${site}, ${this.value(node.callee)}, ${this.arguments(node.arguments)})`;
      }
      case "ArrayExpression":
        if (node.elements.includes(null)) return this.copy(node);
        return `${RT}.array(${this.arguments(node.elements as Node[])})`;
      case "ObjectExpression":
        return `${RT}.object(${this.copy(node, (property) => this.property(property))})`;
      case "TaggedTemplateExpression":
        return this.copy(node, (part, key) => (key === "tag" ? this.pattern(part) : this.copy(part)));
      case "SequenceExpression":
        return `(${this.copy(node)})`;
      default:
        return this.copy(node);
    }
  }

  /** The text of a variable, or of a private field of this, which is treated as one. */
  private variable(node: Node): string {
    if (node.type === "Identifier") return node.name === "undefined" ? "" : node.name;
    const isField =
      node.type === "MemberExpression" && isSealed(node) && node.object.type === "ThisExpression";
    return isField ? dotted(node) : "";
  }

  private past(mark: number, work: () => string): string {
    return this.within({ under: mark, reach: mark }, work);
  }

  private constant(node: Node, other: unknown): string {
    const site = this.site(node, { other });
    this.mutant(site, node, `${quoted(this.source, node)} becomes ${JSON.stringify(other)}`);
    return `${RT}.constant(${site}, ${textOf(this.source, node)})`;
  }

  private template(node: t.TemplateLiteral): string {
    const parts = node.quasis.flatMap((quasi, i) => [
      `${RT}.fixed(${JSON.stringify(quasi.value.cooked)})`,
      ...(i < node.expressions.length ? [`${RT}.spell(${this.box(node.expressions[i])})`] : []),
    ]);
    return `${RT}.join([${parts.join(", ")}])`;
  }

  private property(node: Node): string {
    const name = keyOf(node);
    if (node.type === "SpreadElement") return `...${RT}.offer(${this.box(node.argument)})`;
    if (
      node.type !== "ObjectProperty" ||
      name === undefined ||
      isFunction(node.value) ||
      isClass(node.value)
    ) {
      return this.visit(node, "", node);
    }
    return `${JSON.stringify(name)}: ${RT}.offer(${this.box(node.value)}, ${JSON.stringify(name)})`;
  }

  /** Rewrites the test of an if, a loop or a conditional, and gives its site too. */
  branch(node: Node, test: Node, loop = false): [number, string] {
    const site = this.site(node, { test });
    const text = this.within({ test: site, inLoopHead: loop }, () => this.condition(test));
    for (const outcome of [TRUE, FALSE]) {
      this.mark(site + outcome, "branch", node, {
        text: condition(this.source, test, outcome === TRUE),
        loop,
      });
    }
    return [site, `${RT}.branch(${site}, ${text})`];
  }

  /** Rewrites an expression whose truth decides something. */
  private condition(wrapped: Node): string {
    const node = bare(wrapped);
    if (node.type === "LogicalExpression" && node.operator !== "??") {
      return this.logical(node, node.operator, node.left, () => this.condition(node.right));
    }
    if (node.type === "UnaryExpression" && node.operator === "!") return `!${this.condition(node.argument)}`;
    if (node.type === "BinaryExpression" && isComparison(node.operator)) return this.value(node);
    const [site, text] = [this.site(node), this.box(node)];
    this.outcomes(site, node);
    return `${RT}.test(${site}, ${text})`;
  }

  private outcomes(site: number, node: Node, about?: string, holdsIfTrue?: boolean): void {
    for (const holds of [true, false]) {
      const phrase = said(condition(this.source, node, holds));
      this.mark(site + Number(holds), "condition", node, { ...phrase, about, holds: holds === holdsIfTrue });
      this.mutant(site + 2 + Number(holds), node, `${quoted(this.source, node)} is always ${holds}`);
    }
  }

  private logical(node: Node, op: string, left: Node, right: () => string): string {
    const site = this.site(node, { op });
    const first = op === "??" ? this.isAbsent(left, this.box(left)) : this.condition(left);
    const text =
      op === "??" ? `${operand(this.source, left)} == null` : condition(this.source, left, op === "&&");
    this.mark(site + TRUE, "branch", node, { text });
    this.mutant(site, node, `${op} becomes ${op === "&&" ? "||" : "&&"} in ${quoted(this.source, node)}`);
    return `(${RT}.goesOn(${site}, ${RT}.box(${first})) ? ${this.past(site + TRUE, right)} : ${RT}.take())`;
  }

  /** Has the run time note whether a box holds null or undefined, and give what it holds. */
  private isAbsent(node: Node, box: string): string {
    const [site, name] = [this.site(node), operand(this.source, node)];
    this.mark(site + TRUE, "condition", node, said(`${name} is missing`));
    this.mark(site + FALSE, "condition", node, said(`${name} is present`));
    return `${RT}.absent(${site}, ${box})`;
  }

  private binary(node: Node, op: string, left: string, right: Node): string {
    const other = OTHER.get(op);
    const site = this.site(node, { op, other });
    const operands = `${site}, ${left}, ${this.box(right)}`;
    const change = `${op} becomes ${other} in ${quoted(this.source, node)}`;
    if (other) this.mutant(site, node, change, isOrdering(op) ? site + EQUAL : 0);
    if (node.type !== "BinaryExpression" || !isComparison(op)) return `${RT}.binary(${operands})`;
    const isConstant = /Literal$/.test(right.type) || /^[A-Z]/.test(dotted(right));
    const about = !isOrdering(op) && isConstant ? quoted(this.source, node.left) : undefined;
    this.outcomes(site, node, about, op[0] === "=");
    if (isOrdering(op)) {
      const apart = op === "<" || op === ">=" ? "is just under" : "is just over";
      this.mark(site + EQUAL, "boundary", node, said(relation(this.source, node.left, "is exactly", right)));
      this.mark(site + APART, "boundary", node, said(relation(this.source, node.left, apart, right)));
    }
    return `${RT}.compare(${operands})`;
  }

  private unary(node: t.UnaryExpression): string {
    const { operator: op, argument } = node;
    if (op === "delete")
      return this.isOptional(bare(argument)) ? textOf(this.source, node) : `delete ${this.pattern(argument)}`;
    if (op === "void" || op === "throw")
      return textOf(this.source, argument) === "0" ? "void 0" : this.copy(node);
    const site = this.site(node, { op });
    if (op === "!" || op === "-")
      this.mutant(site, node, `${op} is dropped from ${quoted(this.source, node)}`);
    // Only typeof may name a variable that does not exist.
    const name = op === "typeof" && bare(argument).type === "Identifier" && dotted(argument);
    const value = op === "!" ? this.condition(argument) : this.value(argument);
    return `${RT}.unary(${site}, ${RT}.box(${name ? `typeof ${name} === "undefined" ? void 0 : ` : ""}${value}))`;
  }

  /** Rewrites what is given to a variable. */
  initial(name: string, value: Node): string {
    // A function takes its name from the variable.
    if (isFunction(bare(value)) || isClass(bare(value))) return this.value(value);
    return `${RT}.write(${this.slot(name)}, ${this.box(value)})`;
  }

  private assignment(node: t.AssignmentExpression): string {
    const [left, op] = [bare(node.left), node.operator.slice(0, -1)];
    const name = this.variable(left);
    const isLogical = op === "&&" || op === "||" || op === "??";
    if (name) {
      const assign = () => `(${name} = ${this.initial(name, node.right)})`;
      if (op === "") return assign();
      if (isLogical) return this.logical(node, op, left, assign);
      const result = this.binary(node, op, this.box(left), node.right);
      return `(${name} = ${RT}.write(${this.slot(name)}, ${RT}.box(${result})))`;
    }
    if (!isMember(left) || isSealed(left) || isLogical) {
      return `(${this.pattern(left)} ${node.operator} ${this.value(node.right)})`;
    }
    const site = this.site(node, { sloppy: this.place.sloppy });
    if (op === "")
      return `${RT}.put(${site}, ${this.box(left.object)}, ${this.key(left)}, ${this.box(node.right)})`;
    const place = this.reference(left);
    const result = this.binary(node, op, `${RT}.held`, node.right);
    return `${RT}.update(${site}, ${RT}.hold(${place}), ${RT}.box(${result}))`;
  }

  private key(node: Member): string {
    return node.computed ? this.box(node.property) : `${RT}.fixed(${JSON.stringify(keyOf(node))})`;
  }

  /** A box that also knows what its value is a member of. */
  private reference(node: Member): string {
    return `${RT}.member(${this.site(node)}, ${this.box(node.object)}, ${this.key(node)})`;
  }

  private arguments(nodes: Node[]): string {
    const boxes = nodes.map((node) =>
      node.type === "SpreadElement" ? `...${RT}.spread(${this.value(node.argument)})` : this.box(node),
    );
    return `[${boxes.join(", ")}]`;
  }

  private isOptional(node: Node): node is t.OptionalMemberExpression | t.OptionalCallExpression {
    return node.type === "OptionalMemberExpression" || node.type === "OptionalCallExpression";
  }

  /** Rewrites a member or a call. The last ?. in it becomes a conditional around all that follows it. */
  private chain(node: Member | Invocation): string {
    for (let link: Node = node; this.isOptional(link); ) {
      const base: Node = bare(isMember(link) ? link.object : link.callee);
      if (this.held.has(base)) break;
      if (link.optional) {
        const isMethod = isCall(link) && isMember(base);
        if (isMethod && (isSealed(base) || this.isOptional(base))) return textOf(this.source, node);
        const test = this.isAbsent(base, isMethod ? this.reference(base) : this.box(base));
        this.held.add(base);
        return `(${RT}.stops(${test}) ? void 0 : ${this.link(node)})`;
      }
      link = base;
    }
    return this.link(node);
  }

  private link(node: Member | Invocation): string {
    if (isMember(node)) return isSealed(node) ? this.pattern(node) : `${RT}.open(${this.reference(node)})`;
    const callee = bare(node.callee);
    if (callee.type === "Import") return `import(${node.arguments.map((arg) => this.value(arg)).join(", ")})`;
    const isSpecial = callee.type === "Super" || dotted(callee) === "eval";
    if (isSpecial || (isMember(callee) && isSealed(callee))) {
      return `${this.pattern(callee)}(...${RT}.pass(${this.arguments(node.arguments)}))`;
    }
    const method = isMember(callee) ? keyOf(callee) : undefined;
    const other = method && /^\w+$/.test(method) ? OTHER.get(method) : undefined;
    const site = this.site(node, { text: quoted(this.source, callee), other });
    if (other !== undefined)
      this.mutant(site, node, other ? `${method} becomes ${other}` : `${method} is not called`);
    const target = this.held.has(callee)
      ? `${RT}.held`
      : isMember(callee)
        ? this.reference(callee)
        : this.box(callee);
    return `${RT}.call(${site}, ${target}, ${this.arguments(node.arguments)})`;
  }
}
