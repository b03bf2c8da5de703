"""Text that is decoded by code too intricate for terms: JSON, paths, URLs and base64.

Each decoded part knows how to write the whole again with another value in its place, so a
comparison on the part becomes a hint for the input.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from itertools import islice
from typing import Any

from .state import Sym, derived, drop, plain, store, suggest

# A wanted result of these methods is also a value that gives that result.
NORMALIZING = frozenset({"lower", "upper", "casefold", "strip", "lstrip", "rstrip"})
# Module, function and its inverse.
DECODERS = (
    ("base64", "b64decode", "b64encode"),
    ("base64", "urlsafe_b64decode", "urlsafe_b64encode"),
    ("urllib.parse", "urlparse", "urlunparse"),
    ("urllib.parse", "urlsplit", "urlunsplit"),
)
_MOST_PARTS, _DEEPEST = 20, 4

_PATH_PARTS: dict[str, Callable[[Any, Any], Any]] = {
    "suffix": lambda path, wanted: (path if path.name else path / "a").with_suffix(wanted),
    "name": lambda path, wanted: path.parent / wanted,
    "stem": lambda path, wanted: path.parent / (wanted + path.suffix),
    "parent": lambda path, wanted: type(path)(wanted, path.name or "a"),
}
_URL_PARTS: dict[str, Callable[[Any, Any], Any]] = {
    "hostname": lambda url, wanted: url._replace(netloc=wanted),
    "port": lambda url, wanted: url._replace(netloc=f"{url.hostname or 'a'}:{wanted}"),
}


def _with(whole: Any, key: Any, wanted: Any) -> Any:
    changed = whole.copy()
    changed[key] = wanted
    return changed


def decoded(value: Any, source: Any, inverse: Callable[[Any], Any], depth: int = 0) -> Any:
    """Ties a value, and the items in it, to the source that it was decoded from."""
    result = derived(value, source, inverse)
    if type(value) in (dict, list) and depth < _DEEPEST:
        for key in islice(value if type(value) is dict else range(len(value)), _MOST_PARTS):
            store(value, key, decoded(value[key], value, functools.partial(_with, value, key), depth + 1))
    return result


def absent(table: dict[Any, Any], key: Any, default: Any) -> Any:
    """The default that stands for a key which a decoded dict lacks."""
    return derived(default, table, functools.partial(_with, table, key))


def decode(function: Any, inverse: Any, site: int, x: Any) -> Any:
    if type(x) is not Sym or type(x.v) not in (str, bytes):
        return NotImplemented
    drop()

    def encode(wanted: Any) -> Any:
        spelled = inverse(wanted)
        return spelled.decode() if type(x.v) is str and type(spelled) is bytes else spelled

    try:
        return derived(function(x.v), x, encode)
    except ValueError:
        suggest(site + 1, x, ["YWJj"])
        raise


def component(x: Any, name: str, value: Any) -> Any:
    """An attribute of a path or a URL, tied to the whole; None for any other."""
    whole = plain(x)
    home = type(whole).__module__.partition(".")[0]
    if home == "pathlib" and name in _PATH_PARTS:
        drop()
        return derived(value, x, functools.partial(_PATH_PARTS[name], whole))
    if home == "urllib" and (name in _URL_PARTS or name in getattr(whole, "_fields", ())):
        drop()
        change = _URL_PARTS.get(name, lambda url, wanted: url._replace(**{name: wanted}))
        return derived(value, x, functools.partial(change, whole))
    return None
