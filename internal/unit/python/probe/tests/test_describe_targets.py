"""What counts as a target, and how its objects are made."""

import ast
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from describing import run, spell_params, spell_value, target
from testwright_probe.describe import outline

ZOO = """
    import abc, enum, functools, sys
    from typing import overload
    def _hide(fn):
        def wrapper(*args, **kwargs):
            return fn(*args, **kwargs)
        return wrapper
    @_hide
    def hidden(a: int): return a
    @functools.lru_cache
    def cached(a: int): return a
    @overload
    def either(a: int): ...
    @overload
    def either(a: bytes): ...
    def either(a): return a
    @functools.singledispatch
    def show(a): raise NotImplementedError
    @show.register(float)
    def _(a): return 1
    alias = either
    twice = lambda a: a * 2
    def todo(): pass
    class _Base:
        def ping(self): return 1
    class Cart(_Base):
        def __init__(self): self._total = 0
        @property
        def total(self): return self._total
        @total.setter
        def total(self, value): self._total = value
        @functools.cached_property
        def label(self): return "cart"
        @classmethod
        def empty(cls): return cls()
        def __len__(self): return 0
        def __del__(self): self._total = 0
        class Line:
            async def load(self): return 1
    class Shape(abc.ABC):
        @abc.abstractmethod
        def area(self): return 0
        def double(self): return self.area() * 2
    class Square(Shape):
        def area(self): return 4
    class Color(enum.Enum):
        RED = "r"
        def warm(self): return True
    if __name__ == "__main__":
        def main(): return 1
"""
TARGETS = (
    "_hide:function hidden:function cached:function either:function show:function twice:function "
    "Cart.ping:method Cart:constructor Cart.total:getter Cart.total.setter:setter Cart.label:getter "
    "Cart.empty:function Cart.__len__:method Cart.Line.load:method Shape.double:method Square.area:method "
    "Color.warm:method"
)


def makers(module, name):
    return [one["name"] for one in module["classes"]["sample:" + name].get("makers", ())]


def test_outline_and_describe_agree_on_the_targets(tmp_path):
    listed = outline(ast.parse(textwrap.dedent(ZOO)))
    assert " ".join(f"{one['name']}:{one['form']}" for one in listed) == TARGETS
    assert [one["name"] for one in listed if one["private"]] == ["_hide"]
    described = run(tmp_path, ZOO)["targets"]
    assert [{key: one.get(key, False) for key in listed[0]} for one in described] == listed


def test_signatures_are_seen_through_decorators(tmp_path):
    module = run(tmp_path, ZOO)
    found = [spell_params(target(module, name)) for name in ("hidden", "cached", "either", "show")]
    assert found == ["a:int", "a:int", "a:int|bytes", "a:float"]
    assert target(module, "Cart.Line.load")["async"]


def test_receivers_are_made_by_subclasses_factories_and_enum_values(tmp_path):
    module = run(tmp_path, ZOO)
    assert target(module, "Cart.ping")["receiver"] == "sample:Cart"
    assert makers(module, "Cart") == ["Cart", "Cart.empty"]
    assert makers(module, "Shape") == ["Square"]
    assert spell_params(module["classes"]["sample:Color"]["makers"][0]) == "value:<Color.RED>"


def test_only_the_definition_that_the_import_kept_is_a_target(tmp_path):
    source = """
        if True:
            def pick(a): return 1
        else:
            def pick(b): return 2
        def sqrt(x): return x
        from math import sqrt
    """
    assert [(one["name"], one["line"]) for one in run(tmp_path, source)["targets"]] == [("pick", 3)]


def test_a_decorator_may_supply_an_argument(tmp_path):
    source = """
        def _connected(fn):
            def wrapper(*args, **kwargs):
                return fn("db", *args, **kwargs)
            return wrapper
        @_connected
        def load(db, key: int): return key
    """
    assert spell_params(target(run(tmp_path, source), "load")) == "key:int"


def test_a_returned_function_has_a_signature(tmp_path):
    module = run(tmp_path, "def adder(a):\n def add(b): return b.upper() + a\n return add")
    assert spell_params(target(module, "adder")) == "a:str"
    assert spell_params(target(module, "adder")["returned"]) == "b:str"


