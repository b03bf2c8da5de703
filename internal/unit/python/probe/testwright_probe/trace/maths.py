"""Models of the math module's functions of several numbers."""

from __future__ import annotations

import math
from typing import Any

from .calls import Model
from .state import MaybeTerm, boolean, drop, integer, plain, symbolic, term, term_in
from .terms import term_of


def _number(x: Any) -> MaybeTerm:
    return None if term_in(x) is None else term_of(x)


def _real_pow(site: int, a: Any, b: Any) -> Any:
    result, base, exponent = math.pow(plain(a), plain(b)), _number(a), term_of(b)
    drop()
    return (
        result if base is None or exponent is None else symbolic(result, term("pow", "real", base, exponent))
    )


def _hypot(site: int, *sides: Any) -> Any:
    result, total = math.hypot(*map(plain, sides)), integer(0)
    drop()
    for t in map(term_of, sides):
        if t is None or all(_number(x) is None for x in sides):
            return result
        total = term("add", "real", total, term("mul", "real", t, t))
    return symbolic(result, term("sqrt", "real", total))


def _isclose(site: int, a: Any, b: Any, *, rel_tol: Any = 1e-9, abs_tol: Any = 0.0) -> Any:
    result = math.isclose(plain(a), plain(b), rel_tol=plain(rel_tol), abs_tol=plain(abs_tol))
    drop()
    # The tolerance is taken at a constant side, which keeps the constraint linear.
    fixed = abs(float(plain(b if _number(b) is None else a)))
    ta, tb, room = term_of(a), term_of(b), term_of(max(float(plain(rel_tol)) * fixed, float(plain(abs_tol))))
    if ta is None or tb is None or room is None or (_number(a) is None and _number(b) is None):
        return result
    if plain(rel_tol) <= 1e-6 and plain(abs_tol) <= 1e-6 and not result:
        return symbolic(result, boolean("eq", ta, tb))
    return symbolic(result, boolean("le", term("abs", "real", term("sub", "real", ta, tb)), room))


MODELS: dict[int, Model] = {id(math.pow): _real_pow, id(math.hypot): _hypot, id(math.isclose): _isclose}
