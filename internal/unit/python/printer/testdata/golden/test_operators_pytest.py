"""Tests for sample."""

import operator
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "modules"))

from sample import Spy


def test_spy_add():
    spy = Spy()
    assert spy + -2 == "add"


def test_spy_radd():
    spy = Spy()
    assert -2 + spy == "radd"


def test_spy_iadd():
    spy = Spy()
    spy += -2
    assert spy == "iadd"


def test_spy_sub():
    spy = Spy()
    assert spy - -2 == "sub"


def test_spy_rsub():
    spy = Spy()
    assert -2 - spy == "rsub"


def test_spy_isub():
    spy = Spy()
    spy -= -2
    assert spy == "isub"


def test_spy_mul():
    spy = Spy()
    assert spy * -2 == "mul"


def test_spy_rmul():
    spy = Spy()
    assert -2 * spy == "rmul"


def test_spy_imul():
    spy = Spy()
    spy *= -2
    assert spy == "imul"


def test_spy_matmul():
    spy = Spy()
    assert spy @ -2 == "matmul"


def test_spy_rmatmul():
    spy = Spy()
    assert -2 @ spy == "rmatmul"


def test_spy_imatmul():
    spy = Spy()
    spy @= -2
    assert spy == "imatmul"


def test_spy_truediv():
    spy = Spy()
    assert spy / -2 == "truediv"


def test_spy_rtruediv():
    spy = Spy()
    assert -2 / spy == "rtruediv"


def test_spy_itruediv():
    spy = Spy()
    spy /= -2
    assert spy == "itruediv"


def test_spy_floordiv():
    spy = Spy()
    assert spy // -2 == "floordiv"


def test_spy_rfloordiv():
    spy = Spy()
    assert -2 // spy == "rfloordiv"


def test_spy_ifloordiv():
    spy = Spy()
    spy //= -2
    assert spy == "ifloordiv"


def test_spy_mod():
    spy = Spy()
    assert spy % -2 == "mod"


def test_spy_rmod():
    spy = Spy()
    assert -2 % spy == "rmod"


def test_spy_imod():
    spy = Spy()
    spy %= -2
    assert spy == "imod"


def test_spy_pow():
    spy = Spy()
    assert spy**-2 == "pow"


def test_spy_rpow():
    spy = Spy()
    assert (-2) ** spy == "rpow"


def test_spy_ipow():
    spy = Spy()
    spy **= -2
    assert spy == "ipow"


def test_spy_lshift():
    spy = Spy()
    assert spy << -2 == "lshift"


def test_spy_rlshift():
    spy = Spy()
    assert -2 << spy == "rlshift"


def test_spy_ilshift():
    spy = Spy()
    spy <<= -2
    assert spy == "ilshift"


def test_spy_rshift():
    spy = Spy()
    assert spy >> -2 == "rshift"


def test_spy_rrshift():
    spy = Spy()
    assert -2 >> spy == "rrshift"


def test_spy_irshift():
    spy = Spy()
    spy >>= -2
    assert spy == "irshift"


def test_spy_and():
    spy = Spy()
    assert spy & -2 == "and"


def test_spy_rand():
    spy = Spy()
    assert -2 & spy == "rand"


def test_spy_iand():
    spy = Spy()
    spy &= -2
    assert spy == "iand"


def test_spy_or():
    spy = Spy()
    assert spy | -2 == "or"


def test_spy_ror():
    spy = Spy()
    assert -2 | spy == "ror"


def test_spy_ior():
    spy = Spy()
    spy |= -2
    assert spy == "ior"


def test_spy_xor():
    spy = Spy()
    assert spy ^ -2 == "xor"


def test_spy_rxor():
    spy = Spy()
    assert -2 ^ spy == "rxor"


def test_spy_ixor():
    spy = Spy()
    spy ^= -2
    assert spy == "ixor"


def test_spy_eq():
    spy = Spy()
    other = None
    assert (spy == other) == "eq"


def test_spy_ne():
    spy = Spy()
    other = None
    assert (spy != other) == "ne"


def test_spy_lt():
    spy = Spy()
    other = None
    assert (spy < other) == "lt"


def test_spy_le():
    spy = Spy()
    other = None
    assert (spy <= other) == "le"


def test_spy_gt():
    spy = Spy()
    other = None
    assert (spy > other) == "gt"


def test_spy_ge():
    spy = Spy()
    other = None
    assert (spy >= other) == "ge"


def test_spy_divmod():
    spy = Spy()
    assert divmod(spy, None) == "divmod"


def test_spy_rdivmod():
    spy = Spy()
    assert divmod(None, spy) == "rdivmod"


def test_spy_call():
    spy = Spy()
    assert spy(None) == "call"


def test_spy_round():
    spy = Spy()
    assert round(spy, None) == "round"


def test_spy_neg():
    spy = Spy()
    assert -spy == "neg"


def test_spy_pos():
    spy = Spy()
    assert +spy == "pos"


def test_spy_invert():
    spy = Spy()
    assert ~spy == "invert"


def test_spy_abs():
    spy = Spy()
    assert abs(spy) == "abs"


def test_spy_str():
    spy = Spy()
    assert str(spy) == "str"


def test_spy_repr():
    spy = Spy()
    assert repr(spy) == "repr"


def test_spy_format():
    spy = Spy()
    assert format(spy) == "format"


def test_spy_next():
    spy = Spy()
    assert next(spy) == "next"


def test_spy_copy():
    spy = Spy()
    assert spy.__copy__() == "copy"


def test_spy_index():
    spy = Spy()
    assert operator.index(spy) == 7


def test_spy_int():
    spy = Spy()
    assert int(spy) == 7


def test_spy_hash():
    spy = Spy()
    assert hash(spy) == 7
