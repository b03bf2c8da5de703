"""The pins of the run in progress, and who is asking for them."""

from __future__ import annotations

import sys
from collections.abc import Callable, Container
from types import FrameType
from typing import Any

Json = dict[str, Any]

_PROBE = __name__.partition(".")[0]
# A call reaches a stand-in through other stand-ins and, in a traced run, through the models.
_GO_BETWEENS = (_PROBE + ".world.", _PROBE + ".trace.")
_MOST_WISHES = 4


class _Pins:
    def __init__(self) -> None:
        self.active = False  # outside a run, the stand-ins pass everything through
        self.variant = 0
        self.chance = False
        self.traced = False
        self.given: list[Json] = []
        self.used: dict[tuple[str, str, str], Json] = {}
        self.wishes: list[Json] = []
        self.refused = ""  # why the run can be no test, beyond what the guard refuses
        self.stack: list[int] = []  # the lines of the module that led to the first refusal
        self.impossible = False  # a pin holds what the real world never could
        self.foreign: list[str] = []  # text that a library worded, which changes with its version
        self.home = ""  # the file of the module under test
        # In a traced run, what this builds comes with its term: see shadow.py.
        self.build: Callable[[Json], Any] = lambda _: None
        self.is_ours: Callable[[str], bool] = lambda _: False

    def begin(self, given: list[Json], variant: int, build: Callable[[Json], Any], traced: bool) -> None:
        self.given, self.variant, self.build, self.traced = given, variant, build, traced
        self.used, self.wishes, self.stack, self.foreign = {}, [], [], []
        self.refused, self.chance, self.impossible = "", False, False

    def value(self, kind: str, name: str | None, default: Json) -> Json:
        """The value that the run was given for a pin (for any of that kind, if name is None)."""
        for pin in self.given:
            if pin["kind"] == kind and name in (None, pin.get("name", "")):
                found: Json = pin.get("value") or default
                return found
        return default

    def patch(self, at: Json) -> Json | None:
        """The value that the run was given in place of an attribute."""
        return next((p.get("value") for p in self.given if p["kind"] == "patch" and p.get("at") == at), None)

    def use(self, kind: str, name: str = "", at: Json | None = None, value: Json | None = None) -> None:
        self.used.setdefault((kind, name, str(at)), {"kind": kind, "name": name, "at": at, "value": value})

    def wish(self, kind: str, name: str, value: Json, at: Json | None = None) -> None:
        if len(self.wishes) < _MOST_WISHES and all(known["name"] != name for known in self.wishes):
            self.wishes.append({"kind": kind, "name": name, "at": at, "value": value})

    def refuse(self, reason: str) -> None:
        self.refused = self.refused or reason
        self.locate()

    def locate(self) -> None:
        """Notes where the module is, as it may go on to swallow the error."""
        if not self.stack:
            self.stack = [f.f_lineno for f in callers() if f.f_code.co_filename == self.home][::-1]

    def report(self) -> list[Json]:
        # The folder comes before the files that are written into it.
        return [self.used[key] for key in sorted(self.used, key=lambda key: (key[0] != "folder", key))]


pins = _Pins()


def callers() -> list[FrameType]:
    """The stack, innermost first."""
    frames = [sys._getframe(1)]
    while frames[-1].f_back is not None:
        frames.append(frames[-1].f_back)
    return frames


def our_caller(relays: Container[str] = ()) -> FrameType | None:
    """The frame that called a stand-in, if it is the package's. The modules in relays call on its behalf."""
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        if pins.is_ours(frame.f_code.co_filename):
            return frame
        module = frame.f_globals.get("__name__") or ""
        if module not in relays and not module.startswith(_GO_BETWEENS):
            break
        frame = frame.f_back
    return None


def called_by_ours(relays: Container[str] = ()) -> bool:
    return pins.active and our_caller(relays) is not None


def is_importing() -> bool:
    return any(frame.f_code.co_filename.startswith("<frozen importlib") for frame in callers())
