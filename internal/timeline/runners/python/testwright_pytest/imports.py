"""Patches a library once the tests import it. Importing it here would cost time, and could change its order."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

from .spool import safely


class Patcher:
    def __init__(self, patches: dict[str, Callable[[ModuleType], None]]) -> None:
        self._waiting = dict(patches)
        for name in patches:
            if name in sys.modules:
                self._apply(sys.modules[name])
        sys.meta_path.insert(0, self)

    def _apply(self, module: ModuleType) -> None:
        with safely:
            self._waiting.pop(module.__name__, lambda _: None)(module)

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if name not in self._waiting:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec is None or type(spec.loader) is not SourceFileLoader:
            return None
        apply = self._apply

        class Loader(SourceFileLoader):
            def exec_module(self, module: ModuleType) -> None:
                __tracebackhide__ = True
                super().exec_module(module)
                apply(module)

        spec.loader = Loader(name, spec.loader.path)
        return spec
