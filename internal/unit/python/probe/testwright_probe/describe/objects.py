"""Looking at the user's objects without running any of their code.

isinstance and getattr would wake lazy proxies and run properties, so neither is used on them.
"""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum
from types import FunctionType, MemberDescriptorType, MethodType, ModuleType
from typing import Any

MISSING: Any = object()
_MAX_LAYERS = 12


def is_a(obj: object, cls: type) -> bool:
    return inherits(type(obj), cls)


def mro(cls: type) -> tuple[type, ...]:
    bases: tuple[type, ...] = type.__dict__["__mro__"].__get__(cls)
    return bases


def inherits(cls: type, base: type) -> bool:
    return type.__subclasscheck__(base, cls)


def is_class(obj: object) -> bool:
    return is_a(obj, type)


def definer(cls: type, name: str) -> type | None:
    """Return the class from which `cls` gets an attribute."""
    return next((base for base in mro(cls) if name in vars(base)), None)


def own_attributes(obj: object) -> dict[str, Any]:
    holder = definer(type(obj), "__dict__")
    getter = vars(holder)["__dict__"] if holder else None
    if type(getter).__name__ not in ("getset_descriptor", "member_descriptor"):
        return {}
    found = object.__getattribute__(obj, "__dict__")
    return found if type(found) is dict else {}


def peek(obj: Any, name: str) -> Any:
    """Return an attribute as it is stored, or MISSING."""
    if is_class(obj):
        if inherits(obj, Enum) and name in vars(obj).get("_member_map_", ()):
            return vars(obj)["_member_map_"][name]
        holder = definer(obj, name)
        return vars(holder)[name] if holder else MISSING
    if obj is MISSING:
        return MISSING
    found = own_attributes(obj).get(name, MISSING)
    if found is MISSING and not is_a(obj, ModuleType):
        found = peek(type(obj), name)
        if type(found) is MemberDescriptorType:
            try:
                return found.__get__(obj)
            except AttributeError:
                return MISSING
    return found


def dotted(obj: Any) -> str:
    """Return "module.name" for a class or function, and "" for anything else."""
    if is_class(obj) or type(obj) is FunctionType or type(obj) is type(len):
        return f"{getattr(obj, '__module__', None)}.{obj.__qualname__}"
    return ""


def closure(function: FunctionType) -> dict[str, Any]:
    found = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
        try:
            found[name] = cell.cell_contents
        except ValueError:  # The variable is not bound yet.
            continue
    return found


def layers(obj: Any) -> Iterator[FunctionType]:
    """Yield the functions of which a decorated object is made, the outermost first."""
    queue, seen = [obj], {id(obj)}
    for one in queue:
        if type(one) is FunctionType:
            yield one
            wrapped = vars(one).get("__wrapped__")
            inner = [wrapped] if wrapped is not None else list(closure(one).values())
        elif is_a(one, staticmethod) or is_a(one, classmethod) or type(one) is MethodType:
            inner = [one.__func__]
        elif is_a(one, property):
            inner = [peek(one, "fget"), peek(one, "fset")]
        elif is_class(one) or is_a(one, ModuleType) or not (callable(one) or is_descriptor(one)):
            continue
        else:
            inner = [peek(one, "__wrapped__"), peek(one, "func"), *own_attributes(one).values()]
        for part in inner:
            if id(part) not in seen and len(queue) < _MAX_LAYERS and (callable(part) or is_descriptor(part)):
                seen.add(id(part))
                queue.append(part)


def is_descriptor(obj: object) -> bool:
    return definer(type(obj), "__get__") is not None


def is_getter(obj: object) -> bool:
    """Report whether a class attribute computes a value when it is read."""
    if is_a(obj, property):
        return True
    if callable(obj) or is_a(obj, staticmethod) or is_a(obj, classmethod) or not is_descriptor(obj):
        return False
    return "method" not in type(obj).__name__.lower() and next(layers(obj), None) is not None


def members_of(cls: type) -> list[Any]:
    """List an enum's members in their order, without aliases."""
    return list({id(one): one for one in vars(cls).get("_member_map_", {}).values()}.values())


def is_abstract(cls: type) -> bool:
    return bool(vars(cls).get("__abstractmethods__")) or vars(cls).get("_is_protocol") is True


def is_sentinel(obj: object) -> bool:
    """Report whether the object seems to exist only to stand for "no value"."""
    name = type(obj).__name__.lower()
    marks = ("sentinel", "missing", "unset", "nothing", "undefined", "notset", "nodefault")
    return type(obj) is object or any(mark in name for mark in marks)
