"""Tests for shop.clash."""

import importlib
import os
import re
import sys
from contextlib import suppress
from datetime import date
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "modules"))

# Load the variables that are not set yet, before the module reads them.
with suppress(FileNotFoundError):
    _env_file = Path(__file__).resolve().parent.parent / "modules/settings.env"
    _env = {}

    def _expand(match):
        if match[1]:
            return {"n": "\n", "r": "\r", "t": "\t"}.get(match[1], match[1])
        return _env.get(match[2]) or match[3] or ""

    for _key, _single, _double, _bare in re.findall(
        r"(?m)^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*="
        r"""(?:[ \t]*'([^']*)'|[ \t]*"((?:\\[\s\S]|[^"\\])*)"|(.*))""",
        _env_file.read_text(encoding="utf-8-sig"),
    ):
        _bare = re.split(r"[ \t]#", _bare)[0].strip().replace("\\", "\\\\")
        _env[_key] = _single or re.sub(
            r'\\([nrt"\\$])|\$\{(\w+)(?::-([^}\n]*))?\}', _expand, _double or _bare
        )
    for _key, _value in _env.items():
        os.environ.setdefault(_key, _value)

import posixpath

os.environ["PRINTER_SETUP"] = posixpath.basename("a/done")

from shop.clash import clash, größe, result, setting  # noqa: E402, RUF100

shop_clash = importlib.import_module("shop.clash")


@pytest.fixture(autouse=True)
def fresh_state(monkeypatch):
    """Start each test from the same state."""
    monkeypatch.setattr(shop_clash, "total", 0)


def test_name_clash():
    the_result = clash([Path("a"), date(2024, 1, 15)])
    assert the_result == [Path("a"), date(2024, 1, 15)]
    assert len(the_result) == 2


def test_name_format():
    the_result = shop_clash.format([Path("a"), date(2024, 1, 15)])
    assert the_result == [Path("a"), date(2024, 1, 15)]
    assert len(the_result) == 2


def test_name_list():
    the_result = shop_clash.list([Path("a"), date(2024, 1, 15)])
    assert the_result == [Path("a"), date(2024, 1, 15)]
    assert len(the_result) == 2


def test_name_path():
    the_result = shop_clash.Path([Path("a"), date(2024, 1, 15)])
    assert the_result == [Path("a"), date(2024, 1, 15)]
    assert len(the_result) == 2


def test_name_date():
    the_result = shop_clash.date([Path("a"), date(2024, 1, 15)])
    assert the_result == [Path("a"), date(2024, 1, 15)]
    assert len(the_result) == 2


def test_name_pytest():
    the_result = shop_clash.pytest([Path("a"), date(2024, 1, 15)])
    assert the_result == [Path("a"), date(2024, 1, 15)]
    assert len(the_result) == 2


def test_name_test_connection():
    the_result = shop_clash.test_connection([Path("a"), date(2024, 1, 15)])
    assert the_result == [Path("a"), date(2024, 1, 15)]
    assert len(the_result) == 2


def test_name_result():
    the_result = result([Path("a"), date(2024, 1, 15)])
    assert the_result == [Path("a"), date(2024, 1, 15)]
    assert len(the_result) == 2


def test_name_größe():
    the_result = größe([Path("a"), date(2024, 1, 15)])
    assert the_result == [Path("a"), date(2024, 1, 15)]
    assert len(the_result) == 2


def test_name_setup_module():
    the_result = shop_clash.setup_module([Path("a"), date(2024, 1, 15)])
    assert the_result == [Path("a"), date(2024, 1, 15)]
    assert len(the_result) == 2


def test_card():
    assert shop_clash.TestCard(1).value == 1


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        pytest.param("PRINTER_QUOTED", "a # b", id="quoted"),
        pytest.param("PRINTER_PLAIN", "c", id="plain"),
        pytest.param("PRINTER_LAST", r"C:\new c", id="last_wins"),
        pytest.param("PRINTER_LINES", 'one\tx"\nPRINTER_PLAIN=two', id="two_lines"),
        pytest.param("PRINTER_LITERAL", r"${PRINTER_PLAIN}\n", id="literal"),
        pytest.param("PRINTER_SETUP", "done", id="from_setup"),
    ],
)
def test_setting(name, expected):
    assert setting(name) == expected
