"""Reads a call's arguments from what a traceback shows. The log's text is parsed, never run."""

from __future__ import annotations

import ast
import sys
from types import ModuleType
from typing import Any

from . import literals

Json = dict[str, Any]

# The classes whose repr is a call that may be made here and now: it runs none of the user's code.
_PLAIN = {
    "Decimal": "decimal",
    "date": "datetime",
    "datetime": "datetime",
    "timedelta": "datetime",
    "float": "builtins",
}


class _Unreadable(Exception):
    pass


def _parse(text: str) -> ast.AST | None:
    for attempt in (text.strip(), text.strip() + " pass"):
        try:
            return ast.parse(attempt)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            pass
    return None


def _value(node: Any, variables: dict[str, str], module: ModuleType) -> Json:
    if isinstance(node, ast.Name) and node.id in variables:
        tree: Any = _parse(variables[node.id])
        if tree is None or len(tree.body) != 1 or not isinstance(tree.body[0], ast.Expr):
            raise _Unreadable
        return _value(tree.body[0].value, {}, module)
    if isinstance(node, ast.Name) and node.id in ("nan", "inf"):
        return {"k": "float", "v": node.id}
    if isinstance(node, (ast.List, ast.Tuple)):
        return {
            "k": type(node).__name__.lower(),
            "items": [_value(item, variables, module) for item in node.elts],
        }
    if isinstance(node, ast.Call):
        return _constructed(node, variables, module)
    try:
        found = literals.literal(ast.literal_eval(node))
    except (ValueError, TypeError, SyntaxError):
        found = None
    if found is None:
        raise _Unreadable
    return found


def _constructed(node: ast.Call, variables: dict[str, str], module: ModuleType) -> Json:
    name = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
    found = None
    if _PLAIN.get(name) in sys.modules:
        try:
            named = {str(k.arg): ast.literal_eval(k.value) for k in node.keywords}
            found = literals.scalar(
                getattr(sys.modules[_PLAIN[name]], name)(*map(ast.literal_eval, node.args), **named)
            )
        except (ValueError, TypeError, ArithmeticError):
            found = None
    elif isinstance(vars(module).get(name), type) and not node.args:
        ref = literals.ref_of(vars(module)[name])
        args = [
            {"name": k.arg, "keyword": True, "value": _value(k.value, variables, module)}
            for k in node.keywords
        ]
        found = ref and {"k": "object", "call": {"fn": ref, "form": "constructor", "args": args}}
    if not found:
        raise _Unreadable
    return found


def _read(pairs: list[tuple[str, Any]], variables: dict[str, str], module: ModuleType) -> list[Json]:
    args = []
    for name, node in pairs:
        try:
            args.append({"name": name, "value": _value(node, variables, module)})
        except _Unreadable:
            continue  # the search supplies it
    return args


def read_calls(request: Json, module: ModuleType) -> list[list[Json]]:
    """The argument lists that the log suggests, the most direct evidence first."""
    params = request.get("params") or []
    names = [p["name"] for p in params if p["passing"] in ("positional", "either")]
    calls = []
    for node in ast.walk(_parse(request.get("caller") or "") or ast.Pass()):
        called = getattr(node, "func", None)
        if isinstance(node, ast.Call) and request["name"].rpartition(".")[2] == getattr(
            called, "attr", getattr(called, "id", "")
        ):
            pairs = [*zip(names, node.args), *((k.arg, k.value) for k in node.keywords if k.arg)]
            calls.append(_read(pairs, request.get("caller_locals") or {}, module))
    shown = [p["name"] for p in params if p["passing"] not in ("rest", "keyword_rest")]
    calls.append(_read([(name, ast.Name(name)) for name in shown], request.get("locals") or {}, module))
    return sorted(filter(None, calls), key=len, reverse=True)
