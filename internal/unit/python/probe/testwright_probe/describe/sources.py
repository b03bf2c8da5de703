"""The syntax behind live functions and classes, parsed when it is first needed."""

from __future__ import annotations

import ast
import builtins
import os
import sys
import warnings
from contextlib import suppress
from enum import Enum
from types import FunctionType, ModuleType
from typing import Any

from . import syntax
from .objects import MISSING, closure, definer, is_a, is_class, layers, own_attributes, peek
from .syntax import DEFS, Def

_MAX_FILE_BYTES = 1_000_000
# Data that comes from one of these belongs to one machine or one moment, and may be a secret.
_OUTSIDE = frozenset(
    syntax.words(
        "__file__ __code__ environ getenv env config argv executable getcwd cwd home expanduser abspath "
        "realpath gettempdir getpid gethostname getuser time time_ns monotonic perf_counter now utcnow today "
        "random randint urandom token_hex token_bytes token_urlsafe uuid1 uuid4 id hash open read read_text"
    )
)
_DATA = frozenset(
    syntax.words("str bytes int float list tuple dict set frozenset date datetime PosixPath WindowsPath")
)


def read(path: str) -> bytes:
    """Return a file's bytes, or none if it is unreadable or too large to be worth parsing."""
    try:
        with open(path, "rb") as file:
            data = file.read(_MAX_FILE_BYTES + 1)
    except (OSError, ValueError):
        return b""
    return data if len(data) <= _MAX_FILE_BYTES else b""


def parse(text: str | bytes) -> ast.Module:
    """Parse evidence. What does not parse says nothing."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.Module(body=[], type_ignores=[])


def imported(node: ast.stmt, package: str) -> list[tuple[str, str, str]]:
    """List what an import statement binds, as (name, module, attribute or "")."""
    if isinstance(node, ast.Import):
        tops = [(one, one.name.split(".")[0]) for one in node.names]
        return [(one.asname or top, one.name if one.asname else top, "") for one, top in tops]
    if not isinstance(node, ast.ImportFrom):
        return []
    parts = package.split(".") if package and node.level else []
    parts = parts[: len(parts) - node.level + 1] + ([node.module] if node.module else [])
    return [(one.asname or one.name, ".".join(parts), one.name) for one in node.names]


class Source:
    """One module's syntax, and its globals if it has been imported."""

    def __init__(self, project: Project, name: str, tree: ast.Module, namespace: dict[str, Any]) -> None:
        self.project = project
        self.name = name
        self.tree = tree
        self.namespace = namespace
        self.package = str(namespace.get("__package__") or "")
        self.by_line: dict[tuple[int, str], Def] = {}
        self.by_name: dict[str, list[Def]] = {}
        self.classes: dict[str, ast.ClassDef] = {}
        # Names that exist only for type checkers are found through these two.
        self.imports: dict[str, tuple[str, str]] = {}
        self.aliases: dict[str, ast.expr] = {}
        self.qualnames: dict[Def, str] = {}
        self._stub: Source | None = None
        self._varying: dict[str, bool] = {}
        self._index(tree.body, "")

    def _index(self, body: list[ast.stmt], prefix: str) -> None:
        for node in syntax.statements(body):
            if isinstance(node, DEFS):
                self.by_line[syntax.first_line(node), node.name] = node
                self.by_name.setdefault(prefix + node.name, []).append(node)
                self.qualnames[node] = prefix + node.name
                self._index(node.body, f"{prefix}{node.name}.<locals>.")
            elif isinstance(node, ast.ClassDef):
                self.classes[prefix + node.name] = node
                self._index(node.body, f"{prefix}{node.name}.")
            elif isinstance(node, (ast.Assign, ast.AnnAssign)):
                name, value = syntax.assignment(node)
                for part in value.args if isinstance(value, ast.Call) else [value]:
                    if isinstance(part, ast.Lambda):
                        self.by_line.setdefault((part.lineno, "<lambda>"), part)
                if value is not None and not prefix:
                    self.aliases[name] = value
            elif not prefix:
                for name, module, attribute in imported(node, self.package):
                    self.imports[name] = (module, attribute)

    def stub(self) -> Source:
        """Return the .pyi file beside the module, which is empty if there is none."""
        if self._stub is None:
            path = self.namespace.get("__file__")
            self._stub = Source(
                self.project, self.name, parse(read(path + "i") if path else b""), self.namespace
            )
        return self._stub

    def lookup(self, name: str) -> Any:
        """Return a global, or MISSING if there is none or it is data that the next run may not see."""
        found = self.namespace.get(name, vars(builtins).get(name, MISSING))
        return MISSING if type(found).__name__ in _DATA and self._varies(name) else found

    def _varies(self, name: str) -> bool:
        if name not in self._varying:
            self._varying[name] = name in ("__file__", "__path__", "__cached__")
            if name in self.aliases:
                self._varying[name] = self.from_outside(self.aliases[name])
            elif name in self.imports:
                module, attribute = self.imports[name]
                self._varying[name] = self.project.is_ours(module) and self.project.source(module)._varies(
                    attribute
                )
        return self._varying[name]

    def from_outside(self, node: ast.expr) -> bool:
        """Report whether an expression seems to read the clock, the environment or the disk."""
        stack: list[ast.AST] = [node]
        while stack:
            one = stack.pop()
            if isinstance(one, ast.Name) and (one.id == "environ" or self._varies(one.id)):
                return True
            if isinstance(one, (ast.Call, ast.Attribute)) and syntax.last_name(one) in _OUTSIDE:
                return True
            if not isinstance(one, (ast.Constant, ast.Lambda)):
                stack += ast.iter_child_nodes(one)
        return False


