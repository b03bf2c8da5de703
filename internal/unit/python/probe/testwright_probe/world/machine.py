"""Facts of this machine and of this process. No test can pin them, so each variant gets other ones."""

from __future__ import annotations

import ast
import os
from collections.abc import Callable, Iterable
from numbers import Number
from types import FunctionType
from typing import Any

from .chance import noise
from .hooks import Unbound, when_imported
from .pins import called_by_ours, callers, our_caller, pins

_REAL = object()
_NAMES = ("ada", "Build-7.example.org", "root", "localhost", "x")
_COUNTS = (5, 1, 256, 2, 4, 8, 16)
_IDS = (_REAL, 0, 1000, 501)
_VERSIONS = (_REAL, "3.9.1", "3.14.20", "10")
# What each function gives, by variant. A made-up value in the first place also holds for the import,
# so that a constant made from it fails verification and is then found to vary.
_FACTS: dict[str, dict[str, tuple[Any, ...]]] = {
    "os": {
        "getpid": (4242, 1, 3_999_999, 70_000, 30),
        "getppid": (4241, 0, 3_999_998, 1),
        "cpu_count": _COUNTS,
        "process_cpu_count": _COUNTS,
        "sched_getaffinity": tuple(set(range(n)) for n in _COUNTS),
        "getlogin": _NAMES,
        "getloadavg": ((0.5, 0.5, 0.5), (0.0, 0.0, 0.0), (300.0, 200.0, 100.0)),
        **dict.fromkeys(("getuid", "geteuid", "getgid", "getegid"), _IDS),
    },
    "multiprocessing": {"cpu_count": _COUNTS},
    "socket": {"gethostname": _NAMES, "getfqdn": _NAMES},
    "getpass": {"getuser": _NAMES},
    "uuid": {"getnode": (0x0242AC110002, 1, (1 << 48) - 1)},
    "shutil": {"get_terminal_size": (_REAL, os.terminal_size((20, 5)), os.terminal_size((300, 90)))},
    "platform": {
        "node": _NAMES,
        "system": (_REAL, "Windows", "Darwin", "Linux"),
        "machine": (_REAL, "AMD64", "arm64", "x86_64", "aarch64"),
        "processor": (_REAL, "", "arm", "x86_64"),
        "platform": (_REAL, "Windows-10", "macOS-14.1-arm64", "Linux-6.1-x86_64"),
        "architecture": (_REAL, ("32bit", "WindowsPE"), ("64bit", "")),
        "libc_ver": (_REAL, ("", ""), ("glibc", "2.17")),
        "mac_ver": (_REAL, ("", ("", "", ""), ""), ("14.1", ("", "", ""), "arm64")),
        "python_implementation": (_REAL, "PyPy", "CPython"),
        "python_compiler": (_REAL, "MSC v.1929", "Clang 15"),
        "python_version": _VERSIONS[:3],
        "python_version_tuple": (_REAL, ("3", "9", "1"), ("3", "14", "20")),
        "release": _VERSIONS,
        "version": _VERSIONS,
    },
}
_PATH_MODULES = ("pathlib", "pathlib._local", "pathlib._abc")
# A multiple of every usual number of buckets. The first variants lie just beside its multiples.
_ROUND, _REMAINDERS = 232_792_560 * 64 * 25, (0, -1, 1, 2, 3, 4, 5, 6, 7, 8)
_INITIALIZERS = ("__init__", "__new__", "__post_init__")

_ranks: dict[int, int] = {}
_unsteady = 0  # counts the hashes taken that differ between processes


def _fact(real: Any, values: tuple[Any, ...]) -> Unbound:
    def fact(*args: Any, **named: Any) -> Any:
        if our_caller() is None:
            return real(*args, **named)
        pins.chance = True
        value = values[pins.variant % len(values)]
        return real(*args, **named) if value is _REAL else value.copy() if type(value) is set else value

    return Unbound(fact, real)


