"""Models of str and bytes: their methods, formatting, and numbers written as text."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import Any

from .collections import elements, remember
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
    term,
    term_in,
    whole,
)
from .terms import constant, term_of

_SPACE = r"[\t-\r ]"
_SPACES = " \t\n\v\f\r"
_ALIGNMENTS = {"ljust": "<", "rjust": ">", "center": "^", "zfill": "="}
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


def padded(s: Term, width: int, fill: str, align: str) -> MaybeTerm:
    """s filled to a width, with Python's signs for alignment: <, >, ^, and = to fill after a sign."""
    filler, size, end = constant(fill * width), whole("len", s), integer(width)
    if filler is None or width <= 0:
        return None if filler is None else s
    padding = string("slice", filler, size, end)
    if align == "^":
        half = whole("floordiv", whole("len", padding), integer(2))
        return string(
            "concat", string("slice", padding, integer(0), half), s, string("slice", padding, half, end)
        )
    if align == "=":
        sign = whole("ite", boolean("prefix", s, string("const", text="-")), integer(1), integer(0))
        return string("concat", string("slice", s, integer(0), sign), padding, string("slice", s, sign, size))
    return string("concat", *((s, padding) if align == "<" else (padding, s)))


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
    digit = f"[0-{base - 1}]" if base <= 10 else f"[0-9a-{chr(86 + base)}A-{chr(54 + base)}]"
    pattern = rf"[+-]?{digit}+" + ("" if convert is int else r"(\.[0-9]*)?")
    s, spelled = x.t, x.v.decode("latin-1") if type(x.v) is bytes else x.v
    bare = spelled.strip(_SPACES)
    if bare and bare != spelled:
        s, spelled = _stripped("strip", s, ()), bare
    drop()
    if not branch(site, boolean("matches", s, text=rf"\A{pattern}\z"), bool(re.fullmatch(pattern, spelled))):
        suggest(site + 1, x, ["1"])
        return None
    return whole("parseint", s, text=str(base)) if convert is int else term("parsereal", "real", s)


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


def _split_regular(site: int, x: Sym, s: Term, result: list[Any], separator: str, limit: int) -> Any:
    """Splitting into words or lines is splitting at one character, where no other comes between."""
    bare = x.v.strip(_SPACES) if separator == " " else x.v.removesuffix("\n")
    if not bare or bare.split(separator, limit) != result:
        if separator == " ":
            suggest(site + 2, x, [" ".join(result) or "a"])
        return located(result, x)
    if bare != x.v:
        s = _stripped("strip", s, ()) if separator == " " else string("slice", s, integer(0), integer(-1))
    regular = r"\A[!-~]+( [!-~]+)*\z" if separator == " " else r"\A[ -~\n]*[ -~]\z"
    if re.match(regular.replace(r"\z", r"\Z"), bare):
        branch(site + 2, boolean("matches", s, text=regular), True, True)
    return _split(x, s, result, separator, limit)


def _split_last(x: Sym, s: Term, sep: Term, result: list[Any]) -> Any:
    drop()
    at, end = whole("rfind", s, sep), whole("len", s)
    terms = [string("slice", s, integer(0), at), string("slice", s, whole("add", at, whole("len", sep)), end)]
    shape = shape_for(remember(result, list(map(symbolic, result, terms if len(result) == 2 else [s]))))
    shape.t = whole("ite", boolean("contains", s, sep), integer(2), integer(1))
    shape.size, shape.source = len(result), x
    return result


def _recased(s: Term, value: Any, name: str, result: Any) -> MaybeTerm:
    """Each run of characters keeps the change of case that it had in this run."""
    drop()
    if name == "capitalize" or (name == "title" and result == value.capitalize()):
        cases = ["upper", "lower"]
    elif len(result) == len(value) and 0 < len(value) <= 40:
        cases = ["upper" if result[i : i + 1].isupper() else "lower" for i in range(len(value))]
    else:
        return None
    starts = [i for i, case in enumerate(cases) if not i or case != cases[i - 1]]
    ends = [*map(integer, starts[1:]), whole("len", s)]
    return string(
        "concat", *(string(cases[i], string("slice", s, integer(i), e)) for i, e in zip(starts, ends))
    )


def _translated(s: Term, table: dict[Any, Any]) -> MaybeTerm:
    drop()
    if len(table) > 64 or not all(type(k) is int and 0 <= k < 0xD800 for k in table):
        return None
    changes = {chr(k): chr(v) if type(v) is int and 0 <= v < 0xD800 else v or "" for k, v in table.items()}
    kept = {old: new for old, new in changes.items() if new}
    # One replacement after another is the same as all at once, unless one feeds the next.
    if len(kept) > 8 or any(type(new) is not str or set(new) & set(kept) for new in kept.values()):
        return None
    removed = "".join(old for old in changes if old not in kept)
    result: MaybeTerm = string("without", s, text=character_class(removed)) if removed else s
    for old, new in kept.items():
        result = None if result is None else _replaced(result, old, new)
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
    if s is None or name == "format_map":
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
    if name in ("title", "capitalize", "swapcase"):
        return symbolic(result, _recased(s, value, name, result))
    if name == "translate" and type(value) is str and type(values[0]) is dict:
        return symbolic(result, _translated(s, values[0]))
    if name in _ALIGNMENTS and type(value) is str and values[0] <= 100:
        drop()
        if name == "center" and values[0] % 2:
            # In an odd width, the spare character goes to the left.
            mirrored = padded(string("reverse", s), values[0], (*values, " ")[1], "^")
            return symbolic(result, None if mirrored is None else string("reverse", mirrored))
        fill = "0" if name == "zfill" else (*values, " ")[1]
        return symbolic(result, padded(s, values[0], fill, _ALIGNMENTS[name]))
    if name in ("lower", "upper", "casefold"):
        drop()  # beyond ASCII, a change of case can even change the length
        return symbolic(result, string("upper" if name == "upper" else "lower", s))
    if name in ("strip", "lstrip", "rstrip"):
        return symbolic(result, _stripped(name, s, args))
    if name in ("encode", "decode") and len(result) == len(value):
        drop()
        return symbolic(result, s)
    if name == "replace" and len(args) == 2 and term_in(args[0]) is None:
        drop()
        return symbolic(result, _replaced(s, *values))
    if name in ("split", "rsplit") and term_in(x) is not None:
        limit = values[1] if len(values) > 1 else plain(kwargs.get("maxsplit", -1))
        separator = values[0] if values else plain(kwargs.get("sep"))
        if name == "rsplit" and limit >= 0:
            return (
                _split_last(x, s, first, result) if limit == 1 and first is not None else located(result, x)
            )
        if separator is None and type(value) is str:
            return _split_regular(site, x, s, result, " ", limit)
        return _split(x, s, result, separator, limit)
    if name == "splitlines" and type(value) is str and term_in(x) is not None:
        return _split_regular(site, x, s, result, "\n", -1)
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
