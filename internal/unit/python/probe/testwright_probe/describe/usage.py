"""What each of the package's functions does with its values, worked out on demand."""

from __future__ import annotations

import ast
from enum import Enum
from itertools import islice
from typing import Any

from ..literals import Json, literal, scalar
from . import fields, shapes, syntax
from .annotations import Annotations
from .bodies import BodyReader
from .limits import constrain
from .objects import MISSING, inherits, is_a, is_class, is_descriptor, is_sentinel, members_of, mro, peek
from .shapes import ANY
from .slots import ITEM, Slot
from .sources import Function, Parameter, Project, parameters_of

# How far bodies are read just to learn what they return.
_MAX_NESTING = 3


class Summary:
    """What is known of one function. `slots` exist at once; the rest after Usage.read."""

    def __init__(self, function: Function, slots: dict[str, Slot]) -> None:
        self.function = function
        self.slots = slots
        self.started = False
        self.callees: dict[Function, bool] = {}  # True if it is given this function's receiver.
        # Methods called on parts of a value; None stands for one that is not ours.
        self.delegates: list[tuple[Slot, Function | None]] = []
        self.returned: list[Slot] = []
        self.me = Slot()
        self.yields = False
        # The function that gets *args, with the count of arguments before it and the keywords beside it.
        self.forward: tuple[Function, int, list[str]] | None = None

    def note_call(self, callee: Function, *, on_self: bool) -> None:
        self.callees[callee] = on_self or self.callees.get(callee, False)

    def note_forward(self, callee: Function, call: ast.Call, skip: int) -> None:
        rest = [one.name for one in self.function.parameters if one.passing == "rest"]
        last = call.args[-1] if call.args else None
        if self.forward is None and isinstance(last, ast.Starred) and [syntax.last_name(last.value)] == rest:
            self.forward = (callee, len(call.args) - 1 - skip, [one.arg or "" for one in call.keywords])


