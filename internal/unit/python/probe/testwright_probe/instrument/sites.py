"""Numbers the nodes of a function. A node's number is its site; see Mark in the Go case model."""

from __future__ import annotations

import ast

FALSE, TRUE, EQUAL, APART = range(4)
WIDTH = 4

ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)
_NUMBERED = (ast.stmt, ast.expr, ast.ExceptHandler, ast.comprehension, getattr(ast, "match_case", ast.stmt))


def number(node: ast.AST, next_site: int) -> int:
    """Numbers node and all in it in source order, and returns the next free site."""
    if isinstance(node, _NUMBERED):
        node.__dict__["site"] = next_site
        # A statement has a site for having run and one for its branches; a chain of comparisons
        # has one for each link.
        count = len(node.ops) if isinstance(node, ast.Compare) else 2 if isinstance(node, ast.stmt) else 1
        next_site += WIDTH * count
    for child in ast.iter_child_nodes(node):
        next_site = number(child, next_site)
    return next_site


def site(node: ast.AST) -> int:
    found: int = node.__dict__["site"]
    return found


def branch_site(statement: ast.stmt) -> int:
    return site(statement) + WIDTH


def is_inert(statement: ast.stmt) -> bool:
    """Whether a statement compiles to nothing: a docstring, a declaration or a bare annotation."""
    if isinstance(statement, ast.Expr):
        return isinstance(statement.value, ast.Constant)
    if isinstance(statement, ast.AnnAssign):
        return statement.value is None
    return isinstance(statement, (ast.Global, ast.Nonlocal))


def always_matches(case: ast.match_case) -> bool:
    pattern = case.pattern
    return case.guard is None and isinstance(pattern, ast.MatchAs) and pattern.pattern is None
