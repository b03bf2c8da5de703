"""One collection of the test file, and the stages in which its tests are then run."""

from __future__ import annotations

import gc
import os
import shutil
import sys
from collections.abc import Callable
from typing import Any

from . import guard, verify_clock
from .verify_failure import Failure, Problem
from .verify_mirror import Mirror
from .verify_process import Event, Send, Timer, supervise

# How many times a test's limits the imports may take.
IMPORT_ALLOWANCE = 6

# A subtest cannot be left out, so one that has already failed gets only this many CPU seconds.
_FAILED_CPU = 0.2


class Recorder:
    """Times each test and subtest, and sends its result."""

    def __init__(self, session: Session, stage: str, send: Send) -> None:
        self._session, self._stage, self._send = session, stage, send
        self._open: list[tuple[str, Failure]] = []  # a test, then the subtests that are open inside it
        self._timer: Timer | None = None

    def begin(self, name: str) -> None:
        if self._open:
            self._settle()
        self._open.append((name, {}))
        self._watch()

    def fail(self, failure: Failure) -> None:
        """Note why the innermost open test failed. Its first failure counts."""
        noted = self._open[-1][1]
        if "message" not in noted:
            noted.update(failure)

    def end(self) -> None:
        self._settle()
        test = self._open[0][0]
        name, failure = self._open.pop()
        if "blocked" in failure:
            failure = {"blocked": failure["blocked"], "message": "was blocked: it " + failure["blocked"]}
        self._send(result(test, name, self._stage, failure))
        if self._open:
            self._watch()

    def amend(self, test: str, failure: Failure) -> None:
        """Fail a test that is not running, because of its class's or module's fixture."""
        self.begin(test)
        self.fail(failure)
        self.end()

    def _watch(self) -> None:
        names = [name for name, _ in self._open]
        self._send({"running": names})
        failed = len(names) > 1 and not self._session.passed.get(names[0], {}).get(names[-1], True)
        self._timer = Timer(_FAILED_CPU if failed else self._session.cpu, self._session.wall)

    def _settle(self) -> None:
        noted = self._open[-1][1]
        if self._timer:
            self._timer.stop()
            if self._timer.expired:
                noted.update(message=self._timer.message, actual="did not finish")
        blocked = guard.take()
        if blocked:
            noted.setdefault("blocked", "; ".join(blocked))


def result(test: str, name: str, stage: str, failure: Failure) -> Event:
    return {"test": test, "id": name, "passed": not failure, "stage": stage if failure else "", **failure}


# Runs the named tests in that order, with their fixtures, and tells the recorder.
RunTests = Callable[[list[str], Recorder], None]


