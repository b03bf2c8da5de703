"""Turns expressions that people wrote into Values, without running them."""

from __future__ import annotations

import ast
import builtins
import operator
from types import ModuleType
from typing import Any, Callable

from ..literals import SCALAR_KINDS, Json, from_scalar, literal, ref_of, scalar, sort_key
from . import shapes, syntax
from .objects import MISSING, dotted, is_a, is_class
from .sources import Function, bind
from .usage import Usage

# Constructors of plain data, which are safe to call.
_PURE = frozenset(
    syntax.words(
        "decimal.Decimal datetime.date datetime.datetime datetime.time datetime.timedelta pathlib.Path "
        "pathlib._local.Path builtins.float builtins.int builtins.str builtins.chr builtins.set "
        "builtins.frozenset builtins.tuple builtins.list builtins.dict"
    )
)
_TEXT_METHODS = frozenset(syntax.words("split splitlines strip lstrip rstrip lower upper join encode"))
_ARITHMETIC: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
}
_COLLECTIONS: dict[str, Any] = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}
_MAX_ITEMS, _MAX_TEXT, _MAX_SPELLING = 64, 4000, 12_000


class Live:
    """An imported object that a name is bound to."""

    def __init__(self, obj: object) -> None:
        self.obj = obj


def is_small(value: Json) -> bool:
    return len(repr(value)) < _MAX_SPELLING


def is_writable(value: Json) -> bool:
    """Report whether a test can spell the Value with public names."""
    if value["k"] == "named":
        return not syntax.is_private(value["ref"]["name"])
    return all(map(is_writable, value.get("items", ())))


def _data(value: Json | None) -> Any:
    """Return the plain data that a Value spells, or raise ValueError."""
    kind = value["k"] if value else ""
    if value and kind in SCALAR_KINDS:
        return from_scalar(value)
    if value and kind in _COLLECTIONS:
        return _COLLECTIONS[kind](_data(one) for one in value.get("items", ()))
    raise ValueError(kind)


