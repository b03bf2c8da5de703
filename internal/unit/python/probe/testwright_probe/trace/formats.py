"""Models of the three ways to format text: f-strings, str.format and the % operator."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from .collections import elements, note_order
from .state import lift, part, plain, string, symbolic, term_in
from .text import as_text, assembled, concatenate, padded

_CONVERSIONS: dict[int, Callable[[Any], str]] = {ord("s"): str, ord("r"): repr, ord("a"): ascii}
_SPEC = r"(?s)(?:(.)?([<>^=]))?(0?)([0-9]{0,2})[ds]?"
_PERCENT = r"%(?:\((\w+)\))?([-0]?)([0-9]*)([sdi%])"
_BRACES = r"\{(\w*)(?::([^{}]*))?\}"
# Formatting one of these a second time runs none of the user's code.
_INERT = (str, int, float, bool, type(None))


def field(x: Any, conversion: int, spec: str) -> Any:
    x = lift(x)
    value = plain(x)
    note_order(value)
    result = format(_CONVERSIONS[conversion](value) if conversion in _CONVERSIONS else value, spec)
    is_plain = spec and conversion < 0 and term_in(x) is not None and type(value) in (str, int)
    parsed = re.fullmatch(_SPEC, spec) if is_plain else None
    if parsed is None:
        return as_text(x, result)
    fill, align, zero, width = parsed.groups()
    align = align or ("<" if type(value) is str else "=" if zero else ">")
    s = x.t if type(value) is str else string("digits", x.t)
    return symbolic(result, padded(s, int(width or 0), fill or zero or " ", align))


def _filled(
    template: Any, pattern: str, fill: Callable[[re.Match[str]], Any], inputs: list[Any], result: Any
) -> Any:
    """The result as the template's constant parts and its fields, if reading it so gives the same text."""
    if type(template) is not str or not any(term_in(x) is not None for x in inputs):
        return assembled(result, inputs)
    if all(type(plain(x)) in _INERT for x in inputs):
        pieces, at = [], 0
        try:
            for match in re.finditer(pattern, template):
                pieces += [template[at : match.start()], fill(match)]
                at = match.end()
        except (LookupError, StopIteration, ValueError):
            return assembled(result, inputs)
        joined = concatenate(*pieces, template[at:])
        if plain(joined) == result:
            return joined
    return assembled(result, inputs)


def percent(template: Any, operand: Any, result: Any) -> Any:
    value = plain(operand)
    named = {key: part(value, key, item) for key, item in value.items()} if type(value) is dict else {}
    inputs = elements(value) if type(value) is tuple else list(named.values()) or [operand]
    unused = iter(inputs)

    def fill(match: re.Match[str]) -> Any:
        key, flag, width, kind = match.groups()
        if kind == "%":
            return "%"
        spec = "0" if flag == "0" and kind != "s" else "<" if flag == "-" else ">"
        return field(named[key] if key else next(unused), -1, spec + width if width else "")

    return _filled(template, _PERCENT, fill, inputs, result)


def braces(template: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    result = plain(template).format(*map(plain, args), **{name: plain(x) for name, x in kwargs.items()})
    unused = iter(args)

    def fill(match: re.Match[str]) -> Any:
        name = match[1]
        x = args[int(name)] if name.isdigit() else kwargs[name] if name else next(unused)
        return field(x, -1, match[2] or "")

    return _filled(template, _BRACES, fill, [*args, *kwargs.values()], result)
