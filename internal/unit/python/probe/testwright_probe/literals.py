"""Python data as the Value JSON of the case model, and importable objects as its Ref."""

from __future__ import annotations

import sys
from enum import Enum
from importlib import import_module
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any, Callable

Json = dict[str, Any]

# Python refuses to turn an int of more than 4,300 digits into text, or to compile one.
_MAX_INT_BITS = 14_000

_home: list[ModuleType] = []
_resolved: dict[tuple[str, str], Any] = {}
# The object is kept beside its Ref so that its id cannot be reused.
_refs: dict[int, tuple[object, Json | None]] = {}
_MISSING = object()


def set_home(module: ModuleType) -> None:
    """Name the module under test, which ref_of prefers."""
    _home[:] = [module]
    _refs.clear()
    _resolved.clear()


def resolve(ref: Json) -> Any:
    """Return the object that a Ref names, importing its module if need be."""
    key = (ref["module"], ref["name"])
    found = _resolved.get(key, _MISSING)
    if found is _MISSING:
        found = sys.modules.get(key[0]) or import_module(key[0])
        for part in key[1].split("."):
            found = getattr(found, part)
        _resolved[key] = found
    return found


def ref_of(obj: object) -> Json | None:
    """Return the Ref by which a test can import a class, function, enum member or sentinel."""
    known = _refs.get(id(obj))
    if known is None:
        try:
            ref = _find_ref(obj)
        except Exception:  # Metaclasses and lazy modules may raise anything.
            ref = None
        if ref is None:
            return None
        known = _refs[id(obj)] = (obj, ref)
    return dict(known[1] or {})


def _find_ref(obj: Any) -> Json | None:
    cls = type(obj)
    if issubclass(cls, Enum):
        name = obj._name_
        owner = ref_of(cls) if cls.__members__.get(name) is obj else None
        return _member(owner, name)
    if cls is MethodType or cls is BuiltinFunctionType:
        bound = obj.__self__
        if issubclass(type(bound), type):
            same = getattr(bound, obj.__name__, None) == obj
            return _member(ref_of(bound), obj.__name__) if same else None
    if issubclass(cls, type) or cls in (FunctionType, BuiltinFunctionType) or _is_wrapper(obj):
        return _definition_ref(obj)
    if cls in _SCALARS or cls in _COLLECTIONS or _learn(cls) or cls is ModuleType:
        return None
    if obj is Ellipsis or obj is NotImplemented:
        return {"module": "builtins", "name": repr(obj)}
    return _search(obj, _homes() + _public_paths(cls.__module__), private=False)


def _is_wrapper(obj: object) -> bool:
    """Tell cached functions and methods of builtin types, which know their own name."""
    return type(obj).__name__ in ("_lru_cache_wrapper", "method_descriptor", "cython_function_or_method")


def _member(owner: Json | None, name: str) -> Json | None:
    from keyword import iskeyword

    if owner is None or not name.isidentifier() or iskeyword(name):
        return None
    return {"module": owner["module"], "name": owner["name"] + "." + name}


def _homes() -> list[str]:
    return [module.__name__ for module in _home]


def _definition_ref(obj: Any) -> Json | None:
    defined_in = getattr(obj, "__module__", None) or getattr(obj, "__objclass__", object).__module__
    name = obj.__qualname__
    paths = [defined_in] if defined_in in _homes() else _public_paths(defined_in)
    if "<" not in name:
        for path in paths:
            found: Any = sys.modules.get(path)
            first, *rest = name.split(".")
            found = vars(found).get(first) if found is not None else None
            for part in rest:
                found = getattr(found, part, None)
            if found is obj:
                ref = {"module": path, "name": name}
                if name.startswith("_") or path.startswith("_"):
                    return _search(obj, _homes() + paths, private=False) or ref
                return ref
    # Lambdas, results of factories and renamed classes go by the name that they were given.
    paths = _homes() + paths + (["types"] if defined_in == "builtins" else [])
    return _search(obj, paths, private=False) or _search(obj, paths, private=True)


