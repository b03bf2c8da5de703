"""The line protocol with the Go side, and the import path that it asked for."""

from __future__ import annotations

import builtins
import json
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

# Must equal protocol in probe.go.
PROTOCOL = 1

# The user's code may patch the public names.
_read, _write = os.read, os.write
_encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False).encode
_decode = json.JSONDecoder().decode


def _folders(variable: str) -> list[str]:
    return [folder for folder in os.environ.pop(variable, "").split("\n") if folder]


_PYTHONPATH = _folders("TESTWRIGHT_PYTHONPATH")
_FIRST = _folders("TESTWRIGHT_PATH") + _PYTHONPATH
_LAST = _folders("TESTWRIGHT_EXTRA")
_OWN_PATH = list(sys.path)
_STDLIB = os.path.dirname(os.path.dirname(json.__file__))


class Channel:
    """Requests and replies strictly alternate, so nothing is read ahead and a fork can take over."""

    def __init__(self, incoming: int, outgoing: int) -> None:
        self.fds = (incoming, outgoing)

    def receive(self) -> dict[str, Any] | None:
        """Return the next message, or None when the other side has gone."""
        chunks = []
        while True:
            chunk = _read(self.fds[0], 65536)
            if not chunk:
                return None
            chunks.append(chunk)
            if chunk.endswith(b"\n"):
                message: dict[str, Any] = _decode(b"".join(chunks).decode())
                return message

    def send(self, message: dict[str, Any]) -> None:
        """Write one message. NaN and infinities are not JSON, and raise ValueError."""
        data = memoryview((_encode(message) + "\n").encode())
        while data:
            data = data[_write(self.fds[1], data) :]


def open_channel() -> Channel:
    """Move the protocol off descriptors 0 and 1, where the user's code could read or corrupt it."""
    channel = Channel(_move(0), _move(1))
    null = os.open(os.devnull, os.O_RDONLY)
    os.dup2(null, 0)
    os.close(null)
    os.dup2(2, 1)
    _write(channel.fds[1], b"\n")  # ends whatever a sitecustomize module printed
    channel.send({"testwright_protocol": PROTOCOL})
    return channel


def _move(fd: int) -> int:
    if sys.platform == "win32":
        import msvcrt

        moved = os.dup(fd)
        msvcrt.setmode(moved, os.O_BINARY)
        return moved
    else:
        # A small number is what a generated argument to os.close or os.write is likely to be.
        return os.dup2(fd, 202 + fd, inheritable=False)


def use_library_path() -> None:
    """Make packages from PYTHONPATH and Config.Extra importable, without letting them hide any other."""
    sys.path.extend(folder for folder in _PYTHONPATH + _LAST if folder not in sys.path)


def use_project_path() -> None:
    """Put Config.Path and PYTHONPATH first on sys.path, and Config.Extra last."""
    sys.path[:] = dict.fromkeys(_FIRST + sys.path + _LAST)
    if _PYTHONPATH:
        os.environ["PYTHONPATH"] = os.pathsep.join(_PYTHONPATH)
    roots = [folder for folder in _FIRST if folder not in _OWN_PATH]
    if roots and not isinstance(builtins.__import__, _Shield):
        standard = _module_names(_STDLIB) | _module_names(os.path.join(_STDLIB, "lib-dynload"))
        hidden = {name for root in roots for name in _module_names(root) & standard if _is_module(root, name)}
        if hidden:
            builtins.__import__ = _Shield(hidden)


def _module_names(folder: str) -> set[str]:
    try:
        return {name.partition(".")[0] for name in os.listdir(folder)} - {"", "test", "__pycache__"}
    except OSError:
        return set()


def _is_module(root: str, name: str) -> bool:
    path = os.path.join(root, name)
    return os.path.isfile(path + ".py") or os.path.isfile(os.path.join(path, "__init__.py"))


class _Shield:
    """Gives the probe and the standard library the standard module where the project has one of its name."""

    def __init__(self, hidden: set[str]) -> None:
        self._hidden = hidden
        self._import = builtins.__import__
        self._standard = {name: module for name, module in self._loaded().items() if _is_own(vars(module))}
        self._swapped = False

    def _loaded(self) -> dict[str, ModuleType]:
        return {n: m for n, m in list(sys.modules.items()) if m and n.partition(".")[0] in self._hidden}

    def _swap(self, modules: dict[str, ModuleType]) -> dict[str, ModuleType]:
        before = self._loaded()
        for name in before:
            del sys.modules[name]
        sys.modules.update(modules)
        return before

    def __call__(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        top = globals.get("__package__") or "" if level and globals else name
        if self._swapped or top.partition(".")[0] not in self._hidden or not _is_own(globals):
            return self._import(name, globals, locals, fromlist, level)
        path, theirs = sys.path, self._swap(self._standard)
        sys.path, self._swapped = list(_OWN_PATH), True
        try:
            return self._import(name, globals, locals, fromlist, level)
        finally:
            sys.path, self._swapped = path, False
            self._standard = self._swap(theirs)


def _is_own(namespace: dict[str, Any] | None) -> bool:
    file = str((namespace or {}).get("__file__"))
    own = (_STDLIB + os.sep, os.path.dirname(__file__) + os.sep)
    return file.startswith(own) and not file.startswith(os.path.join(_STDLIB, "site-packages"))
