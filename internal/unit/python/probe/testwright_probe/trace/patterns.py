"""Follows a `match` pattern over its subject, for the constraints and hints on the way."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from .collections import elements
from .compare import equality, membership, suggest_types
from .state import Sym, boolean, branch, drop, hint, integer, lift, part, plain, suggest
from .terms import length_of

Pattern = tuple[Any, ...]

_SELF_MATCHING = {
    int: 1,
    str: "a",
    float: 1.5,
    bool: True,
    bytes: b"a",
    list: [1],
    tuple: (1,),
    dict: {"a": 1},
}

_captures: dict[str, Any] = {}


def try_pattern(site: int, subject: Any, pattern: Pattern) -> bool:
    """Always false: it is the guard of a case that only looks."""
    _captures.clear()
    subject = lift(subject)
    if not _matches(site, subject, pattern):
        suggest(site + 1, subject, [_example(pattern)])
    return False


def captured(name: str, value: Any) -> Any:
    found = _captures.get(name)
    return found if type(found) is Sym and found.v is value else value


def _example(pattern: Pattern | None) -> Any:
    if pattern is None:
        return 1
    kind, inner = pattern[:2]
    if kind in ("Value", "Singleton"):
        return plain(inner)
    if kind == "Sequence":
        return [_example(p) for p in inner]
    if kind == "Mapping":
        return dict(zip(pattern[2], map(_example, inner)))
    if kind == "Class":
        return _SELF_MATCHING.get(pattern[2], pattern[2])
    return _example(inner if kind == "As" else inner[0] if kind == "Or" else None)


def _matches(site: int, x: Any, pattern: Pattern) -> bool:
    kind, inner = pattern[:2]
    value = plain(x)
    if kind in ("Value", "Singleton"):
        equal = value is inner if kind == "Singleton" else bool(value == plain(inner))
        equality(site, x, inner, equal, kind == "Singleton")
        return equal
    if kind == "As":
        _captures[pattern[2]] = x
        return inner is None or _matches(site, x, inner)
    if kind == "Or":
        return any(_matches(site, x, p) for p in inner)
    drop()
    branch(site, None, True)
    if kind == "Sequence":
        return _sequence(site, x, inner)
    if kind == "Mapping":
        return isinstance(value, Mapping) and all(
            _entry(site, value, k, p) for k, p in zip(pattern[2], inner)
        )
    return kind != "Class" or _instance(site, x, pattern)


def _sequence(site: int, x: Any, patterns: tuple[Pattern, ...]) -> bool:
    value = plain(x)
    if not isinstance(value, Sequence) or isinstance(value, (str, bytes, bytearray)):
        return False
    star = next((i for i, p in enumerate(patterns) if p[0] == "Star"), None)
    needed = len(patterns) - (star is not None)
    fits = len(value) == needed if star is None else len(value) >= needed
    size = length_of(value)
    if size is not None:
        branch(site, boolean("eq" if star is None else "le", integer(needed), size), fits)
    if not fits:
        hint("resize", site + 1, x, delta=needed - len(value))
        return False
    items = elements(value)
    if star is not None:
        items[star : star + len(items) - needed] = [None]
    return all(_matches(site, item, p) for item, p in zip(items, patterns))


def _entry(site: int, table: Any, key: Any, pattern: Pattern) -> bool:
    membership(site, key, table, key in table)
    return key in table and _matches(site, part(table, key, table[key]), pattern)


def _instance(site: int, x: Any, pattern: Pattern) -> bool:
    _, positional, cls, names, named = pattern
    value = plain(x)
    if not isinstance(value, cls):
        suggest_types(site + 1, x, lambda sample: isinstance(sample, cls), cls)
        return False
    if positional and cls in _SELF_MATCHING:
        return _matches(site, x, positional[0])
    return all(
        hasattr(value, name) and _matches(site, part(value, name, getattr(value, name)), p)
        for name, p in (*zip(getattr(cls, "__match_args__", ()), positional), *zip(names, named))
    )
