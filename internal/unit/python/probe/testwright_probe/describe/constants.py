"""The literals and regular expressions that a function, and whatever it calls, works with."""

from __future__ import annotations

import ast
import re
from enum import Enum
from itertools import islice
from typing import Any

from ..literals import Json, literal, scalar
from . import shapes, syntax
from .limits import patterns_in
from .objects import MISSING, dotted, is_a
from .sources import Function
from .usage import Usage

MAX_CONSTANTS, MAX_PATTERNS = 120, 40
_MAX_FUNCTIONS, _MAX_TABLE, _MAX_TEXT = 24, 60, 200
_MESSAGES = frozenset(syntax.words("debug info warning warn error exception critical log print"))
_MATCHERS = frozenset(
    f"re.{name}" for name in syntax.words("compile match search fullmatch findall finditer sub subn split")
)


class _Found:
    """What one body holds. Literals come before the members of tables, which can be many."""

    def __init__(self) -> None:
        self.literals: list[Json] = []
        self.members: list[Json] = []
        self.patterns: list[tuple[str | bytes, int]] = []


class Constants:
    """Scans each body once."""

    def __init__(self, usage: Usage) -> None:
        self.usage = usage
        self._found: dict[Function, _Found] = {}
        self._tables: dict[int, tuple[object, _Found]] = {}

    def of(self, functions: list[Function]) -> tuple[list[Json], list[str]]:
        """Return the constants and patterns of these functions and their callees, the nearest first."""
        queue = list(functions)
        for function in queue:
            for callee in self.usage.read(function).callees:
                if len(queue) < _MAX_FUNCTIONS and callee not in queue:
                    queue.append(callee)
        found = [self._scan(function) for function in queue]
        values = found[0].literals + found[0].members[:_MAX_TABLE] if found else []
        values += [value for one in found[1:] for value in one.literals]
        values += [value for one in found for value in one.members[:MAX_CONSTANTS]]
        patterns = list(dict.fromkeys(pattern for one in found for pattern in one.patterns))[:MAX_PATTERNS]
        spelled: list[str | None] = []
        if patterns:
            from ..regexes import to_re2

            spelled = [to_re2(*pattern) for pattern in patterns]
        return shapes.distinct(values)[:MAX_CONSTANTS], list(dict.fromkeys(filter(None, spelled)))

    def _scan(self, function: Function) -> _Found:
        found = self._found.get(function)
        if found is None:
            found = self._found[function] = _Found()
            found.patterns += [one for field in function.parameters for one in patterns_in(field.limits)]
            body: Any = function.node.body if function.node else []
            stack: list[Any] = list(reversed(body)) if isinstance(body, list) else [body]
            code = function.live.__code__ if function.live else None
            local = {*code.co_varnames, *code.co_cellvars} - {function.receiver} if code else set()
            while stack:
                stack += reversed(self._visit(stack.pop(), function, local, found))
        return found

    def _visit(self, node: ast.AST, function: Function, local: set[str], found: _Found) -> list[Any]:
        """Take what the node itself holds, and return the nodes to visit next."""
        if isinstance(node, ast.Constant):
            _add(node.value, found.literals)
            return []
        if isinstance(node, (ast.Name, ast.Attribute)):
            root = node
            while isinstance(root, ast.Attribute) and isinstance(root.value, (ast.Name, ast.Attribute)):
                root = root.value
            obj = function.resolve(node) if isinstance(root, ast.Name) and root.id not in local else MISSING
            if obj is MISSING or callable(obj):
                return [node.value] if isinstance(node, ast.Attribute) else []
            if syntax.last_name(node).startswith("__"):
                return []
            table = self._table(obj)
            (found.literals if len(table.members) == 1 else found.members).extend(table.members)
            found.patterns += table.patterns
            return []
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
            number = getattr(node.operand, "value", None)
            if isinstance(number, (int, float)):
                _add(-number, found.literals)
                return []
        if isinstance(node, ast.Raise) or (
            isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        ):
            return []
        if isinstance(node, (ast.Assert, ast.AnnAssign)):
            return list(filter(None, [node.test if isinstance(node, ast.Assert) else node.value]))
        if isinstance(node, ast.Expr) and syntax.last_name(node.value) in _MESSAGES:
            return []
        if isinstance(node, ast.Call) and node.args and dotted(function.resolve(node.func)) in _MATCHERS:
            first = node.args[0]
            pattern = first.value if isinstance(first, ast.Constant) else function.resolve(first)
            if type(pattern) is str or type(pattern) is bytes:
                found.patterns.append((pattern, _flags(node, function)))
                return list(node.args[1:])
        if isinstance(node, ast.Call) and syntax.last_name(node) in ("Decimal", "date", "timedelta"):
            _add(_constructed(node, function), found.literals)
        return [child for child in ast.iter_child_nodes(node) if child._fields]

    def _table(self, obj: Any) -> _Found:
        known = self._tables.get(id(obj))
        if known is None:
            known = self._tables[id(obj)] = (obj, _Found())
            _flatten(obj, known[1])
        return known[1]


def _add(obj: object, values: list[Json]) -> None:
    value = literal(obj) if is_a(obj, Enum) and type(obj) is not re.RegexFlag else scalar(obj)
    if (
        value is not None
        and value["k"] not in ("none", "bool", "path")
        and len(value.get("v", "")) <= _MAX_TEXT
    ):
        values.append(value)


def _flatten(table: Any, found: _Found) -> None:
    """Take a table's members level by level, so that its keys come before what they map to."""
    queue = [table]
    for obj in queue:
        cls = type(obj)
        if len(queue) > MAX_CONSTANTS * 4 and cls in (dict, list, tuple, set, frozenset):
            continue
        if cls is re.Pattern:
            found.patterns.append((obj.pattern, obj.flags))
        elif is_a(obj, dict):
            queue += [*islice(dict.keys(obj), _MAX_TABLE), *islice(dict.values(obj), _MAX_TABLE)]
        elif is_a(obj, list) or is_a(obj, tuple):
            queue += islice((list if is_a(obj, list) else tuple).__iter__(obj), _MAX_TABLE)
        elif cls is set or cls is frozenset:
            queue += sorted((one for one in obj if type(one) in (str, int, bytes)), key=repr)[:_MAX_TABLE]
        elif type(obj) is str and obj.startswith(("(?", "^")) and len(obj) > 3:
            found.patterns.append((obj, 0))
        else:
            _add(obj, found.members)


def _flags(call: ast.Call, function: Function) -> int:
    flags = 0
    for arg in [*call.args[1:], *(one.value for one in call.keywords)]:
        for node in ast.walk(arg):
            obj = function.resolve(node) if isinstance(node, (ast.Name, ast.Attribute)) else None
            flags |= int(obj) if type(obj) is re.RegexFlag else 0
    return flags


def _constructed(call: ast.Call, function: Function) -> object:
    """Return the value of Decimal("0.5") and its like, or None."""
    maker = function.resolve(call.func)
    if dotted(maker) not in ("decimal.Decimal", "datetime.date", "datetime.timedelta"):
        return None
    try:
        keywords = {one.arg or "": ast.literal_eval(one.value) for one in call.keywords}
        return maker(*map(ast.literal_eval, call.args), **keywords)
    except (ValueError, TypeError, ArithmeticError):
        return None
