"""The base of the rewriters: copies a tree, calling visit_<Class> where there is one."""

from __future__ import annotations

import ast
from typing import Any, TypeVar

from .sites import WIDTH, site

Node = TypeVar("Node", bound=ast.AST)

_LOAD = ast.Load()
# Annotations are left as they are: they may be kept as text.
_UNTOUCHED = frozenset({"annotation", "returns", "type_params", "ctx", "op", "ops", "pattern"})
_BLOCKS = frozenset({"body", "orelse", "finalbody"})


def place(at: Any) -> dict[str, Any]:
    return {
        "lineno": at.lineno,
        "col_offset": at.col_offset,
        "end_lineno": at.end_lineno,
        "end_col_offset": at.end_col_offset,
    }


def changed(node: Node, **fields: Any) -> Node:
    """Returns a shallow copy of node with other values in some fields."""
    twin = type(node).__new__(type(node))
    twin.__dict__.update(node.__dict__, **fields)
    return twin


def const(at: Any, value: Any) -> ast.expr:
    return ast.Constant(value, **place(at))


def call(at: Any, name: str, *args: Any) -> ast.expr:
    """Calls a run-time helper. An argument that is not a node is a constant."""
    where = place(at)
    nodes = [a if isinstance(a, ast.AST) else ast.Constant(a, **where) for a in args]
    return ast.Call(ast.Name("_tw_" + name, _LOAD, **where), nodes, [], **where)  # type: ignore[arg-type]


def statement(at: Any, name: str, *args: Any) -> ast.stmt:
    return ast.Expr(call(at, name, *args), **place(at))


def not_(node: ast.expr) -> ast.expr:
    return ast.UnaryOp(ast.Not(), node, **place(node))


def load(name: ast.Name) -> ast.Name:
    return changed(name, ctx=_LOAD)


def probe_case(at: Any, guard: ast.expr) -> ast.match_case:
    """A case that never matches, there to evaluate guard (which must be false) when it is tried."""
    return ast.match_case(ast.MatchAs(None, None, **place(at)), guard, [ast.Pass(**place(at))])


class Rewriter:
    """Leaves the original tree as it was, so that one tree serves every version."""

    def visit(self, node: Any) -> Any:
        method = getattr(self, "visit_" + type(node).__name__, None)
        return method(node) if method else self.copy(node)

    def copy(self, node: Node, **given: Any) -> Node:
        """Copies node with its children rewritten, other than the fields that are given."""
        for field in node._fields:
            if field in given or field in _UNTOUCHED:
                continue
            value = getattr(node, field, None)
            if isinstance(value, ast.AST):
                given[field] = self.visit(value)
            elif isinstance(value, list):
                if field in _BLOCKS:
                    given[field] = self.block(value)
                else:
                    given[field] = [self.visit(v) if isinstance(v, ast.AST) else v for v in value]
        return changed(node, **given)

    def block(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        return [self.visit(s) for s in statements]

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return node

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        return node


class ConditionRewriter(Rewriter):
    """Breaks tests into their operands, each with its own site, keeping the order of evaluation."""

    # Prefixes the names of the helpers: test, hold, held, compare and right.
    prefix = ""

    def condition(self, node: ast.expr) -> ast.expr:
        """Rewrites an expression of which only the truth is used."""
        if isinstance(node, ast.BoolOp):
            return changed(node, values=[self.condition(v) for v in node.values])
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            return changed(node, operand=self.condition(node.operand))
        if isinstance(node, ast.Compare):
            return self._chain(node, True)
        if isinstance(node, ast.Constant):
            return node
        return call(node, self.prefix + "test", site(node), self.visit(node))

    def _chain(self, node: ast.Compare, as_condition: bool) -> ast.expr:
        links = []
        left = self.visit(node.left)
        for i, (op, right) in enumerate(zip(node.ops, node.comparators)):
            at = site(node) + i * WIDTH
            name = type(op).__name__
            links.append(call(node, self.prefix + "compare", at, name, left, self.visit(right), as_condition))
            left = call(node, self.prefix + "right")
        return links[0] if len(links) == 1 else ast.BoolOp(ast.And(), links, **place(node))

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        return self._chain(node, False)

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.expr:
        result: ast.expr = self.visit(node.values[-1])
        for value in reversed(node.values[:-1]):
            # A comparison reports itself, and an inner "and" or "or" reports its operands.
            at = 0 if reports_itself(value) else site(value)
            test = call(value, self.prefix + "hold", at, self.visit(value))
            held = call(value, self.prefix + "held")
            arms = (result, held) if isinstance(node.op, ast.And) else (held, result)
            result = ast.IfExp(test, *arms, **place(node))
        return result

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        return self.condition(node) if isinstance(node.op, ast.Not) else self.copy(node)

    def visit_IfExp(self, node: ast.IfExp) -> ast.expr:
        return self.copy(node, test=self.condition(node.test))

    def filters(self, node: ast.comprehension) -> list[ast.expr]:
        return [not_(call(node.iter, "tick")), *map(self.condition, node.ifs)]


def reports_itself(node: ast.expr) -> bool:
    if isinstance(node, ast.UnaryOp):
        return isinstance(node.op, ast.Not)
    return isinstance(node, (ast.Compare, ast.Constant))
