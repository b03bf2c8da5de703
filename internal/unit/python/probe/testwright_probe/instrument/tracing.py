"""The version of a function that carries terms beside its values; the trace package is its run time.

Any expression may give a Sym, and local variables may hold one. Wherever a value leaves for code
that was not rewritten, it is made plain first.
"""

from __future__ import annotations

import ast
from types import ModuleType
from typing import Any

from . import covering
from .rewriter import ConditionRewriter, call, changed, const, load, not_, place, probe_case, statement
from .sites import TRUE, branch_site, site
from .units import Definition, Unit

_LOAD, _STORE = ast.Load(), ast.Store()
# These would see a Sym where the code put a value.
_INTROSPECTION = frozenset({"locals", "eval", "exec"})
_FRAME_BOUND = frozenset({"super", "globals"})
# A function with one of these depends on more than its arguments, or hides when its parts run.
_OPEN = (ast.Import, ast.ImportFrom, ast.Yield, ast.YieldFrom, ast.Await, ast.Global, ast.Nonlocal)
_BITWISE = (ast.BitAnd, ast.BitOr, ast.BitXor, ast.Add, ast.Sub)


def rt(at: Any, name: str, *args: Any) -> ast.expr:
    return call(at, "s_" + name, *args)


def _tuple(at: Any, items: list[Any], ctx: ast.expr_context = _LOAD) -> ast.Tuple:
    return ast.Tuple([i if isinstance(i, ast.expr) else const(at, i) for i in items], ctx, **place(at))


def _shape(target: ast.expr) -> Any:
    """The structure of an assignment's target: None for a leaf, "*" for a starred one, else a tuple."""
    if isinstance(target, (ast.Tuple, ast.List)):
        return tuple(_shape(part) for part in target.elts)
    return "*" if isinstance(target, ast.Starred) else None


def _lambda(body: ast.expr, names: tuple[str, ...] = ()) -> ast.expr:
    params = [ast.arg(name, **place(body)) for name in names]
    return ast.Lambda(ast.arguments([], params, None, [], [], None, []), body, **place(body))


def _is_bitwise(node: ast.expr) -> bool:
    """Whether an expression is so plain that evaluating it needlessly does no harm."""
    if not isinstance(node, ast.BinOp):
        return isinstance(node, (ast.Name, ast.Constant))
    is_shift = isinstance(node.op, (ast.LShift, ast.RShift)) and isinstance(node.right, ast.Constant)
    return (is_shift or isinstance(node.op, _BITWISE)) and _is_bitwise(node.left) and _is_bitwise(node.right)


def _assignment(block: list[ast.stmt]) -> tuple[ast.Name, ast.expr] | None:
    """The variable and its new value, for a block that only assigns to one."""
    node = block[0] if len(block) == 1 else None
    if isinstance(node, ast.Assign) and len(node.targets) == 1 and isinstance(node.targets[0], ast.Name):
        return node.targets[0], node.value
    if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
        value = ast.BinOp(load(node.target), node.op, node.value, **place(node))
        value.__dict__["site"] = branch_site(node)
        return node.target, value
    return None


def _feedback(node: ast.stmt) -> tuple[ast.Name, ast.expr, ast.expr, ast.expr] | None:
    """Reads a statement as `x = a if x & mask else b`, the step of a CRC, and gives x, the test, a and b."""
    first = _assignment(node.body if isinstance(node, ast.If) else [node])
    if first is None:
        return None
    target, value = first
    if isinstance(node, ast.If):
        second = _assignment(node.orelse) if node.orelse else (target, load(target))
        if second is None or second[0].id != target.id:
            return None
        test, other = node.test, second[1]
    elif isinstance(value, ast.IfExp):
        test, other, value = value.test, value.orelse, value.body
    else:
        return None
    tests_bits = isinstance(test, ast.BinOp) and isinstance(test.op, ast.BitAnd)
    feeds_back = tests_bits and any(getattr(n, "id", "") == target.id for n in ast.walk(test))
    return (
        (target, test, value, other) if feeds_back and all(map(_is_bitwise, (test, value, other))) else None
    )