@pytest.mark.parametrize(
    ("definition", "want"),
    [
        ("@dataclass\nclass P:\n a: int\n b: list[str] = field(default_factory=list)", "a:int b:list[str]"),
        (
            "@dataclass\nclass O:\n a: 'bytes'\n@dataclass\nclass P(O):\n b: int = field(init=False)",
            "a:bytes",
        ),
        ("class P(NamedTuple):\n a: float\n b: 'P' = None", "a:float b:P|none"),
        ("class P(namedtuple('P', 'a')):\n def up(self): return self.a.upper()", "a:str"),
        ("class P(dict): pass", "items:dict[str,any]"),
        ("class P(ValueError): pass", "message:str"),
    ],
)
def test_generated_and_inherited_constructors(tmp_path, definition, want):
    imports = "from collections import namedtuple\nfrom dataclasses import *\nfrom typing import NamedTuple\n"
    module = run(tmp_path, f"{imports}{definition}\ndef f(p: P): return 1")
    assert spell_params(module["classes"]["sample:P"]["makers"][0]) == want


def test_limits_on_a_field_become_values(tmp_path):
    source = """
        from typing import Annotated
        def Field(**limits): return limits
        def f(a: Annotated[int, Field(gt=0, le=10)], b: Annotated[str, Field(min_length=7)]): return a
    """
    found = [
        list(map(spell_value, one["type"]["values"])) for one in target(run(tmp_path, source), "f")["params"]
    ]
    assert found == [["1", "10", "5"], ["'abcdefg'"]]


def test_changes_and_settable_attributes(tmp_path):
    source = """
        class Doc:
            def __init__(self, name):
                self.name = name
                self.tags = []
                self._seen = {}
            def size(self): return len(",".join(self.tags))
            def note(self, key):
                seen = self._seen
                seen[key] = 1
            def touch(self): self.note("x")
        def parse(text): return Doc(text)
    """
    module = run(tmp_path, source)
    methods = module["classes"]["sample:Doc"]["methods"]
    assert {one["name"]: one.get("changes", False) for one in methods} == {
        "Doc.size": False,
        "Doc.note": True,
        "Doc.touch": True,
        "Doc.tags.setter": True,
    }
    assert spell_params(methods[-1]) == "tags:list[str]"
    assert makers(module, "Doc") == ["Doc", "parse"]


def test_none_of_the_users_code_runs(tmp_path):
    source = """
        import pathlib
        def _trip(*args):
            pathlib.Path(__file__).with_name("tripped").touch()
        class _Lazy:
            __class__ = property(_trip)
            __getattr__ = __eq__ = __bool__ = __len__ = __iter__ = __repr__ = __call__ = _trip
        settings = _Lazy()
        TABLE = [settings]
        def f(a: "_trip()", b=settings):
            '''>>> f(_trip(), settings.x)'''
            return settings.DEBUG and a == settings and b in TABLE and settings(a)
    """
    assert len(target(run(tmp_path, source), "f")["params"]) == 2
    assert not (tmp_path / "tripped").exists()


SWEEP = """
import ast, importlib, json
from testwright_probe.describe import describe
for name in "argparse configparser fractions graphlib ipaddress statistics urllib.parse".split():
    module = importlib.import_module(name)
    tree = ast.parse(open(module.__file__, "rb").read())
    found = describe(module, tree, test_files=[], package_files=[], strict=True)
    assert found["targets"], name
    print(json.dumps(found))
"""


@pytest.mark.parametrize(
    "python", [sys.executable, *filter(None, os.environ.get("TESTWRIGHT_TEST_PYTHONS", "").split(os.pathsep))]
)
def test_real_modules_give_the_same_bytes_under_any_hash_seed(python):
    folder = Path(__file__).parent.parent
    first, second = (
        subprocess.check_output(
            [python, "-B", "-c", SWEEP], cwd=folder, env={**os.environ, "PYTHONHASHSEED": seed}
        )
        for seed in ("1", "2")
    )
    assert first.splitlines() == second.splitlines()
