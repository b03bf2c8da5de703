"""Build values from values.json without reading any Python literal."""

import json
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path

SCALARS = {
    "none": lambda _: None,
    "bool": lambda text: text == "true",
    "int": lambda text: int(Decimal(text)),
    "float": float,
    "str": str,
    "bytes": lambda text: text.encode("latin-1"),
    "decimal": Decimal,
    "date": date.fromisoformat,
    "datetime": datetime.fromisoformat,
    "time": time.fromisoformat,
    "duration": lambda text: timedelta(microseconds=int(Decimal(text) * 10**6)),
    "path": Path,
}
COLLECTIONS = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}
VALUES = json.loads(Path("values.json").read_bytes())


def build(wire):
    if wire["k"] in SCALARS:
        return SCALARS[wire["k"]](wire.get("v", ""))
    items = map(build, wire.get("items", []))
    if wire["k"] == "dict":
        return dict(zip(map(build, wire.get("keys", [])), items))
    return COLLECTIONS[wire["k"]](items)


def exact(value):
    """Tell apart what == does not: 1 and 1.0, 0.0 and -0.0, 1.5 and 1.50."""
    if isinstance(value, (list, tuple)):
        return type(value), [exact(item) for item in value]
    if isinstance(value, dict):
        return dict, exact(list(value.items()))
    return type(value), value if isinstance(value, (int, set, frozenset)) else repr(value)


def checked(index, value):
    built = build(VALUES[index])
    assert exact(value) == exact(built)
    return built
