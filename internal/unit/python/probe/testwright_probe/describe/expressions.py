"""Reads expressions, noting in slots what each one does with its values."""

from __future__ import annotations

import ast
from types import ModuleType
from typing import TYPE_CHECKING, Any

from ..literals import Json
from . import known, operations, shapes, slots, syntax
from .objects import MISSING, definer, dotted, is_a, is_class, is_descriptor, is_getter
from .slots import ITEM, KEY, VALUE, Slot, holding, row
from .sources import Function, Parameter, bind

if TYPE_CHECKING:
    from .usage import Summary, Usage

Scope = dict[str, Slot]
# In a scope, this before a name says that a test of the name's type has failed.
REJECTED = "!"
_CONSTANTS: dict[type, Json] = {type(None): shapes.NONE}
_CONSTANTS.update((cls, shapes.of(cls.__name__)) for cls in (bool, int, float, str, bytes))


class ExpressionReader:
    """The half of a body's reader that knows expressions. `scope` maps local names to slots."""

    def __init__(self, usage: Usage, summary: Summary) -> None:
        self.usage = usage
        self.summary = summary
        self.function = summary.function
        self.scope: Scope = dict(summary.slots)
        self.me = Slot()
        owner = self.function.owner
        if owner is not None and self.function.receiver:
            self.me = Slot(obj=owner) if self.function.on_class else Slot(usage.instance_of(owner))
            self.scope[self.function.receiver] = self.me

    def assign(self, target: ast.expr, value: Slot) -> None:
        if isinstance(target, ast.Name):
            self.scope[target.id] = value
            value.name = value.name or target.id
        elif isinstance(target, (ast.Tuple, ast.List)):
            starred = any(isinstance(one, ast.Starred) for one in target.elts)
            value.need(slots.SEQUENCE if starred else ("tuple", "list", "str"))
            value.width = value.width or (0 if starred else len(target.elts))
            for i, one in enumerate(target.elts):
                if isinstance(one, ast.Starred):
                    self.assign(one.value, holding("list", value.part(ITEM)))
                else:
                    self.assign(one, value.part(ITEM if starred else ("at", i)))
        else:
            place = self.read(target)
            value.flow(place)
            place.change()
            if isinstance(target, ast.Subscript) and place.parent is not None:
                place.parent.need(("dict", "list"))

    def read(self, node: ast.AST) -> Slot:
        reader = getattr(self, "_" + type(node).__name__.lower(), None)
        if reader is not None:
            slot: Slot = reader(node)
            return slot
        for child in ast.iter_child_nodes(node):
            self.read(child)
        return Slot()

    def _constant(self, node: ast.Constant) -> Slot:
        return Slot(_CONSTANTS.get(type(node.value)), node.value)

    def _name(self, node: ast.Name) -> Slot:
        return self.scope.get(node.id) or self.usage.constant(self.function.lookup(node.id))

    def _attribute(self, node: ast.Attribute) -> Slot:
        found = self.attribute(self.read(node.value), node.attr)
        if isinstance(node.ctx, ast.Store) and not (found.needs or found.parts or found.flows):
            found.marks.add("stored")
        return found

    def attribute(self, base: Slot, name: str) -> Slot:
        cls = self.usage.annotations.class_of(base.fact)
        if base.obj is not MISSING:
            return self.usage.constant(self.usage.project.attribute(base.obj, name))
        if cls is None or not self.usage.project.owns(cls):
            return base.part(("attr", name))
        if name == "__class__":
            return Slot(obj=cls)
        stored = self.usage.project.attribute(cls, name)
        getter = self.usage.project.method(cls, name) if is_getter(stored) else None
        if getter is not None:
            self.summary.note_call(getter, on_self=base is self.me)
        elif is_class(stored) or (name.isupper() and stored is not MISSING and not is_descriptor(stored)):
            return self.usage.constant(stored)
        # This use has a slot of its own, so that a change through it is known to be this method's.
        shared = self.usage.attribute(cls, name)
        use = base.part(("attr", name))
        if not use.flows:
            use.fact = shared.fact
            use.flows.append(shared)
            shared.flows.append(use)
        return use

    def _subscript(self, node: ast.Subscript) -> Slot:
        base = self.read(node.value)
        if isinstance(node.slice, ast.Slice):
            base.need(slots.SEQUENCE)
            for bound in (node.slice.lower, node.slice.upper, node.slice.step):
                if bound is not None:
                    self.read(bound).need(slots.WHOLE)
            return base if base.obj is MISSING else Slot(base.fact)
        key, cls = self.read(node.slice), self.usage.annotations.class_of(base.fact)
        name = "__setitem__" if isinstance(node.ctx, ast.Store) else "__getitem__"
        method = self.usage.project.method(cls, name) if cls else None
        if method is not None and method.parameters:
            self.summary.note_call(method, on_self=base is self.me)
            key.flow(self.usage.summary(method).slots[method.parameters[0].name])
            return base.part(VALUE)
        found = operations.subscript(base, key)
        if isinstance(node.ctx, ast.Store) and not (found.needs or found.parts or found.flows):
            found.marks.add("stored")
        return found

    def _binop(self, node: ast.BinOp) -> Slot:
        return operations.binary(node.op, self.read(node.left), self.read(node.right))

    def _unaryop(self, node: ast.UnaryOp) -> Slot:
        if isinstance(node.op, ast.Not):
            self.test(node)
            return Slot(shapes.BOOL)
        operand = self.read(node.operand)
        if type(operand.obj) in (int, float):
            return Slot(operand.fact, -operand.obj if isinstance(node.op, ast.USub) else MISSING)
        operand.need(slots.WHOLE if isinstance(node.op, ast.Invert) else slots.NUMERIC)
        return operand

    def _boolop(self, node: ast.BoolOp) -> Slot:
        if isinstance(node.op, ast.And) or isinstance(node.values[0], (ast.Compare, ast.UnaryOp)):
            self.test(node)
            return Slot()
        first, *others = [self.read(value) for value in node.values]
        first.marks.add("condition")
        for other in others:
            if other.kind not in ("none", "bool"):
                first.meet(other)
            if other.fact is not None and other.kind != "bool":
                first.marks.add("none")
        return first

    def _compare(self, node: ast.Compare) -> Slot:
        self.test(node)
        return Slot(shapes.BOOL)

    def _ifexp(self, node: ast.IfExp) -> Slot:
        outer, results = self.scope, []
        for narrowed, arm in zip(self.test(node.test), (node.body, node.orelse)):
            self.scope = {**outer, **narrowed}
            results.append(self.read(arm))
        self.scope = outer
        return either(results)

    def _namedexpr(self, node: ast.NamedExpr) -> Slot:
        value = self.read(node.value)
        self.assign(node.target, value)
        return value

    def _await(self, node: ast.Await) -> Slot:
        return self.read(node.value)

    def _starred(self, node: ast.Starred) -> Slot:
        return known.iterate(self.read(node.value))

    def _yield(self, node: ast.Yield | ast.YieldFrom) -> Slot:
        self.summary.yields = True
        value = self.read(node.value) if node.value else Slot()
        return known.iterate(value) if isinstance(node, ast.YieldFrom) else Slot()

    _yieldfrom = _yield

    def _joinedstr(self, node: ast.JoinedStr) -> Slot:
        for part in node.values:
            if isinstance(part, ast.FormattedValue):
                value = self.read(part.value)
                value.marks.add("shown")
                spec = part.format_spec.values if isinstance(part.format_spec, ast.JoinedStr) else []
                if spec and isinstance(spec[-1], ast.Constant):
                    operations.formatted(value, str(spec[-1].value))
                for nested in spec:
                    if isinstance(nested, ast.FormattedValue):
                        self.read(nested.value).need(("int", "str"))
        return Slot(shapes.STR)

    def _tuple(self, node: ast.Tuple | ast.List | ast.Set) -> Slot:
        return row([self.read(one) for one in node.elts], type(node).__name__.lower())

    _list = _set = _tuple

    def _dict(self, node: ast.Dict) -> Slot:
        result = Slot(shapes.of("dict"))
        for key, value in zip(node.keys, node.values):
            if key is None:
                self.read(value).need(("dict",))
                continue
            name = self.read(key)
            name.flow(result.part(KEY))
            result.part(KEY).values += self.usage.spell(name)
            self.read(value).flow(result.part(("member", name.obj) if type(name.obj) is str else VALUE))
        return result

    def _listcomp(self, node: Any) -> Slot:
        outer = self.scope
        self.scope = dict(outer)
        for clause in node.generators:
            self.assign(clause.target, known.iterate(self.read(clause.iter)))
            for condition in clause.ifs:
                self.scope.update(self.test(condition)[0])
        if isinstance(node, ast.DictComp):
            result = Slot(shapes.of("dict"))
            result.parts.update({KEY: self.read(node.key), VALUE: self.read(node.value)})
            result.parts[KEY].marks.add("hashable")
        else:
            result = holding("set" if isinstance(node, ast.SetComp) else "list", self.read(node.elt))
        self.scope = outer
        return result

    _setcomp = _dictcomp = _generatorexp = _listcomp

    def test(self, node: ast.expr) -> tuple[Scope, Scope]:
        """Read a condition. Return what is known about names when it holds, and when it does not."""
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            return self.test(node.operand)[::-1]
        if isinstance(node, ast.BoolOp):
            side = 0 if isinstance(node.op, ast.And) else 1
            outer, gathered = self.scope, {}
            self.scope = dict(outer)
            doubts: Scope = {}
            for value in node.values:
                outcome = self.test(value)
                gathered.update(outcome[side])
                doubts.update((name, one) for name, one in outcome[1 - side].items() if name[0] == REJECTED)
                self.scope.update(outcome[side])
            outer.update((name, slot) for name, slot in self.scope.items() if name not in gathered)
            self.scope = outer
            return (doubts, gathered) if side else (gathered, doubts)
        if isinstance(node, ast.Compare):
            return self._comparison(node)
        check = node.func.id if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) else ""
        if isinstance(node, ast.Call) and node.args and check in ("isinstance", "hasattr", "callable"):
            return self._type_test(check, node.args[0], node.args[-1])
        self.read(node).marks.add("condition")
        return {}, {}

    def _comparison(self, node: ast.Compare) -> tuple[Scope, Scope]:
        subject, other = _type_argument(node.left), node.comparators[0]
        if subject is not None:
            twin = _type_argument(other)
            if twin is not None and self.read(subject) is self.me:
                subject, other = twin, node.left
            outcome = self._type_test("isinstance", subject, other)
            return outcome[::-1] if isinstance(node.ops[0], (ast.NotEq, ast.IsNot, ast.NotIn)) else outcome
        left = self.read(node.left)
        for op, operand in zip(node.ops, node.comparators):
            right = self.read(operand)
            operations.compare(op, left, right)
            left = right
        return {}, {}

    def _type_test(self, check: str, subject: ast.expr, detail: ast.expr) -> tuple[Scope, Scope]:
        slot = self.read(subject)
        if check == "isinstance":
            narrowed = Slot(self.classes_in(detail))
        else:
            narrowed = Slot(shapes.of("func") if check == "callable" else None)
        if check == "hasattr" and isinstance(detail, ast.Constant) and isinstance(detail.value, str):
            narrowed.part(("attr", detail.value))
        narrowed.parent, narrowed.name = slot, slot.name
        slot.tests.append(narrowed)
        if not isinstance(subject, ast.Name):
            return {}, {}
        return {subject.id: narrowed}, {REJECTED + subject.id: slot}

    def classes_in(self, node: ast.expr) -> Json:
        """Return the type that the second argument of isinstance allows."""
        if isinstance(node, (ast.Tuple, ast.List, ast.Set)):
            return shapes.union(self.classes_in(one) for one in node.elts)
        if isinstance(node, ast.BinOp):
            return shapes.union([self.classes_in(node.left), self.classes_in(node.right)])
        obj = self.read(node).obj
        read = self.usage.annotations.read
        classes = obj if type(obj) is tuple else [obj]
        return shapes.union(read(one, self.function.source) for one in classes if type(one) is not str)

    def _call(self, node: ast.Call) -> Slot:
        func = node.func
        if isinstance(func, ast.Name) and func.id in ("isinstance", "hasattr", "callable") and node.args:
            self.test(node)
            return Slot(shapes.BOOL)
        receiver = self._receiver(func.value) if isinstance(func, ast.Attribute) else None
        args = [self.read(arg) for arg in node.args]
        keywords = {one.arg or "**": self.read(one.value) for one in node.keywords}
        if receiver is None or not isinstance(func, ast.Attribute):
            return self._invoke(self.read(func), node, args, keywords)
        cls = self.usage.annotations.class_of(receiver.fact)
        if is_class(receiver.obj) or is_a(receiver.obj, ModuleType):
            callee = self.attribute(receiver, func.attr)
            if dotted(callee.obj) or self.usage.project.function(callee.obj) or not is_class(receiver.obj):
                return self._invoke(callee, node, args, keywords, unbound=is_class(receiver.obj))
        elif cls is not None and self.usage.project.owns(cls):
            holder = self._parent_class(func.attr) if syntax.last_name(func.value) == "super" else cls
            method = self.usage.project.method(holder, func.attr) if holder else None
            if method is not None:
                self.summary.note_call(method, on_self=receiver is self.me)
                if receiver.parent is not None:
                    self.summary.delegates.append((receiver, method))
                return self._enter(method, node, args, keywords)
            if holder is not cls or definer(cls, func.attr) is not None:
                return known.method(receiver, func.attr, args) or Slot()
            return self._invoke(self.attribute(receiver, func.attr), node, args, keywords)
        result = known.method(receiver, func.attr, args)
        if result is None and receiver.parent is not None:
            self.summary.delegates.append((receiver, None))
        member = receiver.part(("attr", func.attr))
        generic = known.called(member, -1 if keywords else len(args))
        if result is not None:
            generic.flow(result)
        return result or generic

    def _receiver(self, node: ast.expr) -> Slot:
        return (
            self.me if isinstance(node, ast.Call) and syntax.last_name(node) == "super" else self.read(node)
        )

    def _parent_class(self, name: str) -> type | None:
        bases = self.function.owner.__mro__[1:] if self.function.owner else ()
        return next((base for base in bases if name in vars(base)), None)

    def _invoke(
        self, callee: Slot, node: ast.Call, args: list[Slot], keywords: Scope, *, unbound: bool = False
    ) -> Slot:
        obj, project = callee.obj, self.usage.project
        if callee.inner is not None:
            self._bind(callee.inner.parameters, callee.inner.slots, node, args, keywords)
            return Slot()
        if obj is MISSING:
            plain = not keywords and not any(isinstance(arg, ast.Starred) for arg in node.args)
            return known.called(callee, len(args) if plain else -1)
        if obj is type and len(args) == 1:
            return Slot(obj=self.usage.annotations.class_of(args[0].fact) or MISSING)
        if obj is getattr and len(args) > 1 and type(args[1].obj) is str:
            found = self.attribute(args[0], args[1].obj)
            found.marks.update(["optional"] if len(args) > 2 else [])
            return found
        if obj is setattr and args:
            args[0].change()
        if is_class(obj) and project.owns(obj):
            maker = self.usage.constructor(obj)
            if maker is not None:
                self.summary.note_call(maker, on_self=False)
                self._enter(maker, node, args, keywords)
            result = Slot(self.usage.annotations.of_class(obj))
            if args and result.fact is not None and result.kind == "choice":
                self.usage.note_enum_lookup(obj, args[0])
            return result
        function = None if is_class(obj) else project.function(obj)
        if function is None:
            if "**" in keywords:
                keywords["**"].need(("dict",))
            return known.function(dotted(obj), args, keywords)
        explicit = unbound and bool(function.receiver) and not function.on_class
        self.summary.note_call(function, on_self=any(arg is self.me for arg in args))
        return self._enter(function, node, args, keywords, skip=int(explicit))

    def _enter(
        self, callee: Function, node: ast.Call, args: list[Slot], keywords: Scope, skip: int = 0
    ) -> Slot:
        self._bind(callee.parameters, self.usage.summary(callee).slots, node, args, keywords, skip)
        self.summary.note_forward(callee, node, skip)
        return Slot(self.usage.returns(callee))

    def _bind(
        self,
        parameters: list[Parameter],
        places: Scope,
        node: ast.Call,
        args: list[Slot],
        keywords: Scope,
        skip: int = 0,
    ) -> None:
        # After a starred argument, positions are unknown.
        count = next((i + 1 for i, arg in enumerate(node.args) if isinstance(arg, ast.Starred)), len(args))
        given = args[skip:count]
        named = [name for name in keywords if name != "**"]
        takers = bind(parameters, len(given), named)
        for i, (slot, taker) in enumerate(zip(given + [keywords[name] for name in named], takers)):
            if taker is None:
                continue
            place = places[taker.name]
            if taker.passing == "rest":
                place = place.part(ITEM)
            elif taker.passing == "keyword_rest":
                place = place.part(("member", named[i - len(given)]))
            slot.flow(place)
        extra = keywords.get("**")
        if extra is None:
            return
        extra.need(("dict",))
        for one in parameters:
            if one not in takers:
                if one.passing == "keyword_rest":
                    extra.flow(places[one.name])
                elif one.passing == "keyword" or (one.passing == "either" and one.optional):
                    extra.part(("member", one.name)).flow(places[one.name])
                    extra.part(("member", one.name)).marks.update(["optional"] if one.optional else [])


