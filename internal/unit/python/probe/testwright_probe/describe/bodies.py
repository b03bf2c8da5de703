"""Reads the statements of one function, following its names through branches."""

from __future__ import annotations

import ast
from typing import Any

from ..literals import Json, literal
from . import known, operations, shapes, syntax
from .expressions import REJECTED, ExpressionReader, Scope, either
from .objects import MISSING, is_class
from .slots import ITEM, Inner, Slot, holding
from .sources import parameters_of

_EXITS = (ast.Return, ast.Raise, ast.Continue, ast.Break)


class BodyReader(ExpressionReader):
    """Fills in a function's Summary. Each statement is read once, loops included."""

    def run(self, node: syntax.Def) -> list[Slot]:
        """Read a definition's body, and return what it returns."""
        outer, self._returned = getattr(self, "_returned", []), list[Slot]()
        if isinstance(node, ast.Lambda):
            self._returned.append(self.read(node.body))
        else:
            self.block(node.body)
        returned, self._returned = self._returned, outer
        return returned

    def block(self, body: list[ast.stmt]) -> None:
        for node in body:
            self.read(node)

    def _expr(self, node: ast.Expr) -> Slot:
        return self.read(node.value)

    def _return(self, node: ast.Return) -> None:
        if node.value is not None:
            self._returned.append(self.read(node.value))

    def _assign(self, node: ast.Assign) -> None:
        value = self.read(node.value)
        for target in node.targets:
            self.assign(target, value)

    def _annassign(self, node: ast.AnnAssign) -> None:
        written = self.usage.annotations.read(node.annotation, self.function.source, self.function.owner)
        value = self.read(node.value) if node.value else Slot()
        typed = Slot(written) if written["k"] != "any" else value
        value.flow(typed)
        self.assign(node.target, typed)

    def _augassign(self, node: ast.AugAssign) -> None:
        target, value = self.read(node.target), self.read(node.value)
        if target.kind == "list":
            known.iterate(value).flow(target.part(ITEM))
            target.change()
            return
        result = operations.binary(node.op, target, value)
        if not isinstance(node.target, ast.Name):
            target.marks.discard("stored")
            target.change()
        elif not (target.param or target.parent):
            self.assign(node.target, result)

    def _delete(self, node: ast.Delete) -> None:
        for target in node.targets:
            self.read(target).change()

    def _assert(self, node: ast.Assert) -> None:
        holds, fails = self.test(node.test)
        _mark_strict(fails)
        self.scope.update(holds)

    def _raise(self, node: ast.Raise) -> None:
        if syntax.last_name(node.exc) in ("TypeError", "NotImplementedError"):
            _mark_strict(self.scope)
        # A message shows any value at all, but an exception of ours may use its arguments.
        if isinstance(node.exc, ast.Call):
            cls = self.function.resolve(node.exc.func)
            if is_class(cls) and self.usage.project.method(cls, "__init__") is not None:
                self.read(node.exc)

    def _if(self, node: ast.If) -> None:
        self._branches(list(zip(self.test(node.test), (node.body, node.orelse))))

    def _branches(self, arms: list[tuple[Scope, list[ast.stmt]]]) -> None:
        before, open_ends = self.scope, []
        for narrowed, body in arms:
            self.scope = {**before, **narrowed}
            if body and isinstance(body[0], ast.Raise):
                _mark_strict(narrowed)
                for name, slot in narrowed.items():
                    if name[0] != REJECTED and len(narrowed) == 1:
                        slot.marks.add("refused")
            self.block(body)
            if not body or not isinstance(body[-1], _EXITS):
                open_ends.append(self.scope)
        self.scope = open_ends[0] if open_ends else before
        if len(open_ends) > 1:
            names = {name: None for end in open_ends for name in end}
            self.scope = {
                name: either([end[name] for end in open_ends if name in end])
                for name in names
                if name[0] != REJECTED or name in before
            }

    def _while(self, node: ast.While) -> None:
        self._branches([(self.test(node.test)[0], node.body), ({}, node.orelse)])

    def _for(self, node: ast.For | ast.AsyncFor) -> None:
        self.assign(node.target, known.iterate(self.read(node.iter)))
        self._branches([({}, node.body), ({}, node.orelse)])

    _asyncfor = _for

    def _with(self, node: ast.With | ast.AsyncWith) -> None:
        for item in node.items:
            value = self.read(item.context_expr)
            if item.optional_vars is not None:
                self.assign(item.optional_vars, value)
        self.block(node.body)

    _asyncwith = _with

    def _try(self, node: ast.Try) -> None:
        self.block(node.body)
        handlers = [({one.name: Slot()} if one.name else {}, one.body) for one in node.handlers]
        self._branches([({}, node.orelse), *handlers])
        self.block(node.finalbody)

    _trystar = _try

    def _classdef(self, node: ast.ClassDef) -> None:
        self.scope[node.name] = Slot()

    def _functiondef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
        self.scope[node.name] = self._lambda(node)
        for decorator in node.decorator_list:
            self.read(decorator)

    _asyncfunctiondef = _functiondef

    def _lambda(self, node: syntax.Def) -> Slot:
        parameters = parameters_of(node, self.function.source)
        slot = Slot(shapes.of("func"))
        slot.inner = Inner(node, parameters, self.usage.slots_for(self.function, parameters))
        outer, yields = self.scope, self.summary.yields
        self.scope = {**outer, getattr(node, "name", "<lambda>"): slot, **slot.inner.slots}
        self.run(node)
        self.scope, self.summary.yields = outer, yields
        return slot

    # The nodes of `match` do not exist before 3.10, so they go by name.
    def _match(self, node: Any) -> None:
        subject = self.read(node.subject)
        before, arms = self.scope, []
        for case in node.cases:
            self.scope = dict(before)
            self._pattern(case.pattern, subject)
            if case.guard is not None:
                self.test(case.guard)
            arms.append(
                ({name: one for name, one in self.scope.items() if before.get(name) is not one}, case.body)
            )
        self.scope = before
        self._branches([*arms, ({}, [])])

    def _pattern(self, node: Any, subject: Slot) -> Json | None:
        """Note what a pattern matches, and return a Value that it matches if one is evident."""
        form = type(node).__name__
        if form == "MatchAs":
            if node.name:
                self.scope[node.name] = subject
            return self._pattern(node.pattern, subject) if node.pattern else {"k": "int", "v": "1"}
        if form == "MatchOr":
            examples = [self._pattern(one, subject) for one in node.patterns]
            return examples[0]
        narrowed = Slot()
        example: Json | None = None
        if form in ("MatchValue", "MatchSingleton"):
            value = self.read(node.value) if form == "MatchValue" else self.usage.constant(node.value)
            narrowed.fact, example = value.fact, None if value.obj is MISSING else literal(value.obj)
        elif form == "MatchSequence":
            example = self._sequence_pattern(node, narrowed)
        elif form == "MatchMapping":
            narrowed.fact = shapes.of("dict")
            keys = [self.read(key) for key in node.keys]
            items = [
                self._pattern(one, operations.subscript(narrowed, key))
                for key, one in zip(keys, node.patterns)
            ]
            spelled = [one for key in keys for one in self.usage.spell(key)]
            if all(items) and len(spelled) == len(items):
                example = {"k": "dict", "keys": spelled, "items": items}
        elif form == "MatchClass":
            narrowed = Slot(self.classes_in(node.cls))
            example = _SAMPLES.get(narrowed.kind)
            for one in node.patterns:
                self._pattern(one, Slot() if narrowed.kind == "object" else narrowed)
            for name, one in zip(node.kwd_attrs, node.kwd_patterns):
                self._pattern(one, self.attribute(narrowed, name))
        narrowed.parent = subject
        narrowed.values += [example] if example else []
        subject.tests.append(narrowed)
        return example

    def _sequence_pattern(self, node: Any, narrowed: Slot) -> Json | None:
        narrowed.fact = shapes.of("list")
        items = []
        for one in node.patterns:
            if type(one).__name__ != "MatchStar":
                items.append(self._pattern(one, narrowed.part(ITEM)))
            elif one.name:
                self.scope[one.name] = holding("list", narrowed.part(ITEM))
        narrowed.part(ITEM).marks.add("strict")
        return {"k": "list", "items": items} if all(items) else None


_SAMPLES: dict[str, Json | None] = {type(one).__name__: literal(one) for one in (1, 1.5, "a", b"a", True)}


def _mark_strict(scope: Scope) -> None:
    for name, slot in scope.items():
        if name[0] == REJECTED:
            slot.marks.add("strict")
