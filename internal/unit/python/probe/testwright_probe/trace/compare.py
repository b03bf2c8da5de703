"""Truth tests and comparisons: where constraints and hints come from."""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum, Flag
from itertools import islice
from typing import Any

from ..cover import COMPARISONS
from .collections import elements, keys_of
from .state import (
    MaybeTerm,
    Sym,
    boolean,
    branch,
    hint,
    integer,
    lift,
    now,
    origin_of,
    plain,
    shape_of,
    sort_of,
    string,
    suggest,
    term_in,
    undo_of,
)
from .terms import constant, family, frozen, length_of, term_of

# One value of each common type, to offer when a test of type should go the other way.
_SAMPLES: tuple[Any, ...] = ("a", 1, [1], {"a": 1}, 1.5, (1,), b"a", True, {1}, None, len)
_MOST_MEMBERS = 64
_MOST_SUGGESTED = 6
_NEGATED = {"NotEq": "Eq", "IsNot": "Is", "NotIn": "In"}

_held: Any = None
_right: Any = None


def truth_term(x: Any) -> MaybeTerm:
    size = length_of(x)
    if size is not None:
        return boolean("lt", integer(0), size)
    t = term_in(x)
    if t is None or family(x.v) not in ("number", "timedelta"):
        return None
    return t if sort_of(t) == "bool" else boolean("not", boolean("eq", t, integer(0)))


def test(site: int, x: Any) -> bool:
    x = lift(x)
    value = plain(x)
    truth = bool(value)
    if value is None and origin_of(x):
        hint("class", site + 1, x)
    return branch(site, truth_term(x), truth)


def hold(site: int, x: Any) -> bool:
    global _held
    truth = test(site, x) if site else bool(plain(x))
    _held = x
    return truth


def held() -> Any:
    return _held


def right() -> Any:
    return _right


def suggest_types(mark: int, x: Any, passes: Callable[[Any], bool], classes: Any = ()) -> None:
    """Offers values of other types for x: those for which passes is true."""
    suggest(mark, x, islice(filter(passes, _SAMPLES), 3))
    for cls in classes if isinstance(classes, tuple) else (classes,):
        if isinstance(cls, type) and cls.__module__ != "builtins":
            hint("class", mark, x, text=f"{cls.__module__}:{cls.__qualname__}")


def equal_term(a: Any, b: Any) -> MaybeTerm:
    """The term of a == b, if it depends on the inputs."""
    va, vb = plain(a), plain(b)
    if type(va) in (list, tuple) and type(va) is type(vb) and len(va) <= _MOST_MEMBERS:
        now.dropped = True
        parts = [equal_term(x, y) for x, y in zip(elements(va), elements(vb))]
        size = length_of(va)
        if size is not None:
            parts.append(boolean("eq", size, integer(len(vb))))
        known = [p for p in parts if p is not None]
        return boolean("and", *known) if known and (size is not None or len(va) == len(vb)) else None
    return _relation("eq", a, b)


def _relation(op: str, a: Any, b: Any) -> MaybeTerm:
    if (term_in(a) is None and term_in(b) is None) or family(plain(a)) != family(plain(b)):
        return None
    ta, tb = term_of(a), term_of(b)
    return None if ta is None or tb is None else boolean(op, ta, tb)


def _suggest_common(mark: int, sets: tuple[Any, ...], wanted: int) -> None:
    """Works towards sets that have so many members in common: fills one, then copies it to the other."""
    small, large = sorted(sets, key=lambda s: len(plain(s)))
    members = [plain(m) for m in keys_of(plain(large))]
    if len(members) >= wanted:
        suggest(mark, small, [type(plain(small))(members[:wanted])])
        return
    fresh = range(1, 40) if members and type(members[0]) is int else "abcdefghijklmnopqrstuvwxyz"
    suggest(mark, large, islice((m for m in fresh if m not in members), 1), "key")


def _suggest_subset(mark: int, low: Any, high: Any) -> None:
    small, large = plain(low), plain(high)
    if isinstance(small, (set, frozenset)) and isinstance(large, (set, frozenset)):
        suggest(mark, high, [large | small])
        suggest(mark, low, [small & large])


