"""Values and failures as text, capped where they arise."""

from __future__ import annotations

import math
import reprlib
from itertools import islice
from typing import Any

import pytest

from .spool import MAX_TEXT, MAX_VALUE, cap

_short = reprlib.Repr()
_short.maxlevel = 4
_short.maxstring = _short.maxother = _short.maxlong = MAX_VALUE
_short.maxlist = _short.maxtuple = _short.maxdict = _short.maxset = _short.maxfrozenset = 50


def describe(value: object) -> str:
    """A value of an assertion that failed. Its repr may run the user's code, as pytest's own report does."""
    try:
        return cap(value if type(value) is str else _short.repr(value))
    except Exception:  # noqa: BLE001 - a repr can raise anything
        return f"<{type(value).__name__}>"


def plain(value: Any, depth: int = 3) -> Any:
    """A small copy that JSON can hold. It runs none of the user's code."""
    kind = type(value)
    if value is None or kind is bool or (kind is int and abs(value) < 2**53):
        return value
    if kind is float:
        return value if math.isfinite(value) else str(value)
    if kind is str:
        return cap(value)
    if depth and kind is dict:
        return {str(plain(k, 0)): plain(v, depth - 1) for k, v in islice(value.items(), 30)}
    if depth and kind in (list, tuple):
        return [plain(item, depth - 1) for item in value[:30]]
    return f"<{kind.__name__}>"


def _frames(error: BaseException) -> list[Any]:
    frames, entry = [], error.__traceback__
    while entry:
        frames.append(entry)
        entry = entry.tb_next
    return frames


def _is_shown(entry: Any) -> bool:
    frame = entry.tb_frame
    module = str(frame.f_globals.get("__name__"))
    hidden = "__tracebackhide__" in frame.f_code.co_varnames or "__unittest" in frame.f_globals
    return not hidden and not module.startswith(("_pytest.", "pluggy.", "testwright_pytest."))


def _compared(frames: list[Any], comparison: tuple[object, object, int] | None) -> dict[str, str]:
    """By custom the actual value comes first, in assert and in assertEqual alike."""
    if comparison and frames and comparison[2] == frames[-1].tb_lineno:
        return {"actual": describe(comparison[0]), "expected": describe(comparison[1])}
    for entry in frames:
        variables = entry.tb_frame.f_locals if "__unittest" in entry.tb_frame.f_globals else {}
        if "first" in variables and "second" in variables:
            return {"actual": describe(variables["first"]), "expected": describe(variables["second"])}
    return {}


def failure_of(
    report: pytest.TestReport, error: BaseException | None, comparison: tuple[object, object, int] | None
) -> dict[str, Any]:
    crash = getattr(report.longrepr, "reprcrash", None)
    failure = {"message": cap(crash.message if crash else report.longreprtext, MAX_TEXT)}
    if error is None:
        return failure
    frames = _frames(error)
    lines = [
        f'  File "{entry.tb_frame.f_code.co_filename}", line {entry.tb_lineno}, in {entry.tb_frame.f_code.co_name}'
        for entry in frames
        if _is_shown(entry)
    ]
    values = _compared(frames, comparison) if isinstance(error, AssertionError) else {}
    return {**failure, "stack_trace": "\n".join(lines[-100:]), **values}
