"""Describes any object as a Value, by what it shows in public."""

from __future__ import annotations

import dis
import enum
import re
import sys
from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from types import FunctionType, MemberDescriptorType, MethodType, ModuleType
from typing import Any

from . import cover, literals
from .world.pins import Json, pins

# Bounds on what one value may add to a test.
_MOST_NODES, _MOST_ITEMS, _MOST_FIELDS, _DEEPEST, _LONGEST_TEXT = 160, 40, 14, 6, 1200
_PLENTY = 3
RAISE = dis.opmap["RAISE_VARARGS"]
_COLLECTIONS: dict[type, str] = {list: "list", tuple: "tuple", set: "set", frozenset: "frozenset"}
_BASES = (str, int, float, bytes, dict, *_COLLECTIONS)
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]{6,}|<\w*Mock [^<>]*id='\d+'>")
# The system's own wording of an error follows this.
_SYSTEM_ERROR = "[Errno "
# Objects of these library classes are rebuilt from their text.
_FROM_TEXT = frozenset({"uuid", "fractions", "ipaddress", "pathlib"})
_READERS = ("tolist", "getvalue", "isoformat", "geturl", "groups")

# Text that holds one of these belongs to this machine or to this run.
local_texts: list[str] = []


def field(by: str, name: str, value: Json) -> Json:
    return {"by": by, "name": name, "value": value}


def supports(cls: type, method: str) -> bool:
    """Whether instances have a special method. hasattr would also find an enum's own, on its metaclass."""
    return any(vars(base).get(method) is not None for base in cls.__mro__)


def _defined_by_ours(cls: type, name: str) -> bool:
    member = next((vars(base)[name] for base in cls.__mro__ if name in vars(base)), None)
    function = member.fget if isinstance(member, property) else member
    return isinstance(function, FunctionType) and pins.is_ours(function.__code__.co_filename)


def _is_ours(cls: type) -> bool:
    return pins.is_ours(getattr(sys.modules.get(cls.__module__), "__file__", None) or "")


def _is_stand_in(value: Any) -> bool:
    """Whether it is the probe's own, such as a standard stream, and so another object under a test runner."""
    return (
        value is sys.stdout
        or value is sys.stderr
        or type(value).__module__.startswith(f"{__package__}.world")
    )


def _class_ref(cls: type) -> Json | None:
    """The class by which a test on any system knows the object."""
    if cls.__name__ in ("PosixPath", "WindowsPath") and cls.__module__.startswith("pathlib"):
        return {"module": "pathlib", "name": "Path"}
    return literals.ref_of(cls)


