"""What a parameter's name suggests. This is the weakest evidence."""

from __future__ import annotations

import re
from functools import lru_cache

from ..literals import Json
from .shapes import ANY, BOOL, FLOAT, INT, NUMBER, STR, of, texts
from .syntax import words

_TEXTS = {
    "email mail": ("ada@example.com",),
    "url uri link href endpoint": ("https://example.com/docs/page?lang=en#top", "http://example.com:8080"),
    "host hostname domain netloc": ("example.com", "www.example.org"),
    "path filename filepath file fname": ("data/report.txt", "notes.txt"),
    "dir directory folder dirname": ("data", "data/reports"),
    "ext extension": (".txt",),
    "date birthday datestr": ("2024-01-15",),
    "datetime timestamp datestring": ("2024-01-15T12:30:00", "2024-01-15T12:30:00+00:00"),
    "time timestr": ("12:30:00", "12:30"),
    "json payload": ('{"name": "Ada", "age": 36}', "[1, 2, 3]"),
    "xml html markup": ('<p class="note">Hello &amp; welcome</p>',),
    "csv": ("name,age\nAda,36\n",),
    "ip ipv4 addr": ("192.0.2.1", "2001:db8::1"),
    "cidr subnet": ("192.0.2.0/24",),
    "uuid guid": ("12345678-1234-4678-9234-567812345678",),
    "phone telephone mobile": ("+1 202 555 0143",),
    "version ver": ("1.2.3", "2.0.0rc1"),
    "encoding charset codec": ("utf-8", "ascii", "latin-1"),
    "errors": ("strict", "ignore", "replace"),
    "pattern regex regexp": ("[a-z]+", "a*"),
    "glob": ("*.txt",),
    "sep separator delimiter delim": (",", " ", "-"),
    "fmt template fstr format": ("{}", "{name} is {0:>5d}", "%s", "%.2f"),
    "color colour hex": ("#ff8800", "ff8800"),
    "currency": ("USD", "EUR"),
    "country": ("US", "DE"),
    "lang language locale": ("en", "en_US"),
    "tz timezone": ("UTC",),
    "mimetype mime": ("text/plain",),
    "query qs": ("a=1&b=2",),
    "password secret": ("Correct-horse-42",),
    "name username author": ("Ada", "Ada Lovelace"),
    "word": ("apple", "Apples", "two_words", "TwoWords"),
    "text sentence message msg title description content comment body string": (
        "Hello world",
        "First line.\n\n  Second line, indented.\n",
    ),
    "line": ("key = value", "Hello world\n"),
    "char ch character letter": ("a", "Z", "7", " "),
    "digits": ("12345",),
    "slug": ("hello-world",),
    "prefix suffix label key token s str tag code sku kind category status mode unit term symbol": (),
}
_KINDS = [
    ("count n num index idx i j k size length len width height depth limit offset start stop end", INT),
    ("step year month day days weekday hour hours minute minutes second age port qty quantity level", INT),
    ("precision places ndigits base bits id pos position page retries attempts indent seed number", INT),
    ("lineno priority cents max min int", INT),
    ("price amount rate ratio weight total cost balance score x y z seconds timeout delay percent", NUMBER),
    ("factor scale threshold tolerance distance radius angle temperature discount lat lon", NUMBER),
    ("probability alpha epsilon eps fraction", FLOAT),
    ("flag enabled verbose strict debug force reverse recursive inplace quiet active", BOOL),
    ("items values elements seq sequence iterable lst list array arr rows records entries", of("list")),
    ("numbers nums", of("list", INT)),
    ("mapping dict options config settings params headers attrs env context metadata", of("dict", STR)),
    ("func fn function callback predicate handler factory hook", of("func")),
    ("bytes buf buffer blob", of("bytes")),
    ("dt now", of("datetime")),
    ("today", of("date")),
]
_BY_WORD = {
    **{word: texts(*values) if values else STR for names, values in _TEXTS.items() for word in words(names)},
    **{word: shape for names, shape in _KINDS for word in words(names)},
}
_QUESTIONS = frozenset(words("is has have can should use allow include ignore skip keep with enable show no"))
_COUNTS = frozenset(words("num n max min"))


def split(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]


@lru_cache(maxsize=2048)
def suggested(name: str) -> Json:
    """Return the type that people usually mean by this name, with plausible values."""
    parts = split(name)
    if not parts:
        return ANY
    if len(parts) > 1 and parts[0] in _QUESTIONS:
        return BOOL
    last = parts[-1]
    if len(parts) > 1 and last in ("str", "string", "text") and _BY_WORD.get(parts[-2], ANY).get("values"):
        last = parts[-2]
    shape = _BY_WORD.get("".join(parts)) or _BY_WORD.get(last)
    if len(parts) > 1 and parts[0] in _COUNTS and shape not in (NUMBER, FLOAT):
        return INT
    if shape is None and len(last) > 3 and last.endswith("s") and last[:-1] in _BY_WORD:
        return of("list", _BY_WORD[last[:-1]])
    return shape or ANY


def singular(name: str) -> str:
    """Return a name for the items of the collection of this name, or ""."""
    return name[:-1] if len(name) > 3 and name.endswith("s") and not name.endswith("ss") else ""
