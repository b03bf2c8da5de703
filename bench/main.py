"""The command line behind bench/run."""

from __future__ import annotations

import argparse
import csv
import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import quality
import speed
from generators import HOME, TOOLS

COMMANDS = {
    "corpus": "testwright, Pynguin and CrossHair on corpus.tsv (the default)",
    "wide": "testwright on wide.tsv",
    "speed": "testwright's time and memory on generated modules",
}


def _modules(table: str) -> list[str]:
    with Path(__file__).with_name(f"{table}.tsv").open(newline="") as file:
        return [row["module"] for row in csv.DictReader(file, delimiter="\t")]


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _add_choice(parser: argparse.ArgumentParser, flag: str, known: Sequence[str]) -> None:
    def subset(text: str) -> list[str]:
        names = list(dict.fromkeys(text.split(",")))
        for name in names:
            if name not in known:
                raise argparse.ArgumentTypeError(f"{name!r} is not one of {', '.join(known)}")
        return names

    parser.add_argument(flag, type=subset, default=known, metavar="A,B", help=f"some of {', '.join(known)}")


def _parse(argv: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/run", description="Print a benchmark's results as Markdown.")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=purpose)
        command.set_defaults(tools=["testwright"], search_time=20)
        add = command.add_argument
        _add_choice(command, "--modules", list(speed.CASES) if name == "speed" else _modules(name))
        if name == "corpus":
            _add_choice(command, "--tools", list(TOOLS))
            add("--search-time", type=_positive, metavar="S", help="the peers' seconds a module (default 20)")
        if name == "speed":
            add(
                "--runs", type=_positive, default=5, metavar="N", help="runs of each small module (default 5)"
            )
        limit = 1800 if name == "speed" else 300
        add(
            "--limit",
            type=_positive,
            default=limit,
            metavar="S",
            help=f"kill a tool after S seconds ({limit})",
        )
        add("--keep", type=Path, metavar="DIR", help="save the suites, the logs and results.json in DIR")
        add("--testwright", type=Path, metavar="EXE", help="measure this binary, and build none")
        add("--print-needs", action="store_true", help=argparse.SUPPRESS)
    if not argv or (argv[0].startswith("-") and argv[0] not in ("-h", "--help")):
        argv = ["corpus", *argv]
    args = parser.parse_args(argv)
    if args.testwright and not args.testwright.is_file():
        parser.error(f"--testwright: {args.testwright} is not a file")
    return args


def main() -> None:
    args = _parse(sys.argv[1:])
    ours = "testwright" in args.tools
    if args.print_needs:
        print(
            "build" if ours and not args.testwright else "", "peers" if args.tools != ["testwright"] else ""
        )
        return
    with tempfile.TemporaryDirectory(prefix="testwright-bench-") as folder:
        scratch = Path(folder).resolve()
        binary = scratch / "testwright"
        if ours:
            # A copy, so that a build during a long run does not change what is measured.
            shutil.copy(args.testwright or HOME / "testwright", binary)
            speed.warm_up(binary, scratch)
        if args.command == "speed":
            speed.run(speed.Plan(args.modules, binary, args.runs, args.limit, args.keep), scratch)
        else:
            plan = quality.Plan(args.tools, args.modules, binary, args.search_time, args.limit, args.keep)
            quality.run(plan, scratch)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
