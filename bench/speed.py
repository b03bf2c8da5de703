"""The speed benchmark: testwright's time and memory on generated modules, verification included."""

from __future__ import annotations

import json
import shutil
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import asdict, astuple, dataclass
from pathlib import Path
from statistics import median

import measure
import report
import synthetic
from generators import cause, testwright_env
from scoring import Score, score

WARM_UP_LIMIT_S = 300


@dataclass(frozen=True)
class Case:
    source: str
    functions: int = 1


CASES = {
    "three_paths": Case(synthetic.three_paths()),
    "twenty_paths": Case(synthetic.twenty_paths()),
    "branches_40": Case(synthetic.independent_branches(40)),
    "functions_50": Case(synthetic.varied_functions(50), 50),
    "functions_500": Case(synthetic.varied_functions(500), 500),
}


@dataclass(frozen=True)
class Plan:
    modules: Sequence[str]
    testwright: Path
    runs: int
    limit_s: float
    keep: Path | None


@dataclass(frozen=True)
class Result:
    module: str
    runs: int
    cost: measure.Cost  # the median of each figure
    score: Score
    note: str


def warm_up(testwright: Path, scratch: Path) -> None:
    """Fill the tool cache, so that the first timed run pays no more than the others."""
    _, note = _generate(testwright, "three_paths", scratch / "warm-up", scratch, WARM_UP_LIMIT_S)
    if note:
        sys.exit(f"bench/run: testwright fails on a three-path function: {note}")


def run(plan: Plan, scratch: Path) -> None:
    out = plan.keep.resolve() if plan.keep else scratch / "out"
    results = [_time(plan, module, out / module, scratch) for module in plan.modules]
    header = [
        "Module",
        "Runs",
        "Wall s",
        "CPU s",
        "Go MB",
        "Tree MB",
        "Branches",
        "Tests",
        "Passing",
        "Notes",
    ]
    print(report.table("Median of the runs, each in a clean project", header, [_row(r) for r in results]))
    if large := [r for r in results if CASES[r.module].functions > 1]:
        header = ["Module", "Wall ms", "CPU ms", "Go MB", "Tree MB"]
        print(report.table("For each function", header, [_row_per_function(r) for r in large]))
    setting = report.setting(plan.testwright, ["testwright"])
    print(report.bullets("Setting", setting))
    if plan.keep:
        document = {"setting": setting, "results": [asdict(result) for result in results]}
        (out / "results.json").write_text(json.dumps(document, indent=2) + "\n")


def _generate(
    testwright: Path, module: str, out: Path, scratch: Path, limit_s: float
) -> tuple[measure.Cost, str]:
    """Run once in a new project, and leave the source, the tests and the log in out."""
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir(parents=True)
    source, tests, log = f"{module}.py", f"test_{module}.py", out / "testwright.log"
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        project = Path(folder)
        (project / source).write_text(CASES[module].source)
        argv: list[str | Path] = [
            testwright,
            "unit",
            source,
            "--python",
            sys.executable,
            "--out",
            tests,
            "--json",
        ]
        argv += ["--root", "."]
        done = measure.run(argv, project, testwright_env(scratch), out / "testwright.json", log, limit_s)
        for file in project.glob("*.py"):
            shutil.copy(file, out)
    return done.cost, _trouble(done, out / "testwright.json", log)


def _trouble(done: measure.Run, reply: Path, log: Path) -> str:
    """Say why a run's time should not be taken at face value."""
    try:
        result = json.loads(reply.read_text())
    except ValueError:
        return cause(done, log) or "printed no JSON"
    if not result["success"]:
        return f"{done.ending()}: {' '.join(result['error'].split())}"
    notes = [cause(done, log)]
    if not result["files"] or not all(file["verified"] for file in result["files"]):
        notes.append("not verified")
    if not all(file["reproducible"] for file in result["files"]):
        notes.append("the clock cut the search short")
    return "; ".join(filter(None, notes))


def _time(plan: Plan, module: str, out: Path, scratch: Path) -> Result:
    # A large module runs long enough for one run to even out the noise.
    runs = plan.runs if CASES[module].functions == 1 else 1
    costs, notes = zip(*(_generate(plan.testwright, module, out, scratch, plan.limit_s) for _ in range(runs)))
    cost = measure.Cost(*map(median, zip(*map(astuple, costs))))
    report.progress(f"{module}: {cost.wall_s:.2f} s")
    scored = score(module, out, mutants=0, import_root=out)
    return Result(module, runs, cost, scored, "; ".join(filter(None, dict.fromkeys([*notes, scored.note]))))


def _row(r: Result) -> list[str]:
    return [
        r.module,
        str(r.runs),
        f"{r.cost.wall_s:.2f}",
        f"{r.cost.cpu_s:.2f}",
        f"{r.cost.first_mb:.0f}",
        f"{r.cost.tree_mb:.0f}",
        report.percent(r.score.branch_coverage),
        str(r.score.tests),
        report.percent(r.score.passing),
        r.note,
    ]


def _row_per_function(r: Result) -> list[str]:
    wall_s, cpu_s, tree_mb, go_mb = (figure / CASES[r.module].functions for figure in astuple(r.cost))
    return [r.module, f"{wall_s * 1000:.0f}", f"{cpu_s * 1000:.0f}", f"{go_mb:.2f}", f"{tree_mb:.2f}"]
