"""Starts each test generator on one module."""

from __future__ import annotations

import ast
import os
import re
import shutil
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.machinery import PathFinder
from pathlib import Path

import measure

HOME = Path(__file__).resolve().parent.parent / ".tools" / "bench"
PEERS_PYTHON = HOME / "peers" / "bin" / "python"
# CrossHair checks its own timeout only between paths. A function gets this long on top before it is killed.
CROSSHAIR_GRACE_S = 30
# What to quote from a failed run's output, the most telling first.
TELLING_LINES = (r"^(panic|fatal error):.*", r"^error:.*", r"^No test:\n.*", r".*no tests.*", r"^warning:.*")


@dataclass(frozen=True)
class Job:
    """One tool on one module. The project folder is empty at first, and the tests go into suite."""

    module: str
    project: Path
    suite: Path
    log: Path
    testwright: Path
    search_s: int
    limit_s: float

    def run(self, argv: Sequence[str | Path], env: dict[str, str]) -> measure.Run:
        return measure.run(argv, self.project, env, self.log, self.log, self.limit_s)


@dataclass(frozen=True)
class Attempt:
    cost: measure.Cost
    failed: bool = False
    note: str = ""


def testwright_env(scratch: Path) -> dict[str, str]:
    """Return an environment with the pinned Z3 first on PATH, and none of the user's settings."""
    env = {
        name: value for name, value in os.environ.items() if not name.startswith(("TESTWRIGHT_", "PYTHON"))
    }
    env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{env.get('PATH', os.defpath)}"
    env["TESTWRIGHT_CACHE"] = str(HOME / "cache")
    env["TMPDIR"] = str(scratch)  # a run that is killed cannot remove its own files
    return env


def testwright(job: Job) -> Attempt:
    name = f"test_{job.module.replace('.', '_')}.py"
    # Without --root, a project above the scratch folder would lend its settings and its state.
    argv = ["unit", "--module", job.module, "--python", sys.executable, "--out", name, "--root", "."]
    run = job.run([job.testwright, *argv], testwright_env(job.project.parent))
    if (job.project / name).exists():
        shutil.copy(job.project / name, job.suite)
    # Exit 1 means that the work was done but needs attention, as when one function got no test.
    return Attempt(run.cost, run.status not in (0, 1), cause(run, job.log))


def pynguin(job: Job) -> Attempt:
    _copy_package(job)
    argv: list[str | Path] = [PEERS_PYTHON, "-m", "pynguin", "--project-path", job.project]
    argv += ["--module-name", job.module, "--output-path", job.suite]
    argv += ["--maximum-search-time", str(job.search_s), "--seed", "1", "--assertion-generation", "SIMPLE"]
    run = job.run(argv, {**_peer_env(job), "PYNGUIN_DANGER_AWARE": "1"})
    return Attempt(run.cost, run.status != 0, cause(run, job.log))


def crosshair(job: Job) -> Attempt:
    """Cover each function in a process of its own, so that one failure does not cost the other tests."""
    _copy_package(job)
    targets = _public_functions(_locate(job.module))
    cost, lost = measure.Cost(), 0
    for index, target in enumerate(targets):
        share_s, left_s = job.search_s / len(targets), job.limit_s - cost.wall_s
        if left_s <= 0:
            return Attempt(cost, True, "timed out")
        out = job.suite / f"test_{index}_{target.replace('.', '_')}.py"
        argv: list[str | Path] = [PEERS_PYTHON, "-m", "crosshair", "cover", "--example_output_format=pytest"]
        argv += [f"--per_condition_timeout={share_s:.3f}", f"{job.module}.{target}"]
        run = measure.run(
            argv, job.project, _peer_env(job), out, job.log, min(left_s, share_s + CROSSHAIR_GRACE_S)
        )
        cost = cost.then(run.cost)
        if run.status != 0:
            lost += 1
            out.unlink()
    return Attempt(cost, note=f"failed on {lost} of {len(targets)} functions" if lost else "")


TOOLS: dict[str, Callable[[Job], Attempt]] = {
    "testwright": testwright,
    "pynguin": pynguin,
    "crosshair": crosshair,
}


def cause(run: measure.Run, log: Path) -> str:
    """Say how a run ended and quote the most telling line of its output. Success needs no words."""
    if run.status == 0:
        return ""
    lines = [line.strip() for line in log.read_text(errors="replace").splitlines() if line.strip()]
    if run.status is None or not lines:
        return run.ending()
    text = "\n".join(lines)
    for pattern in TELLING_LINES:
        if found := re.search(pattern, text, re.MULTILINE):
            return f"{run.ending()}: {' '.join(found[0].split())[:200]}"
    return f"{run.ending()}: {lines[-1][:200]}"


def _peer_env(job: Job) -> dict[str, str]:
    """The peers run the code unconfined, so its home and temporary files are pointed at the scratch folder."""
    scratch = str(job.project)
    path = f"{PEERS_PYTHON.parent}{os.pathsep}{os.defpath}"
    return {"PATH": path, "HOME": scratch, "TMPDIR": scratch, "LANG": "C.UTF-8", "PYTHONHASHSEED": "0"}


def _locate(module: str) -> Path:
    """Find a module's source without importing it."""
    search, origin, parts = None, None, module.split(".")
    for depth in range(1, len(parts) + 1):
        spec = PathFinder.find_spec(".".join(parts[:depth]), search)
        origin, search = (spec.origin, list(spec.submodule_search_locations or [])) if spec else (None, [])
    if origin is None:
        sys.exit(f"bench/run: no source for the module {module}")
    return Path(origin)


def _copy_package(job: Job) -> None:
    top = _locate(job.module.partition(".")[0])
    if top.name == "__init__.py":
        shutil.copytree(top.parent, job.project / top.parent.name)
    else:
        shutil.copy(top, job.project)


def _public_functions(source: Path) -> list[str]:
    def walk(body: list[ast.stmt], prefix: str) -> list[str]:
        names = []
        for node in body:
            if isinstance(node, ast.FunctionDef) and not node.name.startswith("_"):
                names.append(prefix + node.name)
            elif isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                names += walk(node.body, f"{prefix}{node.name}.")
        return names

    return list(dict.fromkeys(walk(ast.parse(source.read_bytes()).body, "")))
