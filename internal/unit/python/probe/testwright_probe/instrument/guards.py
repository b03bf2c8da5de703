"""States, from the syntax alone, what must hold for a branch to be taken.

If that cannot hold, the branch is unreachable whatever the rest of the function does. So a test
that is not understood becomes a free truth value, and only names that keep their value take part.
"""

from __future__ import annotations

import ast
import enum
from collections.abc import Iterator
from typing import Any

from .. import literals
from .marks import leaves
from .sites import FALSE, TRUE, branch_site, site
from .units import Index, Unit

Json = dict[str, Any]
Guard = tuple[ast.expr, bool]

_ARITHMETIC: dict[type, str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
}
# Each comparison as an operation on terms: its name, whether its sides swap, and whether it is negated.
_RELATIONS: dict[type, tuple[str, bool, bool]] = {
    ast.Lt: ("lt", False, False),
    ast.LtE: ("le", False, False),
    ast.Gt: ("lt", True, False),
    ast.GtE: ("le", True, False),
    ast.Eq: ("eq", False, False),
    ast.NotEq: ("eq", False, True),
}


def _branches(statements: list[ast.stmt], guards: list[Guard]) -> Iterator[tuple[int, list[Guard]]]:
    for node in statements:
        if isinstance(node, ast.If):
            for outcome, arm in ((TRUE, node.body), (FALSE, node.orelse)):
                within = [*guards, (node.test, outcome == TRUE)]
                yield branch_site(node) + outcome, within
                yield from _branches(arm, within)
            link: Any = node
            while isinstance(link, ast.If) and leaves(link.body):
                guards = [*guards, (link.test, False)]
                link = link.orelse[0] if len(link.orelse) == 1 else None
        elif type(node).__name__ == "Match":
            yield from _cases(node, guards)
        elif not isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            for holder in (node, *getattr(node, "handlers", ())):
                for field in ("body", "orelse", "finalbody"):
                    yield from _branches(getattr(holder, field, []), guards)


def _cases(node: Any, guards: list[Guard]) -> Iterator[tuple[int, list[Guard]]]:
    for case in node.cases:
        options = (
            getattr(case.pattern, "patterns", []) if isinstance(case.pattern, ast.MatchOr) else [case.pattern]
        )
        test: ast.expr = ast.Tuple([])  # not understood
        if case.guard is None and all(isinstance(option, ast.MatchValue) for option in options):
            test = ast.Compare(node.subject, [ast.In()], [ast.Tuple([option.value for option in options])])
        yield site(case) + TRUE, [*guards, (test, True)]
        yield from _branches(case.body, [*guards, (test, True)])
        guards = [*guards, (test, False)]
        yield site(case) + FALSE, guards


