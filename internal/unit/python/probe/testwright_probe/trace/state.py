"""What one traced run has built up: terms, the path, hints, and the shadows of values."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from enum import Enum, Flag
from typing import Any, Optional

from .. import literals
from .constants import fixed_names

Term = int
MaybeTerm = Optional[int]
# What a value was made from, and how to get from a value wanted of it to one wanted of that source.
Undo = Optional[tuple[Any, Callable[[Any], Any]]]
# A file, and the names that code in it takes for constants and for definitions.
Reliance = tuple[str, tuple[str, ...], tuple[str, ...]]

MOST_TERMS, MOST_BRANCHES, MOST_HINTS = 12_000, 400, 150
# The solver spells a string out, so a longer constant is left concrete.
LONGEST_TEXT = 300


class Sym:
    """A value with what is known of how it depends on the inputs."""

    __slots__ = ("measured", "origin", "owner", "t", "undo", "v")

    def __init__(self, value: Any, term: MaybeTerm = None, origin: int = 0) -> None:
        self.v = value
        self.t = term
        self.origin = origin  # the number of the input that it is, unchanged
        self.owner: Any = None  # the receiver of a bound method, or the subject of type()
        self.measured: Any = None  # what it is the length of
        self.undo: Undo = None


class Shape:
    """The shadow of a collection or an object, which itself travels plain."""

    __slots__ = ("keys", "obj", "operands", "origin", "parts", "size", "source", "t", "undo")

    def __init__(self, obj: Any) -> None:
        self.obj = obj  # held, so that its id is not reused
        self.parts: dict[Any, Sym] = {}  # by index, key or attribute name
        self.keys: list[Sym] = []  # the symbolic keys of a dict, or members of a set
        self.t: MaybeTerm = None  # its length, when that was size
        self.size = 0
        self.origin = 0
        self.source: Any = None  # the text behind a match, a split or a bytearray; the dict behind a view
        self.operands: tuple[Any, ...] = ()  # the sets that it was calculated from
        self.undo: Undo = None


class _Current:
    def __init__(self) -> None:
        self.terms: list[tuple[str, str, tuple[int, ...], str]] = []
        self.numbered: dict[tuple[str, str, tuple[int, ...], str], int] = {}
        self.path: list[dict[str, Any]] = []
        self.constrained: set[int] = set()
        self.hints: dict[str, dict[str, Any]] = {}
        self.shapes: dict[int, Shape] = {}
        # Scalars that have an identity of their own are found again after any trip through C code.
        self.scalars: dict[int, Sym] = {}
        self.pending: tuple[tuple[Any, ...], dict[str, Any]] = (
            (),
            {},
        )  # the arguments of the call being made
        self.deferred: dict[int, Any] = {}  # the same, by frame, for generators and coroutines
        self.returned: Any = None
        self.dropped = False  # something was not modelled
        self.exact = True  # and no decision was made after that
        self.unordered = False
        self.reliances: set[Reliance] = set()
        self.handlers: dict[int, Callable[[], Any]] = {}  # of the try statements in progress, by site
        self.fields: dict[tuple[Term, str], Term] = {}  # the terms that a date or a fraction was made of


now = _Current()


def reset() -> None:
    now.__init__()  # type: ignore[misc]


def drop() -> None:
    now.dropped = True


def begin_try(site: int, handlers: Callable[[], Any]) -> None:
    """handlers gives each handler's mark and classes. Python too evaluates those only on demand."""
    now.handlers[site] = handlers


def end_try(site: int) -> None:
    """Whether unmodelled code raised is a decision that is not on the path."""
    now.handlers.pop(site, None)
    now.exact &= not now.dropped


def opaque(x: Any) -> Any:
    """For what can steer a run unseen, such as a context manager that swallows an exception."""
    now.dropped, now.exact = True, False
    return plain(x)


def term(op: str, sort: str, *args: Term, text: str = "") -> Term:
    key = (op, sort, args, text)
    found = now.numbered.get(key)
    if found is None:
        found = now.numbered[key] = len(now.terms)
        now.terms.append(key)
    return found


def sort_of(t: Term) -> str:
    return now.terms[t][1]


def integer(n: int) -> Term:
    return term("const", "int", text=str(int(n)))


def boolean(op: str, *args: Term, text: str = "") -> Term:
    return term(op, "bool", *args, text=text)


def whole(op: str, *args: Term, text: str = "") -> Term:
    return term(op, "int", *args, text=text)


def string(op: str, *args: Term, text: str = "") -> Term:
    return term(op, "str", *args, text=text)


def symbolic(value: Any, t: MaybeTerm) -> Any:
    """Pairs a value with its term, if it has one and there is still room."""
    if t is None or len(now.terms) > MOST_TERMS:
        now.dropped = True
        return value
    return Sym(value, t)


def plain(x: Any) -> Any:
    if type(x) is not Sym:
        return x
    value = x.v
    if x.t is not None or x.origin or x.undo:
        kind = type(value)
        if kind is int:
            shared = -6 < value < 257
        elif kind is str or kind is bytes:
            shared = len(value) < 2
        else:
            shared = kind is bool or value is None or kind is tuple
        if not shared:
            now.scalars[id(value)] = x
    return value


