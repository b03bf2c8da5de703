"""A Slot gathers what a function's body does with one value."""

from __future__ import annotations

from typing import Any, Union

from ..literals import Json, literal
from . import shapes
from .objects import MISSING
from .sources import Function, Parameter

# A need lists the kinds that one use accepts, the likeliest first.
Need = tuple[str, ...]
NUMERIC: Need = ("int", "float", "decimal")
WHOLE: Need = ("int",)
TEXT: Need = ("str",)
SIZED: Need = ("list", "str", "dict", "tuple", "set", "bytes", "frozenset")
ITERABLE: Need = ("list", "tuple", "str", "set", "dict", "bytes", "frozenset", "file", "iterator")
SEQUENCE: Need = ("list", "str", "tuple", "bytes")
INDEXABLE: Need = ("dict", "list", "str", "tuple", "bytes")
ORDERED: Need = (*NUMERIC, "str", "date", "datetime", "duration", "time", "bytes", "tuple", "list")
ADDABLE: Need = (*NUMERIC, "str", "list", "bytes", "tuple", "duration", "datetime", "date")
SUBTRACTABLE: Need = (*NUMERIC, "date", "datetime", "duration", "set")
SCALABLE: Need = (*NUMERIC, "duration", "str", "list")
FILE_NAME: Need = ("str", "path")
CONVERTS_TO_INT: Need = ("str", "int", "float", "decimal", "bytes")
CONVERTS_TO_FLOAT: Need = ("float", "int", "str", "decimal")

# The parts of a value. Beside these there are ("attr", name), ("member", key) and ("at", index).
Part = tuple[str, Union[str, int]]
ITEM: Part = ("item", "")  # What iteration gives.
KEY: Part = ("key", "")  # What a subscript takes.
VALUE: Part = ("value", "")  # What a subscript gives.
RESULT: Part = ("result", "")  # What a call gives.

_MAX_TABLE = 16


class Slot:
    """One value in a function's body.

    Marks are facts that need no detail:
        none        it is compared with None
        condition   its truth is tested
        hashable    it is a key or a member of a set
        integer     it meets an int
        fraction    it meets a float, or true division
        shown       it is put into a formatted string
        char        it is treated as one character
        optional    as a member: the code allows for its absence
        stored      as a member or attribute: the code writes it
        listed      as a mapping: the code goes through all its keys
        strict      the code raises unless one of its type tests holds
        refused     as a narrowed value: the code raises at once
        changed     the code changes it in place
    """

    fact: Json | None = None  # Its type, where that is known and not guessed.
    obj: Any = MISSING  # The very object, for constants and globals.
    param: tuple[Function, Parameter] | None = None
    shared: tuple[type, str] | None = None  # The class and name of an instance attribute.
    parent: Slot | None = None
    inner: Inner | None = None
    name = ""
    arity: int | None = None  # -1 if calls differ.
    width = 0  # How many names it is unpacked into.

    def __init__(self, fact: Json | None = None, obj: Any = MISSING) -> None:
        if fact is not None and fact["k"] != "any":
            self.fact = fact
        self.obj = obj
        self.needs: list[Need] = []
        self.marks: set[str] = set()
        self.parts: dict[Part, Slot] = {}
        self.flows: list[Slot] = []  # Where it is passed or stored; their uses are its uses.
        self.given: list[Slot] = []  # What is passed to it or stored in it.
        self.feeds: list[Slot] = []  # Results of arithmetic on it.
        self.peers: list[Slot] = []  # What it is compared or combined with.
        self.tests: list[Slot] = []  # Itself, where a test of its type has held.
        self.values: list[Json] = []

    @property
    def kind(self) -> str:
        """The kind that it is known to have, None aside, or ""."""
        if self.fact is None:
            return ""
        return str(self.fact["elems"][0]["k"] if self.fact["k"] == "union" else self.fact["k"])

    def need(self, need: Need) -> None:
        if need not in self.needs:
            self.needs.append(need)

    def part(self, which: Part) -> Slot:
        found = self.parts.get(which)
        if found is None:
            found = self.parts[which] = Slot(_part_fact(self.fact, which) if self.fact else None)
            found.parent = self
            found.name = which[1] if isinstance(which[1], str) else ""
            found.values = _part_values(self.obj, which)
        return found

    def flow(self, into: Slot) -> None:
        if into is not self:
            self.flows.append(into)
            into.given.append(self)

    def meet(self, other: Slot) -> None:
        """Note that the two are expected to be of one type."""
        self.peers.append(other)
        other.peers.append(self)

    def change(self) -> None:
        """Note a change in place, which is also a change to whatever holds it."""
        slot: Slot | None = self
        while slot is not None:
            slot.marks.add("changed")
            slot = slot.parent


class Inner:
    """A function defined inside another."""

    def __init__(self, node: Any, parameters: list[Parameter], slots: dict[str, Slot]) -> None:
        self.node = node
        self.parameters = parameters
        self.slots = slots


def holding(kind: str, item: Slot) -> Slot:
    """Make a new collection whose items are `item`."""
    slot = Slot(shapes.of(kind, item.fact or shapes.ANY))
    slot.parts[ITEM] = slot.parts[VALUE] = item
    return slot


def row(items: list[Slot], kind: str = "tuple") -> Slot:
    """Make a new collection of exactly these items."""
    facts = [item.fact or shapes.ANY for item in items]
    fixed = kind == "tuple" and 1 < len(items) <= 4
    slot = Slot(shapes.fixed_tuple(facts) if fixed else shapes.of(kind, shapes.union(facts[:8])))
    for i, item in enumerate(items[:_MAX_TABLE]):
        slot.parts["at", i] = item
        if kind != "tuple" or item.obj is not MISSING:
            item.flow(slot.part(ITEM))
        if item.obj is not MISSING:
            slot.part(ITEM).values += filter(None, [literal(item.obj, 8)])
    return slot


def _part_fact(fact: Json, which: Part) -> Json | None:
    fact = shapes.without_none(fact) if fact["k"] == "union" else fact
    kind, elems = fact["k"], fact.get("elems")
    step, detail = which
    if step == "attr":
        return None
    if kind in ("str", "bytes"):
        return shapes.STR if kind == "str" and step != "key" else shapes.INT
    if not elems or kind == "union":
        return None
    found: Json = elems[0]
    if kind == "dict":
        found = elems[0 if step in ("item", "key") else 1]
    elif step == "key":
        found = shapes.INT
    elif fact.get("fixed"):
        found = elems[detail] if isinstance(detail, int) and 0 <= detail < len(elems) else shapes.ANY
    return found


def _part_values(obj: Any, which: Part) -> list[Json]:
    """List the keys or items of a known table, which are good arguments for what is looked up in it."""
    cls = type(obj)
    if (cls is dict and which in (KEY, ITEM)) or (cls in (list, tuple) and which == ITEM):
        return [one for one in (literal(item, 8) for item in list(obj)[:_MAX_TABLE]) if one]
    if (cls is set or cls is frozenset) and which == ITEM:
        return list((literal(obj, 1000) or {}).get("items", [])[:_MAX_TABLE])
    return []
