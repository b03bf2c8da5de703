"""Runs work in a fork that reports as it goes, and stops work that does not end."""

from __future__ import annotations

import _thread
import os
import signal
import sys
import threading
from collections.abc import Callable
from json import JSONDecoder
from os import _exit, read
from select import select
from typing import Any

from . import guard
from .wire import Channel

Event = dict[str, Any]
Send = Callable[[Event], None]

_decode = JSONDecoder().decode
_parent_pipe: list[int] = []  # where this process reports, if it is a fork

if sys.platform != "win32":
    from signal import setitimer  # a test may patch the public name


class Hang(BaseException):
    """Raised inside code that has used up its time."""


class Timer:
    """Raises Hang after some CPU seconds, and kills the process if that is swallowed or never delivered."""

    def __init__(self, cpu: float, wall: float) -> None:
        self.expired = False
        self.message = f"did not finish in {cpu:g} s of CPU time"
        if sys.platform == "win32":
            self.message = f"did not finish in {wall:g} s"
            signal.signal(signal.SIGINT, self._expire)
            self._thread = threading.Timer(wall, _thread.interrupt_main)
            self._thread.daemon = True
            self._thread.start()
        else:
            if threading.current_thread() is threading.main_thread():
                signal.signal(signal.SIGVTALRM, self._expire)
            setitimer(signal.ITIMER_VIRTUAL, cpu)
            setitimer(signal.ITIMER_PROF, cpu * 1.5 + 0.5)

    def _expire(self, number: int, frame: object) -> None:
        self.expired = True
        raise Hang(self.message)

    def stop(self) -> None:
        if sys.platform == "win32":
            self._thread.cancel()
        else:
            setitimer(signal.ITIMER_VIRTUAL, 0)
            setitimer(signal.ITIMER_PROF, 0)


def supervise(work: Callable[[Send], None], receive: Send, patience: float) -> str:
    """Run work in a fork until it sends "end", dies, or is silent for patience seconds. Say how it ended."""
    incoming, outgoing = os.pipe()
    # A fork reseeds the random module, which would undo a seed that was set on import.
    generator = getattr(sys.modules.get("random"), "_inst", None) if _parent_pipe else None
    state = generator.getstate() if generator else None
    pid = guard.fork()
    if pid == 0:
        if generator:
            generator.setstate(state)
        _be_child(work, incoming, outgoing)
    os.close(outgoing)
    ending = _relay(incoming, receive, patience)
    os.close(incoming)
    if ending:
        os.kill(pid, signal.SIGKILL)
    try:
        code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    except ChildProcessError:  # the user's code ignores SIGCHLD
        return ending or "ended the process"
    if ending:
        return ending
    if code >= 0:
        return f"ended the process with status {code}"
    if code == -signal.SIGPROF:
        return "did not finish in its CPU time"
    if code == -signal.SIGKILL:
        return "was killed, probably for using too much memory"
    return f"ended the process: {signal.strsignal(-code)}"


def _be_child(work: Callable[[Send], None], incoming: int, outgoing: int) -> None:
    channel = Channel(incoming, outgoing)

    def send(event: Event) -> None:
        channel.send(event)
        if "end" in event:
            _exit(0)  # the runner's reports and the user's exit handlers are not wanted

    try:
        for fd in (incoming, *_parent_pipe):
            os.close(fd)
        _parent_pipe[:] = [outgoing]
        work(send)
    except BaseException:
        sys.__excepthook__(*sys.exc_info())
    finally:
        _exit(1)


def _relay(pipe: int, receive: Send, patience: float) -> str:
    """Pass events on. Return "" if the pipe closed early, or else why the fork must be killed."""
    pending = b""
    while select([pipe], [], [], patience)[0]:
        chunk = read(pipe, 65536)
        if not chunk:
            return ""
        *lines, pending = (pending + chunk).split(b"\n")
        for line in lines:
            try:
                event = dict(_decode(line.decode()))
            except (TypeError, ValueError):
                return "wrote to a file descriptor of the test runner"
            receive(event)
            if "end" in event:
                return "finished"
    return f"did not finish in {patience:g} s"
