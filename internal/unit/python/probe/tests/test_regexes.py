"""Python's regular expressions in RE2 syntax."""

import re

import pytest
from testwright_probe.regexes import is_exact, to_re2


@pytest.mark.parametrize(
    ("pattern", "flags", "want"),
    [
        (r"^(?P<id>\d{2,4})-x$", 0, r"\A(?:[\d]{2,4})\-x\n?\z"),
        (r"a\Z", 0, r"a\z"),
        (r"^a$", re.MULTILINE, "(?m:^)a(?m:$)"),
        (r"a.+?", re.DOTALL | re.IGNORECASE, "(?i)a(?s:.)+?"),
        (r"(?i:a)b", 0, "(?i:a)b"),
        ("a b  # comment", re.VERBOSE, "ab"),
        (r"[^\s\]:]", 0, r"[^[:space:]\]\:]"),
        (r"(?:ab|c){,3}", 0, "(?:(?:ab|c)){0,3}"),
        ("é\n", 0, r"\x{e9}\n"),
        (b"\xff+", 0, r"\x{ff}+"),
    ],
)
def test_exact_translations(pattern, flags, want):
    assert to_re2(pattern, flags) == want
    assert is_exact(pattern, flags)


@pytest.mark.parametrize(
    ("pattern", "want"),
    [
        (r"(a+)b\1", "(?:a+)b(?:a+)"),
        (r"(?<!x)a(?!y)", "a"),
        (r"a(?=bc)", "a(?:bc)"),
        (r"(?=.*x)a", "a"),
        (r"a{2,5000}", "a{2,}"),
        (r"(a)?(?(1)b|c)", "(?:a)?(?:b|c)"),
    ],
)
def test_approximations_say_so(pattern, want):
    assert to_re2(pattern, 0) == want
    assert not is_exact(pattern, 0)


@pytest.mark.parametrize("pattern", ["(", "a{2000}", "(a{100}){100}"])
def test_what_python_or_re2_rejects_gives_none(pattern):
    assert to_re2(pattern, 0) is None
    assert not is_exact(pattern, 0)