class _Tracing(ConditionRewriter):
    prefix = "s_"

    def __init__(self, unit: Unit, shared: set[str], reliance: Any) -> None:
        self._class = unit.classes[-1].lstrip("_") if unit.classes else ""
        self._shared = shared  # global and nonlocal names, which outlive the run
        self._reliance = reliance
        self._loops = 0

    def _mangled(self, name: str) -> str:
        private = self._class and name.startswith("__") and not name.endswith("__")
        return f"_{self._class}{name}" if private else name

    def plain(self, node: Any) -> Any:
        if node is None or isinstance(node, ast.Constant):
            return node
        return rt(node, "plain", self.visit(node))

    def _stores_shared(self, *targets: ast.expr) -> bool:
        names = (n for target in targets for n in ast.walk(target) if isinstance(n, ast.Name))
        return any(n.id in self._shared and isinstance(n.ctx, ast.Store) for n in names)

    # Functions

    def body(self, node: Definition) -> list[ast.stmt]:
        a = node.args
        named = [p.arg for p in (*a.posonlyargs, *a.args, *a.kwonlyargs)]
        extras = [ast.Name(p.arg, _LOAD, **place(node)) if p else None for p in (a.vararg, a.kwarg)]
        values = _tuple(node, [ast.Name(name, _LOAD, **place(node)) for name in named])
        enter = rt(node, "enter", tuple(named), values, *extras, self._reliance)
        targets = [ast.Name("_tw_" if n in self._shared else n, _STORE, **place(node)) for n in named]
        entry = [statement(node, "tick"), ast.Assign([_tuple(node, targets, _STORE)], enter, **place(node))]
        return covering.with_entry(self.block(node.body), entry)

    def visit_FunctionDef(self, node: Definition) -> Definition:
        decorators = [self.plain(d) for d in node.decorator_list]
        return changed(node, args=self.visit(node.args), decorator_list=decorators, body=self.body(node))

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_arguments(self, node: ast.arguments) -> ast.arguments:
        return changed(
            node,
            defaults=[self.plain(d) for d in node.defaults],
            kw_defaults=[self.plain(d) for d in node.kw_defaults],
        )

    def visit_Lambda(self, node: ast.Lambda) -> ast.expr:
        body, a = self.visit(node.body), node.args
        names = tuple(p.arg for p in (*a.posonlyargs, *a.args, *a.kwonlyargs))
        if names and not any(isinstance(n, (ast.Yield, ast.YieldFrom)) for n in ast.walk(node)):
            # A lambda cannot assign to its parameters, so an inner one gets them with their terms.
            values = _tuple(node, [ast.Name(name, _LOAD, **place(node)) for name in names])
            entered = ast.Starred(rt(node, "enter", names, values, None, None, None), _LOAD, **place(node))
            body = ast.Call(_lambda(body, names), [entered], [], **place(node))
        return changed(node, args=self.visit(a), body=rt(node, "leave", body))

    def visit_Return(self, node: ast.Return | ast.Yield) -> ast.AST:
        return changed(node, value=node.value and rt(node, "leave", self.visit(node.value)))

    visit_Yield = visit_Return

    def visit_YieldFrom(self, node: ast.YieldFrom) -> ast.expr:
        return changed(node, value=rt(node, "relay", site(node), self.visit(node.value)))

    def visit_Await(self, node: ast.Await) -> ast.expr:
        return rt(node, "received", changed(node, value=self.plain(node.value)))

    def visit_Call(self, node: ast.Call) -> ast.expr:
        if isinstance(node.func, ast.Name) and node.func.id in _FRAME_BOUND:
            args = [a if isinstance(a, ast.Starred) else self.plain(a) for a in node.args]
            return rt(node, "opaque", changed(node, args=args))
        result = rt(node, "call", site(node), self.visit(node.func), *map(self.visit, node.args))
        keywords = []
        for keyword in node.keywords:
            value = self.visit(keyword.value)
            keywords.append(changed(keyword, value=value if keyword.arg else rt(node, "mapping", value)))
        return changed(result, keywords=keywords)

    # Statements

    def block(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        return [self._merged(s) if self._loops else self.visit(s) for s in statements]

    def _merged(self, node: ast.stmt) -> Any:
        step = _feedback(node)
        if step is None or step[0].id in self._shared:
            return self.visit(node)
        target, test, *arms = step
        merged = rt(node, "merge", self.visit(test), *(_lambda(self.visit(arm)) for arm in arms))
        assign = ast.Assign([target], merged, **place(node))
        return ast.If(rt(node, "is_whole", load(target)), [assign], [self.visit(node)], **place(node))

    def _turn(self, node: ast.While | ast.For | ast.AsyncFor) -> list[ast.stmt]:
        self._loops += 1
        body = self.block(node.body)
        self._loops -= 1
        return [statement(node, "tick"), *body]

    def visit_Try(self, node: ast.Try) -> ast.stmt:
        at = site(node)
        simple = (ast.Name, ast.Attribute, ast.Tuple, ast.Load)
        caught = [
            _tuple(node, [site(h) + TRUE, h.type or ast.Name("Exception", _LOAD, **place(h))])
            for h in node.handlers
            if h.type is None or all(isinstance(n, simple) for n in ast.walk(h.type))
        ]
        watched = ast.Try(self.block(node.body), [], [], [statement(node, "s_end_try", at)], **place(node))
        return self.copy(
            node, body=[statement(node, "s_begin_try", at, _lambda(_tuple(node, caught))), watched]
        )

    visit_TryStar = visit_Try

    def visit_If(self, node: ast.If) -> ast.stmt:
        return self.copy(node, test=self.condition(node.test))

    def visit_While(self, node: ast.While) -> ast.stmt:
        return self.copy(node, test=self.condition(node.test), body=self._turn(node))

    def _items(self, node: ast.For | ast.AsyncFor | ast.comprehension, at: int, is_async: bool) -> Any:
        if is_async or self._stores_shared(node.target):
            return self.plain(node.iter)
        return rt(node.iter, "iterate", at, self.visit(node.iter), _shape(node.target))

    def visit_For(self, node: ast.For | ast.AsyncFor) -> ast.stmt:
        items = self._items(node, branch_site(node), isinstance(node, ast.AsyncFor))
        return self.copy(node, iter=items, body=self._turn(node))

    visit_AsyncFor = visit_For

    def visit_Assert(self, node: ast.Assert) -> ast.stmt:
        return changed(node, test=self.condition(node.test), msg=self.plain(node.msg))

    def visit_Raise(self, node: ast.Raise) -> ast.stmt:
        return changed(node, exc=self.plain(node.exc), cause=self.plain(node.cause))

    def visit_withitem(self, node: ast.withitem) -> ast.withitem:
        return self.copy(node, context_expr=rt(node.context_expr, "opaque", self.visit(node.context_expr)))

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> ast.ExceptHandler:
        return self.copy(node, type=self.plain(node.type))

    def visit_Assign(self, node: ast.Assign) -> ast.stmt:
        shapes = [_shape(t) for t in node.targets]
        if self._stores_shared(*node.targets) or (len(shapes) > 1 and any(s is not None for s in shapes)):
            return self.copy(node, value=self.plain(node.value))
        if shapes[0] is None:
            return self.copy(node)
        return self.copy(node, value=rt(node, "unpack", site(node.value), self.visit(node.value), shapes[0]))

    def visit_AnnAssign(self, node: ast.AnnAssign | ast.NamedExpr) -> ast.AST:
        return (
            self.copy(node, value=self.plain(node.value))
            if self._stores_shared(node.target)
            else self.copy(node)
        )

    visit_NamedExpr = visit_AnnAssign

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.stmt:
        at, op, target = branch_site(node), type(node.op).__name__, node.target
        if isinstance(target, ast.Name):
            value = rt(node, "binary", at, op, load(target), self.visit(node.value), True)
            return ast.Assign(
                [target], rt(node, "plain", value) if self._stores_shared(target) else value, **place(node)
            )
        update = rt(node, "updater", at, op, *self._place(target))
        return ast.Expr(ast.Call(update, [self.visit(node.value)], [], **place(node)), **place(node))

    # Expressions

    def _place(self, node: Any) -> tuple[ast.expr, ast.expr, bool]:
        """An attribute or an item as its owner, its name or key, and whether it is an attribute."""
        if isinstance(node, ast.Attribute):
            return self.visit(node.value), const(node, self._mangled(node.attr)), True
        return self.visit(node.value), self.visit(node.slice), False

    def visit_Attribute(self, node: ast.Attribute | ast.Subscript) -> ast.expr:
        owner, key, is_attribute = self._place(node)
        if isinstance(node.ctx, ast.Load):
            return (
                rt(node, "attribute", owner, key, site(node))
                if is_attribute
                else rt(node, "item", site(node), owner, key)
            )
        return ast.Subscript(rt(node, "Slot", site(node), owner, is_attribute), key, node.ctx, **place(node))

    visit_Subscript = visit_Attribute

    def visit_Slice(self, node: ast.Slice) -> ast.expr:
        return rt(
            node, "make_slice", *(part and self.visit(part) for part in (node.lower, node.upper, node.step))
        )

    def visit_Starred(self, node: ast.Starred) -> ast.expr:
        if not isinstance(node.ctx, ast.Load):
            return self.copy(node)
        return changed(node, value=rt(node, "iterate", site(node), self.visit(node.value)))

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        return rt(
            node, "binary", site(node), type(node.op).__name__, self.visit(node.left), self.visit(node.right)
        )

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        if isinstance(node.op, ast.Not):
            return self.condition(node)
        return rt(node, "unary", type(node.op).__name__, self.visit(node.operand))

    def visit_List(self, node: ast.List | ast.Tuple | ast.Set) -> ast.expr:
        if not isinstance(getattr(node, "ctx", _LOAD), ast.Load):
            return self.copy(node)
        return rt(node, "collect", type(node).__name__, _tuple(node, [self.visit(e) for e in node.elts]))

    visit_Tuple = visit_Set = visit_List

    def visit_Dict(self, node: ast.Dict) -> ast.expr:
        pairs: list[Any] = []
        for key, value in zip(node.keys, node.values):
            if key is None:
                pairs.append(ast.Starred(rt(node, "pairs", self.visit(value)), _LOAD, **place(node)))
            else:
                pairs.append(_tuple(node, [self.visit(key), self.visit(value)]))
        return rt(node, "collect", "Dict", _tuple(node, pairs))

    def visit_comprehension(self, node: ast.comprehension) -> ast.comprehension:
        return self.copy(
            node, iter=self._items(node, site(node), bool(node.is_async)), ifs=self.filters(node)
        )

    def visit_ListComp(self, node: ast.ListComp | ast.SetComp | ast.DictComp) -> ast.expr:
        if isinstance(node, ast.DictComp):
            item = _tuple(node, [self.visit(node.key), self.visit(node.value)])
        else:
            item = self.visit(node.elt)
        items = ast.ListComp(item, [self.visit(g) for g in node.generators], **place(node))
        return rt(node, "collect", type(node).__name__.removesuffix("Comp"), items)

    visit_SetComp = visit_DictComp = visit_ListComp

    def visit_GeneratorExp(self, node: ast.GeneratorExp) -> ast.expr:
        return self.copy(node, elt=rt(node, "leave", self.visit(node.elt)))

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.expr:
        return rt(node, "interpolate", *map(self.visit, node.values))

    def visit_FormattedValue(self, node: ast.FormattedValue) -> ast.expr:
        return rt(node, "field", self.visit(node.value), node.conversion, self.plain(node.format_spec) or "")

    # Structural patterns

    def visit_Match(self, node: ast.Match) -> ast.stmt:
        # The real patterns still decide. Each is tried first by the run time, for its constraints.
        name = f"_tw_{site(node)}"
        subject = ast.NamedExpr(
            ast.Name(name, _STORE, **place(node)), self.visit(node.subject), **place(node)
        )
        cases = []
        for case in node.cases:
            at = case.pattern
            tried = rt(at, "try_pattern", site(case), ast.Name(name, _LOAD, **place(at)), self._pattern(at))
            guards: list[ast.expr] = []
            for part in ast.walk(at):
                bound = getattr(part, "name", None)
                if isinstance(part, ast.MatchAs) and bound and bound not in self._shared:
                    value = rt(at, "captured", bound, ast.Name(bound, _LOAD, **place(at)))
                    guards.append(
                        _tuple(at, [ast.NamedExpr(ast.Name(bound, _STORE, **place(at)), value, **place(at))])
                    )
            guards.append(self.condition(case.guard) if case.guard else not_(const(at, False)))
            guard = ast.BoolOp(ast.And(), guards, **place(at)) if len(guards) > 1 else guards[0]
            cases += [probe_case(at, tried), changed(case, guard=guard, body=self.block(case.body))]
        return changed(node, subject=rt(node, "plain", subject), cases=cases)

    def _pattern(self, node: Any) -> ast.expr:
        """An expression that describes a pattern as nested tuples."""
        kind = type(node).__name__.removeprefix("Match")
        inner = _tuple(node, [self._pattern(p) for p in getattr(node, "patterns", [])])
        if kind in ("Value", "Singleton"):
            return _tuple(node, [kind, node.value])
        if kind == "As":
            return _tuple(node, [kind, node.pattern and self._pattern(node.pattern), node.name])
        if kind == "Mapping":
            return _tuple(node, [kind, inner, _tuple(node, node.keys)])
        if kind == "Class":
            named = _tuple(node, [self._pattern(p) for p in node.kwd_patterns])
            return _tuple(node, [kind, inner, node.cls, tuple(node.kwd_attrs), named])
        return _tuple(node, [kind, inner])


def _rewrite(unit: Unit) -> Definition | None:
    shared: set[str] = set()
    names: set[str] = set()
    for node in ast.walk(unit.node):
        if isinstance(node, (ast.Global, ast.Nonlocal)):
            shared.update(node.names)
        elif isinstance(node, ast.Name):
            names.add(node.id)
        elif isinstance(node, ast.ClassDef):
            return None
    if names & _INTROSPECTION:
        return None
    return changed(unit.node, body=_Tracing(unit, shared, _reliance(unit, names)).body(unit.node))


def _reliance(unit: Unit, names: set[str]) -> tuple[str, tuple[str, ...], tuple[str, ...]] | None:
    """The constants and definitions that a function reads, or None if it may read anything else."""
    if not unit.functions or any(f.__closure__ for f, _ in unit.functions):
        return None
    for node in ast.walk(unit.node):
        if isinstance(node, _OPEN):
            return None
        if isinstance(node, ast.arguments) and any(isinstance(n, ast.Call) for n in ast.walk(node)):
            return None
    # Annotations are not evaluated by a call.
    parts = [*unit.node.body, *unit.node.args.defaults, *filter(None, unit.node.args.kw_defaults)]
    read = names & {getattr(n, "id", "") for part in parts for n in ast.walk(part)}
    if unit.classes and any(not isinstance(d, ast.Constant) for d in parts[len(unit.node.body) :]):
        return None  # a default can name a variable of the class
    variables = unit.functions[0][0].__globals__
    used = sorted(read & variables.keys())
    defined = tuple(n for n in used if callable(variables[n]) or type(variables[n]) is ModuleType)
    constants = tuple(n for n in used if n not in defined)
    return (unit.filename, constants, defined) if all(n.isupper() for n in constants) else None


def use(unit: Unit) -> None:
    unit.use("trace", _rewrite)
