"""Calls: to models, to traced functions with their arguments' terms, and to everything else."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable
from types import BuiltinMethodType, CoroutineType, FunctionType, GeneratorType, MethodType
from typing import Any

from . import documents, formats, regex, text
from .access import entry, look_up
from .collections import add_key, collect, elements, iterate, note_order, realign, remember
from .compare import membership
from .state import (
    Reliance,
    Sym,
    derived,
    drop,
    hint,
    leave,
    lift,
    made_by,
    now,
    origin_of,
    part,
    plain,
    received,
    shape_for,
    shape_of,
    store,
    symbolic,
    term_in,
    undo_of,
)
from .terms import family, frozen, time_part

Model = Callable[..., Any]

# Models of functions and classes, by identity. Each takes the site and then the call's own
# arguments, and returns NotImplemented, before any effect, for a call that it does not model.
models: dict[int, Model] = {}
# Models of the methods of classes that are written in C, by class and method name ("" for the
# constructor). Each takes the site and the class or the object first.
methods: dict[tuple[str, str], Model] = {}

_ROUNDING = frozenset({"quantize", "normalize", "to_integral_value", "to_integral", "conjugate"})
_ORDER_BLIND = frozenset(
    map(id, (len, set, frozenset, sorted, isinstance, bool, min, max, sum, any, all, type))
)


def call(site: int, function: Any, /, *args: Any, **kwargs: Any) -> Any:
    args = tuple(map(lift, args))
    owner = function.owner if type(function) is Sym else None
    function = plain(function)
    if args and id(function) not in _ORDER_BLIND and type(function) not in (FunctionType, MethodType):
        note_order(args[0])
    result = NotImplemented
    if type(function) is MethodType and id(function.__func__) in models:
        function, args = function.__func__, (function.__self__, *args)
    model = models.get(id(function))
    first: list[Any] = []
    if type(function) is BuiltinMethodType:
        owner = owner or lift(function.__self__)
        model, first = (model, []) if model else (_model_of(plain(owner), function.__name__), [owner])
    elif model is None and isinstance(function, type):
        model, first = _model_of(function, ""), [function]
    if model is not None:
        try:
            result = model(site, *first, *args, **kwargs)
        except TypeError as error:
            if error.__traceback__ is not None and error.__traceback__.tb_next is not None:
                raise
            # The model takes other arguments than these; the real function judges them.
    if result is NotImplemented and type(function) is BuiltinMethodType:
        result = _method(site, owner, function.__name__, args, kwargs)
    if result is not NotImplemented:
        return result
    if type(function) is FunctionType and origin_of(function):
        return _stand_in(function, args, kwargs)
    return _invoke(function, args, kwargs)


def _model_of(owner: Any, name: str) -> Model | None:
    cls = owner if isinstance(owner, type) else type(owner)
    model = methods.get((cls.__name__, name))
    if model is None:
        return None
    # The pinned clock's classes are subclasses that have the names of the real ones.
    real = cls.__base__ if cls.__base__ and cls.__base__.__name__ == cls.__name__ else cls
    return model if real.__module__ in ("builtins", "datetime", "_struct") else None


def _stand_in(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Calls a function that is an input, and suggests ones that raise what the code is ready for."""
    for handlers in list(now.handlers.values()):
        try:
            caught = handlers()
        except Exception:  # noqa: S112 - a name that is not bound yet
            continue
        for mark, classes in caught:
            cls = plain(classes[0] if type(classes) is tuple and classes else classes)
            mock = made_by(object, side_effect=RuntimeError if cls in (Exception, BaseException) else cls)
            if mock is not None:
                mock["call"]["fn"] = {"module": "unittest.mock", "name": "Mock"}
                hint("swap", mark, function, to=mock)
    result = _invoke(function, args, kwargs)
    return args[0] if args and result is plain(args[0]) else result


