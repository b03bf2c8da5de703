"""Formats results as Markdown."""

from __future__ import annotations

import os
import platform
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from generators import PEERS_PYTHON

PEER_PACKAGES = {"pynguin": "pynguin", "crosshair": "crosshair-tool"}


def progress(text: str) -> None:
    print(f"==> {text}", file=sys.stderr, flush=True)


def percent(share: float | None) -> str:
    return "n/a" if share is None else f"{share * 100:.1f}%"


def table(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Return a titled table, padded so that it also reads well in a terminal."""
    cells = [[cell.replace("|", "\\|") for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells)]
    widths[-1] = len(header[-1])  # a long note would otherwise widen every line
    cells.insert(1, ["-" * width for width in widths])
    lines = ["| " + " | ".join(cell.ljust(width) for cell, width in zip(row, widths)) + " |" for row in cells]
    return "\n".join([f"## {title}", "", *lines, ""])


def setting(testwright: Path, tools: Sequence[str]) -> dict[str, str]:
    """Return the versions and the hardware that the figures depend on."""
    facts = {}
    if "testwright" in tools:
        facts["testwright"] = _output(testwright, "--version")
        facts["Z3"] = _output(Path(sys.executable).with_name("z3"), "--version")
    for tool in tools:
        if package := PEER_PACKAGES.get(tool):
            code = f"import importlib.metadata as m; print(m.version({package!r}))"
            facts[tool] = _output(PEERS_PYTHON, "-c", code)
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    models = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    memory_gb = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    cores = len(os.sched_getaffinity(0))
    facts["Python"] = platform.python_version()
    facts["Hardware"] = f"{models[0] if models else platform.machine()}, {cores} cores, {memory_gb:.0f} GB"
    facts["System"] = f"{platform.system()} {platform.release()}"
    return facts


def bullets(title: str, facts: dict[str, str]) -> str:
    return "\n".join([f"## {title}", "", *(f"- {name}: {value}" for name, value in facts.items())])


def _output(*argv: str | Path) -> str:
    return subprocess.run(argv, capture_output=True, text=True, check=True).stdout.strip()
