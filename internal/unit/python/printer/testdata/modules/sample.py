"""One small use of each thing that a test can call, check or pin."""

import asyncio
import contextlib
import enum
import json
import os
import random
import sys
import time
import urllib.request
import uuid
import warnings
from dataclasses import dataclass
from datetime import date, datetime, timezone
from pathlib import Path

calls = 0


class Speed(enum.Enum):
    FAST = 1

    def label(self):
        return self.name.lower()


@dataclass
class Item:
    name: str
    price: int


class Cart:
    limit = 2

    class Full(Exception):
        pass

    def __init__(self, owner="nobody"):
        print("new cart")
        self.owner, self.items = owner, []

    def add(self, item):
        if len(self.items) >= self.limit:
            raise Cart.Full("the cart is full")
        self.items.append(item)
        return self

    def show(self):
        print(self.owner)

    async def load(self, item):
        self.items.append(item)
        return len(self.items)

    def __len__(self):
        return len(self.items)

    def __iter__(self):
        return iter(self.items)

    def __contains__(self, item):
        return item in self.items

    def __getitem__(self, key):
        return self.items[key]

    def __setitem__(self, key, item):
        self.items[key] = item

    def __delitem__(self, key):
        del self.items[key]

    def __iadd__(self, item):
        return self.add(item)

    def __enter__(self):
        return self.owner

    def __exit__(self, *error):
        self.items.append("left")

    async def __aenter__(self):
        return self.owner

    async def __aexit__(self, *error):
        pass

    def __aiter__(self):
        return ticks(2)


class Spy:
    """Each operator gives its own name."""


OPERATORS = "add sub mul matmul truediv floordiv mod pow lshift rshift and or xor".split()
for _name in [p + o for o in OPERATORS for p in ("", "r", "i")] + (
    "eq ne lt le gt ge neg pos invert abs str repr format round next divmod rdivmod call copy".split()
):
    setattr(Spy, f"__{_name}__", lambda *_, name=_name: name)
Spy.__index__ = Spy.__int__ = Spy.__hash__ = lambda _: 7


def shipping_cost(weight, express=False):
    if weight < 0:
        raise ValueError(f"negative weight: {weight}")
    return weight * (1.75 if express else 1.0)


def echo(value=None, **options):
    return options or value


def apply(function, *args):
    return function(*args)


def push(items, item):
    items.append(item)
    return items


def fail(error, message):
    raise error(message)


def make_adder(n):
    return lambda x: x + n


def count(limit):
    yield from range(limit)


async def double(n):
    return n * 2


async def ticks(limit):
    for n in range(limit):
        yield n


@contextlib.contextmanager
def opened(name):
    if not name:
        raise ValueError("no name")
    yield name.upper()


def shout(text):
    print(text.upper())
    os.write(2, b"raw\n")


def old(*categories):
    for category in categories:
        warnings.warn("old", category, stacklevel=2)
    return 1


def tick():
    global calls
    calls += 1
    return [calls, Cart.limit, os.environ.get("SAMPLE_MODE")]


def stamp():
    time.sleep(1000)
    asyncio.run(asyncio.sleep(1000))
    real = isinstance(datetime(2000, 1, 1), datetime) and type(date(2000, 1, 1)).__name__ == "date"
    return [time.time(), time.time_ns(), date.today(), datetime.now(), datetime.now(timezone.utc), real]


def draw():
    return [random.randrange(100), str(uuid.uuid4()), str(uuid.uuid4()), sys.stdin.read()]


def move(source, target):
    Path(source).rename(target)


def fetch(url):
    with urllib.request.urlopen(url) as response:
        return json.load(response)
