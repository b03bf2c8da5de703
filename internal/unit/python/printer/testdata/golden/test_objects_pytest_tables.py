"""Tests for sample."""

import asyncio
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "modules"))

from sample import Cart, Item, Speed


def test_cart():
    cart = Cart("Ann")

    assert cart.owner == "Ann"
    assert len(cart) == 0
    cart.add(1)
    assert len(cart) == 1


@pytest.mark.parametrize(
    ("setup_item", "item", "expected_items"),
    [
        pytest.param("a", "b", ["a", "b"], id="after_a"),
        pytest.param("b", "c", ["b", "c"], id="after_b"),
    ],
)
def test_cart_add(setup_item, item, expected_items):
    cart = Cart()
    cart.add(setup_item)
    assert cart.add(item) is cart
    assert cart.items == expected_items


def test_cart_add_a_cart():
    cart = Cart()
    other_cart = Cart()
    other_cart.add(1)
    item = [other_cart]

    assert len(cart.add(item)) == 1


def test_cart_add_when_full():
    cart = Cart()
    cart.add(1)
    cart.add(2)
    item = Item("pen", 2)

    with pytest.raises(Cart.Full, match=r"^the cart is full$"):
        cart.add(item)

    assert len(cart) == 2


def test_cart_show(capsys):
    cart = Cart()
    capsys.readouterr()  # Discard what the set-up printed.
    cart.show()
    assert capsys.readouterr().out == "nobody\n"


def test_cart_load():
    async def scenario():
        cart = Cart()
        await cart.load("a")
        assert await cart.load("b") == 2

    asyncio.run(scenario())


def test_cart_owner_read():
    cart = Cart()
    assert cart.owner == "nobody"


def test_cart_owner_written():
    cart = Cart()
    cart.owner = "Bo"
    assert cart.owner == "Bo"


def test_cart_syntax_iter():
    cart = Cart()
    cart.add(1)
    assert list(cart) == [1]


def test_cart_syntax_in():
    cart = Cart()
    cart.add(1)
    assert 1 in cart


def test_cart_syntax_not_in():
    cart = Cart()
    assert 1 not in cart


def test_cart_syntax_slice():
    cart = Cart()
    cart.add(1)
    cart.add(2)
    assert cart[1:] == [2]


def test_cart_syntax_bad_index():
    cart = Cart()
    with pytest.raises(IndexError):
        _ = cart[0]


def test_cart_syntax_set():
    cart = Cart()
    cart.add(1)
    cart[0] = 2
    assert cart.items == [2]


def test_cart_syntax_del():
    cart = Cart()
    cart.add(1)
    del cart[0]
    assert cart.items == []


def test_cart_syntax_in_place():
    cart = Cart()

    result = cart
    result += 1

    assert result is cart
    assert cart.items == [1]


def test_cart_syntax_with():
    cart = Cart()
    with cart as result:
        pass
    assert result == "nobody"
    assert cart.items == ["left"]


def test_cart_syntax_async_with():
    async def scenario():
        cart = Cart()
        async with cart as result:
            pass
        assert result == "nobody"

    asyncio.run(scenario())


def test_cart_syntax_async_for():
    async def scenario():
        cart = Cart()
        assert [item async for item in cart] == [0, 1]

    asyncio.run(scenario())


def test_speed_label():
    assert Speed.FAST.label() == "fast"
