"""The pytest plugin of `testwright trace`. Without testwright it does nothing.

PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import sys

if sys.version_info >= (3, 8):  # noqa: UP036 - an older Python must run its tests untraced, not fail
    from importlib.machinery import FileFinder, SourceFileLoader
    from types import CodeType, ModuleType

    def _renamed(code: CodeType) -> CodeType:
        constants = tuple(_renamed(c) if isinstance(c, CodeType) else c for c in code.co_consts)
        return code.replace(co_filename="<testwright>", co_consts=constants)

    class _Loader(SourceFileLoader):
        """Loads code that names no file, so that it is in no coverage report of the user's."""

        def get_code(self, fullname: str) -> CodeType | None:
            code = super().get_code(fullname)
            return code and _renamed(code)

        def exec_module(self, module: ModuleType) -> None:
            module.__file__ = "<testwright>"
            super().exec_module(module)

    sys.path_importer_cache[__path__[0]] = FileFinder(__path__[0], (_Loader, [".py"]))

    from .plugin import pytest_configure  # noqa: F401 - pytest finds it here
