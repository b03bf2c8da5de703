"""Example values that satisfy the limits on a validated field, such as Field(ge=1, max_length=8)."""

from __future__ import annotations

import ast
import math
from typing import Any

from ..literals import Json, scalar
from . import shapes, syntax
from .objects import MISSING, is_a, peek

_NAMES = syntax.words("gt ge lt le multiple_of min_length max_length pattern regex")
_MAX_TEXT = 300


def limits_in(holders: list[Any]) -> dict[str, Any]:
    """Gather the limits from Field calls in syntax and from live constraint objects."""
    found: dict[str, Any] = {}
    for holder in holders:
        if is_a(holder, ast.AST):
            for keyword in getattr(holder, "keywords", ()):
                if keyword.arg in _NAMES and isinstance(keyword.value, ast.Constant):
                    found[keyword.arg] = keyword.value.value
            continue
        nested = peek(holder, "metadata")
        if type(nested) is list:
            found.update(limits_in(nested))
        for name in _NAMES:
            value = peek(holder, name)
            if value is not MISSING and type(value).__name__ in ("int", "float", "Decimal", "str", "Pattern"):
                found[name] = value
    return found


def patterns_in(holders: list[Any]) -> list[tuple[str | bytes, int]]:
    """List the regular expressions among the limits, with their flags."""
    found = [one for name, one in limits_in(holders).items() if name in ("pattern", "regex") and one]
    return [(getattr(one, "pattern", one), getattr(one, "flags", 0)) for one in found]


def constrain(shape: Json, holders: list[Any]) -> Json:
    """Add examples that lie inside the limits and on their edges."""
    limits = limits_in(holders) if holders else {}
    if not limits:
        return shape
    if shape["k"] == "union":
        return {**shape, "elems": [constrain(one, holders) for one in shape["elems"]]}
    values: list[Json | None] = []
    if shape["k"] in ("int", "float", "decimal"):
        numbers = _numbers(limits, whole=shape["k"] == "int")
        values = [{"k": shape["k"], "v": repr(one)} for one in numbers]
    elif shape["k"] == "str" and "pattern" not in limits and "regex" not in limits:
        low, high = limits.get("min_length", 1), limits.get("max_length", _MAX_TEXT + 1)
        sizes = [size for size in (max(low, min(high, 5)), low, high) if size <= _MAX_TEXT]
        values = [scalar(("abcdefghij" * 30)[:size]) for size in sizes]
    spelled = shapes.distinct([one for one in values if one] + shape.get("values", []))
    return {**shape, "values": spelled} if spelled else shape


def _numbers(limits: dict[str, Any], *, whole: bool) -> list[float]:
    bounds = {name: float(limits[name]) for name in _NAMES[:5] if name in limits}
    bounds = {name: bound for name, bound in bounds.items() if math.isfinite(bound)}
    step = bounds.get("multiple_of") or 1
    low = bounds.get("ge", bounds["gt"] + step if "gt" in bounds else None)
    high = bounds.get("le", bounds["lt"] - step if "lt" in bounds else None)
    edges = [bounds[name] for name in ("gt", "ge", "lt", "le") if name in bounds]
    tries = [low, high, sum(edges) / len(edges) if edges else None, step]
    if whole or "multiple_of" in bounds:
        tries = [None if one is None else math.ceil(one / step) * step for one in tries]
    return [
        int(one) if whole else float(one)
        for one in tries
        if one is not None
        and bounds.get("gt", -math.inf) < one < bounds.get("lt", math.inf)
        and bounds.get("ge", -math.inf) <= one <= bounds.get("le", math.inf)
    ]