def _invoke(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    pending = now.pending = (args, kwargs)
    now.returned = None
    was_dropped, now.dropped = now.dropped, True
    direct = type(function) is FunctionType and "_tw_s_enter" in function.__code__.co_names
    if direct:
        now.dropped = was_dropped
    elif now.exact and any(callable(plain(x)) for x in (*args, *kwargs.values())):
        now.exact = False  # whether it calls back is a decision that nothing here sees
    result = function(*map(plain, args), **{name: plain(x) for name, x in kwargs.items()})
    if type(result) is GeneratorType or type(result) is CoroutineType:
        frame = result.gi_frame if type(result) is GeneratorType else result.cr_frame
        now.deferred[id(frame)] = (frame, pending)
        return result
    if isinstance(function, type) and type(result) is function:
        return _constructed(result, args, kwargs)
    was_traced = now.returned is not None
    result = received(result)
    if not was_traced and type(result) in (str, bytes, list, tuple):
        for x in args:
            if term_in(x) is not None and type(x.v) in (str, bytes):
                return text.located(result, x)
    return result


def _constructed(obj: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Finds the arguments among the fields of an object whose __init__ was generated."""
    cls = type(obj)
    fields = getattr(cls, "_fields", None) or getattr(cls, "__dataclass_fields__", None)
    if fields is None:
        fields = [a.name for a in getattr(cls, "__attrs_attrs__", ())]
    for name, x in (*zip(fields, args), *kwargs.items()):
        if type(x) is Sym:
            shape_for(obj).parts.setdefault(name, x)
            if isinstance(obj, tuple) and name in fields:
                store(obj, fields.index(name), x)
    return obj


def enter(
    names: tuple[str, ...], values: tuple[Any, ...], rest: Any, keywords: Any, reliance: Reliance | None
) -> list[Any]:
    """Gives a traced function's parameters the Syms of the call in progress.

    They are matched by identity and order, so this works through decorators and C callers too.
    """
    if reliance is None:
        drop()
    elif reliance[1] or reliance[2]:
        now.reliances.add(reliance)
    waiting = now.deferred.pop(id(sys._getframe(1)), None) if now.deferred else None
    args, kwargs = waiting[1] if waiting else now.pending
    result, at = [], 0
    for name, value in zip(names, values):
        if name in kwargs and plain(kwargs[name]) is value:
            result.append(kwargs[name])
        elif at < len(args) and plain(args[at]) is value:
            result.append(args[at])
            at += 1
        else:
            result.append(value)
    if rest:
        realign(rest, list(args[at:]))
    if keywords is not None:
        for name in keywords:
            store(keywords, name, kwargs.get(name))
    return result


def _method(site: int, x: Any, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    if type(x) is bytearray and name in ("decode", "startswith", "endswith", "find", "count"):
        x = frozen(x)
    value = plain(x)
    kind = family(value)
    if kind in ("str", "bytes"):
        if name == "join" and len(args) == 1:
            items = list(iterate(site, args[0]))
            joined = value.join(map(plain, items))
            if not items or any(type(plain(p)) is not type(joined) for p in (x, *items)):
                return symbolic(joined, None)
            return text.concatenate(*[p for item in items for p in (x, item)][1:])
        if name == "format":
            return formats.braces(x, args, kwargs)
        if undo_of(x) and term_in(x) is None and name in documents.NORMALIZING and not args:
            drop()
            return derived(getattr(value, name)(), x, lambda wanted: wanted)
        if any(term_in(v) is not None for v in (x, *args, *kwargs.values())) or name.endswith("with"):
            return text.method(site, x, name, args, kwargs)
    elif kind and term_in(x) is not None:
        drop()
        result = getattr(value, name)(*map(plain, args), **{k: plain(v) for k, v in kwargs.items()})
        return symbolic(result, x.t if name in _ROUNDING else None if args else time_part(x, name))
    elif isinstance(value, re.Pattern) and name in regex.POSITIONS:
        return regex.method(site, value, name, args, kwargs)
    elif isinstance(value, re.Match):
        return regex.match_method(value, name, args, kwargs)
    elif type(value) is list or type(value) is tuple:
        return _sequence_method(site, value, name, args, kwargs)
    elif isinstance(value, dict) and not kwargs:
        return _dict_method(site, value, name, args)
    elif type(value) is set and args and name in ("add", "remove", "discard"):
        if name == "add":
            add_key(value, args[0])
        else:
            membership(site, args[0], value, plain(args[0]) in value)
    elif type(value) in (set, frozenset) and name in ("intersection", "difference") and len(args) == 1:
        drop()
        result = getattr(value, name)(plain(args[0]))
        if type(plain(args[0])) in (set, frozenset):
            shape_for(result).operands = x, args[0]
        return result
    elif name == "pop":
        note_order(value)
    return NotImplemented


def _sequence_method(site: int, items: Any, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    drop()
    if name == "append" and len(args) == 1:
        store(items, len(items), args[0])
        return items.append(plain(args[0]))
    if name in ("index", "remove", "count") and args:
        membership(site, args[0], items, plain(args[0]) in items)
    if name == "extend" and len(args) == 1:
        args = (collect("List", list(iterate(site, args[0]))),)
    added = elements(args[0]) if name == "extend" and len(args) == 1 else list(args)
    if shape_of(items) is None and not any(type(x) is Sym for x in added):
        return getattr(items, name)(*map(plain, args), **{k: plain(v) for k, v in kwargs.items()})
    before = elements(items)
    result = getattr(items, name)(*map(plain, args), **{k: plain(v) for k, v in kwargs.items()})
    if name == "pop":
        taken = before.pop(plain(args[0]) if args else -1)
        remember(items, before)
        return taken
    realign(items, before + added)
    return remember(result, before) if name == "copy" else result


def _dict_method(site: int, table: dict[Any, Any], name: str, args: tuple[Any, ...]) -> Any:
    drop()
    if name in ("get", "pop", "setdefault") and 0 < len(args) < 3:
        key = plain(args[0])
        look_up(site, table, args[0])
        found = key in table
        result = getattr(table, name)(*map(plain, args))
        if name == "get" and not found and undo_of(table):
            return documents.absent(table, key, result)
        if name == "get":
            return entry(table, args[0], result, args[1] if len(args) == 2 else None)
        if found:
            return part(table, key, result)
        if name == "setdefault":
            add_key(table, args[0])
            store(table, key, args[-1] if len(args) == 2 else None)
        return args[1] if len(args) == 2 else result
    if shape_of(table) is None or args or name not in ("keys", "items", "values", "copy"):
        return NotImplemented
    result = getattr(table, name)()
    if name == "copy":
        shape_for(result).parts, shape_for(result).keys = (
            dict(shape_for(table).parts),
            shape_for(table).keys[:],
        )
    else:
        shape_for(result).source = table
    return result


def lazily(items: Any) -> Any:
    """An iterator of plain values for any consumer, from which a traced one recovers the Syms."""
    return (leave(x) for x in items)