class _Formula:
    def __init__(self, unit: Unit, params: list[Json]) -> None:
        self.terms: list[Json] = []
        self.facts: list[int] = []  # what the declared types add
        self._variables = unit.functions[0][0].__globals__
        self._named: dict[str, int] = {}
        self._types = {
            p["name"]: p["type"] for p in params if p.get("declared") and "rest" not in p["passing"]
        }
        a = unit.node.args
        self._bound_at: dict[str, list[int]] = {p.arg: [0] for p in (*a.posonlyargs, *a.args, *a.kwonlyargs)}
        numbers: set[float] = set()
        for node in ast.walk(unit.node):
            for name in _bound_by(node):
                self._bound_at.setdefault(name, []).append(getattr(node, "lineno", 0))
            if isinstance(node, ast.Constant) and type(node.value) in (int, float):
                numbers.update((node.value, -node.value))  # type: ignore[operator, arg-type]
        # For a number of unknown type only its order among these matters, so they become every second integer.
        self._ranks = {number: 2 * i for i, number in enumerate(sorted(numbers))}

    def add(self, op: str, sort: str, *args: int, text: object = "") -> int:
        self.terms.append({"o": op, "s": sort, "a": args, "v": str(text)})
        return len(self.terms) - 1

    def _integer(self, n: int) -> int:
        return self.add("const", "int", text=n)

    def _variable(self, key: str, sort: str) -> int:
        if key not in self._named:
            self._named[key] = self.add("var", sort, text=len(self._named) + 1)
        return self._named[key]

    def _kind(self, node: ast.expr) -> str | None:
        """The declared kind of a name that keeps its value; "" if it has none; None for anything else."""
        lines = self._bound_at.get(node.id, []) if isinstance(node, ast.Name) else []
        if len(lines) != 1 or lines[0] >= node.lineno:
            return None
        return self._types.get(getattr(node, "id", ""), {}).get("k", "") if not lines[0] else ""

    def _length(self, node: Any) -> int | None:
        if self._kind(node) not in ("str", "bytes", "tuple"):
            return None
        length = self._variable("len " + node.id, "int")
        self.facts.append(self.add("le", "bool", self._integer(0), length))
        return length

    def _whole(self, node: Any) -> int | None:
        """The term of an expression that is certainly an integer."""
        if type(_number(node)) is int:
            return self._integer(_number(node))
        if self._kind(node) == "int":
            return self._variable(node.id, "int")
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "len" and len(node.args) == 1:
            return None if "len" in self._variables or "len" in self._bound_at else self._length(node.args[0])
        if isinstance(node, ast.BinOp) and type(node.op) in _ARITHMETIC:
            left, right = self._whole(node.left), self._whole(node.right)
            if left is not None and right is not None:
                return self.add(_ARITHMETIC[type(node.op)], "int", left, right)
        return None

    def truth(self, node: Any) -> int:
        found = None
        if isinstance(node, ast.BoolOp):
            found = self.add(
                "and" if isinstance(node.op, ast.And) else "or", "bool", *map(self.truth, node.values)
            )
        elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            found = self.add("not", "bool", self.truth(node.operand))
        elif isinstance(node, ast.Compare):
            links = zip([node.left, *node.comparators], node.ops, node.comparators)
            found = self.add("and", "bool", *(self._or_free(self._link(*link)) for link in links))
        elif isinstance(node, ast.Name) and self._kind(node) == "bool":
            found = self._variable(node.id, "bool")
        elif hasattr(node, "lineno"):
            number = self._length(node) if self._whole(node) is None else self._whole(node)
            if number is not None:
                found = self.add("not", "bool", self.add("eq", "bool", number, self._integer(0)))
        return self._or_free(found)

    def _or_free(self, term: int | None) -> int:
        return self._variable(f"?{len(self.terms)}", "bool") if term is None else term

    def _link(self, left: Any, op: ast.cmpop, right: Any) -> int | None:
        if (
            isinstance(op, (ast.In, ast.NotIn))
            and isinstance(right, (ast.Tuple, ast.List, ast.Set))
            and right.elts
        ):
            found = self.add(
                "or", "bool", *(self._or_free(self._link(left, ast.Eq(), item)) for item in right.elts)
            )
            return found if isinstance(op, ast.In) else self.add("not", "bool", found)
        if self._kind(left) == "choice" and isinstance(op, (ast.Eq, ast.NotEq, ast.Is, ast.IsNot)):
            chosen = self._choice(left.id, right, isinstance(op, (ast.Is, ast.IsNot)))
            return (
                self.add("not", "bool", chosen)
                if chosen is not None and isinstance(op, (ast.NotEq, ast.IsNot))
                else chosen
            )
        if type(op) not in _RELATIONS:
            return None
        name, swapped, negated = _RELATIONS[type(op)]
        if swapped:
            left, right = right, left
        a, b = self._whole(left), self._whole(right)
        ordered = (
            self.add(name, "bool", a, b)
            if a is not None and b is not None
            else self._ranked(name, left, right)
        )
        return self.add("not", "bool", ordered) if ordered is not None and negated else ordered

    def _ranked(self, op: str, left: Any, right: Any) -> int | None:
        for subject, other in ((left, right), (right, left)):
            if self._kind(subject) in ("", "float", "decimal", "union") and _number(other) in self._ranks:
                sides = [
                    self._variable("rank " + subject.id, "int"),
                    self._integer(self._ranks[_number(other)]),
                ]
                compared = self.add(op, "bool", *(sides if subject is left else sides[::-1]))
                # Every comparison with a NaN fails.
                return self.add("and", "bool", self._variable("ordered " + subject.id, "bool"), compared)
        return None

    def _choice(self, name: str, node: Any, by_identity: bool) -> int | None:
        value = node.value if isinstance(node, ast.Constant) and not by_identity else None
        if (
            isinstance(node, ast.Attribute)
            and isinstance(node.value, ast.Name)
            and node.value.id not in self._bound_at
        ):
            owner = self._variables.get(node.value.id)
            if isinstance(owner, enum.EnumMeta) and not issubclass(owner, enum.Flag):
                value = vars(owner)["_member_map_"].get(node.attr)
        choices, spelled = self._types[name].get("values", []), literals.literal(value)
        if value is None or spelled not in choices:
            return None
        index = self._variable("choice " + name, "int")
        self.facts.append(self.add("le", "bool", self._integer(0), index))
        self.facts.append(self.add("lt", "bool", index, self._integer(len(choices))))
        return self.add("eq", "bool", index, self._integer(choices.index(spelled)))


def _number(node: Any) -> Any:
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub) and _number(node.operand) is not None:
        return -_number(node.operand)
    return node.value if isinstance(node, ast.Constant) and type(node.value) in (int, float) else None


def _bound_by(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Name):
        return [] if isinstance(node.ctx, ast.Load) else [node.id]
    if isinstance(node, (ast.Global, ast.Nonlocal)):
        return node.names * 2  # any call may change these
    names = [getattr(node, field, None) for field in ("name", "asname", "rest")]
    return [name for name in names if isinstance(name, str)]


def answer(index: Index, marks: list[int], params: dict[str, list[Json] | None]) -> list[Json]:
    """For each of these branch marks, a term that holds whenever it is passed. params is by line."""
    units = dict.fromkeys(map(index.unit_of, marks))
    return [
        found for unit in units for found in _conditions(unit, params.get(str(unit.line)) or [], set(marks))
    ]


def _conditions(unit: Unit, params: list[Json], marks: set[int]) -> list[Json]:
    found = []
    for mark, guards in _branches(unit.node.body, []):
        if mark in marks:
            formula = _Formula(unit, params)
            held = [
                formula.truth(t) if holds else formula.add("not", "bool", formula.truth(t))
                for t, holds in guards
            ]
            formula.add("and", "bool", *held, *formula.facts)
            found.append({"mark": mark, "terms": formula.terms})
    return found
