"""Faults, changes and breaks: edits to the application's source, made in memory as it is loaded."""

from __future__ import annotations

import argparse
import json
import linecache
import sys
from collections.abc import Callable, Iterator, Sequence
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import CodeType
from typing import Any

HOME = Path(__file__).resolve().parent
KINDS = ("fault", "change", "break")


def add_options(parser: argparse.ArgumentParser) -> None:
    for kind in KINDS:
        parser.add_argument(
            f"--{kind}", action="append", default=[], metavar="NAME", help=f"from switches/{kind}s.json"
        )


def install(options: argparse.Namespace) -> Callable[[Path], str]:
    """Apply the chosen switches to later imports, and return a reader that applies them to other files."""
    edited: dict[Path, str] = {}

    def read(path: Path) -> str:
        return edited[path] if path in edited else path.read_text(encoding="utf-8")

    for kind in KINDS:
        for name in getattr(options, kind):
            for edit in edits_of(kind, name):
                paths = [path for path in HOME.glob(edit["in"]) if edit["find"] in read(path)]
                if not paths:
                    raise LookupError(f"--{kind} {name} does not fit: no {edit['find']!r} in {edit['in']}")
                for path in paths:
                    edited[path] = read(path).replace(edit["find"], edit["replace"])
    sys.meta_path.insert(0, EditedModules(edited))
    return read


def edits_of(kind: str, name: str) -> Iterator[dict[str, str]]:
    listed = json.loads((HOME / "switches" / f"{kind}s.json").read_text(encoding="utf-8"))
    switches: dict[str, Any] = {switch["name"]: switch for switch in listed}
    if name not in switches:
        raise LookupError(f"there is no {kind} named {name!r}; choose from {', '.join(switches)}")
    for included in switches[name].get("includes", []):
        yield from edits_of(kind, included)
    yield from switches[name].get("edits", [])


class EditedModules:
    """Finds the modules that a switch has edited."""

    def __init__(self, edited: dict[Path, str]) -> None:
        self.edited = edited

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        file = HOME / f"{name}.py"
        if file not in self.edited:
            return None
        source = self.edited[file]
        # Tracebacks then quote the lines that ran.
        linecache.cache[str(file)] = (len(source), None, source.splitlines(keepends=True), str(file))

        class Loader(SourceFileLoader):
            def get_code(self, fullname: str) -> CodeType:
                return compile(source, str(file), "exec")

        return spec_from_file_location(name, file, loader=Loader(name, str(file)))
