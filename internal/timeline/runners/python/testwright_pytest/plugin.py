"""Follows pytest's hooks. The wrappers are of the old style, which pytest 7 knows and no traceback shows."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Generator
from typing import Any

import pytest

from . import browser, calls
from .imports import Patcher
from .spool import MAX_TEXT, Attempt, cap, now, safely, spool
from .values import failure_of, plain

_HOST = "TESTWRIGHT_SPOOL_HOST"
_MAX_NAME = 1000
_MAX_LINES = 200
_MAX_PASSES = 100
_LOG_LEVELS = {"DEBUG": "DEBUG", "INFO": "INFO", "WARNING": "WARN", "ERROR": "ERROR", "CRITICAL": "FATAL"}


class _Properties(list):  # type: ignore[type-arg]
    """What the record_property fixture appends to. Each property is an event of the user's own."""

    def append(self, pair: Any) -> None:
        super().append(pair)
        with safely:
            if spool.current:
                spool.current.add(type="custom", name=str(plain(pair[0])), data=plain(pair[1]))


def _head(nodeid: str, path: object) -> dict[str, Any]:
    # A parameter's id may hold "::" itself.
    base, bracket, parameters = nodeid.partition("::")[2].partition("[")
    *classes, name = base.split("::")
    return {
        "test_name": cap(name + bracket + parameters, _MAX_NAME) or "(outside any test)",
        "suite_name": " > ".join(classes),
        "file_path": str(path),
        "worker": os.environ.get("PYTEST_XDIST_WORKER"),
    }


def _add_output(attempt: Attempt, title: str, text: str, at: float) -> None:
    """pytest hands over what a phase printed only at its end, so that is the time of each line."""
    stream = title.split()[1]
    entries = re.split(rf"\n(?=(?:{'|'.join(_LOG_LEVELS)}) )", text) if stream == "log" else text.splitlines()
    for entry in entries[-_MAX_LINES:]:
        level = _LOG_LEVELS.get(entry.partition(" ")[0]) if stream == "log" else None
        level = level or ("WARN" if stream == "stderr" else "INFO")
        attempt.add(at, type="console", source=stream, level=level, message=cap(entry, MAX_TEXT))


