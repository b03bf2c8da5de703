"""Reads and imports the module under test, and gets it ready to run."""

from __future__ import annotations

import ast
import functools
import gc
import importlib
import importlib.util
import os
import signal
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from types import FrameType, ModuleType
from typing import Any

from . import encode, guard, literals, run, wire
from .describe import describe
from .instrument import covering, marks, mutants
from .instrument.units import Index, nested_code
from .world import arguments, chance, clock, environment, http, machine, state, waits
from .world.pins import Json, pins

# Seconds that an import may take, of the processor and of the wall clock.
_IMPORT_CPU, _IMPORT_WALL = 15, 25
# Libraries whose stand-ins or settings are set up once, before the first run.
_WATCHED = (
    "requests",
    "httpx",
    "urllib.request",
    "random",
    "uuid",
    "decimal",
    "logging",
    "locale",
    "pathlib",
)


class Refusal(Exception):
    """Bad input, with its place."""

    def __init__(self, message: str, file: str = "", line: int = 0, hint: str = "") -> None:
        super().__init__(message)
        self.reply = {"error": {"message": message, "file": file, "line": line, "hint": hint}}


def parse(path: str) -> ast.Module:
    try:
        with open(path, "rb") as file, warnings.catch_warnings():
            warnings.simplefilter("ignore")
            source = file.read()
            if source[:2] in (b"\xff\xfe", b"\xfe\xff"):
                raise Refusal("the file is UTF-16, which Python cannot run", path, 1, "save it as UTF-8")
            return ast.parse(source, path)
    except SyntaxError as error:
        raise _syntax_refusal(error, path) from None
    except (OSError, ValueError, RecursionError, MemoryError) as error:
        raise Refusal(f"cannot be read as Python: {error or type(error).__name__}", path) from None


def _syntax_refusal(error: SyntaxError, path: str) -> Refusal:
    version = ".".join(map(str, sys.version_info[:2]))
    hint = f"mend it, or use --python if it is written for a later Python than {version}"
    return Refusal(f"syntax error: {error.msg}", error.filename or path, error.lineno or 1, hint)


def _ownership(path: str, folders: list[str]) -> Callable[[str], bool]:
    prefixes = tuple(folder + os.sep for folder in folders)

    @functools.cache
    def is_ours(filename: str) -> bool:
        inside = next((filename[len(p) :] for p in prefixes if filename.startswith(p)), None)
        return filename == path or (inside is not None and "site-packages" not in inside)

    return is_ours


