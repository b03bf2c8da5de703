"""Building, walking and unpacking collections."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from types import GeneratorType
from typing import Any

from .. import cover
from .state import (
    Sym,
    boolean,
    branch,
    hint,
    integer,
    leave,
    lift,
    now,
    part,
    plain,
    received,
    shape_for,
    shape_of,
    store,
    string,
    symbolic,
    term_in,
    whole,
)
from .terms import frozen, length_of

# Turns of one loop beyond this are not worth a constraint each.
_MOST_TURNS = 40
_STABLE_HASH = (int, bool, float)


def note_order(value: Any) -> None:
    """Notes a walk over a set whose order depends on the hash seed or on addresses."""
    if (
        isinstance(value, (set, frozenset))
        and len(value) > 1
        and any(type(v) not in _STABLE_HASH for v in value)
    ):
        now.unordered = True


def elements(sequence: Any) -> list[Any]:
    """The items of a list or tuple, with their Syms."""
    return [part(sequence, i, value) for i, value in enumerate(sequence)]


def keys_of(collection: Any) -> Iterator[Any]:
    """What `in` looks through, with the Syms; a set in an order that is the same in every run."""
    if isinstance(collection, (list, tuple)):
        return (part(collection, i, value) for i, value in enumerate(collection))
    if isinstance(collection, (set, frozenset)) and len(collection) < 500:
        return (_key(collection, key) for key in sorted(collection, key=repr))
    return (_key(collection, key) for key in collection)


def _key(collection: Any, key: Any) -> Any:
    shape = shape_of(collection)
    return next((k for k in shape.keys if k.v is key), lift(key)) if shape else lift(key)


def remember(sequence: Any, items: Sequence[Any]) -> Any:
    """Makes items, which are in step with a list or tuple, its parts."""
    parts = {i: x for i, x in enumerate(items) if type(x) is Sym}
    if parts or shape_of(sequence):
        shape_for(sequence).parts = parts
    return sequence


def realign(sequence: Any, candidates: list[Any]) -> Any:
    """Finds the Syms of a sequence's items among candidates, after C code has moved them about."""
    unused: dict[int, list[Any]] = {}
    for x in reversed(candidates):
        unused.setdefault(id(plain(x)), []).append(x)
    return remember(sequence, [unused[id(v)].pop() if unused.get(id(v)) else v for v in sequence])


def add_key(collection: Any, key: Any) -> None:
    if type(key) is Sym and len(collection) <= _MOST_TURNS:
        shape_for(collection).keys.append(key)


def collect(kind: str, items: Sequence[Any]) -> Any:
    if kind == "Dict":
        result = {plain(key): plain(value) for key, value in items}
        for key, value in items:
            add_key(result, key)
            store(result, plain(key), value)
        return result
    if kind == "Set":
        members = set(map(plain, items))
        for x in items:
            add_key(members, x)
        return members
    values = [plain(x) for x in items]
    return remember(values if kind == "List" else tuple(values), items)


def pairs(x: Any) -> list[tuple[Any, Any]]:
    source = plain(x)
    return [(key, part(source, key, source[key])) for key in source.keys()]  # noqa: SIM118


def mapping(x: Any) -> dict[Any, Any]:
    return dict(pairs(x))


def character(x: Sym, index: int, value: Any) -> Any:
    """One item of a string, at an index that is a term."""
    if x.t is None:
        return value
    code = whole("code", x.t, index)
    return symbolic(value, code if type(value) is int else string("char", code))


def iterate(site: int, x: Any, shape: Any = None) -> Iterator[Any]:
    x = lift(x)
    value = plain(x)
    note_order(value)
    items = _view(site, value) or _walk(site, frozen(x), value, iter(value))
    return items if shape is None else (unpack(site, item, shape) for item in items)


def _view(site: int, view: Any) -> Iterator[Any] | None:
    """Walks the keys, values or items of a dict that has a shadow."""
    kind = type(view).__name__
    shape = shape_of(view) if kind in ("dict_keys", "dict_values", "dict_items") else None
    if shape is None:
        return None
    table = shape.source
    keys = _walk(site, table, table, iter(table))
    if kind == "dict_keys":
        return keys
    entries = ((key, part(table, plain(key), table[plain(key)])) for key in keys)
    return (collect("Tuple", entry) if kind == "dict_items" else entry[1] for entry in entries)


def _walk(site: int, x: Any, value: Any, source: Iterator[Any]) -> Iterator[Any]:
    is_text = term_in(x) is not None and isinstance(x.v, (str, bytes))
    shadow = shape_of(value)
    if not is_text and shadow is None and not isinstance(source, GeneratorType):
        now.dropped = True
    count = 0
    for item in source:
        size = length_of(x) if count < _MOST_TURNS else None
        branch(site, None if size is None else boolean("lt", integer(count), size), True, True)
        if count > cover.LARGEST:
            cover.stop("size")
        if is_text:
            yield character(x, integer(count), item)
        elif shadow is None:
            yield received(item)
        elif type(value) is range:
            start = shadow.source
            yield item if start is None else symbolic(item, whole("add", start, integer(item - value.start)))
        else:
            yield part(value, count, item) if isinstance(value, (list, tuple)) else _key(value, item)
        count += 1
    size = length_of(x) if count < _MOST_TURNS else None
    branch(site, None if size is None else boolean("lt", integer(count), size), False, True)
    if not count and type(x) is Sym:
        hint("resize", site + 1, x, delta=1)


def relay(site: int, x: Any) -> Iterable[Any]:
    """What `yield from` delegates to."""
    value = plain(x)
    return value if isinstance(value, GeneratorType) else map(leave, iterate(site, x))


def unpack(site: int, x: Any, shape: tuple[Any, ...]) -> Any:
    """The items for an assignment to a tuple of targets. The assignment itself checks their number."""
    value = plain(x)
    star = shape.index("*") if "*" in shape else None
    if not hasattr(type(value), "__iter__") and not hasattr(type(value), "__getitem__"):
        return value
    if isinstance(value, (list, tuple)):
        items = elements(value)
        size = length_of(value)
        if size is not None and star is None:
            branch(site, boolean("eq", size, integer(len(shape))), len(items) == len(shape))
    else:
        items = list(islice(iterate(site, x), len(shape) + 1 if star is None else None))
    if star is not None:
        rest = len(items) - len(shape) + 1
        if rest < 0:
            return items
        # The starred target becomes a list that nothing here sees, so it must get plain values.
        items[star : star + rest] = map(plain, items[star : star + rest])
        shape = shape[:star] + (None,) * rest + shape[star + 1 :]
    if len(items) != len(shape):
        hint("resize", site + 1, x, delta=len(shape) - len(items))
        return items
    return [item if inner is None else unpack(site, item, inner) for item, inner in zip(items, shape)]
