"""What the tests of tracing share: three ways to run a function, and an evaluator of terms."""

from __future__ import annotations

import ast
import copy
import itertools
import math
import operator
import re
import tempfile
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import Any
from unittest import mock

from testwright_probe import cover, literals, trace
from testwright_probe.build import Builder, Json
from testwright_probe.instrument import covering, tracing
from testwright_probe.instrument.units import Index
from testwright_probe.trace.builder import TracedBuilder, add_json_models
from testwright_probe.world.pins import pins

_PRELUDE = """\
import asyncio, base64, collections, contextlib, functools, json, math, re, struct
from datetime import date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from urllib.parse import urlparse
"""


def _numbered(spec: Json, values: dict[str, Any]) -> Json:
    """Numbers a value and its parts, and notes what each variable stands for."""
    spec["n"] = len(values) + 1
    value: Any = Builder().value(spec) if spec["k"] != "object" else None
    if isinstance(value, (list, tuple, dict, set, frozenset)):
        value = len(value)
    elif isinstance(value, bytes):
        value = value.decode("latin-1")
    elif spec["k"] in ("float", "decimal") and math.isfinite(value):
        value = Fraction(spec["v"])
    elif spec["k"] in ("date", "datetime"):
        since = value - value.replace(1970, 1, 1, *[0] * 3 * (spec["k"] == "datetime"))
        value = since.days if spec["k"] == "date" else int(since.total_seconds())
    values[str(spec["n"])] = value
    for part in (*spec.get("keys", ()), *spec.get("items", ())):
        _numbered(part, values)
    return spec


class Subject:
    """A module around f(a, b, c). The source is f's result, or its body, or the whole module."""

    def __init__(self, source: str) -> None:
        if "def f(" not in source:
            body = source if re.search(r"\b(return|yield)\b", source) else "return " + source
            source = "def f(a=None, b=None, c=None):\n " + body.replace("\n", "\n ")
        self._folder = tempfile.TemporaryDirectory()
        path = Path(self._folder.name, "subject.py")
        path.write_text(_PRELUDE + source, encoding="utf-8")
        tree = ast.parse(_PRELUDE + source)
        self.variables: dict[str, Any] = {"__name__": "subject"}
        exec(compile(tree, str(path), "exec", dont_inherit=True), self.variables)  # noqa: S102
        self._units = Index(str(path), tree, str(path).__eq__).home
        self.values: dict[str, Any] = {}
        trace.library.add_imported()
        add_json_models()

    def _outcome(self, builder: Builder, specs: list[Json]) -> str:
        """The result or the exception, and the arguments afterwards. A leaked Sym shows in it."""
        cover.allow(100_000)
        args = [builder.value(spec) for spec in specs]
        try:
            result = builder.plain(builder.apply(self.variables["f"], args, {}))
            if hasattr(result, "__next__"):
                result = list(result)
        except Exception as error:  # noqa: BLE001
            result = error
        shown = repr((result, [builder.plain(a) for a in args], self.variables.get("STATE")))
        return re.sub(r" at 0x\w+", "", shown)

    def _specs(self, args: tuple[Any, ...]) -> list[Json]:
        found = [a() if callable(a) else literals.literal(a, 200) for a in args]
        assert None not in found
        return copy.deepcopy([spec for spec in found if spec])

    def plain(self, *args: Any) -> str:
        return self._outcome(Builder(), self._specs(args))

    def covered(self, *args: Any) -> str:
        for unit in self._units:
            covering.use(unit)
        assert "_tw_hit" in self.variables["f"].__code__.co_names
        return self.plain(*args)

    def traced(self, *args: Any) -> tuple[str, Json]:
        """An argument that is callable gives its own Value."""
        for unit in self._units:
            tracing.use(unit)
        assert "_tw_s_enter" in self.variables["f"].__code__.co_names
        trace.state.reset()
        self.values = {}
        specs = [_numbered(spec, self.values) for spec in self._specs(args)]
        builder = TracedBuilder()
        with mock.patch.multiple(pins, build=builder.value, traced=True):
            return self._outcome(builder, specs), trace.state.report()


def _python_pattern(re2: str) -> str:
    re2 = re2.replace("[:space:]", r"\s")
    return re.sub(r"\\x\{(\w+)\}", lambda m: f"\\U{int(m[1], 16):08x}", re2).replace(r"\z", r"\Z")


def _code(s: str, i: int) -> int:
    assert 0 <= i < len(s)
    return ord(s[i])


_OPS: dict[str, Callable[..., Any]] = {
    **{op: getattr(operator, op) for op in ("eq", "lt", "le", "add", "sub", "mul", "neg", "abs")},
    **{op: getattr(operator, op) for op in ("floordiv", "mod", "pow", "contains")},
    **{op: getattr(math, op) for op in ("floor", "ceil", "trunc", "sqrt")},
    **{op: getattr(str, op) for op in ("find", "rfind", "count", "lower", "upper", "replace")},
    "not": operator.not_,
    "and": lambda *all_of: all(all_of),
    "or": lambda *any_of: any(any_of),
    "div": lambda a, b: Fraction(a) / Fraction(b),
    "truncdiv": lambda a, b: math.trunc(Fraction(a) / b),
    "rem": lambda a, b: a - b * math.trunc(Fraction(a) / b),
    "round": round,
    "bitand": operator.and_,
    "bitor": operator.or_,
    "bitxor": operator.xor,
    "shl": operator.lshift,
    "shr": operator.rshift,
    "len": len,
    "concat": lambda *parts: "".join(parts),
    "slice": lambda s, start, end: s[start:end],
    "code": _code,
    "char": chr,
    "prefix": str.startswith,
    "suffix": str.endswith,
    "reverse": lambda s: s[::-1],
    "parsereal": Fraction,
    "digits": str,
}


def _run_of(pattern: str, characters: Any) -> int:
    return len(list(itertools.takewhile(re.compile(pattern).match, characters)))


_OPS_WITH_TEXT: dict[str, Callable[[str, str], Any]] = {
    "without": lambda pattern, s: re.sub(pattern, "", s),
    "leading": _run_of,
    "trailing": lambda pattern, s: _run_of(pattern, reversed(s)),
    "every": lambda pattern, s: _run_of(pattern, s) == len(s),
    "matches": lambda pattern, s: re.search(pattern, s) is not None,
    "parseint": lambda base, s: int(s, int(base)),
}
_CONSTANTS: dict[str, Callable[[str], Any]] = {
    "bool": "true".__eq__,
    "int": int,
    "real": Fraction,
    "str": str,
}
_TYPES = {"bool": (bool,), "int": (int,), "real": (int, float, Fraction), "str": (str,)}


def evaluate(terms: list[Json], values: dict[str, Any]) -> list[Any]:
    """The value of each term, by the definitions in term.go."""
    found: list[Any] = []
    for term in terms:
        op, text, args = term["o"], term["v"], [found[i] for i in term["a"]]
        if op in ("var", "const"):
            value = values[text] if op == "var" else _CONSTANTS[term["s"]](text)
        elif op == "ite":
            value = args[1] if args[0] else args[2]
        elif op in _OPS_WITH_TEXT:
            value = _OPS_WITH_TEXT[op](_python_pattern(text), *args)
        else:
            value = _OPS[op](*args)
        assert type(value) in _TYPES[term["s"]], term
        found.append(value)
    return found
