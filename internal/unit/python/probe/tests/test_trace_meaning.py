"""Rewritten code does what the original does, and its constraints hold for its own inputs."""

from __future__ import annotations

import sys
from typing import Any

import pytest
from test_trace_support import Subject, evaluate

# Each case is a source, as Subject takes it, and the arguments of one call.
# ruff: noqa: ISC004
# fmt: off
CASES: list[tuple[Any, ...]] = [
    ("def g(): return a + 1\nreturn g() > 2, g()", 2),
    ("def g():\n nonlocal a\n a += b\ng()\nreturn a, a > 3", 2, 3),
    ("STATE = 0\ndef f(a):\n global STATE\n STATE = a\n for STATE in [a]: pass\n STATE += 0", 7),
    ("STATE = {}\ndef f(a): STATE[a] = [a]; STATE.update(k=a); STATE.setdefault(1, a)", 7),
    ("class A:\n def m(s, x): return x\nclass B(A):\n def m(s, x): return super().m(x) > 1\n"
     "def f(a): return B().m(a)", 2),
    ("class A:\n def __init__(s, __x): s.__x = __x; s.__x += 1\ndef f(a): return vars(A(a))", 2),
    ("class A:\n def m(s, x):\n  global __g\n  __g = x\ndef f(a): A().m(a); return globals()['_A__g'],", 2),
    ("x, *y, (z, w) = *a, b\nreturn x, y, z, w", [1, 2, 3], "pq"),
    ("x, y = a\nreturn x", [1, 2, 3]),
    ("x, y = a\nreturn x", 5),
    ("x = y, z = a, b\nreturn x, y, z", 1, 2),
    ("[*a, *b], {*a}, {**c, 'k': b}, dict(c, **c)", [1], "xy", {"p": 1}),
    ("1 < a <= b < 9, a == b != c, a in [b] in [[b]]", 2, 2, 3),
    ("(n := a + 1) > 2 and [m := n, m], [y for x in b if (y := x * 2) > 2]", 2, [1, 2]),
    ("a and b or c, not a, a if b else c", 0, "x", 2.5),
    ("def g():\n x = yield a\n yield x + a\ni = g()\nreturn next(i), i.send(b)", 1, 2),
    ("def g():\n yield from a\n return b\nx = yield from g()\nyield x", [1, 2], 3),
    ("async def g(x): return x + 1\nasync def h(): return [await g(a)]\nreturn asyncio.run(h())", 1),
    ("async def g(): yield a\nasync def h(): return [x async for x in g()]\nreturn asyncio.run(h())", 1),
    ("try: return a // b\nexcept ZeroDivisionError as e: return e\nfinally: c.append(a)", 1, 0, []),
    ("try: raise KeyError(a) from ValueError(b)\nexcept KeyError as e: return e, e.__cause__", 1, 2),
    ("assert a > 1, a\nreturn 1", 1),
    ("def g(x, /, *r, k=b, **o): return x, r, k, o\nreturn g(a, a, b, z=a), g(a, k=a, x=b)", 1, 2),
    ("f'{a!r:>{b}}|{c:{b}.{b}f}|{f\"{b}\"}|{b=}'", "x", 4, 1.5),
    ("del a[0], b['k'], a[1:]\nx = c\ndel x\nreturn a, b", [1, 2, 3], {"k": 1}, 1),
    ("a[0] += b; a[1:] *= 2; a += [b]; c['k'] **= b; a[:1] = [b, b]\nreturn a", [1, 2], 3, {"k": 2}),
    ("with contextlib.nullcontext(a) as x, contextlib.suppress(KeyError): {}[x]\nreturn x", 1),
    ("class V:\n def __lt__(s, o): return [o]\n def __eq__(s, o): return []\n"
     "def f(a): return V() < a, V() == a, a > V(), 1 if V() == a else 2", 1),
    ("class V:\n def __radd__(s, o): return [o]\n __rmod__ = __radd__\ndef f(a): return a + V()", "x"),
    ("class S(str):\n def __add__(s, o): return 1\ndef f(a): return S(a) + a, S('-').join([a, a])", "x"),
    ("class S(dict):\n def __missing__(s, k): return k\ndef f(a): return S()[a], S().get(a)", 1),
    ("isinstance(a, type(b)), isinstance(a, (type(b), str)), type(a)(b), type(a).__name__", 1, 2),
    ("a.items() & b.items(), a.values(), a.keys() - b, list(a.items())", {"k": 1}, {"k": 1}),
    ("v = a.values()\na['n'] = b\nreturn list(v)", {"k": 1}, 2),
    ("a.pop('k'), a.get([])", {"k": 1}),
    ("math.pow(a, 2), pow(a, 2), pow(a, 3, 5), a ** -1, divmod(a, -2), round(a, -1), -a, ~a", 3),
    ("sum(a), sum([[1]], []), sum(b, 0.0)", [1, 2], [0.1] * 10),
    ("sum([a], '')", "x"),
    ("min(a, default=b), max([], default=b), min(b, 2.5), max(a, key=lambda x: -x)", [1, 2], 3),
    ("min(a)", []),
    ("min(a)", 1),
    ("max(a, b)", float("nan"), float("nan")),
    ("sorted(a, key=lambda x: -x, reverse=b), sorted(c), set(c), tuple(c), list(c)", [1, 2], True, ()),
    ("list(zip(a, b)), list(enumerate(a, c)), list(map(max, a, a)), list(filter(None, a))", [0, 1], "pq", 1),
    ("[x for x in [y for y in map(lambda z: z + 1, a)]], (lambda *r, k=1, **o: (r, k, o))(b, z=b)", [1], 2),
    ("list((lambda: (yield a))())", 1),
    ("next(iter(a)), next(iter([]), b), list(reversed(a)), getattr(b, 'x', b)", "xy", 2),
    ("functools.reduce(lambda x, y: x * y, a), collections.Counter(a), collections.deque(a)", [2, 3]),
    ("a.sort(); a.insert(0, b); a.extend(a); a.remove(b)\nreturn a.pop(), a.index(1), a.copy()", [2, 1], 3),
    ("a.append(1)", (1,)),
    ("a[b], a[-b], a[::b], a[b:], a[5:0:-1]", "hello", 2),
    ("a[b]", [1], 4),
    ("a + bytearray(b), bytearray(a)[1:], bytes(bytearray(a)), a.join([a, bytearray(a)])", b"xy", b"z"),
    ("x = bytearray(a)\nx[0] = 7\nx += a\nreturn x, x[0] == 7, len(x) > 1", b"xy"),
    ("int(a), int(b, 16), float(c), int(a, base=10)", " 1_0 ", "0xf", "1e3"),
    ("float(a) > 1, Decimal(a) > 1, float(b) > 1", "1e3", "nan"),
    ("int(a, 99)", "1"),
    ("'%s %5d %%' % (a, b), '%(k)s' % {'k': a}, '%r' % a, '{0}{k:03}{0!r}'.format(a, k=b)", "x", -2),
    ("'%d %d' % (a,)", 1),
    ("a.split(), a.split(None, 1), a.rsplit(' ', 1), a.splitlines(True), a.split(sep='y')", " x  y\nz "),
    ("a.startswith(('x', b)), a.endswith(b, 0, 1), a.strip(b), a.replace(b, ''), a.find(b, -1)", "xy", "y"),
    ("re.sub('(x)', r'\\1\\1', a), re.subn('x', lambda m: b, a), re.split('x', a, maxsplit=1)", "axb", "q"),
    ("re.match('(x)(q)?', a).groups(b), re.compile('y').search(a, 1)[0], re.findall(b, a)", "xy", "y"),
    ("json.loads(a), json.loads(a).get('z'), json.loads(a)['k'][0] + 1", '{"k": [1, null]}'),
    ("date(a, b, c)", 2023, 2, 29),
    ("Fraction(a, b), Fraction(a), Fraction('1/2'), Decimal(a) // b, Decimal(str(c))", -7, 2, 0.1),
    ("for _ in range(2):\n if a & b: a |= c\nreturn a", {1}, {1}, {2}),
    ("for i in range(a):\n if i == b: break\nelse: return 0\nwhile a: a -= 1\nreturn i", 3, 1),
    ("a in range(5), b in range(5), a in b'ab', [] in c", 97, 2.5, [1]),
    ("a is b, a is None, a == 1.0, a + b, a & b, str(a), f'{a}'", True, True),
]
if sys.version_info >= (3, 10):
    CASES += [
        ("match a:\n case [x, *r] if x > 1: return r\n case [x, y]: return x, y", [1, 2]),
        ("match a:\n case {'k': int(x) | str(x), **r}: return x, r", {"k": "v", "z": 1}),
        ("match a, b:\n case (1 | 2 as x, None): return x\n case _: return 0", 2, None),
        ("match a:\n case 'x': return 1\n case str(): return 2", "y"),
        ("list(zip(a, b, strict=True))", [1], [1, 2]),
    ]