def _description(real: Any) -> Unbound:
    """A stand-in for uname, of os or of platform."""

    def uname() -> Any:
        found = real()
        if not called_by_ours():
            return found
        pins.chance = True
        parts = [_FACTS["platform"][name] for name in ("system", "node", "release", "version", "machine")]
        made_up = [values[pins.variant % len(values)] for values in parts]
        fields = [own if value is _REAL else value for own, value in zip(found, made_up)]
        return type(found)(*fields) if hasattr(found, "_fields") else type(found)(fields)

    return Unbound(uname, real)


def _adapter(facts: dict[str, tuple[Any, ...]]) -> Callable[[Any], None]:
    def adapt(module: Any) -> None:
        for name in facts.keys() & vars(module).keys():
            setattr(module, name, _fact(getattr(module, name), facts[name]))
        if hasattr(module, "uname"):
            module.uname = _description(module.uname)

    return adapt


def install() -> None:
    for name, facts in _FACTS.items():
        when_imported(name, _adapter(facts))
    expand, homes = os.path.expanduser, os.path.join(os.environ["TESTWRIGHT_SCRATCH"], "home")

    def expanduser(path: Any) -> Any:
        text = os.fspath(path)
        if type(text) is not str or not text.startswith("~") or not called_by_ours(_PATH_MODULES):
            return expand(path)
        pins.chance = True
        # In the scratch folder, so that it is known for a local path, and a look into it for one outside.
        home = os.path.join(homes, *_NAMES[: 1 + pins.variant % len(_NAMES)])
        return home + "".join(text.partition("/")[1:])

    vars(os.path)["expanduser"] = Unbound(expanduser, expand)


def _scrambled(number: int) -> int:
    """Another number for each variant. Equal ones stay equal, and the others stay apart."""
    pins.chance = True
    drawn = noise(8, -_ranks.setdefault(number, len(_ranks) + 1)) - (1 << 63)
    if 0 < pins.variant <= len(_REMAINDERS):
        return drawn // 2 // _ROUND * _ROUND + _REMAINDERS[pins.variant - 1]
    return drawn


def _is_steady(value: Any) -> bool:
    """Whether its hash is the same in every process, as far as it is not made by the package's own code."""
    method = type(value).__hash__
    if type(method) is FunctionType and pins.is_ours(method.__code__.co_filename):
        return True
    if isinstance(value, (tuple, frozenset)):
        return all(map(_is_steady, value))
    return isinstance(value, Number) and type(method) is not FunctionType


def _serves_a_table() -> bool:
    """Whether the number may become an object's own hash, which must agree with those taken at import."""
    for frame in callers():
        code = frame.f_code
        if code.co_name == "__hash__":
            return True
        if code.co_name in _INITIALIZERS and code.co_argcount:
            owner = frame.f_locals.get(code.co_varnames[0])
            if type((owner if isinstance(owner, type) else type(owner)).__hash__) is FunctionType:
                return True
    return False


def hashed(value: Any, /) -> int:
    """hash(), for the package and for a test."""
    global _unsteady
    before, number = _unsteady, hash(value)
    if not pins.active or (before == _unsteady and _is_steady(value)):
        return number
    _unsteady += 1
    return number if _serves_a_table() else _scrambled(number)


def _address(value: Any, /) -> int:
    global _unsteady
    _unsteady += 1
    return abs(_scrambled(id(value))) if pins.active and not _serves_a_table() else id(value)


def _shows_an_address(tree: ast.AST) -> bool:
    """Whether id() is used for more than telling objects apart."""
    for node in ast.walk(tree):
        spells = isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("str", "hex", "format")
        if spells or isinstance(node, (ast.BinOp, ast.Return, ast.FormattedValue)):
            for part in ast.iter_child_nodes(node):
                if isinstance(part, ast.Call) and getattr(part.func, "id", "") == "id":
                    return True
    return False


def adopt(variables: dict[str, Any], names: set[str], functions: Iterable[ast.AST]) -> None:
    """Shadows two builtins in a module whose functions use these names."""
    if "hash" in names:
        variables.setdefault("hash", hashed)
    if "id" in names and any(map(_shows_an_address, functions)):
        variables.setdefault("id", _address)


def begin() -> None:
    _ranks.clear()
