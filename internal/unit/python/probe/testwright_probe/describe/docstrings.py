"""What docstrings say: the types of parameters, and interactive examples."""

from __future__ import annotations

import re
from functools import lru_cache

from . import syntax

_SYNONYMS = {
    word: name
    for name, spellings in {
        "str": "string strings text unicode basestring char character",
        "int": "integer integers ints long",
        "float": "floats double",
        "Number": "number numbers numeric real scalar",
        "bool": "boolean booleans flag",
        "list": "sequence iterable array array_like arraylike lists collection",
        "dict": "dictionary mapping map dicts",
        "tuple": "tuples pair",
        "Callable": "callable function func",
        "IO": "file file_like fileobj stream",
        "bytes": "bytestring bytes_like",
        "Path": "path_like pathlike",
        "Iterator": "iterator generator",
        "Decimal": "decimal",
    }.items()
    for word in syntax.words(spellings)
}
_PLAIN_WORDS = frozenset(syntax.words("str int float bool list dict tuple set bytes date datetime"))
# In prose, these are as often verbs or topics as types.
_AMBIGUOUS = frozenset(syntax.words("number map set file text flag date list function"))
_HEADING = r"(?:Args|Arguments|Parameters|Params|Attributes|Keyword Arg(?:ument)?s|Other Parameters)"


@lru_cache(maxsize=64)
def parameter_types(doc: str) -> dict[str, str]:
    """Return the types that a reST, Epytext, Google or NumPy docstring gives, as annotations."""
    found: dict[str, str] = {}
    if ":" not in doc:
        return found
    if ":param" in doc or "@param" in doc or ":type" in doc or "@type" in doc:
        for name, text in re.findall(r"[:@]param +(\w+): *(.*)", doc):
            found[name] = _from_prose(text)
        for text, name in re.findall(r"[:@]param +([^:\n]+) +\**(\w+):", doc):
            found[name] = _annotation(text)
        for name, text in re.findall(r"[:@]type +\**(\w+): *(.+)", doc):
            found[name] = _annotation(text)
    heading = re.search(rf"^\s*{_HEADING}:?\s*$", doc, re.MULTILINE)
    if heading:
        section = re.split(r"\n\s*(?:Returns?|Yields?|Raises|Examples?):?\s*\n", doc[heading.end() :])[0]
        for name, text in re.findall(r"^\s*\**(\w+): *(.*)", section, re.MULTILINE):
            found[name] = _from_prose(text)
        for name, text in re.findall(r"^\s*\**(\w+) *\((.+?)\) *:", section, re.MULTILINE):
            found[name] = _annotation(text)
        for names, text in re.findall(r"^ *\**(\w+(?:, *\w+)*) +: +(.+)", section, re.MULTILINE):
            found.update((name.strip(), _annotation(text)) for name in names.split(","))
    return {name: text for name, text in found.items() if text}


def _from_prose(text: str) -> str:
    """Read only a description that opens with its type: "A list of strings to ..."."""
    start = re.match(r"(?:an? |the )?(?:optional )?(\w+)(?: of (\w+))?", text.lower())
    if not start or (start[1] in _AMBIGUOUS and not (start[1] == "list" and start[2])):
        return ""
    outer, inner = (_SYNONYMS.get(word, word) for word in (start[1], start[2] or ""))
    if outer not in _PLAIN_WORDS and outer != "Callable":
        return ""
    return f"list[{inner}]" if outer == "list" and inner in _PLAIN_WORDS else outer


def _annotation(text: str) -> str:
    text = re.sub(r":\w+:|[`~]|[CL](?=\{)|,? *\b(?:optional$|optional,.*|defaults?\b.*)", "", text).strip(
        " ."
    )
    if text.startswith("{") and text.endswith("}"):
        text = f"Literal[{text[1:-1]}]" if text[1:2] in "'\"0123456789" else text[1:-1]
        if text.startswith("Literal"):
            return text
    text = text.replace("-like", "_like").replace("(", "[").replace(")", "]")
    text = re.sub(r"\b(?:an?|the) +| +(?:object|instance)s?\b", "", text)
    text = re.sub(r"(?<![\w.])\w+(?![\w.\[])", lambda word: _SYNONYMS.get(word[0].lower(), word[0]), text)
    text = re.sub(r"(\w+) of ([\w.]+)(?: to ([\w.]+))?", lambda m: f"{m[1]}[{m[2]}, {m[3] or '...'}]", text)
    text = re.sub(r",? +or +| */ *", " | ", text)
    return text if "[" in text else text.replace(",", " |")


def sessions(doc: str) -> list[tuple[str, str]]:
    """List the interactive examples as (source, expected output).

    The doctest module would do, but importing it takes longer than all the rest of the work.
    """
    found: list[tuple[list[str], list[str]]] = []
    reading = False
    for raw in doc.splitlines() if ">>>" in doc else ():
        line = raw.strip()
        if line.startswith(">>>"):
            found.append(([line[4:]], []))
            reading = True
        elif not line:
            reading = False
        elif reading and line.startswith("...") and not found[-1][1]:
            found[-1][0].append(line[4:])
        elif reading:
            found[-1][1].append(line)
    return [("\n".join(source), "\n".join(want)) for source, want in found]
