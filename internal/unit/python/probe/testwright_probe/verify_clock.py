"""Moves this process's wall clock, to expose tests that pass only today."""

from __future__ import annotations

import gc
import sys
import time
from collections.abc import Callable
from typing import Any

# The year, month, day, weekday, hour, minute and second all differ from the real ones.
OFFSET = (365 + 40) * 86400 + 7 * 3600 + 13 * 60 + 29

_time, _time_ns, _localtime = time.time, time.time_ns, time.localtime
_replaced: list[object] = []  # the interpreter's caches may still point at these


class _Builtin:
    """Unlike a function, it does not become a method when a class stores it, as logging.Formatter does."""

    def __init__(self, name: str, function: Callable[..., Any]) -> None:
        self.__name__, self._function = name, function

    def __call__(self, *args: Any) -> Any:
        return self._function(*args)


def _now() -> float:
    return _time() + OFFSET


def shift() -> None:
    """Shift the time and datetime modules, and names that were already imported from them."""
    _shift_time()
    _shift_datetime()


def _shift_time() -> None:
    def of_seconds(real: Callable[[float], Any]) -> Callable[..., Any]:
        return lambda seconds=None: real(_now() if seconds is None else seconds)

    asctime, strftime = time.asctime, time.strftime
    shifted: dict[str, Callable[..., Any]] = {
        "time": _now,
        "time_ns": lambda: _time_ns() + OFFSET * 10**9,
        "localtime": of_seconds(time.localtime),
        "gmtime": of_seconds(time.gmtime),
        "ctime": of_seconds(time.ctime),
        "asctime": lambda *moment: asctime(*(moment or [_localtime(_now())])),
        "strftime": lambda layout, *moment: strftime(layout, *(moment or [_localtime(_now())])),
    }
    by_identity = {id(getattr(time, name)): _Builtin(name, function) for name, function in shifted.items()}
    _replaced.extend(getattr(time, name) for name in shifted)
    for name, module in list(sys.modules.items()):
        if name != __name__ and type(module) is type(sys):
            names = vars(module)
            names.update({key: by_identity[id(v)] for key, v in names.items() if id(v) in by_identity})


def _shift_datetime() -> None:
    from datetime import date, datetime, timezone

    real_utcnow = datetime.utcnow

    def now(cls: type[datetime], tz: Any = None) -> datetime:
        return cls.fromtimestamp(_now(), tz)

    def utcnow(cls: type[datetime]) -> datetime:
        real_utcnow()  # for its deprecation warning, which a project may have made an error
        return cls.fromtimestamp(_now(), timezone.utc).replace(tzinfo=None)

    def today(cls: type[date]) -> date:
        return cls.fromtimestamp(time.time())  # the real one also follows a patch of time.time

    # A subclass in the class's place would change isinstance, type and repr. So the methods are replaced
    # in the classes themselves, through the dictionary that their read-only view refers to.
    for owner, method in ((datetime, now), (datetime, utcnow), (date, today)):
        replacement: Any = classmethod(method)
        try:
            setattr(owner, method.__name__, replacement)
        except TypeError:
            members = gc.get_referents(owner.__dict__)[0]
            _replaced.append(members[method.__name__])
            members[method.__name__] = replacement
    (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()
