"""The pytest plugin that keeps the project's configuration and takes over the running of tests."""

from __future__ import annotations

import os
from collections.abc import Generator
from typing import Any

import pytest

from .verify_failure import Problem, explain, show, summary
from .verify_session import Recorder, Session

# Options of plugins that may not be installed. Any option that starts with one of these is dropped.
_DROPPED = (
    *("--cov", "--no-cov", "--numprocesses", "--maxprocesses", "--dist", "--tx", "--max-worker-restart"),
    *("--maxschedchunk", "--loadscope-reorder", "--no-loadscope-reorder", "--looponfail", "--forked"),
    *("--html", "--self-contained-html", "--css", "--json-report", "--report-log", "--alluredir"),
    *("--reruns", "--only-rerun", "--rerun-except", "--fail-on-flaky", "--random-order", "--randomly-"),
    "--testmon",
)

# pytest's own options that choose tests, write reports or stop for a person, and the values that turn them off.
_RESET: dict[str, object] = {
    **dict.fromkeys(("keyword", "markexpr"), ""),
    **dict.fromkeys(("deselect", "ignore", "ignore_glob", "xmlpath", "log_file", "pastebin", "debug"), None),
    **dict.fromkeys(("lf", "failedfirst", "newfirst", "stepwise", "stepwise_skip", "stepwise_reset"), False),
    **dict.fromkeys(("usepdb", "trace", "collectonly", "setuponly", "setupplan", "runxfail"), False),
    **dict.fromkeys(("doctestmodules", "pyargs"), False),
    "maxfail": 0,
}

_Wrapper = Generator[None, Any, None]


def collect(session: Session) -> None:
    """Run pytest as if from the project's root."""
    plugin = _Plugin(session)
    arguments = [session.mirror.file, "-q", "--no-header", "--tb=no", "--color=no", "--assert=rewrite"]
    # One shuffles the tests without being asked, and the other opens a socket if xdist is installed.
    arguments += ["-p", "no:randomly", "-p", "no:rerunfailures"]
    arguments += ["--basetemp", os.path.join(session.folder, "pytest")]
    for setting in ("cache_dir=" + os.path.join(session.folder, "cache"), "log_file=", "required_plugins="):
        arguments += ["-o", setting]
    os.chdir(session.mirror.root)
    pytest.main(arguments, plugins=[plugin])
    if plugin.error:
        raise plugin.error
    if not plugin.ran:
        raise Problem(session.mirror.file, 0, "pytest stopped before running the tests: " + session.output())


def _without_dropped(arguments: list[str]) -> list[str]:
    """A word after a dropped option is its value, or else a path, which is not wanted either."""
    kept, dropping = [], False
    for argument in arguments:
        if argument.startswith("-"):
            dropping = argument.startswith((*_DROPPED, "-n")) or argument in ("-d", "-f")
        if not dropping:
            kept.append(argument)
    return kept


class _Plugin:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.error: BaseException | None = None
        self.ran = False
        self.deselected: list[pytest.Item] = []
        self.compared: tuple[str, str] | None = None
        self.recorder: Recorder

    def note(self, error: BaseException) -> None:
        self.error = self.error or error

    def pytest_addoption(self, parser: Any) -> None:
        for name in ("reruns", "reruns_delay", "only_rerun"):
            parser.addini(name, "a setting of pytest-rerunfailures, which is turned off")

    def pytest_configure(self, config: Any) -> None:
        config.addinivalue_line("markers", "flaky: a mark of pytest-rerunfailures, which is turned off")

    @pytest.hookimpl(hookwrapper=True)
    def pytest_cmdline_parse(self) -> _Wrapper:
        outcome = yield
        if outcome.excinfo:
            self.note(outcome.excinfo[1])

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self, early_config: Any, args: list[str]) -> _Wrapper:
        file = self.session.mirror.file
        args[:] = [*_without_dropped([argument for argument in args if argument != file]), file]
        # pytest-cov starts from this early reading of the options.
        vars(early_config.known_args_namespace).update(cov_source=[], file_or_dir=[file])
        os.chdir(self.session.import_folder)
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: Any) -> _Wrapper:
        vars(config.option).update(_RESET)
        config.args[:] = [self.session.mirror.file]
        yield

    def pytest_internalerror(self, excinfo: Any) -> None:
        self.note(excinfo.value)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self) -> _Wrapper:
        outcome = yield
        if outcome.excinfo:
            self.note(outcome.excinfo[1])
            return
        report = outcome.get_result()
        if not report.passed:
            raised = getattr(getattr(report, "call", None), "excinfo", None)
            self.note(raised.value if raised else Problem(self.session.mirror.file, 0, str(report.longrepr)))

    def pytest_deselected(self, items: list[pytest.Item]) -> None:
        self.deselected += items

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        if self.error:
            return True
        items = {_id(item): item for item in session.items}
        left_out = [_id(item) for item in self.deselected if _id(item) not in items]

        def run(tests: list[str], recorder: Recorder) -> None:
            self.recorder = recorder
            chosen = [items[test] for test in tests if test in items]
            for item, following in zip(chosen, [*chosen[1:], None]):
                self.run_one(item, following)
            for test in tests:
                if test not in items:
                    recorder.amend(test, {"message": "was deselected by a conftest.py or a plugin"})

        self.session.run_stages([*items, *left_out], run)
        self.ran = True
        return True

    def run_one(self, item: pytest.Item, following: pytest.Item | None) -> None:
        self.compared = None
        self.recorder.begin(_id(item))
        try:
            item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
        except (KeyboardInterrupt, pytest.exit.Exception) as error:
            self.recorder.fail(explain(error, self.session.mirror))
        self.recorder.end()

    def pytest_assertrepr_compare(self, op: str, left: object, right: object) -> None:
        self.compared = (show(left), show(right)) if op in ("==", "is") else None

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call: Any) -> _Wrapper:
        report = (yield).get_result()
        if hasattr(report, "wasxfail"):
            self.recorder.fail({"message": "is marked as an expected failure"})
        elif report.skipped:
            self.recorder.fail({"message": f"was skipped: {call.excinfo.value if call.excinfo else ''}"})
        elif report.failed and call.excinfo and call.when != "call":
            self.recorder.fail({"message": f"a fixture raises {summary(call.excinfo.value)}"})
        elif report.failed and call.excinfo:
            self.recorder.fail(explain(call.excinfo.value, self.session.mirror, self.compared))
        elif report.failed:
            self.recorder.fail({"message": show(report.longrepr, str)})


def _id(item: pytest.Item) -> str:
    return item.nodeid.partition("::")[2]
