"""Ends a run that waits for what cannot come, or that would end the process, while it can still report."""

from __future__ import annotations

import os
import signal
import sys
import time
from types import FrameType
from typing import Any, NoReturn

from .. import cover
from .hooks import Unbound, when_imported
from .pins import pins

# Seconds between the nudges that a session gets while one run lasts.
NUDGE_INTERVAL = 0.05
# Seconds that a test may wait, and nudges that a run may sleep through in one place.
_LONGEST_WAIT, _MOST_NAPS = 0.25, 10
# Seconds of the processor: the most that a nudge itself takes, and what is kept to report in.
_NUDGE_CPU, _SPARE_CPU = 0.002, 0.3

_place: tuple[Any, ...] = ()
_naps, _cpu, _switches = 0, 0.0, 0
_dead_ends: set[tuple[Any, ...]] = set()


def _stop(reason: str) -> NoReturn:
    pins.locate()
    cover.stop(reason)


def check(timeout: float | None) -> None:
    """Stops a long wait that no other thread is there to end."""
    if pins.active and (timeout is None or timeout > _LONGEST_WAIT) and len(sys._current_frames()) == 1:
        _stop("wait")


def _adapt_threading(threading: Any) -> None:
    real = threading.Condition.wait  # events, queues, semaphores and futures all wait here

    def wait(self: Any, timeout: float | None = None) -> Any:
        # A thread that was started a moment ago has no frame yet.
        if threading.active_count() == 1:
            check(timeout)
        return real(self, timeout)

    threading.Condition.wait = wait


def watch_loop(loop: Any) -> None:
    selector = getattr(loop, "_selector", None)
    if selector is None:
        return
    real = selector.select

    def select(timeout: float | None = None) -> Any:
        if len(selector.get_map()) > 1 or (timeout is not None and timeout <= _LONGEST_WAIT):
            return real(timeout)
        ready = real(0)  # the loop's own pipe, through which a thread that has ended may have woken it
        if not ready and sys.modules["threading"].active_count() == 1:
            check(timeout)
        return ready or real(timeout)

    selector.select = select


def _exit(real: Any) -> Unbound:
    return Unbound(lambda *args, **named: _stop("exit") if pins.active else real(*args, **named), real)


def install() -> None:
    when_imported("threading", _adapt_threading)
    vars(os).update(_exit=_exit(os._exit), abort=_exit(os.abort))


def listen() -> None:
    if sys.platform != "win32":
        signal.signal(signal.SIGURG, _nudged)


def _nudged(_: int, frame: FrameType | None) -> None:
    """Tells a run that sleeps from one that is slow, or that a busy machine keeps waiting."""
    global _place, _naps, _cpu, _switches
    if sys.platform == "win32" or not pins.active or frame is None:
        return
    import resource

    if 0 < signal.getitimer(signal.ITIMER_PROF)[0] < _SPARE_CPU:
        _stop("time")
    place = (frame.f_code, frame.f_lasti, id(pins.used), cover.steps_left())
    cpu, switches = time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_nvcsw
    asleep = place == _place and cpu - _cpu < _NUDGE_CPU and switches > _switches
    _place, _naps, _cpu, _switches = place, _naps + 1 if asleep else 0, cpu, switches
    is_alone = len(sys._current_frames()) == 1
    if _naps >= (1 if is_alone and place[:2] in _dead_ends else _MOST_NAPS):
        _dead_ends.add(place[:2])
        _naps = 0
        _stop("wait")
