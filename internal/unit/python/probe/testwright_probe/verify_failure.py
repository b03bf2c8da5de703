"""Turns the exception that failed a test, or its collection, into words and values."""

from __future__ import annotations

import ast
import os
from functools import lru_cache
from traceback import walk_tb
from types import FrameType
from typing import Any

from .verify_mirror import Mirror

# Its keys are message, expected, actual and blocked.
Failure = dict[str, str]

_MAX_TEXT = 2000

# The parameters of unittest's assertions that hold the actual and the expected value.
_SIDES = {
    "assertEqual": ("first", "second"),
    "assertAlmostEqual": ("first", "second"),
    "assertCountEqual": ("first", "second"),
    "assertIs": ("expr1", "expr2"),
}
_AGAINST_CONSTANT = {
    "assertIsNone": ("obj", None),
    "assertTrue": ("expr", True),
    "assertFalse": ("expr", False),
}
_RAISES = ("raises", "assertRaises", "assertRaisesRegex")


class Problem(Exception):
    """The file cannot be run at all."""

    def __init__(self, file: str, line: int, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.event: dict[str, Any] = {"file": file, "line": line, "message": message, "hint": hint}
        self.refused = False  # whether confinement may be the cause

    @staticmethod
    def of(error: BaseException, mirror: Mirror) -> Problem:
        """Place an error at the last line of the project that it came through."""
        # pytest wraps what an import raised.
        while type(error).__name__ in ("ConftestImportFailure", "CollectError") and error.__cause__:
            error = error.__cause__
        file, line, message = mirror.file, 0, summary(error)
        for frame, number in walk_tb(error.__traceback__):
            name = frame.f_code.co_filename
            ours = name.startswith((mirror.top, mirror.real_root + os.sep))
            if ours and "site-packages" not in name and not name.startswith(os.path.dirname(__file__)):
                file, line = name, number
        if isinstance(error, SyntaxError) and error.filename and os.path.exists(error.filename):
            file, line, message = error.filename, error.lineno or 0, f"{type(error).__name__}: {error.msg}"
        hint = ""
        if isinstance(error, ModuleNotFoundError):
            hint = "install it, or name the project's interpreter with --python"
        elif isinstance(error, ImportError) and error.path and not error.path.startswith(mirror.real_root):
            if file == mirror.file:
                hint = f"another module called {error.name} comes first; rename yours, or put it in a package"
        elif type(error).__name__ == "UsageError" and "unrecognized arguments" in message:
            options = message.partition("unrecognized arguments: ")[2].splitlines()[0]
            message = f"pytest does not know {options}, which the project's settings give it"
            hint = "install the plugin that adds it, or name the project's interpreter with --python"
        problem = Problem(file, line, f"the tests cannot be collected: {message}", hint)
        problem.refused = isinstance(error, PermissionError)
        return problem


def show(value: object, spell: Any = repr) -> str:
    try:
        text: str = spell(value)
    except Exception:
        return f"<{type(value).__name__}>"
    return text if len(text) <= _MAX_TEXT else text[:_MAX_TEXT] + "..."


def summary(error: BaseException) -> str:
    text = show(error, str)
    return f"{type(error).__name__}: {text}" if text else type(error).__name__


def explain(error: BaseException, mirror: Mirror, compared: tuple[str, str] | None = None) -> Failure:
    """Describe a test's failure. compared is the actual and the expected side of a failed assert statement."""
    frames = list(walk_tb(error.__traceback__))
    own = [i for i, (frame, _) in enumerate(frames) if frame.f_code.co_filename == mirror.file]
    failure = {"message": summary(error)}
    if not own:
        return failure
    frame, line = frames[own[-1]]
    below = [frame for frame, _ in frames[own[-1] + 1 :]]
    expected = _expectation(mirror.text, frame, line)
    by_runner = all(f.f_globals.get("__name__", "").startswith(("_pytest.", "unittest.")) for f in below)
    if not by_runner or not (isinstance(error, AssertionError) or type(error).__name__ == "Failed"):
        return {**failure, "expected": expected, "actual": "raises " + summary(error)}
    sides = _unittest_sides(below[0]) if below else compared
    if sides:
        return {**failure, "actual": sides[0], "expected": sides[1]}
    if below and expected.startswith("raises "):
        raised = error.__context__  # it is there when only the message did not match
        return {
            **failure,
            "expected": expected,
            "actual": f"raises {summary(raised)}" if raised else "did not raise",
        }
    return failure


def _unittest_sides(frame: FrameType) -> tuple[str, str] | None:
    name, values = frame.f_code.co_name, frame.f_locals
    if name in _SIDES:
        return show(values.get(_SIDES[name][0])), show(values.get(_SIDES[name][1]))
    if name in _AGAINST_CONSTANT:
        parameter, constant = _AGAINST_CONSTANT[name]
        return show(values.get(parameter)), show(constant)
    return None


@lru_cache(maxsize=1)
def _statements(text: str) -> list[ast.stmt]:
    return [node for node in ast.walk(ast.parse(text.encode())) if isinstance(node, ast.stmt)]


def _expectation(text: str, frame: FrameType, line: int) -> str:
    """What the statement at line was about to check, read from the source since it never got that far."""
    for node in _statements(text):
        if not node.lineno <= line <= (node.end_lineno or 0):
            continue
        if isinstance(node, ast.With):
            for call in (item.context_expr for item in node.items):
                if isinstance(call, ast.Call) and _callee(call) in _RAISES and call.args:
                    patterns = call.args[1:2] + [k.value for k in call.keywords if k.arg == "match"]
                    return " matching ".join(
                        ["raises " + _value(call.args[0], frame), *(_value(p, frame) for p in patterns)]
                    )
        elif isinstance(node, ast.Assert) and isinstance(node.test, ast.Compare):
            if isinstance(node.test.ops[0], (ast.Eq, ast.Is)):
                return _value(node.test.comparators[0], frame)
        elif isinstance(node, ast.Expr):
            call = node.value
            if isinstance(call, ast.Call) and _callee(call) in _SIDES and len(call.args) > 1:
                return _value(call.args[1], frame)
    return ""


def _callee(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", None) or getattr(call.func, "id", ""))


def _value(node: ast.expr, frame: FrameType) -> str:
    if isinstance(node, ast.Name) and node.id in frame.f_locals:
        value = frame.f_locals[node.id]
        return value.__name__ if isinstance(value, type) else show(value)
    return show(node, ast.unparse)
