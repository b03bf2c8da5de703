"""What calls leave behind in modules, classes, default arguments and caches; and putting it back."""

from __future__ import annotations

import ast
from collections import Counter, OrderedDict, defaultdict, deque
from typing import Any

from .. import literals
from ..instrument.units import Index, nested_code
from .pins import Json

_MAPPINGS = (dict, defaultdict, Counter, OrderedDict)
_CONTAINERS = frozenset({list, set, deque, *_MAPPINGS})
_MOST_NODES = 60
# A longer container is a table of constants, which would be slow to compare after each run.
_MOST_ITEMS = 100
_MISSING = object()


class _Slot:
    """A module or class variable, and how a test spells its value at import."""

    def __init__(self, owner: Any, name: str, at: Json, spelled: Json) -> None:
        self.owner, self.name = owner, name
        self.pin: Json = {"kind": "state", "at": at, "value": spelled}
        self.original = self.current()
        self.saved = _copy(self.original)

    def current(self) -> Any:
        return (self.owner if type(self.owner) is dict else vars(self.owner)).get(self.name, _MISSING)

    def is_changed(self) -> bool:
        value = self.current()
        return value is not self.original or (type(value) in _CONTAINERS and not _same(value, self.saved))

    def restore(self) -> bool:
        """Puts the value back, and returns whether that was needed."""
        if not self.is_changed():
            return False
        _refill(self.original, self.saved)
        if type(self.owner) is dict:
            self.owner[self.name] = self.original
        else:
            setattr(self.owner, self.name, self.original)
        return True


def _copy(value: Any) -> Any:
    kind = type(value)
    if kind in _MAPPINGS:
        twin = value.copy()
        for key, item in value.items():
            twin[key] = _copy(item)
        return twin
    if kind is list:
        return [_copy(item) for item in value]
    return value.copy() if kind in _CONTAINERS else value


def _spelled(value: Any) -> Json | None:
    """A literal for the value or, for the containers of collections, a call of its class."""
    kind = type(value)
    if kind not in _CONTAINERS or kind.__module__ == "builtins":
        return literals.literal(value, _MOST_NODES)
    args: list[tuple[str, Any]] = [("", value.default_factory)] if kind is defaultdict else []
    if value:
        args.append(("", list(value) if kind is deque else dict(value)))
    if kind is deque and value.maxlen is not None:
        args.append(("maxlen", value.maxlen))
    spelled = [{"name": n, "keyword": bool(n), "value": literals.literal(v, _MOST_NODES)} for n, v in args]
    if any(arg["value"] is None for arg in spelled):
        return None
    return {"k": "object", "call": {"fn": literals.ref_of(kind), "form": "constructor", "args": spelled}}


def _as_it_was(value: Any, at: Json) -> Json | None:
    """For what no literal spells: the variable itself, since patching it with that restores it after the test."""
    itself: Json = {"k": "named", "ref": at}
    if type(value) not in _CONTAINERS:
        return itself
    if len(value) > _MOST_ITEMS:
        return None
    copy = {"module": "copy", "name": "copy"}
    return {"k": "object", "call": {"fn": copy, "form": "function", "args": [{"name": "", "value": itself}]}}


def _defaults_pin(function: Any, holder: str) -> Json | None:
    ref, spelled = literals.ref_of(function), literals.literal(getattr(function, holder), _MOST_NODES)
    if ref is None or spelled is None:
        return None
    return {"kind": "state", "at": {**ref, "name": f"{ref['name']}.{holder}"}, "value": spelled}


def _same(a: Any, b: Any) -> bool:
    try:
        return bool(a == b)
    except Exception:
        return False


def _refill(container: Any, saved: Any) -> None:
    if type(container) in _CONTAINERS:
        container.clear()
        (container.extend if type(container) in (list, deque) else container.update)(_copy(saved))


