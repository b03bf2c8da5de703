"""Whether a module's names mean the same wherever it runs, as a proof about its code must assume."""

from __future__ import annotations

import ast
import functools
import warnings
from collections import Counter
from collections.abc import Iterator

# With one of these, a module can bind a name without spelling it as a target.
_REFLECTIVE = frozenset({"globals", "vars", "locals", "exec", "__dict__", "modules"})
_LITERAL = (ast.Constant, ast.Tuple, ast.BinOp, ast.UnaryOp, ast.operator, ast.unaryop, ast.Load)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def _bound(node: ast.AST) -> Iterator[str]:
    """The names that a statement may bind in the scope that it is in."""
    if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
        yield node.id
    elif isinstance(node, ast.alias):
        yield node.asname or node.name.partition(".")[0]
    elif isinstance(getattr(node, "name", None), str):
        yield node.__dict__["name"]
    for child in () if isinstance(node, _DEFINITIONS) else ast.iter_child_nodes(node):
        yield from _bound(child)


@functools.cache
def fixed_names(filename: str) -> tuple[frozenset[str], frozenset[str]]:
    """The names that are bound once and unconditionally: to literals, and by definitions or imports."""
    nothing: frozenset[str] = frozenset()
    try:
        with open(filename, "rb") as source, warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse(source.read())
    except (OSError, SyntaxError, ValueError):
        return nothing, nothing
    counts = Counter(_bound(tree))
    for node in ast.walk(tree):
        if isinstance(node, ast.Global):
            counts.update(node.names)
        elif getattr(node, "id", getattr(node, "attr", "")) in _REFLECTIVE or "*" in counts:
            return nothing, nothing
    literal: set[str] = set()
    defined: set[str] = set()
    for statement in tree.body:
        once = {name for name in _bound(statement) if counts[name] == 1}
        if isinstance(statement, (*_DEFINITIONS, ast.Import, ast.ImportFrom)):
            defined |= once
        elif isinstance(statement, (ast.Assign, ast.AnnAssign)) and statement.value is not None:
            parts = list(ast.walk(statement.value))
            if all(isinstance(p, _LITERAL) or getattr(p, "id", "") in literal for p in parts):
                literal |= once
    return frozenset(literal), frozenset(defined)