def _type_argument(node: ast.expr) -> ast.expr | None:
    """Return x for type(x) and x.__class__."""
    if (
        isinstance(node, ast.Call)
        and isinstance(node.func, ast.Name)
        and node.func.id == "type"
        and node.args
    ):
        return node.args[0]
    return node.value if isinstance(node, ast.Attribute) and node.attr == "__class__" else None


def either(options: list[Slot]) -> Slot:
    """Pick the slot that stands for a value after branches join: the one that came from outside."""
    first = options[0]
    if all(one is first for one in options):
        return first
    outside = [one for one in options if one.param or one.parent]
    chosen = next((one for one in outside if one.fact is None), None) or next(iter(outside), None)
    chosen = chosen or next((one for one in options if one.kind != "none"), first)
    if chosen.obj is not MISSING:
        return Slot(chosen.fact)
    # `x = 10 if x is None else x` shows what x stands for.
    if "none" in chosen.marks or "condition" in chosen.marks:
        chosen.peers += [one for one in options if one is not chosen and one.kind != "none"]
    unknown = list(dict.fromkeys(one for one in outside if one.fact is None))
    if len(unknown) < 2:
        return chosen
    joined = Slot()
    joined.parent = chosen
    for one in unknown:
        one.flow(joined)
    return joined