class Encoder:
    def __init__(self) -> None:
        self._budget = _MOST_NODES
        self._within: list[int] = []
        self._described: dict[int, Any] = {}

    def encode(self, value: Any) -> Json:
        self._budget -= 1
        found = literals.scalar(value)
        if found is not None:
            return self._scalar(value, found)
        if id(value) in self._within or len(self._within) > _DEEPEST or self._budget < 0:
            return _instance(value, [])
        self._within.append(id(value))
        try:
            return self._composite(value)
        except (Exception, cover.Stop):
            return _instance(value, [])
        finally:
            self._within.pop()

    def _scalar(self, value: Any, found: Json) -> Json:
        text = found.get("v", "")
        if len(text) < 8:
            return found
        if found["k"] in ("str", "bytes", "path"):
            spans = [m.span() for m in _ADDRESS.finditer(text)]
            spans += [(text.index(t), len(text)) for t in (*local_texts, _SYSTEM_ERROR) if t in text]
            spans += [(text.index(t), text.rindex(t) + len(t)) for t in pins.foreign if t in text]
            if spans or len(text) > _LONGEST_TEXT:
                start, end = (min(spans)[0], max(s[1] for s in spans)) if spans else (40, len(text) - 40)
                ends = [{"k": found["k"], "v": text[:start][:200]}, {"k": found["k"], "v": text[end:][-200:]}]
                return {
                    "k": "varies",
                    "ref": _class_ref(type(value)),
                    "items": ends if found["k"] != "path" else [],
                }
        return found if len(text) <= _LONGEST_TEXT else _instance(value, [])

    def _is_repeat(self, value: Any) -> bool:
        """Whether an object was described already, on another way to it."""
        known = id(value) in self._described
        self._described[id(value)] = value
        return known

    def _composite(self, value: Any) -> Json:
        kind = type(value)
        if kind in _COLLECTIONS or kind is dict:
            return self._collection(value)
        if kind.__module__ == "unittest.mock":
            return _instance(value, [])
        if isinstance(value, type) and _class_ref(value) != literals.ref_of(value):
            return {"k": "instance", "v": "function"}
        if (
            isinstance(value, (enum.Enum, type, FunctionType, ModuleType))
            or kind is object
            or callable(value)
        ):
            ref = literals.ref_of(value)
            if ref is not None:
                return {"k": "named", "ref": ref}
        if isinstance(value, enum.Enum):
            return _instance(value, [field("attr", "value", self.encode(value.value))])
        if isinstance(value, (FunctionType, MethodType, type)):
            return {"k": "instance", "v": "function"}
        rebuilt = self._rebuilt(value)
        if rebuilt is not None:
            return rebuilt
        base = next((b for b in _BASES if isinstance(value, b)), None)
        if base is not None and not _defined_by_ours(kind, "__eq__") and base(value) == value:
            return _instance(value, []) if base is kind else self.encode(base(value))
        fields = [] if self._is_repeat(value) else self.fields(value)
        if isinstance(value, BaseException) and has_own_text(value) and str(value):
            fields.append(field("view", "str", self.encode(str(value))))
        return _instance(value, fields)

    def _collection(self, value: Any) -> Json:
        if len(value) > min(_MOST_ITEMS, self._budget):
            fields = [field("view", "len", self.encode(len(value)))]
            for i in (0, 1, -1) if isinstance(value, (list, tuple)) and len(value) > 2 else ():
                fields.append({"by": "key", "key": literals.scalar(i), "value": self.encode(value[i])})
            return _instance(value, fields)
        if isinstance(value, dict):
            keys = [self.encode(key) for key in value]
            return {"k": "dict", "keys": keys, "items": [self.encode(item) for item in value.values()]}
        items = [self.encode(item) for item in value]
        if isinstance(value, (set, frozenset)):
            items.sort(
                key=repr
                if any(i["k"] in ("object", "instance", "varies") for i in items)
                else literals.sort_key
            )
        return {"k": _COLLECTIONS[type(value)], "items": items}

    def _rebuilt(self, value: Any) -> Json | None:
        """A constructor call that gives an equal object, where that says as much as its fields do."""
        kind = type(value)
        args: list[tuple[str, Any]]
        if kind.__module__.partition(".")[0] in _FROM_TEXT:
            args = [("", str(value))]
        elif kind is OrderedDict:  # a plain dict would equal it in any order
            args = [("", dict(value))] if value else []
        elif kind in (complex, range, bytearray):
            parts = {"complex": ("real", "imag"), "range": ("start", "stop", "step")}.get(kind.__name__)
            args = [("", getattr(value, name)) for name in parts] if parts else [("", bytes(value))]
        else:
            names = _declared_fields(kind)
            # Code in the constructor would run on both sides of the comparison, and hide its own faults.
            own_logic = any(
                _defined_by_ours(kind, name) for name in ("__init__", "__new__", "__post_init__", "__eq__")
            )
            if not names or own_logic or any(name.startswith("_") for name in names):
                return None
            args = [(name, getattr(value, name)) for name in names]
        ref = literals.ref_of(kind)
        twin = None
        with suppress(Exception):
            twin = kind(*(v for name, v in args if not name), **{name: v for name, v in args if name})
        if ref is None or twin is None or (twin == value) is not True:
            return None
        budget = self._budget
        spelled = [{"name": name, "keyword": bool(name), "value": self.encode(v)} for name, v in args]
        if (
            '"instance"' in repr(spelled).replace("'", '"')
            or "'varies'" in repr(spelled)
            or "'nan'" in repr(spelled)
        ):
            self._budget = budget
            return None
        return {"k": "object", "call": {"fn": ref, "form": "constructor", "args": spelled}}

    def fields(self, value: Any) -> list[Json]:
        fields: list[Json] = []
        for by, name, read in _public(value):
            with suppress(Exception, cover.Stop):
                part = read()
                # Each field is an assertion of its own, and so weighs more than an item of a literal.
                self._budget -= 3
                if (
                    not isinstance(part, (MethodType, ModuleType))
                    and not _is_stand_in(part)
                    and len(fields) < _MOST_FIELDS
                    and self._budget > 0
                ):
                    fields.append(field(by, name, self.encode(part)))
        return fields


