"""Tests for sample."""

import asyncio
import io
import math
import os
import sys
import tempfile
import unittest
import warnings
from contextlib import contextmanager
from decimal import Decimal
from itertools import islice
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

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


def assert_all_close(test, actual, expected):
    """Compare two sequences of numbers, allowing for rounding in the last digits."""
    test.assertEqual(len(actual), len(expected))
    for index, number in enumerate(expected):
        if math.isnan(number):
            close = math.isnan(actual[index])
        else:
            floor = 0 if number else 1e-12
            close = math.isclose(actual[index], number, rel_tol=1e-9, abs_tol=floor)
        test.assertTrue(close, f"item {index} is {actual[index]!r}, not {number!r}")


@contextmanager
def capture_descriptor(name):
    """Capture "stdout" or "stderr", with what is written to its file descriptor."""
    descriptor = 1 if name == "stdout" else 2
    getattr(sys, name).flush()
    captured, saved = io.StringIO(), os.dup(descriptor)
    with tempfile.TemporaryFile(buffering=0) as file:
        stream = io.TextIOWrapper(file, "utf-8", newline="", write_through=True)
        os.dup2(file.fileno(), descriptor)
        try:
            with mock.patch.object(sys, name, stream):
                yield captured
        finally:
            os.dup2(saved, descriptor)
            os.close(saved)
            file.seek(0)
            captured.write(file.read().decode(errors="replace"))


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


class TestShippingCost(unittest.TestCase):
    def test_shipping_cost(self):
        cases = [
            # weight >= 0 and express
            ("when_express", 21, True, 36.75),
            # weight >= 0 and not express
            ("when_größe_0", 0, False, 0.0),
        ]
        for label, weight, express, expected in cases:
            with self.subTest(label):
                self.assertEqual(shipping_cost(weight, express=express), expected)

    def test_shipping_cost_by_default(self):
        """When name == "a\\b" or \"\"\" is in
        the text, \\u202eAll work and no play. All work and no play. All work and
        no play. All work and no play. All work and no play.
        Second line
        .
        """
        self.assertEqual(shipping_cost(1), 1.0)

    def test_shipping_cost_raises(self):
        cases = [
            ("when_negative", -1, "negative weight: -1"),
            ("when_far_below", -2.5, "negative weight: -2.5"),
        ]
        for label, weight, message in cases:
            with self.subTest(label):
                with self.assertRaises(ValueError) as raised:
                    shipping_cost(weight)
                self.assertEqual(str(raised.exception), message)

    def test_shipping_cost_as_in_the_log(self):
        with self.assertRaises(ValueError) as raised:
            shipping_cost(-3)
        self.assertEqual(str(raised.exception), "negative weight: -3")


class TestEcho(unittest.TestCase):
    def test_echo(self):
        cases = [
            ("none", None, None),
            ("member", Speed.FAST, Speed.FAST),
        ]
        for label, value, expected in cases:
            with self.subTest(label):
                self.assertIs(echo(value), expected)

    def test_echo_near_and_similar(self):
        cases = [
            ("near", 0.30000000000000004, 0.3),
            ("near_one", 1.0000000000000002, 1.0),
            ("near_tiny", 1e-20, 1e-20),
        ]
        for label, value, expected in cases:
            with self.subTest(label):
                result = echo(value)
                self.assertAlmostEqual(result, expected, delta=abs(expected) * 1e-9)

    def test_echo_near_list(self):
        assert_all_close(self, echo([1.5, float("nan")]), [1.5, float("nan")])

    def test_echo_nan(self):
        self.assertTrue(math.isnan(echo(float("nan"))))

    def test_echo_decimal_nan(self):
        self.assertTrue(echo(Decimal("NaN")).is_nan())

    def test_echo_object(self):
        result = echo(Item("pen", 2))

        self.assertIsInstance(result, Item)
        self.assertEqual(type(result).__name__, "Item")
        self.assertTrue(result.name.startswith("p"))
        self.assertTrue(result.name.endswith("n"))
        self.assertTrue(result)
        self.assertEqual(result.name.upper(), "PEN")

    def test_echo_empty(self):
        self.assertFalse(echo([]))

    def test_echo_sortable_and_similar(self):
        cases = [
            ("sortable", [10, 9], [9, 10]),
            ("hashable", [1, "a"], ["a", 1]),
            ("unhashable", [[1], [], []], [[], [1], []]),
        ]
        for label, value, expected in cases:
            with self.subTest(label):
                self.assertCountEqual(echo(value), expected)

    def test_echo_keys(self):
        result = echo({"a": 1})
        self.assertEqual(set(result), {"a"})
        items = list(result)
        self.assertEqual(items[0], "a")

    def test_echo_record(self):
        result = echo(SimpleNamespace(a=1, **{"not valid": 2}))
        self.assertEqual(getattr(result, "not valid"), 2)

    def test_echo_long(self):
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
                    "All work and no play. All work and no play. All work and no play. "
                    "All work and no play. All work and no play. \n"
                    "Second line\n"
                ),
            },
        )
        self.assertEqual(
            result,
            {
                "lines": [
                    Item("pen", 2),
                    Item("pen", 2),
                    Item("pen", 2),
                    Item("pen", 2),
                    Item("pen", 2),
                ],
                "note": (
                    "All work and no play. All work and no play. All work and no play. "
                    "All work and no play. All work and no play. \n"
                    "Second line\n"
                ),
            },
        )

    def test_echo_long_text(self):
        result = echo(
            "All work and no play. All work and no play. All work and no play. All "
            "work and no play. All work and no play. \n"
            "Second line\n",
        )
        self.assertEqual(
            result,
            "All work and no play. All work and no play. All work and no play. All "
            "work and no play. All work and no play. \n"
            "Second line\n",
        )

    def test_echo_function(self):
        def value(x):
            return x

        result = echo(value)
        self.assertIs(result, value)
        self.assertTrue(callable(result))

    def test_echo_odd_keywords(self):
        self.assertEqual(echo(**{"class": 1}, a=2), {"class": 1, "a": 2})