def lift(x: Any) -> Any:
    """Gives back the Sym of a value that was made plain, where its identity tells."""
    return x if type(x) is Sym else now.scalars.get(id(x), x)


def term_in(x: Any) -> MaybeTerm:
    return x.t if type(x) is Sym else None


def shape_of(obj: Any) -> Shape | None:
    return now.shapes.get(id(obj))


def shape_for(obj: Any) -> Shape:
    found = now.shapes.get(id(obj))
    if found is None:
        found = now.shapes[id(obj)] = Shape(obj)
    return found


def part(obj: Any, key: Any, value: Any) -> Any:
    """Adds to a value that was read from obj the Sym that was stored there, if it still is."""
    shape = now.shapes.get(id(obj))
    if shape is not None:
        stored = shape.parts.get(key)
        if stored is not None and stored.v is value:
            return stored
    return lift(value)


def store(obj: Any, key: Any, x: Any) -> None:
    if type(x) is Sym:
        shape_for(obj).parts[key] = x
    elif id(obj) in now.shapes:
        now.shapes[id(obj)].parts.pop(key, None)


def origin_of(x: Any) -> int:
    found = x if type(x) is Sym else now.shapes.get(id(x))
    return found.origin if found else 0


def undo_of(x: Any) -> Undo:
    found = x if type(x) is Sym else now.shapes.get(id(x))
    return found.undo if found else None


def derived(x: Any, source: Any, inverse: Callable[[Any], Any]) -> Any:
    """Notes how to make source give another value in place of x."""
    if isinstance(x, (list, tuple, dict, set)) and x != ():
        shape_for(x).undo = source, inverse
        return x
    result = x if type(x) is Sym else Sym(x)
    result.undo = source, inverse
    return result


def leave(x: Any) -> Any:
    """Hands a value to a caller, which may or may not be traced."""
    now.returned = x
    return plain(x)


def received(value: Any) -> Any:
    sent, now.returned = now.returned, None
    return sent if type(sent) is Sym and sent.v is value else lift(value)


def branch(site: int, t: MaybeTerm, taken: bool, loop: bool = False) -> bool:
    """Puts a decision on the path, and returns it."""
    if t is None or now.dropped or len(now.path) >= MOST_BRANCHES:
        now.exact = False
    if t is not None and t not in now.constrained and len(now.path) < MOST_BRANCHES:
        now.constrained.add(t)
        now.path.append({"site": site, "term": t, "taken": taken, "loop": loop})
    return taken


def made_by(cls: Any, *args: Any, **named: Any) -> dict[str, Any] | None:
    """The Value that calls a class."""
    ref = literals.ref_of(cls)
    given: list[dict[str, Any]] = [{"name": "", "value": literals.literal(a)} for a in args]
    given += [{"name": name, "keyword": True, "value": literals.literal(a)} for name, a in named.items()]
    if ref is None or not all(arg["value"] for arg in given):
        return None
    return {"k": "object", "call": {"form": "constructor", "fn": ref, "args": given}}


def _spell(value: Any) -> dict[str, Any] | None:
    found = literals.literal(value, 40)
    if found is None and isinstance(value, Flag):
        return made_by(type(value), value.value)
    if found is None and type(value).__module__.partition(".")[0] in ("fractions", "pathlib", "uuid"):
        return made_by(type(value), str(value))
    return found


def hint(kind: str, mark: int, x: Any, **details: Any) -> None:
    """Suggests a change to the input that x is or, failing that, came from."""
    if len(now.hints) >= MOST_HINTS:
        return
    origin, value = origin_of(x), plain(x)
    source = _spell(value) if issubclass(type(value), Enum) else literals.scalar(value)
    if origin or source:
        entry = {"kind": kind, "mark": mark, "var": origin, "from": source, **details}
        now.hints.setdefault(repr(entry), entry)


def suggest(mark: int, x: Any, values: Iterable[Any], kind: str = "swap") -> None:
    undo = undo_of(x) if kind == "swap" else None
    for value in values if len(now.hints) < MOST_HINTS else ():
        if undo is not None:
            try:
                earlier = undo[1](plain(value))
            except Exception:  # noqa: S112 - no source gives that value
                continue
            suggest(mark, undo[0], [earlier])
            continue
        spelled = _spell(plain(value))
        if spelled is not None:
            hint(kind, mark, x, to=spelled)


def _holds(reliance: Reliance) -> bool:
    literal, defined = fixed_names(reliance[0])
    return literal.issuperset(reliance[1]) and defined.issuperset(reliance[2])


def report() -> dict[str, Any]:
    """The trace as JSON, with only the terms that the path uses."""
    used = {entry["term"] for entry in now.path}
    for t in range(max(used, default=-1), -1, -1):
        if t in used:
            used.update(now.terms[t][2])
    index = {t: i for i, t in enumerate(sorted(used))}
    terms = [
        {"o": op, "s": sort, "a": [index[a] for a in args], "v": text}
        for op, sort, args, text in map(now.terms.__getitem__, index)
    ]
    return {
        "terms": terms,
        "path": [{**entry, "term": index[entry["term"]]} for entry in now.path],
        "hints": list(now.hints.values()),
        "exact": now.exact and all(map(_holds, now.reliances)),
        "unordered": now.unordered,
    }