class Loaded:
    def __init__(self, request: Json, channel: wire.Channel) -> None:
        self.path: str = request["path"]
        self.tree = parse(self.path)
        pins.is_ours = _ownership(self.path, request["own"])
        pins.variant, pins.home = request["variant"], self.path
        encode.local_texts[:] = [os.environ["TESTWRIGHT_SCRATCH"], *request["local_texts"]]
        self.reads: list[str] = []
        self.module = self._import(request, channel)
        self.warnings = [f"the import {reason}; that was refused" for reason in guard.take()]
        literals.set_home(self.module)
        self.index = Index(self.path, self.tree, pins.is_ours)
        self.index.follow(self.module)
        self.described: Json = {}
        if request["describe"]:
            tests, siblings = request["test_files"] or [], request["package_files"] or []
            self.described = describe(self.module, self.tree, test_files=tests, package_files=siblings)
        self.catalogue = mutants.Catalogue(self.index.home)
        self.state = state.State(self.index)
        self.names: set[str] = set()  # all that the code uses
        self._stand_in()
        for unit in self.index.units:
            covering.use(unit)
        gc.freeze()  # or each fork would copy every page that the collector touches

    def report(self) -> Json:
        listed = [mark for unit in self.index.home if unit.functions for mark in marks.marks_of(unit)]
        files = {
            str(getattr(module, "__dict__", {}).get("__file__")) for module in list(sys.modules.values())
        }
        return {
            "program": {**self.described, "marks": listed, "mutants": self.catalogue.listing()},
            "warnings": self.warnings,
            "reads": [path for path in self.reads if not path.startswith(encode.local_texts[0])],
            "files": sorted(filter(pins.is_ours, files)),
        }

    def _import(self, request: Json, channel: wire.Channel) -> ModuleType:
        def give_up(_: int, frame: FrameType | None) -> None:
            while frame and frame.f_back and not pins.is_ours(frame.f_code.co_filename):
                frame = frame.f_back
            ours = frame is not None and pins.is_ours(frame.f_code.co_filename)
            place = (frame.f_code.co_filename, frame.f_lineno) if frame and ours else (self.path, 0)
            hint = 'move what runs for long under `if __name__ == "__main__":`'
            channel.send(Refusal("the import does not finish", *place, hint).reply)
            os._exit(1)

        wire.use_project_path()
        guard.install()
        guard.watch_files(lambda path, _: None if path.endswith((".py", ".pyc")) else self.reads.append(path))
        for part in (clock, chance, machine, arguments, environment, waits):
            part.install()
        imported = set(sys.modules)
        limit_time(_IMPORT_CPU, _IMPORT_WALL, give_up)
        try:
            if request["setup"]:
                exec(compile(request["setup"], "--setup", "exec"), {"__name__": "setup"})  # noqa: S102
            return _import_file(request["module"], self.path, imported)
        except BaseException as error:
            raise self._explain(error) from None
        finally:
            limit_time(0, 0, signal.SIG_DFL)
            guard.watch_files(None)
            sys.stdout.flush()

    def _explain(self, error: BaseException) -> Refusal:
        if isinstance(error, Refusal):
            return error
        if isinstance(error, SyntaxError) and error.filename:
            return _syntax_refusal(error, self.path)
        place, tb = (self.path, 0), error.__traceback__
        while tb is not None:
            filename = tb.tb_frame.f_code.co_filename
            if pins.is_ours(filename) or filename == "--setup":
                place = (filename, tb.tb_lineno)
            tb = tb.tb_next
        refused = guard.take()
        if isinstance(error, guard.Blocked) and refused:
            return Refusal(
                f"the import {refused[-1]}, which is not allowed", *place, "do that in a function instead"
            )
        hint = "if the import needs settings or variables, give them with --setup or --env"
        if isinstance(error, ImportError):
            hint = (
                f"install what it needs for {sys.executable}, or name the project's interpreter with --python"
            )
        return Refusal(f"the import failed: {type(error).__name__}: {error}", *place, hint)

    def _stand_in(self) -> None:
        used: dict[int, tuple[dict[str, Any], set[str]]] = {}
        ours = [pair for unit in self.index.units for pair in unit.functions]
        for function, code in [*ours, *((f, f.__code__) for f in self.index.neighbours)]:
            names = used.setdefault(id(function.__globals__), (function.__globals__, set()))[1]
            names.update(name for part in nested_code(code) for name in part.co_names)
        self.names.update(*(names for _, names in used.values()))
        self._import_ahead()
        own = []
        for variables, names in used.values():
            filename = variables.get("__file__") or ""
            if pins.is_ours(filename):
                own.append(variables)
                machine.adopt(variables, names, (u.node for u in self.index.units if u.filename == filename))
                arguments.adopt(variables, self._users_of)
            if pins.is_ours(filename) or "site-packages" in filename:
                clock.adopt(variables, names, pins.is_ours(filename))
        chance.adopt(own)
        http.install()
        run.refuse_database()
        guard.watch_refusals(lambda: pins.locate() if pins.active else None)

    def _import_ahead(self) -> None:
        """Imports the watched libraries that only a function would, so that they get their stand-ins."""
        tops = {name.partition(".")[0] for name in self.names}
        if all(name in sys.modules or name.partition(".")[0] not in tops for name in _WATCHED):
            return
        for node in (node for unit in self.index.units for node in ast.walk(unit.node)):
            named = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            if isinstance(node, ast.ImportFrom) and not node.level:
                named = [f"{node.module}.{alias.name}" for alias in node.names]
            for name in _WATCHED:
                if any(f"{one}.".startswith(name + ".") for one in named):
                    with suppress(Exception):
                        importlib.import_module(name)
        guard.take()  # what such an import tries and gets over is no fault of a run

    def _users_of(self, name: str) -> set[int]:
        """The first marks of the functions that use a name."""
        return {
            unit.base
            for unit in self.index.units
            if any(name in part.co_names for _, code in unit.functions for part in nested_code(code))
        }


def _import_file(name: str, path: str, imported_by_probe: set[str]) -> ModuleType:
    # The probe may be using the module itself, or the standard one of that name.
    top = name.partition(".")[0]
    if top in imported_by_probe:
        for loaded in [n for n in sys.modules if n.partition(".")[0] == top]:
            del sys.modules[loaded]
    if name == top and name not in sys.modules and os.path.basename(path) != "__init__.py":
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec is not None and spec.loader is not None
        sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])
    module = importlib.import_module(name)
    found = getattr(module, "__file__", None) or "a built-in module"
    if os.path.realpath(found) != os.path.realpath(path):
        raise Refusal(f"importing {name} gives {found} instead", path, 0, "give one of the two another name")
    return module


def limit_time(cpu: float, wall: float, action: Any = None) -> None:
    """Starts the two timers, or stops them with 0. Unless action is set, running out ends the process."""
    if sys.platform == "win32":
        return
    if action is not None:
        signal.signal(signal.SIGPROF, action)
        signal.signal(signal.SIGALRM, action)
    signal.setitimer(signal.ITIMER_PROF, cpu)
    signal.setitimer(signal.ITIMER_REAL, wall)
