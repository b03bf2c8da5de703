"""Turns the values and calls of a case into objects and real calls."""

from __future__ import annotations

import operator
import sys
from collections.abc import Awaitable, Callable
from types import SimpleNamespace
from typing import Any

from . import cover, literals
from .world import machine, shadow, waits

Json = dict[str, Any]

_COLLECTIONS: dict[str, Callable[[Any], Any]] = {
    "list": list,
    "tuple": tuple,
    "set": set,
    "frozenset": frozenset,
}
_BINARY = [
    "add",
    "sub",
    "mul",
    "matmul",
    "truediv",
    "floordiv",
    "mod",
    "pow",
    "lshift",
    "rshift",
    "and",
    "or",
    "xor",
]


def _reflected(function: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return lambda receiver, other: function(other, receiver)


def _operators() -> dict[str, Callable[..., Any]]:
    """Operators are used as their callers use them, with the fallbacks and checks that this brings."""
    table: dict[str, Callable[..., Any]] = {}
    for name in [
        "lt",
        "le",
        "eq",
        "ne",
        "gt",
        "ge",
        "neg",
        "pos",
        "invert",
        "abs",
        "getitem",
        "setitem",
        "delitem",
        "contains",
        "index",
    ]:
        table[name] = getattr(operator, name)
    for name in _BINARY:
        table[name] = getattr(operator, f"__{name}__")
        table["i" + name] = getattr(operator, "i" + name)
        table["r" + name] = _reflected(table[name])
    for builtin in (
        len,
        bool,
        str,
        repr,
        int,
        float,
        bytes,
        format,
        round,
        iter,
        reversed,
        next,
        divmod,
    ):
        table[builtin.__name__] = builtin
    table["hash"] = machine.hashed
    table["enter"] = table["aenter"] = table["aiter"] = lambda receiver: receiver
    return {f"__{name}__": function for name, function in table.items()}


_OPERATORS = _operators()


def _stand_in(arity: str, results: list[Json], build: Callable[[Json], Any]) -> Callable[..., Any]:
    def function(*args: Any, **named: Any) -> Any:
        if arity and (named or len(args) != int(arity)):
            raise TypeError(f"the stand-in takes {arity} arguments")
        return build(results[0]) if results else args[0]

    return function


class Builder:
    """Builds for one run. The traced builder overrides the hooks, to carry terms along."""

    _loop: Any = None

    def value(self, spec: Json) -> Any:
        kind = spec["k"]
        if kind in _COLLECTIONS:
            items = [self.value(item) for item in spec.get("items", ())]
            return self.collected(spec, _COLLECTIONS[kind](map(self.plain, items)), [], items)
        if kind in ("dict", "record"):
            keys = [self.value(key) for key in spec.get("keys", ())]
            items = [self.value(item) for item in spec.get("items", ())]
            table = dict(zip(map(self.plain, keys), map(self.plain, items)))
            return self.collected(spec, table if kind == "dict" else SimpleNamespace(**table), keys, items)
        if kind == "object":
            made = self.perform(spec["call"])
            for call in spec.get("then", ()):
                self.perform(call, made)
            return self.numbered(spec, made)
        if kind == "named":
            return literals.resolve(spec["ref"])
        if kind == "func":
            return _stand_in(spec.get("v", ""), spec.get("items", []), shadow.handed)
        return self.numbered(spec, literals.from_scalar(spec))

    def perform(self, call: Json, receiver: Any = None) -> Any:
        if "on" in call:
            receiver = self.value(call["on"])
        return self.invoke(call, receiver, [self.value(arg["value"]) for arg in call.get("args", ())])

    def invoke(self, call: Json, receiver: Any, values: list[Any]) -> Any:
        specs = call.get("args", ())
        args = [v for v, spec in zip(values, specs) if not spec.get("keyword")]
        named = {spec["name"]: v for v, spec in zip(values, specs) if spec.get("keyword")}
        form, member = call["form"], call["fn"]["name"].rpartition(".")[2]
        if form in ("function", "constructor"):
            function = literals.resolve(call["fn"])
        elif form != "method":
            function, args = getattr if form == "getter" else setattr, [receiver, member, *values]
        elif member in _OPERATORS:
            function, args, named = _OPERATORS[member], [receiver, *values], {}
        else:
            function = receiver if member == "__call__" else getattr(self.plain(receiver), member)
        result = self.apply(function, args, named)
        return self.wait(self.plain(result)) if call.get("async") else result

    def wait(self, awaitable: Awaitable[Any]) -> Any:
        if Builder._loop is None:
            import asyncio

            Builder._loop = asyncio.new_event_loop()
            asyncio.set_event_loop(Builder._loop)
            waits.watch_loop(Builder._loop)

        async def outcome() -> tuple[Any, BaseException | None]:
            try:
                return await awaitable, None
            except BaseException as error:  # SystemExit would leave the loop half stopped
                return None, error

        task = Builder._loop.create_task(outcome())
        try:
            result, error = Builder._loop.run_until_complete(task)
        except cover.Stop:
            # The loop was stopped from outside the task. Cancelling that shows where it was waiting.
            task.cancel()
            result, error = Builder._loop.run_until_complete(task)
        if error is not None:
            raise error
        return result

    def finish(self) -> None:
        """Cancels the tasks that the run left."""
        if Builder._loop is None:
            return
        asyncio = sys.modules["asyncio"]
        tasks = asyncio.all_tasks(Builder._loop)
        for task in tasks:
            task.cancel()
        if tasks:
            cover.allow(1000)
            Builder._loop.run_until_complete(asyncio.wait(tasks, timeout=0.1))

    def plain(self, x: Any) -> Any:
        return x

    def numbered(self, spec: Json, value: Any) -> Any:
        return value

    def collected(self, spec: Json, collection: Any, keys: list[Any], items: list[Any]) -> Any:
        return collection

    def apply(self, function: Any, args: list[Any], named: dict[str, Any]) -> Any:
        return function(*args, **named)
