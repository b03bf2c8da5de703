"""Tests for sample."""

import asyncio
import io
import sys
import unittest
from contextlib import redirect_stdout
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "modules"))

from sample import Cart, Item, Speed


class TestCart(unittest.TestCase):
    def test_cart(self):
        cart = Cart("Ann")

        self.assertEqual(cart.owner, "Ann")
        self.assertEqual(len(cart), 0)
        cart.add(1)
        self.assertEqual(len(cart), 1)


class TestCartAdd(unittest.TestCase):
    def test_cart_add_after_a(self):
        cart = Cart()
        cart.add("a")
        self.assertIs(cart.add("b"), cart)
        self.assertEqual(cart.items, ["a", "b"])

    def test_cart_add_after_b(self):
        cart = Cart()
        cart.add("b")
        self.assertIs(cart.add("c"), cart)
        self.assertEqual(cart.items, ["b", "c"])

    def test_cart_add_a_cart(self):
        cart = Cart()
        other_cart = Cart()
        other_cart.add(1)
        item = [other_cart]

        self.assertEqual(len(cart.add(item)), 1)

    def test_cart_add_when_full(self):
        cart = Cart()
        cart.add(1)
        cart.add(2)
        item = Item("pen", 2)

        with self.assertRaises(Cart.Full) as raised:
            cart.add(item)

        self.assertEqual(str(raised.exception), "the cart is full")
        self.assertEqual(len(cart), 2)


class TestCartShow(unittest.TestCase):
    def test_cart_show(self):
        cart = Cart()
        with redirect_stdout(io.StringIO()) as stdout:
            cart.show()
        self.assertEqual(stdout.getvalue(), "nobody\n")


class TestCartLoad(unittest.TestCase):
    def test_cart_load(self):
        async def scenario():
            cart = Cart()
            await cart.load("a")
            self.assertEqual(await cart.load("b"), 2)

        asyncio.run(scenario())


class TestCartOwner(unittest.TestCase):
    def test_cart_owner_read(self):
        cart = Cart()
        self.assertEqual(cart.owner, "nobody")

    def test_cart_owner_written(self):
        cart = Cart()
        cart.owner = "Bo"
        self.assertEqual(cart.owner, "Bo")


class TestCartSyntax(unittest.TestCase):
    def test_cart_syntax_iter(self):
        cart = Cart()
        cart.add(1)
        self.assertEqual(list(cart), [1])

    def test_cart_syntax_in(self):
        cart = Cart()
        cart.add(1)
        self.assertIn(1, cart)

    def test_cart_syntax_not_in(self):
        cart = Cart()
        self.assertNotIn(1, cart)

    def test_cart_syntax_slice(self):
        cart = Cart()
        cart.add(1)
        cart.add(2)
        self.assertEqual(cart[1:], [2])

    def test_cart_syntax_bad_index(self):
        cart = Cart()
        with self.assertRaises(IndexError):
            _ = cart[0]

    def test_cart_syntax_set(self):
        cart = Cart()
        cart.add(1)
        cart[0] = 2
        self.assertEqual(cart.items, [2])

    def test_cart_syntax_del(self):
        cart = Cart()
        cart.add(1)
        del cart[0]
        self.assertEqual(cart.items, [])

    def test_cart_syntax_in_place(self):
        cart = Cart()

        result = cart
        result += 1

        self.assertIs(result, cart)
        self.assertEqual(cart.items, [1])

    def test_cart_syntax_with(self):
        cart = Cart()
        with cart as result:
            pass
        self.assertEqual(result, "nobody")
        self.assertEqual(cart.items, ["left"])

    def test_cart_syntax_async_with(self):
        async def scenario():
            cart = Cart()
            async with cart as result:
                pass
            self.assertEqual(result, "nobody")

        asyncio.run(scenario())

    def test_cart_syntax_async_for(self):
        async def scenario():
            cart = Cart()
            self.assertEqual([item async for item in cart], [0, 1])

        asyncio.run(scenario())


class TestSpeedLabel(unittest.TestCase):
    def test_speed_label(self):
        self.assertEqual(Speed.FAST.label(), "fast")
