"""Python's regular expressions in RE2 syntax, from which Go makes matching strings."""

from __future__ import annotations

import re
import sys
import warnings
from functools import lru_cache
from importlib import import_module
from typing import Any

_MAX_REPEAT = 1000  # RE2's limit, which also holds for the product of nested counts.
_MAX_LENGTH = 20_000
_NOTHING = r"[^\x00-\x{10ffff}]"
_CATEGORIES = {
    "CATEGORY_DIGIT": r"\d",
    "CATEGORY_NOT_DIGIT": r"\D",
    "CATEGORY_WORD": r"\w",
    "CATEGORY_NOT_WORD": r"\W",
    # RE2's own \s lacks the vertical tab.
    "CATEGORY_SPACE": "[:space:]",
    "CATEGORY_NOT_SPACE": "[:^space:]",
}


def to_re2(pattern: str | bytes, flags: int = 0) -> str | None:
    """Return the pattern in RE2 syntax, or None if Python rejects it or it is too large.

    A bytes pattern matches text with one code point for each byte.
    """
    return _translate(pattern, int(flags))[0]


def is_exact(pattern: str | bytes, flags: int = 0) -> bool:
    r"""Report whether to_re2 kept the meaning, given that \d, \w, \s and \b are ASCII.

    It means that the same strings match. A `$` takes in the final newline that Python's only
    looks at, so a match may end one character later.
    """
    return _translate(pattern, int(flags))[1]


@lru_cache(maxsize=1024)
def _translate(pattern: str | bytes, flags: int) -> tuple[str | None, bool]:
    parser = import_module("re._parser" if sys.version_info >= (3, 11) else "sre_parse")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            parsed = parser.parse(pattern, flags & ~re.DEBUG)
        writer = _Writer(int(parser.MAXREPEAT))
        text = writer.sequence(parsed, parsed.state.flags, _MAX_REPEAT, last=True)
    except (re.error, ValueError, OverflowError, RecursionError, TypeError, KeyError):
        return None, False
    if parsed.state.flags & re.IGNORECASE:
        text = "(?i)" + text
    return (text, writer.exact) if len(text) <= _MAX_LENGTH else (None, False)


def _char(code: int) -> str:
    if 0x20 <= code < 0x7F:
        char = chr(code)
        return "\\" + char if char in r"\.+*?()|[]{}^$-" else char
    return {9: r"\t", 10: r"\n", 13: r"\r"}.get(code) or f"\\x{{{code:x}}}"


class _Writer:
    """Spells one parsed pattern.

    `room` is the repeat count that RE2 still allows at this depth, and `last` says that nothing
    can follow in the pattern.
    """

    def __init__(self, unbounded: int) -> None:
        self.exact = True
        self.unbounded = unbounded
        self.groups: dict[int, Any] = {}

    def sequence(self, nodes: Any, flags: int, room: int, *, last: bool) -> str:
        final = len(nodes) - 1
        text = "".join(
            self.node(str(op), arg, flags, room, last=last and i == final)
            for i, (op, arg) in enumerate(nodes)
        )
        if len(text) > _MAX_LENGTH:  # Nested back-references double it at each level.
            raise OverflowError
        return text

    def node(self, op: str, arg: Any, flags: int, room: int, *, last: bool) -> str:
        if op == "LITERAL":
            return _char(arg)
        if op == "NOT_LITERAL":
            return f"[^{_char(arg)}]"
        if op == "ANY":
            return "(?s:.)" if flags & re.DOTALL else "."
        if op == "IN":
            return _class(arg)
        if op == "AT":
            return self.anchor(str(arg), flags, last=last)
        if op == "BRANCH":
            return "(?:" + "|".join(self.sequence(one, flags, room, last=last) for one in arg[1]) + ")"
        if op == "SUBPATTERN":
            number, added, removed, body = arg
            self.groups[number] = body
            mode = "i" if added & re.IGNORECASE else "-i" if removed & re.IGNORECASE else ""
            return f"(?{mode}:{self.sequence(body, (flags | added) & ~removed, room, last=last)})"
        if op in ("MAX_REPEAT", "MIN_REPEAT", "POSSESSIVE_REPEAT"):
            self.exact &= op != "POSSESSIVE_REPEAT"
            return self.repeat(arg, flags, room, last=last) + ("?" if op == "MIN_REPEAT" else "")
        if op == "FAILURE":
            return _NOTHING
        self.exact = False
        if op == "ATOMIC_GROUP":
            return f"(?:{self.sequence(arg, flags, room, last=last)})"
        if op == "GROUPREF":
            return f"(?:{self.sequence(self.groups.get(arg, ()), flags, room, last=False)})"
        if op == "GROUPREF_EXISTS":
            arms = (self.sequence(arm or (), flags, room, last=last) for arm in arg[1:])
            return "(?:" + "|".join(arms) + ")"
        if op == "ASSERT" and arg[0] > 0 and last:
            # With nothing after it, the text that a look-ahead wants may as well be matched.
            return f"(?:{self.sequence(arg[1], flags, room, last=True)})"
        if op in ("ASSERT", "ASSERT_NOT"):
            return ""
        raise KeyError(op)

    def anchor(self, name: str, flags: int, *, last: bool) -> str:
        if name == "AT_BEGINNING":
            return "(?m:^)" if flags & re.MULTILINE else r"\A"
        if name == "AT_END":
            if flags & re.MULTILINE:
                return "(?m:$)"
            self.exact &= last
            return r"\n?\z"
        return {
            "AT_BEGINNING_STRING": r"\A",
            "AT_END_STRING": r"\z",
            "AT_BOUNDARY": r"\b",
            "AT_NON_BOUNDARY": r"\B",
        }[name]

    def repeat(self, arg: Any, flags: int, room: int, *, last: bool) -> str:
        low, high, nodes = arg
        if low > room:
            raise OverflowError
        if high != self.unbounded and high > room:
            high, self.exact = self.unbounded, False
        endless = high == self.unbounded
        body = self.sequence(nodes, flags, room // max(low if endless else high, 1), last=last and high == 1)
        whole = len(nodes) == 1 and str(nodes[0][0]) in ("LITERAL", "NOT_LITERAL", "ANY", "IN", "SUBPATTERN")
        if not whole:
            body = f"(?:{body})"
        if endless:
            return body + {0: "*", 1: "+"}.get(low, f"{{{low},}}")
        if (low, high) == (0, 1):
            return body + "?"
        return body + (f"{{{low}}}" if low == high else f"{{{low},{high}}}")


def _class(members: Any) -> str:
    parts = []
    for op, arg in members:
        name = str(op)
        if name == "NEGATE":
            parts.append("^")
        elif name == "RANGE":
            parts.append(f"{_char(arg[0])}-{_char(arg[1])}")
        elif name == "CATEGORY":
            parts.append(_CATEGORIES[str(arg)])
        else:
            parts.append(r"\:" if arg == ord(":") else _char(arg))
    return "[" + "".join(parts) + "]"
