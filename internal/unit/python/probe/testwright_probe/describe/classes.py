"""How to make the objects that types and receivers mention, and what can be done with them."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from enum import Enum
from typing import Any

from ..literals import Json, literal, ref_of
from . import shapes, syntax
from .annotations import choice
from .callables import Callables
from .objects import MISSING, inherits, is_a, is_abstract, is_class, is_getter, members_of, mro, peek
from .sources import Function

_MAX_DEPTH, _MAX_SUBCLASSES, _MAX_FACTORIES, _MAX_METHODS = 5, 8, 6, 80


def member_ref(cls: type, name: str) -> Json:
    owner = ref_of(cls) or {"module": cls.__module__, "name": cls.__qualname__}
    return {"module": owner["module"], "name": f"{owner['name']}.{name}" if name else owner["name"]}


def _is_public(obj: object) -> bool:
    ref = ref_of(obj)
    return ref is not None and not syntax.is_private(ref["name"])


def _mentions(part: Any) -> Iterator[str]:
    """Yield the class keys in a Callable or a Type."""
    if "receiver" in part:
        yield part["receiver"]
    if "class" in part:
        yield part["class"]
    inner = [one["type"] for one in (*part.get("params", ()), *part.get("members", ()))]
    for one in (*inner, *part.get("elems", ()), *filter(None, [part.get("returned")])):
        yield from _mentions(one)


class Classes:
    """Builds Module.Classes."""

    def __init__(self, callables: Callables) -> None:
        self.callables = callables
        self.usage = callables.usage
        self.project = callables.project
        self.annotations = callables.usage.annotations
        self._factories: dict[int, list[tuple[Function, object]]] = {}
        self._scanned: set[str] = set()
        self._heirs: dict[int, list[type]] | None = None
        # Classes whose constructor is a target: their methods show what it did.
        self.constructed: list[type] = []

    def reachable(self, targets: list[Json]) -> dict[str, Json]:
        """Describe every class that the targets mention, and those that these mention in turn."""
        made = [self.annotations.key(cls) for cls in self.constructed]
        depths = dict.fromkeys([key for target in targets for key in _mentions(target)] + made, 0)
        queue, found = list(depths), {}
        for key in queue:
            cls = self.annotations.classes.get(key)
            if cls is None:
                found[key] = self.annotations.library.classes[key]
            else:
                found[key] = self._describe(cls, key, depths[key])
            for one in (*found[key].get("makers", ()), *found[key].get("methods", ())):
                for other in _mentions(one):
                    if other not in depths:
                        depths[other] = depths[key] + 1
                        queue.append(other)
        return dict(sorted(found.items()))

    def _describe(self, cls: type, key: str, depth: int) -> Json:
        result: Json = {"name": cls.__name__}
        with self.project.tolerant():
            if depth <= _MAX_DEPTH:
                result["makers"] = self._makers(cls)
            if depth <= 1:
                result["methods"] = self._methods(cls, key)
        return {name: value for name, value in result.items() if value}

    def family(self, cls: type) -> list[type]:
        """List the class and its subclasses of ours, as far as they can be instantiated."""
        if self._heirs is None:
            self._heirs = {}
            for one in self.project.classes():
                for base in mro(one)[1:]:
                    self._heirs.setdefault(id(base), []).append(one)
        return [one for one in [cls, *self._heirs.get(id(cls), ())] if not is_abstract(one) and ref_of(one)]

    def _makers(self, cls: type) -> list[Json]:
        if inherits(cls, Enum):
            return self._enum_makers(cls)
        family = self.family(cls)
        public = [one for one in family if _is_public(one)]
        # A base whose methods only raise NotImplementedError is abstract in all but name.
        public.sort(key=self._has_stubs)
        makers = [self.constructor(one, brief=True) for one in public[:_MAX_SUBCLASSES]]
        factories = [maker for one in family[:_MAX_SUBCLASSES] for maker in self._factories_of(one)]
        found = [one for one in makers if one] + factories[:_MAX_FACTORIES]
        if not found and family and family[0] is cls:
            found = list(filter(None, [self.constructor(cls, brief=True)]))
        return found

    def _has_stubs(self, cls: type) -> bool:
        node = self.project.class_node(cls) if self.project.owns(cls) else None
        methods = [one for one in node.body if isinstance(one, syntax.DEFS)] if node else []
        return any(syntax.is_stub(one) and isinstance(one.body[-1], ast.Raise) for one in methods)

    def constructor(self, cls: type, *, brief: bool) -> Json | None:
        function = self.usage.constructor(cls)
        if function is None:
            return None
        ref = member_ref(cls, "")
        obj = peek(cls, function.name) if function.node else None
        return self.callables.describe(function, ref["name"], ref, "constructor", obj=obj, brief=brief)

    def _enum_makers(self, cls: type) -> list[Json]:
        ref = ref_of(cls)
        members = members_of(cls)
        # Calling an enum with one of its members gives that member.
        shape = choice([literal(one) for one in members])
        if ref is None or shape["k"] != "choice":
            return []
        param = {"name": "value", "passing": "positional", "type": shape, "declared": True}
        return [{"name": ref["name"], "ref": ref, "form": "constructor", "params": [param]}]

    def _factories_of(self, cls: type) -> list[Json]:
        if not self.project.owns(cls):
            return []
        found = []
        for name, stored, function in self._members(cls) if _is_public(cls) else ():
            if (not function.receiver or function.on_class) and not is_getter(stored):
                made = self._made_by(function)
                if made is cls or (made is function.owner and function.on_class):
                    ref = member_ref(cls, name)
                    found.append(
                        self.callables.describe(
                            function, ref["name"], ref, "function", obj=stored, brief=True
                        )
                    )
        for module in (self.project.home.name, cls.__module__, *self._siblings(cls)):
            self._scan(module)
        for function, obj in self._factories.get(id(cls), ())[:_MAX_FACTORIES]:
            named = ref_of(obj)
            if named is not None:
                found.append(
                    self.callables.describe(function, named["name"], named, "function", obj=obj, brief=True)
                )
        key = self.annotations.key(cls)
        # One that needs an instance to make an instance goes last.
        return sorted((one for one in found if not one.get("async")), key=lambda one: key in _mentions(one))

    def _siblings(self, cls: type) -> list[str]:
        """Name a few other modules of ours that import the class, and so may return it."""
        if _is_public(cls) and not is_abstract(cls) and self.usage.constructor(cls) is not None:
            return []
        holders = [one for one in self.project.modules() if one.get(cls.__name__) is cls]
        return [one["__name__"] for one in holders[:4] if "__name__" in one]

    def _scan(self, module: str) -> None:
        if module in self._scanned:
            return
        self._scanned.add(module)
        source = self.project.source(module)
        for name in source.by_name:
            obj = source.namespace.get(name, MISSING) if not name.startswith("_") else MISSING
            function = None if obj is MISSING or is_class(obj) else self.project.function(obj)
            made = self._made_by(function) if function else None
            if function is not None and made is not None:
                self._factories.setdefault(id(made), []).append((function, obj))

    def _made_by(self, function: Function) -> type | None:
        made = self.annotations.class_of(self.usage.returns(function))
        # A function that only hands its argument back makes nothing.
        return None if made is None or all(one.param for one in self.usage.read(function).returned) else made

    def _members(self, cls: type) -> Iterator[tuple[str, Any, Function]]:
        """Yield the public methods and properties that come from our code, nearest first."""
        seen: set[str] = set()
        functions: set[Function] = set()
        for base in mro(cls):
            for name, stored in list(vars(base).items()) if self.project.owns(base) else ():
                if name in seen or syntax.is_private(name) or is_class(stored):
                    continue
                function = self.project.function(stored, base)
                if function is not None and function.owner is not None:
                    if function not in functions or name in syntax.OPERATORS:
                        yield name, stored, function
                    functions.add(function)
            seen.update(vars(base))

    def _methods(self, cls: type, key: str) -> list[Json]:
        found: list[Json] = []
        for name, stored, function in self._members(cls):
            if not function.receiver or function.on_class or len(found) >= _MAX_METHODS:
                continue
            ref = member_ref(cls, name)
            setter = self.project.function(peek(stored, "fset"), cls) if is_a(stored, property) else None
            form = "getter" if is_getter(stored) else "method"
            found.append(self.callables.describe(function, ref["name"], ref, form, obj=stored, brief=True))
            if setter is not None and setter is not function:
                found.append(
                    self.callables.describe(setter, ref["name"] + ".setter", ref, "setter", brief=True)
                )
        return [{**one, "receiver": key} for one in found + self._settings(cls)]

    def _settings(self, cls: type) -> list[Json]:
        """Describe the public attributes that callers are meant to fill in after construction."""
        start = self.project.method(cls, "__init__")
        found: dict[str, Json] = {}
        for node in syntax.statements(getattr(start.node, "body", [])) if start else ():
            if (
                start is None
                or not isinstance(node, (ast.Assign, ast.AnnAssign))
                or not _is_blank(node.value)
            ):
                continue
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                if not isinstance(target, ast.Attribute) or syntax.last_name(target.value) != start.receiver:
                    continue
                name = target.attr
                if name.startswith("_") or is_getter(peek(cls, name)):
                    continue
                self.usage.read_class(cls)
                use = self.usage.read(start).me.part(("attr", name))
                stated = shapes.alternatives(shapes.union(one.fact or shapes.ANY for one in use.given))
                self.callables.evidence.effort = 0
                shape = self.callables.evidence.infer([use], 0, name, stated)
                ref = member_ref(cls, name)
                param = {"name": name, "passing": "positional", "type": shape}
                found[name] = {
                    "name": ref["name"] + ".setter",
                    "ref": ref,
                    "form": "setter",
                    "params": [param],
                }
        return [{**one, "changes": True} for one in found.values()]


def _is_blank(node: ast.expr | None) -> bool:
    """Report whether the expression is a constant or an empty collection."""
    if isinstance(node, ast.Call):
        return syntax.last_name(node) in ("list", "dict", "set") and not node.args and not node.keywords
    if isinstance(node, (ast.List, ast.Tuple, ast.Dict)):
        return not (node.keys if isinstance(node, ast.Dict) else node.elts)
    return isinstance(node.operand if isinstance(node, ast.UnaryOp) else node, ast.Constant)
