"""The pins of the run in progress."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

Json = dict[str, Any]


class _Pins:
    def __init__(self) -> None:
        self.active = False  # outside a run, the stand-ins pass everything through
        self.variant = 0
        self.chance = False
        self.given: list[Json] = []
        self.used: dict[tuple[str, str, str], Json] = {}
        self.wishes: list[Json] = []
        self.refused = ""  # why the run can be no test, beyond what the guard refuses
        self.build: Callable[[Json], Any] = lambda _: None
        self.is_ours: Callable[[str], bool] = lambda _: False

    def begin(self, given: list[Json], variant: int, build: Callable[[Json], Any]) -> None:
        self.given, self.variant, self.build = given, variant, build
        self.used, self.wishes, self.refused, self.chance = {}, [], "", False
        self.active = True

    def value(self, kind: str, name: str | None, default: Json) -> Json:
        """The value that the run was given for a pin (for any of that kind, if name is None)."""
        for pin in self.given:
            if pin["kind"] == kind and name in (None, pin.get("name", "")):
                found: Json = pin.get("value") or default
                return found
        return default

    def use(self, kind: str, name: str = "", at: Json | None = None, value: Json | None = None) -> None:
        self.used.setdefault((kind, name, str(at)), {"kind": kind, "name": name, "at": at, "value": value})

    def report(self) -> list[Json]:
        # The folder comes before the files that are written into it.
        return [self.used[key] for key in sorted(self.used, key=lambda key: (key[0] != "folder", key))]


pins = _Pins()
