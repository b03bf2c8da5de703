"""Weighs all the evidence for a parameter's type."""

from __future__ import annotations

from types import MappingProxyType

from ..literals import Json, literal, resolve
from . import docstrings, shapes, syntax
from .annotations import choice
from .examples import Examples
from .groups import Group
from .guesses import Guesser
from .objects import MISSING, is_class, peek
from .shapes import ANY, NONE, alternatives, union
from .slots import ITEM, VALUE, Slot
from .sources import Function, Parameter
from .usage import Usage
from .values import is_writable

_MAX_SHARED = 32
_SYMMETRIC = syntax.COMPARISONS | {
    f"__{side}{name}__" for name in ("add", "sub", "and", "or", "xor") for side in ("", "i")
}


class Evidence(Guesser):
    """Adds annotations, examples, defaults and docstrings to what use shows."""

    def __init__(self, usage: Usage, examples: Examples, functions: list[Function]) -> None:
        super().__init__(usage)
        self.examples = examples
        self._stated: dict[Parameter, list[Json]] = {}
        self._namesakes: dict[str, list[Slot]] = {}
        self._borrowed: dict[str, list[Json]] = {}
        self._shared: dict[str, list[Json]] = {}
        for function in functions:
            for name, slot in usage.read(function).slots.items():
                self._namesakes.setdefault(name, []).append(slot)
        for (function, name), values in examples.arguments.items():
            if function.source is usage.project.home:
                self._shared.setdefault(name, []).append({"k": "list", "items": values})

    def object_type(self, value: Json) -> Json:
        if value["k"] == "object":
            return self.examples.type_of(value)
        obj = resolve(value["ref"])
        if callable(obj):
            return union([choice([value]), ANY if is_class(obj) else shapes.of("func")])
        return self.usage.type_of_object(obj)

    def _passed(self, function: Function, parameter: Parameter) -> list[Json]:
        return self.examples.arguments.get((function, parameter.name), [])

    def stated(self, slot: Slot) -> list[Json]:
        if slot.param is None or slot.fact is not None:
            return alternatives(slot.fact or ANY)
        function, parameter = slot.param
        if parameter not in self._stated:
            self._stated[parameter] = self._outside(function, parameter)
        return self._stated[parameter]

    def _outside(self, function: Function, parameter: Parameter) -> list[Json]:
        """List the types that examples, the default and the docstring give, in that order."""
        seen = [shapes.type_of(value, self.object_type) for value in self._passed(function, parameter)]
        counts: dict[str, int] = {}
        for one in seen:
            counts[one["k"]] = counts.get(one["k"], 0) + 1
        found = [shapes.widened(one) for one in sorted(seen, key=lambda one: -counts[one["k"]])]
        default = default_of(parameter)
        if default is not None:
            found.append(shapes.type_of(default, self.object_type))
        elif parameter.default is not MISSING:
            found.append(self.usage.type_of_object(parameter.default))
        elif parameter.default_type is not None:
            found.append(self.usage.annotations.of_class(parameter.default_type))
        docs = [syntax.docstring(function.node)]
        if function.owner is not None and function.name in ("__init__", "__new__", ""):
            own = vars(function.owner).get("__doc__")
            docs.append(own if type(own) is str else "")
        for doc in docs:
            text = docstrings.parameter_types(doc).get(parameter.name)
            if text:
                found.append(self.usage.annotations.read(text, function.source, function.owner))
        return [one for one in alternatives(union(found)) if one["k"] != "any"]

    def examples_for(self, group: Group) -> list[Json]:
        values = []
        for slot in group.slots:
            if slot.param is not None:
                values += self._passed(*slot.param)
            values += slot.values
        first = group.slots[0] if group.slots else None
        if first is not None and first.param is not None:
            # What a caller is given, it often hands on; and sibling functions take the same things.
            for caller in first.given[:8]:
                values += self._passed(*caller.param) if caller.param else self.usage.spell(caller)
            tables = [one["items"] for one in self._shared.get(first.name, ())[:_MAX_SHARED]]
            values += [table[i] for i in range(shapes.MAX_VALUES) for table in tables if i < len(table)]
        return [value for value in values[: _MAX_SHARED * 3] if is_writable(value)]

    def namesakes(self, name: str) -> list[Json]:
        if name not in self._borrowed:
            self._borrowed[name] = []
            for slot in self._namesakes.get(name, ())[:8]:
                found = self.stated(slot) or self.from_use(Group(self.usage, [slot]), name, 1, firm_only=True)
                self._borrowed[name] = [one for one in found if one["k"] != "none"]
                if self._borrowed[name]:
                    break
        return self._borrowed[name]

    def type_of(self, slot: Slot) -> tuple[Json, bool]:
        """Return the Type for a parameter's slot, and whether the author wrote all of it down."""
        assert slot.param is not None
        function, parameter = slot.param
        self.effort = 0
        written = self.usage.declared(function, parameter)
        whole = shapes.is_whole(written)
        group = Group(self.usage, [slot])
        if parameter.passing == "keyword_rest":
            return self._keywords(slot, group), whole
        if parameter.passing == "rest":
            start = group.within(ITEM, VALUE, positions=True) or [slot.part(ITEM)]
            group, name = Group(self.usage, start), parameter.name.rstrip("s")
            passed = self._passed(function, parameter)
            if written is ANY:
                written = self.infer(start, 0, name, self._outside(function, parameter))
            return shapes.with_values(self.fill(written, group, 0, name), passed, self.object_type), whole
        if shapes.without_none(written)["k"] == "any":
            stated = self._outside(function, parameter) + self._implied(function, parameter, slot)
            return self.infer([slot], 0, parameter.name, stated + alternatives(written)[1:]), False
        if not whole:
            kinds = {one["k"] for one in alternatives(written)}
            more = [one for one in self._outside(function, parameter) if one["k"] in kinds & _OPEN_KINDS]
            written = union([written, *more], limit=20)
        if parameter.default is None:
            written = union([written, NONE], limit=20)
        return self.illustrate(self.fill(written, group, 0, parameter.name), group, parameter.name), whole

    def _implied(self, function: Function, parameter: Parameter, slot: Slot) -> list[Json]:
        """List the types that follow from the kind of function, or from typed callers."""
        found = []
        first = parameter in function.parameters[:1]
        if first and function.owner is not None and function.receiver and not function.on_class:
            group = Group(self.usage, [slot])
            alike = function.name in _SYMMETRIC or (parameter.name == "other" and group.attributes)
            numeric = function.name not in syntax.COMPARISONS and group.needs and not group.attributes
            if alike and not numeric:
                found.append(self.usage.annotations.of_class(function.owner))
        registry = peek(function.lookup(function.name), "registry") if first and not function.owner else None
        if type(registry) is MappingProxyType:
            found += [self.usage.annotations.of_class(cls) for cls in registry if is_class(cls)]
        if not self._passed(function, parameter):
            group = Group(self.usage, [slot])
            given = (one for caller in slot.given[:8] for one in self.stated(caller))
            found += [one for one in given if one["k"] != "none" and group.allows(one)]
        return [one for shape in found for one in alternatives(shape)]

    def _keywords(self, slot: Slot, group: Group) -> Json:
        assert slot.param is not None
        function = slot.param[0]
        shape = self.fill(slot.fact or shapes.of("dict"), group, 0, "")
        taken = {one.name for one in function.parameters}
        members = {one["name"]: one for one in shape.get("members", ()) if one["name"].isidentifier()}
        for call in self.examples.calls.get(function, {}).values():
            for arg in call.get("args", ()):
                if arg["name"] not in taken:
                    seen = shapes.type_of(arg["value"], self.object_type)
                    old = members.get(arg["name"], shapes.member(arg["name"], ANY, optional=True))
                    joined = shapes.with_values(
                        union([shapes.widened(seen), old["type"]]), [arg["value"]], self.object_type
                    )
                    members[arg["name"]] = {**old, "type": joined}
        result = {"k": "dict", "elems": [shapes.texts("name", "size"), shape["elems"][1]]}
        result["members"] = [one for name, one in members.items() if name not in taken and name[0] != "_"]
        # Made-up keywords are noise, unless the code goes through whatever it is given.
        return result if "listed" in group.marks else {**result, "fixed": True}


_OPEN_KINDS = frozenset((*shapes.SEQUENCES, "dict"))


def default_of(parameter: Parameter) -> Json | None:
    """Return the default as a test could write it."""
    value = None if parameter.default is MISSING else literal(parameter.default, 60)
    return value if value is not None and is_writable(value) else None
