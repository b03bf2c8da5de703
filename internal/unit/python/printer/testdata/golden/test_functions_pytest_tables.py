"""Tests for sample."""

import asyncio
import math
import re
import sys
import warnings
from collections import Counter
from contextlib import contextmanager
from decimal import Decimal
from itertools import islice
from pathlib import Path
from types import SimpleNamespace

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "modules"))

from sample import (
    Item,
    Speed,
    apply,
    count,
    double,
    echo,
    fail,
    make_adder,
    old,
    opened,
    push,
    shipping_cost,
    shout,
    ticks,
)


async def collect(source, limit=None):
    """Return the items of an asynchronous iterable, or the first few."""
    items = []
    if limit != 0:
        async for item in source:
            items.append(item)
            if len(items) == limit:
                break
    return items


@contextmanager
def expect_warnings(*categories):
    """Fail unless the block issues a warning of each category."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        yield
    for category in categories:
        if not any(issubclass(warning.category, category) for warning in caught):
            raise AssertionError(f"no {category.__name__} was issued")


@pytest.mark.parametrize(
    ("weight", "express", "expected"),
    [
        # weight >= 0 and express
        pytest.param(21, True, 36.75, id="when_express"),
        # weight >= 0 and not express
        pytest.param(0, False, 0.0, id="when_größe_0"),
    ],
)
def test_shipping_cost(weight, express, expected):
    assert shipping_cost(weight, express=express) == expected


def test_shipping_cost_by_default():
    """When name == "a\\b" or \"\"\" is in
    the text, \\u202eAll work and no play. All work and no play. All work and no
    play. All work and no play. All work and no play.
    Second line
    .
    """
    assert shipping_cost(1) == 1.0


@pytest.mark.parametrize(
    ("weight", "message"),
    [
        pytest.param(-1, "negative weight: -1", id="when_negative"),
        pytest.param(-2.5, "negative weight: -2.5", id="when_far_below"),
    ],
)
def test_shipping_cost_raises(weight, message):
    with pytest.raises(ValueError, match=f"^{re.escape(message)}$"):
        shipping_cost(weight)


def test_shipping_cost_as_in_the_log():
    with pytest.raises(ValueError, match=r"^negative weight: -3$"):
        shipping_cost(-3)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        pytest.param(None, None, id="none"),
        pytest.param(Speed.FAST, Speed.FAST, id="member"),
    ],
)
def test_echo(value, expected):
    assert echo(value) is expected


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        pytest.param(0.30000000000000004, 0.3, id="near"),
        pytest.param(1.0000000000000002, 1.0, id="near_one"),
    ],
)
def test_echo_near_and_similar(value, expected):
    assert echo(value) == pytest.approx(expected, rel=1e-9)


def test_echo_near_tiny():
    assert echo(1e-20) == pytest.approx(1e-20, rel=1e-9, abs=0)


def test_echo_near_list():
    result = echo([1.5, float("nan")])
    assert result == pytest.approx([1.5, float("nan")], rel=1e-9, nan_ok=True)


def test_echo_nan():
    assert math.isnan(echo(float("nan")))


def test_echo_decimal_nan():
    assert echo(Decimal("NaN")).is_nan()


def test_echo_object():
    result = echo(Item("pen", 2))

    assert isinstance(result, Item)
    assert type(result).__name__ == "Item"
    assert result.name.startswith("p")
    assert result.name.endswith("n")
    assert result
    assert result.name.upper() == "PEN"


def test_echo_empty():
    assert not echo([])


def test_echo_sortable():
    assert sorted(echo([10, 9])) == [9, 10]


def test_echo_hashable():
    assert Counter(echo([1, "a"])) == Counter(["a", 1])


def test_echo_unhashable():
    result = echo([[1], [], []])
    assert len(result) == 3
    assert result.count([]) == 2
    assert [1] in result


def test_echo_keys():
    result = echo({"a": 1})
    assert set(result) == {"a"}
    items = list(result)
    assert items[0] == "a"


def test_echo_record():
    assert getattr(echo(SimpleNamespace(a=1, **{"not valid": 2})), "not valid") == 2


def test_echo_long():
    result = echo(
        {
            "lines": [
                Item("pen", 2),
                Item("pen", 2),
                Item("pen", 2),
                Item("pen", 2),
                Item("pen", 2),
            ],
            "note": (
                "All work and no play. All work and no play. All work and no play. All "
                "work and no play. All work and no play. \n"
                "Second line\n"
            ),
        },
    )
    assert result == {
        "lines": [
            Item("pen", 2),
            Item("pen", 2),
            Item("pen", 2),
            Item("pen", 2),
            Item("pen", 2),
        ],
        "note": (
            "All work and no play. All work and no play. All work and no play. All "
            "work and no play. All work and no play. \n"
            "Second line\n"
        ),
    }


def test_echo_long_text():
    result = echo(
        "All work and no play. All work and no play. All work and no play. All work "
        "and no play. All work and no play. \n"
        "Second line\n",
    )
    assert result == (
        "All work and no play. All work and no play. All work and no play. All work "
        "and no play. All work and no play. \n"
        "Second line\n"
    )


def test_echo_function():
    def value(x):
        return x

    result = echo(value)
    assert result is value
    assert callable(result)


def test_echo_odd_keywords():
    assert echo(**{"class": 1}, a=2) == {"class": 1, "a": 2}


def test_apply_identity():
    assert apply(lambda x=None, *_args, **_kwargs: x, 3) == 3


def test_apply_constant():
    assert apply(lambda _1, _2: "x", 3, 4) == "x"


def test_push_to_empty():
    list_ = []
    assert push(list_, 1) is list_
    assert list_ == [1]


def test_push_to_one():
    list_ = [0]
    assert push(list_, 1) is list_
    assert list_ == [0, 1]


def test_fail_broad():
    with pytest.raises(Exception) as raised:
        fail(Exception, "no")
    assert type(raised.value) is Exception


def test_fail_symbols():
    with pytest.raises(TypeError) as raised:
        fail(TypeError, "f(x) [1.0]\n")
    assert str(raised.value) == "f(x) [1.0]\n"


def test_fail_varying():
    with pytest.raises(TypeError, match=r"(?s)^at .*\.$"):
        fail(TypeError, "at 0x1\n2.")


def test_fail_exit():
    with pytest.raises(SystemExit) as raised:
        fail(SystemExit, 2)
    assert raised.value.code == 2


def test_make_adder():
    assert make_adder(1)(2) == 3


def test_count_all():
    assert list(count(2)) == [0, 1]


def test_count_first():
    assert list(islice(count(99), 2)) == [0, 1]


def test_double():
    assert asyncio.run(double(2)) == 4


@pytest.mark.parametrize(
    ("limit", "expected"),
    [
        pytest.param(2, [0, 1], id="all"),
        pytest.param(0, [], id="none"),
    ],
)
def test_ticks(limit, expected):
    async def scenario():
        assert [item async for item in ticks(limit)] == expected

    asyncio.run(scenario())


def test_ticks_first():
    async def scenario():
        assert await collect(ticks(9), limit=1) == [0]

    asyncio.run(scenario())


def test_opened_a_name():
    with opened("a") as result:
        pass
    assert result == "A"


def test_opened_no_name():
    with pytest.raises(ValueError, match=r"^no name$"), opened(""):
        pass


def test_shout(capfd):
    result = shout("a")
    captured = capfd.readouterr()

    assert result is None
    assert captured.out == "A\n"
    assert captured.err == "raw\n"


def test_old_once():
    with pytest.warns(FutureWarning):
        result = old(FutureWarning)
    assert result == 1


def test_old_twice():
    with expect_warnings(FutureWarning, UserWarning):
        result = old(FutureWarning, UserWarning)
    assert result == 1
