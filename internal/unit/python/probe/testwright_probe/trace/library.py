"""Models of the builtins and of the standard library's common functions."""

from __future__ import annotations

import functools
import math
import re
import sys
from collections.abc import Callable
from typing import Any

from . import access, binary, dates, documents, formats, maths, numbers, regex, text
from .calls import Model, call, lazily, models
from .collections import collect, iterate, keys_of, realign, unpack
from .compare import suggest_types, test, truth_term
from .state import (
    MaybeTerm,
    Sym,
    boolean,
    branch,
    derived,
    drop,
    integer,
    now,
    origin_of,
    part,
    plain,
    received,
    shape_for,
    shape_of,
    sort_of,
    string,
    suggest,
    symbolic,
    term,
    term_in,
    whole,
)
from .terms import DAY, family, length_of, term_of


def _models(*functions: Any) -> Callable[[Model], Model]:
    def register(model: Model) -> Model:
        models.update({id(function): model for function in functions})
        return model

    return register


def _number(x: Any) -> MaybeTerm:
    """The term of x if it is a symbolic number."""
    return term_of(x) if term_in(x) is not None and family(x.v) == "number" else None


def _is_text(x: Any) -> bool:
    return term_in(x) is not None and family(x.v) in ("str", "bytes")


@_models(len)
def _len(site: int, x: Any) -> Any:
    size = len(plain(x))
    result = Sym(size, length_of(x))
    shape = shape_of(x)
    result.measured = shape.source if shape and type(shape.source) is Sym and shape.t is None else x
    if result.t is None:
        drop()
    return result


@_models(bool)
def _bool(site: int, x: Any) -> Any:
    return symbolic(bool(plain(x)), truth_term(x))


@_models(int)
def _int(site: int, x: Any, base: Any = None) -> Any:
    if _is_text(x) and (base is None or plain(base) in range(2, 37)):
        t = text.require_number(site, x, int, int(plain(base) or 10))
        if base is None:
            return derived(symbolic(int(x.v), t), x, str)
        return symbolic(int(x.v, plain(base)), t)
    t = _number(x)
    if type(plain(x)) is str and not plain(x).strip().lstrip("+-").isdigit():
        suggest(site + 1, x, ["1"])
    if t is None or base is not None:
        return NotImplemented
    return symbolic(int(x.v), t if sort_of(t) == "int" else whole("trunc", t))


def _to_real(convert: Any, site: int, x: Any) -> Any:
    if _is_text(x):
        t = text.require_number(site, x, convert)
        return derived(symbolic(convert(x.v), t), x, str)
    drop()
    return NotImplemented if _number(x) is None else symbolic(convert(x.v), _number(x))


@_models(str)
def _str(site: int, x: Any) -> Any:
    if term_in(x) is None:
        return NotImplemented
    if type(x.v) is float:
        # The usual way to a Decimal; the digits themselves are not modelled.
        spelled = Sym(str(x.v))
        spelled.owner = x
        drop()
        return spelled
    return dates.written(site, x) if family(x.v) == "date" else text.as_text(x, str(x.v))


@_models(format)
def _format(site: int, x: Any, spec: Any = "") -> Any:
    return formats.field(x, -1, plain(spec))


@_models(ord)
def _ord(site: int, x: Any) -> Any:
    if not _is_text(x):
        return NotImplemented
    op, _, args, _ = now.terms[x.t]
    if op == "char":
        return symbolic(ord(x.v), args[0])
    branch(site, boolean("eq", whole("len", x.t), integer(1)), len(x.v) == 1)
    return symbolic(ord(x.v), whole("code", x.t, integer(0)))


@_models(chr)
def _chr(site: int, x: Any) -> Any:
    t = _number(x)
    drop()
    return NotImplemented if t is None else symbolic(chr(x.v), string("char", t))


