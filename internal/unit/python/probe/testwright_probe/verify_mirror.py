"""A view of the file system in which the new test file is already at its destination."""

from __future__ import annotations

import os
import shutil
import sys
from typing import Any

# Of a folder above the project that holds more entries than this, such as /tmp, only _SETTINGS are linked.
_CROWDED = 64
_SETTINGS = {
    *("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg"),
    *("setup.py", "conftest.py", "__init__.py"),
}


class Mirror:
    """Real folders along the paths to the root and the destination, and links to all else in them."""

    def __init__(self, top: str, root: str, destination: str, text: str) -> None:
        self.top, self.text = top, text
        self.real_root = os.path.realpath(root)
        folder, name = os.path.split(destination)
        folder = os.path.realpath(folder)
        self.root, self.file = self._inside(self.real_root), os.path.join(self._inside(folder), name)
        self._folders = {*_lineage(folder), *_lineage(self.real_root)}
        for path in self._folders:
            os.makedirs(self._inside(path), exist_ok=True)
        with open(self.file, "wb") as file:
            file.write(text.encode())
        # Bytecode of an older file at the destination is recognised by its time, in whole seconds, and size.
        os.utime(self.file, (1_000_000_007, 1_000_000_007))
        for path in self._folders:
            self._link_entries(path, whole=path == folder or self.real_root in _lineage(path))

    def _inside(self, path: str) -> str:
        drive, rest = os.path.splitdrive(path)
        return os.path.normpath(
            os.path.join(self.top, drive.replace(":", "").strip("\\"), rest.lstrip(os.sep))
        )

    def _link_entries(self, folder: str, whole: bool) -> None:
        try:
            names = set(os.listdir(folder))
        except (FileNotFoundError, PermissionError):
            return
        if not whole and len(names) > _CROWDED:
            names &= _SETTINGS
        inside = self._inside(folder)
        for name in names - set(os.listdir(inside)):
            _link(os.path.join(folder, name), os.path.join(inside, name))

    def real(self, text: str) -> str:
        """Replace the mirror's paths in text with those that they stand for."""
        if os.name == "nt":
            drive = os.path.splitdrive(self.real_root)[0]
            text = text.replace(self._inside(drive + os.sep), drive)
        # A file name that is not UTF-8 leaves surrogates, which the Go side would mangle.
        return text.replace(self.top, "").encode(errors="backslashreplace").decode()

    def redirect_imports(self) -> None:
        """Search the mirror in place of the real folders, so that a package is seen to hold the new file."""
        hooks = list(sys.path_hooks)
        around = set(_lineage(self.real(os.path.dirname(self.file))))

        def finder(entry: str) -> Any:
            real = os.path.realpath(entry)
            if real in around and self.real_root in _lineage(real):
                for hook in hooks:
                    try:
                        return hook(self._inside(real))
                    except ImportError:
                        continue
            raise ImportError(entry)

        sys.path_hooks.insert(0, finder)
        for entry in list(sys.path_importer_cache):
            if entry in around or entry in sys.path:
                del sys.path_importer_cache[entry]


def _lineage(folder: str) -> list[str]:
    parent = os.path.dirname(folder)
    return [folder] if parent == folder else [folder, *_lineage(parent)]


def _link(target: str, link: str) -> None:
    try:
        os.symlink(target, link, target_is_directory=os.name == "nt" and os.path.isdir(target))
    except FileExistsError:  # the file system ignores case
        pass
    except OSError:
        if sys.platform != "win32":
            raise
        else:
            import _winapi
            from contextlib import suppress

            # Symbolic links need a privilege there. What cannot be read now could not be read by a test.
            with suppress(OSError):
                if os.path.isdir(target):
                    _winapi.CreateJunction(target, link)
                elif os.path.getsize(target) < 1 << 24:
                    shutil.copy(target, link)
