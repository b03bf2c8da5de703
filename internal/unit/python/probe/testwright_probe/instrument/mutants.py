"""Puts small faults into a function. One version holds them all, each behind a switch."""

from __future__ import annotations

import ast
import builtins
import os
from collections.abc import Iterator
from typing import Any

from . import covering
from .rewriter import Rewriter, call, changed, const, not_, place, statement
from .sites import EQUAL, TRUE, WIDTH, is_inert, site
from .units import Definition, Unit

_COMPARISONS: dict[type, tuple[type, ...]] = {
    ast.Lt: (ast.LtE, ast.GtE),
    ast.LtE: (ast.Lt, ast.Gt),
    ast.Gt: (ast.GtE, ast.LtE),
    ast.GtE: (ast.Gt, ast.Lt),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
}
_OPERATORS: dict[type, type] = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Div,
    ast.Div: ast.Mult,
    ast.FloorDiv: ast.Div,
    ast.Mod: ast.FloorDiv,
    ast.Pow: ast.Mult,
    ast.LShift: ast.RShift,
    ast.RShift: ast.LShift,
    ast.BitAnd: ast.BitOr,
    ast.BitOr: ast.BitAnd,
    ast.BitXor: ast.BitAnd,
}
_LOG_CALLS = frozenset({"debug", "info", "warning", "warn", "error", "exception", "critical", "log"})
# Text is never spelled out in full for a mutant's description.
_LONGEST_TEXT = 50

_active: set[int] = set()
builtins.__dict__["_tw_on"] = _active.__contains__


def _other_constant(value: object) -> object:
    if isinstance(value, bool):
        return not value
    if isinstance(value, (int, float)):
        return value + 1
    if isinstance(value, str):
        return value + "X"
    return value + b"X" if isinstance(value, bytes) else None


def _variants(node: Any) -> Iterator[Any]:
    """The faulty forms of one node. They share its children."""
    if isinstance(node, ast.Compare):
        for i, op in enumerate(node.ops):
            for other in _COMPARISONS[type(op)]:
                yield changed(node, ops=[*node.ops[:i], other(), *node.ops[i + 1 :]])
    elif isinstance(node, (ast.BinOp, ast.AugAssign)) and type(node.op) in _OPERATORS:
        yield changed(node, op=_OPERATORS[type(node.op)]())
    elif isinstance(node, ast.BoolOp):
        yield changed(node, op=ast.Or() if isinstance(node.op, ast.And) else ast.And())
    elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        yield node.operand
    elif isinstance(node, ast.Constant) and _other_constant(node.value) is not None:
        yield changed(node, value=_other_constant(node.value))
    elif isinstance(node, ast.Return) and node.value and not isinstance(node.value, ast.Constant):
        yield changed(node, value=const(node, None))
    elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        yield ast.Pass(**place(node))
    elif isinstance(node, ast.Break):
        yield ast.Continue(**place(node))
    elif isinstance(node, ast.Continue):
        yield ast.Break(**place(node))


def _is_exempt(node: ast.stmt) -> bool:
    """Messages and logging are not behaviour that a suite should grow to pin."""
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        return getattr(node.value.func, "attr", "") in _LOG_CALLS
    return isinstance(node, (ast.Raise, ast.Assert)) or is_inert(node)


class _Replacing(Rewriter):
    def __init__(self, old: ast.AST, new: ast.AST) -> None:
        self._old, self._new = old, new

    def visit(self, node: Any) -> Any:
        return self._new if node is self._old else self.copy(node)


class Mutant:
    def __init__(self, unit: Unit, mark: int, node: Any, variant: Any, default: str = "") -> None:
        self.unit = unit
        self.mark = mark
        self.node = node
        self.variant = variant
        self.around = node
        self.default = default  # the parameter whose default it changes

    def sharp(self) -> int:
        """The boundary at which alone it differs, if it only moves an ordering's."""
        for i, (old, new) in enumerate(zip(getattr(self.node, "ops", ()), getattr(self.variant, "ops", ()))):
            if {type(old), type(new)} in ({ast.Lt, ast.LtE}, {ast.Gt, ast.GtE}):
                return site(self.node) + i * WIDTH + EQUAL
        return 0

    def describe(self) -> str:
        # A constant means little without the expression that it stands in.
        before = ast.unparse(self.around)
        after = ast.unparse(_Replacing(self.node, self.variant).visit(self.around))
        same = len(os.path.commonprefix([before, after]))
        if same > _LONGEST_TEXT - 15:
            before, after = ("..." + text[same - 20 :] for text in (before, after))
        before, after = (t if len(t) <= _LONGEST_TEXT else t[:_LONGEST_TEXT] + "..." for t in (before, after))
        return f"{self.default + ' defaults to ' if self.default else ''}{before} -> {after}"