def _of_number(function: Any, op: str, site: int, x: Any) -> Any:
    t = term_of(x) if term_in(x) is not None and family(x.v) in ("number", "timedelta") else None
    if t is None:
        return NotImplemented
    if op == "sqrt":
        branch(site, boolean("lt", t, integer(0)), x.v < 0)
        drop()
        return symbolic(function(x.v), term(op, "real", t))
    if op == "abs":
        if family(x.v) == "number":
            branch(site + 2, boolean("lt", t, integer(0)), x.v < 0)
        return symbolic(function(x.v), term(op, sort_of(t), t))
    return symbolic(function(x.v), t if sort_of(t) == "int" else whole(op, t))


@_models(round)
def _round(site: int, x: Any, ndigits: Any = None) -> Any:
    t, places = _number(x), plain(ndigits)
    if t is None or places is None:
        return _of_number(round, "round", site, x) if places is None else NotImplemented
    drop()
    if type(places) is not int or not 0 <= places < 12:
        return NotImplemented
    scale = integer(10**places)
    return symbolic(
        round(x.v, places), term("div", "real", whole("round", term("mul", sort_of(t), t, scale)), scale)
    )


@_models(divmod)
def _divmod(site: int, a: Any, b: Any) -> Any:
    if _number(a) is None and _number(b) is None:
        return NotImplemented
    return collect("Tuple", [numbers.binary(site, op, a, b) for op in ("FloorDiv", "Mod")])


@_models(pow)
def _pow(site: int, a: Any, b: Any, modulus: Any = None) -> Any:
    if _number(a) is None and _number(b) is None:
        return NotImplemented
    if modulus is None:
        return numbers.binary(site, "Pow", a, b)
    if (
        any(type(plain(x)) is not int for x in (a, b, modulus))
        or not 0 <= plain(b) <= 8
        or not plain(modulus)
    ):
        return NotImplemented
    return numbers.binary(site, "Mod", numbers.binary(site, "Pow", a, b), modulus)


def _keyed(site: int, options: dict[str, Any], items: list[Any]) -> dict[str, Any]:
    """The options of a sort, with a key function that is given each item's Sym."""
    known = {id(plain(x)): x for x in items}
    result = {name: plain(x) for name, x in options.items()}
    if result.get("key") is not None:
        now.exact = False
        result["key"] = lambda value: plain(call(site + 2, options["key"], known.get(id(value), value)))
    return result


def _extreme(function: Any, site: int, *args: Any, **options: Any) -> Any:
    if len(args) != 1 and (not args or "default" in options):
        return NotImplemented
    items = list(iterate(site, args[0]) if len(args) == 1 else args)
    result = function([plain(x) for x in items], **_keyed(site, options, items))
    terms = [term_of(x) for x in items]
    kinds = {family(plain(x)) for x in items}
    if (
        "key" in options
        or len(kinds) != 1
        or kinds & {"", "str", "bytes"}
        or all(term_in(x) is None for x in items)
    ):
        drop()
        return next((x for x in items if plain(x) is result), result)
    known = [t for t in terms if t is not None]
    best = known[0]
    for t in known[1:]:
        sort = "real" if "real" in (sort_of(t), sort_of(best)) else "int"
        wins = boolean("lt", t, best) if function is min else boolean("lt", best, t)
        if len(args) == 2:
            first, second = map(plain, args)
            branch(site + 2, wins, bool(second < first if function is min else first < second))
        best = term("ite", sort, wins, t, best)
    if len(known) < len(terms) or sort_of(best) == "real":
        drop()
    return symbolic(result, best)


@_models(sum)
def _sum(site: int, items: Any, start: Any = 0) -> Any:
    if isinstance(plain(start), (str, bytes, bytearray)):
        return NotImplemented
    found = [start]
    for x in iterate(site, items):
        found.append(x)
        start = numbers.binary(site, "Add", start, x)
    if type(plain(start)) is float:
        # Since 3.12, sum rounds less than a series of additions does.
        return symbolic(sum(map(plain, found[1:]), plain(found[0])), term_in(start))
    return start


@_models(any)
def _any(site: int, items: Any) -> bool:
    return any(test(site + 2, x) for x in iterate(site, items))


@_models(all)
def _all(site: int, items: Any) -> bool:
    return all(test(site + 2, x) for x in iterate(site, items))