# Where the standard library publishes what its accelerator modules define.
_PUBLISHED = {
    "_pydecimal": "decimal",
    "_pydatetime": "datetime",
    "posixpath": "os.path",
    "ntpath": "os.path",
    "genericpath": "os.path",
    "posix": "os",
    "nt": "os",
    "_collections_abc": "collections.abc",
    "sre_constants": "re",
}


def _public_paths(module: object) -> list[str]:
    """List the modules that may export what `module` defines, the best first."""
    if not isinstance(module, str) or module == "__main__":
        return []
    parts = module.split(".")
    paths = [_PUBLISHED[module]] if module in _PUBLISHED else []
    hidden = next((i for i, part in enumerate(parts) if part.startswith("_")), None)
    if hidden == 0:
        paths.append(parts[0].lstrip("_"))
    elif hidden is not None:
        paths += [".".join(parts[:i]) for i in range(hidden, 0, -1)]
    elif not any(home.split(".")[0] == parts[0] for home in _homes()):
        # People import a library's names from its top: json.JSONDecodeError.
        paths += [".".join(parts[:i]) for i in range(1, len(parts))]
    return [*paths, module]


def _search(obj: object, paths: list[str], *, private: bool) -> Json | None:
    for path in paths:
        module = sys.modules.get(path)
        for name, value in list(vars(module).items()) if module is not None else ():
            if value is obj and name.startswith("_") == private and name.isidentifier():
                return {"module": path, "name": name}
    return None


def _str(value: str) -> Json | None:
    if not value.isascii():
        try:
            value.encode()
        except UnicodeEncodeError:
            return None
    return {"k": "str", "v": value}


def _int(value: int) -> Json | None:
    return {"k": "int", "v": str(value)} if value.bit_length() <= _MAX_INT_BITS else None


def _datetime(value: Any) -> Json | None:
    zone = value.tzinfo
    if zone is not None:
        if type(zone) is not sys.modules["datetime"].timezone:
            return None
        offset = zone.utcoffset(None)
        if offset.seconds % 60 or offset.microseconds or zone.tzname(None) != type(zone)(offset).tzname(None):
            return None
    return None if value.fold else {"k": "datetime", "v": value.isoformat()}


def _time(value: Any) -> Json | None:
    return {"k": "time", "v": value.isoformat()} if value.tzinfo is None and not value.fold else None


def _duration(value: Any) -> Json:
    micros = (value.days * 86_400 + value.seconds) * 1_000_000 + value.microseconds
    whole, part = divmod(abs(micros), 1_000_000)
    fraction = f".{part:06d}".rstrip("0") if part else ""
    return {"k": "duration", "v": f"{'-' if micros < 0 else ''}{whole}{fraction}"}


def _path(value: Any) -> Json | None:
    text = value.as_posix()
    return {"k": "path", "v": text} if _str(text) else None


_SCALARS: dict[type, Callable[[Any], Json | None]] = {
    type(None): lambda _: {"k": "none"},
    bool: lambda value: {"k": "bool", "v": "true" if value else "false"},
    int: _int,
    float: lambda value: {"k": "float", "v": repr(value)},
    str: _str,
    bytes: lambda value: {"k": "bytes", "v": value.decode("latin-1")},
}
_COLLECTIONS: dict[type, str] = {
    list: "list",
    tuple: "tuple",
    set: "set",
    frozenset: "frozenset",
    dict: "dict",
}

# These join _SCALARS on first sight, so that their modules are never imported for nothing.
_LATE: dict[str, tuple[str, Callable[[Any], Json | None]]] = {
    "Decimal": ("decimal", lambda value: {"k": "decimal", "v": str(value)}),
    "date": ("datetime", lambda value: {"k": "date", "v": value.isoformat()}),
    "datetime": ("datetime", _datetime),
    "time": ("datetime", _time),
    "timedelta": ("datetime", _duration),
    "PosixPath": ("pathlib", _path),
    "WindowsPath": ("pathlib", _path),
}


