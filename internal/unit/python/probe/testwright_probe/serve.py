"""The probe's entry point: imports one module, then runs each session in a fork of its own."""

from __future__ import annotations

import mmap
import os
import signal
import struct
import sys
from contextlib import suppress

from . import guard, wire
from .build import Json
from .describe import outline
from .instrument import guards
from .load import Loaded, Refusal, parse
from .logged import read_calls
from .session import Session
from .world.waits import NUDGE_INTERVAL

# Where a session has got to, in memory that outlives it: the item of the request, and the part of it.
_PROGRESS = struct.Struct("ii")
_IDLE = -1


def main() -> None:
    channel = wire.open_channel()
    loaded = None
    while (request := channel.receive()) is not None:
        try:
            if request["op"] == "outline":
                channel.send({"targets": outline(parse(request["path"]))})
            elif request["op"] == "load":
                loaded = Loaded(request, channel)
                channel.send(
                    {"forks": hasattr(os, "fork"), **(loaded.report() if request["describe"] else {})}
                )
            elif request["op"] == "end" or loaded is None:
                channel.send({})
            elif request["op"] == "name_mutants":
                channel.send(
                    {"results": [loaded.catalogue.mutants[i].describe() for i in request["mutants"]]}
                )
            elif request["op"] == "guards":
                channel.send({"results": guards.answer(loaded.index, request["marks"], request["params"])})
            elif request["op"] == "read_call":
                channel.send({"results": read_calls(request, loaded.module)})
            else:
                _start_session(channel, loaded, request)
        except Refusal as refusal:
            channel.send(refusal.reply)


def _start_session(channel: wire.Channel, loaded: Loaded, request: Json) -> None:
    progress = mmap.mmap(-1, _PROGRESS.size)
    child = guard.fork() if hasattr(os, "fork") else 0
    if not child:
        try:
            _serve_session(channel, loaded, request, progress)
        except BaseException:
            import traceback

            channel.send(Refusal("the probe failed:\n" + traceback.format_exc()).reply)
        finally:
            _PROGRESS.pack_into(progress, 0, _IDLE, 0)
            os._exit(0)
    _wait_for(child, progress)
    at, within = _PROGRESS.unpack_from(progress)
    progress.close()
    if at != _IDLE:
        channel.send({"died": {"at": at, "within": within}})


def _wait_for(child: int, progress: mmap.mmap) -> None:
    """Waits for a session to end. While it stays at one run, it is nudged to see whether that is stuck."""
    if sys.platform == "win32":
        return
    last = (_IDLE, 0)

    def nudge(*_: object) -> None:
        nonlocal last
        before, last = last, _PROGRESS.unpack_from(progress)
        if last == before and last[0] != _IDLE:
            with suppress(OSError):
                os.kill(child, signal.SIGURG)

    signal.signal(signal.SIGALRM, nudge)
    signal.setitimer(signal.ITIMER_REAL, NUDGE_INTERVAL, NUDGE_INTERVAL)
    os.waitpid(child, 0)
    signal.setitimer(signal.ITIMER_REAL, 0)
    signal.signal(signal.SIGALRM, signal.SIG_DFL)


def _serve_session(channel: wire.Channel, loaded: Loaded, first: Json, progress: mmap.mmap) -> None:
    session = Session(loaded, lambda at, within: _PROGRESS.pack_into(progress, 0, at, within))
    request: Json | None = first
    while request is not None and request["op"] != "end":
        results = session.answer(request)
        _PROGRESS.pack_into(progress, 0, _IDLE, 0)
        channel.send({"results": results})
        request = channel.receive()
    channel.send({})
