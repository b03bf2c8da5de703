"""What a trace tells the search besides its constraints: hints, and whether it is exact."""

from __future__ import annotations

import re
from datetime import datetime
from typing import Any

import pytest
from test_trace_support import Subject
from testwright_probe import literals
from testwright_probe.build import Builder

# Each is a condition, and arguments that fail it. Following hints must lead to ones that meet it.
# fmt: off
HINTED: list[tuple[Any, ...]] = [
    ("{'x', 'y'} <= a", {"z"}),
    ("len(a & b) == 3", {"x"}, {"y"}),
    ("a - b == {'x'}", {"y"}, {"z"}),
    ("a.tzinfo is not None", datetime.fromisoformat("2024-01-15T12:00:00")),
    ("date.fromisoformat(a) == date(1987, 10, 19)", "x"),
    ("datetime.strptime(a, '%d %b %Y') == datetime(2001, 2, 3)", ""),
    ("d = json.loads(a)\nreturn d['k'] == 'x' and d.get('n', 0) > 500", "x"),
    ("len(json.loads(a).get('k', '')) == 3", "{}"),
    ("int(a) * 3 - 1 == 2192 or float(a) < -9", "x"),
    ("base64.b64decode(a) == b'guest:guest'", "x"),
    ("u = urlparse(a)\nreturn u.scheme == 'https' and u.netloc.endswith('.example')", "x"),
]

# Each is a module, and whether the path of f(1) alone decides where the call goes.
EXACT: list[tuple[str, bool]] = [
    ("def f(a): return a > 3 or a * 2 < -4", True),
    ("N = 5\nM = N * 2\ndef f(a): return a > M", True),
    ("def g(x): return x + 1\ndef f(a): return g(a) > max(a, 3)", True),
    ("def f(a): return math.floor(a) > 3", True),
    ("def f(a):\n try: return 7 // a\n except ZeroDivisionError: return 0", True),
    ("def f(a):\n if a > 0: return repr(a)", True),
    ("N = int('5')\ndef f(a): return a > N", False),
    ("N = 5 if math else 6\ndef f(a): return a > N", False),
    ("N = 5\nif not math: N = 6\ndef f(a): return a > N", False),
    ("N = 5\ndef g():\n global N\n N = 6\ndef f(a): return a > N", False),
    ("N = 5\ndef g(): globals()['N'] = 6\ndef f(a): return a > N", False),
    ("from sys import maxsize as N\ndef f(a): return a > N", False),
    ("def f(a):\n from sys import maxsize\n return a > maxsize", False),
    ("def f(a, n=len('x')): return a > n", False),
    ("if math:\n def g(x): return x\ndef f(a): return g(a) > 3", False),
    ("def f(a):\n try: repr(a)\n except ValueError: return 0", False),
    ("def f(a):\n with contextlib.suppress(ValueError): return 1", False),
    ("def f(a):\n def g(x, y): return 1\n return functools.reduce(g, [a])", False),
    ("def f(a): return hash(a) + a > 3", False),
]
# fmt: on


def _followed(args: tuple[Any, ...], hint: dict[str, Any], roots: list[int]) -> tuple[Any, ...] | None:
    if hint["kind"] not in ("swap", "key") or hint["var"] not in roots:
        return None
    at, to = roots.index(hint["var"]), Builder().value(hint["to"])
    return (*args[:at], to if hint["kind"] == "swap" else args[at] | {to}, *args[at + 1 :])


@pytest.mark.parametrize("case", HINTED, ids=lambda case: case[0][:50])
def test_hints_lead_to_the_other_outcome(case: tuple[Any, ...]) -> None:
    subject, tried = Subject(case[0]), [case[1:]]
    assert not subject.plain(*tried[0]).startswith("(True")
    for args in tried:
        outcome, report = subject.traced(*args)
        if outcome.startswith("(True"):
            return
        roots = [1, 2 + (len(args[0]) if isinstance(args[0], set) else 0)][: len(args)]
        found = (_followed(args, hint, roots) for hint in report["hints"])
        tried += [other for other in found if other and other not in tried and len(tried) < 40]
    pytest.fail(f"none of these meets it: {tried}")


def _offers(source: str, arg: Any) -> list[Any]:
    return [hint["to"] for hint in Subject(source).traced(arg)[1]["hints"] if "to" in hint]


def test_a_part_of_a_path_is_put_back_in_the_path() -> None:
    offers = _offers(
        "a.parent.name == 'conf' or a.suffix.lower() == '.toml'", lambda: {"k": "path", "v": "x/y.z"}
    )
    assert [offer for offer in offers if offer["k"] == "path"] == [
        {"k": "path", "v": "conf/y.z"},
        {"k": "path", "v": "x/y.toml"},
    ]


def test_combined_flags_are_offered_as_a_call() -> None:
    offers = _offers("a == re.I | re.M", lambda: literals.literal(re.IGNORECASE))
    assert Builder().value(offers[0]) == re.IGNORECASE | re.MULTILINE


def test_a_function_called_in_a_try_is_offered_as_one_that_raises() -> None:
    source = (
        "try: a(1)\nexcept (TimeoutError, KeyError): return 0\ntry: pass\nexcept OSError: pass\nreturn a(2)"
    )
    (offer,) = _offers(source, lambda: {"k": "func"})
    with pytest.raises(TimeoutError):
        Builder().value(offer)()


def test_the_result_of_a_stand_in_has_its_variable() -> None:
    _, report = Subject("a() == 7").traced(lambda: {"k": "func", "items": [{"k": "int", "v": "1"}]})
    assert [term["v"] for term in report["terms"] if term["o"] == "var"] == ["2"]


@pytest.mark.parametrize("source", ["min(a, 5)", "max(0, a)", "abs(a)"])
def test_which_side_won_is_on_the_path(source: str) -> None:
    subject = Subject(source)
    sides = [[(b["site"] % 4, b["taken"]) for b in subject.traced(n)[1]["path"]] for n in (-9, 9)]
    assert sorted(sides) == [[(2, False)], [(2, True)]]


@pytest.mark.parametrize(("source", "exact"), EXACT)
def test_exactness(source: str, exact: bool) -> None:
    assert Subject(source).traced(1)[1]["exact"] is exact
