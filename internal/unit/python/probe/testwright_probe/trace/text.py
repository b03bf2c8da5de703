"""Models of str and bytes: their methods, formatting, and numbers written as text."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import Any

from .collections import elements, note_order, remember
from .state import (
    MaybeTerm,
    Sym,
    Term,
    boolean,
    branch,
    drop,
    integer,
    lift,
    plain,
    shape_for,
    string,
    suggest,
    symbolic,
    term_in,
    whole,
)
from .terms import constant, term_of

_SPACE = r"[\t-\r ]"
_CLASSES = {
    "isdigit": "[0-9]",
    "isdecimal": "[0-9]",
    "isnumeric": "[0-9]",
    "isalpha": "[A-Za-z]",
    "isalnum": "[0-9A-Za-z]",
    "isspace": _SPACE,
}
_PATTERNS = {
    "isupper": r"\A[^a-z]*[A-Z][^a-z]*\z",
    "islower": r"\A[^A-Z]*[a-z][^A-Z]*\z",
    "isidentifier": r"\A[A-Za-z_]\w*\z",
    "istitle": r"\A[A-Z][a-z]*( [A-Z][a-z]*)*\z",
    "isascii": r"\A[\x00-\x7f]*\z",
    "isprintable": r"\A[ -~]*\z",
}
_CONVERSIONS: dict[int, Callable[[Any], str]] = {ord("s"): str, ord("r"): repr, ord("a"): ascii}
# Each part of a split starts where the last ended, so the formula grows with every part.
_MOST_PARTS = 6


def character_class(characters: str | bytes) -> str:
    codes = characters if isinstance(characters, bytes) else map(ord, characters)
    return "[" + "".join(f"\\x{{{code:x}}}" for code in codes) + "]"


def concatenate(*parts: Any) -> Any:
    parts = tuple(map(lift, parts))
    values = [plain(p) for p in parts]
    result = values[0][:0].join(values) if values else ""
    if all(term_in(p) is None for p in parts):
        return result
    terms = [term_of(p) for p in parts if term_in(p) is not None or plain(p)]
    known = [t for t in terms if t is not None]
    if len(known) < len(terms):
        return symbolic(result, None)
    return symbolic(result, known[0] if len(known) == 1 else string("concat", *known))


def as_text(x: Any, result: Any) -> Any:
    """The Sym of a result that is x written out."""
    t, kind = term_in(x), type(plain(x))
    if t is not None and kind in (str, int) and str(x.v) == result:
        return symbolic(result, t if kind is str else string("digits", t))
    drop()
    return result


def field(x: Any, conversion: int, spec: str) -> Any:
    x = lift(x)
    value = plain(x)
    note_order(value)
    return as_text(x, format(_CONVERSIONS[conversion](value) if conversion in _CONVERSIONS else value, spec))


def assembled(result: Any, inputs: Iterable[Any]) -> Any:
    """Explains text made by unmodelled code as its symbolic inputs with constants between."""
    drop()
    if type(result) is not str:
        return result
    pieces, at = [], 0
    for x in inputs:
        if term_in(x) is not None and type(x.v) in (str, int):
            spelled = str(x.v)
            found = result.find(spelled, at)
            if found >= 0 and (spelled or not result):
                pieces += [result[at:found], as_text(x, spelled)]
                at = found + len(spelled)
    return concatenate(*pieces, result[at:]) if pieces else result


def excerpt(source: Sym, start: int, end: int, value: Any) -> Any:
    """A part of a string at concrete positions; one that reaches the end keeps doing so."""
    drop()
    if source.t is None or start < 0:
        return value
    stop = whole("len", source.t) if end == len(source.v) else integer(end)
    return symbolic(value, string("slice", source.t, integer(start), stop))


def located(result: Any, source: Sym) -> Any:
    """Explains a result of unmodelled code, or its items, as excerpts of the text that it was given."""
    drop()
    kind = type(source.v)
    if type(result) is kind:
        start = source.v.find(result) if result or not source.v else -1
        return (
            excerpt(source, start, start + len(result), result) if start >= 0 else assembled(result, [source])
        )
    if type(result) not in (list, tuple):
        return result
    items, at = [], 0
    for piece in result:
        start = source.v.find(piece, at) if type(piece) is kind and piece else -1
        items.append(excerpt(source, start, start + len(piece), piece) if start >= 0 else piece)
        at = start + len(piece) if start >= 0 else at
    remember(result, items)
    shape_for(result).source = source
    return result


def require_number(site: int, x: Any, convert: Callable[[Any], Any], base: int = 10) -> MaybeTerm:
    """Records whether text spells a number, before the conversion that may refuse it."""
    digit = character_class(
        "".join(dict.fromkeys((d := "0123456789abcdefghijklmnopqrstuvwxyz"[:base]) + d.upper()))
    )
    pattern = rf"[+-]?{digit}+" + ("" if convert is int else r"(\.[0-9]*)?")
    spelled = x.v.decode("latin-1") if type(x.v) is bytes else x.v
    usual = re.fullmatch(re.sub(r"\\x\{(\w\w)\}", r"\\x\1", pattern), spelled) is not None
    branch(site, boolean("matches", x.t, text=rf"\A{pattern}\z"), usual)
    drop()
    if not usual:
        suggest(site + 1, x, ["1"])
        return None
    return whole("parseint", x.t, text=str(base)) if convert is int else None


def _affix(site: int, name: str, x: Any, s: Term, result: Any, args: tuple[Any, ...]) -> Any:
    op = "prefix" if name == "startswith" else "suffix"
    options = elements(plain(args[0])) if type(plain(args[0])) is tuple else [args[0]]
    if not result:
        value = plain(x)
        suggest(site + 1, x, [plain(o) + value if op == "prefix" else value + plain(o) for o in options[:6]])
    terms = [term_of(o) for o in options]
    known = [boolean(op, s, t) for t in terms if t is not None]
    return symbolic(result, boolean("or", *known) if len(known) == len(terms) and len(args) == 1 else None)


def _stripped(name: str, s: Term, args: tuple[Any, ...]) -> Term:
    characters = plain(args[0]) if args else None
    if characters is not None and not characters:
        return s
    drop()
    spaces = _SPACE if characters is None else character_class(characters)
    start = integer(0) if name == "rstrip" else whole("leading", s, text=spaces)
    end = whole("len", s)
    return string(
        "slice", s, start, end if name == "lstrip" else whole("sub", end, whole("trailing", s, text=spaces))
    )


def _split(x: Any, s: Term, result: list[Any], separator: Any, limit: int) -> Any:
    sep = constant(separator) if separator else None
    if sep is None or len(result) > _MOST_PARTS:
        return located(result, x)
    drop()
    items, start = [], integer(0)
    for i, piece in enumerate(result):
        end = whole("len", s) if i == len(result) - 1 else whole("find", s, sep, start)
        items.append(symbolic(piece, string("slice", s, start, end)))
        start = whole("add", end, integer(len(separator)))
    count = whole("count", s, sep)
    if limit >= 0:
        count = whole("ite", boolean("lt", count, integer(limit)), count, integer(limit))
    shape = shape_for(remember(result, items))
    shape.t, shape.size, shape.source = whole("add", count, integer(1)), len(result), x
    return result


def _partition(site: int, name: str, s: Term, sep: Term, result: tuple[Any, ...]) -> Any:
    drop()
    if not branch(site, boolean("contains", s, sep), bool(result[1])):
        return remember(result, [symbolic(piece, s) if piece else piece for piece in result])
    at = whole("find", s, sep, integer(0)) if name == "partition" else whole("rfind", s, sep)
    before = symbolic(result[0], string("slice", s, integer(0), at))
    after = symbolic(result[2], string("slice", s, whole("add", at, whole("len", sep)), whole("len", s)))
    return remember(result, [before, result[1], after])


def _replaced(s: Term, old: Any, new: Any) -> MaybeTerm:
    if len(old) == 1 and not new:
        return string("without", s, text=character_class(old))
    before, after = constant(old), constant(new)
    return string("replace", s, before, after) if old and before is not None and after is not None else None


def method(site: int, x: Any, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Calls a method of str or bytes whose receiver or arguments are symbolic."""
    value, values = plain(x), [plain(a) for a in args]
    s = term_of(x)
    first = term_of(args[0]) if args and type(values[0]) is type(value) else None
    if name in ("index", "rindex") and s is not None and first is not None and len(args) == 1:
        branch(site, boolean("contains", s, first), values[0] in value)
    result = getattr(value, name)(*values, **{k: plain(v) for k, v in kwargs.items()})
    if s is None or name in ("format", "format_map"):
        return assembled(result, [*args, *kwargs.values()])
    if first is not None and term_in(x) is not None and values[0] not in value and "strip" not in name:
        suggest(site + 1, x, [value + values[0] + value[-1:]])
    if name in ("startswith", "endswith"):
        return _affix(site, name, x, s, result, args)
    if name in _CLASSES:
        drop()
        every = boolean("every", s, text=_CLASSES[name])
        return symbolic(result, boolean("and", boolean("lt", integer(0), whole("len", s)), every))
    if name in _PATTERNS:
        drop()
        return symbolic(result, boolean("matches", s, text=_PATTERNS[name]))
    if name in ("lower", "upper", "casefold"):
        return symbolic(result, string("upper" if name == "upper" else "lower", s))
    if name in ("strip", "lstrip", "rstrip"):
        return symbolic(result, _stripped(name, s, args))
    if name in ("encode", "decode") and len(result) == len(value):
        drop()
        return symbolic(result, s)
    if name == "replace" and len(args) == 2 and term_in(args[0]) is None:
        drop()
        return symbolic(result, _replaced(s, *values))
    if name == "split" and term_in(x) is not None:
        limit = values[1] if len(values) > 1 else plain(kwargs.get("maxsplit", -1))
        return _split(x, s, result, values[0] if values else plain(kwargs.get("sep")), limit)
    if first is not None:
        start = term_of(args[1]) if len(args) == 2 and type(values[1]) is int and values[1] >= 0 else None
        if name in ("find", "index") and (len(args) == 1 or start is not None):
            return symbolic(result, whole("find", s, first, integer(0) if start is None else start))
        if name in ("rfind", "rindex", "count") and len(args) == 1 and values[0]:
            return symbolic(result, whole("count" if name == "count" else "rfind", s, first))
        if name in ("partition", "rpartition"):
            return _partition(site, name, s, first, result)
        if name in ("removeprefix", "removesuffix"):
            branch(site, boolean(name.removeprefix("remove"), s, first), len(result) < len(value))
    return located(result, x) if term_in(x) is not None else symbolic(result, None)
