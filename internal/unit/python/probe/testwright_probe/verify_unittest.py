"""Verifies a test file under unittest."""

from __future__ import annotations

import importlib
import os
import sys
import unittest
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from . import guard, verify, wire
from .verify_failure import Failure, explain
from .verify_session import Recorder, Session

_sub_test = unittest.TestCase.subTest


def main() -> None:
    channel = wire.open_channel()
    guard.install()
    wire.use_project_path()
    verify.serve(channel, _collect)


def _collect(session: Session) -> None:
    # unittest does not import these, so under it a project's module of the same name would be found.
    for name in [name for name in sys.modules if name.partition(".")[0] in ("json", "shutil")]:
        del sys.modules[name]
    folder, name = os.path.split(os.path.splitext(session.mirror.file)[0])
    while os.path.exists(os.path.join(folder, "__init__.py")):
        folder, package = os.path.split(folder)
        name = f"{package}.{name}"
    sys.path.insert(0, folder)
    sys.modules.pop(name, None)
    module = importlib.import_module(name)
    cases = {_id(case): case for case in _flatten(unittest.TestLoader().loadTestsFromModule(module))}
    classes = [value for value in vars(module).values() if isinstance(value, type)]

    def position(test: str) -> tuple[int, int]:
        owner, method = type(cases[test]), cases[test]._testMethodName
        members = [member for base in reversed(owner.__mro__) for member in vars(base)]
        return classes.index(owner) if owner in classes else -1, members.index(method)

    def run(tests: list[str], recorder: Recorder) -> None:
        result = _Result(session, recorder, tests)
        base: Any = unittest.TestCase
        base.subTest = result.sub_test()
        unittest.TestSuite(type(cases[test])(cases[test]._testMethodName) for test in tests).run(result)
        result.finish()

    session.run_stages(sorted(cases, key=position), run, by_name=list(cases))


def _flatten(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for member in suite:
        if isinstance(member, unittest.TestSuite):
            yield from _flatten(member)
        else:
            yield member


def _id(case: unittest.TestCase) -> str:
    return f"{type(case).__name__}::{case._testMethodName}"


class _Result(unittest.TestResult):
    def __init__(self, session: Session, recorder: Recorder, tests: list[str]) -> None:
        super().__init__()
        self._mirror, self._recorder = session.mirror, recorder
        self._waiting = dict.fromkeys(tests)
        self._current: unittest.TestCase | None = None
        self._last = tests[0]
        self._set_up_failure: Failure = {"message": "was not run"}

    def sub_test(self) -> Any:
        """A TestCase.subTest that records as it goes: before Python 3.11, addSubTest comes too late."""

        @contextmanager
        def sub_test(case: unittest.TestCase, *args: Any, **params: Any) -> Iterator[None]:
            with _sub_test(case, *args, **params):
                label = args[0] if args else params.get("msg")
                if label is None:
                    label = ", ".join(f"{key}={value!r}" for key, value in params.items())
                self._recorder.begin(f"{_id(case)}[{label}]")
                try:
                    yield
                except BaseException as error:
                    self._recorder.fail(explain(error, self._mirror))
                    raise
                finally:
                    self._recorder.end()

        return sub_test

    def startTest(self, test: unittest.TestCase) -> None:
        self._fail_waiting(until=_id(test))
        self._current, self._last = test, _id(test)
        self._waiting.pop(self._last, None)
        self._recorder.begin(self._last)

    def stopTest(self, test: unittest.TestCase) -> None:
        if self._current is not None:
            self._recorder.end()
        self._current = None

    def finish(self) -> None:
        self._fail_waiting(until="")
        self._recorder.amend(self._last, {})  # for what was blocked while tearing down

    def _fail_waiting(self, until: str) -> None:
        while self._waiting and (test := next(iter(self._waiting))) != until:
            del self._waiting[test]
            self._recorder.amend(test, self._set_up_failure)

    def _fail(self, test: unittest.TestCase, failure: Failure) -> None:
        if test is self._current:
            self._recorder.fail(failure)
        elif self._current is not None:  # a subtest, which has been recorded
            pass
        elif str(test).startswith("tearDown"):
            self._recorder.amend(self._last, failure)
        else:
            self._set_up_failure = failure

    def addError(self, test: unittest.TestCase, err: Any) -> None:
        self._fail(test, explain(err[1], self._mirror))

    addFailure = addError

    def addSubTest(self, test: unittest.TestCase, subtest: unittest.TestCase, err: Any) -> None:
        """sub_test has recorded it."""

    def addSkip(self, test: unittest.TestCase, reason: str) -> None:
        self._fail(test, {"message": f"was skipped: {reason}"})

    def addExpectedFailure(self, test: unittest.TestCase, err: Any) -> None:
        self._fail(test, {"message": "is marked as an expected failure"})

    def addUnexpectedSuccess(self, test: unittest.TestCase) -> None:
        self.addExpectedFailure(test, None)
