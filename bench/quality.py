"""The corpus and wide benchmarks: generate suites for real modules, then score them."""

from __future__ import annotations

import json
import shutil
import tempfile
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean

import report
from generators import TOOLS, Attempt, Job
from scoring import Score, score

SCORING_JOBS = 2
FIGURES = ["Branches", "Mutants", "Passing", "Tests", "Wall s", "CPU s", "Peak MB"]


@dataclass(frozen=True)
class Plan:
    tools: Sequence[str]
    modules: Sequence[str]
    testwright: Path
    search_s: int
    limit_s: float
    keep: Path | None


@dataclass(frozen=True)
class Result:
    tool: str
    module: str
    attempt: Attempt
    score: Score

    def note(self) -> str:
        parts = ["FAILED, scored zero" if self.attempt.failed else "", self.attempt.note, self.score.note]
        return "; ".join(filter(None, parts))


def run(plan: Plan, scratch: Path) -> None:
    out = plan.keep.resolve() if plan.keep else scratch / "out"
    pairs = [(tool, module) for module in plan.modules for tool in plan.tools]
    attempts = [_generate(plan, tool, module, out, scratch) for tool, module in pairs]

    def judge(pair: tuple[str, str], attempt: Attempt) -> Result:
        tool, module = pair
        result = Result(
            tool, module, attempt, Score() if attempt.failed else score(module, out / tool / module)
        )
        shares = map(report.percent, (result.score.branch_coverage, result.score.mutation_score))
        report.progress(f"scored {tool} on {module}: {', '.join(shares)}")
        return result

    # Scoring waits until all is generated, so that it takes no core from a tool that is being timed.
    with ThreadPoolExecutor(SCORING_JOBS) as pool:
        results = list(pool.map(judge, pairs, attempts))
    setting = report.setting(plan.testwright, plan.tools)
    if set(plan.tools) - {"testwright"}:
        setting["Search time of the peers"] = f"{plan.search_s} s a module"
    _print(plan.tools, results)
    print(report.bullets("Setting", setting))
    if plan.keep:
        document = {"setting": setting, "results": [asdict(result) for result in results]}
        (out / "results.json").write_text(json.dumps(document, indent=2) + "\n")


def _generate(plan: Plan, tool: str, module: str, out: Path, scratch: Path) -> Attempt:
    suite, log = out / tool / module, out / tool / f"{module}.log"
    # A suite kept from an earlier run must not be scored as this one's.
    shutil.rmtree(suite, ignore_errors=True)
    suite.mkdir(parents=True)
    log.write_bytes(b"")
    with tempfile.TemporaryDirectory(dir=scratch) as project:
        attempt = TOOLS[tool](
            Job(module, Path(project), suite, log, plan.testwright, plan.search_s, plan.limit_s)
        )
    if not attempt.failed and not any(suite.glob("test_*.py")):
        attempt = Attempt(attempt.cost, True, attempt.note or "wrote no tests")
    report.progress(f"{tool} on {module}: {attempt.cost.wall_s:.1f} s {attempt.note}".rstrip())
    return attempt


def _mean_share(shares: Iterable[float | None]) -> str:
    known = [share for share in shares if share is not None]
    return report.percent(fmean(known) if known else None)


def _figures(results: Sequence[Result]) -> list[str]:
    """Return the cells under FIGURES, as means in which each module weighs the same."""
    scores, costs = [r.score for r in results], [r.attempt.cost for r in results]
    return [
        _mean_share(s.branch_coverage for s in scores),
        _mean_share(s.mutation_score for s in scores),
        _mean_share(s.passing for s in scores),
        f"{fmean(s.tests for s in scores):.0f}",
        f"{fmean(c.wall_s for c in costs):.1f}",
        f"{fmean(c.cpu_s for c in costs):.1f}",
        f"{fmean(c.tree_mb for c in costs):.0f}",
    ]


def _print(tools: Sequence[str], results: Sequence[Result]) -> None:
    rows = [[r.module, r.tool, *_figures([r]), r.note()] for r in results]
    print(report.table("By module", ["Module", "Tool", *FIGURES, "Notes"], rows))
    rows, wall_s = [], {}
    for tool in tools:
        own = [r for r in results if r.tool == tool]
        wall_s[tool] = sum(r.attempt.cost.wall_s for r in own)
        failed = sum(r.attempt.failed for r in own)
        rows.append([tool, *_figures(own), f"{wall_s[tool]:.1f}", f"{failed} of {len(own)}"])
    print(report.table("Means", ["Tool", *FIGURES, "Total wall s", "Failed modules"], rows))
    if "testwright" in wall_s and "pynguin" in wall_s:
        print(f"testwright's wall time is {wall_s['testwright'] / wall_s['pynguin']:.3f} of Pynguin's.\n")
