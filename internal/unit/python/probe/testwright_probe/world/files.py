"""The working folder of a run: the files that it is given, and those that it leaves."""

from __future__ import annotations

import os
from types import FrameType
from typing import Any

from .. import guard, literals
from . import shadow
from .hooks import Unbound
from .pins import Json, callers, is_importing, pins

_LARGEST_FILE = 2000
_CODE = (".py", ".pyc", ".so", ".pyd")
_BINARY_MODES = ("rb", "br", "r+b", "rb+")
_FOLDER_TESTS = ("isdir", "is_dir")
_TEXT: Json = {"k": "str", "v": "a\n"}
_BYTES: Json = {"k": "bytes", "v": "a"}
_getcwd, _stat = os.getcwd, os.stat


class Folder:
    def __init__(self, scratch: str) -> None:
        self._scratch = scratch
        self._temp = os.environ.get("TMPDIR", scratch)
        self._path = ""
        self._made = 0
        self._touched = False
        self._listed = ""
        self._given: dict[str, bytes] = {}
        self.reads: list[str] = []
        guard.watch_files(self._note)
        for name in ("stat", "lstat", "access", "listdir", "scandir", "chdir"):
            self._wrap(name)
        shadow.add_models(self._content_of)

    def _wrap(self, name: str) -> None:
        real = getattr(os, name)

        lists = name in ("listdir", "scandir")

        def look(*args: Any, **named: Any) -> Any:
            path = args[0] if args else named.get("path", ".")
            if not pins.active or not isinstance(path, (str, os.PathLike)) or named.get("dir_fd") is not None:
                return real(*args, **named)
            if name != "chdir" or self._name_of(path) not in (None, "."):
                self._note(os.fspath(path), False, lists or name == "chdir")
            found = real(*args, **named)
            # Each file system has an order of its own.
            return sorted(found, reverse=pins.variant % 2 == 1) if name == "listdir" else found

        watched = Unbound(look, real)
        for capable in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
            if real in capable:
                capable.add(watched)
        setattr(os, name, watched)

    def _name_of(self, path: Any) -> str | None:
        """A path's name within the working folder, if it is in there."""
        text = os.fspath(path) if isinstance(path, os.PathLike) else path
        full = os.path.normpath(os.path.join(_getcwd(), text)) if type(text) is str else ""
        if full != self._path and not full.startswith(self._path + os.sep):
            return None
        return full[len(self._path) + 1 :].replace(os.sep, "/") or "."

    def _content_of(self, path: Any) -> Json | None:
        name = self._name_of(path)
        return pins.value("file", name, {}) if name in self._given else None

    def _note(self, path: str, writes: bool, lists: bool = False) -> None:
        if not pins.active or type(path) is not str or not path or path == os.devnull or is_importing():
            return
        full, name = os.path.normpath(os.path.join(_getcwd(), path)), self._name_of(path)
        if not writes and not _exists(full) and _is_a_librarys_own(path):
            return
        if name is not None:
            self._touched = True
            self._inside(name, writes, lists)
        elif full.startswith(self._temp) and os.path.isabs(path):
            pass
        elif full.startswith(self._scratch) or not os.path.isabs(path):
            # The home folder is a scratch one here, and would be the real one in a test.
            pins.refuse(f"{'writes' if writes else 'reads'} outside its working folder")
        elif not full.endswith(_CODE) and full not in self.reads:
            self.reads.append(full)

    def _inside(self, name: str, writes: bool, lists: bool) -> None:
        pins.use("folder")
        folder = "" if name == "." else name + "/"
        # A file matters to a look at it, at its folder, or at a path that it stands in the way of.
        found = [f for f in self._given if f == name or f.startswith(folder) or name.startswith(f + "/")]
        if writes and "/" in name:
            found += [f for f in self._given if f.startswith(name.rpartition("/")[0] + "/")]
        for file in found:
            pins.use("file", file, None, pins.value("file", file, {}))
        if found or writes or name == self._listed:
            return
        frames = _frames_from_ours()
        texts = [c for frame in frames[-1:] for c in frame.f_code.co_consts if type(c) is str]
        if lists or any(frame.f_code.co_name in _FOLDER_TESTS for frame in frames):
            self._listed = name  # the guard reports the same look again
            for file in [*filter(None, map(_name_to_match, texts)), "a.txt"]:
                pins.wish("file", folder + file, _TEXT)
        elif name != "." and not _exists(os.path.join(self._path, name)):
            binary = any(mode in frame.f_code.co_consts for frame in frames for mode in _BINARY_MODES)
            pins.wish("file", name, _BYTES if binary else _TEXT)

    def begin(self) -> None:
        if self._touched or not self._path:
            self._made += 1
            self._path = os.path.join(self._scratch, f"run{os.getpid()}-{self._made}")
            os.makedirs(self._path, exist_ok=True)
            os.chdir(self._path)
        self._touched, self._given, self.reads, self._listed = False, {}, [], ""
        for pin in pins.given:
            if pin["kind"] == "file":
                self._touched = True
                content = literals.from_scalar(pin["value"])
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

    def was_left(self) -> bool:
        """Whether the run ended in another working folder, with no pin to lead back from it."""
        try:
            if _getcwd() == self._path:
                return False
        except OSError:
            pass  # it has removed the folder
        self._touched = True
        return ("folder", "", "None") not in pins.used

    def end(self) -> None:
        if self._touched:
            import shutil

            os.chdir(self._scratch)
            shutil.rmtree(self._path, ignore_errors=True)


def _exists(path: str) -> bool:
    try:
        _stat(path)
    except (OSError, ValueError):
        return False
    return True


def _frames_from_ours() -> list[FrameType]:
    """The stack as far out as the package's nearest frame, less the probe's own."""
    frames = []
    for frame in callers():
        if frame.f_globals is not globals():
            frames.append(frame)
        if pins.is_ours(frame.f_code.co_filename):
            break
    return frames


def _is_a_librarys_own(path: str) -> bool:
    """Whether a library thought of a path by itself, as it does for its optional settings."""
    *between, ours = _frames_from_ours()
    if not any("-packages" in frame.f_code.co_filename for frame in between):
        return False
    if os.path.isabs(path):
        return True
    known = [v for frame in (ours, between[-1]) for v in frame.f_locals.values()]
    return not any(isinstance(v, (str, os.PathLike)) and os.fspath(v) == path for v in known)


def _name_to_match(text: str) -> str:
    """A file name for a constant that looks like a suffix or a pattern, or else nothing."""
    stem, dot, suffix = text.rpartition("/")[2].rpartition(".")
    if not dot or not suffix.isalnum() or not (stem == "" or "*" in stem):
        return ""
    name = (stem.replace("*", "a") or "a") + dot + suffix
    return name if name.replace(".", "").replace("_", "").replace("-", "").isalnum() else ""


def _content(data: bytes) -> Json:
    try:
        text = data.decode()
    except UnicodeDecodeError:
        text = "\r"
    # Reading a file as text would turn a carriage return into something else.
    return literals.scalar(data if "\r" in text or "\0" in text else text) or {"k": "none"}