class State:
    def __init__(self, index: Index) -> None:
        self._slots: dict[tuple[int, str], _Slot] = {}
        self._defaults: list[tuple[str, Any, Any, Json | None]] = []
        self._caches: dict[int, Any] = {}
        # The slots that each unit names: only those of the units that ran need a look.
        self._named: dict[int, list[_Slot]] = {}
        classes: dict[int, list[type]] = {}
        for unit in index.units:
            stored = {
                name
                for node in ast.walk(unit.node)
                for name in (node.names if isinstance(node, ast.Global) else _stored_attribute(node))
            }
            for function, code in unit.functions:
                variables = function.__globals__
                if id(variables) not in classes:
                    home = variables["__name__"]
                    classes[id(variables)] = [
                        v for v in variables.values() if isinstance(v, type) and v.__module__ == home
                    ]
                names = sorted(
                    {name for part in nested_code(code) for name in part.co_names} | {code.co_name}
                )
                found = [
                    self._slot(o, n, n in stored) for o in (variables, *classes[id(variables)]) for n in names
                ]
                self._named.setdefault(unit.base, []).extend(slot for slot in found if slot)
                self._watch_defaults(function)

    def _watch_defaults(self, function: Any) -> None:
        names = function.__code__.co_varnames[: function.__code__.co_argcount]
        positional = dict(zip(reversed(names), reversed(function.__defaults__ or ())))
        for holder, defaults in (
            ("__defaults__", positional),
            ("__kwdefaults__", function.__kwdefaults__ or {}),
        ):
            for name, default in defaults.items():
                if type(default) in _CONTAINERS:
                    # A test passes a fresh value for a public parameter. A private one it has to reset.
                    pin = _defaults_pin(function, holder) if name.startswith("_") else None
                    self._defaults.append((function.__qualname__, default, _copy(default), pin))

    def _slot(self, owner: Any, name: str, assigned: bool) -> _Slot | None:
        value = (owner if type(owner) is dict else vars(owner)).get(name, _MISSING)
        value_or_function = value.__func__ if type(value) in (staticmethod, classmethod) else value
        if type(value_or_function).__name__ == "_lru_cache_wrapper":
            self._caches[id(value_or_function)] = value_or_function
        if value is _MISSING or callable(value) or name.startswith("__"):
            return None
        if not assigned and type(value) not in _CONTAINERS:
            return None
        key = (id(owner), name)
        if key not in self._slots:
            home = (
                {"module": owner["__name__"], "name": ""} if type(owner) is dict else literals.ref_of(owner)
            )
            if home is None:
                return None
            at = {"module": home["module"], "name": f"{home['name']}.{name}".lstrip(".")}
            spelled = _spelled(value) or _as_it_was(value, at)
            if spelled is None:
                return None
            self._slots[key] = _Slot(owner, name, at, spelled)
        return self._slots[key]

    def changes(self, marks: set[int]) -> dict[str, Any]:
        """The public variables that a run which passed these marks has changed so far, as "module:name"."""
        found = {}
        for base in sorted(marks & self._named.keys()) if self._slots else ():
            for slot in self._named[base]:
                at = slot.pin["at"]
                if "._" not in "." + at["name"] and slot.is_changed() and slot.current() is not _MISSING:
                    found[f"{at['module']}:{at['name']}"] = slot.current()
        return found

    def restore(self, marks: set[int]) -> tuple[list[Json], str]:
        """Undoes a run that passed these marks.

        Returns the pins for the variables that it changed, and the function whose default argument
        it changed, if any.
        """
        dirty = []
        if self._slots:
            for base in sorted(marks & self._named.keys()):
                dirty += [slot.pin for slot in self._named[base] if slot.restore()]
        leaky = ""
        for function, default, saved, pin in self._defaults:
            if not _same(default, saved):
                _refill(default, saved)
                if pin is None:
                    leaky = function
                else:
                    dirty.append(pin)
        for cache in self._caches.values():
            cache.cache_clear()
        return dirty, leaky


def _stored_attribute(node: ast.AST) -> list[str]:
    """The name that a node assigns on anything but self, which may be a class."""
    if (
        isinstance(node, ast.Attribute)
        and not isinstance(node.ctx, ast.Load)
        and getattr(node.value, "id", "") != "self"
    ):
        return [node.attr]
    return []
