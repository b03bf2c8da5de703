"""Tests for sample."""

# ruff: noqa: UP017, RUF100 (datetime.UTC needs Python 3.11)

import io
import itertools
import json
import random
import sys
from datetime import date, datetime, timezone
from http import HTTPStatus
from http.client import HTTPResponse
from pathlib import Path
from types import SimpleNamespace
from urllib.error import HTTPError
from urllib.request import AbstractHTTPHandler
from uuid import UUID

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "modules"))

import sample
from sample import Cart, draw, fetch, move, stamp, tick


def encode_body(body):
    """Return the content type and the bytes of a response: text, or else JSON."""
    if isinstance(body, str):
        return "text/plain; charset=utf-8", body.encode()
    return "application/json", json.dumps(body).encode()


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


@pytest.fixture
def seed_random():
    """Let a test seed the shared generator, and restore its state afterwards."""
    state = random.getstate()
    yield random.seed
    random.setstate(state)


async def skip_sleep(delay, result=None):
    """Stand in for asyncio.sleep, and return at once."""
    return result


def stub_urllib(monkeypatch, status, body, log=None):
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

    monkeypatch.setattr(AbstractHTTPHandler, "do_open", do_open)


@pytest.fixture(autouse=True)
def fresh_state(monkeypatch):
    """Start each test from the same state."""
    monkeypatch.setattr(sample, "calls", 0)
    monkeypatch.delenv("SAMPLE_UNSET", raising=False)


def test_tick_unset(monkeypatch):
    monkeypatch.setattr(Cart, "limit", 5)
    monkeypatch.delenv("SAMPLE_MODE", raising=False)
    assert tick() == [1, 5, None]


@pytest.mark.parametrize(
    "expected",
    [
        pytest.param([1, 6, "on"], id="set"),
        pytest.param([1, 6, "on"], id="again"),
    ],
)
def test_tick(expected, monkeypatch):
    monkeypatch.setattr(Cart, "limit", 6)
    monkeypatch.setenv("SAMPLE_MODE", "on")
    assert tick() == expected


def test_stamp(monkeypatch):
    monkeypatch.setattr("time.time", lambda: 1705320000.0)
    monkeypatch.setattr("time.time_ns", lambda: 1705320000000000000)
    monkeypatch.setattr("time.sleep", lambda _seconds: None)
    monkeypatch.setattr("asyncio.sleep", skip_sleep)
    monkeypatch.setattr(sample, "date", frozen_date(date(2024, 1, 15)))
    monkeypatch.setattr(
        sample, "datetime", frozen_datetime(datetime(2024, 1, 15, 12, 0))
    )

    result = stamp()

    assert result == [
        1705320000.0,
        1705320000000000000,
        date(2024, 1, 15),
        datetime(2024, 1, 15, 12, 0),
        datetime(2024, 1, 15, 12, 0, tzinfo=timezone.utc),
        True,
    ]


def test_draw(seed_random, monkeypatch):
    seed_random(42)
    monkeypatch.setattr("uuid.uuid4", numbered_uuids())
    monkeypatch.setattr("sys.stdin", io.StringIO("yes\n"))

    result = draw()

    assert result == [
        81,
        "00000000-0000-4000-8000-000000000001",
        "00000000-0000-4000-8000-000000000002",
        "yes\n",
    ]


def test_move_text(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir(parents=True)
    Path("in/a").write_text("é\n", encoding="utf-8")

    move("in/a", "b")

    assert not Path("in/a").exists()
    assert Path("b").read_text(encoding="utf-8") == "é\n"


def test_move_crlf(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir(parents=True)
    Path("in/a").write_bytes(b"\xc3\xa9\r\n")

    move("in/a", "b")

    assert not Path("in/a").exists()
    assert Path("b").read_bytes().decode() == "é\r\n"


def test_move_bytes(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir(parents=True)
    Path("in/a").write_bytes(b"\x00\xff")

    move("in/a", "b")

    assert not Path("in/a").exists()
    assert Path("b").read_bytes() == b"\x00\xff"


def test_fetch_found(monkeypatch):
    sent = []
    stub_urllib(monkeypatch, 200, {"id": 1}, log=sent)
    assert fetch("http://shop.invalid/a") == {"id": 1}
    assert sent == [("GET", "http://shop.invalid/a")]


def test_fetch_missing(monkeypatch):
    stub_urllib(monkeypatch, 404, "gone")
    with pytest.raises(HTTPError, match=r"^HTTP Error 404: Not Found$"):
        fetch("http://shop.invalid/a")
