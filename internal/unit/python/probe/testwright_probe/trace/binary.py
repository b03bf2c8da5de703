"""Models of binary data: integers as bytes, struct, bytearray and hexadecimal."""

from __future__ import annotations

import re
import sys
from typing import Any

from .access import thawed
from .calls import methods, models
from .collections import elements, remember
from .state import Term, boolean, branch, drop, hint, integer, plain, string, symbolic, term_in, whole
from .terms import Formula, frozen, term_of

_MOST_BYTES = 32


def _data(x: Any) -> Any:
    """The Sym of symbolic bytes, or None."""
    x = frozen(x)
    return x if term_in(x) is not None and type(x.v) is bytes else None


def _fix_length(site: int, x: Any) -> None:
    drop()
    branch(site + 2, boolean("eq", whole("len", x.t), integer(len(x.v))), True, True)


def _number(s: Term, start: int, size: int, big: bool, signed: bool) -> Term:
    codes = [Formula(whole("code", s, integer(start + i))) for i in range(size)][:: 1 if big else -1]
    total = codes[0]
    if signed:
        total = Formula(whole("ite", boolean("lt", total.t, integer(128)), total.t, (total - 256).t))
    for code in codes[1:]:
        total = total * 256 + code
    return total.t


def _from_bytes(site: int, cls: Any, data: Any, *order: Any, **options: Any) -> Any:
    x = _data(data)
    if x is None or not 0 < len(x.v) <= _MOST_BYTES:
        return NotImplemented
    result = int.from_bytes(x.v, *map(plain, order), **{k: plain(v) for k, v in options.items()})
    _fix_length(site, x)
    big = plain(order[0] if order else options.get("byteorder", "big")) == "big"
    return symbolic(result, _number(x.t, 0, len(x.v), big, bool(plain(options.get("signed")))))


def _to_bytes(site: int, x: Any, *args: Any, **options: Any) -> Any:
    given = {"length": 1, "byteorder": "big", **dict(zip(("length", "byteorder"), args)), **options}
    size = plain(given["length"])
    if term_in(x) is None or type(x.v) is not int or type(size) is not int or not 0 < size <= _MOST_BYTES:
        return NotImplemented
    low = -(256**size) // 2 if plain(given.get("signed")) else 0
    fits = boolean("and", boolean("le", integer(low), x.t), boolean("lt", x.t, integer(low + 256**size)))
    branch(site, fits, low <= x.v < low + 256**size)
    drop()
    result = x.v.to_bytes(*map(plain, args), **{k: plain(v) for k, v in options.items()})
    parts = [string("char", (Formula(x.t) // 256**i % 256).t) for i in range(size)]
    return symbolic(result, string("concat", *parts[:: -1 if plain(given["byteorder"]) == "big" else 1]))


def _fields(layout: str, s: Term, offset: int, values: tuple[Any, ...]) -> list[Any]:
    size_of = sys.modules["struct"].calcsize
    order = layout[0] if layout.startswith(tuple("@=<>!")) else ""
    big = order in (">", "!") or (order != "<" and sys.byteorder == "big")
    items: list[Any] = []
    read = order
    for count, code in re.findall(r"([0-9]*)([a-zA-Z?])", layout):
        for one in [count + code] if code in "spx" or count == "0" else [code] * int(count or 1):
            read += one
            if code == "x" or (count == "0" and code not in "sp"):
                continue
            size, value = size_of(order + one), values[len(items)]
            start = offset + size_of(read) - size
            if type(value) is int:
                value = symbolic(value, _number(s, start, size, big, code.islower()))
            elif code in "sc":
                value = symbolic(value, string("slice", s, integer(start), integer(start + size)))
            items.append(value)
    return items


def _unpack(site: int, layout: Any, buffer: Any, offset: Any, whole_buffer: bool) -> Any:
    struct, x, layout, offset = sys.modules["struct"], _data(buffer), plain(layout), plain(offset)
    if x is None or type(layout) is not str or type(offset) is not int or offset < 0:
        return NotImplemented
    drop()
    needed = offset + struct.calcsize(layout)
    fits = len(x.v) == needed if whole_buffer else len(x.v) >= needed
    if not branch(site, boolean("eq" if whole_buffer else "le", integer(needed), whole("len", x.t)), fits):
        hint("resize", site + 1, x, delta=needed - len(x.v))
        return NotImplemented
    result = struct.unpack_from(layout, x.v, offset)
    return remember(result, _fields(layout, x.t, offset, result)) if len(result) <= _MOST_BYTES else result


def _bytes(site: int, cls: Any, source: Any) -> Any:
    x = _data(source)
    if x is None and type(source) in (list, tuple) and len(source) <= _MOST_BYTES:
        items = elements(source)
        if not any(term_in(i) is not None for i in items) or any(type(v) is not int for v in source):
            return NotImplemented
        drop()
        codes = [t for t in map(term_of, items) if t is not None]
        for item, code in zip(items, codes):
            if term_in(item) is not None:
                is_byte = boolean("and", boolean("le", integer(0), code), boolean("lt", code, integer(256)))
                branch(site, is_byte, 0 <= item.v < 256)
        x = symbolic(bytes(source), string("concat", *(string("char", code) for code in codes)))
    return NotImplemented if x is None else x if cls is bytes else thawed(x)


def _hex(site: int, data: Any) -> Any:
    x = _data(data)
    if x is None or not 0 < len(x.v) <= _MOST_BYTES:
        return NotImplemented
    _fix_length(site, x)
    digits = []
    for i in range(len(x.v)):
        code = Formula(whole("code", x.t, integer(i)))
        for half in (code // 16, code % 16):
            letter = whole("ite", boolean("lt", half.t, integer(10)), (half + 48).t, (half + 87).t)
            digits.append(string("char", letter))
    return symbolic(x.v.hex(), string("concat", *digits))


def _from_hex(site: int, cls: Any, x: Any) -> Any:
    if term_in(x) is None or type(x.v) is not str:
        return NotImplemented
    drop()
    pairs = "([0-9a-fA-F][0-9a-fA-F])+"
    usual = branch(site, boolean("matches", x.t, text=rf"\A{pairs}\z"), bool(re.fullmatch(pairs, x.v)))
    if not usual or len(x.v) > 2 * _MOST_BYTES:
        return NotImplemented
    _fix_length(site, x)
    cuts = (string("slice", x.t, integer(i), integer(i + 2)) for i in range(0, len(x.v), 2))
    t = string("concat", *(string("char", whole("parseint", cut, text="16")) for cut in cuts))
    return _bytes(site, cls, symbolic(bytes.fromhex(x.v), t))


def add_imported() -> None:
    struct = sys.modules.get("struct")
    if struct is not None:
        models[id(struct.unpack)] = lambda site, layout, buffer: _unpack(site, layout, buffer, 0, True)
        models[id(struct.unpack_from)] = lambda site, layout, buffer, offset=0: _unpack(
            site, layout, buffer, offset, False
        )


methods["int", "from_bytes"], methods["int", "to_bytes"] = _from_bytes, _to_bytes
methods["Struct", "unpack"] = lambda site, s, buffer: _unpack(site, s.format, buffer, 0, True)
methods["Struct", "unpack_from"] = lambda site, s, buffer, offset=0: _unpack(
    site, s.format, buffer, offset, False
)
for _name in ("bytes", "bytearray"):
    methods.update({(_name, ""): _bytes, (_name, "hex"): _hex, (_name, "fromhex"): _from_hex})
