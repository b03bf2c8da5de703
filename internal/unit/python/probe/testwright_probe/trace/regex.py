"""Models of regular expressions: whether they match, and where their groups lie."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from .. import regexes
from .collections import remember
from .state import boolean, branch, drop, hint, plain, shape_for, shape_of, store, string, symbolic, term_in
from .text import concatenate, excerpt, located

# For each method of a pattern: where its subject is among the arguments, and where the flags
# are among those of the module's function of the same name.
POSITIONS = {
    "match": (0, 2),
    "fullmatch": (0, 2),
    "search": (0, 2),
    "findall": (0, 2),
    "finditer": (0, 2),
    "split": (0, 3),
    "sub": (1, 4),
    "subn": (1, 4),
}
_MOST_REPLACED = 12
_ANCHORED = {"match": r"\A(?:{})", "fullmatch": r"\A(?:{})\z"}


def function(site: int, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    at = POSITIONS[name][1]
    flags = plain(args[at] if len(args) > at else kwargs.pop("flags", 0))
    return method(site, re.compile(plain(args[0]), flags), name, args[1:at], kwargs)


def method(
    site: int, pattern: re.Pattern[Any], name: str, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Any:
    drop()
    result = getattr(pattern, name)(*map(plain, args), **{k: plain(v) for k, v in kwargs.items()})
    at = POSITIONS[name][0]
    subject = args[at] if len(args) > at else kwargs["string"]
    spelled = regexes.to_re2(pattern.pattern, pattern.flags)
    if spelled is not None:
        spelled = _ANCHORED.get(name, "{}").format(spelled)
        found = (result if name in _ANCHORED else pattern.search(plain(subject))) is not None
        hint("pattern", site + (1 if not found else 2), subject, text=spelled)
        if term_in(subject) is not None and (at or len(args) < 2):
            branch(site, boolean("matches", subject.t, text=spelled), found)
    if term_in(subject) is None or result is None:
        return result
    if name == "sub" and len(args) == 2 and not kwargs and type(plain(args[0])) is str:
        return _substituted(pattern, spelled or "", plain(args[0]), subject, result)
    if name == "finditer":
        return _each(result, subject)
    if isinstance(result, re.Match):
        shape_for(result).source = subject
        return result
    return located(result, subject)


def _substituted(pattern: re.Pattern[str], spelled: str, replacement: str, subject: Any, result: str) -> Any:
    one_class = re.fullmatch(r"(\[(?:\[:\w+:\]|\\.|[^\]\\])+\])\+?", spelled)
    if one_class and not replacement:
        return symbolic(result, string("without", subject.t, text=one_class[1]))
    pieces, at = [], 0
    for match in islice(pattern.finditer(subject.v), _MOST_REPLACED):
        pieces += [
            excerpt(subject, at, match.start(), subject.v[at : match.start()]),
            match.expand(replacement),
        ]
        at = match.end()
    joined = concatenate(*pieces, excerpt(subject, at, len(subject.v), subject.v[at:]))
    return joined if plain(joined) == result else result


def _each(matches: Iterator[re.Match[Any]], subject: Any) -> Iterator[re.Match[Any]]:
    for match in matches:
        shape_for(match).source = subject
        yield match


def group(match: re.Match[Any], name: Any) -> Any:
    value, shape = match.group(name), shape_of(match)
    return value if shape is None or value is None else excerpt(shape.source, *match.span(name), value)


def match_method(match: re.Match[Any], name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    values = [plain(a) for a in args]
    result = getattr(match, name)(*values, **{k: plain(v) for k, v in kwargs.items()})
    if name == "group" and len(args) < 2:
        return group(match, values[0] if values else 0)
    if name in ("group", "groups") and result:
        return remember(
            result, [group(match, g) for g in (values if name == "group" else range(1, len(result) + 1))]
        )
    if name == "groupdict":
        for key in result:
            found = group(match, key)
            if term_in(found) is not None:
                result[key] = found.v
                store(result, key, found)
    return result
