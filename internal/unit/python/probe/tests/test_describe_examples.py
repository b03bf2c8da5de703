"""The calls, constants and patterns that seed the search."""

from describing import run, spell_call, spell_params, spell_value, target

CART = """
    class Cart:
        '''
        >>> cart = Cart("ada")
        >>> cart.add(2, note="gift")
        >>> cart.total()
        2
        '''
        def __init__(self, owner): self._items = [owner]
        def add(self, qty, note=""): self._items.append(qty)
        def total(self): return len(self._items)
    def price(p, q=1): return p
"""


def examples(module, name):
    return [spell_call(one) for one in target(module, name).get("examples", ())]


def test_a_doctest_gives_calls_with_their_history(tmp_path):
    module = run(tmp_path, CART)
    assert examples(module, "Cart") == ["Cart('ada')"]
    assert examples(module, "Cart.total") == ["Cart('ada').add(2,note='gift').total()"]


def test_hand_written_tests_give_calls_but_not_those_of_the_wrong_type(tmp_path):
    tests = """
        import pytest, sample as s
        from decimal import Decimal
        from sample import price
        @pytest.fixture
        def cart():
            return s.Cart("bob")
        @pytest.mark.parametrize("p, want", [(1, 1), pytest.param(-2, 0, id="x")])
        def test_rows(p, want):
            assert price(p, q=2 * 3) == want
        def test_others(cart, unknown):
            for p in [Decimal("1.50")]:
                price(p)
            price(unknown)
            cart.total()
            with pytest.raises(TypeError):
                price("text")
    """
    module = run(tmp_path, CART, {"test_sample.py": tests, "test_broken.py": "def ("})
    assert examples(module, "price") == ["price(1,q=6)", "price(-2,q=6)", "price(1.50)"]
    assert spell_params(target(module, "price")) == "p:int|decimal q:int"
    assert examples(module, "Cart.total")[-1] == "Cart('bob').total()"


def test_a_call_site_counts_even_if_only_some_arguments_are_known(tmp_path):
    files = {"shop/__init__.py": "", "shop/app.py": "from . import cart\ndef go(x): cart.price(b'a', x)"}
    module = run(tmp_path, CART, files, "shop.cart")
    assert spell_params(target(module, "price")) == "p:bytes q:int"
    assert examples(module, "price") == []


def test_siblings_share_the_values_of_a_parameter_name(tmp_path):
    source = """
        def check(isbn):
            '''>>> check("978-1")'''
            return isbn.strip()
        def split(isbn): return isbn.split()
    """
    (param,) = target(run(tmp_path, source), "split")["params"]
    assert [spell_value(one) for one in param["type"]["values"]] == ["'978-1'"]


def test_constants_and_patterns_come_from_the_body_its_tables_and_its_callees(tmp_path):
    source = """
        import logging, re
        ZONES = {"eu": 5}
        UNUSED = 99
        CODE = re.compile("[A-Z]+")
        def _deep(text): return re.match("a+", text, re.I) or text == "deep"
        def f(text):
            '''Docs.'''
            logging.info("message")
            if len(text) > -7 or text in ZONES or CODE.match(text):
                raise ValueError("complaint")
            return _deep(text)
    """
    found = target(run(tmp_path, source), "f")
    assert [spell_value(one) for one in found["constants"]] == ["-7", "'eu'", "5", "'deep'"]
    assert found["patterns"] == ["[A-Z]+", "(?i)a+"]


def test_plain_data_is_worked_out_but_never_huge_data(tmp_path):
    source = """
        def f(p):
            '''
            >>> f("a b".split())
            >>> f(list(range(2)))
            >>> f("a" * 10**9)
            >>> f(9**9**9)
            '''
            return p
    """
    assert examples(run(tmp_path, source), "f") == ["f(['a','b'])", "f([0,1])"]


def test_a_fields_pattern_reaches_its_constructor(tmp_path):
    source = """
        from dataclasses import dataclass
        def constr(**limits): return str
        @dataclass
        class Item:
            code: constr(pattern="[A-Z]{3}")
        def f(item: Item): return item
    """
    (maker,) = run(tmp_path, source)["classes"]["sample:Item"]["makers"]
    assert (spell_params(maker), maker["patterns"]) == ("code:str", ["[A-Z]{3}"])


def test_what_the_import_read_from_outside_is_never_used(tmp_path, monkeypatch):
    monkeypatch.setenv("SHOP_KEY", "from-outside")
    source = """
        import os, time
        from . import settings
        from .settings import KEY
        HERE = os.path.dirname(__file__)
        DATA = HERE + "/data"
        class Api:
            TOKEN = os.getenv("SHOP_KEY")
        def f(p, key=KEY, at=time.time()):
            '''>>> f(KEY)'''
            return p in (KEY, settings.KEY, Api.TOKEN, DATA, settings.PLAIN)
    """
    files = {
        "shop/__init__.py": "",
        "shop/settings.py": "import os\nKEY = os.environ['SHOP_KEY']\nPLAIN = 'ok'",
    }
    found = target(run(tmp_path, source, files, "shop.api"), "f")
    assert [spell_value(one) for one in found["constants"]] == ["'ok'"]
    assert spell_params(found) == "p:str key:str at:float"
    assert not any(text in repr(found) for text in ("from-outside", tmp_path.name, "default"))
