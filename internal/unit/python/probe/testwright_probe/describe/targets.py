"""Matches the definitions in the source with what the import really made of them."""

from __future__ import annotations

from enum import Enum
from types import FunctionType
from typing import Any

from ..literals import Json
from . import syntax
from .classes import Classes, member_ref
from .objects import MISSING, definer, inherits, is_a, is_class, is_descriptor, is_getter, layers, peek
from .sources import Function, Project
from .syntax import Definition

# Their decorators turn a function into something that a test does not call.
_FRAMEWORKS = ("click", "typer", "_pytest")


class Target:
    """A definition that is alive: `obj` is what its name holds, and `cls` the class that callers use."""

    def __init__(self, definition: Definition, function: Function, obj: object, cls: type | None) -> None:
        self.definition = definition
        self.function = function
        self.obj = obj
        self.cls = cls


def find(project: Project) -> list[Target]:
    """List the targets in source order, without those that the import skipped or replaced."""
    found: dict[str, Target] = {}
    for definition in syntax.definitions(project.home.tree):
        owner, via = (_walk(project.module, path) for path in (definition.owner, definition.via))
        if definition.owner and not (is_class(owner) and is_class(via)):
            continue
        holder = owner if definition.owner else None
        obj = peek(owner, _mangled(definition))
        live = next((one for one in layers(obj) if _is_from(one, definition, project)), None)
        if live is None and definition.form != "constructor":
            # Behind a decorator that hides the function, only the source can be trusted.
            usable = obj is not MISSING and (callable(obj) or is_descriptor(obj)) and not is_class(obj)
            hidden = syntax.decorators(definition.node) and project.function(obj) is None
            if not (usable and hidden) or type(obj) is type(len):
                continue
        if live is None and holder is not None and vars(holder).get("__module__") != project.home.name:
            continue
        if type(obj).__module__.split(".")[0] not in _FRAMEWORKS:
            function = project.define(project.home, definition.node, live, holder)
            found.pop(definition.name, None)
            found[definition.name] = Target(definition, function, obj, via if holder else None)
    return list(found.values())


def _walk(obj: Any, path: str) -> Any:
    for name in filter(None, path.split(".")):
        obj = peek(obj, name)
    return obj


def _mangled(definition: Definition) -> str:
    name = definition.member
    if definition.owner and name.startswith("__") and not name.endswith("__"):
        return "_" + definition.owner.split(".")[-1].lstrip("_") + name
    return name


def _is_from(live: FunctionType, definition: Definition, project: Project) -> bool:
    code = live.__code__
    same = code.co_name == getattr(definition.node, "name", "<lambda>")
    at_home = live.__globals__ is project.home.namespace
    return same and at_home and code.co_firstlineno == syntax.first_line(definition.node)


def describe(target: Target, classes: Classes) -> Json | None:
    """Return the target's Callable, or None if no call can reach it."""
    definition, cls = target.definition, target.cls
    if cls is None:
        ref = {"module": classes.project.home.name, "name": definition.member}
        result = classes.callables.describe(target.function, definition.name, ref, "function", obj=target.obj)
    elif definition.form == "constructor":
        start = [definer(cls, name) for name in ("__init__", "__new__")]
        heirs = (
            one
            for one in classes.family(cls)
            if [definer(one, name) for name in ("__init__", "__new__")] == start
        )
        made = next(heirs, None)
        described = classes.constructor(made, brief=False) if made and not inherits(made, Enum) else None
        if made is None or described is None:
            return None
        classes.constructed.append(made)
        result = described
    else:
        result = _member(target, cls, classes)
    result.update(name=definition.name, line=definition.line, end_line=definition.end_line)
    if definition.private:
        result["private"] = True
    return result


def _member(target: Target, cls: type, classes: Classes) -> Json:
    definition, function = target.definition, target.function
    form, name = definition.form, _mangled(definition)
    if form == "method" and is_getter(target.obj):
        form = "getter"
    elif form == "method" and (is_a(target.obj, staticmethod) or is_a(target.obj, classmethod)):
        form = "function"
    if form == "function" and function.on_class:
        cls = next((one for one in classes.family(cls) if peek(one, name) is target.obj), cls)
    obj = None if form == "setter" else target.obj
    result = classes.callables.describe(function, definition.name, member_ref(cls, name), form, obj=obj)
    if form != "function":
        result["receiver"] = classes.annotations.key(cls)
    return result
