"""Everything about a run that a test could assert, and whether a mutant changes any of it."""

from __future__ import annotations

import copy
from typing import Any

from . import cover, literals
from .encode import encode, encode_fields, field
from .run import Attempt, Runner, Watcher
from .world import http
from .world.pins import Json, pins

_MUTABLE = ("list", "dict", "set", "object", "record", "tuple")
_LOOKING_STEPS = 5000
# Among the watched keys, this says that the order of a sequence is not asserted.
ANY_ORDER = "any order"


def _inputs(attempt: Attempt, receiver: Any, args: list[Any]) -> list[Json]:
    """The receiver's fields and the arguments that a call could change, as effects."""
    call, effects = attempt.case["call"], []
    if "on" in call:
        shown = encode_fields(receiver)
        for part in shown.get("fields", []) if shown["k"] == "instance" else [field("", "", shown)]:
            path = [{"by": part["by"], "name": part["name"]}] if part["by"] else []
            effects.append(
                {"key": "self." + part["name"], "of": "receiver", "path": path, "value": part["value"]}
            )
    for i, (spec, value) in enumerate(zip(call.get("args", ()), args)):
        if spec["value"]["k"] in _MUTABLE:
            effects.append(
                {"key": "arg." + spec["name"], "of": "argument", "index": i, "value": encode(value)}
            )
    return effects


class Observer(Watcher):
    def __init__(self, runner: Runner, with_before: bool = True) -> None:
        self._runner = runner
        self._with_before = with_before
        self._before: dict[tuple[str, int], Json] = {}
        self._seen: Json = {}

    def _look(self, look: Any) -> Any:
        """Runs look without counting the steps that looking takes."""
        left, stopped = cover.steps_left(), cover.stopped
        cover.allow(_LOOKING_STEPS)
        try:
            return look()
        finally:
            cover.resume(left, stopped)

    def before(self, attempt: Attempt) -> None:
        def look() -> None:
            inputs = (attempt.receiver, attempt.args)
            if attempt.receiver is not None:
                try:
                    # Reading a property may fill a cache, which the test would not have done.
                    inputs = copy.deepcopy(inputs)
                except Exception:
                    return
            self._before = {(e["key"], e.get("index", 0)): e["value"] for e in _inputs(attempt, *inputs)}

        self._before = {}
        if self._with_before:
            self._look(look)

    def after(self, attempt: Attempt) -> None:
        if not cover.stopped:
            self._look(lambda: self._after(attempt))

    def _after(self, attempt: Attempt) -> None:
        out, err, raw = self._runner.streams.read()
        warned = [literals.ref_of(category) for category in self._runner.streams.warned]
        seen: Json = {"consume": attempt.consume, "awaited": attempt.awaited, "raw_output": raw}
        seen["warns"] = [ref for ref in warned if ref]
        if attempt.error is None:
            is_new = attempt.case["call"]["form"] == "constructor"
            seen["result"] = encode_fields(attempt.result) if is_new else encode(attempt.result)
            inputs = [attempt.receiver, *attempt.args]
            same = next((i - 1 for i, x in enumerate(inputs) if x is attempt.result), None)
            if same is not None and seen["result"]["k"] == "instance":
                seen["same"] = same
        else:
            seen["error"], seen["message"] = _exception(attempt.error)
        effects = _inputs(attempt, attempt.receiver, attempt.args)
        for effect in effects:
            effect["changed"] = effect["value"] != self._before.get((effect["key"], effect.get("index", 0)))
        for name, value in (("stdout", out), ("stderr", err), ("requests", http.requests)):
            effects.append({"key": name, "of": name, "value": encode(value), "changed": bool(value)})
        active, pins.active = pins.active, False
        for name, content in self._runner.folder.changes().items():
            left = encode(literals.from_scalar(content))
            effects.append(
                {"key": "file." + name, "of": "file", "name": name, "value": left, "changed": True}
            )
        pins.active = active
        self._seen = {**seen, "effects": effects}

    def finish(self, attempt: Attempt, report: Json) -> None:
        report.update(self._seen, after=[encode(value) for value in attempt.after], chance=pins.chance)
        if attempt.error is not None and not (attempt.deliberate and _is_own_text(attempt.error)):
            # The interpreter's own messages change from one version to the next.
            report["message"] = None


def _is_own_text(error: BaseException) -> bool:
    tb = error.__traceback__
    while tb is not None and tb.tb_next is not None:
        tb = tb.tb_next
    return (
        tb is not None and pins.is_ours(tb.tb_frame.f_code.co_filename) and not isinstance(error, SystemExit)
    )


def _exception(error: BaseException) -> tuple[Json, Json | None]:
    shown = encode_fields(error)
    if isinstance(error, SystemExit):
        shown["fields"] = [field("attr", "code", encode(error.code))]
    shown["ref"] = next(filter(None, map(literals.ref_of, type(error).__mro__)))
    try:
        return shown, encode(str(error)) if str(error) else None
    except Exception:
        return shown, None


def _in_any_order(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _in_any_order(part) for name, part in value.items()}
    return sorted(map(_in_any_order, value), key=repr) if isinstance(value, list) else value


def _normal(value: Any) -> Any:
    """A value as a test's == sees it: 1 equals 1.0, the last digits are noise, and keys have no order."""
    if isinstance(value, list):
        return [_normal(part) for part in value]
    if not isinstance(value, dict):
        return value
    kind = value.get("k")
    if kind == "float":
        return float(f"{float(value['v']):.9g}") if value["v"] != "nan" else "nan"
    if kind == "int":
        return int(value["v"])
    if kind == "decimal":
        return str(literals.from_scalar(value).normalize())
    if kind == "dict":
        return sorted(
            zip(map(repr, value.get("keys", ())), _normal(value.get("items", []))), key=lambda pair: pair[0]
        )
    return {name: _normal(part) for name, part in value.items()}


def asserted(report: Json, keys: set[str]) -> Any:
    """What a test of this run compares, given the effects that it looks at."""
    error = report.get("error")
    effects = [(e["key"], e["value"]) for e in report.get("effects", ()) if e["key"] in keys]
    parts = [report.get("result"), report.get("same"), error, report.get("after"), [list(e) for e in effects]]
    return [
        report["status"] in ("returned", "raised", "crashed", "misused"),
        *(_in_any_order(p) if ANY_ORDER in keys else p for p in _normal(parts)),
    ]


def differs(original: Json, expected: Any, mutated: Json, keys: set[str]) -> bool:
    if asserted(mutated, keys) != expected:
        return True
    if original.get("message") is not None and original["message"] != mutated.get("message"):
        return True
    return any(warning not in mutated.get("warns", ()) for warning in original.get("warns", ()))
