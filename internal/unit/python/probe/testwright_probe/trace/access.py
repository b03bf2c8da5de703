"""Reading and writing attributes and items."""

from __future__ import annotations

import sys
from collections.abc import Callable
from itertools import islice
from types import BuiltinMethodType, ModuleType
from typing import Any

from . import documents, numbers
from .collections import add_key, character, elements, keys_of, realign, remember
from .compare import equal_term, membership
from .state import (
    MaybeTerm,
    Sym,
    boolean,
    branch,
    drop,
    hint,
    integer,
    lift,
    now,
    origin_of,
    part,
    plain,
    received,
    shape_for,
    shape_of,
    sort_of,
    store,
    string,
    suggest,
    symbolic,
    term,
    term_in,
    undo_of,
    whole,
)
from .terms import family, frozen, length_of, term_of, time_part

_LARGEST_TABLE = 64


def attribute(x: Any, name: str, site: int = 0) -> Any:
    x = lift(x)
    owner = plain(x)
    now.returned = None
    value = getattr(owner, name)
    if type(owner) is ModuleType and owner.__name__ == "math" and callable(value):
        return value
    if name in ("tzinfo", "utcoffset") and family(owner) == "datetime":
        zone = sys.modules["datetime"].timezone.utc
        suggest(site + 1, x, [owner.replace(tzinfo=None if owner.tzinfo else zone)])
    if type(x) is Sym and type(value) is BuiltinMethodType:
        method = Sym(value)
        method.owner = x
        return method
    found = documents.component(x, name, value) if origin_of(x) or undo_of(x) else None
    if found is not None:
        return found
    if term_in(x) is not None:
        is_time = family(owner) not in ("number", "str", "bytes")
        drop()
        return symbolic(value, time_part(x, name) if is_time else now.fields.get((x.t, name)))
    drop()
    return received(value) if now.returned is not None else part(owner, name, value)


def make_slice(*bounds: Any) -> slice:
    result = slice(*map(plain, bounds))
    shape_for(result).parts = {i: b for i, b in enumerate(bounds) if type(b) is Sym}
    return result


def item(site: int, x: Any, key: Any) -> Any:
    x, key = lift(x), lift(key)
    owner, index = plain(x), plain(key)
    if isinstance(owner, dict):
        if type(owner) is dict:
            look_up(site, x, key)
        drop()
        now.pending = ((x, key), {})
        return entry(owner, key, owner[index])
    if type(owner) is bytearray and frozen(x) is not x and type(index) in (int, slice):
        found = item(site, frozen(x), key)
        return found if type(index) is int else thawed(found)
    if type(owner).__name__ == "Match":
        from .regex import group

        return group(owner, index)
    if type(index) is slice and type(owner) in (str, bytes, list, tuple):
        return _slice(x, index)
    if type(index) is int and isinstance(owner, (str, bytes, list, tuple)):
        return _indexed(site, x, key)
    drop()
    now.pending = ((x, key), {})
    return received(owner[index])


def thawed(x: Any) -> bytearray:
    """A bytearray of some bytes, which keeps their term for as long as it is not changed."""
    result = bytearray(plain(x))
    shape_for(result).source = x
    drop()
    return result


def entry(table: dict[Any, Any], key: Any, value: Any, *default: Any) -> Any:
    """What a look-up gave. For a symbolic key, its term chooses among all the values of its type."""
    found = part(table, plain(key), value) if not default or plain(key) in table else default[0]
    if term_in(key) is None or type(value) not in (int, float, str) or len(table) > _LARGEST_TABLE:
        return found
    if type(table) is not dict or origin_of(table):
        return found
    result = term_of(default[0] if default and type(plain(default[0])) is type(value) else found)
    for other in islice(keys_of(table), _LARGEST_TABLE):
        x = part(table, plain(other), table[plain(other)])
        same, t = equal_term(key, other), term_of(x) if type(plain(x)) is type(value) else None
        if same is not None and t is not None and result is not None:
            result = term("ite", "real" if type(value) is float else sort_of(t), same, t, result)
    return symbolic(value, result)


def look_up(site: int, table: Any, key: Any) -> None:
    """Records whether a key is in a dict and, so that the other keys get their turn, which it is."""
    owner, index = plain(table), plain(key)
    found = index in owner
    membership(site, key, table, found)
    if found and term_in(key) is not None and not origin_of(table) and len(owner) <= _LARGEST_TABLE:
        suggest(site + 2, key, list(owner)[:12])


