"""Ways to put a stand-in in place."""

from __future__ import annotations

import importlib.util
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec, SourceFileLoader
from typing import Any

from .pins import pins

_waiting: dict[str, list[Callable[[Any], None]]] = {}


class Unbound:
    """A function that, like a builtin, does not become a method when a class stores it."""

    def __init__(self, function: Callable[..., Any], real: Any) -> None:
        self._function = function
        self.__name__ = self.__qualname__ = getattr(real, "__name__", "")
        self.__module__, self.__wrapped__ = getattr(real, "__module__", ""), real

    def __call__(self, /, *args: Any, **named: Any) -> Any:
        return self._function(*args, **named)


class _Finder:
    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        if name not in _waiting:
            return None
        adapters = _waiting.pop(name)
        try:
            spec = importlib.util.find_spec(name)
        finally:
            _waiting[name] = adapters  # a search need not be followed by an import
        # Only a source file has a loader to itself. The module under test must stay as it is.
        if spec is None or not isinstance(spec.loader, SourceFileLoader) or pins.is_ours(spec.loader.path):
            return spec
        execute = spec.loader.exec_module

        def execute_and_adapt(module: Any) -> None:
            execute(module)
            for adapt in _waiting.pop(name, ()):
                _adapt(adapt, module)

        vars(spec.loader)["exec_module"] = execute_and_adapt
        return spec


def _adapt(adapt: Callable[[Any], None], module: Any) -> None:
    try:
        adapt(module)
    except AttributeError:
        return  # another module of the same name


_finder: Any = _Finder()


def when_imported(name: str, adapt: Callable[[Any], None]) -> None:
    """Calls adapt with a module before anyone can copy its names, and without importing it for nothing."""
    if name in sys.modules:
        _adapt(adapt, sys.modules[name])
        return
    if _finder not in sys.meta_path:
        sys.meta_path.insert(0, _finder)
    _waiting.setdefault(name, []).append(adapt)
