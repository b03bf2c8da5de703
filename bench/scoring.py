"""Scores a generated suite with score.py."""

from __future__ import annotations

import json
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

SCORE_PY = Path(__file__).resolve().with_name("score.py")


@dataclass(frozen=True)
class Score:
    """The default is the score of a tool that failed. Shares run from 0 to 1."""

    branch_coverage: float | None = 0  # None if the module has no branch
    mutation_score: float | None = 0  # None if the module has no mutant
    tests: int = 0
    passed: int = 0
    note: str = ""
    survivors: list[str] = field(default_factory=list)

    @property
    def passing(self) -> float:
        return self.passed / self.tests if self.tests else 0


def score(module: str, suite: Path, mutants: int = 30, import_root: Path | None = None) -> Score:
    env = {"LANG": "C.UTF-8", "PYTHONHASHSEED": "0", "PYTHONPATH": str(import_root or "")}
    argv = [sys.executable, str(SCORE_PY), module, str(suite), f"--mutants={mutants}"]
    done = subprocess.run(argv, env=env, cwd=suite, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        lines = done.stderr.strip().splitlines() or [f"exit {done.returncode}"]
        return Score(note=f"could not be scored: {lines[-1]}")
    result = json.loads(done.stdout)
    troubles = ("failed", "xfailed", "skipped", "unstable", "collect_errors")
    return Score(
        branch_coverage=result["branch_coverage"],
        mutation_score=result["mutation_score"],
        tests=result["tests"],
        passed=result["passed"],
        note=", ".join(f"{result[name]} {name.replace('_', ' ')}" for name in troubles if result[name]),
        survivors=result["survivors"],
    )
