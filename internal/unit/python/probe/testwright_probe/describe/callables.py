"""The Callable JSON for one function."""

from __future__ import annotations

import ast
from typing import Any

from ..literals import Json
from . import syntax
from .constants import Constants
from .evidence import Evidence, default_of
from .objects import closure, layers
from .shapes import ANY, of
from .slots import Slot
from .sources import Function, Parameter

_COROUTINE = 0x80  # The flag on the code of an `async def` that does not yield.
_VARIADIC = ("rest", "keyword_rest")
_BY_NAME = ("keyword", "keyword_rest")
_ORDER = ("positional", "either", "rest", *_BY_NAME)


class Callables:
    """Describes functions, working out each parameter once."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.usage = evidence.usage
        self.project = evidence.usage.project
        self.constants = Constants(evidence.usage)
        self._params: dict[Slot, Json] = {}
        self._constants: dict[tuple[Function, ...], tuple[list[Json], list[str]]] = {}

    def describe(
        self, function: Function, name: str, ref: Json, form: str, *, obj: object = None, brief: bool = False
    ) -> Json:
        """Describe a function that callers reach as `obj`. A `brief` one only helps to set a test up."""
        summary = self.usage.read(function)
        outer = next(layers(obj), None) or function.live
        slots = self._signature(function, obj)
        own = slots == list(summary.slots.values())
        count, slots = len(slots), _public(slots)
        result: Json = {"name": name, "ref": ref, "form": form, "params": [self._param(one) for one in slots]}
        if len(slots) < count:
            result["partial"] = True
        awaited = isinstance(function.node, ast.AsyncFunctionDef) and not summary.yields
        # An asynchronous context manager is entered by `async with`, not awaited.
        awaited = awaited or bool(outer is not None and outer.__code__.co_flags & _COROUTINE)
        if awaited and not name.endswith(".__aenter__"):
            result["async"] = True
        if function.node is not None and function.source is self.project.home:
            result.update(line=syntax.first_line(function.node), end_line=function.node.end_lineno)
        if form == "setter" or (form in ("method", "getter") and self.usage.changes(function)):
            result["changes"] = True
        calls = list(self.evidence.examples.calls.get(function, {}).values()) if own else []
        hidden = set(summary.slots) - {one.name for one in slots}
        calls = [
            one
            for one in calls
            if ("on" in one) == (form == "method")
            and hidden.isdisjoint(arg["name"] for arg in one.get("args", ()))
        ]
        result["examples"] = [{**one, "fn": ref, "form": form} for one in calls[: 8 if brief else None]]
        bodies = self._bodies(function, form)
        if bodies not in self._constants:
            self._constants[bodies] = ([], [])
            with self.project.tolerant():
                self._constants[bodies] = self.constants.of(list(bodies))
        constants, patterns = self._constants[bodies]
        result.update(constants=constants[: 30 if brief else None], patterns=patterns[: 8 if brief else None])
        if not brief:
            result["returned"] = self._returned(summary.returned, name, ref)
        return {key: value for key, value in result.items() if value}

    def _bodies(self, function: Function, form: str) -> tuple[Function, ...]:
        """List the functions that a call runs directly."""
        owner = function.owner
        if form != "constructor" or owner is None:
            return (function,)
        parts = [self.project.method(owner, name) for name in syntax.INITIALIZERS]
        home = self.project.home
        node = home.classes.get(owner.__qualname__) if function.source is home else None
        for one in node.body if node else ():
            if isinstance(one, syntax.DEFS) and syntax.form_of(one) == "constructor":
                parts.append(self.project.define(home, one, None, owner))
        return tuple(dict.fromkeys(one for one in [function, *parts] if one))

    def _signature(self, function: Function, obj: object, depth: int = 0) -> list[Slot]:
        """List the slots of the parameters that a caller really has to fill."""
        summary = self.usage.read(function)
        slots = list(summary.slots.values())
        if summary.forward is not None and depth < 3:
            callee, before, keywords = summary.forward
            fixed = [one for one in slots if _parameter(one).passing in ("positional", "either")]
            taken = {*keywords, *summary.slots}
            theirs = self._signature(callee, None, depth + 1)
            theirs = [
                one
                for i, one in enumerate(theirs)
                if _parameter(one).passing in _VARIADIC or (i >= before and one.name not in taken)
                if "" in keywords or _parameter(one).passing in ("positional", "either", "rest")
            ]
            named = [one for one in slots if _parameter(one).passing == "keyword"]
            merged = sorted(fixed + theirs + named, key=lambda one: _ORDER.index(_parameter(one).passing))
            required = not any(_parameter(one).optional for one in fixed)
            if required and callee is not function and merged[: len(fixed)] == fixed:
                slots = merged
        return self._through_wrappers(function, obj, slots)

    def _through_wrappers(self, function: Function, obj: object, slots: list[Slot]) -> list[Slot]:
        """Allow for decorators of ours that supply arguments themselves, or take others."""
        for live in layers(obj):
            if live is function.live or not self.project.is_ours(live.__globals__.get("__name__")):
                break
            wrapper = self.project.exactly(live)
            if wrapper is None or wrapper.node is None:
                break
            own = list(self.usage.read(wrapper).slots.values())[1 if function.receiver else 0 :]
            if not any(one.passing in _VARIADIC for one in wrapper.parameters):
                return slots if [one.name for one in own] == [one.name for one in slots] else own
            leading = sum(one.passing in ("positional", "either") for one in wrapper.parameters)
            supplied, keywords = _supplied(wrapper.node, closure(live))
            slots = [one for one in slots[max(0, supplied - leading) :] if one.name not in keywords]
        return slots

    def _param(self, slot: Slot) -> Json:
        found = self._params.get(slot)
        if found is None:
            parameter = _parameter(slot)
            shape, declared = of("dict") if parameter.passing == "keyword_rest" else ANY, False
            with self.project.tolerant():
                shape, declared = self.evidence.type_of(slot)
            found = {
                "name": parameter.name,
                "passing": parameter.passing,
                "optional": parameter.optional,
                "default": default_of(parameter),
                "type": shape,
                "declared": declared,
            }
            found = self._params[slot] = {key: value for key, value in found.items() if value}
        return found

    def _returned(self, returned: list[Slot], name: str, ref: Json) -> Json | None:
        inner = next((one.inner for one in returned if one.inner is not None), None)
        if inner is None:
            return None
        result: Json = {
            "name": name + ".__call__",
            "ref": {"module": ref["module"], "name": ref["name"] + ".__call__"},
            "form": "method",
            "params": [self._param(one) for one in inner.slots.values()],
            "line": syntax.first_line(inner.node),
            "end_line": inner.node.end_lineno,
            "changes": True,
        }
        if isinstance(inner.node, ast.AsyncFunctionDef):
            result["async"] = not any(isinstance(one, ast.Yield) for one in ast.walk(inner.node))
        return result


def _parameter(slot: Slot) -> Parameter:
    assert slot.param is not None
    return slot.param[1]


def _public(slots: list[Slot]) -> list[Slot]:
    """Leave out the last optional parameters if their names mark them as internal."""
    kept: list[Slot] = []
    for slot in reversed(slots):
        one = _parameter(slot)
        last = one.passing == "keyword" or all(_parameter(later).passing in _BY_NAME for later in kept)
        # No caller spells the name of *_args or **_options, so its underscore hides nothing.
        internal = one.name.startswith("_") and not one.name.startswith("__") and one.passing not in _VARIADIC
        if not (last and one.optional and internal):
            kept.append(slot)
    return kept[::-1]


def _supplied(wrapper: ast.AST, free: dict[str, Any]) -> tuple[int, list[str]]:
    """Return how many arguments a wrapper passes before *args, and the keywords that it adds."""
    for node in ast.walk(wrapper):
        wrapped = isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in free
        if wrapped and isinstance(node, ast.Call) and node.args and isinstance(node.args[-1], ast.Starred):
            return len(node.args) - 1, [one.arg for one in node.keywords if one.arg]
    return 0, []