def _gather(kind: str, site: int, items: Any) -> Any:
    result = collect(kind, list(iterate(site, items)))
    size = length_of(items)
    if size is not None and kind != "Set" and result != ():
        shape = shape_for(result)
        shape.t, shape.size = size, len(result)
    return result


@_models(set)
def _set(site: int, items: Any) -> Any:
    return NotImplemented if isinstance(items, (set, frozenset)) else _gather("Set", site, items)


@_models(dict)
def _dict(site: int, source: Any = (), /, **named: Any) -> Any:
    value = plain(source)
    if type(value) is dict:
        pairs = [(key, part(value, plain(key), value[plain(key)])) for key in keys_of(value)]
    elif hasattr(value, "keys"):
        return NotImplemented
    else:
        found = list(iterate(site, source))
        if not all(type(pair) in (tuple, list) and len(pair) == 2 for pair in found):
            return symbolic(dict(map(plain, found), **{k: plain(x) for k, x in named.items()}), None)
        pairs = [tuple(unpack(site + 2, pair, (None, None))) for pair in found]
    drop()
    return collect("Dict", [*pairs, *named.items()])


@_models(sorted)
def _sorted(site: int, items: Any, **options: Any) -> Any:
    drop()
    if isinstance(items, (set, frozenset)) and "key" not in options:
        return NotImplemented
    found = list(iterate(site, items))
    return realign(sorted(map(plain, found), **_keyed(site, options, found)), found)


@_models(reversed)
def _reversed(site: int, items: Any) -> Any:
    if _is_text(items):
        return lazily(iterate(site, Sym(items.v[::-1], string("reverse", items.t))))
    if type(items) in (list, tuple) and shape_of(items):
        return lazily(reversed(list(iterate(site, items))))
    return NotImplemented


@_models(iter)
def _iter(site: int, items: Any) -> Any:
    return lazily(iterate(site, items)) if _is_text(items) or type(items) in (list, tuple) else NotImplemented


@_models(enumerate)
def _enumerate(site: int, items: Any, start: Any = 0) -> Any:
    return (collect("Tuple", pair) for pair in enumerate(iterate(site, items), plain(start)))


@_models(zip)
def _zip(site: int, *sources: Any) -> Any:
    return (collect("Tuple", row) for row in zip(*(iterate(site, s) for s in sources)))


@_models(map)
def _map(site: int, function: Any, *sources: Any) -> Any:
    rows = zip(*(iterate(site, s) for s in sources))
    return lazily(call(site + 2, function, *row) for row in rows)


@_models(filter)
def _filter(site: int, function: Any, items: Any) -> Any:
    found = iterate(site, items)
    return lazily(x for x in found if test(site + 2, x if function is None else call(site + 2, function, x)))


@_models(range)
def _range(site: int, *bounds: Any) -> Any:
    result = range(*map(plain, bounds))
    start, stop = (0, bounds[0]) if len(bounds) == 1 else bounds[:2]
    low, high = term_of(start), term_of(stop)
    if (
        (term_in(start) is None and term_in(stop) is None)
        or low is None
        or high is None
        or abs(result.stop) > 1e15
    ):
        return result
    drop()
    step = abs(result.step)
    span = whole("sub", high, low) if result.step > 0 else whole("sub", low, high)
    shape = shape_for(result)
    shape.t = span if step == 1 else whole("floordiv", whole("add", span, integer(step - 1)), integer(step))
    shape.size, shape.source = len(result), term_in(start)
    return result


@_models(isinstance)
def _isinstance(site: int, x: Any, classes: Any) -> bool:
    drop()
    classes = plain(classes)
    result = isinstance(plain(x), classes)
    suggest_types(
        site + (not result), x, lambda v: isinstance(v, classes) != result, () if result else classes
    )
    return result


@_models(hasattr)
def _hasattr(site: int, x: Any, name: Any) -> bool:
    drop()
    result = hasattr(plain(x), plain(name))
    suggest_types(site + (not result), x, lambda v: hasattr(v, plain(name)) != result)
    return result


@_models(callable)
def _callable(site: int, x: Any) -> bool:
    drop()
    result = callable(plain(x))
    suggest_types(site + (not result), x, lambda v: callable(v) != result)
    return result


