"""Arithmetic: on numbers, dates and durations, and the operators that also apply to text and lists."""

from __future__ import annotations

import operator
from collections.abc import Callable
from enum import Flag
from typing import Any

from .. import cover
from . import formats, text
from .collections import elements, remember
from .state import (
    MaybeTerm,
    Sym,
    Term,
    boolean,
    branch,
    derived,
    drop,
    integer,
    lift,
    now,
    plain,
    received,
    shape_for,
    shape_of,
    sort_of,
    suggest,
    symbolic,
    term,
    term_in,
    undo_of,
    whole,
)
from .terms import DAY, family, term_of

# For each operator: its name in the operator module, and in terms.
_OPERATORS = {
    "Add": ("add", "add"),
    "Sub": ("sub", "sub"),
    "Mult": ("mul", "mul"),
    "Div": ("truediv", "div"),
    "FloorDiv": ("floordiv", "floordiv"),
    "Mod": ("mod", "mod"),
    "Pow": ("pow", "pow"),
    "LShift": ("lshift", "shl"),
    "RShift": ("rshift", "shr"),
    "BitAnd": ("and", "bitand"),
    "BitOr": ("or", "bitor"),
    "BitXor": ("xor", "bitxor"),
    "MatMult": ("matmul", ""),
}
_BOUNDED = {"Mult": cover.multiply, "Pow": cover.power, "LShift": cover.shift}
_UNARY: dict[str, Callable[[Any], Any]] = {
    "USub": operator.neg,
    "UAdd": operator.pos,
    "Invert": operator.invert,
}
_DIVISIONS = ("Div", "FloorDiv", "Mod")
_INVERSES: dict[str, Callable[[Any, Any], Any]] = {
    "Add": operator.sub,
    "Sub": operator.add,
    "Mult": lambda a, b: a / b if a % b else a // b,
}
_SETS = (set, frozenset)
_TIMES = ("date", "datetime", "timedelta")


def _apply(op: str, a: Any, b: Any, in_place: bool) -> Any:
    if op in _BOUNDED:
        return _BOUNDED[op](a, b, in_place)
    return getattr(operator, f"__{'i' if in_place else ''}{_OPERATORS[op][0]}__")(a, b)


def binary(site: int, op: str, a: Any, b: Any, in_place: bool = False) -> Any:
    a, b = lift(a), lift(b)
    va, vb = plain(a), plain(b)
    kinds = family(va), family(vb)
    if kinds[1] == "number" and kinds[0] in ("number", "timedelta") and term_in(b) is not None:
        tb = term_of(b)
        if op in _DIVISIONS and tb is not None:
            branch(site, boolean("eq", tb, integer(0)), vb == 0)
        elif op in ("LShift", "RShift") and tb is not None:
            branch(site, boolean("lt", tb, integer(0)), vb < 0)
    joined = None
    if op == "Add" and type(va) in (list, tuple) and type(vb) is type(va) and (shape_of(va) or shape_of(vb)):
        joined = elements(va) + elements(vb)
    now.pending = ((a, b), {})
    result = _apply(op, va, vb, in_place)
    if joined is not None:
        return remember(result, joined)
    if type(va) in (str, bytes) and type(result) is type(va):
        if op == "Add" and type(vb) is type(va):
            return text.concatenate(a, b)
        return formats.percent(a, b, result) if op == "Mod" else symbolic(result, None)
    if type(result) in (set, frozenset) and not in_place and type(va) in _SETS and type(vb) in _SETS:
        shape_for(result).operands = a, b
    elif op == "BitAnd" and isinstance(va, Flag) and type(vb) is type(va) and not result:
        suggest(site + 1, a, [va | vb])
    if term_in(a) is None and term_in(b) is None:
        if not (kinds[0] and kinds[1]):
            drop()
        return received(result)
    ta, tb = term_of(a), term_of(b)
    if ta is None or tb is None or not family(result):
        drop()
        return received(result)
    if kinds == ("number", "number"):
        found = symbolic(result, _arithmetic(op, ta, tb, result))
        x, other = (a, b) if undo_of(a) or op == "Sub" else (b, a)
        if op in _INVERSES and undo_of(x) and term_in(other) is None:
            # A number read from text is hard on the solver; a hint can often say what it must be.
            return derived(found, x, lambda wanted: _INVERSES[op](wanted, plain(other)))
        return found
    return symbolic(result, _on_times(op, kinds, ta, tb, result))


def _arithmetic(op: str, a: Term, b: Term, result: Any) -> MaybeTerm:
    name = _OPERATORS[op][1]
    if type(result) is bool:
        return boolean("eq", whole(name, a, b), integer(1))
    if type(result).__name__ == "Decimal":
        name = {"floordiv": "truncdiv", "mod": "rem"}.get(name, name)
    if not isinstance(result, int) or op == "Pow":
        drop()  # the reals have no rounding, and a power's type depends on its operands
    is_real = op == "Div" or "real" in (sort_of(a), sort_of(b))
    return term(name, "real" if is_real else "int", a, b)


def _on_times(op: str, kinds: tuple[str, str], a: Term, b: Term, result: Any) -> MaybeTerm:
    drop()
    if not any(kind in _TIMES for kind in kinds) or op not in ("Add", "Sub", "Mult", *_DIVISIONS):
        return None
    a, b = (whole("mul", t, integer(DAY)) if kind == "date" else t for t, kind in zip((a, b), kinds))
    seconds = term(
        _OPERATORS[op][1], "real" if op == "Div" or "real" in (sort_of(a), sort_of(b)) else "int", a, b
    )
    return whole("floordiv", seconds, integer(DAY)) if family(result) == "date" else seconds


def is_whole(x: Any) -> bool:
    return type(x) is Sym and type(x.v) is int and x.t is not None


def merge(tested: Any, if_set: Callable[[], Any], if_clear: Callable[[], Any]) -> Any:
    """One step of a checksum. Both arms go into one term, or every bit would double the paths."""
    is_set = bool(plain(tested))
    result = if_set() if is_set else if_clear()
    drop()
    try:
        other = if_clear() if is_set else if_set()
    except (NameError, TypeError):
        return result
    bits, taken, untaken = term_of(tested), term_of(result), term_of(other)
    if bits is None or taken is None or untaken is None or {type(plain(result)), type(plain(other))} != {int}:
        return result
    arms = (untaken, taken) if is_set else (taken, untaken)
    return symbolic(plain(result), whole("ite", boolean("eq", bits, integer(0)), *arms))


def unary(op: str, x: Any) -> Any:
    x = lift(x)
    result = _UNARY[op](plain(x))
    t = None if term_in(x) is None else term_of(x)
    if t is None:
        now.dropped |= not family(plain(x))
        return received(result)
    if op == "Invert":
        return symbolic(result, whole("sub", integer(-1), t))
    return symbolic(result, term("neg", sort_of(t), t) if op == "USub" else t)
