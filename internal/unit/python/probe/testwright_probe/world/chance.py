"""Stand-ins for randomness."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from typing import Any

from .pins import Json, pins

_USUAL_SEED: Json = {"k": "int", "v": "0"}

_urandom = os.urandom
_first_draws: dict[int, float] = {}
_draws = 0
_uuids = 0


def _entropy(size: int) -> bytes:
    """The same bytes in each run of a variant, so that the search repeats itself."""
    global _draws
    if not pins.active:
        return _urandom(size)
    from hashlib import shake_128

    pins.chance = True
    _draws += 1
    return shake_128(b"%d %d" % (pins.variant, _draws)).digest(size)


def _uuid4(real: Any, at: Json) -> Callable[[], Any]:
    def uuid4() -> Any:
        global _uuids
        if not pins.active or not pins.is_ours(sys._getframe(1).f_code.co_filename):
            return real()
        pins.use("uuid", "", at)
        _uuids += 1
        return sys.modules["uuid"].UUID(int=_uuids, version=4)

    return uuid4


def install() -> None:
    os.urandom = _entropy
    if "random" in sys.modules:
        vars(sys.modules["random"])["_urandom"] = _entropy


def adopt(modules: list[dict[str, Any]]) -> None:
    real = getattr(sys.modules.get("uuid"), "uuid4", None)
    for variables in [*modules, vars(sys.modules["uuid"])] if real else []:
        for name, value in list(variables.items()):
            if value is real:
                variables[name] = _uuid4(real, {"module": variables["__name__"], "name": name})


def _generator() -> Any:
    return getattr(sys.modules.get("random"), "_inst", None)


def begin() -> None:
    global _draws, _uuids
    _draws = _uuids = 0
    generator = _generator()
    if generator is not None:
        seed = int(pins.value("random", None, _USUAL_SEED)["v"])
        if seed not in _first_draws:
            generator.seed(seed)
            _first_draws[seed] = generator.random()
        generator.seed(seed)


def end() -> None:
    generator = _generator()
    if generator is not None:
        seed = pins.value("random", None, _USUAL_SEED)
        if generator.random() != _first_draws.get(int(seed["v"])):
            pins.use("random", value=seed)
