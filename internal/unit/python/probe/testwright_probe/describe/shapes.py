"""The Type JSON of the case model. Types are shared, so none is changed once it is made."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Callable

from ..literals import SCALAR_KINDS, Json

MAX_VALUES = 16
MAX_ALTERNATIVES = 6

ANY: Json = {"k": "any"}
NONE: Json = {"k": "none"}
BOOL: Json = {"k": "bool"}
INT: Json = {"k": "int"}
FLOAT: Json = {"k": "float"}
STR: Json = {"k": "str"}
BYTES: Json = {"k": "bytes"}
NUMBER: Json = {"k": "union", "elems": [FLOAT, INT]}
# For a value of which it is only known that it may be None.
OPTIONAL: Json = {"k": "union", "elems": [ANY, NONE]}
SEQUENCES = ("list", "tuple", "set", "frozenset")

# Gives the Type of an Object value, which only its maker can tell.
ObjectType = Callable[[Json], Json]


def of(kind: str, *elems: Json) -> Json:
    """Make a type of this kind, with `any` for the parts that are not given."""
    count = 2 if kind == "dict" else 1 if kind in SEQUENCES or kind == "func" else 0
    return {"k": kind, "elems": [*elems, ANY, ANY][:count]} if count else {"k": kind}


def fixed_tuple(elems: list[Json]) -> Json:
    return {"k": "tuple", "elems": elems, "fixed": True}


def member(name: str, shape: Json, *, optional: bool = False) -> Json:
    return {"name": name, "type": shape, **({"optional": True} if optional else {})}


def texts(*values: str) -> Json:
    """Make a str type with these examples."""
    return {"k": "str", "values": [{"k": "str", "v": value} for value in values]}


def alternatives(shape: Json) -> list[Json]:
    """List what a type may be: nothing for `any`."""
    return list(shape["elems"]) if shape["k"] == "union" else [] if shape["k"] == "any" else [shape]


def without_none(shape: Json) -> Json:
    return union(one for one in alternatives(shape) if one["k"] != "none")


def union(shapes: Iterable[Json], limit: int = MAX_ALTERNATIVES) -> Json:
    """Join types in order of likelihood. Those of one kind merge, and None goes last."""
    merged: dict[tuple[Any, ...], Json] = {}
    for shape in shapes:
        for one in alternatives(shape):
            key = (one["k"], one.get("class"), len(one["elems"]) if _is_row(one) else None)
            merged[key] = _merge(merged[key], one) if key in merged else one
    elems = [one for one in merged.values() if one["k"] not in ("none", "any")][:limit]
    if not elems and ("any", None, None) in merged:
        elems.append(ANY)
    if ("none", None, None) in merged:
        elems.append(NONE)
    return {"k": "union", "elems": elems} if len(elems) > 1 else elems[0] if elems else ANY


def widened(shape: Json) -> Json:
    """Allow for more than an example showed: None alone says little, and a range is one list of ints."""
    if shape.get("class") == "builtins:range":
        return union([of("list", INT), shape])
    return OPTIONAL if shape["k"] == "none" else shape


def _is_row(shape: Json) -> bool:
    return shape["k"] == "tuple" and bool(shape.get("fixed"))


def _merge(first: Json, second: Json) -> Json:
    if first is second:
        return first
    merged = {**second, **first}
    if "elems" in first and "elems" in second:
        merged["elems"] = [union(pair) for pair in zip(first["elems"], second["elems"])]
    if "values" in first and "values" in second:
        values = distinct(first["values"] + second["values"])
        merged["values"] = values if first["k"] == "choice" else values[:MAX_VALUES]
    if "members" in first and "members" in second:
        names = {one["name"] for one in first["members"]}
        more = [{**one, "optional": True} for one in second["members"] if one["name"] not in names]
        merged["members"] = first["members"] + more
    return merged


def distinct(values: Iterable[Json]) -> list[Json]:
    return list({(one["k"], one["v"]) if "v" in one else repr(one): one for one in values}.values())


def is_whole(shape: Json) -> bool:
    """Report whether no part of the type is left open."""
    if shape["k"] == "any":
        return False
    members = shape.get("members", ())
    elems = () if shape["k"] == "dict" and shape.get("fixed") else shape.get("elems", ())
    return all(map(is_whole, elems)) and all(is_whole(one["type"]) for one in members)


def type_of(value: Json, objects: ObjectType) -> Json:
    """Return the type of which this Value is an example."""
    kind = value["k"]
    if kind in SCALAR_KINDS:
        aware = kind == "datetime" and value["v"][-6] in "+-"
        return {"k": kind, "aware": True} if aware else {"k": kind}
    if kind in ("object", "named"):
        return objects(value)
    items = [type_of(item, objects) for item in value.get("items", ())[:12]]
    if kind == "dict":
        return of(kind, union(type_of(key, objects) for key in value.get("keys", ())[:12]), union(items))
    if kind == "tuple" and 1 < len(items) <= 4:
        return fixed_tuple(items)
    if kind == "func":
        return {**of(kind, *items), "arity": value.get("v", "")}
    return of(kind, union(items))


def fits(value: Json, shape: Json, objects: ObjectType) -> bool:
    """Report whether a Value is of a type."""
    kind = shape["k"]
    if kind == "any":
        return True
    if kind == "union":
        return any(fits(value, one, objects) for one in shape["elems"])
    if kind == "choice":
        return value in shape["values"]
    if value["k"] == "object":
        return bool(kind == "object" and objects(value).get("class") == shape["class"])
    if kind != value["k"]:
        return False
    items, elems = value.get("items", ()), shape.get("elems", ())
    if _is_row(shape):
        return len(items) == len(elems) and all(fits(*pair, objects) for pair in zip(items, elems))
    if kind == "dict":
        named = {one["name"]: one["type"] for one in shape.get("members", ())}
        return all(
            fits(key, elems[0], objects) and fits(item, named.get(key.get("v"), elems[1]), objects)
            for key, item in zip(value.get("keys", ()), items)
        )
    return kind not in SEQUENCES or all(fits(item, elems[0], objects) for item in items)


def with_values(shape: Json, values: list[Json], objects: ObjectType, *, last: bool = False) -> Json:
    """Put each example where it fits, and its items likewise; before those that are there unless `last`."""
    kind = shape["k"]
    if not values or kind in ("choice", "none", "bool"):
        return shape
    if kind == "union":
        return {**shape, "elems": [with_values(one, values, objects, last=last) for one in shape["elems"]]}
    if kind == "float":
        values = [_as_float(value) for value in values]
    fitting = [value for value in values if fits(value, shape, objects)]
    if not fitting:
        return shape
    present = shape.get("values", [])
    result = {**shape, "values": distinct(present + fitting if last else fitting + present)[:MAX_VALUES]}
    if kind == "dict" or (kind in SEQUENCES and not _is_row(shape)):
        fields = ("keys", "items") if kind == "dict" else ("items",)
        result["elems"] = [
            with_values(elem, [part for one in fitting[:6] for part in one.get(field, ())[:6]], objects)
            for field, elem in zip(fields, shape["elems"])
        ]
    return result


def _as_float(value: Json) -> Json:
    return {"k": "float", "v": value["v"] + ".0"} if value["k"] == "int" and len(value["v"]) < 16 else value


def label(shape: Json) -> str:
    """Spell a type briefly, to tell one container class from another."""
    inner = [label(one) for one in shape.get("elems", ())] + [one["name"] for one in shape.get("members", ())]
    if shape["k"] == "choice":
        inner = [one["ref"]["name"] if "ref" in one else one.get("v", "") for one in shape["values"][:3]]
    return str(shape.get("class") or shape["k"]) + (f"[{','.join(inner)}]" if inner else "")
