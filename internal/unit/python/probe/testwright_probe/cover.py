"""The run time of covering code: marks, distances and the step limit."""

from __future__ import annotations

import builtins
import math
import operator
from collections.abc import Callable, Iterator
from itertools import chain, repeat
from typing import Any, NoReturn

from .instrument.sites import APART, EQUAL

# Items in a sequence, or bits in an integer.
LARGEST = 100_000


class Stop(BaseException):
    """Ends a run. It is raised again at every step, so swallowing it does not help."""


COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "Lt": operator.lt,
    "LtE": operator.le,
    "Gt": operator.gt,
    "GtE": operator.ge,
    "Eq": operator.eq,
    "NotEq": operator.ne,
    "Is": operator.is_,
    "IsNot": operator.is_not,
    "In": lambda a, b: a in b,
    "NotIn": lambda a, b: a not in b,
}
# For each ordering, the sign of a - b just on the other side of its boundary.
_SIDE = {"Lt": -1, "GtE": -1, "LtE": 1, "Gt": 1}
_NUMBERS = (int, float)
_SEQUENCES = (str, bytes, list, tuple, bytearray)

hits: set[int] = set()
distances: dict[int, float] = {}
wanted: set[int] = set()
partial: set[int] = set()  # orderings that failed on values with no total order
stopped = ""  # why the run was stopped: "steps" or "size"

_held: Any = None
_right: Any = None
_steps: Iterator[None] = repeat(None, 0)


def stop(reason: str) -> NoReturn:
    global stopped
    stopped = stopped or reason
    raise Stop


def allow(steps: int) -> None:
    """Starts a new count of steps."""
    global _steps, stopped
    _steps, stopped = repeat(None, steps), ""
    # Built from C parts, as it is called on every turn of every loop.
    builtins.__dict__["_tw_tick"] = chain(_steps, map(stop, repeat("steps"))).__next__


def steps_left() -> int:
    return operator.length_hint(_steps)


def resume(left: int, reason: str) -> None:
    """Goes back to a count that another one interrupted."""
    global stopped
    allow(left)
    stopped = reason


def _gap(a: Any, b: Any) -> float | None:
    """a - b in the natural step of their type, or None if there is none."""
    try:
        if isinstance(a, _NUMBERS) and isinstance(b, _NUMBERS):
            return 0 if a == b else float(a - b)
        if type(a) is str and type(b) is str:
            return ord(a) - ord(b) if len(a) == 1 == len(b) else None
        if type(a).__module__ in ("decimal", "fractions") or type(b).__module__ in ("decimal", "fractions"):
            return float(a - b)
        if type(a).__module__ == "datetime":
            seconds: float = (a - b).total_seconds()
            return seconds / 86400 if type(a).__name__ == "date" else seconds
    except (ArithmeticError, TypeError, ValueError):
        pass
    return None


def _compare(site: int, op: str, a: Any, b: Any, as_condition: bool) -> Any:
    global _right
    result = COMPARISONS[op](a, b)
    if type(result) is not bool and as_condition:
        result = bool(result)
    _right = b
    if type(result) is bool:
        hits.add(site + result)
        side = _SIDE.get(op)
        if side or site in wanted:
            gap = _gap(a, b)
            if side and not result and (math.isnan(gap) if gap is not None else type(a) not in _SEQUENCES):
                partial.add(site)
            if gap is not None:
                if side and 0 <= gap * side <= 1:
                    hits.add(site + (APART if gap else EQUAL))
                if site in wanted and abs(gap) < distances.get(site, 1e300):
                    distances[site] = abs(gap)
    return result


def _test(site: int, value: Any) -> bool:
    truth = bool(value)
    hits.add(site + truth)
    return truth


def _hold(site: int, value: Any) -> bool:
    global _held
    truth = _test(site, value) if site else bool(value)
    _held = value
    return truth


def multiply(a: Any, b: Any, in_place: bool = False) -> Any:
    if type(b) is int:
        if type(a) is int:
            if a.bit_length() + b.bit_length() > LARGEST:
                stop("size")
        elif type(a) in _SEQUENCES and len(a) * b > LARGEST:
            stop("size")
    elif type(a) is int and type(b) in _SEQUENCES and len(b) * a > LARGEST:
        stop("size")
    if in_place:
        a *= b
        return a
    return a * b


def power(a: Any, b: Any, in_place: bool = False) -> Any:
    if (
        type(b) is int
        and type(a) is not float
        and abs(b) * (a.bit_length() if type(a) is int else 64) > LARGEST
    ):
        stop("size")
    if in_place:
        a **= b
        return a
    return a**b


def shift(a: Any, b: Any, in_place: bool = False) -> Any:
    if type(a) is int and type(b) is int and a.bit_length() + b > LARGEST:
        stop("size")
    if in_place:
        a <<= b
        return a
    return a << b


# Instrumented code finds these as builtins, which leaves the globals of its module as they were.
builtins.__dict__.update(
    _tw_hit=hits.add,
    _tw_compare=_compare,
    _tw_test=_test,
    _tw_hold=_hold,
    _tw_held=lambda: _held,
    _tw_right=lambda: _right,
    _tw_Mult=multiply,
    _tw_Pow=power,
    _tw_LShift=shift,
)
allow(1 << 60)
