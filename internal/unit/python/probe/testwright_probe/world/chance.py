"""Stand-ins for randomness.

The shared generator is seeded, or one of its functions is patched. Any other source gives the same
numbers in each run of a variant, so that the search repeats itself, and far other ones in the next.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from typing import Any

from .. import literals
from . import shadow
from .hooks import Unbound, when_imported
from .pins import Json, called_by_ours, our_caller, pins

_USUAL_SEED: Json = {"k": "int", "v": "0"}
# In these variants the first few draws lie at the ends of their ranges, so that a rare outcome shows.
# Later ones do not, or a loop that draws until it is content would never end.
_LOWEST, _HIGHEST, _EXTREME_DRAWS, _EXTREME_SHARE = 1, 2, 8, 10_000
_FLOATS = 1 << 53
_STEERED = ("random", "randint", "uniform", "randrange")

_urandom = os.urandom
_first_draws: dict[int, float] = {}
_steered: dict[int, Unbound] = {}  # the stand-ins for those, by id
_draws = 0
_uuids = 0


def noise(size: int, key: int) -> int:
    """A number of that many bytes, which depends on key and on the variant alone."""
    from hashlib import shake_128

    return int.from_bytes(shake_128(b"%d %d" % (pins.variant, key)).digest(size), "big")


def _below(count: int) -> int:
    global _draws
    pins.chance = True
    _draws += 1
    drawn = noise(count.bit_length() // 8 + 8, _draws)
    if pins.variant not in (_LOWEST, _HIGHEST) or _draws > _EXTREME_DRAWS:
        return drawn % count
    margin = drawn % (count // _EXTREME_SHARE + 1) if _draws > 1 else 0
    return margin if pins.variant == _LOWEST else count - 1 - margin


def _entropy(size: int) -> bytes:
    return _below(1 << 8 * size).to_bytes(size, "big") if pins.active and size > 0 else _urandom(size)


def _unseeded(generator: Any) -> dict[str, Callable[..., Any]]:
    """The methods that all the others of a generator draw on."""
    kind = type(generator)
    return {
        "random": lambda: _below(_FLOATS) / _FLOATS if pins.active else kind.random(generator),
        "getrandbits": lambda k: _below(1 << k) if pins.active else kind.getrandbits(generator, k),
        "_randbelow": lambda n: _below(n) if pins.active and n > 0 else kind._randbelow(generator, n),
    }


def _adapt_random(random: Any) -> None:
    seed, reseed, system = random.Random.seed, random.seed, random.SystemRandom
    fraction, below = system.random, system._randbelow

    def seed_own(self: Any, a: Any = None, *args: Any, **named: Any) -> None:
        seed(self, a, *args, **named)
        if type(self) is random.Random and self is not random._inst:
            for name, method in _unseeded(self).items():
                vars(self).pop(name, None)
                if a is None and our_caller(("random",)):
                    vars(self)[name] = method

    def seed_shared(a: Any = None, *args: Any, **named: Any) -> None:
        reseed(_below(_FLOATS) if a is None and pins.active else a, *args, **named)

    random.Random.seed, random.seed, random._urandom = seed_own, Unbound(seed_shared, reseed), _entropy
    system.random = lambda self: _below(_FLOATS) / _FLOATS if pins.active else fraction(self)
    system._randbelow = lambda self, n: _below(n) if pins.active and n > 0 else below(self, n)
    for name in _STEERED:
        setattr(random, name, _steerable(getattr(random, name), {"module": "random", "name": name}))


def _range_of(name: str, args: tuple[Any, ...], drawn: Any) -> tuple[Any, Any, bool] | None:
    """The ends of a call's range and whether the upper one is in it; None if it could not give drawn."""
    try:
        if name in ("randint", "randrange"):
            span = range(args[0], args[1] + 1) if name == "randint" else range(*args)
            ends = sorted((span[0], span[-1]))
            return (ends[0], ends[1], True) if type(drawn) is int and drawn in span else None
        low, high = sorted(args) if name == "uniform" else (0, 1, *args)
        closed = name == "uniform"
        fits = type(drawn) is float and (low <= drawn < high or (closed and drawn == high))
        return (low, high, closed) if fits else None
    except (TypeError, ValueError, IndexError):
        return None


def _steerable(real: Any, at: Json) -> Unbound:
    name = "random." + real.__name__

    def draw(*args: Any, **named: Any) -> Any:
        caller = our_caller() if pins.active and not named else None
        # A test's patch would miss a copy that was stored under another name.
        if caller is None or at["name"] not in caller.f_code.co_names:
            return real(*args, **named)
        patch = pins.patch(at)
        if patch is None:
            drawn = real(*args)
            spelled = literals.scalar(drawn)
            if spelled is not None:
                pins.wish("patch", name, {"k": "func", "items": [spelled]}, at)
            return drawn
        pins.use("patch", name, at, patch)
        spec = (patch.get("items") or [patch])[0]
        drawn = literals.from_scalar(spec) if spec["k"] in ("int", "float") else None
        ends = _range_of(real.__name__, args, drawn)
        if ends is None:
            pins.impossible = True
            return real(*args)
        return shadow.derived(drawn, spec, lambda x: shadow.within(x, *ends))

    stand_in = Unbound(draw, real)
    _steered[id(stand_in)] = stand_in
    return stand_in


def _uuid4(real: Any, at: Json) -> Callable[[], Any]:
    def uuid4() -> Any:
        global _uuids
        if not called_by_ours():
            return real()
        pins.use("uuid", "", at)
        _uuids += 1
        return sys.modules["uuid"].UUID(int=_uuids, version=4)

    return uuid4


def install() -> None:
    os.urandom = _entropy
    when_imported("random", _adapt_random)


def adopt(modules: list[dict[str, Any]]) -> None:
    """Gives each copy that a module has imported by name a stand-in of its own."""
    real = getattr(sys.modules.get("uuid"), "uuid4", None)
    for variables in [*modules, vars(sys.modules["uuid"])] if real else modules:
        for name, value in list(variables.items()):
            at = {"module": variables["__name__"], "name": name}
            if real and value is real:
                variables[name] = _uuid4(real, at)
            elif id(value) in _steered:
                variables[name] = _steerable(value.__wrapped__, at)


def _generator() -> Any:
    return getattr(sys.modules.get("random"), "_inst", None)


def begin() -> None:
    global _draws, _uuids
    _draws = _uuids = 0
    generator = _generator()
    if generator is not None:
        seed = int(pins.value("random", None, _USUAL_SEED)["v"])
        reseed = sys.modules["_random"].Random.seed  # the one in C, which is all that an int needs
        if seed not in _first_draws:
            reseed(generator, seed)
            _first_draws[seed] = generator.random()
        reseed(generator, seed)
        generator.gauss_next = None


def end() -> None:
    generator = _generator()
    if generator is not None:
        seed = pins.value("random", None, _USUAL_SEED)
        first = _first_draws.get(int(seed["v"]))
        if first is not None and generator.random() != first:
            pins.use("random", value=seed)
