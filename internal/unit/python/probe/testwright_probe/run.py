"""Runs one case in the stand-in world, and says how it ended."""

from __future__ import annotations

import io
import math
import sys
from collections.abc import Callable
from itertools import islice
from types import CoroutineType, TracebackType
from typing import Any

from . import cover, guard
from .build import Builder, Json
from .encode import RAISE, supports
from .instrument.units import Index
from .world import arguments, chance, clock, environment, files, http, machine, process, state, streams
from .world.pins import pins

USUAL_STEPS = 20_000
# A longer iterator counts as endless, and a test takes only its first few items.
_MOST_ITEMS, _FIRST_ITEMS = 40, 6
# Well under the interpreter's limit, as a test runner's own frames come on top.
_DEEPEST = 400
_MISUSE = (TypeError, AttributeError)
_DATABASE = "uses the database, which a unit test cannot count on"
_STILL_CLOCK = "waits for time to pass, while a test's clock stands still"
_TOO_LARGE = f"builds a value of more than {cover.LARGEST:,} items or bits, too large for a test"
# How a run ends that was stopped for one of these reasons.
_ENDINGS: dict[str, Json] = {
    "wait": {"status": "hung", "class": "Wait", "detail": "it waits, and nothing comes to end the wait"},
    "exit": {"status": "killed", "detail": "it ends the interpreter"},
    "time": {"status": "killed", "detail": "it ran out of time"},
}
# With no number beyond this, the input is not to blame for the size of what the code builds.
_SMALL = 20


class Attempt:
    """The objects of one run. They are only valid until the next run starts."""

    def __init__(self, case: Json, builder: Builder, first: int) -> None:
        self.case, self.builder = case, builder
        self.receiver: Any = None
        self.args: list[Any] = []
        self.result: Any = None
        self.error: BaseException | None = None
        self.consume: Json = {}
        self.awaited = False
        self.called = False  # whether its arguments were built
        self.after: list[Any] = []
        self.hits: set[int] = set()
        self.around: set[int] = set()
        self.first = first  # if not 0, how many items of an iterator to take
        self.endless = 0  # if not 0, the same for another try
        self.deliberate = False


class Watcher:
    """Looks at a run's objects before and after the call under test."""

    def before(self, attempt: Attempt) -> None:
        pass

    def after(self, attempt: Attempt) -> None:
        pass

    def finish(self, attempt: Attempt, report: Json) -> None:
        pass


