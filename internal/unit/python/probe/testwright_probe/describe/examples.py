"""Calls that people wrote, from doctests, hand-written tests and the package's own code."""

from __future__ import annotations

import ast
import os
import re
import sys
from itertools import islice, product
from typing import Any

from ..literals import Json
from . import docstrings, syntax
from .objects import MISSING, own_attributes
from .sources import Function, imported, parse, read
from .usage import Usage
from .values import Live, ValueReader, is_small

MAX_EXAMPLES = 40
_MAX_ROWS = 24
# Bytes of source to parse, which keeps the time bounded in a large package.
_TEST_BUDGET, _PACKAGE_BUDGET = 300_000, 60_000
# A call that is expected to raise one of these has arguments of the wrong type.
_WRONG_TYPE = ("TypeError", "AttributeError")

Row = dict[str, Any]


class Examples(ValueReader):
    """Collects whole calls for each function, and the known arguments of all calls."""

    def __init__(self, usage: Usage) -> None:
        super().__init__(usage, {})
        self.calls: dict[Function, dict[str, Json]] = {}
        self.arguments: dict[tuple[Function, str], list[Json]] = {}
        self._package = ""
        self._fixtures: dict[str, Json | None] = {}
        self._repeats = 1

    def saw(self, function: Function, call: Json, *, whole: bool) -> None:
        for arg in call.get("args", ()):
            seen = self.arguments.setdefault((function, arg["name"]), [])
            if len(seen) < MAX_EXAMPLES * 2 and is_small(arg["value"]):
                seen.append(arg["value"])
        calls = self.calls.setdefault(function, {})
        if whole and len(calls) < MAX_EXAMPLES and is_small(call):
            calls.setdefault(repr(call), call)

    def gather(self, test_files: list[str], package_files: list[str]) -> None:
        home = self.project.home
        nodes: list[ast.AST] = [home.tree, *home.classes.values(), *home.by_line.values()]
        for node in sorted(nodes, key=lambda one: getattr(one, "lineno", 0)):
            self._doctest(syntax.docstring(node))
        self._files(test_files, _TEST_BUDGET)
        self._module(home.tree, home.namespace, home.package)
        self._files(package_files, _PACKAGE_BUDGET, home.name.split(".")[-1])

    def _doctest(self, doc: str) -> None:
        home = self.project.home
        self.scope, self.namespace, self._package = {}, home.namespace, home.package
        for source, want in docstrings.sessions(doc):
            # Docstrings often use the module's own name without importing it.
            for name in (home.name, home.name.split(".")[0]):
                if name.split(".")[-1] not in home.namespace and name in sys.modules:
                    self.scope.setdefault(name.split(".")[-1], Live(sys.modules[name]))
            if not (want.startswith("Traceback") and any(f"\n{name}" in want for name in _WRONG_TYPE)):
                self._guarded(parse(source).body)

    def _files(self, paths: list[str], budget: int, mention: str = "") -> None:
        home = self.project.home
        own = os.path.abspath(home.namespace.get("__file__") or "")
        for path in sorted(map(os.path.abspath, paths)):
            text = read(path) if path != own and budget > 0 else b""
            if not text or (mention and not _imports(text, mention)):
                continue
            if len(text) <= budget * 2:
                budget -= len(text)
                self._module(parse(text), {}, _package_of(path, own, home.package))

    def _module(self, tree: ast.Module, namespace: dict[str, Any], package: str) -> None:
        self.scope, self.namespace, self._package, self._fixtures = {}, namespace, package, {}
        self._guarded(tree.body)

    def _guarded(self, body: list[ast.stmt]) -> None:
        self._repeats = 1
        with self.project.tolerant():
            self._scope(body)

    def _scope(self, body: list[ast.stmt]) -> None:
        """Read a module or class: first what sets things up, then the functions that use them."""
        self._block(body)
        nested = [one for one in syntax.statements(body) if isinstance(one, (*syntax.DEFS, ast.ClassDef))]
        for node in sorted(nested, key=lambda one: not _sets_up(one)):
            outer = self.scope
            if isinstance(node, ast.ClassDef):
                self.scope = dict(outer)
                self._scope(node.body)
                self.scope = outer
            else:
                self._function(node)

    def _function(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
        outer = self.scope
        args = node.args
        every = [*args.posonlyargs, *args.args, *args.kwonlyargs, args.vararg, args.kwarg]
        parameters = {one.arg: self._fixtures.get(one.arg) for one in every if one}
        tables = [self._rows(one) for one in node.decorator_list if syntax.last_name(one) == "parametrize"]
        for rows in islice(product(*tables), _MAX_ROWS * 2):
            self.scope = {**outer, **parameters, **{name: one for row in rows for name, one in row.items()}}
            self._block(node.body)
            if "fixture" in syntax.decorators(node):
                self._fixtures[node.name] = self._result(node.body)
            elif _sets_up(node):
                outer.update((name, one) for name, one in self.scope.items() if name.startswith("self."))
        self.scope = outer

    def _result(self, body: list[ast.stmt]) -> Json | None:
        for node in body:
            given = getattr(node, "value", None)
            given = (
                given.value if isinstance(given, ast.Yield) else given if type(node) is ast.Return else None
            )
            if given is not None:
                return self.value(given)
        return None

    def _rows(self, decorator: ast.expr) -> list[Row]:
        if not isinstance(decorator, ast.Call) or len(decorator.args) < 2:
            return [{}]
        heading = self.value(decorator.args[0]) or {}
        names = [one.get("v", "") for one in heading.get("items", ())] or heading.get("v", "").split(",")
        names = [name.strip() for name in names if name.strip()]
        single = len(names) == 1 and "items" not in heading
        rows = [dict(zip(names, cells)) for cells in self._table(decorator.args[1], single=single)]
        return rows or [{}]

    def _table(self, node: ast.expr, *, single: bool) -> list[list[Json | None]]:
        """List the rows of a table, keeping those in which only some cells are known."""
        if not isinstance(node, (ast.List, ast.Tuple)):
            table = self.value(node) or {}
            items = table.get("items", []) if table.get("k") != "dict" else []
            return [[one] if single else one.get("items", []) for one in items]
        rows = []
        for row in node.elts[: _MAX_ROWS * 2]:
            if isinstance(row, ast.Call) and syntax.last_name(row) == "param":
                cells = row.args
            else:
                cells = [row] if single else list(getattr(row, "elts", ()))
            if not any(syntax.last_name(cell) in _WRONG_TYPE for cell in cells):
                rows.append([self.value(cell) for cell in cells])
        return rows

    def _block(self, body: list[ast.stmt]) -> None:
        for node in body:
            if isinstance(node, (ast.Import, ast.ImportFrom)):
                self._import(node)
            elif isinstance(node, (*syntax.DEFS, ast.ClassDef)):
                if node.name not in self.namespace:
                    self.scope[node.name] = None
            elif isinstance(node, (ast.Assign, ast.AnnAssign)) and node.value is not None:
                value = self.value(node.value)
                live = self.find(node.value) if value is None or value["k"] == "named" else MISSING
                for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                    self._bind(target, value if live is MISSING else Live(live))
            elif isinstance(node, ast.AugAssign):
                self.value(node.value)
                self._bind(node.target, None)
            elif isinstance(node, ast.For):
                self._loop(node)
            elif not _expects_wrong_type(node):
                for field in ("value", "test"):
                    if getattr(node, field, None) is not None:
                        self.value(getattr(node, field))
                for block in syntax.blocks(node):
                    self._block(block)

    def _loop(self, node: ast.For) -> None:
        targets = node.target.elts if isinstance(node.target, ast.Tuple) else [node.target]
        rows = self._table(node.iter, single=targets[0] is node.target) if targets else []
        rows = rows[: max(1, _MAX_ROWS // self._repeats)] or [[]]
        outer, self._repeats = self._repeats, self._repeats * len(rows)
        for row in rows:
            for i, target in enumerate(targets):
                self._bind(target, row[i] if i < len(row) else None)
            self._block(node.body)
        self._repeats = outer

    def _bind(self, target: ast.expr, value: Json | Live | None) -> None:
        if isinstance(target, ast.Name):
            self.scope[target.id] = value if not isinstance(value, dict) or is_small(value) else None
        elif isinstance(target, ast.Attribute) and syntax.last_name(target.value) == "self":
            self.scope["self." + target.attr] = value
        elif isinstance(target, (ast.Tuple, ast.List)):
            items = value.get("items", []) if isinstance(value, dict) else []
            for i, one in enumerate(target.elts):
                self._bind(one, items[i] if len(items) == len(target.elts) else None)

    def _import(self, node: ast.stmt) -> None:
        """Bind imported names, but only to what is loaded already."""
        for name, module, attribute in imported(node, self._package):
            if module in ("decimal", "datetime", "fractions") and module not in sys.modules:
                __import__(module)
            found = sys.modules.get(module, MISSING)
            if attribute == "*":
                names = [key for key in own_attributes(found) if not key.startswith("_")]
                self.scope.update((key, Live(self.project.attribute(found, key))) for key in names)
            else:
                self.scope[name] = Live(self.project.attribute(found, attribute) if attribute else found)


def _imports(text: bytes, name: str) -> bool:
    """Report, without parsing, whether a file seems to import the module of this short name."""
    word = re.escape(name).encode()
    pattern = rb"\bimport\s+(?:\([^)]*|[^\n]*)\b%b\b|\b%b\s+import\b" % (word, word)
    return name.encode() in text and re.search(pattern, text) is not None


def _sets_up(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> bool:
    return node.name in ("setUp", "setup_method", "setup") or "fixture" in syntax.decorators(node)


def _expects_wrong_type(node: ast.stmt) -> bool:
    managers = [item.context_expr for item in node.items] if isinstance(node, ast.With) else []
    return any(
        isinstance(one, ast.Call) and one.args and syntax.last_name(one.args[0]) in _WRONG_TYPE
        for one in managers
    )


def _package_of(path: str, home_path: str, home_package: str) -> str:
    """Name the package that holds a file, from its place relative to the module under test."""
    parts = home_package.split(".") if home_package else []
    try:
        steps = os.path.relpath(os.path.dirname(path), os.path.dirname(home_path)).split(os.sep)
    except ValueError:  # They are on different drives.
        return ""
    for step in steps:
        parts = parts[:-1] if step == os.pardir else parts if step == os.curdir else [*parts, step]
    return ".".join(parts)
