"""The stand-in for the program's arguments, and what a parser of them prints."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

from . import shadow
from .hooks import when_imported
from .pins import Json, is_importing, pins

_AT: Json = {"module": "sys", "name": "argv"}
_PROGRAM: Json = {"k": "str", "v": "prog"}

_at_import = ["prog"]
_built: list[Any] = []
# The modules that imported argv by name: their variables, that name, and the marks of the functions using it.
_copies: list[tuple[dict[str, Any], Json, set[int]]] = []


def _value(at: Json) -> Json:
    given = pins.patch(at) or {}
    items = [item for item in given.get("items", ()) if item["k"] == "str"]
    if items and items[0].get("v") == _PROGRAM["v"]:
        return {**given, "k": "list", "items": items}
    return {"k": "list", "items": [_PROGRAM, *items]}


def _missing(name: str) -> Any:
    """sys has no argv of its own in a session, so that a look at it comes here."""
    if name != "argv":
        raise AttributeError(f"module 'sys' has no attribute {name!r}")
    if not pins.active or (not _built and is_importing()):
        return _at_import
    if not _built:
        pins.use("patch", "sys.argv", _AT, _value(_AT))
        _built.append(shadow.handed(_value(_AT)))
    return _built[0]


def _noting(real: Callable[..., Any], says: Callable[[Any, tuple[Any, ...]], Any]) -> Callable[..., Any]:
    def method(*args: Any, **named: Any) -> Any:
        result = real(*args, **named)
        text = says(result, args)
        if pins.active and type(text) is str and text.strip():
            pins.foreign.append(text.strip())
        return result

    return method


def _adapt_argparse(argparse: Any) -> None:
    parser = argparse.ArgumentParser
    for name in ("format_usage", "format_help"):
        setattr(parser, name, _noting(getattr(parser, name), lambda result, _: result))
    parser._print_message = _noting(parser._print_message, lambda _, args: args[1])


def _adapt_optparse(optparse: Any) -> None:
    parser = optparse.OptionParser
    for name in ("get_usage", "format_help"):
        setattr(parser, name, _noting(getattr(parser, name), lambda result, _: result))


def install() -> None:
    sys.argv = _at_import
    when_imported("argparse", _adapt_argparse)
    when_imported("optparse", _adapt_optparse)


def adopt(variables: dict[str, Any], users: Callable[[str], set[int]]) -> None:
    for name, value in variables.items():
        if value is _at_import:
            _copies.append((variables, {"module": variables["__name__"], "name": name}, users(name)))


def watch() -> None:
    vars(sys).pop("argv", None)
    vars(sys)["__getattr__"] = _missing


def begin() -> None:
    _built.clear()
    for variables, at, _ in _copies:
        variables[at["name"]] = shadow.handed(_value(at))


def end(passed: set[int]) -> None:
    if vars(sys).pop("argv", None) is not None:  # the run assigned it, which the pin undoes
        pins.use("patch", "sys.argv", _AT, _value(_AT))
    for _, at, marks in _copies:
        if marks & passed:
            pins.use("patch", "sys.argv", at, _value(at))
