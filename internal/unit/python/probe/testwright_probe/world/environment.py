"""Stand-ins for environment variables."""

from __future__ import annotations

import os
from typing import Any

from . import shadow
from .pins import Json, called_by_ours, pins

_UNSET: Json = {"k": "none"}
_RELAYS = frozenset({"os", "collections.abc", "_collections_abc", "posixpath", "ntpath"})
# What a run has written; None for a variable that it deleted.
written: dict[str, str | None] = {}


def _pinned(name: str) -> str | None:
    if not name or "=" in name or "\0" in name:
        return None
    value = pins.value("env", name, _UNSET)
    pins.use("env", name, None, value)
    found: str | None = shadow.handed(value)
    return found


def _note(name: str, value: str | None) -> None:
    _pinned(name)
    pins.use("environ")
    written[name] = value


def install() -> None:
    cls: Any = type(os.environ)
    read, write, delete, walk = cls.__getitem__, cls.__setitem__, cls.__delitem__, cls.__iter__

    def get_item(self: Any, name: Any) -> Any:
        if not pins.active or type(name) is not str or (name not in written and not called_by_ours(_RELAYS)):
            return read(self, name)
        value = written[name] if name in written else _pinned(name)
        if value is None:
            raise KeyError(name)
        return value

    def set_item(self: Any, name: Any, value: Any) -> None:
        if not pins.active or type(name) is not str or type(value) is not str:
            write(self, name, value)
        elif not name or "=" in name or "\0" in name + value:
            write(self, name, value)  # for its error
        else:
            _note(name, value)

    def del_item(self: Any, name: Any) -> None:
        if not pins.active or type(name) is not str:
            delete(self, name)
        elif (written[name] if name in written else _pinned(name)) is None:
            raise KeyError(name)
        else:
            _note(name, None)

    def iterate(self: Any) -> Any:
        if called_by_ours(_RELAYS):
            pins.refuse("reads the whole environment")
        return walk(self)

    cls.__getitem__, cls.__setitem__, cls.__delitem__, cls.__iter__ = get_item, set_item, del_item, iterate


def begin() -> None:
    written.clear()
