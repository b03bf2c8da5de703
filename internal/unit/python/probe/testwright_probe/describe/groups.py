"""Everything that is done with one value, wherever it is passed or stored."""

from __future__ import annotations

from collections.abc import Iterable

from ..literals import Json
from . import known, slots
from .slots import Need, Part, Slot
from .usage import Usage

_MAX_GROUP = 60
_SPECIAL_NEEDS: dict[str, Need] = {
    "__iter__": slots.ITERABLE,
    "__len__": slots.SIZED,
    "__contains__": slots.SIZED,
    "__getitem__": slots.INDEXABLE,
    "__call__": ("func",),
    "__name__": ("func",),
    "__index__": slots.WHOLE,
    "__fspath__": ("path",),
    "__next__": ("iterator",),
}


class Group:
    """A value's slot together with all those that it flows into."""

    def __init__(self, usage: Usage, start: Iterable[Slot]) -> None:
        members = dict.fromkeys(start)
        self.slots = list(members)
        for slot in self.slots:
            if slot.param is not None:
                usage.read(slot.param[0])
            elif slot.shared is not None:
                usage.read_class(slot.shared[0])
            for other in slot.flows:
                if other not in members and len(members) < _MAX_GROUP:
                    members[other] = None
                    self.slots.append(other)
        self.marks = {mark for slot in self.slots for mark in slot.marks}
        self.parts: dict[Part, list[Slot]] = {}
        for slot in self.slots:
            for which, part in slot.parts.items():
                self.parts.setdefault(which, []).append(part)
        self.needs = list(dict.fromkeys(need for slot in self.slots for need in slot.needs))
        self.attributes = []
        for name, parts in self.named("attr").items():
            if name in _SPECIAL_NEEDS:
                self.needs.append(_SPECIAL_NEEDS[name])
            elif not name.startswith("__") and "optional" not in parts[0].marks:
                self.attributes.append(name)

    def named(self, step: str) -> dict[str, list[Slot]]:
        return {str(which[1]): parts for which, parts in self.parts.items() if which[0] == step}

    def within(self, *steps: Part, positions: bool = False) -> list[Slot]:
        chosen = [which for which in self.parts if which in steps or (positions and which[0] == "at")]
        return [part for which in chosen for part in self.parts[which]]

    def results(self) -> list[Slot]:
        """List the results of arithmetic on the value, and of arithmetic on those."""
        found = dict.fromkeys(one for slot in self.slots for one in slot.feeds)
        queue = list(found)
        for slot in queue:
            for other in slot.feeds + slot.flows:
                if other not in found and len(found) < _MAX_GROUP:
                    found[other] = None
                    queue.append(other)
        return queue

    def allows(self, shape: Json) -> bool:
        """Report whether no use rules this type out."""
        kind = shape["k"]
        if kind in ("object", "record", "choice", "none"):
            return True
        kind = "int" if kind == "bool" else kind
        has = known.ATTRIBUTES.get(kind, frozenset())
        return all(kind in need for need in self.needs) and has.issuperset(self.attributes)