@_models(type)
def _type(site: int, x: Any) -> Any:
    drop()
    result = Sym(type(plain(x)))
    result.owner = x if type(x) is Sym or origin_of(x) else None
    return result if result.owner is not None else result.v


@_models(getattr)
def _getattr(site: int, x: Any, name: Any) -> Any:
    return access.attribute(x, plain(name), site)


@_models(setattr)
def _setattr(site: int, x: Any, name: Any, value: Any) -> None:
    access.Slot(site, x, True)[name] = value


@_models(next)
def _next(site: int, *args: Any) -> Any:
    drop()
    return received(next(*map(plain, args)))


def _decimal(cls: Any, site: int, x: Any) -> Any:
    if type(x) is Sym and x.t is None and x.owner is not None:
        return symbolic(cls(x.v), term_in(x.owner))
    if _is_text(x) and now.terms[x.t][0] == "digits":
        return symbolic(cls(x.v), now.terms[x.t][2][0])
    return _to_real(cls, site, x)


def _fraction(cls: Any, site: int, top: Any, bottom: Any = 1) -> Any:
    a, b = term_of(top), term_of(bottom)
    if a is None or b is None or {type(plain(top)), type(plain(bottom))} != {int}:
        return NotImplemented
    if term_in(top) is None and term_in(bottom) is None:
        return NotImplemented
    if term_in(bottom) is not None:
        branch(site, boolean("eq", b, integer(0)), plain(bottom) == 0)
    drop()
    result, t = cls(plain(top), plain(bottom)), term("div", "real", a, b)
    if result.denominator == plain(bottom):
        now.fields.update({(t, "numerator"): a, (t, "denominator"): b})
    return symbolic(result, t)


def _timedelta(cls: Any, site: int, days: Any = 0, seconds: Any = 0, **others: Any) -> Any:
    parts = {"days": days, "seconds": seconds, **others}
    result = cls(**{name: plain(x) for name, x in parts.items()})
    units = {"weeks": 7 * DAY, "days": DAY, "hours": 3600, "minutes": 60, "seconds": 1}
    if all(term_in(x) is None for x in parts.values()):
        return result
    drop()
    total: Any = 0
    for name, x in parts.items():
        total = numbers.binary(site, "Add", total, numbers.binary(site, "Mult", x, units.get(name, 0)))
    return symbolic(result, term_in(total))


def add_imported() -> None:
    """Adds the models of libraries that only the code under test imports."""
    if "decimal" in sys.modules:
        cls = sys.modules["decimal"].Decimal
        models[id(cls)] = functools.partial(_decimal, cls)
    if "fractions" in sys.modules:
        cls = sys.modules["fractions"].Fraction
        models[id(cls)] = functools.partial(_fraction, cls)
    for module, name, inverse in documents.DECODERS:
        if module in sys.modules:
            function = getattr(sys.modules[module], name)
            back = getattr(sys.modules[module], inverse)
            models[id(function)] = functools.partial(documents.decode, function, back)
    binary.add_imported()
    models.update(maths.MODELS)
    if "datetime" in sys.modules:
        cls = sys.modules["datetime"].timedelta
        models[id(cls)] = functools.partial(_timedelta, cls)


def _regex_function(name: str, site: int, *args: Any, **kwargs: Any) -> Any:
    return regex.function(site, name, args, kwargs) if args else NotImplemented


for _function, _op in (
    (abs, "abs"),
    (math.fabs, "abs"),
    (math.floor, "floor"),
    (math.ceil, "ceil"),
    (math.trunc, "trunc"),
    (math.sqrt, "sqrt"),
):
    models[id(_function)] = functools.partial(_of_number, _function, _op)
models.update({id(function): functools.partial(_extreme, function) for function in (min, max)})
for _name in regex.POSITIONS:
    models[id(getattr(re, _name))] = functools.partial(_regex_function, _name)
models[id(float)] = functools.partial(_to_real, float)
models[id(list)] = functools.partial(_gather, "List")
models[id(tuple)] = functools.partial(_gather, "Tuple")
