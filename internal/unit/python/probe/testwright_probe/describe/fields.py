"""The parameters of constructors that are generated from fields, and so have no source."""

from __future__ import annotations

import ast
import sys
from typing import Any, Literal

from . import syntax
from .objects import MISSING, definer, inherits, layers, mro, peek
from .sources import Parameter, Project

_BUILT_INS: tuple[type, ...] = (dict, list, set, frozenset, tuple, str, bytes, int, float)


def generated(project: Project, cls: type) -> list[Parameter] | None:
    """Return the parameters of a dataclass, attrs class, named tuple or model, or None."""
    start = definer(cls, "__init__")
    if any(base.__name__ == "BaseModel" and base.__module__.startswith("pydantic") for base in mro(cls)):
        return _pydantic(project, cls)
    if any(base.__name__ == "Model" and base.__module__ == "django.db.models.base" for base in mro(cls)):
        return _django(cls)
    if inherits(cls, tuple) and type(peek(cls, "_fields")) is tuple:
        start = definer(cls, "__new__")
        return (
            _from_code(project, cls, vars(start)["__new__"]) if start and "_fields" in vars(start) else None
        )
    if start is None or ("__dataclass_fields__" not in vars(start) and "__attrs_attrs__" not in vars(start)):
        return None
    return _from_code(project, cls, vars(start)["__init__"])


def inherited(cls: type, *, ours: bool) -> list[Parameter] | None:
    """Return the parameters that a class gets from a built-in base, or None if they are unknown."""
    if inherits(cls, BaseException):
        one = Parameter("message", "positional", str)
    else:
        base = next((base for base in _BUILT_INS if inherits(cls, base)), None)
        if base is None:
            # The bases that people extend without a constructor, such as tzinfo, take nothing.
            return [] if ours or definer(cls, "__init__") is definer(cls, "__new__") is object else None
        if any(one.__name__ == "defaultdict" for one in mro(cls)):
            return []
        one = Parameter("items" if base in _BUILT_INS[:5] else "value", "positional", base)
    one.optional = True
    return [one]


def _from_code(project: Project, cls: type, maker: object) -> list[Parameter] | None:
    live = next(layers(maker), None)
    if live is None or not live.__code__.co_filename.startswith("<"):
        return None
    code = live.__code__
    names = code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount]
    defaults = dict(zip(reversed(code.co_varnames[: code.co_argcount]), reversed(live.__defaults__ or ())))
    defaults.update(live.__kwdefaults__ or {})
    found = []
    for i, name in enumerate(names):
        one = Parameter(name, "either" if i + 1 < code.co_argcount else "keyword")
        one.optional = name in defaults
        default = defaults.get(name, MISSING)
        # These two libraries put a marker in place of a default that a factory makes.
        one.default = (
            MISSING if type(default).__module__.split(".")[0] in ("dataclasses", "attr") else default
        )
        one.annotation = live.__annotations__.get(name, MISSING)
        _from_class_body(project, cls, one, (name, "_" + name))
        found.append(one)
    return found


def _from_class_body(project: Project, cls: type, one: Parameter, names: tuple[str, ...]) -> None:
    """Take the annotation as it was written, which shows more than the live one."""
    one.attribute = names[0]
    for base in mro(cls):
        written = vars(base).get("__annotations__")
        name = next((name for name in names if type(written) is dict and name in written), None)
        if name is None:
            continue
        one.source, one.attribute = project.source(base.__module__), name
        node = project.class_node(base)
        for statement in syntax.statements(node.body) if node else ():
            if isinstance(statement, ast.AnnAssign) and syntax.assignment(statement)[0] == name:
                one.annotation = statement.annotation
                one.limits += [statement.annotation, statement.value]
                if statement.value is not None and one.source.from_outside(statement.value):
                    one.default = MISSING
        return


# The type of a model field, by a word in the name of its kind. The first that is found decides.
_DJANGO_TYPES = (
    ("Boolean", "builtins", "bool"),
    ("Integer", "builtins", "int"),
    ("Float", "builtins", "float"),
    ("Decimal", "decimal", "Decimal"),
    ("DateTime", "datetime", "datetime"),
    ("Date", "datetime", "date"),
    ("Duration", "datetime", "timedelta"),
    ("Time", "datetime", "time"),
    ("UUID", "uuid", "UUID"),
    ("JSON", "builtins", "dict"),
    ("Binary", "builtins", "bytes"),
    ("Field", "builtins", "str"),
)


def _django(cls: Any) -> list[Parameter]:
    """A model that is never saved needs no database. A field that starts as None must be given."""
    found = []
    for field in cls._meta.concrete_fields:
        kind = field.get_internal_type()
        if kind.endswith("AutoField"):
            continue
        home = next(
            ((module, name) for word, module, name in _DJANGO_TYPES if word in kind), ("builtins", "str")
        )
        one = Parameter(field.name, "keyword", getattr(sys.modules.get(home[0]), home[1], str))
        if field.is_relation:
            one.annotation = field.related_model
        elif field.choices:
            one.annotation = Literal[tuple(value for value, _ in field.flatchoices)]
        one.optional = field.has_default() or field.null or field.is_relation or field.empty_strings_allowed
        one.attribute = field.name
        found.append(one)
    return found


def _pydantic(project: Project, cls: Any) -> list[Parameter]:
    tables = (peek(cls, name) for name in ("__pydantic_fields__", "model_fields", "__fields__"))
    fields: dict[str, Any] = next((table for table in tables if type(table) is dict), {})
    found = []
    for name, field in fields.items():
        modern = hasattr(field, "is_required")
        aliases = (getattr(field, "validation_alias", None), field.alias, name)
        one = Parameter(next(alias for alias in aliases if type(alias) is str), "keyword")
        one.optional = not (field.is_required() if modern else field.required is True)
        if one.optional and field.default_factory is None:
            one.default = field.default
        one.annotation = field.annotation if modern else field.outer_type_
        one.limits = [field if modern else field.field_info]
        _from_class_body(project, cls, one, (name,))
        if name in ("root", "__root__") and any(base.__name__ == "RootModel" for base in mro(cls)):
            one.passing = "either"
        found.append(one)
    return found
