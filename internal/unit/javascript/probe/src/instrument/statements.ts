// Rewrites a file so that its functions report the marks that they pass, carry terms, and can have a
// mutant switched on. Types stay in the text, for esbuild to strip.

import type * as t from "@babel/types";
import {
  bare,
  boundBy,
  type Fn,
  isCall,
  isClass,
  isFunction,
  isMember,
  type Node,
  paramsOf,
  type Source,
  start,
  textOf,
} from "../ast";
import { FALSE, TRUE } from "../model";
import { Expressions } from "./expressions";
import { condition, quoted, relation } from "./phrases";
import { said } from "./rewriter";
import { AWAIT, type Definition, RT, sites } from "./sites";
import { changingVariables } from "./state";

/** The places in a node that hold a name or a pattern, and not a value. */
const NAMING = /^(id|label|meta|source|specifiers|param|params)$/;
const INERT = /^(TS(?!ExportAssignment|ModuleDeclaration|ModuleBlock)|Import|Empty|TemplateElement)/;

const leaves = (node: Node): boolean =>
  node.type === "BlockStatement"
    ? node.body.some(leaves)
    : /^(Return|Throw|Break|Continue)Statement$/.test(node.type);

const isStrict = (node: Node) =>
  "directives" in node && node.directives.some((d) => d.value.value === "use strict");

export function instrument(source: Source, isHome: boolean): string {
  const rewriter = new Statements(source, isHome);
  const sloppy = source.program.sourceType === "script" && !isStrict(source.program);
  const text = rewriter.within({ sloppy }, () => rewriter.copy(source.program));
  const changing = changingVariables(source);
  const watch = changing.length > 0 ? `${RT}.watch(() => [${changing.join(", ")}]);` : "";
  return `${text.replace(/^#!/, "//")}\n;${watch}`;
}

class Statements extends Expressions {
  private enclosing?: Definition;

  visit(node: Node, key: string, parent: Node): string {
    if (isFunction(node)) return this.function(node);
    if (isClass(node)) return this.class(node);
    const isName = (key === "key" || key === "property") && !("computed" in parent && parent.computed);
    const isAttribute = parent.type === "JSXAttribute" && node.type === "StringLiteral";
    if (isName || isAttribute || (INERT.test(node.type) && bare(node) === node))
      return textOf(this.source, node);
    if (!this.place.definition) {
      return node.type === "AwaitExpression"
        ? `${AWAIT}(${this.visit(node.argument, "", node)})`
        : this.copy(node);
    }
    if (NAMING.test(key)) return this.pattern(node);
    if (node.type === "BlockStatement") return this.block(node);
    if (node.type === "VariableDeclarator" && node.init) {
      const { id, init } = node;
      const value = id.type === "Identifier" ? this.initial(id.name, init) : `${RT}.offer(${this.box(init)})`;
      return `${this.pattern(id)} = ${value}`;
    }
    return this.value(node);
  }

  /** Rewrites something that is assigned to. */
  pattern(wrapped: Node): string {
    const node = bare(wrapped);
    if (isMember(node)) {
      const object = node.object.type === "Super" ? "super" : `${RT}.same(${this.value(node.object)})`;
      return (
        object + (node.computed ? `[${this.value(node.property)}]` : `.${textOf(this.source, node.property)}`)
      );
    }
    if (node.type === "AssignmentPattern") {
      const [site, left] = [this.site(node), this.pattern(node.left)];
      const name = node.left.type === "Identifier" ? node.left.name : "the argument";
      this.mark(site + TRUE, "branch", node, said(`${name} is left out`));
      const value = this.within({ reach: site + TRUE }, () => this.value(node.right));
      return `${left} = (${RT}.branch(${site}, true), ${value})`;
    }
    if (!/Pattern$|^(RestElement|ObjectProperty|TSParameterProperty)$/.test(node.type)) {
      return isCall(node) ? this.value(node) : textOf(this.source, node);
    }
    return this.copy(node, (part, key) => (key === "key" ? this.visit(part, key, node) : this.pattern(part)));
  }

  private define(node: Fn | t.Class): Definition {
    const site = this.site(node);
    const definition = { node, site, source: this.source, outer: this.enclosing };
    sites[site >> 2].definition = definition;
    return definition;
  }