def _instance(value: Any, fields: list[Json]) -> Json:
    return {"k": "instance", "v": type(value).__name__, "ref": _class_ref(type(value)), "fields": fields}


def has_own_text(error: BaseException) -> bool:
    """Whether the package worded an exception. The interpreter's and the system's words vary."""
    tb = error.__traceback__
    while tb is not None and tb.tb_next is not None:
        tb = tb.tb_next
    if isinstance(error, OSError) and error.errno is not None:
        return False
    if tb is None:
        return True
    code = tb.tb_frame.f_code
    return pins.is_ours(code.co_filename) and code.co_code[tb.tb_lasti] == RAISE


def _declared_fields(kind: Any) -> list[str]:
    if hasattr(kind, "__dataclass_fields__"):
        return [name for name, f in kind.__dataclass_fields__.items() if f._field_type.name == "_FIELD"]
    if hasattr(kind, "__attrs_attrs__"):
        return [attribute.name for attribute in kind.__attrs_attrs__]
    return list(getattr(kind, "_fields", None) or getattr(kind, "model_fields", None) or ())


def _attribute_names(value: Any) -> list[str]:
    """Its public attributes and, unless those already say plenty, its properties."""
    kind = type(value)
    stored = [*_declared_fields(kind), *getattr(value, "__dict__", ())]
    derived = []
    for base in kind.__mro__:
        for name, member in vars(base).items():
            if isinstance(member, MemberDescriptorType) and base.__module__ != "builtins":
                stored.append(name)
            elif isinstance(member, property) and _defined_by_ours(base, name):
                derived.append(name)
    names = _public_names(stored)
    return names if len(names) >= _PLENTY else _public_names([*names, *derived])[: 2 * _PLENTY]


def _public_names(names: list[Any]) -> list[str]:
    return [n for n in dict.fromkeys(names) if isinstance(n, str) and n.isidentifier() and n[0] != "_"]


def _public(value: Any) -> Iterator[tuple[str, str, Callable[[], Any]]]:
    """The ways to look at an object that leave it as it is."""
    kind: Any = type(value)
    ours = _is_ours(kind) or kind.__name__ == "SimpleNamespace" or bool(_declared_fields(kind))
    names = _attribute_names(value) if ours else []
    if not ours:
        names = [name for name in ("status_code", "detail", "content", "pattern") if hasattr(value, name)]
    for name in names:
        yield "attr", name, lambda name=name: getattr(value, name)  # type: ignore[misc]
    if isinstance(value, BaseException):
        if _defined_by_ours(kind, "__bool__"):
            yield "view", "bool", lambda: bool(value)
        if not names and len(value.args) > 1 and has_own_text(value):
            yield "attr", "args", lambda: value.args
        return
    reader = next((name for name in _READERS if not ours and hasattr(kind, name)), None)
    if reader is not None:
        yield "method", reader, getattr(value, reader)
    elif isinstance(value, Mapping):
        yield "view", "dict", lambda: dict(value)
    elif supports(kind, "__iter__") and supports(kind, "__len__") and not supports(kind, "__next__"):
        with suppress(Exception):
            if len(value) <= _MOST_ITEMS:
                yield "view", "list", lambda: list(value)
    elif names:
        if _defined_by_ours(kind, "__bool__") and not supports(kind, "__len__"):
            yield "view", "bool", lambda: bool(value)
    elif ours and supports(kind, "__len__"):
        yield "view", "len", lambda: len(value)
    elif kind.__str__ is not object.__str__:
        yield "view", "str", lambda: str(value)
    elif (
        kind.__repr__ is not object.__repr__
        and kind.__module__ != "builtins"
        and not _ADDRESS.search(repr(value))
    ):
        yield "view", "repr", lambda: repr(value)


def encode(value: Any) -> Json:
    return Encoder().encode(value)


def encode_fields(value: Any) -> Json:
    """Describes an object by its fields even where a constructor call could spell it."""
    encoder = Encoder()
    if isinstance(value, _BASES) and not _attribute_names(value):
        return encoder.encode(value)
    return _instance(value, encoder.fields(value))
