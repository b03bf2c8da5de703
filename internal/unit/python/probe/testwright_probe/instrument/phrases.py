"""Says a condition twice: as source text for a docstring, and in words for a test's name."""

from __future__ import annotations

import ast
import re
from importlib.util import decode_source
from typing import Any

Phrase = tuple[str, str]

_OPPOSITE: dict[type, type] = {
    ast.Lt: ast.GtE,
    ast.LtE: ast.Gt,
    ast.Eq: ast.NotEq,
    ast.Is: ast.IsNot,
    ast.In: ast.NotIn,
}
_OPPOSITE.update({b: a for a, b in _OPPOSITE.items()})
_MIRROR: dict[type, type] = {ast.Lt: ast.Gt, ast.Gt: ast.Lt, ast.LtE: ast.GtE, ast.GtE: ast.LtE}
_RELATION: dict[type, tuple[str, str]] = {
    ast.Lt: ("<", "under"),
    ast.LtE: ("<=", "at_most"),
    ast.Gt: (">", "over"),
    ast.GtE: (">=", "at_least"),
    ast.Eq: ("==", "is"),
    ast.NotEq: ("!=", "is_not"),
    ast.Is: ("is", "is"),
    ast.IsNot: ("is not", "is_not"),
    ast.In: ("in", "in"),
    ast.NotIn: ("not in", "not_in"),
}
_AGAINST_ZERO: dict[type, str] = {
    ast.Lt: "negative",
    ast.LtE: "not_positive",
    ast.Gt: "positive",
    ast.GtE: "not_negative",
}
_OPERATOR: dict[type, str] = {
    ast.Add: "plus",
    ast.Sub: "minus",
    ast.Mult: "times",
    ast.Div: "divided_by",
    ast.FloorDiv: "divided_by",
    ast.Mod: "mod",
    ast.Pow: "to_the",
    ast.BitAnd: "masked_by",
    ast.BitOr: "or",
    ast.BitXor: "xor",
    ast.LShift: "shifted",
    ast.RShift: "shifted",
}
_VERB = {"startswith": "starts_with", "endswith": "ends_with", "match": "matches", "fullmatch": "matches"}
_SYMBOL = dict(
    zip(
        " \n\t\r!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~",
        [
            "space",
            "newline",
            "tab",
            "return",
            "bang",
            "quote",
            "hash",
            "dollar",
            "percent",
            "ampersand",
            "apostrophe",
            "paren",
            "paren",
            "star",
            "plus",
            "comma",
            "dash",
            "dot",
            "slash",
            "colon",
            "semicolon",
            "angle",
            "equals",
            "angle",
            "question_mark",
            "at",
            "bracket",
            "backslash",
            "bracket",
            "caret",
            "underscore",
            "backtick",
            "brace",
            "bar",
            "brace",
            "tilde",
        ],
    )
)
# Calls that only tidy or convert their subject add nothing to a name.
_TRANSPARENT = frozenset(
    [
        "lower",
        "upper",
        "strip",
        "lstrip",
        "rstrip",
        "casefold",
        "items",
        "keys",
        "values",
        "int",
        "float",
        "str",
        "bool",
        "list",
        "tuple",
        "set",
        "sorted",
        "reversed",
        "enumerate",
        "iter",
        "zip",
    ]
)
_TIGHT = (
    ast.Name,
    ast.Attribute,
    ast.Call,
    ast.Subscript,
    ast.Constant,
    ast.Tuple,
    ast.List,
    ast.Set,
    ast.Await,
)


_F_STRING = re.compile(rb"""\b[rR]?[fF][rR]?['"]|^[^'"]*\{""")
_lines: list[bytes] = []
_read: list[str] = []


def read(filename: str) -> None:
    """Names the file that the nodes are from, so that they are quoted as its author spelled them."""
    if _read != [filename]:
        with open(filename, "rb") as file:
            _lines[:] = [line.encode() for line in decode_source(file.read()).split("\n")]
        _read[:] = [filename]


