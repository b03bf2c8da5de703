import asyncio
import logging
import os
import subprocess
import sys
import time
import unittest
import urllib.request

import pytest

ECHO = os.environ.get("ECHO")


@pytest.fixture
def database():
    time.sleep(0.06)
    yield
    time.sleep(0.06)


def test_is_timed(database):
    assert 1 + 1 == 2


def test_compares():
    label = "Loading..."
    assert label == "Pay Now"


@pytest.mark.skip
def test_is_skipped():
    pass


def test_prints_and_reports(record_property):
    print("hello 42")
    logging.getLogger("shop").warning("low stock")
    record_property("cart", {"items": 2})


def test_has_a_getter(record_property):
    class Counted:
        reads = 0

        def __repr__(self):
            Counted.reads += 1
            return "Counted"

    value = Counted()
    assert value == value
    record_property("getter", 1)
    assert Counted.reads == 0


def test_freezes_the_clock(record_property):
    import freezegun

    with freezegun.freeze_time("1999-01-01"):
        record_property("frozen", True)
        time.sleep(0.03)


@pytest.mark.parametrize("text", ["x" * 20_000_000], ids=["a::b"])
def test_has_awkward_values(text, record_property):
    record_property("awkward", {"big": 2**70, "text": text, "nan": float("nan")})


def test_fails_in_colour():
    raise ValueError("\x1b[31mred\x1b[39m")


tries = []


@pytest.mark.flaky(reruns=1)
def test_is_flaky():
    tries.append(1)
    assert len(tries) == 2


@pytest.mark.xfail
def test_fails_as_expected():
    assert 1 == 2


def test_calls():
    import httpx
    import requests

    async def get():
        async with httpx.AsyncClient() as client:
            await client.get(f"{ECHO}/own", headers={"traceparent": "mine"})

    urllib.request.urlopen(f"{ECHO}/one").close()
    httpx.get(f"{ECHO}/two")
    requests.get("http://elsewhere.test/third-party", proxies={"http": ECHO})
    requests.get("http://listed.test/listed", proxies={"http": ECHO})
    asyncio.run(get())


def test_runs_pytest(tmp_path):
    (tmp_path / "test_inner.py").write_text("def test_inner(): pass")
    command = [sys.executable, "-m", "pytest", "-p", "no:playwright", "-p", "no:anyio"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)


class TestOld(unittest.TestCase):
    def test_uses_unittest(self):
        self.assertEqual(2 + 2, 5)
