"""The version of a function that reports the marks it passes; cover.py is its run time."""

from __future__ import annotations

import ast

from .rewriter import ConditionRewriter, Rewriter, call, changed, load, place, probe_case, statement
from .sites import FALSE, TRUE, always_matches, branch_site, is_inert, site
from .units import Definition, Unit

# One of these can take minutes or gigabytes in a single step, where no counter could stop it.
_EXPLOSIVE = (ast.Mult, ast.Pow, ast.LShift)


class Bounded(Rewriter):
    """Keeps the explosive operators within bounds."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        if not isinstance(node.op, _EXPLOSIVE):
            return self.copy(node)
        return call(node, type(node.op).__name__, self.visit(node.left), self.visit(node.right))

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.stmt:
        if not isinstance(node.op, _EXPLOSIVE) or not isinstance(node.target, ast.Name):
            return self.copy(node)
        value = call(node, type(node.op).__name__, load(node.target), self.visit(node.value), True)
        return ast.Assign([node.target], value, **place(node))


def with_entry(body: list[ast.stmt], entry: list[ast.stmt]) -> list[ast.stmt]:
    """Puts entry at the start of a function's body, after its docstring."""
    start = 1 if is_inert(body[0]) else 0
    return body[:start] + entry + body[start:]


class _Covering(Bounded, ConditionRewriter):
    def block(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        marked = []
        for original in statements:
            if not is_inert(original):
                marked.append(statement(original, "hit", site(original)))
            marked.append(self.visit(original))
        return marked

    def visit_FunctionDef(self, node: Definition) -> Definition:
        return self.copy(node, body=with_entry(self.block(node.body), [statement(node, "tick")]))

    visit_AsyncFunctionDef = visit_FunctionDef

    def _arms(self, node: ast.If | ast.While | ast.For) -> dict[str, list[ast.stmt]]:
        turn = [] if isinstance(node, ast.If) else [statement(node, "tick")]
        return {
            "body": [*turn, statement(node, "hit", branch_site(node) + TRUE), *self.block(node.body)],
            "orelse": [statement(node, "hit", branch_site(node) + FALSE), *self.block(node.orelse)],
        }

    def visit_If(self, node: ast.If | ast.While) -> ast.stmt:
        return changed(node, test=self.condition(node.test), **self._arms(node))

    visit_While = visit_If

    def visit_For(self, node: ast.For) -> ast.stmt:
        return self.copy(node, **self._arms(node))

    visit_AsyncFor = visit_For

    def visit_Assert(self, node: ast.Assert) -> ast.stmt:
        return self.copy(node, test=self.condition(node.test))

    def visit_comprehension(self, node: ast.comprehension) -> ast.comprehension:
        return self.copy(node, ifs=self.filters(node))

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> ast.ExceptHandler:
        return self.copy(node, body=[statement(node, "hit", site(node) + TRUE), *self.block(node.body)])

    def visit_Match(self, node: ast.Match) -> ast.stmt:
        cases = []
        for case in node.cases:
            body = [statement(case.pattern, "hit", site(case) + TRUE), *self.block(case.body)]
            cases.append(changed(case, guard=case.guard and self.condition(case.guard), body=body))
            if not always_matches(case):
                cases.append(probe_case(case.pattern, call(case.pattern, "hit", site(case) + FALSE)))
        return self.copy(node, cases=cases)


def rewrite(unit: Unit) -> Definition:
    node = unit.node
    entry = [statement(node, "hit", unit.base), statement(node, "tick")]
    return changed(node, body=with_entry(_Covering().block(node.body), entry))


def use(unit: Unit) -> None:
    unit.use("cover", rewrite)