if sys.version_info >= (3, 11):
    CASES += [("try: raise ExceptionGroup('g', [KeyError(a)])\nexcept* KeyError: b = a\nreturn b", 1)]

# Each is a condition, and arguments for which it is false. Its own constraint must be the last on
# the path, and be true of the arguments after "->", which must satisfy the condition too.
MODELLED: list[tuple[Any, ...]] = [
    ("a * 3 - b // 2 == a % 5 + 20", 1, 2, "->", 9, 6),
    ("(a << 2 | 1) ^ (a >> 1) == 23", 1, "->", 5),
    ("(lambda x: x + 1)(a) == 9", 1, "->", 8),
    ("list(map(lambda x: x * 2, a))[0] == 8", [1], "->", [4]),
    ("int(a.split(';')[1]) == 731", "x;1;y", "->", "x;731;y"),
    ("int(a.split('=', 1)[1]) > 99", "k= 1\n", "->", "key= 100\n"),
    ("int(a.rsplit(':', 1)[1]) == 80", "h:1", "->", "h:h:80"),
    ("float(a.strip().split()[1]) > 9.5", " x 1 ", "->", "xyz 9.75"),
    ("len(a.split()) == 3", "x", "->", "x yy z"),
    ("a.splitlines()[1] == 'end'", "x\ny\n", "->", "xx\nend\n"),
    ("int.from_bytes(a[1:3], 'big') == 0x1F2E", b"abc", "->", b"a\x1f\x2e"),
    ("int.from_bytes(a, byteorder='little', signed=True) == -2", b"ab", "->", b"\xfe\xff"),
    ("struct.unpack('<BxH2s', a)[1] == 513", b"abcdef", "->", b"ab\x01\x02ef"),
    ("struct.Struct('>2h').unpack_from(a, 1)[1] == -1", b"abcde", "->", b"abc\xff\xff"),
    ("a.to_bytes(2, 'big') == b'xy'", 1, "->", 0x7879),
    ("bytearray(a)[1] == 0xEE", b"ab", "->", b"a\xee"),
    ("bytes([a, 1]) == b'x\\x01'", 1, "->", 120),
    ("a.hex() == 'c0de'", b"ab", "->", b"\xc0\xde"),
    ("bytes.fromhex(a)[0] == 0xC0", "00", "->", "C0"),
    ("f'{a:05d}-{b.upper():>3}' == '-0731- QX'", 1, "x", "->", -731, "qx"),
    ("'%s/%03d' % (b, a) == 'lot/088'", 1, "", "->", 88, "lot"),
    ("'{}:{n:<3}|'.format(b, n=a) == 'x:12 |'", 1, "", "->", 12, "x"),
    ("a.zfill(4) == '0042'", "1", "->", "42"),
    ("a.center(5, '*') == '**xy*'", "q", "->", "xy"),
    ("a.capitalize() == 'Word'", "q", "->", "wORD"),
    ("a.title() == 'Xy Z'", "ab c", "->", "xy z"),
    ("a.swapcase() == 'xY'", "Ab", "->", "Xy"),
    ("a.translate(str.maketrans('-', '_', ' ')) == 'x_y'", "q", "->", "x -y"),
    ("re.sub(r'[^0-9]+', '', a) == '12'", "x3", "->", "1-2"),
    ("re.sub('-+', '_', a) == 'x_yz'", "a--b", "->", "x--yz"),
    ("sum({'I': 1, 'V': 5}[x] for x in a) == 10", "II", "->", "VV"),
    ("{1: 'x', 2: 'y'}.get(a, 'z') == 'y'", 1, "->", 2),
    ("dict(zip('pq', a))['q'] == 7", [1, 1], "->", [1, 7]),
    ("{k: v + 1 for k, v in a.items()}['k'] == 7", {"k": 1}, "->", {"k": 6}),
    ("math.isclose(math.hypot(a, b), 5)", 1.0, 1.0, "->", 3.0, 4.0),
    ("pow(a, 3, 11) == 5", 1, "->", 3),
    ("max(a, 5) + abs(b) == 20", 6, -1, "->", 10, -10),
    ("Fraction(a, b) == Fraction(3, 4)", 1, 2, "->", 6, 8),
    ("Fraction(a, b).denominator == 97", 1, 2, "->", 1, 97),
    ("date(a, b, c).weekday() == 4", 2024, 1, 15, "->", 2008, 2, 29),
    ("date(2024, 1, 15).replace(month=a) > date(2024, 11, 1)", 1, "->", 11),
    ("date.fromisoformat(a).year == 1987", "2024-01-15", "->", "1987-10-19"),
    ("datetime.strptime(a, '%d/%m/%Y %H') > datetime(2030, 1, 1)", "15/01/2024 12", "->", "01/01/2030 01"),
    ("date(2024, a, 23).isoformat().endswith('11-23')", 1, "->", 11),
    ("for _ in range(8): a = (a << 1 ^ 7) & 255 if a & 128 else a << 1\nreturn a == 0xF3", 1, "->", 255),
    ("for _ in range(2):\n if a & 1: a = a >> 1 ^ 9\n else: a >>= 1\nreturn a == 13", 4, "->", 1),
]
# fmt: on