class Session:
    def __init__(
        self,
        request: dict[str, Any],
        mirror: Mirror,
        folder: str,
        in_root: bool,
        shifted: bool,
        earlier: dict[str, dict[str, Event]],
        send: Send,
    ) -> None:
        self.mirror, self.folder, self.shifted, self.send = mirror, folder, shifted, send
        self.cpu: float = request["cpu"]
        self.wall: float = request["wall"]
        self.forks: bool = request["fork"]
        self.thorough: bool = request["thorough"]
        self.work = os.path.join(folder, "work")
        self.import_folder = mirror.root if in_root else self.work
        self.passed = {test: {n: r["passed"] for n, r in found.items()} for test, found in earlier.items()}
        self.timer: Timer  # limits the imports
        self._workers = 0

    def move_in(self) -> None:
        """Give this process folders that no earlier session has used."""
        home, tmp = os.path.join(self.folder, "home"), os.path.join(self.folder, "tmp")
        for path in (self.work, home, tmp):
            os.mkdir(path)
        if os.environ.get("HOME") == os.path.join(os.environ["TESTWRIGHT_SCRATCH"], "home"):
            os.environ["HOME"] = home
        os.environ.update(TMPDIR=tmp, TEMP=tmp, TMP=tmp)
        if "tempfile" in sys.modules:
            vars(sys.modules["tempfile"])["tempdir"] = None
        with open(os.path.join(self.folder, "output"), "wb") as output:
            os.dup2(output.fileno(), 1)
            os.dup2(output.fileno(), 2)
        os.chdir(self.import_folder)
        self.mirror.redirect_imports()
        guard.protect(self.mirror.top)

    def output(self) -> str:
        """The end of what the session has printed."""
        sys.stdout.flush()
        sys.stderr.flush()
        with open(os.path.join(self.folder, "output"), "rb") as output:
            return output.read()[-2000:].decode(errors="replace").strip()

    def run_stages(self, tests: list[str], run: RunTests, by_name: list[str] | None = None) -> None:
        """Run the collected tests, given in file order, and end the session."""
        self.timer.stop()
        if not tests:
            raise Problem(self.mirror.file, 0, "no tests were collected", "check the runner's naming rules")
        self.send({"collected": tests, "blocked": guard.take()})
        sys.path[:] = [os.path.abspath(entry) if os.path.isdir(entry) else entry for entry in sys.path]
        gc.freeze()
        if self.shifted:
            for test in self.passed.keys() - set(tests):
                self._forward(result(test, test, "clock", {"message": "was not collected"}))
            self._run(run, [("clock", [test for test in tests if test in self.passed])])
        elif not self.thorough:
            self._run(run, [("order", tests)])
        else:
            self._run(run, [("order", tests), ("repeat", tests)])
            if self.forks:
                for test in tests[1:]:  # the first has been alone already
                    self._run(run, [("alone", [test])])
            if len(tests) > 1:
                self._run(run, [("reverse", tests[::-1])])
            if by_name and by_name not in (tests, tests[::-1]):
                self._run(run, [("sorted", by_name)])
            if not self.forks:
                verify_clock.shift()
                self._run(run, [("clock", tests)])
        self.send({"end": None})

    def _forward(self, event: Event) -> None:
        if "passed" in event:
            known = self.passed.setdefault(event["test"], {})
            known[event["id"]] = known.get(event["id"], True) and event["passed"]
        self.send(event)

    def _in_doubt(self, tests: list[str]) -> list[str]:
        return [test for test in tests if self.passed.get(test, {}).get(test, True)]

    def _run(self, run: RunTests, passes: list[tuple[str, list[str]]]) -> None:
        """Make the passes in one process, and go on in another when a test takes that one down."""
        while passes := [(stage, left) for stage, tests in passes if (left := self._in_doubt(tests))]:
            self._workers += 1
            if not self.forks:
                self._work(run, passes, self._forward)
                return
            passes = self._run_forked(run, passes)

    def _run_forked(self, run: RunTests, passes: list[tuple[str, list[str]]]) -> list[tuple[str, list[str]]]:
        """Return what is left to do."""
        seen: Event = {"pass": 0, "running": passes[0][1][:1]}

        def receive(event: Event) -> None:
            seen.update(event)
            if "passed" in event:
                self._forward(event)

        def work(send: Send) -> None:
            self._work(run, passes, send)
            send({"end": None})

        death = supervise(work, receive, self.wall)
        if "end" in seen:
            return []
        (stage, tests), running = passes[seen["pass"]], seen["running"]
        for name in running:
            self._forward(result(running[0], name, stage, {"message": death}))
        if len(passes) > 1 and seen["pass"] == 0:
            return passes  # a repeat means something only after a whole first pass in its process
        if stage == "repeat":
            return [("order", tests), (stage, tests)]
        return [(stage, tests[tests.index(running[0]) + 1 :])]

    def _work(self, run: RunTests, passes: list[tuple[str, list[str]]], send: Send) -> None:
        # Files that the imports made are there, and those that other tests made are not.
        folder = f"{self.work}{self._workers}"
        shutil.copytree(self.work, folder, symlinks=True)
        os.chdir(folder)

        def note(event: Event) -> None:
            if self.forks and event.get("passed") is False:
                self.passed.setdefault(event["test"], {})[event["id"]] = False
            send(event)

        for number, (stage, tests) in enumerate(passes):
            tests = self._in_doubt(tests)
            if tests:
                send({"pass": number, "running": tests[:1]})
                run(tests, Recorder(self, stage, note))
