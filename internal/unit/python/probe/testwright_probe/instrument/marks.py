"""Lists the marks that the covering version of a function can report."""

from __future__ import annotations

import ast
from typing import Any

from . import phrases
from .rewriter import reports_itself
from .sites import APART, EQUAL, FALSE, ORDERINGS, TRUE, WIDTH, always_matches, branch_site, is_inert, site
from .units import Unit


def marks_of(unit: Unit) -> list[dict[str, Any]]:
    phrases.read(unit.filename)
    lister = _Lister(unit.line)
    lister.block(unit.node.body, 0)
    return lister.marks


class _Lister:
    def __init__(self, scope: int) -> None:
        self.scope = scope
        self.marks: list[dict[str, Any]] = []
        self.under = 0
        self.test = 0  # the site of the branch whose test is being listed
        self.in_head = False
        self.loops = 0

    def add(
        self, mark: int, kind: str, at: Any, phrase: phrases.Phrase = ("", ""), loop: bool = False
    ) -> None:
        self.marks.append(
            {
                "id": mark,
                "kind": kind,
                "line": at.lineno,
                "scope": self.scope,
                "text": phrase[0],
                "words": phrase[1],
                "under": self.under,
                "test": self.test,
                "loop": loop or self.in_head,
                "repeats": self.loops > 0,
            }
        )

    def block(self, statements: list[ast.stmt], under: int) -> None:
        for node in statements:
            if is_inert(node):
                continue
            self.under = under
            self.add(site(node), "line", node)
            self.statement(node, under)
            # What follows a guard clause runs only when its test fails.
            link: Any = node
            while isinstance(link, ast.If) and leaves(link.body) and not isinstance(link.test, ast.Constant):
                under = branch_site(link) + FALSE
                link = link.orelse[0] if len(link.orelse) == 1 else None
            if leaves([node]):
                break  # the compiler drops the rest, and coverage tools do not count it

    def repeated(self, body: list[ast.stmt], under: int, is_loop: bool) -> None:
        self.loops += is_loop
        self.block(body, under)
        self.loops -= is_loop

    def statement(self, node: ast.stmt, under: int) -> None:
        at = branch_site(node)
        if isinstance(node, (ast.If, ast.While)):
            loop = isinstance(node, ast.While)
            self.test, self.in_head = at, loop
            self.condition(node.test)
            self.test, self.in_head = 0, False
            if not isinstance(node.test, ast.Constant):
                for outcome in (TRUE, FALSE):
                    text = phrases.condition(node.test, outcome == TRUE)[0]
                    self.add(at + outcome, "branch", node, (text, ""), loop)
                self.repeated(node.body, at + TRUE, loop)
                self.block(node.orelse, at + FALSE)
            else:
                self.repeated(node.body if node.test.value else node.orelse, under, loop)
        elif isinstance(node, (ast.For, ast.AsyncFor)):
            self.expression(node.iter)
            for outcome in (TRUE, FALSE):
                self.add(at + outcome, "branch", node, phrases.loop(node.iter, outcome == TRUE), True)
            self.repeated(node.body, at + TRUE, True)
            self.block(node.orelse, at + FALSE)
        elif isinstance(node, ast.Assert):
            self.condition(node.test)
        elif isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            # An inner function may run long after this one, as a decorator's wrapper does.
            inner = _Lister(min([node.lineno] + [d.lineno for d in node.decorator_list]))
            inner.block(node.body, under)
            self.marks += inner.marks
        elif type(node).__name__ == "Match":
            self.match(node, under)
        else:
            self.compound(node, under)

    def compound(self, node: ast.stmt, under: int) -> None:
        for field, value in ast.iter_fields(node):
            if field in ("body", "orelse", "finalbody"):
                self.block(value, under)
            elif field == "handlers":
                for handler in value:
                    self.under = under
                    self.add(site(handler) + TRUE, "handler", handler, phrases.handler(handler.type))
                    self.block(handler.body, site(handler) + TRUE)
            elif field not in ("annotation", "returns"):
                for child in value if isinstance(value, list) else [value]:
                    if isinstance(child, ast.AST):
                        self.expression(child)

    def match(self, node: Any, under: int) -> None:
        self.expression(node.subject)
        for case in node.cases:
            self.under = under
            if always_matches(case):
                self.block(case.body, under)
                continue
            for outcome in (TRUE, FALSE):
                phrase = phrases.case(node.subject, case, outcome == TRUE)
                self.add(site(case) + outcome, "branch", case.pattern, phrase)
                self.marks[-1].update(about=phrases.source(node.subject), holds=outcome == TRUE)
            if case.guard:
                self.condition(case.guard)
            self.block(case.body, site(case) + TRUE)
            under = site(case) + FALSE

    def condition(self, node: ast.expr) -> None:
        if isinstance(node, ast.BoolOp):
            for value in node.values:
                self.condition(value)
        elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            self.condition(node.operand)
        else:
            self.operand(node)

    def operand(self, node: ast.expr) -> None:
        self.expression(node)
        if not reports_itself(node):
            for outcome in (TRUE, FALSE):
                self.add(site(node) + outcome, "condition", node, phrases.condition(node, outcome == TRUE))

    def expression(self, node: ast.AST) -> None:
        if isinstance(node, ast.BoolOp):
            for value in node.values[:-1]:
                self.operand(value)
            self.expression(node.values[-1])
            return
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            self.condition(node)
            return
        tests = [node.test] if isinstance(node, ast.IfExp) else getattr(node, "ifs", [])
        is_loop = hasattr(node, "generators")
        self.loops += is_loop
        for child in ast.iter_child_nodes(node):
            if child in tests:
                self.condition(child)  # type: ignore[arg-type]
            else:
                self.expression(child)
        self.loops -= is_loop
        if isinstance(node, ast.Compare):
            self.links(node)

    def links(self, node: ast.Compare) -> None:
        for i, (left, op, right) in enumerate(
            zip([node.left, *node.comparators], node.ops, node.comparators)
        ):
            at = site(node) + i * WIDTH
            for outcome in (TRUE, FALSE):
                self.add(
                    at + outcome, "condition", node, phrases.comparison(left, op, right, outcome == TRUE)
                )
            if isinstance(op, (ast.Eq, ast.NotEq, ast.Is, ast.IsNot)) and isinstance(
                right, (ast.Constant, ast.Attribute)
            ):
                for mark, held in zip(self.marks[-2:], (True, False)):
                    mark.update(about=phrases.source(left), holds=held == isinstance(op, (ast.Eq, ast.Is)))
            if isinstance(op, ORDERINGS):
                self.add(at + EQUAL, "boundary", node, phrases.comparison(left, ast.Eq(), right, True))
                self.add(at + APART, "boundary", node, phrases.just_apart(left, op, right))


def leaves(block: list[ast.stmt]) -> bool:
    return isinstance(block[-1], (ast.Return, ast.Raise, ast.Continue, ast.Break))