  private class(node: t.Class): string {
    const { site } = this.define(node);
    return this.within({ definition: undefined, sloppy: false }, () =>
      this.copy(node, (part, key) => {
        const text = this.visit(part, key, node);
        return key === "body" ? `{ static { ${RT}.define(${site}, this); }${text.slice(1)}` : text;
      }),
    );
  }

  private function(node: Fn): string {
    const [definition, outer] = [this.define(node), this.enclosing];
    const { site } = definition;
    const sloppy = this.place.sloppy && !isStrict(node.body);
    const isCallback =
      node.type === "ArrowFunctionExpression" || (node.type === "FunctionExpression" && !node.id);
    const inLoop = isCallback && this.place.definition !== undefined;
    this.enclosing = definition;
    const text = this.within({ definition, sloppy, reach: site, test: 0, inLoopHead: false, inLoop }, () => {
      const { body } = node;
      const head = this.copy(node, undefined, (body.extra?.parenStart as number | undefined) ?? start(body));
      const entry = `${RT}.enter(${site}); ${this.bind(node, paramsOf(node))}`;
      if (body.type === "BlockStatement") {
        const directives = body.directives.map((d) => `${textOf(this.source, d)};`).join("");
        return `${head}{ ${directives} ${entry} ${this.list(body.body)} }`;
      }
      return `${head}{ ${entry} ${this.line(body, (line) => `${line}; return ${this.value(body)};`)} }`;
    });
    this.enclosing = outer;
    return text;
  }

  /** Has the variables of some patterns find their terms. */
  private bind(node: Node, patterns: Node[]): string {
    const bindings = patterns.flatMap((pattern, at) => {
      const whole = pattern.type === "AssignmentPattern" ? pattern.left : pattern;
      const position = isFunction(node) && whole.type === "Identifier" ? at : -1;
      return boundBy(pattern).map(({ name }) => ({ slot: this.slot(name), name, position }));
    });
    if (bindings.length === 0) return "";
    return `${RT}.bind(${this.site(node, { bindings })}, [${bindings.map((b) => b.name).join(", ")}]);`;
  }

  private block(node: Node, entry = ""): string {
    return `{ ${entry} ${this.list(node.type === "BlockStatement" ? node.body : [node])} }`;
  }

  private list(statements: Node[]): string {
    let hasLeft = false;
    return this.within({}, () =>
      statements
        .map((node) => {
          if (node.type === "FunctionDeclaration")
            return this.within({ under: 0 }, () => this.function(node));
          if (hasLeft || INERT.test(node.type)) return `${textOf(this.source, node)};`;
          hasLeft = leaves(node);
          return this.line(node, (line, site) => this.statement(node, line, site));
        })
        .join("\n"),
    );
  }

  private line(node: Node, rewrite: (line: string, site: number) => string): string {
    const site = this.site(node);
    this.mark(site, "line", node);
    this.place.reach = site;
    return rewrite(`${RT}.line(${site})`, site);
  }

  private statement(node: Node, line: string, site: number): string {
    if (node.type !== "ExpressionStatement") return `${line}; ${this.compound(node)};`;
    const text = this.value(node.expression);
    if (isCall(node.expression) && node.expression.callee.type === "Super") {
      return `${line}; ${text};`;
    }
    this.mutant(site, node, `${quoted(this.source, node.expression).slice(0, 60)} is left out`);
    return `if (${line}) (${text});`;
  }

  private compound(node: Node): string {
    switch (node.type) {
      case "IfStatement": {
        const [site, test] = this.branch(node, node.test);
        const arm = (outcome: number, body: Node) =>
          this.within({ under: site + outcome }, () => this.block(body));
        const text = `if (${test}) ${arm(TRUE, node.consequent)}`;
        const otherwise = node.alternate ? ` else ${arm(FALSE, node.alternate)}` : "";
        // What follows a guard clause runs only when its test fails.
        if (leaves(node.consequent)) this.place.under = site + FALSE;
        return text + otherwise;
      }
      case "WhileStatement":
      case "DoWhileStatement":
      case "ForStatement":
        return this.loop(node);
      case "ForOfStatement":
      case "ForInStatement":
        return this.iteration(node);
      case "SwitchStatement":
        return this.switch(node);
      case "TryStatement":
        return this.try(node);
      case "ThrowStatement":
        return `throw ${RT}.thrown(${this.site(node)}, ${this.value(node.argument)})`;
      case "LabeledStatement":
        return `${node.label.name}: ${this.compound(node.body)}`;
      case "VariableDeclaration": {
        const patterns = node.declarations.map((d) => d.id).filter((id) => id.type !== "Identifier");
        return `${this.copy(node)}; ${this.bind(node, patterns)}`;
      }
      default:
        return node.type === "BlockStatement" || isClass(node) ? this.visit(node, "", node) : this.copy(node);
    }
  }

