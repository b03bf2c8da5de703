"""Answers the requests of one session, in a fork of the process that imported the module."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

from . import cover, observe, trace
from .build import Builder, Json
from .instrument import covering, tracing
from .instrument.units import UNIT_SHIFT
from .load import Loaded, limit_time
from .run import USUAL_STEPS, Runner, Watcher
from .trace import builder as traced
from .world import waits

# Seconds for one run, of the processor and of the wall clock. They are backstops for what no step
# counter sees: a long call into C, or waiting for a lock.
_RUN_CPU, _RUN_WALL = 1.5, 8.0
_STEPS_A_SECOND = 100_000


class Session:
    def __init__(self, loaded: Loaded, progress: Callable[[int, int], None]) -> None:
        self._loaded = loaded
        self._progress = progress
        waits.listen()
        self._runner = Runner(loaded.index, loaded.state, loaded.names, os.environ["TESTWRIGHT_SCRATCH"])
        self._builder = Builder()
        trace.library.add_imported()
        traced.add_json_models()

    def answer(self, request: Json) -> list[Any]:
        try:
            results: list[Any] = getattr(self, "_" + request["op"])(request)
            return results
        finally:
            limit_time(0, 0)

    def _start(self, index: int, within: int = 0, steps: int = 0) -> None:
        self._progress(index, within)
        extra = steps / _STEPS_A_SECOND
        limit_time(_RUN_CPU + extra, _RUN_WALL + 4 * extra)

    def _run(self, request: Json) -> list[Json]:
        cover.wanted = set(request.get("wanted") or ())
        steps, watcher, reports = request.get("steps") or USUAL_STEPS, Watcher(), []
        for i, case in enumerate(request["cases"]):
            self._start(i, steps=steps - USUAL_STEPS)
            reports.append(self._runner.run(case, self._builder, watcher, steps))
        cover.wanted = set()
        return reports

    def _observe(self, request: Json) -> list[Json]:
        reports = []
        for i, case in enumerate(request["cases"]):
            self._start(i)
            observer = observe.Observer(self._runner)
            reports.append(self._runner.run(case, self._builder, observer, variant=request.get("variant", 0)))
        return reports

    def _trace(self, request: Json) -> list[Json]:
        traces = []
        for i, case in enumerate(request["cases"]):
            self._start(i, steps=USUAL_STEPS * 5)
            # A covering run tells which functions need their traced version.
            report = self._runner.run(case, self._builder, Watcher())
            marks = report["hits"] + report["around"]
            units = [self._loaded.index.unit_of(m) for m in marks if m == m >> UNIT_SHIFT << UNIT_SHIFT]
            for unit in units:
                tracing.use(unit)
            trace.state.reset()
            again = self._runner.run(case, traced.TracedBuilder(), Watcher(), min(report["steps"] + 50, 3000))
            if again["status"] != "returned":
                # Code that was not modelled may be what ended the run.
                trace.state.now.exact &= not trace.state.now.dropped and again["status"] in (
                    "raised",
                    "crashed",
                )
            traces.append(trace.state.report())
            self._loaded.state.restore(set(marks))
            for unit in units:
                covering.use(unit)
        return traces

    def _kill(self, request: Json) -> list[list[int]]:
        cases, watched = request["cases"], set(request.get("watched") or ())
        originals: dict[int, tuple[Json, set[str], Any, bytes | None]] = {}
        observer, results = observe.Observer(self._runner, for_mutants=True), []
        for i, trial in enumerate(request["trials"]):
            killers = []
            for at in trial.get("cases") or ():
                self._start(i, at)
                if at not in originals:
                    observer.is_mutant, observer.original = False, None
                    report = self._runner.run(cases[at], self._builder, observer)
                    keys = watched | {e["key"] for e in report.get("effects", ()) if e["changed"]}
                    originals[at] = report, keys, observe.asserted(report, keys), observer.fingerprint
                original, keys, expected, observer.original = originals[at]
                observer.is_mutant, observer.fingerprint = True, None
                self._loaded.catalogue.switch(trial["mutant"], True)
                try:
                    mutated = self._runner.run(
                        cases[at], self._builder, observer, original["steps"] * 20 + 2000
                    )
                finally:
                    self._loaded.catalogue.switch(trial["mutant"], False)
                self._loaded.state.restore(set(original["hits"] + original["around"]))
                is_same = observer.original is not None and observer.fingerprint == observer.original
                if expected[0] and not is_same and observe.differs(original, expected, mutated, keys):
                    killers.append(at)
                    if trial.get("first"):
                        break
            results.append(killers)
        return results
