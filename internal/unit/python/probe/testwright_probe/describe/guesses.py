"""From what is done with a value to its type."""

from __future__ import annotations

import ast

from ..literals import Json
from . import known, names, shapes, slots, syntax
from .groups import Group
from .objects import is_abstract, mro
from .shapes import ANY, BOOL, FLOAT, INT, NONE, STR, alternatives, of, union
from .slots import ITEM, KEY, RESULT, VALUE, Need, Slot
from .usage import Usage

_MAX_DEPTH, _MAX_MEMBERS = 4, 24
# After this many parts of one parameter, only its outer parts are looked into. Code that walks
# a tree of any type would otherwise give a type of thousands of parts.
_MAX_EFFORT = 40
_LIBRARY_KINDS = {
    "file": "io.StringIO",
    "binary": "io.BytesIO",
    "pattern": "re.Pattern",
    "deque": "collections.deque",
    "array": "numpy.ndarray",
    "iterator": "builtins.iterator",
}
_NUMERALS = {
    slots.CONVERTS_TO_INT: [shapes.texts("12", "0", "-3"), INT],
    slots.CONVERTS_TO_FLOAT: [FLOAT, INT, shapes.texts("1.5", "12")],
}


class Guesser:
    """Types from use alone. A subclass adds the evidence from outside the body."""

    def __init__(self, usage: Usage) -> None:
        self.usage = usage
        self.effort = 0
        self._attributes: list[tuple[type, set[str]]] | None = None

    def stated(self, slot: Slot) -> list[Json]:
        """List the types that are stated for a slot, rather than shown by its use."""
        return alternatives(slot.fact or ANY)

    def examples_for(self, group: Group) -> list[Json]:
        return [value for slot in group.slots for value in slot.values]

    def object_type(self, value: Json) -> Json:
        return ANY

    def infer(
        self, start: list[Slot], depth: int = 0, name: str = "", stated: list[Json] | None = None
    ) -> Json:
        """Return the type of the value that these slots stand for."""
        if depth > (_MAX_DEPTH if self.effort < _MAX_EFFORT else 1) or not (start or name):
            return ANY
        self.effort += 1
        group = Group(self.usage, start)
        name = name or next((slot.name for slot in group.slots if slot.name), "")
        found = list(stated or ())
        sure = any(one["k"] != "none" for one in found)
        if not sure:
            passed = (one for slot in group.slots[:12] for one in self.stated(slot) if one["k"] != "none")
            found += [one for one in passed if group.allows(one)]
            sure = any(one["k"] != "none" for one in found)
        tested = self._tested(group, depth, name)
        used = self.from_use(group, name, depth, firm_only=sure or bool(tested))
        plain = [one for one in found if one["k"] != "none"]
        if any(one["k"] in ("object", "choice") or group.allows(one) for one in plain):
            # The uses are explained already. They can only add that fractions are welcome too.
            used = [one for one in used if one is FLOAT and any(kind["k"] == "int" for kind in plain)]
        if "listed" in group.marks and not any(slot.width for slot in group.slots):
            found = [of("tuple", union(one["elems"])) if one["k"] == "tuple" else one for one in found]
        found = [self.fill(one, group, depth, name) for one in found + used]
        if tested and not sure and not used and "strict" not in group.marks:
            # There is a path for other types too, but only these hints say which.
            hinted = [*self._from_peers(group), *alternatives(names.suggested(name))]
            tested += [one for one in hinted if group.allows(one)][:1]
        wish = names.suggested(name)["k"]
        tested.sort(key=lambda one: one["k"] != wish)
        shape = union(found + tested if sure else tested + found)
        if shape is not ANY and "none" in group.marks and depth <= 1:
            shape = union([shape, NONE])
        if shape["k"] == "none":
            shape = shapes.OPTIONAL
        return self.illustrate(shape, group, name)

    def illustrate(self, shape: Json, group: Group, name: str) -> Json:
        """Add example values: first those that the code or its callers show, then plausible ones."""
        first = group.slots[0].param if group.slots else None
        # A template for % or strftime is best varied from its default.
        template = first is not None and type(first[1].default) is str and "%" in first[1].default
        if not template and any(one["k"] == "str" for one in alternatives(shape)):
            for word in [name] + [slot.name for slot in group.slots[1:6]]:
                plausible = names.suggested(word).get("values")
                if plausible:
                    shape = shapes.with_values(shape, plausible, self.object_type, last=True)
                    break
        return shapes.with_values(shape, self.examples_for(group), self.object_type)

    def _tested(self, group: Group, depth: int, name: str) -> list[Json]:
        found = []
        tests = [test for slot in group.slots for test in slot.tests][:16]
        tests += [inner for test in tests for inner in test.tests][:8]
        for test in tests:
            if "refused" in test.marks:
                continue
            narrowed = Group(self.usage, [test])
            kinds = alternatives(test.fact or ANY)
            if test.fact is None:
                kinds = [
                    one
                    for one in self.from_use(narrowed, name, depth, firm_only=True)
                    if one["k"] != "record"
                ]
            both = Group(self.usage, [test, *group.slots])
            for one in kinds:
                filled = self.fill(one, both if group.allows(one) else narrowed, depth, name)
                found.append(shapes.with_values(filled, test.values, self.object_type))
        return found

    def from_use(self, group: Group, name: str, depth: int, *, firm_only: bool) -> list[Json]:
        """List the types that the uses point to, with their parts left open."""
        needs = list(group.needs)
        if group.attributes:
            kinds = tuple(kind for kind, has in known.ATTRIBUTES.items() if has.issuperset(group.attributes))
            classes = self._classes_with(group.attributes, name)
            common = known.COMMON_ATTRIBUTES.issuperset(group.attributes)
            named_so = any(cls.__name__.lower() == name.replace("_", "") for cls in classes)
            if not kinds or named_so or (common and names.split(name)[-1:] != ["path"]):
                if classes:
                    return [self.usage.annotations.of_class(cls) for cls in classes]
                kinds = self._partly(group) if not kinds else ()
                if not kinds:
                    # A stand-in with private attributes would copy the insides of some real class.
                    private = any(one.startswith("_") for one in group.attributes)
                    return [] if private else [self._record(group, depth)]
            needs.append(kinds)
        if not needs:
            return [] if firm_only else self._from_hints(group, name)
        kind = self._best_kind(needs, group, name)
        if len(needs) == 1 and needs[0] in _NUMERALS and not self._from_peers(group):
            return sorted(_NUMERALS[needs[0]], key=lambda one: one["k"] != kind)
        if kind in ("int", "float"):
            return self._numbers(kind, needs, group, name)
        if kind == "file":
            reads = Group(self.usage, group.within(("attr", "read"), ("attr", "readline"))).within(RESULT)
            kind = kind if Group(self.usage, reads + group.within(ITEM)).allows(STR) else "binary"
        if kind in _LIBRARY_KINDS:
            item = [self.infer(group.within(ITEM), depth + 1)] if kind in ("iterator", "deque") else []
            return [self.usage.annotations.library.type(_LIBRARY_KINDS[kind], item) or ANY]
        if kind == "str" and slots.CONVERTS_TO_INT in needs:
            return _NUMERALS[slots.CONVERTS_TO_INT][:1]
        return [of(kind)]

    def _partly(self, group: Group) -> Need:
        """Find the kinds for code that takes several built-in types and tries each one's methods."""
        builtin = [kind for kind in known.ATTRIBUTES if kind in slots.SIZED]
        if not all(any(name in known.ATTRIBUTES[kind] for kind in builtin) for name in group.attributes):
            return ()
        return tuple(kind for kind in builtin if group.attributes[0] in known.ATTRIBUTES[kind])

    def _best_kind(self, needs: list[Need], group: Group, name: str) -> str:
        """Choose among the kinds that suit the most uses."""
        narrowest = sorted(needs, key=len)
        votes = {kind: sum(kind in need for need in needs) for need in narrowest for kind in need}
        most = max(votes.values())
        best = [kind for kind in votes if votes[kind] == most]
        if len(best) == 1:
            return best[0]
        wishes = [one["k"] for one in self._from_peers(group)]
        for result in group.results():
            if any(("attr", unit) in result.parts for unit in known.ATTRIBUTES["duration"]):
                wishes.append("date" if ("attr", "days") in result.parts else "datetime")
            wishes += [need[0] for need in result.needs if len(need) == 1 or "str" not in need]
            wishes += ["int"] if {"integer", "fraction"} & result.marks else []
        items = Group(self.usage, group.within(ITEM, VALUE, positions=True))
        keys = Group(self.usage, group.within(KEY))
        if (
            any("stored" not in parts[0].marks for parts in group.named("member").values())
            and ("dict",) in needs
        ):
            wishes.append("dict")
        if any(slot.width for slot in group.slots):
            wishes.append("tuple")
        rich = not items.allows(STR) and slots.ORDERED not in items.needs[-1:]
        hinted = [one["k"] for one in alternatives(names.suggested(name))]
        if "char" in items.marks and not rich and "list" not in hinted:
            wishes.append("str")
        if keys.slots and "dict" in best:
            peers = [one for slot in keys.slots for one in slot.peers + slot.given]
            if any(one.kind == "int" or "integer" in one.marks or one.feeds for one in peers):
                wishes += [kind for kind in hinted if kind != "dict"] + ["list"]
        wishes += hinted
        if rich and "list" in best:
            best = [kind for kind in best if kind != "str"]
        return str(next((kind for kind in wishes if kind in best), best[0]))

    def _numbers(self, kind: str, needs: list[Need], group: Group, name: str) -> list[Json]:
        results = group.results()
        if any("float" not in need for need in needs) or any(slots.WHOLE in one.needs for one in results):
            return [INT]
        hinted = names.suggested(name)
        if hinted is INT and name not in ("number", "num"):
            return [INT, FLOAT] if "fraction" in group.marks and slots.NUMERIC not in needs else [INT]
        peers = [one for slot in group.slots for one in slot.peers]
        near = [*group.slots, *results, *peers]
        if any("fraction" in one.marks or one.kind == "float" for one in near):
            return [FLOAT, INT]
        return [FLOAT, INT] if kind == "float" and "integer" not in group.marks else [INT]

    def _from_peers(self, group: Group) -> list[Json]:
        """List the types of what the value is compared with, or of what else is stored where it is."""
        own = set(group.slots)
        near = [one for slot in group.slots for one in slot.peers[:12] + slot.given[:12] if one not in own]
        found = [shape for one in near[:24] for shape in self.stated(one)]
        for peer in near[:8] if not found else ():
            theirs = Group(self.usage, [peer])
            found += [
                shape
                for slot in theirs.slots[:12]
                for one in [slot, *slot.peers[:6], *slot.given[:6]]
                if one not in own
                for shape in self.stated(one)
            ]
            found += [
                of(need[0]) for need in theirs.needs if need in (slots.TEXT, slots.WHOLE, slots.NUMERIC)
            ]
        return alternatives(union(one for one in found if one["k"] != "none"))

    def _from_hints(self, group: Group, name: str) -> list[Json]:
        """Guess when no use asks for any type."""
        peers = self._from_peers(group)
        if peers:
            return peers[:3]
        hinted = alternatives(names.suggested(name)) or self.namesakes(name)
        if "condition" in group.marks and not {"shown", "hashable", "none"} & group.marks:
            lonely = len(group.slots) == 1 and not group.slots[0].peers
            return [BOOL] if lonely or not hinted else hinted
        if "hashable" in group.marks:
            return [one for one in hinted if one["k"] in ("str", "int")] or [STR]
        return hinted or ([STR] if "shown" in group.marks else [])

    def namesakes(self, name: str) -> list[Json]:
        """List the types of other parameters of this name."""
        return []

    def _classes_with(self, attributes: list[str], name: str) -> list[type]:
        if self._attributes is None:
            self._attributes = [(cls, self._attributes_of(cls)) for cls in self.usage.project.classes()[:400]]
        found = [cls for cls, has in self._attributes if has.issuperset(attributes)]
        # A subclass is reached through its base's makers.
        found = [cls for cls in found if not any(base in found for base in mro(cls)[1:])]
        public = [cls for cls in found if not cls.__name__.startswith("_")] or found
        wanted = set(names.split(name))
        alike = [cls for cls in public if wanted & set(names.split(cls.__name__))]
        return sorted(alike or public, key=is_abstract)[:2]

    def _attributes_of(self, cls: type) -> set[str]:
        found: set[str] = set()
        for base in filter(self.usage.project.owns, mro(cls)):
            found.update(vars(base))
            written = vars(base).get("__annotations__")
            found.update(written if type(written) is dict else ())
            # The names that a constructor's code uses include all the attributes that it sets.
            code = getattr(vars(base).get("__init__"), "__code__", None)
            if code is not None and base.__module__ != self.usage.project.home.name:
                found.update(code.co_names)
            elif code is not None:
                for node in self.usage.project.home.by_name.get(base.__qualname__ + ".__init__", ()):
                    for one in syntax.statements(getattr(node, "body", [])):
                        targets = getattr(one, "targets", None) or [getattr(one, "target", None)]
                        flat = [part for target in targets for part in getattr(target, "elts", [target])]
                        found.update(part.attr for part in flat if isinstance(part, ast.Attribute))
        return found

    def _record(self, group: Group, depth: int) -> Json:
        members = [
            shapes.member(name, self.infer(parts, depth + 1, name), optional="optional" in parts[0].marks)
            for name, parts in list(group.named("attr").items())[:_MAX_MEMBERS]
            if not name.startswith("__") and "stored" not in parts[0].marks
        ]
        return {"k": "record", "members": members}

    def fill(self, shape: Json, group: Group, depth: int, name: str) -> Json:
        """Fill in the open parts of a type from the uses of the value's parts."""
        kind = shape["k"]
        if kind == "union":
            return {**shape, "elems": [self.fill(one, group, depth, name) for one in shape["elems"]]}
        if kind == "datetime" and not shape.get("aware") and "astimezone" in group.attributes:
            return {**shape, "aware": True}
        if "elems" not in shape:
            return shape

        def part(given: Json, start: list[Slot], called: str = "") -> Json:
            if given["k"] == "any":
                return self.infer(start, depth + 1, called)
            if not start or depth >= _MAX_DEPTH:
                return given
            inner = Group(self.usage, start)
            return self.illustrate(self.fill(given, inner, depth + 1, called), inner, called)

        elems = shape["elems"]
        if kind == "func":
            counts = {slot.arity for slot in group.slots} - {None}
            arity = {"arity": str(*counts)} if len(counts) == 1 and -1 not in counts else {}
            return {**arity, **shape, "elems": [part(elems[0], group.within(RESULT))]}
        if kind == "dict":
            key = part(elems[0], group.within(KEY, ITEM))
            return self._mapping(
                shape, group, depth, key, part(elems[1], group.within(VALUE, positions=True))
            )
        width = len(elems) if shape.get("fixed") else next((one.width for one in group.slots if one.width), 0)
        if kind == "tuple" and width:
            given = elems if shape.get("fixed") else elems * width
            return shapes.fixed_tuple(
                [part(one, group.within(("at", i), ITEM)) for i, one in enumerate(given)]
            )
        item = part(elems[0], group.within(ITEM, VALUE, positions=True), names.singular(name))
        return {**shape, "elems": [STR if kind.endswith("set") and item is ANY else item]}

    def _mapping(self, shape: Json, group: Group, depth: int, key: Json, value: Json) -> Json:
        result = {**shape, "elems": [STR if key["k"] == "any" else key, value]}
        if shape.get("members") or not shapes.fits({"k": "str"}, result["elems"][0], self.object_type):
            return result
        members = []
        given = shape["elems"][1]
        kinds = {one["k"] for one in alternatives(given)}
        for name, parts in list(group.named("member").items())[:_MAX_MEMBERS]:
            marks = {mark for one in parts for mark in one.marks}
            if "stored" in parts[0].marks:
                continue
            inner = self.infer(parts, depth + 1, name)
            if given["k"] != "any" and not all(one["k"] in kinds for one in alternatives(inner)):
                inner = value
            members.append(
                shapes.member(name, value if inner is ANY else inner, optional="optional" in marks)
            )
        if members:
            result["members"] = members
            if not ("listed" in group.marks or KEY in group.parts):
                result["fixed"] = True
        return result
