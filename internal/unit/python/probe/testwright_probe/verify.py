"""Serves verification jobs. Each is collected in a fresh fork, in a mirror of the project."""

from __future__ import annotations

import gc
import os
import shutil
from collections.abc import Callable
from typing import Any

from . import guard, verify_clock
from .verify_failure import Problem
from .verify_mirror import Mirror
from .verify_process import Event, Send, Timer, supervise
from .verify_session import IMPORT_ALLOWANCE, Session
from .wire import Channel

# Collects the session's file and then calls its run_stages.
Collect = Callable[[Session], None]


def serve(channel: Channel, collect: Collect) -> None:
    """Answer jobs until the channel closes."""
    gc.freeze()  # a collection in a fork would copy every page that it touches
    for number, request in enumerate(iter(channel.receive, None)):
        folder = os.path.join(os.environ["TESTWRIGHT_SCRATCH"], f"job{number}")
        request["fork"] = request["fork"] and hasattr(os, "fork")
        reply: dict[str, Any]
        try:
            reply = _Job(request, folder, collect, channel).run()
        except OSError as error:
            reply = {"problem": {"file": request["path"], "message": f"cannot run the tests: {error}"}}
        channel.send({**reply, "forked": request["fork"]})
        shutil.rmtree(folder, ignore_errors=True)


class _Job:
    def __init__(self, request: dict[str, Any], folder: str, collect: Collect, channel: Channel) -> None:
        self.request, self.folder, self.collect, self.channel = request, folder, collect, channel
        self.mirror = Mirror(
            os.path.join(folder, "mirror"), request["root"], request["path"], request["text"]
        )
        self.results: dict[str, dict[str, Event]] = {}  # by test, then by id: subtests have their own
        self.warnings: list[str] = []
        self.sessions = 0

    def run(self) -> dict[str, Any]:
        in_root = False
        problem = self.session(in_root, shifted=False)
        if problem and self.request["fork"] and not problem.get("final"):
            # A conftest.py may count on being run from the project's root. That is the second choice,
            # because a module that opens its log file in the working folder cannot do so there.
            in_root = True
            second = self.session(in_root, shifted=False)
            problem = problem if second and second.get("final") else second
        if problem:
            return {"problem": self.real(problem)}
        if self.request["thorough"] and self.request["fork"]:
            problem = self.session(in_root, shifted=True)
            if problem:
                for results in self.results.values():
                    for result in results.values():
                        if result["passed"]:
                            result.update(passed=False, stage="clock", message=problem["message"])
        tests = [
            self.real(result)
            for test, results in self.results.items()
            for name, result in results.items()
            if name != test or len(results) == 1 or not result["passed"]
        ]
        return {"tests": tests, "warnings": [self.mirror.real(warning) for warning in self.warnings]}

    def real(self, event: Event) -> Event:
        return {key: self.mirror.real(v) if isinstance(v, str) else v for key, v in event.items()}

    def session(self, in_root: bool, shifted: bool) -> Event | None:
        """Run one session, and return the problem that stopped it, if any."""
        self.sessions += 1
        folder = os.path.join(self.folder, str(self.sessions))
        os.mkdir(folder)
        endings: list[Event | None] = []

        def receive(event: Event) -> None:
            if "end" in event:
                endings.append(event["end"])
            elif "collected" in event and not shifted:
                self.results = {test: {} for test in event["collected"]}
                self.warnings = [f"importing the tests {reason}" for reason in event["blocked"]]
            elif "passed" in event:
                results = self.results.setdefault(event["test"], {})
                if results.get(event["id"], {"passed": True})["passed"]:
                    results[event["id"]] = event

        def work(send: Send) -> None:
            self.enter(Session(self.request, self.mirror, folder, in_root, shifted, self.results, send))

        if not self.request["fork"]:
            work(receive)
            return endings[0]
        death = supervise(work, receive, self.request["wall"] * IMPORT_ALLOWANCE)
        if endings:
            return endings[0]
        return {"file": self.mirror.file, "message": f"importing the tests {death}", "final": True}

    def enter(self, session: Session) -> None:
        if session.forks:
            for fd in self.channel.fds:
                os.close(fd)
        session.move_in()
        if session.shifted:
            verify_clock.shift()
        session.timer = Timer(session.cpu * IMPORT_ALLOWANCE, session.wall * IMPORT_ALLOWANCE)
        try:
            self.collect(session)
        except BaseException as error:
            problem = error if isinstance(error, Problem) else Problem.of(error, self.mirror)
            blocked = guard.take()
            if blocked and not problem.event["hint"]:
                problem.event["hint"] = f"importing it {blocked[-1]}, which confinement refused"
            problem.event["final"] = problem.refused or session.timer.expired
            session.send({"end": problem.event})
        finally:
            session.timer.stop()
