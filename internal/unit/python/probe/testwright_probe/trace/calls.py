"""Calls: to models, to traced functions with their arguments' terms, and to everything else."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable
from types import BuiltinMethodType, CoroutineType, FunctionType, GeneratorType, MethodType
from typing import Any

from . import regex, text
from .access import look_up
from .collections import add_key, collect, elements, iterate, keys_of, note_order, realign, remember
from .compare import membership
from .state import (
    Sym,
    drop,
    leave,
    lift,
    now,
    part,
    plain,
    received,
    shape_for,
    shape_of,
    store,
    symbolic,
    term_in,
)
from .terms import family, time_part

Model = Callable[..., Any]

# Models of functions and classes, by identity. Each takes the site and then the call's own
# arguments, and returns NotImplemented, before any effect, for a call that it does not model.
models: dict[int, Model] = {}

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
    if id(function) in models:
        try:
            result = models[id(function)](site, *args, **kwargs)
        except TypeError as error:
            if error.__traceback__ is not None and error.__traceback__.tb_next is not None:
                raise
            # The model takes other arguments than these; the real function judges them.
    elif type(function) is BuiltinMethodType:
        result = _method(site, owner or lift(function.__self__), function.__name__, args, kwargs)
    return _invoke(function, args, kwargs) if result is NotImplemented else result


def _invoke(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    pending = now.pending = (args, kwargs)
    now.returned = None
    was_dropped, now.dropped = now.dropped, True
    direct = type(function) is FunctionType and "_tw_s_enter" in function.__code__.co_names
    if direct:
        now.dropped = was_dropped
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
    names: tuple[str, ...], values: tuple[Any, ...], rest: Any, keywords: Any, closed: bool
) -> list[Any]:
    """Gives a traced function's parameters the Syms of the call in progress.

    They are matched by identity and order, so this works through decorators and C callers too.
    """
    if not closed:
        drop()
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
    value = plain(x)
    kind = family(value)
    if kind in ("str", "bytes"):
        if name == "join" and len(args) == 1:
            items = list(iterate(site, args[0]))
            value.join(map(plain, items))  # for its errors
            return text.concatenate(*[p for item in items for p in (x, item)][1:]) if items else value[:0]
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
        if found:
            return part(table, key, result)
        if name == "setdefault":
            add_key(table, args[0])
            store(table, key, args[-1] if len(args) == 2 else None)
        return args[1] if len(args) == 2 else result
    if shape_of(table) is None or args or name not in ("items", "values"):
        return NotImplemented
    keys = list(keys_of(table))
    values = [part(table, plain(key), table[plain(key)]) for key in keys]
    return collect(
        "List", values if name == "values" else [collect("Tuple", pair) for pair in zip(keys, values)]
    )


def lazily(items: Any) -> Any:
    """An iterator of plain values for any consumer, from which a traced one recovers the Syms."""
    return (leave(x) for x in items)