class TestApply(unittest.TestCase):
    def test_apply_identity(self):
        self.assertEqual(apply(lambda x=None, *_args, **_kwargs: x, 3), 3)

    def test_apply_constant(self):
        self.assertEqual(apply(lambda _1, _2: "x", 3, 4), "x")


class TestPush(unittest.TestCase):
    def test_push_to_empty(self):
        list_ = []
        self.assertIs(push(list_, 1), list_)
        self.assertEqual(list_, [1])

    def test_push_to_one(self):
        list_ = [0]
        self.assertIs(push(list_, 1), list_)
        self.assertEqual(list_, [0, 1])


class TestFail(unittest.TestCase):
    def test_fail_broad(self):
        with self.assertRaises(Exception) as raised:
            fail(Exception, "no")
        self.assertIs(type(raised.exception), Exception)

    def test_fail_symbols(self):
        with self.assertRaises(TypeError) as raised:
            fail(TypeError, "f(x) [1.0]\n")
        self.assertEqual(str(raised.exception), "f(x) [1.0]\n")

    def test_fail_varying(self):
        with self.assertRaisesRegex(TypeError, r"(?s)^at .*\.$"):
            fail(TypeError, "at 0x1\n2.")

    def test_fail_exit(self):
        with self.assertRaises(SystemExit) as raised:
            fail(SystemExit, 2)
        self.assertEqual(raised.exception.code, 2)


class TestMakeAdder(unittest.TestCase):
    def test_make_adder(self):
        self.assertEqual(make_adder(1)(2), 3)


class TestCount(unittest.TestCase):
    def test_count_all(self):
        self.assertEqual(list(count(2)), [0, 1])

    def test_count_first(self):
        self.assertEqual(list(islice(count(99), 2)), [0, 1])


class TestDouble(unittest.TestCase):
    def test_double(self):
        self.assertEqual(asyncio.run(double(2)), 4)


class TestTicks(unittest.TestCase):
    def test_ticks_all(self):
        async def scenario():
            self.assertEqual([item async for item in ticks(2)], [0, 1])

        asyncio.run(scenario())

    def test_ticks_none(self):
        async def scenario():
            self.assertEqual([item async for item in ticks(0)], [])

        asyncio.run(scenario())

    def test_ticks_first(self):
        async def scenario():
            self.assertEqual(await collect(ticks(9), limit=1), [0])

        asyncio.run(scenario())


class TestOpened(unittest.TestCase):
    def test_opened_a_name(self):
        with opened("a") as result:
            pass
        self.assertEqual(result, "A")

    def test_opened_no_name(self):
        with self.assertRaises(ValueError) as raised, opened(""):
            pass
        self.assertEqual(str(raised.exception), "no name")


class TestShout(unittest.TestCase):
    def test_shout(self):
        with (
            capture_descriptor("stdout") as stdout,
            capture_descriptor("stderr") as stderr,
        ):
            result = shout("a")
        self.assertIsNone(result)
        self.assertEqual(stdout.getvalue(), "A\n")
        self.assertEqual(stderr.getvalue(), "raw\n")


class TestOld(unittest.TestCase):
    def test_old_once(self):
        with self.assertWarns(FutureWarning):
            result = old(FutureWarning)
        self.assertEqual(result, 1)

    def test_old_twice(self):
        with expect_warnings(FutureWarning, UserWarning):
            result = old(FutureWarning, UserWarning)
        self.assertEqual(result, 1)