def source(node: Any) -> str:
    if isinstance(node, ast.NamedExpr):
        node = node.value
    line = _lines[node.lineno - 1] if node.lineno == node.end_lineno and node.lineno <= len(_lines) else b""
    # Before Python 3.12 the columns inside an f-string are unreliable.
    if line and not _F_STRING.search(line):
        return line[node.col_offset : node.end_col_offset].decode()
    return ast.unparse(node)


def _operand(node: ast.expr) -> str:
    loose = isinstance(node, (ast.BoolOp, ast.IfExp, ast.Compare, ast.Lambda))
    return f"({source(node)})" if loose else source(node)


def _join(*parts: str) -> str:
    return "_".join(part for part in parts if part)


def _snake(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name)
    return _join(*re.findall(r"[^\W_]+", spaced.lower()))


def _constant(value: object) -> str:
    if isinstance(value, bytes):
        value = value.decode("latin-1")
    if not isinstance(value, str):
        return _snake(str(value).replace(".", "_point_").removesuffix("_point_0"))
    if not value:
        return "empty"
    words = _join(*re.findall(r"[a-z0-9]+", value.lower())[:3])
    return words or _join(*dict.fromkeys(_SYMBOL.get(c, "symbol") for c in value[:2]))


def words(node: Any) -> str:
    """A short noun phrase for an expression."""
    if isinstance(node, ast.Name):
        return "" if node.id in ("self", "cls") else _snake(node.id)
    if isinstance(node, ast.Constant):
        return _constant(node.value)
    if isinstance(node, ast.Attribute):
        return _snake(node.attr) if node.attr != "value" else _join(words(node.value), "value")
    if isinstance(node, ast.NamedExpr):
        return words(node.target)
    if isinstance(node, (ast.Await, ast.Starred)):
        return words(node.value)
    if isinstance(node, ast.UnaryOp):
        return _join({ast.USub: "minus", ast.Not: "not"}.get(type(node.op), ""), words(node.operand))
    if isinstance(node, ast.BinOp) and isinstance(getattr(node.left, "value", None), str):
        return words(node.right)
    if isinstance(node, ast.BinOp):
        return _join(words(node.left), _OPERATOR.get(type(node.op), "with"), words(node.right))
    if isinstance(node, ast.Subscript):
        return _subscript(node)
    if isinstance(node, ast.Call):
        return _call(node)
    if isinstance(node, (ast.Tuple, ast.List, ast.Set)):
        return "_".join(filter(None, map(words, node.elts[:3]))) or "empty"
    if isinstance(node, (ast.GeneratorExp, ast.ListComp, ast.SetComp)):
        return condition(node.elt, True)[1]
    if isinstance(node, (ast.BoolOp, ast.Compare)):
        return condition(node, True)[1]
    return "value"


def _subscript(node: ast.Subscript) -> str:
    whole, index = words(node.value), node.slice
    if isinstance(index, ast.Slice):
        return _join(whole, "start" if index.lower is None else "end" if index.upper is None else "part")
    if isinstance(index, ast.Constant) and isinstance(index.value, str):
        return words(index) if index.value else whole
    place = {"0": "first", "1": "second", "minus_1": "last"}.get(words(index))
    return (
        _join(place, "of", whole)
        if place and isinstance(node.value, (ast.Name, ast.Attribute))
        else _join(whole, "item")
    )


def _call(node: ast.Call) -> str:
    function, first = node.func, words(node.args[0]) if node.args else ""
    if isinstance(function, ast.Attribute):
        name, subject = function.attr, words(function.value)
        if name in _TRANSPARENT:
            return subject
        if name in ("get", "group", "pop", "getenv") and node.args and isinstance(node.args[0], ast.Constant):
            return first if isinstance(node.args[0].value, str) else _join(subject, name, first)
        if subject in ("math", "re", "os", "path", "np"):
            return _join(words(node.args[-1]) if node.args else "", _VERB.get(name) or _snake(name))
        if name in ("match", "fullmatch", "search"):
            return _join(first, "matches", subject)
        return _join(subject, _VERB[name], first) if name in _VERB else _join(subject, _snake(name))
    name = function.id if isinstance(function, ast.Name) else ""
    if name == "range" and len(node.args) > 1:
        return words(node.args[1])
    if name in _TRANSPARENT or name in ("range", "Decimal", "Fraction"):
        return first
    if name in ("date", "time", "datetime", "timedelta"):
        return _join(
            *map(words, node.args[:3]), *(_join(words(k.value), k.arg or "") for k in node.keywords[:1])
        )
    if name == "len":
        return _join(first, "length")
    if name in ("type", "abs"):
        return _join(first, name)
    if name in ("any", "all"):
        return _join(name, first)
    return _snake(name)