def _check_path(subject: Subject, report: dict[str, Any]) -> None:
    values = evaluate(report["terms"], subject.values)
    assert [values[b["term"]] for b in report["path"]] == [b["taken"] for b in report["path"]]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case[0][:50])
def test_versions_agree(case: tuple[Any, ...]) -> None:
    source, *args = case
    subject = Subject(source)
    expected = subject.plain(*args)
    assert "NameError" not in expected
    assert subject.covered(*args) == expected
    outcome, report = subject.traced(*args)
    assert outcome == expected
    _check_path(subject, report)


@pytest.mark.parametrize("case", MODELLED, ids=lambda case: case[0][:50])
def test_constraint_carries_over_to_other_inputs(case: tuple[Any, ...]) -> None:
    arrow = case.index("->")
    subject, failing, passing = Subject(case[0]), case[1:arrow], case[arrow + 1 :]
    assert subject.plain(*failing).startswith("(False")
    assert subject.plain(*passing).startswith("(True")
    outcome, report = subject.traced(*failing)
    assert outcome.startswith("(False")
    _check_path(subject, report)
    outcome, other = subject.traced(*passing)
    assert outcome.startswith("(True")
    _check_path(subject, other)
    last = report["path"][-1]
    assert (last["taken"], evaluate(report["terms"], subject.values)[last["term"]]) == (False, True)