class Parameter:
    """One parameter. Its annotation is syntax, a live object or MISSING."""

    def __init__(self, name: str, passing: str, annotation: Any = MISSING) -> None:
        self.name = name
        self.passing = passing
        self.annotation = annotation
        self.optional = passing in ("rest", "keyword_rest")
        self.default: Any = MISSING
        self.default_type: type | None = None  # Of a default whose value must not be used.
        # For a field of a data class: where its annotation was written, the attribute that it
        # fills, and the objects that limit its value.
        self.source: Source | None = None
        self.attribute = ""
        self.limits: list[Any] = []


def parameters_of(node: Def, source: Source, live: FunctionType | None = None) -> list[Parameter]:
    args = node.args
    positional = args.posonlyargs + args.args
    defaults: dict[str, ast.expr | None] = {
        arg.arg: default for arg, default in zip(reversed(positional), reversed(args.defaults))
    }
    defaults.update((arg.arg, default) for arg, default in zip(args.kwonlyargs, args.kw_defaults))
    values = dict(live.__kwdefaults__ or {}) if live else {}
    if live:
        values.update(zip((arg.arg for arg in reversed(positional)), reversed(live.__defaults__ or ())))
    found = []
    for passing, group in (
        ("positional", args.posonlyargs),
        ("either", args.args),
        ("rest", [args.vararg] if args.vararg else []),
        ("keyword", args.kwonlyargs),
        ("keyword_rest", [args.kwarg] if args.kwarg else []),
    ):
        for arg in group:
            one = Parameter(arg.arg, passing, arg.annotation or MISSING)
            default = defaults.get(arg.arg)
            if default is not None:
                one.optional = True
                one.default = values.get(arg.arg, default.value if type(default) is ast.Constant else MISSING)
                if type(one.default).__name__ in _DATA and source.from_outside(default):
                    one.default_type = type(one.default)
                    one.default = MISSING
            found.append(one)
    return found


class Function:
    """Something that can be called. A generated constructor has no node."""

    def __init__(
        self, source: Source, node: Def | None, live: FunctionType | None, owner: type | None
    ) -> None:
        self.source = source
        self.node = node
        self.live = live
        self.owner = owner
        self.name = getattr(node, "name", "")
        self.closure = closure(live) if live else {}
        self.parameters = parameters_of(node, source, live) if node else []
        self.receiver = ""
        stored = peek(owner, self.name) if owner and node else None
        marks = syntax.decorators(node) if node else []
        self.on_class = "classmethod" in marks or self.name == "__new__" or is_a(stored, classmethod)
        static = ("staticmethod" in marks or is_a(stored, staticmethod)) and not self.on_class
        if (
            owner
            and not static
            and self.parameters
            and self.parameters[0].passing in ("positional", "either")
        ):
            self.receiver = self.parameters.pop(0).name

    def lookup(self, name: str) -> Any:
        return self.closure[name] if name in self.closure else self.source.lookup(name)

    def resolve(self, node: ast.expr) -> Any:
        """Return the object that a dotted name stands for in the body, or MISSING."""
        if isinstance(node, ast.Name):
            return self.owner if node.id == self.receiver else self.lookup(node.id)
        if isinstance(node, ast.Attribute):
            return self.source.project.attribute(self.resolve(node.value), node.attr)
        return MISSING


def bind(parameters: list[Parameter], count: int, keywords: list[str]) -> list[Parameter | None]:
    """Return the parameter that takes each positional argument, and then each keyword."""
    places = [one for one in parameters if one.passing in ("positional", "either")]
    rest = {one.passing: one for one in parameters}
    named = {one.name: one for one in parameters if one.passing in ("either", "keyword")}
    return [places[i] if i < len(places) else rest.get("rest") for i in range(count)] + [
        named.get(name, rest.get("keyword_rest")) for name in keywords
    ]