def comparison(left: ast.expr, op: ast.cmpop, right: ast.expr, holds: bool) -> Phrase:
    kind = type(op) if holds else _OPPOSITE[type(op)]
    text = f"{_operand(left)} {_RELATION[kind][0]} {_operand(right)}"
    if isinstance(left, ast.Constant) and kind in (ast.In, ast.NotIn):
        return text, _join(words(right), "has" if kind is ast.In else "lacks", words(left))
    if isinstance(left, ast.Constant):
        left, kind, right = right, _MIRROR.get(kind, kind), left
    if kind in _AGAINST_ZERO and source(right) in ("0", "0.0"):
        return text, _join(words(left), _AGAINST_ZERO[kind])
    subject, other = words(left), words(right)
    if subject == other:
        other = (
            "itself"
            if source(left) == source(right)
            else _join("other" if "self" in source(left) else "own", other)
        )
    return text, _join(subject, _RELATION[kind][1], other)


def just_apart(left: ast.expr, op: ast.cmpop, right: ast.expr) -> Phrase:
    under = isinstance(op, (ast.Lt, ast.GtE))
    if isinstance(left, ast.Constant):
        left, right, under = right, left, not under
    side = "under" if under else "over"
    return f"{_operand(left)} is just {side} {_operand(right)}", _join(
        words(left), "just", side, words(right)
    )


def condition(node: ast.expr, holds: bool) -> Phrase:
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        return condition(node.operand, not holds)
    if isinstance(node, ast.Compare) and len(node.ops) == 1:
        return comparison(node.left, node.ops[0], node.comparators[0], holds)
    spelled = source(node)
    text = spelled if holds else f"not {spelled}" if isinstance(node, _TIGHT) else f"not ({spelled})"
    if isinstance(node, ast.BoolOp):
        return text, condition(node.values[0], holds)[1]
    if isinstance(node, ast.Compare):
        return text, _join(words(node.comparators[0]), "in_range" if holds else "out_of_range")
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and len(node.args) == 2:
        verbs = {"isinstance": ("is_not", "is"), "hasattr": ("lacks", "has")}.get(node.func.id)
        if verbs:
            return text, _join(words(node.args[0]), verbs[holds], words(node.args[1]))
    said = words(node)
    return text, said if holds else _deny(said)


def _deny(said: str) -> str:
    for verb, denial in (
        ("starts_with", "does_not_start_with"),
        ("ends_with", "does_not_end_with"),
        ("matches", "does_not_match"),
        ("is", "is_not"),
        ("has", "has_no"),
    ):
        denied, count = re.subn(f"(?<![^_]){verb}(?![^_])", denial, said, count=1)
        if count:
            return denied
    return _join("not", said)


def loop(iterable: ast.expr, entered: bool) -> Phrase:
    if isinstance(iterable, (ast.Constant, ast.Tuple, ast.List)) or getattr(iterable, "id", "").isupper():
        return "", ""
    spelled, said = source(iterable), words(iterable)
    if entered:
        return f"{spelled} is not empty", _join(said, "not_empty")
    return f"{spelled} is empty", _join(said, "empty")


def handler(caught: ast.expr | None) -> Phrase:
    if caught is None:
        return "an exception is caught", "error_is_caught"
    return f"{source(caught)} is caught", _join(words(caught), "is_caught")


def case(subject: ast.expr, node: ast.match_case, matches: bool) -> Phrase:
    pattern = source(node.pattern)
    said = _join(*_snake(pattern.replace("|", " or ")).split("_")[:4]) or "empty"
    if matches:
        return f"{source(subject)} matches {pattern}", _join(words(subject), "is", said)
    guard = f" if {source(node.guard)}" if node.guard else ""
    return f"{source(subject)} does not match {pattern}{guard}", _join(words(subject), "is_not", said)