def _learn(cls: type) -> Callable[[Any], Json | None] | None:
    late = _LATE.get(cls.__name__)
    if late is None or getattr(sys.modules.get(late[0]), cls.__name__, None) is not cls:
        return None
    _SCALARS[cls] = late[1]
    return late[1]


def scalar(value: object) -> Json | None:
    """Return the Value of a scalar of an exact built-in type, or None for anything else."""
    cls = type(value)
    try:
        spell = _SCALARS.get(cls) or _learn(cls)
    except TypeError:  # A metaclass that defines __eq__ makes its classes unhashable.
        return None
    return spell(value) if spell is not None else None


def _read_duration(text: str) -> object:
    from decimal import Context, Decimal

    micros = round(Decimal(text).scaleb(6, Context(prec=60)))
    return import_module("datetime").timedelta(microseconds=micros)


def _read_moment(name: str) -> Callable[[str], object]:
    def read(text: str) -> object:
        whole, dot, rest = text.replace("Z", "+00:00").partition(".")
        if dot:  # Before 3.11, fromisoformat wants exactly three or six digits.
            zone = rest.lstrip("0123456789")
            whole += "." + rest[: len(rest) - len(zone)].ljust(6, "0")[:6] + zone
        return getattr(import_module("datetime"), name).fromisoformat(whole)

    return read


_READERS: dict[str, Callable[[str], object]] = {
    "none": lambda _: None,
    "bool": lambda text: text == "true",
    "int": int,
    "float": float,
    "str": str,
    "bytes": lambda text: text.encode("latin-1"),
    "decimal": lambda text: import_module("decimal").Decimal(text),
    "date": _read_moment("date"),
    "datetime": _read_moment("datetime"),
    "time": _read_moment("time"),
    "duration": _read_duration,
    "path": lambda text: import_module("pathlib").Path(text),
}
SCALAR_KINDS = frozenset(_READERS)


def from_scalar(value: Json) -> Any:
    """Return the object that a scalar Value spells. Any other kind is a KeyError."""
    return _READERS[value["k"]](value.get("v", ""))


def literal(value: object, limit: int = 200) -> Json | None:
    """Return the Value of plain data, or None if no literal of at most `limit` nodes spells it."""
    try:
        return scalar(value) or _literal(value, [limit])
    except (RecursionError, TypeError):
        return None


def _literal(value: Any, budget: list[int]) -> Json | None:
    # A cycle needs no check of its own: it uses up the budget.
    budget[0] -= 1
    if budget[0] < 0:
        return None
    cls = type(value)
    kind = _COLLECTIONS.get(cls)
    if kind is None:
        spell = _SCALARS.get(cls) or _learn(cls)
        if spell is not None:
            return spell(value)
        ref = ref_of(value)
        return {"k": "named", "ref": ref} if ref is not None else None
    result: Json = {"k": kind}
    if not value:
        return result
    for field, parts in (("keys", value), ("items", value.values())) if cls is dict else (("items", value),):
        spelled = result[field] = []
        for part in parts:
            item = _literal(part, budget)
            if item is None:
                return None
            spelled.append(item)
    if cls is set or cls is frozenset:
        result["items"].sort(key=sort_key)
    return result


def sort_key(value: Json) -> tuple[Any, ...]:
    """Order Values the same way in every run: numbers by size, the rest by kind and text."""
    kind, text = value["k"], value.get("v", "")
    if kind in ("int", "float") and text != "nan":
        return ("", int(text) if kind == "int" else float(text), kind, ())
    if "ref" in value:
        text = value["ref"]["module"] + ":" + value["ref"]["name"]
    return (kind, 0, text, tuple(sort_key(item) for item in value.get("items", ())))