class Usage:
    """Reads bodies, each at most once, and links the slots of callers and callees."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.annotations = Annotations(project)
        self._summaries: dict[Function, Summary] = {}
        self._constructors: dict[int, Function | None] = {}
        self._attributes: dict[tuple[int, str], Slot] = {}
        self._read_classes: set[int] = set()
        self._declared: dict[Parameter, Json] = {}
        self._returns: dict[Function, Json] = {}
        self._nesting = 0

    def summary(self, function: Function) -> Summary:
        found = self._summaries.get(function)
        if found is None:
            found = self._summaries[function] = Summary(
                function, self.slots_for(function, function.parameters)
            )
            for one in function.parameters:
                if one.attribute and function.owner is not None:
                    found.slots[one.name].flow(self.attribute(function.owner, one.attribute))
        return found

    def read(self, function: Function) -> Summary:
        """Return the function's summary, with its body read."""
        summary = self.summary(function)
        if not summary.started and function.node is not None:
            summary.started = True
            self._nesting += 1
            with self.project.tolerant():
                reader = BodyReader(self, summary)
                summary.me = reader.me
                summary.returned = reader.run(function.node)
            self._nesting -= 1
        return summary

    def read_class(self, cls: type) -> None:
        """Read all methods, since any of them may show what an attribute holds."""
        if id(cls) not in self._read_classes:
            self._read_classes.add(id(cls))
            for base in filter(self.project.owns, mro(cls)):
                for value in list(vars(base).values()):
                    function = None if is_class(value) else self.project.function(value, base)
                    if function is not None:
                        self.read(function)

    def slots_for(self, function: Function, parameters: list[Parameter]) -> dict[str, Slot]:
        slots = {}
        for one in parameters:
            written = self.declared(function, one)
            if one.passing == "rest":
                written = shapes.of("tuple", written)
            elif one.passing == "keyword_rest" and not written.get("members"):
                written = shapes.of("dict", shapes.STR, written)
            slot = slots[one.name] = Slot(written)
            slot.param, slot.name = (function, one), one.name
        return slots

    def declared(self, function: Function, parameter: Parameter) -> Json:
        """Return the type that the author wrote: in place, in overloads or in a .pyi file."""
        found = self._declared.get(parameter)
        if found is None:
            found = self.annotations.read(
                parameter.annotation, parameter.source or function.source, function.owner
            )
            if parameter.annotation is MISSING and function.node and parameter in function.parameters:
                name = function.source.qualnames.get(function.node, "")
                found = shapes.union(
                    self.annotations.read(one.annotation, source, function.owner)
                    for source in (function.source, function.source.stub())
                    for node in source.by_name.get(name, ())
                    if source is not function.source or "overload" in syntax.decorators(node)
                    for one in parameters_of(node, source)
                    if one.name == parameter.name.lstrip("_") or one.name == parameter.name
                )
            found = self._declared[parameter] = constrain(found, parameter.limits)
        return found

    def returns(self, function: Function) -> Json:
        """Return the type of the function's result, where it is written down or evident."""
        found = self._returns.get(function)
        if found is None:
            written = getattr(function.node, "returns", None) or MISSING
            found = self.annotations.read(written, function.source, function.owner)
            if written is MISSING:
                if self._nesting > _MAX_NESTING:
                    return ANY
                summary = self.read(function)
                facts = [one.fact or ANY for one in summary.returned]
                if not summary.yields and ANY not in facts:
                    found = shapes.union(facts)
            self._returns[function] = found
        return found

    def constructor(self, cls: type) -> Function | None:
        """Return what takes the arguments when the class is called, or None if that is unknown."""
        if id(cls) not in self._constructors:
            self._constructors[id(cls)] = None if inherits(cls, Enum) else self._find_constructor(cls)
        return self._constructors[id(cls)]

    def _find_constructor(self, cls: type) -> Function | None:
        parameters = fields.generated(self.project, cls)
        written = []
        for base in mro(cls):
            if not self.project.owns(base) and (parameters is not None or base.__module__ in _PLAIN_BASES):
                continue
            for name in ("__init__", "__new__"):
                found = self.project.function(vars(base).get(name), base, foreign=True)
                written += [found] if found else []
            if written:
                break
        # A __new__ or __init__ that takes anything leaves the signature to the other.
        explicit = [one for one in written if not _takes_anything(one)]
        if explicit and parameters is not None and not self.project.owns(explicit[0].owner or object):
            explicit = []
        if parameters is None or (explicit and explicit[0].owner is cls):
            if written:
                return (explicit or written)[0]
            parameters = fields.inherited(cls, ours=self.project.owns(cls))
        if parameters is None:
            return None
        source = self.project.source(cls.__module__) if self.project.owns(cls) else self.project.home
        function = Function(source, None, None, cls)
        function.parameters = parameters
        return function

    def instance_of(self, cls: type) -> Json:
        return {"k": "object", "class": self.annotations.key(cls)}

    def attribute(self, cls: type, name: str) -> Slot:
        """Return the slot that a family of classes shares for an instance attribute."""
        root = [base for base in mro(cls) if base is cls or self.project.owns(base)][-1]
        slot = self._attributes.get((id(root), name))
        if slot is None:
            holder = next((base for base in mro(cls) if name in _annotations(base)), None)
            written = ANY
            if holder is not None and self.project.owns(holder):
                source = self.project.source(holder.__module__)
                written = self.annotations.read(_annotations(holder)[name], source, holder)
            slot = self._attributes[id(root), name] = Slot(written)
            slot.shared, slot.name = (cls, name), name
            stored = self.project.attribute(cls, name)
            if stored is not MISSING and not is_descriptor(stored):
                slot.given.append(self.constant(stored))
        return slot

    def constant(self, obj: Any) -> Slot:
        """Return a slot for an object that exists already."""
        return Slot(None if obj is MISSING else self.type_of_object(obj), obj)

    def type_of_object(self, obj: Any, depth: int = 0) -> Json:
        cls = type(obj)
        spelled = scalar(obj)
        if spelled is not None:
            return shapes.type_of(spelled, lambda _: ANY)
        if is_a(obj, dict) and cls.__module__ in ("builtins", "collections"):
            keys, values = (self._type_of_all(part, depth) for part in (obj.keys(), obj.values()))
            return shapes.of("dict", keys, values)
        if cls is list or cls is tuple:
            return shapes.of(cls.__name__, self._type_of_all(obj, depth))
        if cls is set or cls is frozenset:
            # Sorted, because a set's order changes from run to run.
            kinds = shapes.alternatives(self._type_of_all(obj, depth, limit=1000))
            return shapes.of(cls.__name__, shapes.union(sorted(kinds, key=shapes.label)))
        if is_a(obj, Enum) or (not is_class(obj) and self.project.owns(cls) and not is_sentinel(obj)):
            return self.annotations.of_class(cls)
        return ANY

    def _type_of_all(self, items: Any, depth: int, limit: int = 4) -> Json:
        if depth > 1:
            return ANY
        return shapes.union(self.type_of_object(one, depth + 1) for one in islice(items, limit))

    def spell(self, slot: Slot) -> list[Json]:
        """Return the slot's Value in a list, which is empty if it has none."""
        value = None if slot.obj is MISSING else literal(slot.obj, 30)
        return [value] if value else []

    def note_enum_lookup(self, cls: type, arg: Slot) -> None:
        """Note that the argument of Enum(arg) is one of the members' values."""
        table = self.constant([peek(one, "_value_") for one in members_of(cls)])
        arg.meet(table.part(ITEM))
        arg.values += table.part(ITEM).values

    def changes(self, function: Function, seen: set[Function] | None = None) -> bool:
        """Report whether a method may change its receiver."""
        seen = seen if seen is not None else set()
        if function in seen:
            return False
        seen.add(function)
        summary = self.read(function)
        if "changed" in summary.me.marks or (not function.receiver and _changes_argument(summary)):
            return True
        for slot, method in summary.delegates:
            while slot.parent is not None:
                slot = slot.parent
            if slot is summary.me and (method is None or self.changes(method, seen)):
                return True
        return any(on_self and self.changes(callee, seen) for callee, on_self in summary.callees.items())


_PLAIN_BASES = ("builtins", "typing", "abc", "collections")


def _annotations(cls: type) -> dict[str, Any]:
    found = vars(cls).get("__annotations__")
    return found if type(found) is dict else {}


def _changes_argument(summary: Summary) -> bool:
    return any("changed" in slot.marks for slot in summary.slots.values())


def _takes_anything(function: Function) -> bool:
    passings = {one.passing for one in function.parameters}
    return bool(passings) and passings <= {"rest", "keyword_rest"}
