"""Turns Python's values into terms, symbolic or constant."""

from __future__ import annotations

import math
from typing import Any

from .state import LONGEST_TEXT, MaybeTerm, Sym, Term, integer, now, shape_of, sort_of, string, term, whole

DAY = 86_400
_EPOCH = 719_163  # 1970-01-01 as an ordinal
_NUMBER = {"int", "bool", "float", "Decimal", "Fraction"}


def family(value: Any) -> str:
    """Values of one family compare with each other, and their terms mean the same thing."""
    kind = type(value)
    if kind.__module__ == "datetime" and kind.__name__ != "timezone":
        return kind.__name__
    if kind.__name__ in _NUMBER or isinstance(value, int):
        return "number"
    return "str" if isinstance(value, str) else "bytes" if kind is bytes else ""


def frozen(x: Any) -> Any:
    """For a bytearray that still holds what it was made from, the Sym of those bytes; else x."""
    shape = shape_of(x) if type(x) is bytearray else None
    return shape.source if shape is not None and type(shape.source) is Sym and shape.source.v == x else x


def term_of(x: Any) -> MaybeTerm:
    """The term of a scalar; a boolean counts as a number."""
    if type(x) is not Sym:
        return constant(x)
    if x.t is None:
        return constant(x.v)
    return whole("ite", x.t, integer(1), integer(0)) if sort_of(x.t) == "bool" else x.t


def constant(value: Any) -> MaybeTerm:
    kind = family(value)
    if kind == "number":
        if isinstance(value, int):
            return integer(int(value)) if value.bit_length() < 1000 else None
        if type(value).__name__ == "Fraction":
            return term("const", "real", text=str(value))
        finite = value.is_finite() if hasattr(value, "is_finite") else math.isfinite(value)
        return term("const", "real", text=str(value)) if finite else None
    if kind in ("str", "bytes"):
        spelled = value.decode("latin-1") if kind == "bytes" else str.__str__(value)
        usable = len(spelled) <= LONGEST_TEXT and not any("\ud800" <= c <= "\udfff" for c in spelled)
        return string("const", text=spelled) if usable else None
    if kind == "date":
        return integer(value.toordinal() - _EPOCH)
    if kind == "timedelta":
        return integer(value.days * DAY + value.seconds)
    if kind in ("datetime", "time"):
        seconds = value.hour * 3600 + value.minute * 60 + value.second
        if kind == "datetime":
            offset = value.utcoffset()
            seconds += (value.toordinal() - _EPOCH) * DAY - (int(offset.total_seconds()) if offset else 0)
        return integer(seconds)
    return None


def length_of(x: Any) -> MaybeTerm:
    """The term of the length of a string or a collection, if that depends on the inputs."""
    x = frozen(x)
    if type(x) is Sym:
        return whole("len", x.t) if x.t is not None and sort_of(x.t) == "str" else None
    shape = shape_of(x)
    if shape is None or shape.t is None:
        return None
    grown = len(x) - shape.size
    if grown:
        now.dropped = True
    return whole("add", shape.t, integer(grown)) if grown else shape.t


class Formula:
    """An integer term with Python's operators, for spelling out longer calculations."""

    def __init__(self, t: Term) -> None:
        self.t = t

    def _apply(self, op: str, other: Formula | int) -> Formula:
        return Formula(whole(op, self.t, other.t if isinstance(other, Formula) else integer(other)))

    def __add__(self, other: Formula | int) -> Formula:
        return self._apply("add", other)

    def __sub__(self, other: Formula | int) -> Formula:
        return self._apply("sub", other)

    def __mul__(self, other: int) -> Formula:
        return self._apply("mul", other)

    def __floordiv__(self, other: int) -> Formula:
        return self._apply("floordiv", other)

    def __mod__(self, other: int) -> Formula:
        return self._apply("mod", other)


def _calendar(days: Formula, name: str) -> Formula:
    # Years are counted from 1 March, which puts the leap day last, in eras of 400 years.
    shifted = days + 719_468
    in_era = shifted % 146_097
    year = (in_era - in_era // 1460 + in_era // 36_524 - in_era // 146_096) // 365
    in_year = in_era - (year * 365 + year // 4 - year // 100)
    month = (in_year * 5 + 2) // 153
    if name == "day":
        return in_year - (month * 153 + 2) // 5 + 1
    if name == "month":
        return (month + 2) % 12 + 1
    return year + (shifted // 146_097) * 400 + month // 10


def time_part(x: Sym, name: str) -> MaybeTerm:
    """The term of an attribute, or of a method without arguments, of a date, time or duration."""
    if x.t is None:
        return None
    if (x.t, name) in now.fields:
        return now.fields[x.t, name]
    kind, value = family(x.v), Formula(x.t)
    days = value if kind == "date" else value // DAY
    if name in ("year", "month", "day"):
        return _calendar(days, name).t
    if name in ("days", "date"):
        return days.t
    if name in ("total_seconds", "timestamp"):
        return value.t
    if name in ("weekday", "isoweekday"):
        return ((days + 3) % 7 + (name == "isoweekday")).t
    if name == "toordinal":
        return (days + _EPOCH).t
    units = {"hour": (3600, 24), "minute": (60, 60), "second": (1, 60), "seconds": (1, DAY), "time": (1, DAY)}
    return (value // units[name][0] % units[name][1]).t if name in units else None
