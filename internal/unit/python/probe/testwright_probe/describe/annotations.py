"""Types from annotations, whether they are syntax, strings or live typing objects.

Nothing is evaluated, so `X | Y` works on 3.9 and one bad name spoils only its own part.
"""

from __future__ import annotations

import ast
import sys
from contextlib import suppress
from enum import Enum
from importlib import import_module
from types import FunctionType
from typing import Any

from ..literals import Json, literal
from . import shapes, syntax
from .library import Library
from .limits import constrain
from .objects import MISSING, dotted, inherits, is_a, is_abstract, is_class, members_of, mro, peek
from .shapes import ANY, BYTES, FLOAT, INT, NONE, NUMBER, STR, of, texts, union
from .sources import Project, Source, parameters_of, parse

# Recursive aliases and families of TypedDicts would otherwise unfold without end.
_MAX_DEPTH, _MAX_PARTS = 9, 200
_PATH = of("path")


def _table(rows: dict[str, Any]) -> dict[str, Any]:
    return {name: value for names, value in rows.items() for name in names.split()}


_PLAIN: dict[str, Json] = _table(
    {
        "None NoneType": NONE,
        "bool StrictBool": shapes.BOOL,
        "int Integral SupportsIndex SupportsInt StrictInt": INT,
        "float StrictFloat": FLOAT,
        "Number Real Rational Complex SupportsFloat SupportsAbs SupportsRound": NUMBER,
        "str Text LiteralString AnyStr Hashable StrictStr SecretStr": STR,
        "bytes ByteString Buffer ReadableBuffer SupportsBytes": BYTES,
        "Decimal": of("decimal"),
        "date PastDate FutureDate": of("date"),
        "datetime NaiveDatetime": of("datetime"),
        "AwareDatetime": {"k": "datetime", "aware": True},
        "time": of("time"),
        "timedelta": of("duration"),
        "Path PurePath PosixPath PurePosixPath PathLike FilePath DirectoryPath": _PATH,
        "StrPath StrOrBytesPath": union([STR, _PATH]),
        "EmailStr NameEmail": texts("ada@example.com"),
        "AnyUrl HttpUrl AnyHttpUrl Url": texts("https://example.com/docs"),
        "ArrayLike": of("list", FLOAT),
        "Any object": ANY,
    }
)
_CONTAINERS: dict[str, str] = _table(
    {
        "list List Sequence MutableSequence Iterable Collection Container Reversible Sized": "list",
        "set Set MutableSet AbstractSet KeysView": "set",
        "frozenset FrozenSet": "frozenset",
        "dict Dict Mapping MutableMapping": "dict",
    }
)
_LIBRARY: dict[str, str] = _table(
    {
        "Iterator Generator": "builtins.iterator",
        "IO TextIO TextIOBase TextIOWrapper IOBase StringIO SupportsRead SupportsWrite": "io.StringIO",
        "BinaryIO BufferedIOBase RawIOBase BufferedReader BufferedWriter BytesIO": "io.BytesIO",
        "Pattern": "re.Pattern",
        "Deque deque": "collections.deque",
        "OrderedDict": "collections.OrderedDict",
        "DefaultDict defaultdict": "collections.defaultdict",
        "Counter": "collections.Counter",
        "ndarray NDArray": "numpy.ndarray",
        "UUID": "uuid.UUID",
        "Fraction": "fractions.Fraction",
        "tzinfo": "datetime.timezone",
    }
)
_TRANSPARENT = frozenset(syntax.words("Final ClassVar Required NotRequired ReadOnly InitVar Unpack"))
_FORMS = frozenset(
    syntax.words("Optional Union UnionType Literal Annotated tuple Tuple Callable type Type Self")
)
_CONSTRAINED = frozenset(syntax.words("conint confloat constr conbytes condecimal condate conlist conset"))
_KNOWN = frozenset((*_PLAIN, *_CONTAINERS, *_LIBRARY, *_TRANSPARENT, *_FORMS))
# Only in these packages does a name from the tables above mean what the table says.
_STANDARD = frozenset(
    syntax.words(
        "builtins typing typing_extensions types collections _collections_abc numbers decimal datetime "
        "pathlib os io _io re uuid fractions dataclasses _typeshed numpy pydantic pydantic_core"
    )
)


def _standard_name(obj: Any) -> str:
    """Return the table name of a standard class or typing construct, or ""."""
    if is_class(obj):
        module, name = obj.__module__, obj.__name__
    else:
        module, name = type(obj).__module__, peek(obj, "_name")
    return name if type(name) is str and name in _KNOWN and str(module).split(".")[0] in _STANDARD else ""


