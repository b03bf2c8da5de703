"""Spelling data as Values, and finding the names by which tests import things."""

import datetime as dt
import enum
import json
import os.path
import re
import sys
import types
from collections import OrderedDict
from decimal import Decimal
from pathlib import Path

import pytest
from testwright_probe.literals import from_scalar, literal, ref_of, resolve, scalar, set_home


@pytest.mark.parametrize(
    ("value", "kind", "text"),
    [
        (True, "bool", "true"),
        (-(10**30), "int", "-1" + "0" * 30),
        (-0.0, "float", "-0.0"),
        (float("nan"), "float", "nan"),
        (float("-inf"), "float", "-inf"),
        ("é\U000e0041", "str", "é\U000e0041"),
        (b"\x00\xff", "bytes", "\x00\xff"),
        (Decimal("1250.750"), "decimal", "1250.750"),
        (dt.date(2024, 1, 15), "date", "2024-01-15"),
        (
            dt.datetime(2024, 1, 15, 12, 0, 0, 50, dt.timezone.utc),
            "datetime",
            "2024-01-15T12:00:00.000050+00:00",
        ),
        (dt.time(12, 30), "time", "12:30:00"),
        (dt.timedelta(microseconds=-1), "duration", "-0.000001"),
        (dt.timedelta.max, "duration", "86399999999999.999999"),
        (Path("a/b.txt"), "path", "a/b.txt"),
    ],
)
def test_a_scalar_is_spelled_and_read_back(value, kind, text):
    assert scalar(value) == literal(value) == {"k": kind, "v": text}
    assert repr(from_scalar({"k": kind, "v": text})) == repr(value)


def test_go_may_leave_out_empty_text_and_shorten_fractions():
    assert from_scalar({"k": "str"}) == ""
    assert from_scalar({"k": "time", "v": "12:00:00.5"}) == dt.time(12, 0, 0, 500_000)


def test_collections_nest_and_sets_are_sorted():
    ints = [{"k": "int", "v": text} for text in ("-1", "9", "10")]
    assert literal({"a": ({10, 9, -1}, [])}) == {
        "k": "dict",
        "keys": [{"k": "str", "v": "a"}],
        "items": [{"k": "tuple", "items": [{"k": "set", "items": ints}, {"k": "list"}]}],
    }


class Zone(dt.tzinfo):
    pass


class Count(int):
    pass


def cycle():
    items = []
    items.append(items)
    return items


@pytest.mark.parametrize(
    "make",
    [
        lambda: ["\ud800"],
        cycle,
        lambda: list(range(200)),
        lambda: dt.datetime(2024, 1, 1, tzinfo=Zone()),
        lambda: dt.datetime(2024, 1, 1, tzinfo=dt.timezone(dt.timedelta(hours=1), "CET")),
        lambda: Count(1),
        OrderedDict,
        object,
        lambda: 10**5000,
        lambda: re.IGNORECASE | re.MULTILINE,
        lambda: lambda: 1,
    ],
)
def test_what_no_literal_spells_gives_none(make):
    assert literal(make()) is None


@pytest.mark.parametrize(
    ("obj", "module", "name"),
    [
        (Decimal, "decimal", "Decimal"),
        (Path, "pathlib", "Path"),
        (json.JSONDecodeError, "json", "JSONDecodeError"),
        (os.path.join, "os.path", "join"),
        (len, "builtins", "len"),
        (str.lower, "builtins", "str.lower"),
        (enum.Enum, "enum", "Enum"),
    ],
)
def test_library_objects_go_by_their_public_names(obj, module, name):
    assert ref_of(obj) == {"module": module, "name": name}
    assert resolve({"module": module, "name": name}) is obj


HOME = """
import enum
UNSET = object()
_HIDDEN = object()
double = lambda x: x * 2
class Ledger:
    class State(enum.Flag):
        OPEN = 1
        LOCKED = 2
class Replaced: pass
old = [Replaced]
class Replaced: pass
"""


def test_the_home_module_names_its_own_objects(monkeypatch):
    home = types.ModuleType("ledger_home")
    monkeypatch.setitem(sys.modules, home.__name__, home)
    exec(HOME, vars(home))  # noqa: S102
    set_home(home)
    state = home.Ledger.State
    found = [ref_of(one) for one in (home.UNSET, home.double, state.OPEN)]
    assert [one["name"] for one in found] == ["UNSET", "double", "Ledger.State.OPEN"]
    assert [ref_of(one) for one in (home._HIDDEN, state.OPEN | state.LOCKED, home.old[0])] == [None] * 3
