"""Models of making dates and times: from their fields, and from text."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable
from typing import Any

from .calls import methods
from .state import (
    Term,
    boolean,
    branch,
    derived,
    drop,
    integer,
    now,
    plain,
    string,
    suggest,
    symbolic,
    term_in,
    whole,
)
from .terms import DAY, Formula, family, term_of, time_part
from .text import padded

# For each field: its directive in a format, its width there, and its bounds.
_FIELDS = {
    "year": ("%Y", 4, 1, 9999),
    "month": ("%m", 2, 1, 12),
    "day": ("%d", 2, 1, 31),
    "hour": ("%H", 2, 0, 23),
    "minute": ("%M", 2, 0, 59),
    "second": ("%S", 2, 0, 59),
}
_NAMES = {"date": list(_FIELDS)[:3], "datetime": list(_FIELDS), "time": list(_FIELDS)[3:]}
_ISO = {"date": "%Y-%m-%d", "datetime": "%Y-%m-%dT%H:%M:%S", "time": "%H:%M:%S"}


def _is(t: Term, *options: int) -> Term:
    return boolean("or", *(boolean("eq", t, integer(n)) for n in options))


def _month_length(year: Formula, month: Term) -> Term:
    leap = boolean("and", _is((year % 4).t, 0), boolean("not", _is((year % 400).t, 100, 200, 300)))
    usual = whole("ite", _is(month, 4, 6, 9, 11), integer(30), integer(31))
    return whole("ite", _is(month, 2), whole("ite", leap, integer(29), integer(28)), usual)


def _valid(terms: dict[str, Term]) -> Term:
    bounds = []
    for name, t in terms.items():
        high = (
            _month_length(Formula(terms["year"]), terms["month"])
            if name == "day"
            else integer(_FIELDS[name][3])
        )
        bounds += [boolean("le", integer(_FIELDS[name][2]), t), boolean("le", t, high)]
    return boolean("and", *bounds)


def _moment(result: Any, terms: dict[str, Term]) -> Any:
    """Gives a result the term that its fields add up to."""
    f, total = {name: Formula(t) for name, t in terms.items()}, Formula(integer(0))
    if "year" in f:
        # As in terms.py, years start on 1 March.
        month = (f["month"] + 9) % 12
        year = f["year"] - month // 10
        total = (
            year * 365 + year // 4 - year // 100 + year // 400 + (month * 153 + 2) // 5 + f["day"] - 719_469
        )
    if "hour" in f:
        total = total * DAY + f["hour"] * 3600 + f["minute"] * 60 + f["second"]
        offset = result.utcoffset()
        total = total - int(offset.total_seconds()) if offset and "year" in f else total
    now.fields.update({(total.t, name): t for name, t in terms.items()})
    return symbolic(result, total.t)


def _build(site: int, kind: str, make: Any, args: tuple[Any, ...], named: dict[str, Any], old: Any) -> Any:
    given = {**dict(zip(_NAMES[kind], args)), **named}
    if all(term_in(x) is None for x in (old, *(given.get(name) for name in _NAMES[kind]))):
        return NotImplemented
    terms = {}
    for name in _NAMES[kind]:
        x = given.get(name, getattr(plain(old), name, 0))
        t = time_part(old, name) if name not in given and term_in(old) is not None else term_of(x)
        if t is None or type(plain(x)) is not int:
            return NotImplemented
        terms[name] = t
    drop()
    try:
        result = make(*map(plain, args), **{name: plain(x) for name, x in named.items()})
    except (ValueError, OverflowError):
        branch(site, _valid(terms), False)
        raise
    branch(site, _valid(terms), True)
    return _moment(result, terms)


def _construct(site: int, cls: Any, /, *args: Any, **named: Any) -> Any:
    return _build(site, cls.__name__, cls, args, named, None)


def _replace(site: int, x: Any, /, *args: Any, **named: Any) -> Any:
    return _build(site, family(plain(x)), plain(x).replace, args, named, x)


def _read_fields(site: int, x: Any, layout: str, result: Any) -> Any:
    """Reads the fields from their places in the text, where the layout has only fixed widths."""
    terms = {name: integer(getattr(result, name)) for name in _NAMES[family(result)]}
    pattern, at = "", 0
    for piece in re.findall(r"%.|.", layout, re.DOTALL):
        name = next((n for n in terms if _FIELDS[n][0] == piece), None)
        if name is None and (len(piece) > 1 or not piece.isascii()):
            return result
        width = _FIELDS[name][1] if name else 1
        pattern += "[0-9]" * width if name else f"\\x{ord(piece):02x}"
        if name:
            terms[name] = whole("parseint", string("slice", x.t, integer(at), integer(at + width)), text="10")
        at += width
    if not re.fullmatch(pattern, x.v):
        return result
    branch(site + 2, boolean("matches", x.t, text=rf"\A{pattern}\z"), True, True)
    branch(site, _valid(terms), True)
    return _moment(result, terms)


def _parse(site: int, x: Any, layout: str, parse: Callable[[], Any]) -> Any:
    drop()
    try:
        result = parse()
    except ValueError:
        module = sys.modules["datetime"]
        suggest(site + 1, x, [module.datetime(2024, 1, 15, 12, tzinfo=module.timezone.utc).strftime(layout)])
        raise
    found = result if term_in(x) is None else _read_fields(site, x, layout, result)
    return derived(found, x, lambda wanted: wanted.strftime(layout))


def _from_iso(site: int, cls: Any, x: Any) -> Any:
    if type(plain(x)) is not str:
        return NotImplemented
    layout = _ISO["date" if cls.__name__ == "datetime" and len(plain(x)) == 10 else cls.__name__]
    return _parse(site, x, layout, lambda: cls.fromisoformat(plain(x)))


def _strptime(site: int, cls: Any, x: Any, layout: Any) -> Any:
    if type(plain(x)) is not str or type(plain(layout)) is not str:
        return NotImplemented
    return _parse(site, x, plain(layout), lambda: cls.strptime(plain(x), plain(layout)))


def written(site: int, x: Any) -> Any:
    """A date in the ISO format."""
    if term_in(x) is None:
        return NotImplemented
    drop()
    pieces = []
    for name in _NAMES["date"]:
        number = time_part(x, name)
        digits = None if number is None else padded(string("digits", number), _FIELDS[name][1], "0", ">")
        if digits is None:
            return NotImplemented
        pieces += [string("const", text="-"), digits]
    return symbolic(x.v.isoformat(), string("concat", *pieces[1:]))


for _kind in _NAMES:
    methods.update(
        {(_kind, ""): _construct, (_kind, "replace"): _replace, (_kind, "fromisoformat"): _from_iso}
    )
methods["datetime", "strptime"], methods["date", "isoformat"] = _strptime, written