class Tracer:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._tries: dict[str, tuple[str, int]] = {}
        self._comparison: tuple[object, object, int] | None = None
        self._patcher: Patcher | None = None
        self._sections = self._passes = 0

    def _become_host(self) -> None:
        # A pytest that a test starts is that test's business.
        os.environ[_HOST] = str(os.getpid())
        calls.allow(self._config.getoption("base_url", None))
        patches = {"http.client": calls.patch_http_client, "httpx": calls.patch_httpx}
        self._patcher = Patcher({**patches, "playwright.sync_api": browser.patch_playwright})

    def _begin(self, item: pytest.Item) -> None:
        self._end()
        if self._patcher is None:
            self._become_host()
        parent, count = self._tries.get(item.nodeid, ("", 0))
        head = _head(item.nodeid, item.path)
        line = item.location[1]
        spool.current = Attempt(**head, line=line and line + 1, parent_trace_id=parent, retry_count=count)
        self._tries[item.nodeid] = (spool.current.id, count + 1)
        self._sections, self._passes = len(getattr(item, "_report_sections", ())), 0
        if "record_property" in getattr(item, "fixturenames", ()):
            item.user_properties = _Properties(item.user_properties)
        browser.announce()

    def _end(self) -> None:
        attempt, spool.current = spool.current, None
        if attempt:
            attempt.end()

    def _mark(self, moment: str) -> None:
        if spool.current:
            spool.current.ending.setdefault(moment, now())

    def _report(
        self, attempt: Attempt, report: pytest.TestReport, call: pytest.CallInfo[None], at: float
    ) -> None:
        for title, text in report.sections[self._sections :]:
            if title.startswith("Captured "):
                _add_output(attempt, title, text, at)
        self._sections = max(self._sections, len(report.sections))
        if report.failed and attempt.status != "failed":
            failure = failure_of(report, call.excinfo.value if call.excinfo else None, self._comparison)
            failure["message"] = browser.without_typing(failure["message"])
            attempt.status = "failed"
            attempt.ending.update(failure=failure, failed_at=at)
            browser.capture(attempt)
        elif report.skipped and attempt.status == "passed" and not hasattr(report, "context"):
            attempt.status = "skipped"  # a report with a context is a subtest's, and the test goes on

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None, Any, None]:
        with safely:
            self._begin(item)
        yield
        self._mark("body_start")

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_teardown(self) -> Generator[None, Any, None]:
        self._mark("body_end")
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
        at = now()
        outcome = yield
        with safely:
            if spool.current and outcome.excinfo is None:
                self._report(spool.current, outcome.get_result(), call, at)
        self._comparison = None
        if call.when == "teardown":
            with safely:
                self._end()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Generator[None, Any, None]:
        start = now()
        outcome = yield
        with safely:
            # pytest passes the values of parametrize through a fixture of its own.
            if spool.current and fixturedef.func.__name__ != "get_direct_param_fixture_func":
                error = outcome.excinfo and outcome.excinfo[0].__name__
                step = {"type": "step", "category": "fixture", "name": fixturedef.argname, "error": error}
                spool.current.add(start, **step, duration_ms=now() - start)

    def pytest_assertrepr_compare(self, left: object, right: object) -> None:
        """Only keeps the values. They are described if the assertion turns out to have failed the test."""
        with safely:
            frame = sys._getframe(1)
            while frame.f_back and str(frame.f_globals.get("__name__")).startswith(("_pytest.", "pluggy.")):
                frame = frame.f_back
            self._comparison = (left, right, frame.f_lineno)

    def pytest_assertion_pass(self, item: pytest.Item, lineno: int, orig: str, expl: str) -> None:
        """pytest calls this only with enable_assertion_pass_hook, which slows every assertion."""
        self._comparison = None
        self._passes += 1
        with safely:
            if spool.current and self._passes <= _MAX_PASSES:
                place = {"file": str(item.path), "line": lineno}
                spool.current.add(type="assertion:passed", assertion=cap(orig), message=cap(expl), **place)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        # Each worker of xdist collects everything, and the controller hears of each problem once.
        if report.passed or hasattr(self._config, "workerinput"):
            return
        with safely:
            attempt = Attempt(
                **_head(report.nodeid, self._config.rootpath / report.nodeid.partition("::")[0])
            )
            attempt.status = report.outcome
            if report.failed:
                text = report.longreprtext[-MAX_TEXT:]
                errors = re.findall(r"^E +(.*)", text, re.MULTILINE)
                attempt.ending["failure"] = {"message": errors[-1] if errors else text, "stack_trace": text}
            attempt.end()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_report_header(self) -> Generator[None, Any, None]:
        """Takes this plugin's name out of the list of plugins, so that the output is the same."""
        outcome = yield
        with safely:
            for lines in outcome.get_result():
                if isinstance(lines, list):
                    shown = [
                        re.sub(r"testwright-0, |(, |^plugins: )testwright-0$", "", line) for line in lines
                    ]
                    lines[:] = [new for new, old in zip(shown, lines) if new or not old]

    def pytest_unconfigure(self) -> None:
        with safely:
            os.environ.pop(_HOST, None)
            if self._patcher in sys.meta_path:
                sys.meta_path.remove(self._patcher)
            spool.current = None
            spool.close()
        _tracers.clear()


_tracers: list[Tracer] = []


def pytest_configure(config: pytest.Config) -> None:
    if not spool.folder or _tracers or os.environ.get(_HOST):
        return
    with safely:
        spool.open()
        _tracers.append(Tracer(config))
        config.pluginmanager.register(_tracers[0], "testwright-tracer")
