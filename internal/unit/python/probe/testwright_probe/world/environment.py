"""Stand-ins for environment variables."""

from __future__ import annotations

import os
import sys
from typing import Any

from .pins import Json, pins

_UNSET: Json = {"k": "none"}
_RELAYS = frozenset({"os", "collections.abc", "_collections_abc", "posixpath", "ntpath"})
# What a run has written; None for a variable that it deleted.
_written: dict[str, str | None] = {}


def _asked_by_ours() -> bool:
    frame = sys._getframe(2)
    while frame.f_back and frame.f_globals.get("__name__") in _RELAYS:
        frame = frame.f_back
    # A traced call goes through the probe's own frames.
    return pins.is_ours(frame.f_code.co_filename) or ".trace." in frame.f_globals.get("__name__", "")


def _pinned(name: str) -> str | None:
    if not name or "=" in name or "\0" in name:
        return None
    value = pins.value("env", name, _UNSET)
    pins.use("env", name, None, value)
    found: str | None = pins.build(value)
    return found


def install() -> None:
    cls: Any = type(os.environ)
    read, write, delete, walk = cls.__getitem__, cls.__setitem__, cls.__delitem__, cls.__iter__

    def get_item(self: Any, name: Any) -> Any:
        if not pins.active or type(name) is not str or (name not in _written and not _asked_by_ours()):
            return read(self, name)
        value = _written[name] if name in _written else _pinned(name)
        if value is None:
            raise KeyError(name)
        return value

    def set_item(self: Any, name: Any, value: Any) -> None:
        if not pins.active or type(name) is not str or type(value) is not str:
            write(self, name, value)
        else:
            _pinned(name)
            _written[name] = value

    def del_item(self: Any, name: Any) -> None:
        if not pins.active:
            delete(self, name)
        else:
            _pinned(name)
            _written[name] = None

    def iterate(self: Any) -> Any:
        if pins.active and _asked_by_ours():
            pins.refused = "reads the whole environment"
        return walk(self)

    cls.__getitem__, cls.__setitem__, cls.__delitem__, cls.__iter__ = get_item, set_item, del_item, iterate


def begin() -> None:
    _written.clear()