  private loop(node: t.WhileStatement | t.DoWhileStatement | t.ForStatement): string {
    const init = node.type === "ForStatement" && node.init ? this.value(node.init) : "";
    const isEndless = !node.test || /Literal$/.test(node.test.type);
    const [site, test] =
      node.test && !isEndless
        ? this.branch(node, node.test, true)
        : [0, node.test ? textOf(this.source, node.test) : ""];
    const under = site && node.type !== "DoWhileStatement" ? site + TRUE : this.place.under;
    return this.within({ under, inLoop: true }, () => {
      const body = this.block(node.body, `${RT}.tick();`);
      if (node.type === "DoWhileStatement") return `do ${body} while (${test})`;
      return `for (${init}; ${test}; ${node.type === "ForStatement" && node.update ? this.value(node.update) : ""}) ${body}`;
    });
  }

  private iteration(node: t.ForOfStatement | t.ForInStatement): string {
    const word = node.type === "ForOfStatement" ? "of" : "in";
    const [site, name] = [this.site(node, { op: word }), quoted(this.source, node.right)];
    const items = `${RT}.over(${site}, ${this.box(node.right)})`;
    this.mark(site + TRUE, "branch", node, { ...said(`${name} has items`), loop: true });
    this.mark(site + FALSE, "branch", node, { ...said(`${name} is empty`), loop: true });
    const left = node.left.type === "VariableDeclaration" ? this.copy(node.left) : this.pattern(node.left);
    const entry = `${RT}.tick(); ${RT}.branch(${site}, true); ${this.bind(node, [node.left])}`;
    const body = this.within({ under: site + TRUE, inLoop: true }, () => this.block(node.body, entry));
    return `for ${node.type === "ForOfStatement" && node.await ? "await " : ""}(${left} ${word} ${items}) ${body}`;
  }

  private switch(node: t.SwitchStatement): string {
    const site = this.site(node);
    const subject = `${RT}.subject(${site}, ${this.box(node.discriminant)})`;
    const about = quoted(this.source, node.discriminant);
    const cases = node.cases.map((clause) => {
      const at = this.site(clause, { op: "===" });
      let head = `default: ${RT}.branch(${at}, true);`;
      if (clause.test) {
        const { test } = clause;
        const phrase = (holds: boolean) =>
          about === "true"
            ? condition(this.source, test, holds)
            : relation(this.source, node.discriminant, holds ? "===" : "!==", test);
        // A mutant of a label only moves its case to the default.
        const label = /Literal$/.test(test.type)
          ? `${RT}.fixed(${textOf(this.source, test)})`
          : this.box(test);
        head = `case ${RT}.matches(${at}, ${site}, ${label}):`;
        this.mark(at + TRUE, "branch", clause, { ...said(phrase(true)), about, holds: true });
        this.mark(at + FALSE, "condition", clause, { text: phrase(false), about });
      } else {
        this.mark(at + TRUE, "branch", clause, { ...said(`${about} matches no case`), about, holds: true });
      }
      return `${head} ${this.within({ under: at + TRUE }, () => this.list(clause.consequent))}`;
    });
    return `switch (${subject}) { ${cases.join("\n")} }`;
  }

  private try({ block, handler, finalizer }: t.TryStatement): string {
    let text = `try ${this.block(block)}`;
    if (handler) {
      const site = this.site(handler);
      this.mark(site + TRUE, "handler", handler, said("an error is caught"));
      const param = handler.param ? `(${this.pattern(handler.param)})` : "";
      const entry = `${RT}.tick(); ${RT}.branch(${site}, true);`;
      text += ` catch ${param} ${this.within({ under: site + TRUE }, () => this.block(handler.body, entry))}`;
    }
    return finalizer ? `${text} finally ${this.block(finalizer)}` : text;
  }
}
