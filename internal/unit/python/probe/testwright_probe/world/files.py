"""The working folder of a run: the files that it is given, and those that it leaves."""

from __future__ import annotations

import os
import sys
from typing import Any

from .. import guard, literals
from .pins import Json, pins

_LARGEST_FILE = 2000
_CODE = (".py", ".pyc", ".so", ".pyd")
_getcwd, _stat = os.getcwd, os.stat


class Folder:
    def __init__(self, scratch: str) -> None:
        self._scratch = scratch
        self._temp = os.environ.get("TMPDIR", scratch)
        self._path = ""
        self._made = 0
        self._touched = False
        self._given: dict[str, bytes] = {}
        self.reads: list[str] = []
        guard.watch_files(self._note)
        for name in ("stat", "lstat", "access"):
            self._wrap(name)

    def _wrap(self, name: str) -> None:
        real = getattr(os, name)

        def look(path: Any, *args: Any, **named: Any) -> Any:
            if pins.active and isinstance(path, (str, os.PathLike)) and named.get("dir_fd") is None:
                self._note(os.fspath(path), False)
            return real(path, *args, **named)

        watched = _Unbound(look)
        for capable in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
            if real in capable:
                capable.add(watched)
        setattr(os, name, watched)

    def _note(self, path: str, writes: bool) -> None:
        if not pins.active or type(path) is not str or not path or path == os.devnull or _is_importing():
            return
        full = os.path.normpath(os.path.join(_getcwd(), path))
        if full == self._path or full.startswith(self._path + os.sep):
            self._touched = True
            self._inside(os.path.relpath(full, self._path).replace(os.sep, "/"), writes)
        elif full.startswith(self._temp) and os.path.isabs(path):
            pass
        elif full.startswith(self._scratch) or not os.path.isabs(path):
            # The home folder is a scratch one here, and would be the real one in a test.
            pins.refused = f"{'writes' if writes else 'reads'} outside its working folder"
        elif not full.endswith(_CODE) and full not in self.reads:
            self.reads.append(full)

    def _inside(self, name: str, writes: bool) -> None:
        pins.use("folder")
        if name in self._given:
            pins.use("file", name, None, pins.value("file", name, {}))
        elif not writes and name != "." and len(pins.wishes) < 4:
            pins.wishes.append({"kind": "file", "name": name, "value": {"k": "str", "v": "a\n"}})

    def begin(self) -> None:
        if self._touched or not self._path or _getcwd() != self._path:
            self._made += 1
            self._path = os.path.join(self._scratch, f"run{os.getpid()}-{self._made}")
            os.makedirs(self._path, exist_ok=True)
            os.chdir(self._path)
        self._touched, self._given, self.reads = False, {}, []
        for pin in pins.given:
            if pin["kind"] == "file":
                self._touched = True
                content = pins.build(pin["value"])
                self._given[pin["name"]] = content.encode() if isinstance(content, str) else content
                os.makedirs(os.path.dirname(pin["name"]) or ".", exist_ok=True)
                with open(pin["name"], "wb") as file:
                    file.write(self._given[pin["name"]])

    def changes(self) -> dict[str, Json]:
        """The files that the run wrote or removed, by relative path."""
        if not self._touched:
            return {}
        found: dict[str, Json] = {name: {"k": "none"} for name in self._given}
        for folder, _, names in os.walk(self._path):
            for name in names:
                path = os.path.join(folder, name)
                key = os.path.relpath(path, self._path).replace(os.sep, "/")
                found.pop(key, None)
                if os.path.isfile(path) and _stat(path).st_size <= _LARGEST_FILE:
                    with open(path, "rb") as file:
                        data = file.read()
                    if data != self._given.get(key):
                        found[key] = _content(data)
        return dict(sorted(found.items()))

    def end(self) -> None:
        if self._touched:
            import shutil

            os.chdir(self._scratch)
            shutil.rmtree(self._path, ignore_errors=True)


class _Unbound:
    """A function that, like a builtin, does not become a method when a class stores it."""

    def __init__(self, function: Any) -> None:
        self._function = function

    def __call__(self, *args: Any, **named: Any) -> Any:
        return self._function(*args, **named)


def _is_importing() -> bool:
    frame: Any = sys._getframe()
    while frame is not None:
        if frame.f_code.co_filename.startswith("<frozen importlib"):
            return True
        frame = frame.f_back
    return False


def _content(data: bytes) -> Json:
    try:
        text = data.decode()
    except UnicodeDecodeError:
        text = "\r"
    # Reading a file as text would turn a carriage return into something else.
    return literals.scalar(data if "\r" in text or "\0" in text else text) or {"k": "none"}
