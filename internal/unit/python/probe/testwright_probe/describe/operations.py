"""What operators ask of their operands."""

from __future__ import annotations

import ast

from ..literals import Json, literal
from . import shapes, slots
from .objects import MISSING
from .slots import ITEM, KEY, NUMERIC, VALUE, Need, Slot

_BITWISE = (ast.BitAnd, ast.BitOr, ast.BitXor, ast.LShift, ast.RShift)
_MOMENTS = ("date", "datetime")
_SAME: dict[str, Need] = {
    "int": NUMERIC,
    "float": ("float", "int"),
    "decimal": ("decimal", "int"),
    "set": ("set", "frozenset"),
    "frozenset": ("set", "frozenset"),
}
_PLAIN = ("str", "bytes", "list", "tuple", "dict", "date", "datetime", "time", "duration", "path", "bool")


def like(slot: Slot, other: Slot, *, firmly: bool = True) -> None:
    """Note that `slot` is combined with `other`; not `firmly` if any type would do, as for ==."""
    kind = other.kind
    if kind == "none":
        slot.marks.add("none")
        return
    slot.peers.append(other)
    if kind in ("int", "float"):
        slot.marks.add("integer" if kind == "int" else "fraction")
    if firmly and (kind in _SAME or kind in _PLAIN):
        slot.need(_SAME.get(kind, (kind,)))


def compare(op: ast.cmpop, left: Slot, right: Slot) -> None:
    if isinstance(op, (ast.In, ast.NotIn)):
        contains(right, left)
        return
    ordering = not isinstance(op, (ast.Eq, ast.NotEq, ast.Is, ast.IsNot))
    for slot, other in ((left, right), (right, left)):
        if slot.obj is not MISSING:
            continue
        like(slot, other, firmly=ordering)
        if ordering:
            slot.need(slots.ORDERED)
        if other.obj is not MISSING and other.obj is not None:
            slot.values += filter(None, [literal(other.obj, 12)])
            if type(other.obj) is str and len(other.obj) == 1:
                slot.marks.add("char")


def contains(container: Slot, item: Slot) -> None:
    if container.kind in ("str", "bytes"):
        item.need((container.kind,))
        item.marks.add("char")
        if type(container.obj) is str:
            item.values += filter(None, map(literal, container.obj[:4]))
        return
    item.meet(container.part(ITEM))
    item.values += container.part(ITEM).values
    if container.kind in ("dict", "set", "frozenset"):
        item.marks.add("hashable")
    if type(item.obj) is str:
        word = item.obj.isidentifier() and len(item.obj) > 1
        container.need(("list", "dict", "str", "set", "tuple") if word else ("str", "list", "dict", "set"))
        container.part(("member", item.obj)).marks.add("optional")
        container.part(ITEM).values += filter(None, [literal(item.obj)])
    else:
        container.need(("bytes", "list", "dict", "set") if item.kind == "bytes" else slots.SIZED)


def subscript(container: Slot, key: Slot) -> Slot:
    """Return the slot for container[key]."""
    if type(key.obj) is str:
        container.need(("dict",))
        return container.part(("member", key.obj))
    if container.kind in slots.SEQUENCE:
        key.need(slots.WHOLE)
    elif key.kind == "int":
        container.need((*slots.SEQUENCE, "dict"))
    else:
        container.need(("dict",) if key.kind == "str" else slots.INDEXABLE)
    if type(key.obj) is int:
        container.part(KEY).given.append(key)
        return container.part(("at", key.obj))
    look_up(container, key)
    return container.part(VALUE)


def look_up(container: Slot, key: Slot) -> None:
    key.meet(container.part(KEY))
    key.values += container.part(KEY).values
    if container.kind not in slots.SEQUENCE:
        key.marks.add("hashable")


def binary(op: ast.operator, left: Slot, right: Slot) -> Slot:
    """Return the slot for the result of an arithmetic or bitwise operator."""
    pairs = ((left, right), (right, left))
    kinds = (left.kind, right.kind)
    if isinstance(op, ast.Mod) and left.kind in ("str", "bytes"):
        _percent_format(left, right)
        return Slot(left.fact)
    if isinstance(op, ast.Div) and ("path" in kinds or right.kind == "str"):
        left.need(("path",))
        right.need(slots.FILE_NAME)
        return Slot(shapes.of("path"))
    for slot, other in pairs:
        if isinstance(op, ast.Mult) and other.kind in slots.SEQUENCE:
            slot.need(slots.WHOLE)
            return Slot(shapes.of(other.kind))
        if isinstance(op, (ast.Add, ast.Sub)) and other.kind == "duration":
            slot.need(("datetime", "date", "duration"))
            return Slot(slot.fact)
        if isinstance(op, (ast.Add, ast.Sub)) and other.kind in _MOMENTS:
            slot.need((other.kind, "duration") if isinstance(op, ast.Sub) else ("duration",))
            return Slot(shapes.of("duration") if isinstance(op, ast.Sub) else other.fact)
    if "object" in kinds:
        left.meet(right)
        return Slot()
    result = Slot(_result_fact(op, left, right))
    for slot, other in pairs:
        if slot.obj is not MISSING:
            continue
        like(slot, other, firmly=other.kind != "bool")
        slot.feeds.append(result)
        if isinstance(op, _BITWISE):
            slot.need(
                slots.WHOLE if isinstance(op, _BITWISE[3:]) else ("int", "set", "frozenset", "dict", "bool")
            )
        elif isinstance(op, ast.Add):
            slot.need(slots.ADDABLE)
        elif isinstance(op, ast.Sub):
            slot.need(slots.SUBTRACTABLE)
        else:
            slot.need(slots.SCALABLE if isinstance(op, ast.Mult) else NUMERIC)
        if isinstance(op, ast.Div):
            slot.marks.add("fraction")
    return result


def _result_fact(op: ast.operator, left: Slot, right: Slot) -> Json | None:
    kinds = (left.kind, right.kind)
    for kind in ("str", "bytes", "list", "decimal", "float"):
        if kind in kinds:
            return shapes.of(kind)
    if kinds == ("int", "int"):
        return shapes.FLOAT if isinstance(op, ast.Div) else shapes.INT
    return None


def _percent_format(template: Slot, args: Slot) -> None:
    if type(template.obj) is not str or "%(" in template.obj:
        return
    specs = template.obj.replace("%%", "").split("%")[1:]
    for i, spec in enumerate(specs):
        slot = args.parts.get(("at", i)) if args.kind == "tuple" else args if len(specs) == 1 else None
        if slot is not None:
            formatted(slot, spec.lstrip("0123456789.-+# ")[:1])


def formatted(slot: Slot, spec: str) -> None:
    """Note that the value is formatted by a specification such as ".2f"."""
    if "%Y" in spec or "%H" in spec:
        slot.need(("datetime", "date"))
    elif spec[-1:] in ("f", "e", "g", "%"):
        slot.need(NUMERIC)
        slot.marks.add("fraction")
    elif spec[-1:] in ("d", "i", "x", "X", "o", "b", ","):
        slot.need(NUMERIC if spec[-1] in "di," else slots.WHOLE)