class Project:
    """The module under test and the code around it."""

    def __init__(
        self, module: ModuleType, tree: ast.Module, package_files: list[str], *, strict: bool
    ) -> None:
        self._strict = strict
        self.module = module
        self.home = Source(self, module.__name__, tree, vars(module))
        self._top = module.__name__.split(".")[0]
        self._files = {os.path.abspath(path) for path in package_files}
        self._sources = {module.__name__: self.home}
        self._ours: dict[str, bool] = {}
        self._functions: dict[Def, Function] = {}
        self._behind: dict[int, tuple[object, Function | None]] = {}
        self._classes: list[type] | None = None

    def tolerant(self) -> suppress:
        """Return a context in which a failure loses one piece of evidence, not the whole module."""
        return suppress(RecursionError if self._strict else Exception)

    def is_ours(self, module: object) -> bool:
        """Report whether the module of this name belongs to the user's package."""
        if type(module) is not str:
            return False
        if module not in self._ours:
            path = own_attributes(sys.modules.get(module)).get("__file__")
            listed = type(path) is str and os.path.abspath(path) in self._files
            self._ours[module] = listed or module.split(".")[0] == self._top
        return self._ours[module]

    def owns(self, cls: type) -> bool:
        return self.is_ours(vars(cls).get("__module__"))

    def source(self, name: str) -> Source:
        if name not in self._sources:
            namespace = own_attributes(sys.modules.get(name))
            path = namespace.get("__file__")
            text = read(path) if type(path) is str and path.endswith(".py") else b""
            self._sources[name] = Source(self, name, parse(text), namespace)
        return self._sources[name]

    def attribute(self, obj: Any, name: str) -> Any:
        """Return an attribute as it is stored, or MISSING, with the same care as Source.lookup."""
        found = peek(obj, name)
        if type(found).__name__ not in _DATA:
            return found
        if is_a(obj, ModuleType):
            module = str(peek(obj, "__name__"))
            return (
                self.source(module).lookup(name) if self.is_ours(module) else MISSING if obj is sys else found
            )
        holder = definer(obj, name) if is_class(obj) else None
        if holder is None:  # An instance, such as a settings object, may have been filled from anywhere.
            return found if is_a(obj, Enum) else MISSING
        node = self.class_node(holder) if self.owns(holder) else None
        for assigned, value in map(syntax.assignment, node.body if node else ()):
            if assigned == name and value is not None and self.source(holder.__module__).from_outside(value):
                return MISSING
        return found

    def class_node(self, cls: type) -> ast.ClassDef | None:
        return self.source(cls.__module__).classes.get(cls.__qualname__)

    def define(self, source: Source, node: Def, live: FunctionType | None, owner: type | None) -> Function:
        if node not in self._functions:
            self._functions[node] = Function(source, node, live, owner)
        return self._functions[node]

    def exactly(self, live: FunctionType, owner: type | None = None) -> Function | None:
        """Return this very function, not what it wraps, if its source can be found."""
        code = live.__code__
        if code.co_filename.startswith("<") and not code.co_filename.startswith("<frozen"):
            return None
        at_home = live.__globals__ is self.home.namespace
        source = self.home if at_home else self.source(str(live.__globals__.get("__name__")))
        node = source.by_line.get((code.co_firstlineno, code.co_name))
        if node is None:
            return None
        path = source.qualnames.get(node, "").split(".")[:-1]
        if path and "<locals>" not in path:
            found = source.lookup(path[0])
            for part in path[1:]:
                found = peek(found, part)
            owner = found if is_class(found) else owner
        return self.define(source, node, live, owner)

    def function(self, obj: object, owner: type | None = None, *, foreign: bool = False) -> Function | None:
        """Return the function of ours behind an object, looking through its decorators."""
        known = self._behind.get(id(obj))
        if known is None or (foreign and known[1] is None):
            found = None
            for live in layers(obj):
                if not foreign and not self.is_ours(live.__globals__.get("__name__")):
                    continue
                one = self.exactly(live, owner)
                if one is not None and one.node is not None:
                    nested = "<locals>" in one.source.qualnames.get(one.node, "")
                    found = one if found is None or not nested else found
                    if not nested:
                        break
            known = self._behind[id(obj)] = (obj, found)
        return known[1]

    def method(self, cls: type, name: str) -> Function | None:
        owner = definer(cls, name)
        return self.function(vars(owner)[name], owner) if owner and self.owns(owner) else None

    def modules(self) -> list[dict[str, Any]]:
        """List the globals of our imported modules, those of the module under test first."""
        others = [name for name in sorted(sys.modules) if name != self.home.name and self.is_ours(name)]
        return [self.home.namespace] + [own_attributes(sys.modules[name]) for name in others]

    def classes(self) -> list[type]:
        """List our classes, those that the module under test can see first."""
        if self._classes is None:
            found: dict[int, type] = {}
            queue = [value for namespace in self.modules() for value in list(namespace.values())]
            for value in queue:
                if is_class(value) and id(value) not in found and self.owns(value):
                    found[id(value)] = value
                    queue.extend(vars(value).values())
            self._classes = list(found.values())
        return self._classes