class Runner:
    def __init__(self, index: Index, memory: state.State, names: set[str], scratch: str) -> None:
        self.index = index
        self.state = memory
        self.folder = files.Folder(scratch)
        self.streams = streams.Streams(scratch)
        self._settings = process.Settings(names)
        arguments.watch()

    def run(
        self, case: Json, builder: Builder, watcher: Watcher, steps: int = USUAL_STEPS, variant: int = 0
    ) -> Json:
        attempt = Attempt(case, builder, 0)
        report = self._attempt(attempt, watcher, steps, variant)
        if attempt.endless and type(builder) is Builder:
            report = self._attempt(Attempt(case, builder, attempt.endless), watcher, steps, variant)
        return report

    def _attempt(self, attempt: Attempt, watcher: Watcher, steps: int, variant: int) -> Json:
        traced = type(attempt.builder) is not Builder
        depth = _DEEPEST * (3 if traced else 1)
        pins.begin(attempt.case.get("world", []), variant, attempt.builder.value, traced)
        cover.hits.clear()
        cover.distances.clear()
        cover.partial.clear()
        cover.allow(steps)
        try:
            self.folder.begin()
            for part in (chance, clock, machine, arguments, environment, http, self.streams):
                part.begin()
            sys.setrecursionlimit(depth)
            pins.active = True
            self._perform(attempt, watcher)
        except BaseException as error:
            attempt.called, attempt.error = False, error
        pins.active = False
        left = "the recursion limit" if sys.getrecursionlimit() != depth else ""
        sys.setrecursionlimit(5000)
        left = self._settings.restore() or self.streams.replaced() or left
        if self.folder.was_left():
            left = "the working folder"
        passed = attempt.hits | attempt.around | cover.hits
        chance.end()
        arguments.end(passed)
        report = self._report(attempt)
        report["steps"] = steps - cover.steps_left()
        if report["status"] in ("returned", "raised", "crashed", "misused"):
            watcher.finish(attempt, report)
        attempt.builder.finish()
        cover.allow(1 << 60)
        report["dirty"], leaky = self.state.restore(passed)
        if (left or leaky) and report["status"] in ("returned", "raised", "crashed", "misused"):
            lasting = f"it changes {left} for the whole process, which would affect other tests"
            kept = f"a default argument of {leaky} keeps what each call puts in it"
            report.update(status="unstable", detail=lasting if left else kept)
        self.folder.end()
        return report

    def _perform(self, attempt: Attempt, watcher: Watcher) -> None:
        builder, call = attempt.builder, attempt.case["call"]
        for earlier in attempt.case.get("before", ()):
            builder.perform(earlier)
        if "on" in call:
            attempt.receiver = builder.value(call["on"])
        attempt.args = [builder.value(arg["value"]) for arg in call.get("args", ())]
        attempt.around = set(cover.hits)
        watcher.before(attempt)
        cover.hits.clear()
        self.streams.clear()
        attempt.called = True
        try:
            attempt.result = builder.invoke(call, attempt.receiver, attempt.args)
            if call["form"] != "constructor":
                self._consume(attempt, call["fn"]["name"].rpartition(".")[2])
        except BaseException as error:
            attempt.error = error
        attempt.hits = set(cover.hits)
        watcher.after(attempt)
        cover.hits.clear()
        if attempt.error is None or "on" in call:
            for later in attempt.case.get("after", ()):
                attempt.after.append(
                    builder.perform(later, attempt.receiver if "on" in call else attempt.result)
                )
        # Calls on a result go on with the function's own work; calls on a receiver are other methods'.
        (attempt.around if "on" in call else attempt.hits).update(cover.hits)

    def _consume(self, attempt: Attempt, member: str) -> None:
        result = attempt.builder.plain(attempt.result)
        if type(result) is CoroutineType:
            attempt.awaited = True
            result = attempt.result = attempt.builder.wait(result)
        kind = type(result)
        if (
            kind.__module__ == "builtins"
            and not supports(kind, "__next__")
            and not supports(kind, "__anext__")
        ):
            return
        is_input = result is attempt.receiver and member not in ("__iter__", "__aiter__")
        if member in ("__enter__", "__aenter__") or kind.__name__.endswith("GeneratorContextManager"):
            attempt.consume = {
                "how": "enter",
                "async": member != "__enter__" and supports(kind, "__aenter__"),
            }
            if attempt.consume["async"]:
                attempt.result = attempt.builder.wait(_enter_async(result))
            else:
                with result as attempt.result:
                    pass
        elif is_input or isinstance(result, io.IOBase):
            return
        elif supports(kind, "__anext__") or member == "__aiter__":
            self._drain(attempt, True, lambda items, n: attempt.builder.wait(_take_async(result, items, n)))
        elif supports(kind, "__next__") and supports(kind, "__iter__"):
            self._drain(attempt, False, lambda items, n: items.extend(islice(result, n)))

    def _drain(self, attempt: Attempt, is_async: bool, take: Callable[[list[Any], int], object]) -> None:
        items: list[Any] = []
        attempt.consume = {
            "how": "first" if attempt.first else "all",
            "count": attempt.first,
            "async": is_async,
        }
        attempt.result = items
        try:
            take(items, attempt.first or _MOST_ITEMS + 1)
        finally:
            if not attempt.first and (len(items) > _MOST_ITEMS or cover.stopped):
                attempt.endless = min(len(items), _FIRST_ITEMS)

    def _report(self, attempt: Attempt) -> Json:
        error, refused = attempt.error, guard.take() or ([pins.refused] if pins.refused else [])
        report: Json = {
            "hits": sorted(attempt.hits),
            "around": sorted((attempt.around or cover.hits) - attempt.hits),
        }
        if cover.partial:
            report["partial"] = sorted(cover.partial)
        if cover.distances:
            report["distance"] = dict(cover.distances)
        if pins.used or self.folder.reads:
            report.update(world=pins.report(), wishes=pins.wishes, reads=self.folder.reads)
        if error is not None:
            report["stack"] = [
                tb.tb_lineno for tb in _frames(error) if tb.tb_frame.f_code.co_filename == pins.home
            ]
        if pins.impossible:
            return {**report, "status": "invalid"}
        if pins.stack and (refused or cover.stopped):
            report["stack"] = pins.stack
        if refused or _was_denied(error):
            return {**report, "status": "blocked", "detail": refused[0] if refused else _text(error)}
        if cover.stopped or isinstance(error, (MemoryError, RecursionError)):
            return {**report, "class": type(error).__name__, **_cut_short(attempt)}
        if error is None:
            return {**report, "status": "returned", "class": _class_of(attempt.builder.plain(attempt.result))}
        attempt.deliberate = _is_deliberate(error) or _is_declined(attempt)
        status = "raised" if attempt.deliberate else "misused" if isinstance(error, _MISUSE) else "crashed"
        if not attempt.called or isinstance(error, KeyboardInterrupt):
            status = "invalid"
        return {**report, "status": status, "class": type(error).__name__, "detail": _text(error)}