def _suggest_equal(mark: int, a: Any, b: Any, offset: int = 0) -> None:
    for x, other, step in ((a, plain(b), offset), (b, plain(a), -offset)):
        if type(x) is Sym and x.measured is not None and type(other) is int:
            delta = other + step - x.v
            shape = shape_of(x.measured)
            if shape is not None and shape.operands:
                _suggest_common(mark, shape.operands, other + step)
            elif undo_of(x.measured) and type(plain(x.measured)) in (str, list) and 0 <= other + step < 40:
                filler = "a" if type(plain(x.measured)) is str else [1]
                suggest(mark, x.measured, [(plain(x.measured) + filler * delta)[: other + step]])
            elif delta and abs(delta) < 300:
                hint("resize", mark, x.measured, delta=delta)
        elif type(x) is Sym and x.owner is not None and isinstance(other, type):
            suggest_types(mark, x.owner, lambda sample, cls=other: type(sample) is cls, other)  # type: ignore[misc]
        elif type(x) in (set, frozenset) and type(other) in (set, frozenset) and not origin_of(x):
            shape = shape_of(x)
            for operand in shape.operands if shape else ():
                suggest(mark, operand, [type(plain(operand))(other)])
        elif x is a or type(x) in (Sym, str) or origin_of(x) or isinstance(x, Enum):
            suggest(mark, x, [other + step if step and type(other) in (int, float) else other])


def equality(site: int, a: Any, b: Any, equal: bool, identity: bool = False, negated: bool = False) -> None:
    """Records the outcome of a == b or a is b at a site whose test may be the negation of that."""
    va, vb = plain(a), plain(b)
    modelled = not identity or (type(va) is bool and type(vb) is bool)
    t = equal_term(a, b) if modelled else None
    branch(site, boolean("not", t) if negated and t is not None else t, equal != negated)
    mark = site + (equal == negated)
    if not equal:
        _suggest_equal(mark, a, b)
    elif type(a) is Sym and a.owner is not None:
        for side in (b, a):
            if type(side) is Sym and side.owner is not None:
                suggest_types(mark, side.owner, lambda sample: type(sample) is not vb)
    elif t is None and origin_of(a):
        hint("class", mark, a)


def membership(site: int, x: Any, container: Any, found: bool, negated: bool = False) -> None:
    """Records the outcome of `x in container`."""
    value, within = plain(x), plain(container)
    mark = site + (found == negated)
    t = None
    if type(within) in (str, bytes):
        tx, tc = term_of(x), term_of(container)
        if tx is not None and tc is not None and (term_in(x) is not None or term_in(container) is not None):
            t = boolean("contains", tc, string("char", tx) if isinstance(value, int) else tx)
        if not found and type(value) is type(within):
            suggest(mark, container, [within + value, within[:1] + value + within[1:]])
            suggest(mark, x, [within[:1]])
    elif isinstance(within, Flag):
        if not found:
            suggest(mark, container, [within | value])
    elif type(within) is range and within.step == 1 and term_in(x) is not None and type(value) is int:
        t = boolean(
            "and", boolean("le", integer(within.start), x.t), boolean("lt", x.t, integer(within.stop))
        )
    elif isinstance(within, (dict, set, frozenset, list, tuple)) or type(within).__name__ == "dict_keys":
        members = list(islice(keys_of(within), _MOST_MEMBERS))
        if origin_of(container):
            now.dropped = True
            suggest(mark, container, [value], "key")
        elif undo_of(container) and not found and type(within) in (dict, list):
            grown = [{**within, value: 1}] if type(within) is dict else [[*within, value]]
            suggest(mark, container, grown)
        known = [m for m in (equal_term(x, member) for member in members) if m is not None]
        t = boolean("or", *known) if known else None
        if len(known) != len(within):
            now.dropped = True
        if not found:
            for member in members[:_MOST_SUGGESTED]:
                _suggest_equal(mark, x, member)
    branch(site, boolean("not", t) if negated and t is not None else t, found != negated)


def ordering(site: int, op: str, a: Any, b: Any, result: bool) -> None:
    strict, flipped = op in ("Lt", "Gt"), op in ("Gt", "GtE")
    low, high = (b, a) if flipped else (a, b)
    branch(site, _relation("lt" if strict else "le", low, high), result)
    if family(plain(a)) == "number":
        # The nearest value on the other side is the bound itself, or one step past it.
        step = 0 if result == strict else -1 if strict else 1
        _suggest_equal(site + (not result), low, high, step)
    elif isinstance(plain(a), (set, frozenset)):
        if not result:
            _suggest_subset(site + 1, low, high)
    elif shape_of(plain(a)) is None and constant(plain(b)) is not None:
        _suggest_equal(site + (not result), a, b)


def compare(site: int, op: str, a: Any, b: Any, as_condition: bool) -> Any:
    global _right
    a, b = lift(a), lift(b)
    now.pending = ((a, b), {})
    result = COMPARISONS[op](plain(a), plain(b))
    if as_condition:
        result = bool(result)
    if type(result) is bool:
        negated = op in _NEGATED
        op = _NEGATED.get(op, op)
        x, y = (a, b) if op == "Is" else (frozen(a), frozen(b))
        if op == "In":
            membership(site, x, y, result != negated, negated)
        elif op in ("Eq", "Is"):
            equality(site, x, y, result != negated, op == "Is", negated)
        else:
            ordering(site, op, a, b, result)
    _right = b
    return result
