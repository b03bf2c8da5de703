"""Stand-ins for the clock."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from itertools import islice
from types import ModuleType
from typing import Any

from .. import cover, literals
from . import shadow, waits
from .pins import Json, called_by_ours, pins

# A Monday at noon, well away from the ends of months and from clock changes.
_USUAL: Json = {"k": "datetime", "v": "2024-01-15T12:00:00"}
_USUAL_SECONDS = 1_705_320_000.0
# From one variant to the next every field of the date and time changes.
_VARIANT_SECONDS = 400 * 86_400 + 7 * 3600 + 11 * 60 + 13.25
_READERS = ("time", "time_ns", "monotonic", "monotonic_ns", "perf_counter", "perf_counter_ns")
_CLASS_READERS = frozenset({"now", "utcnow", "today"})
# What a look at the clock or a sleep counts as, so that a loop which polls is soon stopped.
_STEPS = 40
_MOST_READINGS = 50

_real: dict[str, Any] = {name: getattr(time, name) for name in (*_READERS, "sleep")}
_readings = 0


def _pinned(name: str, at: Json) -> Json:
    """Notes the use of a clock, and returns the moment at which it stands."""
    global _readings
    _readings += not name.endswith("sleep")
    value = pins.value("clock", None, _USUAL)
    pins.use("clock", name, at, value)
    next(islice(cover._steps, _STEPS, _STEPS), None)
    return value


def begin() -> None:
    global _readings
    _readings = 0


def polls() -> bool:
    """Whether the run has asked for the time again and again."""
    return _readings > _MOST_READINGS


def _unpinned() -> float:
    return _USUAL_SECONDS + (pins.variant + 1) * _VARIANT_SECONDS


def _timestamp(value: Json, in_nanoseconds: bool) -> Any:
    moment = literals.from_scalar(value)
    epoch = type(moment)(1970, 1, 1)
    seconds, scale = (moment - epoch).total_seconds(), 10**9 if in_nanoseconds else 1

    def derive(x: Any) -> Any:
        since = shadow.method(shadow.binary("Sub", x, epoch), "total_seconds")
        return shadow.binary("Mult", since, scale) if in_nanoseconds else since

    return shadow.derived(int(seconds) * scale if in_nanoseconds else seconds, value, derive)


def _reader(name: str, at: Json) -> Callable[..., Any]:
    def read(*args: Any) -> Any:
        if called_by_ours():
            value = _pinned("time." + name, at)
            return None if name == "sleep" else _timestamp(value, name.endswith("_ns"))
        if name == "time":
            return _real[name]() + pins.variant * _VARIANT_SECONDS
        if name == "sleep":
            waits.check(*args)
        return _real[name](*args)

    read.__dict__["clock"] = name
    return read


def _defaulting_to_now(real: Any, count: int, convert: Callable[[float], Any]) -> Callable[..., Any]:
    def read(*args: Any) -> Any:
        if len(args) == count or args[-1:] == (None,):
            return real(*args[:count], convert(_unpinned()))
        return real(*args)

    return read


def _standing(real: Any, at: Json) -> Any:
    """A subclass of date or datetime that tells the pinned time and otherwise acts as the real one."""
    zone = sys.modules["datetime"].timezone.utc

    class Alike(type):
        def __instancecheck__(cls, value: object) -> bool:
            return isinstance(value, real)

    def now(cls: Any, tz: Any = None) -> Any:
        value = _pinned("datetime." + real.__name__, at)
        moment = literals.from_scalar(value)
        if real.__name__ == "date":
            return shadow.derived(moment.date(), value, lambda x: shadow.method(x, "date"))
        if tz is not None:
            moment = moment.replace(tzinfo=zone).astimezone(tz)
        return moment if moment.utcoffset() else shadow.derived(moment, value, lambda x: x)

    members: dict[str, Any] = {name: classmethod(now) for name in _CLASS_READERS if hasattr(real, name)}
    return Alike(
        real.__name__, (real,), {**members, "__new__": lambda _, *args, **named: real(*args, **named)}
    )


def _async_sleep(real: Any, at: Json) -> Callable[..., Any]:
    def sleep(delay: Any, result: Any = None) -> Any:
        if delay > 0 and called_by_ours():
            _pinned("asyncio.sleep", at)
            delay = 0
        return real(delay, result)

    return sleep


def install() -> None:
    """Replaces the time module's clocks. It comes before the import, which may copy them."""
    for name in _real:
        setattr(time, name, _reader(name, {"module": "time", "name": name}))
    local = time.localtime
    for name in ("localtime", "gmtime", "ctime"):
        setattr(time, name, _defaulting_to_now(getattr(time, name), 0, float))
    for name, count in (("asctime", 0), ("strftime", 1)):
        setattr(time, name, _defaulting_to_now(getattr(time, name), count, local))


def adopt(variables: dict[str, Any], names: set[str], ours: bool) -> None:
    """Replaces the clocks among a module's variables. Its code uses these names."""
    dates, loops = sys.modules.get("datetime"), sys.modules.get("asyncio")
    reads_date = dates is not None and bool(names & _CLASS_READERS)
    for name in sorted(names & variables.keys()):
        value, at = variables[name], {"module": variables["__name__"], "name": name}
        if ours and any(value is getattr(time, reader) for reader in _real):
            variables[name] = _reader(value.clock, at)
        elif ours and loops and value is loops and "sleep" in names:
            variables[name] = _view(
                loops, sleep=_async_sleep(loops.sleep, {"module": "asyncio", "name": "sleep"})
            )
        elif ours and loops and value is loops.sleep:
            variables[name] = _async_sleep(value, at)
        elif dates and reads_date and (value is dates.date or value is dates.datetime):
            variables[name] = _standing(value, at)
        elif dates and reads_date and value is dates:
            kinds = ("date", "datetime")
            standing = {k: _standing(getattr(dates, k), {"module": "datetime", "name": k}) for k in kinds}
            variables[name] = _view(dates, **standing)


def _view(module: ModuleType, **replaced: Any) -> ModuleType:
    """A module's twin for one importer, so that the probe keeps the real thing."""
    view = ModuleType(module.__name__)
    vars(view).update(vars(module), **replaced)
    return view