def _cut_short(attempt: Attempt) -> Json:
    """How a run ended that met one of the limits."""
    if not attempt.called:
        return {"status": "invalid"}
    if cover.stopped in _ENDINGS:
        return _ENDINGS[cover.stopped]
    if cover.stopped == "size" or isinstance(attempt.error, MemoryError):
        if not _is_small(attempt.case):
            return {"status": "invalid"}
        if cover.stopped:
            return {"status": "blocked", "detail": _TOO_LARGE}
        return {"status": "killed", "detail": "it ran out of memory"}
    if any(name.startswith("random.") for _, name, _ in pins.used):
        return {"status": "invalid"}  # it draws until it gets another number, and a patch has only one
    if cover.stopped and clock.polls():
        return {"status": "blocked", "detail": _STILL_CLOCK}
    return {"status": "hung"}


def _is_small(part: Any) -> bool:
    if isinstance(part, dict) and part.get("k") in ("int", "float", "decimal"):
        return len(part["v"]) < 20 and "n" not in part["v"].lower() and abs(float(part["v"])) <= _SMALL
    parts = part.values() if isinstance(part, dict) else part if isinstance(part, list) else ()
    return all(map(_is_small, parts))


def refuse_database() -> None:
    """Django would open whatever database its settings name, even one in memory with no tables."""

    def refuse(*_: Any) -> None:
        pins.refuse(_DATABASE)
        raise guard.Blocked(_DATABASE)

    base = sys.modules.get("django.db.backends.base.base")
    if base is not None:
        base.BaseDatabaseWrapper.connect = refuse


async def _enter_async(manager: Any) -> Any:
    async with manager as value:
        return value


async def _take_async(source: Any, items: list[Any], count: int) -> None:
    async for item in source:
        items.append(item)
        if len(items) == count:
            break


def _frames(error: BaseException) -> list[TracebackType]:
    frames, tb = [], error.__traceback__
    while tb is not None:
        frames.append(tb)
        tb = tb.tb_next
    return frames


def _is_deliberate(error: BaseException) -> bool:
    """Whether a raise statement of the package threw it, or a library on the package's behalf."""
    if isinstance(error, SystemExit):
        return True
    last = _frames(error)[-1]
    code = last.tb_frame.f_code
    if pins.is_ours(code.co_filename):
        return code.co_code[last.tb_lasti] == RAISE
    # A library's own exception class is part of its contract: raise_for_status(), a model's validation.
    home = type(error).__module__.partition(".")[0]
    return "site-packages" in str(getattr(sys.modules.get(home), "__file__", ""))


def _is_declined(attempt: Attempt) -> bool:
    """Whether an operator ran and returned NotImplemented, for which the interpreter raises."""
    assert attempt.error is not None
    ours = any(pins.is_ours(tb.tb_frame.f_code.co_filename) for tb in _frames(attempt.error))
    declined = "unsupported operand" in _text(attempt.error) or "not supported between" in _text(
        attempt.error
    )
    return isinstance(attempt.error, TypeError) and declined and bool(attempt.hits) and not ours


def _was_denied(error: BaseException | None) -> bool:
    """A refusal by the kernel reaches Python as an ordinary error."""
    return isinstance(error, PermissionError) and error.errno is not None


def _text(error: BaseException | None) -> str:
    try:
        return str(error)[:300].encode(errors="replace").decode()
    except Exception:
        return ""


def _class_of(value: Any) -> str:
    kind = type(value)
    if kind is bool:
        return str(value).lower()
    if kind is float and math.isnan(value):
        return "nan"
    if kind in (str, bytes, list, tuple, dict, set) and not value:
        return "empty"
    # Zero is what most wrong calculations give too, so a test is better off with another number.
    return ("number" if value else "zero") if kind in (int, float) else kind.__name__
