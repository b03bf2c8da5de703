"""Tests for shop.clash."""

import importlib
import os
import re
import sys
import unittest
from contextlib import suppress
from datetime import date
from pathlib import Path
from unittest import mock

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

from shop.clash import clash, größe, pytest, result, setting  # noqa: E402, RUF100

shop_clash = importlib.import_module("shop.clash")


def start_patch(test, patcher):
    """Apply a patch until the test ends."""
    patcher.start()
    test.addCleanup(patcher.stop)


class FreshStateTestCase(unittest.TestCase):
    def setUp(self):
        """Start each test from the same state."""
        start_patch(self, mock.patch.object(shop_clash, "total", 0))


class TestName(FreshStateTestCase):
    def test_name_clash(self):
        the_result = clash([Path("a"), date(2024, 1, 15)])
        self.assertEqual(the_result, [Path("a"), date(2024, 1, 15)])
        self.assertEqual(len(the_result), 2)

    def test_name_format(self):
        the_result = shop_clash.format([Path("a"), date(2024, 1, 15)])
        self.assertEqual(the_result, [Path("a"), date(2024, 1, 15)])
        self.assertEqual(len(the_result), 2)

    def test_name_list(self):
        the_result = shop_clash.list([Path("a"), date(2024, 1, 15)])
        self.assertEqual(the_result, [Path("a"), date(2024, 1, 15)])
        self.assertEqual(len(the_result), 2)

    def test_name_path(self):
        the_result = shop_clash.Path([Path("a"), date(2024, 1, 15)])
        self.assertEqual(the_result, [Path("a"), date(2024, 1, 15)])
        self.assertEqual(len(the_result), 2)

    def test_name_date(self):
        the_result = shop_clash.date([Path("a"), date(2024, 1, 15)])
        self.assertEqual(the_result, [Path("a"), date(2024, 1, 15)])
        self.assertEqual(len(the_result), 2)

    def test_name_pytest(self):
        the_result = pytest([Path("a"), date(2024, 1, 15)])
        self.assertEqual(the_result, [Path("a"), date(2024, 1, 15)])
        self.assertEqual(len(the_result), 2)

    def test_name_test_connection(self):
        the_result = shop_clash.test_connection([Path("a"), date(2024, 1, 15)])
        self.assertEqual(the_result, [Path("a"), date(2024, 1, 15)])
        self.assertEqual(len(the_result), 2)

    def test_name_result(self):
        the_result = result([Path("a"), date(2024, 1, 15)])
        self.assertEqual(the_result, [Path("a"), date(2024, 1, 15)])
        self.assertEqual(len(the_result), 2)

    def test_name_größe(self):
        the_result = größe([Path("a"), date(2024, 1, 15)])
        self.assertEqual(the_result, [Path("a"), date(2024, 1, 15)])
        self.assertEqual(len(the_result), 2)

    def test_name_setup_module(self):
        the_result = shop_clash.setup_module([Path("a"), date(2024, 1, 15)])
        self.assertEqual(the_result, [Path("a"), date(2024, 1, 15)])
        self.assertEqual(len(the_result), 2)


class TestCard(FreshStateTestCase):
    def test_card(self):
        self.assertEqual(shop_clash.TestCard(1).value, 1)


class TestSetting(FreshStateTestCase):
    def test_setting_quoted(self):
        self.assertEqual(setting("PRINTER_QUOTED"), "a # b")

    def test_setting_plain(self):
        self.assertEqual(setting("PRINTER_PLAIN"), "c")

    def test_setting_last_wins(self):
        self.assertEqual(setting("PRINTER_LAST"), r"C:\new c")

    def test_setting_two_lines(self):
        self.assertEqual(setting("PRINTER_LINES"), 'one\tx"\nPRINTER_PLAIN=two')

    def test_setting_literal(self):
        self.assertEqual(setting("PRINTER_LITERAL"), r"${PRINTER_PLAIN}\n")

    def test_setting_from_setup(self):
        self.assertEqual(setting("PRINTER_SETUP"), "done")
