"""Settings of the whole process, which no pin puts back. A call that leaves one changed can be no test."""

from __future__ import annotations

import gc
import os
import signal
import sys
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple


class _Setting(NamedTuple):
    what: str
    read: Callable[[], Any]
    write: Callable[[Any], object]


def _attribute(what: str, owner: Any, name: str) -> _Setting:
    return _Setting(what, lambda: getattr(owner, name), lambda value: setattr(owner, name, value))


def _items(what: str, owner: Any, name: str) -> _Setting:
    return _Setting(what, lambda: getattr(owner, name)[:], lambda items: setattr(owner, name, items[:]))


def _decimal(decimal: Any) -> _Setting:
    saved = decimal.getcontext().copy()

    def read() -> Any:
        now = decimal.getcontext()
        return now.prec, now.rounding, now.Emin, now.Emax, now.capitals, now.clamp, dict(now.traps)

    return _Setting("the decimal context", read, lambda _: decimal.setcontext(saved.copy()))


def _logging(logging: Any) -> _Setting:
    untouched: tuple[Any, ...] = (logging.NOTSET, True, False, [], [])

    def loggers() -> list[Any]:
        known = [logging.root, *logging.root.manager.loggerDict.values()]
        return [logger for logger in known if isinstance(logger, logging.Logger)]

    def read() -> Any:
        found = {x: (x.level, x.propagate, x.disabled, x.handlers[:], x.filters[:]) for x in loggers()}
        return logging.root.manager.disable, {x: state for x, state in found.items() if state != untouched}

    def write(saved: Any) -> None:
        for x in loggers():
            x.level, x.propagate, x.disabled, handlers, filters = saved[1].get(x, untouched)
            x.handlers, x.filters = handlers[:], filters[:]
        logging.disable(saved[0])  # which also makes the loggers forget their levels

    return _Setting("the set-up of logging", read, write)


def _signals(_: Any) -> _Setting:
    numbers = sorted(signal.valid_signals())

    def write(handlers: list[Any]) -> None:
        for number, handler in zip(numbers, handlers):
            if handler is not None and signal.getsignal(number) != handler:
                signal.signal(number, handler)

    return _Setting("a signal handler", lambda: [signal.getsignal(number) for number in numbers], write)


def _umask() -> int:
    mask = os.umask(0o077)
    os.umask(mask)
    return mask


def _locale(locale: Any) -> _Setting:
    def setting(*name: str) -> Any:
        return locale.setlocale(locale.LC_ALL, *name)

    return _Setting("the locale", setting, setting)


_LOGGING_CALLS = "addHandler removeHandler addFilter removeFilter basicConfig dictConfig fileConfig"
# These take longer to read, so each is watched only if the code uses one of the names that change it.
_ON_DEMAND: list[tuple[str, str, Callable[[Any], _Setting]]] = [
    ("decimal", "getcontext setcontext", _decimal),
    ("logging", "disable disabled setLevel propagate handlers " + _LOGGING_CALLS, _logging),
    ("signal", "signal", _signals),
    ("os", "umask", lambda _: _Setting("the umask", _umask, os.umask)),
    ("locale", "setlocale", _locale),
    ("sys", "excepthook", lambda _: _attribute("sys.excepthook", sys, "excepthook")),
    ("sys", "meta_path", lambda _: _items("sys.meta_path", sys, "meta_path")),
    (
        "socket",
        "setdefaulttimeout",
        lambda socket: _Setting("the timeout of sockets", socket.getdefaulttimeout, socket.setdefaulttimeout),
    ),
    (
        "gc",
        "gc",
        lambda _: _Setting("the garbage collector", gc.isenabled, lambda on: (gc.disable, gc.enable)[on]()),
    ),
]


class Settings:
    def __init__(self, names: set[str]) -> None:
        watched = [_items("sys.path", sys, "path"), _items("the filters of warnings", warnings, "filters")]
        for module, changers, make in _ON_DEMAND:
            if module in sys.modules and not names.isdisjoint(changers.split()):
                try:
                    watched.append(make(sys.modules[module]))
                except AttributeError:
                    continue  # another module of the same name
        self._saved = [(setting, setting.read()) for setting in watched]
        self._modules = len(sys.modules)

    def restore(self) -> str:
        """Puts back what a run changed, and names it."""
        changed = ""
        for setting, saved in self._saved:
            if setting.read() != saved:
                setting.write(saved)
                changed = changed or setting.what
        # What a library sets when it is first imported is not the call's doing.
        known, self._modules = self._modules, len(sys.modules)
        return changed if known == self._modules else ""
