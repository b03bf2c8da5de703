"""Tests for sample."""

# ruff: noqa: UP017, RUF100 (datetime.UTC needs Python 3.11)

import io
import itertools
import json
import os
import random
import sys
import tempfile
import unittest
from datetime import date, datetime, timezone
from http import HTTPStatus
from http.client import HTTPResponse
from pathlib import Path
from types import SimpleNamespace
from unittest import mock
from urllib.error import HTTPError
from urllib.request import AbstractHTTPHandler
from uuid import UUID

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "modules"))

import sample
from sample import Cart, draw, fetch, move, stamp, tick


def encode_body(body):
    """Return the content type and the bytes of a response: text, or else JSON."""
    if isinstance(body, str):
        return "text/plain; charset=utf-8", body.encode()
    return "application/json", json.dumps(body).encode()


def enter_new_folder(test):
    """Work in an empty folder until the test ends."""
    folder = tempfile.TemporaryDirectory()
    test.addCleanup(folder.cleanup)
    test.addCleanup(os.chdir, os.getcwd())
    os.chdir(folder.name)


def frozen_date(day):
    """Return a stand-in for the class date for which it is always that day."""

    class LikeDate(type):
        def __instancecheck__(cls, instance):
            return isinstance(instance, date)

    class FrozenDate(date, metaclass=LikeDate):
        def __new__(cls, *args, **kwargs):
            return date(*args, **kwargs)

        @classmethod
        def today(cls):
            return day

    return FrozenDate


def frozen_datetime(instant):
    """Return a stand-in for the class datetime that stands at an instant in UTC."""

    class LikeDatetime(type):
        def __instancecheck__(cls, instance):
            return isinstance(instance, datetime)

    class FrozenDatetime(datetime, metaclass=LikeDatetime):
        def __new__(cls, *args, **kwargs):
            return datetime(*args, **kwargs)

        @classmethod
        def now(cls, tz=None):
            if tz is None:
                return instant
            return instant.replace(tzinfo=timezone.utc).astimezone(tz)

        today = utcnow = now

    return FrozenDatetime


def numbered_uuids():
    """Return a stand-in for uuid4 that counts from 1."""
    numbers = itertools.count(1)
    return lambda *_: UUID(int=next(numbers), version=4)


async def skip_sleep(delay, result=None):
    """Stand in for asyncio.sleep, and return at once."""
    return result


def start_patch(test, patcher):
    """Apply a patch until the test ends."""
    patcher.start()
    test.addCleanup(patcher.stop)


def stub_urllib(test, status, body, log=None):
    """Answer each request made through urllib, and log its method and URL."""
    content_type, content = encode_body(body)
    head = (
        f"HTTP/1.1 {status} {HTTPStatus(status).phrase}\r\n"
        f"Content-Type: {content_type}\r\nContent-Length: {len(content)}\r\n\r\n"
    )

    def do_open(handler, connection_class, request, **kwargs):
        if log is not None:
            log.append((request.get_method(), request.full_url))
        wire = SimpleNamespace(makefile=lambda _: io.BytesIO(head.encode() + content))
        response = HTTPResponse(wire, method=request.get_method())
        response.begin()
        response.url, response.msg = request.full_url, response.reason
        return response

    start_patch(test, mock.patch.object(AbstractHTTPHandler, "do_open", do_open))


class FreshStateTestCase(unittest.TestCase):
    def setUp(self):
        """Start each test from the same state."""
        start_patch(self, mock.patch.object(sample, "calls", 0))
        start_patch(self, mock.patch.dict(os.environ))
        os.environ.pop("SAMPLE_UNSET", None)


class TestTick(FreshStateTestCase):
    def test_tick_unset(self):
        start_patch(self, mock.patch.object(Cart, "limit", 5))
        start_patch(self, mock.patch.dict(os.environ))
        os.environ.pop("SAMPLE_MODE", None)
        self.assertEqual(tick(), [1, 5, None])

    def test_tick_set(self):
        start_patch(self, mock.patch.object(Cart, "limit", 6))
        start_patch(self, mock.patch.dict(os.environ, {"SAMPLE_MODE": "on"}))
        self.assertEqual(tick(), [1, 6, "on"])

    def test_tick_again(self):
        start_patch(self, mock.patch.object(Cart, "limit", 6))
        start_patch(self, mock.patch.dict(os.environ, {"SAMPLE_MODE": "on"}))
        self.assertEqual(tick(), [1, 6, "on"])


class TestStamp(FreshStateTestCase):
    def test_stamp(self):
        start_patch(self, mock.patch("time.time", return_value=1705320000.0))
        start_patch(self, mock.patch("time.time_ns", return_value=1705320000000000000))
        start_patch(self, mock.patch("time.sleep", return_value=None))
        start_patch(self, mock.patch("asyncio.sleep", skip_sleep))
        start_patch(
            self, mock.patch.object(sample, "date", frozen_date(date(2024, 1, 15)))
        )
        start_patch(
            self,
            mock.patch.object(
                sample, "datetime", frozen_datetime(datetime(2024, 1, 15, 12, 0))
            ),
        )

        result = stamp()

        self.assertEqual(
            result,
            [
                1705320000.0,
                1705320000000000000,
                date(2024, 1, 15),
                datetime(2024, 1, 15, 12, 0),
                datetime(2024, 1, 15, 12, 0, tzinfo=timezone.utc),
                True,
            ],
        )


class TestDraw(FreshStateTestCase):
    def test_draw(self):
        self.addCleanup(random.setstate, random.getstate())
        random.seed(42)
        start_patch(self, mock.patch("uuid.uuid4", numbered_uuids()))
        start_patch(self, mock.patch("sys.stdin", io.StringIO("yes\n")))

        result = draw()

        self.assertEqual(
            result,
            [
                81,
                "00000000-0000-4000-8000-000000000001",
                "00000000-0000-4000-8000-000000000002",
                "yes\n",
            ],
        )


class TestMove(FreshStateTestCase):
    def test_move_text(self):
        enter_new_folder(self)
        Path("in").mkdir(parents=True)
        Path("in/a").write_text("é\n", encoding="utf-8")

        move("in/a", "b")

        self.assertFalse(Path("in/a").exists())
        self.assertEqual(Path("b").read_text(encoding="utf-8"), "é\n")

    def test_move_crlf(self):
        enter_new_folder(self)
        Path("in").mkdir(parents=True)
        Path("in/a").write_bytes(b"\xc3\xa9\r\n")

        move("in/a", "b")

        self.assertFalse(Path("in/a").exists())
        self.assertEqual(Path("b").read_bytes().decode(), "é\r\n")

    def test_move_bytes(self):
        enter_new_folder(self)
        Path("in").mkdir(parents=True)
        Path("in/a").write_bytes(b"\x00\xff")

        move("in/a", "b")

        self.assertFalse(Path("in/a").exists())
        self.assertEqual(Path("b").read_bytes(), b"\x00\xff")


class TestFetch(FreshStateTestCase):
    def test_fetch_found(self):
        sent = []
        stub_urllib(self, 200, {"id": 1}, log=sent)
        self.assertEqual(fetch("http://shop.invalid/a"), {"id": 1})
        self.assertEqual(sent, [("GET", "http://shop.invalid/a")])

    def test_fetch_missing(self):
        stub_urllib(self, 404, "gone")
        with self.assertRaises(HTTPError) as raised:
            fetch("http://shop.invalid/a")
        self.assertEqual(str(raised.exception), "HTTP Error 404: Not Found")
