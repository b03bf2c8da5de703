"""This process's file of records. record.go reads it, and describes the format."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Callable
from types import TracebackType
from typing import Any, BinaryIO

MAX_VALUE = 2000
MAX_TEXT = 16000
MAX_EVENTS = 5000


class _Real:
    """What tests freeze and patch. It is kept in a class, because freezegun searches modules' variables."""

    counter = staticmethod(time.perf_counter)
    origin = time.time() - time.perf_counter()
    random = staticmethod(os.urandom)
    encode = json.JSONEncoder(separators=(",", ":"), default=lambda value: type(value).__name__).encode


def now() -> float:
    """Milliseconds since 1970, by a clock that no test can set."""
    return (_Real.origin + _Real.counter()) * 1000


def random_hex(size: int) -> str:
    return _Real.random(size).hex()


def cap(text: str, limit: int = MAX_VALUE) -> str:
    return text if len(text) <= limit else f"{text[:limit]}… ({len(text)} characters)"


class Spool:
    def __init__(self) -> None:
        self.folder = os.environ.get("TESTWRIGHT_SPOOL", "")
        self.current: Attempt | None = None
        self._file: BinaryIO | None = None
        self._notes: set[str] = set()

    def open(self) -> None:
        path = os.path.join(self.folder, f"{os.getpid()}-{random_hex(4)}.jsonl")
        # Unbuffered: a worker may be killed at any moment, and what it had done is the evidence.
        self._file = os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "ab", 0)

    def close(self) -> None:
        file, self._file = self._file, None
        if file:
            file.close()

    def write(self, **record: Any) -> None:
        if self._file:
            self._file.write(_Real.encode(record).encode() + b"\n")

    def note(self, text: str) -> None:
        if text not in self._notes and len(self._notes) < 5:
            self._notes.add(text)
            self.write(kind="note", text=text)


spool = Spool()


class _Safely:
    """Holds the adapter's own work. Its errors become a note on the run, and never reach the suite."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> bool:
        if not isinstance(error, Exception):
            return False
        try:
            spool.note(cap(f"the pytest adapter failed, so events may be missing: {error!r}", 500))
        except (OSError, ValueError):
            pass  # a full disk must not fail a test
        return True


safely = _Safely()


class Attempt:
    """One try of one test."""

    def __init__(self, **head: Any) -> None:
        self.id = random_hex(16)
        self.status = "passed"
        self.ending: dict[str, Any] = {}
        # Requests that await their answer, each as the function that records it without one.
        self.unanswered: dict[object, Callable[[], None]] = {}
        self._events = 0
        spool.write(kind="start", id=self.id, at=now(), attempt={"runner": "pytest", **head})

    def add(self, at: float | None = None, /, **event: Any) -> None:
        self._events += 1
        if self._events <= MAX_EVENTS:
            spool.write(kind="event", id=self.id, at=at or now(), event=event)
        else:
            spool.note(f"only the first {MAX_EVENTS} events of an attempt are kept")

    def end(self) -> None:
        for give_up in list(self.unanswered.values()):
            give_up()
        spool.write(kind="end", id=self.id, at=now(), status=self.status, **self.ending)