class Catalogue:
    """The mutants of the module under test. A mutant's id is its index."""

    def __init__(self, units: list[Unit]) -> None:
        self.mutants: list[Mutant] = []
        self._at: dict[ast.AST, list[int]] = {}
        for unit in units:
            if unit.functions:
                self._defaults(unit)
                for node in unit.node.body:
                    self._collect(unit, node, 0, False)

    def _add(self, mutant: Mutant) -> None:
        self._at.setdefault(mutant.node, []).append(len(self.mutants))
        self.mutants.append(mutant)

    def _defaults(self, unit: Unit) -> None:
        args = unit.node.args
        positional = [*args.posonlyargs, *args.args]
        pairs = [*zip(reversed(positional), reversed(args.defaults)), *zip(args.kwonlyargs, args.kw_defaults)]
        for parameter, default in pairs:
            if isinstance(default, ast.Constant):
                for variant in _variants(default):
                    self._add(Mutant(unit, unit.base, default, variant, parameter.arg))

    def _collect(self, unit: Unit, node: Any, mark: int, is_test: bool) -> None:
        if isinstance(node, ast.stmt):
            if _is_exempt(node):
                return
            mark = site(node)
        for variant in _variants(node):
            self._add(Mutant(unit, mark, node, variant))
        if is_test and not isinstance(node, (ast.Compare, ast.Constant)):
            self._add(Mutant(unit, mark, node, not_(node)))
        for field, value in ast.iter_fields(node):
            if field in ("annotation", "returns", "decorator_list", "format_spec", "pattern", "type_params"):
                continue
            inner = mark
            if isinstance(node, ast.IfExp) and field == "body" and isinstance(node.test, ast.Name):
                inner = site(node.test) + TRUE
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST):
                    self._collect(unit, child, inner, field in ("test", "ifs", "guard"))
                    if (
                        isinstance(child, ast.Constant)
                        and not hasattr(node, "body")
                        and isinstance(node, (ast.expr, ast.stmt))
                    ):
                        for index in self.at(child):
                            self.mutants[index].around = node

    def listing(self) -> list[dict[str, Any]]:
        return [
            {"id": i, "line": m.node.lineno, "scope": m.unit.line, "mark": m.mark, "sharp": m.sharp()}
            for i, m in enumerate(self.mutants)
        ]

    def switch(self, index: int, on: bool) -> None:
        mutant = self.mutants[index]
        if mutant.default:
            _set_default(mutant, (mutant.variant if on else mutant.node).value)
        elif on:
            _active.add(index)
            mutant.unit.use("mutants", self._rewrite)
        else:
            _active.clear()
            covering.use(mutant.unit)

    def _rewrite(self, unit: Unit) -> Definition:
        node = unit.node
        return changed(
            node, body=covering.with_entry(_Switched(self).block(node.body), [statement(node, "tick")])
        )

    def at(self, node: ast.AST) -> list[int]:
        return self._at.get(node, [])


def _set_default(mutant: Mutant, value: object) -> None:
    for function, code in mutant.unit.functions:
        if code.co_firstlineno != mutant.unit.line or code.co_name != mutant.unit.node.name:
            continue
        if mutant.default in (function.__kwdefaults__ or {}):
            function.__kwdefaults__ = {**(function.__kwdefaults__ or {}), mutant.default: value}
        else:
            defaults = list(function.__defaults__ or ())
            defaults[code.co_varnames.index(mutant.default) - code.co_argcount] = value
            function.__defaults__ = tuple(defaults)


class _Limited(covering.Bounded):
    """Counts steps, as a mutant may never end."""

    def visit_While(self, node: ast.stmt) -> ast.stmt:
        return self.copy(node, body=[statement(node, "tick"), *self.block(node.__dict__["body"])])

    visit_For = visit_AsyncFor = visit_FunctionDef = visit_AsyncFunctionDef = visit_While

    def visit_comprehension(self, node: ast.comprehension) -> ast.comprehension:
        return self.copy(node, ifs=[not_(call(node.iter, "tick")), *map(self.visit, node.ifs)])


class _Switched(_Limited):
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._plain = _Limited()

    def visit(self, node: Any) -> Any:
        result = Rewriter.visit(self, node)
        # Only the original arm holds further switches, or the tree would double at each level.
        for index in self._catalogue.at(node):
            variant = self._plain.visit(self._catalogue.mutants[index].variant)
            test = call(node, "on", index)
            if isinstance(node, ast.stmt):
                result = ast.If(test, [variant], [result], **place(node))
            else:
                result = ast.IfExp(test, variant, result, **place(node))
        return result

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.expr:
        parts = [self.visit(part) for part in node.values]
        fields = [
            ast.FormattedValue(p, -1, None, **place(p)) if isinstance(p, ast.IfExp) else p for p in parts
        ]
        return changed(node, values=fields)
