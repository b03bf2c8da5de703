"""The targets of a module, as far as its syntax shows them."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import Any, Union

Def = Union[ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda]
DEFS = (ast.FunctionDef, ast.AsyncFunctionDef)

BINARY = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.MatMult: "matmul",
    ast.Div: "truediv",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.Pow: "pow",
    ast.LShift: "lshift",
    ast.RShift: "rshift",
    ast.BitAnd: "and",
    ast.BitOr: "or",
    ast.BitXor: "xor",
}


def words(text: str) -> list[str]:
    """Split a table that is written as one string."""
    return text.split()


COMPARISONS = frozenset(f"__{name}__" for name in words("eq ne lt le gt ge"))
ARITHMETIC = frozenset(f"__{side}{name}__" for name in BINARY.values() for side in ("", "r", "i"))
# The special methods that callers reach through an operator or a built-in function.
OPERATORS = (
    COMPARISONS
    | ARITHMETIC
    | {
        f"__{name}__"
        for name in words(
            "neg pos abs invert bool int float complex index round floor ceil trunc divmod rdivmod len iter "
            "next reversed contains getitem setitem delitem call str repr bytes format hash enter aenter"
        )
    }
)
INITIALIZERS = ("__init__", "__new__", "__post_init__", "__attrs_post_init__", "model_post_init")
_VALIDATORS = frozenset(words("field_validator model_validator validator root_validator"))
_GETTERS = frozenset(words("property cached_property cachedproperty lazy_property reify computed_field"))
_NOT_TARGETS = frozenset(words("overload abstractmethod abstractproperty deleter fixture"))
_ENUMS = frozenset(words("Enum IntEnum StrEnum Flag IntFlag"))


class Definition:
    """One target. `owner` is the class that defines it, and `via` the class that callers name."""

    def __init__(self, owner: str, member: str, form: str, node: Def) -> None:
        self.owner = self.via = owner
        self.member = member
        self.form = form
        self.node = node
        self.line = first_line(node)
        self.end_line = node.end_lineno or node.lineno

    @property
    def name(self) -> str:
        if self.form == "constructor":
            return self.via
        name = f"{self.via}.{self.member}" if self.via else self.member
        return name + ".setter" if self.form == "setter" else name

    @property
    def private(self) -> bool:
        return is_private(self.via) or (self.form != "constructor" and is_private(self.member))


def is_private(name: str) -> bool:
    """Report whether any part of a dotted name is marked as internal."""
    return any(part.startswith("_") and part not in OPERATORS for part in name.split("."))


def first_line(node: Def) -> int:
    """Return the line of the first decorator, which is also where the code object starts."""
    return min([node.lineno] + [one.lineno for one in getattr(node, "decorator_list", ())])


def last_name(node: ast.AST | None) -> str:
    """Return `c` for a.b.c, a.b.c(...) and a.b.c[...]."""
    while isinstance(node, (ast.Call, ast.Subscript)):
        node = node.func if isinstance(node, ast.Call) else node.value
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


def decorators(node: ast.AST) -> list[str]:
    return [last_name(one) for one in getattr(node, "decorator_list", ())]


def docstring(node: ast.AST | None) -> str:
    body = getattr(node, "body", None)
    first = body[0] if isinstance(body, list) and body else None
    if isinstance(first, ast.Expr) and isinstance(first.value, ast.Constant):
        return first.value.value if isinstance(first.value.value, str) else ""
    return ""


def blocks(node: ast.AST) -> Iterator[list[ast.stmt]]:
    """Yield the statement lists directly inside a compound statement."""
    body: Any = getattr(node, "body", None)
    if body:
        yield body
    for clause in getattr(node, "handlers", None) or getattr(node, "cases", ()):
        yield clause.body
    for field in ("orelse", "finalbody"):
        if getattr(node, field, None):
            yield getattr(node, field)


def statements(body: list[ast.stmt], *, live: bool = False) -> Iterator[ast.stmt]:
    """Yield the statements of one scope; if `live`, only those that an import can run."""
    for node in body:
        yield node
        if live and isinstance(node, ast.If) and _never_on_import(node.test):
            yield from statements(node.orelse, live=True)
        elif not isinstance(node, (*DEFS, ast.ClassDef)):
            for block in blocks(node):
                yield from statements(block, live=live)


def _never_on_import(test: ast.expr) -> bool:
    if isinstance(test, ast.Compare):
        return last_name(test.left) == "__name__" and isinstance(test.ops[0], ast.Eq)
    return last_name(test) == "TYPE_CHECKING"


def assignment(node: ast.stmt) -> tuple[str, ast.expr | None]:
    """Return the name and the value of `name = value`, or "" for any other statement."""
    if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
        return node.targets[0].id, node.value
    if isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name):
        return node.target.id, node.value
    return "", None


def is_stub(node: Def) -> bool:
    """Report whether the body only holds a place."""
    if isinstance(node, ast.Lambda):
        return False
    return all(
        isinstance(one, ast.Pass)
        or (isinstance(one, ast.Expr) and isinstance(one.value, ast.Constant))
        or (isinstance(one, ast.Raise) and last_name(one.exc) in ("NotImplementedError", "NotImplemented"))
        for one in node.body
    )


def definitions(tree: ast.Module) -> list[Definition]:
    """List the targets in source order. A name that is defined twice is listed twice."""
    found: list[Definition] = []
    classes: dict[str, ast.ClassDef] = {}
    _collect(tree.body, "", found, classes)
    public = [name for name in classes if not is_private(name)]
    heirs: dict[str, list[tuple[str, set[str]]]] = {}
    for name in public if len(public) < len(classes) else ():
        taken: set[str] = set()
        for ancestor in _lineage(name, classes, []):
            heirs.setdefault(ancestor, []).append((name, taken))
            taken = taken | _members(classes[ancestor])
    for one in found:
        if is_private(one.owner):
            one.via = next((name for name, own in heirs.get(one.owner, ()) if one.member not in own), one.via)
    return sorted(found, key=lambda one: one.line)


def _lineage(name: str, classes: dict[str, ast.ClassDef], seen: list[str]) -> list[str]:
    if name in classes and name not in seen:
        seen.append(name)
        for base in classes[name].bases:
            _lineage(last_name(base), classes, seen)
    return seen


def _members(node: ast.ClassDef) -> set[str]:
    return {one.name if isinstance(one, DEFS) else assignment(one)[0] for one in statements(node.body)}


def _collect(
    body: list[ast.stmt], owner: str, found: list[Definition], classes: dict[str, ast.ClassDef]
) -> None:
    plain = "method" if owner else "function"
    defined: dict[str, Def] = {}
    makers: list[Definition] = []
    for node in statements(body, live=True):
        name, value = assignment(node)
        own: list[Definition] = []
        if isinstance(node, ast.ClassDef):
            inner = f"{owner}.{node.name}" if owner else node.name
            classes[inner] = node
            _collect(node.body, inner, found, classes)
        elif isinstance(node, DEFS):
            defined[node.name] = node
            form = form_of(node) if owner else plain
            if node.name != "_" and _NOT_TARGETS.isdisjoint(decorators(node)):
                own.append(Definition(owner, node.name, form, node))
        elif name and isinstance(value, ast.Lambda):
            own.append(Definition(owner, name, plain, value))
        elif owner and isinstance(value, ast.Call) and last_name(value) == "property":
            for form, arg in zip(("getter", "setter"), value.args):
                accessor = arg if isinstance(arg, ast.Lambda) else defined.get(last_name(arg))
                own += [Definition(owner, name, form, accessor)] if accessor else []
        for one in own:
            special = one.member.startswith("__") and one.member.endswith("__")
            if is_stub(one.node) and not any("singledispatch" in mark for mark in decorators(one.node)):
                continue
            if one.form == "constructor":
                makers.append(one)
            elif not special or (owner and one.member in OPERATORS):
                found.append(one)
    if makers and _ENUMS.isdisjoint(last_name(base) for base in classes[owner].bases):
        found.append(_constructor(makers))


def _constructor(parts: list[Definition]) -> Definition:
    """Make one target of everything that runs when the class is called."""
    main = next((one for name in INITIALIZERS for one in reversed(parts) if one.member == name), None)
    if main is None:
        main = parts[0]
        main.end_line = parts[-1].end_line
    return main


def form_of(node: ast.FunctionDef | ast.AsyncFunctionDef) -> str:
    marks = decorators(node)
    checks_field = any(
        (isinstance(one, ast.Call) and mark in _VALIDATORS)
        or (isinstance(one, ast.Attribute) and mark in ("validator", "default"))
        or mark == "root_validator"
        for one, mark in zip(node.decorator_list, marks)
    )
    if node.name in INITIALIZERS or checks_field:
        return "constructor"
    if "setter" in marks:
        return "setter"
    if "getter" in marks or not _GETTERS.isdisjoint(marks):
        return "getter"
    return "function" if "staticmethod" in marks or "classmethod" in marks else "method"
