"""Runs a command and measures its whole process tree. Linux only.

This process adopts orphans, so a descendant is counted even if it starts a session of its own or outlives
its parent. Every child of this process counts as part of the tree: measure one command at a time.
"""

from __future__ import annotations

import contextlib
import ctypes
import os
import resource
import select
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

PR_SET_CHILD_SUBREAPER = 36
# A sample costs a few milliseconds of a core that the command could use, so long runs get fewer.
MIN_INTERVAL_S, MAX_INTERVAL_S, INTERVAL_SHARE = 0.04, 0.2, 0.05


@dataclass(frozen=True)
class Cost:
    """What a command used. Memory is sampled, so a peak shorter than the interval can be missed."""

    wall_s: float = 0
    cpu_s: float = 0
    tree_mb: float = 0  # the largest sum of proportional set sizes, which counts a shared page once
    first_mb: float = 0  # the peak resident size of the first process alone

    def then(self, other: Cost) -> Cost:
        """Return the cost of running one command after the other."""
        return Cost(
            self.wall_s + other.wall_s,
            self.cpu_s + other.cpu_s,
            max(self.tree_mb, other.tree_mb),
            max(self.first_mb, other.first_mb),
        )


@dataclass(frozen=True)
class Run:
    cost: Cost
    status: int | None  # None if it ran out of time; negative for a signal

    def ending(self) -> str:
        if self.status is None:
            return "timed out"
        return f"exit {self.status}" if self.status >= 0 else f"killed by signal {-self.status}"


def run(
    argv: Sequence[str | Path], cwd: Path, env: Mapping[str, str], out: Path, err: Path, limit_s: float
) -> Run:
    """Run argv with its output appended to out and err, and leave none of its processes behind."""
    if ctypes.CDLL(None, use_errno=True).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != 0:
        raise OSError(ctypes.get_errno(), "cannot adopt orphaned processes")
    tree_mb = first_mb = 0.0
    cpu_before, start = _children_cpu_s(), time.monotonic()
    with out.open("ab") as stdout, err.open("ab") as stderr:
        child = subprocess.Popen(
            argv, cwd=cwd, env=env, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr
        )
    ended = os.pidfd_open(child.pid)
    try:
        while (elapsed := time.monotonic() - start) < limit_s:
            interval = min(MAX_INTERVAL_S, max(MIN_INTERVAL_S, elapsed * INTERVAL_SHARE))
            if select.select([ended], [], [], interval)[0]:
                break
            first_mb = max(first_mb, _megabytes(child.pid, "status", b"VmHWM:"))
            tree_mb = max(tree_mb, sum(_megabytes(pid, "smaps_rollup", b"Pss:") for pid in _descendants()))
        wall_s, status = time.monotonic() - start, child.poll()
    finally:
        os.close(ended)
        child.kill()
        child.wait()
        _end_descendants()
    return Run(Cost(wall_s, _children_cpu_s() - cpu_before, tree_mb, first_mb), status)


def _children_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _read(pid: int, name: str) -> bytes:
    try:
        with open(f"/proc/{pid}/{name}", "rb", buffering=0) as file:
            return file.read()
    except OSError:  # the process has just ended
        return b""


def _megabytes(pid: int, name: str, field: bytes) -> float:
    rest = _read(pid, name).partition(b"\n" + field)[2]
    return int(rest.split(None, 1)[0]) / 1024 if rest else 0


def _descendants() -> list[int]:
    children: dict[int, list[int]] = {}
    for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
        # The program's name comes first, in parentheses, and may hold spaces.
        if fields := _read(pid, "stat").rpartition(b")")[2].split(None, 2):
            children.setdefault(int(fields[1]), []).append(pid)
    found = [os.getpid()]
    for pid in found:
        found.extend(children.pop(pid, []))
    return found[1:]


def _end_descendants() -> None:
    """Kill what is left and wait for it, which is what adds an orphan's CPU time to our children's."""
    while pids := _descendants():
        for pid in pids:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        with contextlib.suppress(ChildProcessError):
            os.wait()
