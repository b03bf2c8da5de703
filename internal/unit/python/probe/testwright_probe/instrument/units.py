"""Finds the functions to instrument, and swaps their code."""

from __future__ import annotations
import __future__

import ast
import gc
import sys
import warnings
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any, Union

from . import sites

Definition = Union[ast.FunctionDef, ast.AsyncFunctionDef]

# A mark's number is its unit's index in the high bits and its place in the unit in the low ones.
UNIT_SHIFT = 20
# Beyond this many functions of other modules, the rest run uninstrumented.
MOST_FOREIGN_UNITS = 600


class Unit:
    """An outermost function or method, with all that is nested in it."""

    def __init__(self, node: Definition, classes: list[str], filename: str) -> None:
        self.node = node
        self.classes = classes
        self.filename = filename
        self.line = min([node.lineno] + [d.lineno for d in node.decorator_list])
        self.base = 0
        self.functions: list[tuple[FunctionType, CodeType]] = []
        self._versions: dict[str, list[tuple[FunctionType, CodeType]]] = {}

    def use(self, version: str, rewrite: Callable[[Unit], Definition | None]) -> None:
        """Gives the unit's live functions the named version of their code."""
        if version not in self._versions:
            self._versions[version] = self._compile(rewrite(self))
        for function, code in self._versions[version]:
            function.__code__ = code

    def _compile(self, node: Definition | None) -> list[tuple[FunctionType, CodeType]]:
        if node is None or not self.functions:
            return []
        # The classes around it decide name mangling and give super() its cell.
        wrapped: ast.stmt = node
        for name in reversed(self.classes):
            holder = ast.parse(f"class {name}: pass").body[0]
            assert isinstance(holder, ast.ClassDef)
            holder.body = [wrapped]
            wrapped = holder
        flags = self.functions[0][1].co_flags & __future__.annotations.compiler_flag
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                top = compile(ast.Module([wrapped], []), self.filename, "exec", flags, dont_inherit=True)
        except (SyntaxError, RecursionError):
            return []
        found: dict[tuple[str, int], list[CodeType]] = {}
        for code in nested_code(top):
            found.setdefault((code.co_name, code.co_firstlineno), []).append(code)
        swaps = []
        for function, original in self.functions:
            twins = found.get((original.co_name, original.co_firstlineno), [])
            if len(twins) == 1 and twins[0].co_freevars == original.co_freevars:
                swaps.append((function, twins[0]))
        return swaps


def nested_code(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested_code(constant)


def _units_in(node: ast.AST, classes: list[str], filename: str) -> Iterator[Unit]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, (ast.FunctionDef, ast.AsyncFunctionDef)):
            yield Unit(child, classes, filename)
        elif isinstance(child, ast.ClassDef):
            yield from _units_in(child, [*classes, child.name], filename)
        elif not isinstance(child, ast.expr):
            yield from _units_in(child, classes, filename)


def _is_current(function: FunctionType) -> bool:
    """False for the probe's own copy of a standard module that was imported again to be tested."""
    module = sys.modules.get(function.__globals__.get("__name__", ""))
    return type(module) is not ModuleType or vars(module) is function.__globals__


class Index:
    """The units of the module under test, and those of its package that they can call."""

    def __init__(self, filename: str, tree: ast.Module, is_ours: Callable[[str], bool]) -> None:
        self._is_ours = is_ours
        self._live: dict[str, list[FunctionType]] = {}
        for candidate in gc.get_objects():
            if type(candidate) is FunctionType and _is_current(candidate):
                self._live.setdefault(candidate.__code__.co_filename, []).append(candidate)
        self._by_function: dict[FunctionType, Unit] = {}
        self._read = {filename}
        self._seen: set[int] = set()
        self.units: list[Unit] = []
        # Functions of other packages that ours call directly.
        self.neighbours: list[FunctionType] = []
        self.home = self._split(filename, tree)
        for unit in self.home:
            self._admit(unit)

    def unit_of(self, mark: int) -> Unit:
        return self.units[(mark >> UNIT_SHIFT) - 1]

    def follow(self, module: ModuleType) -> None:
        """Admits what the admitted units name, transitively."""
        for value in list(vars(module).values()):
            if callable(value):
                self._reach(value, ())
        for unit in self.units:  # grows as it is walked
            for function, code in unit.functions:
                names = tuple(dict.fromkeys(name for part in nested_code(code) for name in part.co_names))
                for name in names:
                    self._reach(function.__globals__.get(name), names)

    def _reach(self, value: Any, names: tuple[str, ...], depth: int = 0) -> None:
        kind = type(value)
        if kind is ModuleType:
            for name in names if depth < 3 else ():
                self._reach(vars(value).get(name), names, depth + 1)
            return
        if value is None or id(value) in self._seen:
            return
        self._seen.add(id(value))
        parts: list[Any] = []
        if kind is FunctionType:
            self._admit_function(value)
            parts = [*gc.get_referents(*(value.__closure__ or ())), value.__dict__.get("__wrapped__")]
        elif issubclass(kind, type):
            for base in type.mro(value) if value is not type else ():
                members = list(vars(base).values())
                if any(type(m) is FunctionType and self._is_ours(m.__code__.co_filename) for m in members):
                    parts += members
        elif kind in (staticmethod, classmethod):
            parts = [value.__func__]
        elif kind is property:
            parts = [value.fget, value.fset]
        elif kind.__module__ == "functools":
            parts = [getattr(value, name, None) for name in ("__wrapped__", "func")]
        elif kind in (dict, list, tuple):
            parts = [v for v in (value.values() if kind is dict else value) if callable(v)][:200]
        elif kind.__module__ != "builtins":
            parts = [kind]
        for part in parts:
            self._reach(part, (), depth)

    def _admit_function(self, function: FunctionType) -> None:
        filename = function.__code__.co_filename
        if not self._is_ours(filename):
            self.neighbours.append(function)
            return
        if len(self.units) >= len(self.home) + MOST_FOREIGN_UNITS:
            return
        if filename not in self._read:
            self._read.add(filename)
            try:
                with open(filename, "rb") as source, warnings.catch_warnings():
                    warnings.simplefilter("ignore")
                    self._split(filename, ast.parse(source.read()))
            except (OSError, SyntaxError, ValueError):
                return
        unit = self._by_function.get(function)
        if unit is not None and not unit.base:
            self._admit(unit)

    def _admit(self, unit: Unit) -> None:
        self.units.append(unit)
        unit.base = len(self.units) << UNIT_SHIFT
        sites.number(unit.node, unit.base)

    def _split(self, filename: str, tree: ast.Module) -> list[Unit]:
        units = list(_units_in(tree, [], filename))
        by_line = {line: u for u in units for line in range(u.line, (u.node.end_lineno or u.line) + 1)}
        live = sorted(self._live.get(filename, ()), key=lambda f: f.__code__.co_firstlineno)
        for function in live:
            unit = by_line.get(function.__code__.co_firstlineno)
            if unit is not None:
                unit.functions.append((function, function.__code__))
                self._by_function[function] = unit
        return units
