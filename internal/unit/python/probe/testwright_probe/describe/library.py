"""How to make objects of common library classes, whose signatures say too little."""

from __future__ import annotations

from ..literals import Json, literal
from . import shapes
from .shapes import ANY, BYTES, FLOAT, INT, STR

# Names under which these classes report themselves or are written in annotations.
_SPELLINGS = {
    "_io.StringIO": "io.StringIO",
    "_io.BytesIO": "io.BytesIO",
    "re.compile": "re.Pattern",
    "numpy.array": "numpy.ndarray",
    "builtins.iter": "builtins.iterator",
}


def _examples(shape: Json, *values: object) -> Json:
    return {**shape, "values": [literal(value) for value in values]}


def _choice(*values: object) -> Json:
    """Allow these values only, for a maker that rejects nearly all others."""
    return _examples({"k": "choice"}, *values)


def _recipe(name: str, elems: list[Json]) -> list[tuple[str, Json]] | None:
    first, second = [*elems, ANY, ANY][:2]
    key = STR if first is ANY else first
    items = [("iterable", shapes.of("list", first))]
    small = _choice(0, 1, 2, 3, 5, -1)
    if name == "collections.defaultdict":
        factory = {"k": second["k"] if second["k"] in ("list", "set", "dict", "str", "float") else "int"}
        named = {"k": "named", "ref": {"module": "builtins", "name": factory["k"]}}
        mapping = shapes.of("dict", key, INT if second is ANY else second)
        return [("default_factory", {"k": "choice", "values": [named]}), ("mapping", mapping)]
    if name.startswith("ipaddress."):
        return [("address", _choice(*_ADDRESSES[name[10:]]))] if name[10:] in _ADDRESSES else None
    return {
        "uuid.UUID": [("hex", _choice(*_UUIDS))],
        "fractions.Fraction": [("numerator", INT), ("denominator", _choice(2, 1, 3, 4, 10, 100))],
        "builtins.complex": [("real", FLOAT), ("imag", FLOAT)],
        "builtins.slice": [("start", small), ("stop", _choice(2, 0, 1, 3, 10, -1, None))],
        "builtins.range": [("start", small), ("stop", _choice(3, 0, 1, 2, 10))],
        "builtins.bytearray": [("source", BYTES)],
        "builtins.memoryview": [("object", BYTES)],
        "builtins.iterator": items,
        "re.Pattern": [("pattern", _choice("[a-z]+", r"\d+", r"(\w+)=(\w+)", r"\s+", ".*"))],
        "io.StringIO": [("initial_value", shapes.texts("first line\nsecond line\n", ""))],
        "io.BytesIO": [("initial_bytes", _examples(BYTES, b"first line\nsecond line\n", b""))],
        "collections.deque": items,
        "collections.OrderedDict": [("mapping", shapes.of("dict", key, second))],
        "collections.Counter": [("mapping", shapes.of("dict", key, INT))],
        "numpy.ndarray": [("object", _examples(shapes.of("list", FLOAT), [1.0, 2.0, 3.0]))],
        "datetime.timezone": [("offset", {"k": "choice", "values": _OFFSETS})],
        "logging.Logger": [("name", _choice("example"))],
    }.get(name)


_UUIDS = ("12345678-1234-4678-9234-567812345678", "00000000-0000-0000-0000-000000000000")
_OFFSETS = [{"k": "duration", "v": seconds} for seconds in ("0", "7200", "-18000")]
_ADDRESSES = {
    "IPv4Address": ("192.0.2.1", "10.0.0.1", "127.0.0.1", "8.8.8.8", "224.0.0.1", "0.0.0.0"),
    "IPv6Address": ("2001:db8::1", "::1", "fe80::1", "::ffff:192.0.2.1"),
    "IPv4Network": ("192.0.2.0/24", "10.0.0.0/8", "192.0.2.1/32", "0.0.0.0/0"),
    "IPv6Network": ("2001:db8::/32", "::1/128"),
    "IPv4Interface": ("192.0.2.1/24", "10.0.0.1/8"),
    "IPv6Interface": ("2001:db8::1/64",),
}
_FACTORIES = {"re.Pattern": "compile", "numpy.ndarray": "array", "builtins.iterator": "iter"}


class Library:
    """The library classes that have been asked for, by their key in Module.Classes."""

    def __init__(self) -> None:
        self.classes: dict[str, Json] = {}

    def type(self, name: str, elems: list[Json] | None = None) -> Json | None:
        """Return the Type for a dotted class name, or None if there is no recipe for it."""
        name = _SPELLINGS.get(name, name)
        elems = elems if elems and any(one["k"] != "any" for one in elems) else []
        recipe = _recipe(name, elems)
        if recipe is None:
            return None
        module, _, short = name.rpartition(".")
        # A container of ints is made differently from one of strs, so each has its own key.
        generic = module == "collections" or short == "iterator"
        suffix = f"[{','.join(map(shapes.label, elems))}]" if elems and generic else ""
        key = f"{module}:{short}{suffix}"
        maker = {
            "name": _FACTORIES.get(name, short),
            "ref": {"module": module, "name": _FACTORIES.get(name, short)},
            "form": "function" if name in _FACTORIES else "constructor",
            "params": [{"name": one, "passing": "positional", "type": shape} for one, shape in recipe],
        }
        self.classes.setdefault(key, {"name": short, "makers": [maker]})
        return {"k": "object", "class": key}