class ValueReader:
    """Reads expressions in a scope that maps names, and `self.name`, to Values or Live objects.

    A name that is bound to None has a value that is not known.
    """

    def __init__(self, usage: Usage, made: dict[int, tuple[Json, Json]]) -> None:
        self.usage = usage
        self.project = usage.project
        self.made = made  # For the id of each Call that gives an object: the Call and the object's Type.
        self.scope: dict[str, Json | Live | None] = {}
        self.namespace: dict[str, Any] = {}

    def saw(self, function: Function, call: Json, *, whole: bool) -> None:
        """Take note of a call; it is `whole` if the receiver and all arguments are known."""

    def find(self, node: ast.expr) -> Any:
        """Return the live object that a dotted name stands for, or MISSING."""
        if isinstance(node, ast.Attribute):
            return self.project.attribute(self.find(node.value), node.attr)
        if not isinstance(node, ast.Name):
            return MISSING
        if node.id in self.scope:
            bound = self.scope[node.id]
            return bound.obj if isinstance(bound, Live) else MISSING
        home = self.project.home
        return (
            home.lookup(node.id) if self.namespace is home.namespace else vars(builtins).get(node.id, MISSING)
        )

    def value(self, node: ast.expr) -> Json | None:
        """Return the expression's Value, if it has one, noting the calls inside it."""
        if isinstance(node, ast.Constant):
            long = isinstance(node.value, (str, bytes)) and len(node.value) > _MAX_TEXT
            return None if long else scalar(node.value)
        if isinstance(node, (ast.Name, ast.Attribute)):
            return self._named(node)
        if isinstance(node, ast.Call):
            return self._call(node)
        if isinstance(node, (ast.List, ast.Tuple, ast.Set, ast.Dict)):
            return self._collection(node)
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
            return self._compute(operator.neg, [self.value(node.operand)])
        if isinstance(node, ast.BinOp):
            return self._binary(node)
        if isinstance(node, ast.Subscript):
            self._operator("__getitem__", self.value(node.value), self.value(node.slice))
        elif isinstance(node, ast.Await):
            self.value(node.value)
        elif isinstance(node, ast.Lambda):
            return self._lambda(node)
        else:
            for child in ast.iter_child_nodes(node):
                if isinstance(child, ast.expr):
                    self.value(child)
        return None

    def _named(self, node: ast.Name | ast.Attribute) -> Json | None:
        own = isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.value.id == "self"
        bound = self.scope.get(node.id if isinstance(node, ast.Name) else "self." + node.attr if own else "")
        if isinstance(bound, dict):
            return bound
        obj = self.find(node)
        if obj is not MISSING:
            value = literal(obj, _MAX_ITEMS)
            return value if value and is_writable(value) else None
        if isinstance(node, ast.Attribute):
            self.value(node.value)
        return None

    def _lambda(self, node: ast.Lambda) -> Json | None:
        names = [one.arg for one in node.args.args]
        stand_in: Json = {"k": "func", "v": "" if node.args.vararg else str(len(names))}
        if isinstance(node.body, ast.Name) and names[:1] == [node.body.id]:
            return stand_in
        outer = self.scope
        self.scope = {**outer, **dict.fromkeys(names)}
        result = self.value(node.body)
        self.scope = outer
        return {**stand_in, "items": [result]} if result else None

    def _collection(self, node: ast.List | ast.Tuple | ast.Set | ast.Dict) -> Json | None:
        result: Json = {"k": type(node).__name__.lower()}
        parts: dict[str, Any] = (
            {"keys": node.keys, "items": node.values} if isinstance(node, ast.Dict) else {"items": node.elts}
        )
        if len(parts["items"]) > _MAX_ITEMS * 4:
            return None
        for field, nodes in parts.items():
            if nodes:
                result[field] = [self.value(one) if one else None for one in nodes]
        if not all(all(result.get(field, ())) for field in parts):
            return None
        if isinstance(node, ast.Set):
            result["items"] = sorted(shapes.distinct(result["items"]), key=sort_key)
        return result

    def _binary(self, node: ast.BinOp) -> Json | None:
        left, right = self.value(node.left), self.value(node.right)
        if left is None or right is None:
            return None
        self._operator(f"__{syntax.BINARY[type(node.op)]}__", left, right)
        kinds = {left["k"], right["k"]}
        # These can make a huge result from small operands.
        grows = isinstance(node.op, (ast.Pow, ast.LShift)) or not kinds <= {"int", "float"}
        counts = [one for one in ((right,) if len(kinds) == 1 else (left, right)) if one["k"] == "int"]
        if type(node.op) not in _ARITHMETIC or (grows and any(abs(int(one["v"])) > 400 for one in counts)):
            return None
        return self._compute(_ARITHMETIC[type(node.op)], [left, right])

    def _compute(
        self, work: Any, args: list[Json | None], keywords: dict[str, Any] | None = None
    ) -> Json | None:
        try:
            result = literal(work(*map(_data, args), **(keywords or {})), _MAX_ITEMS)
        except (ValueError, TypeError, ArithmeticError, LookupError):
            return None
        return result if result and is_small(result) else None

    def type_of(self, value: Json) -> Json:
        """Return the Type of an Object value."""
        return self.made.get(id(value.get("call")), (value, shapes.ANY))[1]

    def _operator(self, name: str, on: Json | None, *args: Json | None) -> None:
        cls = self.usage.annotations.class_of(self.type_of(on)) if on and on["k"] == "object" else None
        method = self.project.method(cls, name) if cls else None
        if cls is not None and method is not None:
            self._record(method, _member_ref(cls, name), "method", list(args), {}, on)

    def _call(self, node: ast.Call) -> Json | None:
        func, arguments = node.func, node.args
        if syntax.last_name(func) in ("assertRaises", "raises") and len(arguments) > 1:
            if syntax.last_name(arguments[0]) in ("TypeError", "AttributeError"):
                return None
            func, arguments = arguments[1], arguments[2:]
        obj = self.find(func)
        on = self.value(func.value) if isinstance(func, ast.Attribute) and obj is MISSING else None
        args: list[Json | None] = []
        for arg in arguments:
            spread = self.value(arg.value) if isinstance(arg, ast.Starred) else None
            listed = spread is not None and spread["k"] in ("list", "tuple")
            if isinstance(arg, ast.Starred) and not listed:
                return None
            args += spread.get("items", []) if spread else [self.value(arg)]
        name = dotted(obj)
        if name in _PURE:
            return self._pure(obj, args, node.keywords)
        keywords = {one.arg or "": self.value(one.value) for one in node.keywords}
        if on is not None and on["k"] == "str" and syntax.last_name(func) in _TEXT_METHODS:
            return self._pure(getattr(str, syntax.last_name(func)), [on, *args], node.keywords)
        if on is not None and isinstance(func, ast.Attribute):
            self._method_call(on, func, args, keywords)
        elif obj is not MISSING:
            return self._function_call(obj, func, args, keywords)
        return None

    def _pure(self, obj: Any, args: list[Json | None], keywords: list[ast.keyword]) -> Json | None:
        # The order in which a set gives its items changes from run to run.
        if obj not in (set, frozenset) and any(one and "set'" in repr(one) for one in args):
            return None
        first = args[0] if len(args) == 1 else None
        if (
            first
            and first["k"] == "object"
            and first["call"]["fn"] == {"module": "builtins", "name": "range"}
        ):
            bounds = [one["value"] for one in first["call"]["args"]]
            return self._compute(lambda *ends: obj(range(*ends)[: _MAX_ITEMS + 1]), bounds)
        named = {}
        for one in keywords:
            live = self.find(one.value)
            try:
                named[one.arg or ""] = (
                    live if type(live).__name__ == "timezone" else _data(self.value(one.value))
                )
            except (ValueError, TypeError):
                return None
        return self._compute(obj, args, named)

    def _method_call(
        self, on: Json, func: ast.Attribute, args: list[Json | None], keywords: dict[str, Json | None]
    ) -> None:
        cls = self.usage.annotations.class_of(self.type_of(on)) if on["k"] == "object" else None
        method = self.project.method(cls, func.attr) if cls else None
        if cls is None or method is None:
            return
        bound = bool(method.receiver) and not method.on_class
        ref = _member_ref(cls, func.attr)
        call = self._record(
            method, ref, "method" if bound else "function", args, keywords, on if bound else None
        )
        if call is None or not bound or syntax.is_private(func.attr) or not self.usage.changes(method):
            return
        later = {**on, "then": [*on.get("then", ()), {key: call[key] for key in call if key != "on"}]}
        for name, value in self.scope.items():
            if value is on and len(later["then"]) <= 8 and is_small(later):
                self.scope[name] = later

    def _function_call(
        self, obj: Any, func: ast.expr, args: list[Json | None], keywords: dict[str, Json | None]
    ) -> Json | None:
        holder = self.find(func.value) if isinstance(func, ast.Attribute) else MISSING
        if is_class(obj) and self.project.owns(obj):
            function, ref, form = self.usage.constructor(obj), ref_of(obj), "constructor"
        else:
            function, form = None if is_class(obj) else self.project.function(obj), "function"
            if function is None:
                return self._library_call(obj, args, keywords)
            ref = _member_ref(holder, syntax.last_name(func)) if is_class(holder) else ref_of(obj)
            if function.receiver and not function.on_class:
                if holder is MISSING or is_a(holder, ModuleType) or is_class(holder):
                    return None
                ref = None
        call = self._record(function, ref, form, args, keywords, None) if function else None
        if call is None or function is None or syntax.is_private(call["fn"]["name"]) or call.get("async"):
            return None
        made = self.usage.annotations.of_class(obj) if is_class(obj) else self.usage.returns(function)
        made = shapes.without_none(made)
        if made["k"] != "object" or not is_small(call):
            return None
        self.made[id(call)] = (call, made)
        return {"k": "object", "call": call}

    def _library_call(
        self, obj: Any, args: list[Json | None], keywords: dict[str, Json | None]
    ) -> Json | None:
        library = self.usage.annotations.library
        made = library.type(dotted(obj)) if dotted(obj) else None
        if made is None or keywords or not all(args):
            return None
        maker = library.classes[made["class"]]["makers"][0]
        names = [one["name"] for one in maker["params"]]
        if len(args) > len(names):
            return None
        arguments = [{"name": name, "value": value} for name, value in zip(names, args)]
        call = {"fn": maker["ref"], "form": maker["form"], "args": arguments}
        self.made[id(call)] = (call, made)
        return {"k": "object", "call": call}

    def _record(
        self,
        function: Function,
        ref: Json | None,
        form: str,
        args: list[Json | None],
        keywords: dict[str, Json | None],
        on: Json | None,
    ) -> Json | None:
        """Note a call, and return it if it is whole."""
        takers = bind(function.parameters, len(args), list(keywords))
        arguments = []
        for taker, keyword, value in zip(
            takers, [""] * len(args) + list(keywords), [*args, *keywords.values()]
        ):
            if taker is not None and value is not None:
                name = {"name": keyword, "keyword": True} if keyword else {"name": taker.name}
                arguments.append({**name, "value": value})
        call: Json = {"fn": ref, "form": form}
        call.update((key, part) for key, part in (("on", on), ("args", arguments)) if part)
        if isinstance(function.node, ast.AsyncFunctionDef) and not self.usage.read(function).yields:
            call["async"] = True
        whole = ref is not None and "" not in keywords and len(arguments) == len(takers)
        whole = whole and all(one.optional or one in takers for one in function.parameters)
        self.saw(function, call, whole=whole)
        return call if whole else None


def _member_ref(cls: type, name: str) -> Json | None:
    owner = ref_of(cls)
    return {"module": owner["module"], "name": f"{owner['name']}.{name}"} if owner else None
