"""Builds the inputs of a traced run, each numbered one with a variable."""

from __future__ import annotations

import json
import sys
from typing import Any

from ..build import Builder, Json
from ..world import http
from . import calls, compare, documents, state
from .collections import add_key, remember
from .state import Sym, shape_for, term
from .terms import constant

_SORTS = {"bool": "bool", "str": "str", "bytes": "str", "float": "real", "decimal": "real"}
_SORTS.update(dict.fromkeys(("int", "date", "datetime", "time", "duration"), "int"))
# Sites are far larger, so this one is free for the truth of a returned value.
_RESULT_SITE = 4
_LOADS = json.loads


class TracedBuilder(Builder):
    def plain(self, x: Any) -> Any:
        return state.plain(x)

    def value(self, spec: Json) -> Any:
        made = super().value(spec)
        if spec["k"] == "func":
            shape_for(made).origin = spec.get("n", 0)
        return made

    def numbered(self, spec: Json, value: Any) -> Any:
        number = spec.get("n", 0)
        if not number:
            return value
        if spec["k"] == "object":
            if type(value) is not Sym:
                shape_for(value).origin = number
            else:
                value = Sym(value.v, value.t, number)
            return value
        sort = _SORTS.get(spec["k"])
        # NaN and the infinities are no reals; a run on them stays concrete.
        if sort is None or (sort == "real" and constant(value) is None):
            return Sym(value, None, number)
        return Sym(value, term("var", sort, text=str(number)), number)

    def collected(self, spec: Json, collection: Any, keys: list[Any], items: list[Any]) -> Any:
        kind, number = spec["k"], spec.get("n", 0)
        if kind in ("tuple", "frozenset") and not collection:
            return Sym(collection, None, number)  # there is only one, so it can have no shape
        shape = shape_for(collection)
        shape.origin = number
        if number and kind != "record":
            shape.t, shape.size = term("var", "int", text=str(number)), len(collection)
        if kind in ("list", "tuple"):
            return remember(collection, items)
        for key in keys if kind == "dict" else items if kind != "record" else ():
            add_key(collection, key)
        for key, item in zip(keys, items):
            state.store(collection, state.plain(key), item)
        return collection

    def apply(self, function: Any, args: list[Any], named: dict[str, Any]) -> Any:
        result = calls.call(0, function, *args, **named)
        if type(result) is Sym and type(result.v) is bool:
            compare.test(_RESULT_SITE, result)
        return result


def _decoded(function: Any) -> calls.Model:
    """A JSON reader that gives back the stand-in's own body, with its terms, when that is what it read."""

    def model(site: int, *args: Any, **named: Any) -> Any:
        state.drop()
        source = args[0] if args and function is _LOADS and type(args[0]) is Sym else None
        try:
            result = function(*map(state.plain, args), **{name: state.plain(x) for name, x in named.items()})
        except ValueError:
            if source is not None:
                state.suggest(site + 1, source, ["{}", "[1]"])
            raise
        if http.body and result == http.body[0]:
            return http.body[0]
        return result if source is None else documents.decoded(result, source, json.dumps)

    return model


def add_json_models() -> None:
    readers = [json.loads, json.load]
    readers += [sys.modules[name].Response.json for name in ("requests", "httpx") if name in sys.modules]
    calls.models.update({id(reader): _decoded(reader) for reader in readers})
