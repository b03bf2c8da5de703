"""Hands the values of pins to traced code with their terms, so that the solver can steer them.

In any other run these functions give the plain values.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

from ..trace import access, calls, numbers, state, text
from ..trace.terms import term_of
from .pins import Json, pins

# Sites are far larger, so this one is free for what is known of a pin's value.
_SITE = 8


def handed(spec: Json) -> Any:
    """A pin's value, for a stand-in to return."""
    built = pins.build(spec)
    return state.leave(built) if pins.traced else built


def derived(value: Any, spec: Json, derive: Callable[[Any], Any]) -> Any:
    """Returns value, which derive computes again from a pin's value, with the operations below."""
    if not pins.traced:
        return value
    return state.leave(state.symbolic(value, state.term_in(derive(pins.build(spec)))))


def binary(op: str, a: Any, b: Any) -> Any:
    return numbers.binary(_SITE, op, a, b)


def method(x: Any, name: str, *args: Any) -> Any:
    return calls.call(_SITE, access.attribute(x, name), *args)


def within(x: Any, low: Any, high: Any, closed: bool) -> Any:
    """Tells the solver the range that a draw lies in."""
    t, least, most = state.term_in(x), term_of(low), term_of(high)
    if t is not None and least is not None and most is not None:
        state.branch(_SITE, state.boolean("le", least, t), True)
        state.branch(_SITE, state.boolean("le" if closed else "lt", t, most), True)
    return x


class Reading:
    """A file, open for reading, whose pieces are parts of a pin's value."""

    def __init__(self, file: Any, spec: Json) -> None:
        self._file = file
        self._rest = pins.build(spec)

    def _from(self, start: Any, stop: Any = None) -> Any:
        return access.item(_SITE, self._rest, slice(start, stop))

    def _taken(self, piece: Any, explained: Any) -> Any:
        if type(piece) is not type(state.plain(explained)) or piece != state.plain(explained):
            return piece  # it was decoded, or read from elsewhere
        self._rest = self._from(len(piece))
        return state.leave(explained)

    def read(self, size: int | None = -1) -> Any:
        whole = size is None or size < 0
        return self._taken(self._file.read(size), self._rest if whole else self._from(None, size))

    def line_ahead(self) -> Any:
        """The next line, without its end."""
        end = "\n" if type(state.plain(self._rest)) is str else b"\n"
        return access.item(_SITE, method(self._rest, "partition", end), 0)

    def readline(self, size: int = -1) -> Any:
        piece, line = self._file.readline(size), self.line_ahead()
        end = piece[len(state.plain(line)) :]
        alike = type(end) is type(state.plain(line))
        return self._taken(piece, text.concatenate(line, end) if end and alike else line)

    def readlines(self, size: int = -1) -> Any:
        return list(self) if size < 0 else self._file.readlines(size)

    def __iter__(self) -> Reading:
        return self

    def __next__(self) -> Any:
        line = self.readline()
        if not line:
            raise StopIteration
        return line

    def __enter__(self) -> Any:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)


def add_models(content_of: Callable[[Any], Json | None]) -> None:
    """Models the ways to read a file or a line of input. content_of gives the pin's value for a path."""

    def reader(real: Any, opens: bool) -> calls.Model:
        def model(site: int, *args: Any, **named: Any) -> Any:
            state.drop()
            result = real(*map(state.plain, args), **{name: state.plain(x) for name, x in named.items()})
            spec = content_of(state.plain(args[0])) if args else None
            if spec is None:
                return result
            if opens:
                return result if result.writable() else Reading(result, spec)
            content = pins.build(spec)
            return content if type(result) is type(state.plain(content)) else result

        return model

    def ask(site: int, *prompt: Any) -> Any:
        state.drop()
        ahead = getattr(sys.stdin, "line_ahead", lambda: None)()
        line = input(*map(state.plain, prompt))
        return ahead if state.plain(ahead) == line else line

    calls.models.update({id(open): reader(open, True), id(input): ask})
    if "pathlib" in sys.modules:
        for name in ("open", "read_text", "read_bytes"):
            real = getattr(sys.modules["pathlib"].Path, name)
            calls.models[id(real)] = reader(real, name == "open")
