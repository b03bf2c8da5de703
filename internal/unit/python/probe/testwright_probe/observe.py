"""Everything about a run that a test could assert, and whether a mutant changes any of it."""

from __future__ import annotations

import copy
import pickle
from typing import Any

from . import cover, literals
from .encode import encode, encode_fields, field, has_own_text
from .run import Attempt, Runner, Watcher
from .world import environment, http
from .world.pins import Json, pins

_MUTABLE = ("list", "dict", "set", "object", "record", "tuple")
_LOOKING_STEPS = 5000
# Among the watched keys, this says that the order of a sequence is not asserted.
ANY_ORDER = "any order"


def _parts(shown: Json, effect: Json) -> list[Json]:
    """An input as effects: an object by its fields, as the test knows its class already."""
    if shown["k"] != "instance":
        return [{**effect, "value": shown}]
    effects = []
    for part in shown.get("fields", ()):
        step = {name: detail for name, detail in part.items() if name != "value"}
        key = f"{effect['key']}.{part.get('name') or part['key']['v']}"
        effects.append({**effect, "key": key, "path": [step], "value": part["value"]})
    return effects


def _inputs(attempt: Attempt, receiver: Any, args: list[Any]) -> list[Json]:
    """The receiver's fields and the arguments that a call could change, as effects."""
    call, effects = attempt.case["call"], []
    if "on" in call:
        effects += _parts(encode_fields(receiver), {"key": "self", "of": "receiver"})
    for i, (spec, value) in enumerate(zip(call.get("args", ()), args)):
        if spec["value"]["k"] in _MUTABLE:
            effects += _parts(encode(value), {"key": "arg." + spec["name"], "of": "argument", "index": i})
    return effects


def _says_nothing(text: Json) -> bool:
    return text["k"] == "varies" and not any(end["v"].strip() for end in text["items"])


def _fingerprint(attempt: Attempt, more: object) -> bytes | None:
    error = None if attempt.error is None else (type(attempt.error), attempt.error.args, vars(attempt.error))
    try:
        return pickle.dumps((attempt.result, attempt.receiver, attempt.args, error, more))
    except (Exception, cover.Stop):
        return None


class Observer(Watcher):
    def __init__(self, runner: Runner, for_mutants: bool = False) -> None:
        self._runner = runner
        self._for_mutants = for_mutants
        # Most runs of a mutant leave exactly what the original did, which a fingerprint shows far
        # sooner than a description. With the original's set, such a run is not described.
        self.original: bytes | None = None
        self.fingerprint: bytes | None = None
        self.is_mutant = False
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

    def _outside(self, marks: set[int]) -> list[Json]:
        """The variables of modules and of the environment that the run has changed so far."""
        changed = [("state", self._runner.state.changes(marks)), ("env", environment.written)]
        return [
            {"key": f"{of}.{name}", "of": of, "name": name, "value": encode(value)}
            for of, values in changed
            for name, value in sorted(values.items())
        ]

    def before(self, attempt: Attempt) -> None:
        def look() -> None:
            self._before = {(e["key"], 0): e["value"] for e in self._outside(attempt.around)}
            inputs = (attempt.receiver, attempt.args)
            if attempt.receiver is not None:
                try:
                    # Reading a property may fill a cache, which the test would not have done.
                    inputs = copy.deepcopy(inputs)
                except Exception:
                    return
            self._before.update(
                {(e["key"], e.get("index", 0)): e["value"] for e in _inputs(attempt, *inputs)}
            )

        self._before = {}
        if not self.is_mutant:
            self._look(look)

    def after(self, attempt: Attempt) -> None:
        self.fingerprint = None
        if not cover.stopped:
            self._look(lambda: self._after(attempt))

    def _after(self, attempt: Attempt) -> None:
        out, err, raw = self._runner.streams.read()
        logged, outside = self._runner.streams.logged(), self._outside(attempt.hits | attempt.around)
        warned = [literals.ref_of(category) for category in self._runner.streams.warned]
        if self._for_mutants and not pins.used and "after" not in attempt.case:
            self.fingerprint = _fingerprint(attempt, (out, err, logged, outside, warned))
            if self.fingerprint is not None and self.fingerprint == self.original:
                return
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
        effects = outside + _inputs(attempt, attempt.receiver, attempt.args)
        for effect in effects:
            effect["changed"] = effect["value"] != self._before.get((effect["key"], effect.get("index", 0)))
        # Outside a test runner, records and warnings go to stderr: that it stays empty is then no fact.
        errors = err if err or (logged == [] and not warned) else None
        for name, value in (
            ("stdout", out),
            ("stderr", errors),
            ("logs", logged),
            ("requests", http.requests),
        ):
            shown = encode(value)
            if value is not None and not _says_nothing(shown):
                effects.append({"key": name, "of": name, "value": shown, "changed": bool(value)})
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
        if attempt.error is not None and not _has_message(attempt):
            # The interpreter's own messages change from one version to the next.
            report["message"] = None


def _has_message(attempt: Attempt) -> bool:
    error = attempt.error
    return (
        error is not None and attempt.deliberate and has_own_text(error) and not isinstance(error, SystemExit)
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