def _indexed(site: int, x: Any, key: Any) -> Any:
    owner, index = plain(x), plain(key)
    size, at = length_of(x), term_of(key)
    in_range = -len(owner) <= index < len(owner)
    if at is None or (size is None and term_in(key) is None):
        drop()
        if not in_range:
            hint("resize", site + 1, x, delta=(index + 1 if index >= 0 else -index) - len(owner))
        return part(owner, index % (len(owner) or 1), owner[index])
    size = integer(len(owner)) if size is None else size
    branch(site, boolean("and", boolean("le", whole("neg", size), at), boolean("lt", at, size)), in_range)
    value = owner[index]
    if term_in(key) is not None:
        branch(site + 2, boolean("lt", at, integer(0)), index < 0)
    if index < 0:
        at = whole("add", size, at)
    if isinstance(owner, (str, bytes)):
        return character(Sym(owner, term_of(x)), at, value)
    drop()
    if term_in(key) is None:
        return part(owner, index % len(owner), value)
    table = _table(elements(owner), at) if len(owner) <= _LARGEST_TABLE else None
    if table is not None:
        return symbolic(value, table)
    branch(site + 2, boolean("eq", at, integer(index % len(owner))), True)
    return part(owner, index % len(owner), value)


def _table(items: list[Any], at: int) -> MaybeTerm:
    """The item of a list of integers at a symbolic index."""
    result = None
    for i, x in enumerate(items):
        t = term_of(x) if type(plain(x)) is int else None
        if t is None:
            return None
        result = t if result is None else whole("ite", boolean("eq", at, integer(i)), t, result)
    return result


def _slice(x: Any, bounds: slice) -> Any:
    owner = plain(x)
    result = owner[bounds]
    if isinstance(owner, (list, tuple)):
        drop()
        size = length_of(owner)
        if size is not None and result is not owner and bounds.stop is None and bounds.step is None:
            shape = shape_for(result)
            shape.t, shape.size = whole("sub", size, integer(len(owner) - len(result))), len(result)
        return remember(result, elements(owner)[bounds]) if shape_of(owner) else result
    low, high = (part(bounds, i, bound) for i, bound in enumerate((bounds.start, bounds.stop)))
    whole_text = term_of(x)
    if whole_text is None or all(term_in(v) is None for v in (x, low, high)):
        return symbolic(result, None)
    if bounds.step is not None:
        if bounds == slice(None, None, -1):
            return symbolic(result, string("reverse", whole_text))
        drop()
        picked = (string("char", whole("code", whole_text, integer(i))) for i in range(len(owner))[bounds])
        return symbolic(result, string("concat", *picked) if result else None)
    start = integer(0) if bounds.start is None else term_of(low)
    end = whole("len", whole_text) if bounds.stop is None else term_of(high)
    return symbolic(result, None if start is None or end is None else string("slice", whole_text, start, end))


class Slot:
    """Stands in for the owner of an attribute or item that is assigned or deleted."""

    def __init__(self, site: int, x: Any, is_attribute: bool) -> None:
        self._site, self._x, self._is_attribute = site, x, is_attribute

    def __setitem__(self, key: Any, x: Any) -> None:
        owner, index = plain(self._x), plain(key)
        if self._is_attribute:
            now.pending = ((owner, x), {})
            setattr(owner, index, plain(x))
            store(owner, index, x)
            return
        now.pending = ((owner, key, x), {})
        is_new = isinstance(owner, dict) and index not in owner
        owner[index] = plain(x)
        if isinstance(owner, dict):
            store(owner, index, x)
            if is_new:
                add_key(owner, key)
        elif isinstance(owner, list) and type(index) is int:
            store(owner, index % len(owner), x)

    def __delitem__(self, key: Any) -> None:
        owner, index = plain(self._x), plain(key)
        if self._is_attribute:
            delattr(owner, index)
        elif isinstance(owner, list):
            before = elements(owner)
            del owner[index]
            realign(owner, before)
        else:
            if type(owner) is dict:
                look_up(self._site, owner, key)
            del owner[index]


def updater(site: int, op: str, x: Any, key: Any, is_attribute: bool) -> Callable[[Any], None]:
    """Reads the target of an augmented assignment, and returns the rest of it."""
    old = attribute(x, key, site) if is_attribute else item(site, x, key)

    def update(operand: Any) -> None:
        Slot(site, x, is_attribute)[key] = numbers.binary(site, op, old, operand, True)

    return update
