"""The type that each kind of evidence gives a parameter."""

import sys

import pytest
from describing import run, spell_params, spell_type, spell_value, target

PRELUDE = """
import enum, math, os, re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal, NewType, Optional, Protocol, TypedDict, TypeVar, Union
if TYPE_CHECKING:
    from decimal import Decimal
    Amount = Union[int, Decimal]
class Speed(enum.Enum):
    SLOW = 1
    FAST = 2
class Row(TypedDict, total=False):
    id: int
class Clock(Protocol):
    def now(self) -> float: ...
class Account:
    def __init__(self):
        self.balance = 0
UserId = NewType("UserId", int)
Word = TypeVar("Word", bound=str)
Pairs = list[tuple[str, int]]
Tree = Union[int, list["Tree"]]
RATES = {"gold": 1, "silver": 2}
def shout(text):
    return text.upper()
"""


@pytest.mark.parametrize(
    ("annotation", "want", "declared"),
    [
        ("'int | None'", "int|none", True),
        ("Optional[Speed]", "<Speed.SLOW,Speed.FAST>|none", True),
        ("Literal['a', -1]", "<'a',-1>", True),
        ("Annotated[UserId, 'note']", "int", True),
        ("Sequence[Word]", "list[str]", True),
        ("'Mapping[str, Amount]'", "dict[str,int|decimal]", True),
        ("Pairs", "list[tuple[str,int]]", True),
        ("Row", "dict{id?:int}", True),
        ("Clock", "record{now:func0[float]}", True),
        ("Callable[[int, int], str]", "func2[str]", True),
        ("type[Account]", "<Account>", True),
        ("Iterator[int]", "iterator[int]", True),
        ("re.Pattern", "Pattern", True),
        ("int = None", "int|none", True),
        ("list", "list[any]", False),
        ("'list[Nowhere]'", "list[any]", False),
        ("'not a type ('", "any", False),
        ("Any", "any", False),
    ],
)
def test_annotations(tmp_path, annotation, want, declared):
    module = run(tmp_path, f"{PRELUDE}def f(p: {annotation}):\n    return 1")
    (param,) = target(module, "f")["params"]
    assert (spell_type(param["type"]), param.get("declared", False)) == (want, declared)


def test_a_recursive_alias_ends(tmp_path):
    module = run(tmp_path, f"{PRELUDE}def f(p: Tree):\n    return 1")
    assert spell_params(target(module, "f")).startswith("p:int|list[int")


@pytest.mark.parametrize(
    ("body", "want"),
    [
        ("return p", "any"),
        ("return 1 if p else 2", "bool"),
        ("return p > 20", "int"),
        ("return (p + 1) * 1.75", "float|int"),
        ("return math.sqrt(p)", "float|int"),
        ("return list(range(p))", "int"),
        ("return p.strip()", "str"),
        ("return p.decode()", "bytes"),
        ("return p.startswith(b'x')", "bytes"),
        ("return re.match('a', p)", "str"),
        ("return os.path.basename(p)", "str"),
        ("return RATES[p]", "str"),
        ("return shout(p)", "str"),
        ("q = p\n    return q.lower()", "str"),
        ("return p.weekday()", "date"),
        ("return p.read()", "StringIO"),
        ("return p.read().decode()", "BytesIO"),
        ("return ', '.join(p)", "list[str]"),
        ("return sum(p)", "list[int]"),
        ("return [c for c in p if c.isdigit()]", "str"),
        ("return [a.upper() * (b - 1) for a, b in p]", "list[tuple[str,int]]"),
        ("return {k.lower(): v + 1 for k, v in p.items()}", "dict[str,int]"),
        ("return p['qty'] > 1 and p.get('note', '')", "dict{qty:int,note?:str}"),
        ("return p(1, 2) + 1", "func2[int]"),
        ("return p.balance", "Account"),
        ("return p.wheels > 2", "record{wheels:int}"),
        ("return 0 if p is None else p + 1", "int|none"),
        ("return len(p) if isinstance(p, str) else p + 1", "str|int"),
        ("if isinstance(p, bool):\n        raise TypeError\n    return p - 1", "int"),
        ("if not isinstance(p, (int, float)):\n        raise TypeError\n    return p", "int|float"),
        ("''':type p: list of int'''\n    return p", "list[int]"),
        ("''':param str p: what'''\n    return p", "str"),
        ("'''Args:\n        p (int or float, optional): what'''\n    return p", "int|float"),
        ("'''Parameters\n    ----------\n    p : {'a', 'b'}'''\n    return p", "<'a','b'>"),
        ("'''>>> f(2.5)'''\n    return p", "float"),
    ],
)
def test_use_and_docstrings(tmp_path, body, want):
    (param,) = target(run(tmp_path, f"{PRELUDE}def f(p):\n    {body}"), "f")["params"]
    assert spell_type(param["type"]) == want
    assert "declared" not in param


@pytest.mark.parametrize(
    ("definition", "want"),
    [
        ("f(count, is_open, url): return 1", "count:int is_open:bool url:str"),
        ("f(a, b=1.5): return a < b", "a:float|int b:float"),
        ("f(a: list): return [x.upper() for x in a]", "a:list[str]"),
        ("f(a, b): return (a - b).days", "a:date b:date"),
        ("f(*a): return sum(a)", "a:int"),
        ("f(**a): return a.pop('deep', False)", "a:dict{deep?:bool}"),
        ("f(*a, **k): return shout(*a, **k)", "text:str"),
        ("f(a, _cache={}): return a + 1", "a:int"),
    ],
)
def test_signatures(tmp_path, definition, want):
    assert spell_params(target(run(tmp_path, f"{PRELUDE}def {definition}"), "f")) == want


def test_a_table_gives_its_keys_as_values(tmp_path):
    (param,) = target(run(tmp_path, f"{PRELUDE}def f(p): return RATES.get(p)"), "f")["params"]
    assert [spell_value(one) for one in param["type"]["values"]] == ["'gold'", "'silver'"]


def test_a_stub_file_declares_types(tmp_path):
    module = run(tmp_path, "def f(p): return p", {"sample.pyi": "def f(p: list[bytes]) -> int: ..."})
    assert spell_params(target(module, "f")) == "p:list[bytes]"


def test_a_value_is_followed_into_another_module_and_through_an_attribute(tmp_path):
    source = """
        from .rules import weigh
        class Box:
            def __init__(self, a):
                self._a = a
            def total(self):
                return weigh(self._a)
    """
    files = {"shop/__init__.py": "", "shop/rules.py": "def weigh(b): return sum(x['kg'] * 0.5 for x in b)"}
    assert (
        spell_params(target(run(tmp_path, source, files, "shop.box"), "Box")) == "a:list[dict{kg:float|int}]"
    )


def test_only_a_public_sentinel_is_a_default(tmp_path):
    module = run(tmp_path, "_A = object()\nB = object()\ndef f(a=_A, b=B): return a is _A")
    first, second = target(module, "f")["params"]
    assert first == {"name": "a", "passing": "either", "optional": True, "type": {"k": "any"}}
    assert spell_value(second["default"]) == "B"


if sys.version_info >= (3, 10):

    def test_match_patterns_give_types_and_values(tmp_path):
        source = """
            def f(p):
                match p:
                    case ["move", int(far)]: return far
                    case {"op": "halt"}: return 0
        """
        (param,) = target(run(tmp_path, source), "f")["params"]
        assert spell_type(param["type"]) == "list[str|int]|dict{op:str}"
        assert spell_value(param["type"]["elems"][0]["values"][0]) == "['move',1]"