class Annotations:
    """Reads annotations, and remembers the classes that they name."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.library = Library()
        self.classes: dict[str, type] = {}
        self._open: list[int] = []
        self._parts = 0

    def key(self, cls: type) -> str:
        """Return the class's key in Module.Classes."""
        key = f"{cls.__module__}:{cls.__qualname__}"
        while self.classes.setdefault(key, cls) is not cls:  # A factory's classes share one name.
            key += "'"
        return key

    def class_of(self, shape: Json | None) -> type | None:
        """Return the class of a type that is one class, or that class or None."""
        shape = shapes.without_none(shape) if shape and shape["k"] == "union" else shape
        return self.classes.get(shape.get("class", "")) if shape else None

    def read(self, annotation: Any, source: Source, owner: type | None = None) -> Json:
        """Return the Type that an annotation names, with `any` for what cannot be told."""
        depth = len(self._open)
        spent = depth > _MAX_DEPTH or (depth > 1 and self._parts > _MAX_PARTS)
        if annotation is MISSING or spent or self._open.count(id(annotation)) > 1:
            return ANY
        self._open.append(id(annotation))
        self._parts = self._parts + 1 if depth else 0
        found = ANY
        with self.project.tolerant():
            found = (self._syntax if is_a(annotation, ast.AST) else self._live)(annotation, source, owner)
        del self._open[depth:]
        return found

    def _syntax(self, node: ast.expr, source: Source, owner: type | None) -> Json:
        if isinstance(node, ast.Constant):
            return self._live(node.value, source, owner)
        if isinstance(node, ast.BinOp):
            return self._apply("Union", _operands(node), source, owner)
        if isinstance(node, ast.Call) and syntax.last_name(node) in ("TypeVar", "NewType"):
            bounds = node.args[1:] + [one.value for one in node.keywords if one.arg == "bound"]
            return self._apply("Union", list(bounds), source, owner)
        if isinstance(node, ast.Call) and syntax.last_name(node) in _CONSTRAINED:
            items = [self.read(one, source, owner) for one in node.args[:1]]
            return constrain(of(syntax.last_name(node)[3:], *items), [node])
        args: list[Any] = []
        if isinstance(node, ast.Subscript):
            args = list(node.slice.elts) if isinstance(node.slice, ast.Tuple) else [node.slice]
            node = node.value
        head = self._find(node, source, owner)
        if head is MISSING:
            name = syntax.last_name(node)
            if isinstance(node, ast.Name) and name in source.aliases:
                return self.read(source.aliases[name], source, owner)
            return self._apply(name, args, source, owner) if name in _KNOWN else ANY
        name = _standard_name(head)
        if name and peek(head, "__args__") is MISSING:
            return self._apply(name, args, source, owner)
        return self.read(head, source, owner)

    def _find(self, node: ast.expr, source: Source, owner: type | None) -> Any:
        if isinstance(node, ast.Attribute):
            return peek(self._find(node.value, source, owner), node.attr)
        if not isinstance(node, ast.Name):
            return MISSING
        if owner is not None and is_class(peek(owner, node.id)):
            return peek(owner, node.id)
        found = source.lookup(node.id)
        if found is not MISSING or node.id not in source.imports:
            return found
        module, attribute = source.imports[node.id]
        # A test that passes such an object imports its module too. Other packages can be slow to load.
        if module not in sys.modules and (self.project.is_ours(module) or module in ("ipaddress", "logging")):
            with suppress(Exception, SystemExit):
                import_module(module)
        found = sys.modules.get(module, MISSING)
        return peek(found, attribute) if attribute else found

    def _live(self, obj: Any, source: Source, owner: type | None) -> Json:
        if obj is None:
            return NONE
        if type(obj) is str:
            body = parse(obj.strip()).body
            return self.read(body[0].value, source, owner) if body and type(body[0]) is ast.Expr else ANY
        kind = type(obj).__name__
        if type(obj) is FunctionType or kind == "NewType":
            return self.read(peek(obj, "__supertype__"), source, owner)
        if is_class(obj):
            return self.of_class(obj)
        if type(obj).__module__.split(".")[0] not in _STANDARD:
            return ANY
        if kind in ("ForwardRef", "TypeAliasType", "InitVar"):
            inner = {"ForwardRef": "__forward_arg__", "TypeAliasType": "__value__", "InitVar": "type"}[kind]
            return self.read(getattr(obj, inner), source, owner)
        if kind == "TypeVar":
            bounds = list(obj.__constraints__) or ([obj.__bound__] if obj.__bound__ else [])
            return self._apply("Union", bounds, source, owner)
        if hasattr(obj, "__metadata__"):
            return constrain(self.read(obj.__origin__, source, owner), list(obj.__metadata__))
        args = list(getattr(obj, "__args__", ()))
        origin = getattr(obj, "__origin__", obj)
        name = "Union" if kind == "UnionType" else _standard_name(origin)
        if name == "Callable" and args and args[0] is not Ellipsis:
            args = [args[:-1], args[-1]]
        if name:
            return self._apply(name, args, source, owner)
        return self.of_class(origin) if is_class(origin) else ANY

    def _apply(self, name: str, args: list[Any], source: Source, owner: type | None) -> Json:
        if name in _PLAIN:
            return _PLAIN[name]
        if name == "Literal":
            return self._literal(args, source, owner)
        if name == "Self":
            return self.of_class(owner) if owner else ANY
        if name == "Callable":
            params = getattr(args[0], "elts", args[0]) if args else None
            shape = of("func", *(self.read(one, source, owner) for one in args[1:]))
            return {**shape, "arity": str(len(params))} if type(params) is list else shape
        elems = [self.read(one, source, owner) for one in (args[:1] if name == "Annotated" else args)]
        if name in _CONTAINERS:
            return of(_CONTAINERS[name], *elems)
        if name in _LIBRARY:
            binary = name == "IO" and elems == [BYTES]
            return self.library.type("io.BytesIO" if binary else _LIBRARY[name], elems[:2]) or ANY
        if name in ("tuple", "Tuple"):
            repeats = not args or getattr(args[-1], "value", args[-1]) is Ellipsis
            return of("tuple", *elems) if repeats else shapes.fixed_tuple(elems)
        if name in ("type", "Type"):
            return self._class_objects(elems[0] if elems else ANY)
        if name == "Annotated":
            return constrain(elems[0], args[1:])
        if name == "Optional":
            elems.append(NONE)
        known = union(elems, limit=20)
        # With None alone, the caller would take it that nothing else is allowed.
        return shapes.OPTIONAL if known is NONE and len(elems) > 1 else known

    def _literal(self, args: list[Any], source: Source, owner: type | None) -> Json:
        values: list[Json | None] = []
        for arg in args:
            if not is_a(arg, ast.AST):
                values.append(literal(arg))
            elif isinstance(arg, (ast.Constant, ast.UnaryOp)):
                values.append(literal(ast.literal_eval(arg)))
            elif is_a(self._find(arg, source, owner), Enum):
                values.append(literal(self._find(arg, source, owner)))
            else:
                values += self.read(arg, source, owner).get("values", [])
        return choice(values)

    def _class_objects(self, shape: Json) -> Json:
        classes: list[Any] = []
        for one in shapes.alternatives(shape):
            cls = self.classes.get(one.get("class", ""))
            plain = {"int": int, "str": str, "float": float, "list": list, "dict": dict}.get(one["k"])
            family = [cls, *(sub for sub in self.project.classes() if inherits(sub, cls))] if cls else [plain]
            classes += [sub for sub in family if sub and not is_abstract(sub)]
        return choice([literal(one) for one in classes[:12] or [int, str]])

    def of_class(self, cls: type) -> Json:
        """Return the Type whose values are instances of this class."""
        name = _standard_name(cls)
        if name:
            return self._apply(name, [], self.project.home, None)
        if inherits(cls, Enum):
            return choice([literal(one) for one in members_of(cls)])
        if inherits(cls, dict) and "__total__" in vars(cls):
            return self._typed_dict(cls)
        if vars(cls).get("_is_protocol") is True:
            return self._protocol(cls)
        if cls is FunctionType:
            return of("func")
        for base in mro(cls)[1:]:
            if base.__name__.startswith("Constrained") and base.__module__.startswith("pydantic"):
                return constrain(self.of_class(mro(cls)[-2]), [cls])
        curated = None if self.project.owns(cls) else self.library.type(dotted(cls))
        return curated or {"k": "object", "class": self.key(cls)}

    def _typed_dict(self, cls: Any) -> Json:
        source = self.project.source(cls.__module__)
        members = []
        for name, annotation in cls.__annotations__.items():
            written = str(getattr(annotation, "__forward_arg__", annotation))
            optional = "NotRequired[" in written or (
                name in cls.__optional_keys__ and "Required[" not in written
            )
            members.append(shapes.member(name, self.read(annotation, source), optional=optional))
        return {**of("dict", STR), "members": members, "fixed": True}

    def _protocol(self, cls: type) -> Json:
        """Prefer our classes that have the members; else describe a stand-in."""
        members: dict[str, Json] = {}
        for base in reversed(mro(cls)):
            node = self.project.class_node(base) if self.project.owns(base) else None
            source = self.project.source(base.__module__) if node else self.project.home
            for one in node.body if node else ():
                if isinstance(one, ast.AnnAssign):
                    members[syntax.assignment(one)[0]] = self.read(one.annotation, source)
                elif isinstance(one, syntax.DEFS):
                    result = self.read(one.returns or MISSING, source)
                    params = parameters_of(one, source)[1:]
                    arity = "" if any(param.optional for param in params) else str(len(params))
                    method = {**of("func", result), "arity": arity}
                    members[one.name] = result if "property" in syntax.decorators(one) else method
        if "__call__" in members:
            return members["__call__"]
        methods = [name for name, shape in members.items() if shape["k"] == "func"]
        real = [
            {"k": "object", "class": self.key(one)}
            for one in self.project.classes()
            if not is_abstract(one)
            and (inherits(one, cls) or (methods and all(peek(one, name) is not MISSING for name in methods)))
        ]
        if real or not members or any(name.startswith("__") for name in members):
            return union(real)
        return {"k": "record", "members": [shapes.member(name, shape) for name, shape in members.items()]}


def choice(values: list[Json | None]) -> Json:
    spelled = shapes.distinct(value for value in values if value)
    return {"k": "choice", "values": spelled} if spelled else ANY


def _operands(node: ast.expr) -> list[Any]:
    return [*_operands(node.left), *_operands(node.right)] if isinstance(node, ast.BinOp) else [node]
