"""The standard streams of a run, and the warnings and log records that it issues."""

from __future__ import annotations

import io
import os
import sys
import warnings
from typing import Any

from .. import cover, literals
from . import shadow
from .hooks import when_imported
from .pins import Json, pins

_NO_INPUT: Json = {"k": "str", "v": "a\n"}
_write, _lseek = os.write, os.lseek


class _Sink(io.RawIOBase):
    """Writes straight to a descriptor, and counts, to tell its bytes from those written past it."""

    name = "<stream>"

    def __init__(self, fd: int) -> None:
        self.fd = fd
        self.count = 0
        self.was_closed = False

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.count += len(data)
        if self.count > cover.LARGEST:
            cover.stop("size")
        return _write(self.fd, data)

    def close(self) -> None:
        """Stays open for the next run. Under a test runner it would not, and every later test would fail."""
        self.was_closed = True


class _Input:
    def __init__(self) -> None:
        self._text: Any = None

    def _source(self) -> Any:
        if self._text is None:
            value = pins.value("stdin", None, _NO_INPUT)
            pins.use("stdin", value=value)
            self._text = io.StringIO(literals.from_scalar(value))
            if pins.traced:
                self._text = shadow.Reading(self._text, value)
        return self._text

    def __getattr__(self, name: str) -> Any:
        return getattr(self._source(), name)

    def __iter__(self) -> Any:
        return self._source()


class Streams:
    def __init__(self, scratch: str) -> None:
        self._sinks = []
        for name in ("stdout", "stderr"):
            path = os.path.join(scratch, f"{name}{os.getpid()}")
            self._sinks.append(
                _Sink(os.open(path, os.O_RDWR | os.O_CREAT | os.O_TRUNC | getattr(os, "O_BINARY", 0)))
            )
        # What bypasses sys.stderr is left out: it is mostly loggers, which a test runner diverts.
        os.dup2(self._sinks[0].fd, 1)
        self._texts = [io.TextIOWrapper(s, "utf-8", newline="\n", write_through=True) for s in self._sinks]
        self.warned: list[type] = []
        warnings.simplefilter("always")
        warnings.showwarning = self._warn
        self._records: list[Any] = []
        self._input: object = None
        when_imported("logging", self._adapt_logging)

    def _adapt_logging(self, logging: Any) -> None:
        handler = logging.Handler(logging.WARNING)
        handler.emit = self._log
        logging.root.addHandler(handler)

    def _log(self, record: Any) -> None:
        try:
            # Its arguments may change later.
            self._records.append((record.pathname, record.levelname, record.getMessage()))
        except Exception:
            self._records.append(("", "", ""))

    def logged(self) -> list[tuple[str, str]] | None:
        """The level and text of each warning or worse since clear(); None unless all are the package's."""
        if not all(pins.is_ours(path) for path, _, _ in self._records):
            return None
        return [(level, text) for _, level, text in self._records]

    def replaced(self) -> str:
        """Names a stream that the run left replaced or closed."""
        for name, text, sink in zip(("stdout", "stderr"), self._texts, self._sinks):
            if getattr(sys, name) is not text or sink.was_closed:
                return "sys." + name
        return "" if sys.stdin is self._input else "sys.stdin"

    def _warn(self, message: Any, category: type, *_: Any, **__: Any) -> None:
        if category not in self.warned and category is not ResourceWarning:
            self.warned.append(category)

    def begin(self) -> None:
        self._input = vars(sys)["stdin"] = _Input()
        sys.stdout, sys.stderr = self._texts
        for sink in self._sinks:
            sink.was_closed = False

    def clear(self) -> None:
        self.warned, self._records = [], []
        for sink in self._sinks:
            sink.count = 0
            _lseek(sink.fd, 0, os.SEEK_SET)

    def read(self) -> tuple[str, str, bool]:
        """What was written since clear(), and whether any of it bypassed sys.stdout."""
        sizes = [_lseek(sink.fd, 0, os.SEEK_CUR) for sink in self._sinks]
        texts = []
        for sink, size in zip(self._sinks, sizes):
            if size:
                _lseek(sink.fd, 0, os.SEEK_SET)
            texts.append(os.read(sink.fd, size).decode(errors="replace") if size else "")
        return texts[0], texts[1], sizes[0] != self._sinks[0].count
