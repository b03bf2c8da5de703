"""What built-in functions, the standard library and the methods of built-in types ask of their arguments."""

from __future__ import annotations

import ast

from ..literals import Json
from . import operations, shapes, slots
from .objects import MISSING
from .shapes import BOOL, BYTES, FLOAT, INT, STR, of
from .slots import ITEM, KEY, NUMERIC, TEXT, VALUE, WHOLE, Need, Slot, holding, row
from .syntax import words

_NEEDS: dict[str, Need] = {
    "int": WHOLE,
    "num": NUMERIC,
    "real": NUMERIC,
    "str": TEXT,
    "char": TEXT,
    "bytes": ("bytes",),
    "sized": slots.SIZED,
    "iter": slots.ITERABLE,
    "list": ("list",),
    "name": slots.FILE_NAME,
    "file": ("file",),
    "func": ("func",),
    "regex": ("str", "pattern"),
    "decimal": ("str", "int", "decimal", "float"),
    "float": slots.CONVERTS_TO_FLOAT,
}
_RESULTS: dict[str, Json] = {
    "int": INT,
    "float": FLOAT,
    "str": STR,
    "bytes": BYTES,
    "bool": BOOL,
    "strs": of("list", STR),
    **{kind: of(kind) for kind in words("decimal date datetime duration path")},
}

# Each row is "what the positional arguments must be > the result"; "_" is anything.
_FUNCTION_ROWS = {
    "builtins": {
        "len": "sized > int",
        "range": "int int int >",
        "chr hex oct bin": "int > str",
        "ord": "char > int",
        "float": "float > float",
        "str repr ascii format": "> str",
        "bytes bytearray": "> bytes",
        "memoryview": "bytes >",
        "hash id": "> int",
        "pow divmod": "num num >",
        "open": "name str >",
        "getattr setattr delattr": "_ str >",
        "issubclass": "> bool",
    },
    "math": {
        "sqrt exp log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh fabs radians degrees": "real > float",
        "log atan2 hypot pow fmod copysign": "real real > float",
        "floor ceil trunc": "real > int",
        "isnan isinf isfinite isclose": "real real > bool",
        "modf frexp": "real >",
        "factorial isqrt gcd lcm comb perm": "int int > int",
    },
    "re": {
        "match search fullmatch finditer": "regex str >",
        "findall split": "regex str > strs",
        "sub": "regex str str > str",
        "subn": "regex str str >",
        "compile": "str int >",
        "escape": "str > str",
    },
    "posixpath ntpath genericpath": {
        "join": "name str str str > str",
        "basename dirname abspath normpath realpath expanduser relpath normcase": "name > str",
        "exists isfile isdir isabs islink": "name > bool",
        "split splitext splitdrive getsize getmtime": "name >",
    },
    "os posix nt": {
        "listdir makedirs mkdir remove unlink stat walk fspath scandir": "name >",
        "getenv": "str > str",
    },
    "pathlib pathlib._local": {"Path PurePath": "name > path"},
    "json": {"loads": "str >", "load": "file >", "dump": "_ file >", "dumps": "> str"},
    "_csv": {"reader writer": "file >"},
    "decimal": {"Decimal": "decimal > decimal"},
    "datetime": {
        "date": "int int int > date",
        "datetime": "int int int int int int > datetime",
        "timedelta": "num num > duration",
    },
    "time": {"time monotonic perf_counter": "> float", "sleep gmtime localtime": "real >"},
    "base64 binascii zlib": {
        "b64encode b32encode b16encode urlsafe_b64encode hexlify b2a_hex b2a_base64 compress": "bytes > bytes",
        "b64decode b32decode b16decode urlsafe_b64decode unhexlify a2b_hex": "str > bytes",
        "crc32 adler32": "bytes > int",
    },
    "_hashlib": {"openssl_md5 openssl_sha1 openssl_sha256 openssl_sha512": "bytes >"},
    "_struct": {"unpack unpack_from": "str bytes >", "pack": "str > bytes"},
    "unicodedata": {"normalize": "str str > str", "category name combining east_asian_width": "char >"},
    "urllib.parse": {"quote quote_plus unquote unquote_plus urljoin": "str str > str"},
    "textwrap html inspect": {"dedent fill escape unescape cleandoc indent": "str > str"},
    "shlex": {"split": "str > strs", "quote": "str > str"},
    "fnmatch": {"fnmatch fnmatchcase": "str str > bool"},
    "uuid": {"UUID": "str >"},
    "_heapq": {"heappush heappop heapify heapreplace": "list >"},
    "itertools": {
        "tee cycle groupby accumulate pairwise": "iter >",
        "chain product zip_longest": "iter iter iter >",
        "islice combinations permutations": "iter int >",
        "takewhile dropwhile filterfalse starmap": "func iter >",
    },
    "_functools": {"reduce": "func iter >"},
    "functools": {"wraps partial": "func >"},
}
_FUNCTIONS = {
    f"{module}.{name}": spec
    for modules, rows in _FUNCTION_ROWS.items()
    for module in words(modules)
    for names, spec in rows.items()
    for name in words(names)
}
# Functions whose argument says what a string looks like, by the name that it would usually have.
_TOPICS = {
    "json.loads": "json",
    "uuid.UUID": "uuid",
    "builtins.open": "path",
    "ipaddress.ip_address": "ip",
    "ipaddress.ip_network": "cidr",
    **{f"urllib.parse.{name}": "url" for name in words("urlparse urlsplit urldefrag")},
    **{f"urllib.parse.{name}": "query" for name in words("parse_qs parse_qsl")},
}
_METHODS = {
    name: spec
    for names, spec in {
        "lower upper title capitalize casefold swapcase format format_map translate isoformat hexdigest": "> str",
        "strip lstrip rstrip removeprefix removesuffix strftime": "str > str",
        "zfill ljust rjust center expandtabs": "int str > str",
        "split rsplit": "str int > strs",
        "splitlines readlines groups": "> strs",
        "partition rpartition findall": "str > strs",
        "startswith endswith": "str > bool",
        "find rfind": "str int > int",
        "encode": "str str > bytes",
        "decode": "str str > str",
        "group": "> str",
        "match search fullmatch finditer parse": "str >",
        "sub": "str str > str",
        "strptime": "str str > datetime",
        "fromisoformat fromhex": "str >",
        "fromtimestamp utcfromtimestamp": "real > datetime",
        "now utcnow": "> datetime",
        "today": "> date",
        "total_seconds timestamp": "> float",
        "from_bytes": "bytes > int",
        "to_bytes": "int > bytes",
        "randint randrange": "int int > int",
        "uniform": "real real > float",
        "read": "int >",
    }.items()
    for name in words(names)
}
MUTATORS = frozenset(
    words(
        "append appendleft extend extendleft insert remove pop popleft popitem clear sort reverse add discard "
        "update setdefault rotate move_to_end subtract write writelines seek truncate put close read readline "
        "difference_update intersection_update symmetric_difference_update __setitem__ __delitem__ __setattr__"
    )
)
_CHARACTER_TESTS = frozenset(words("isdigit isalpha isalnum isupper islower isspace"))


def _apply(spec: str, args: list[Slot]) -> Slot:
    takes, _, gives = spec.partition(">")
    for word, arg in zip(takes.split(), args):
        if word in _NEEDS:
            arg.need(_NEEDS[word])
        if word in ("real", "char"):
            arg.marks.add("fraction" if word == "real" else word)
    return Slot(_RESULTS.get(gives.strip()))


def iterate(slot: Slot) -> Slot:
    """Return the slot for what a loop over this value gets."""
    slot.need(slots.ITERABLE)
    slot.marks.add("listed")
    return slot.part(ITEM)


def called(slot: Slot, count: int) -> Slot:
    """Note a call with this many positional arguments, or -1 if it is not that simple."""
    slot.need(("func",))
    slot.arity = count if slot.arity in (None, count) else -1
    return slot.part(slots.RESULT)


def function(name: str, args: list[Slot], keywords: dict[str, Slot]) -> Slot:
    """Return the slot for the result of the library function with this dotted name."""
    if name in _TOPICS and args:
        args[0].need(slots.FILE_NAME if name == "builtins.open" else TEXT)
        topic = Slot()
        topic.name = _TOPICS[name]
        args[0].flow(topic)
    if name == "datetime.timedelta":
        for one in keywords.values():
            one.need(NUMERIC)
    if name.startswith("_heapq.") and args:
        args[0].change()
    if name in _FUNCTIONS:
        return _apply(_FUNCTIONS[name], args)
    module, _, short = name.rpartition(".")
    if module == "builtins" and short in ("list", "dict", "set", "tuple") and not args:
        return Slot(of(short))
    if not args:
        return Slot()
    if module == "copy":
        return args[0]
    if module == "_bisect" and len(args) > 1:
        args[0].need(("list", "tuple"))
        operations.compare(ast.Lt(), args[0].part(ITEM), args[1])
        return Slot(INT)
    if module == "statistics" or name in ("math.fsum", "math.prod"):
        return _apply("real > float", [iterate(args[0])])
    if "key" in keywords and module == "builtins" and short != "dict":
        called(keywords["key"], 1)
        _pass(keywords["key"], [args[0].part(ITEM)])
    return _builtin(short, args, "key" in keywords) if module == "builtins" else Slot()


def _pass(callee: Slot, args: list[Slot]) -> None:
    if callee.inner is not None:
        for arg, slot in zip(args, callee.inner.slots.values()):
            arg.flow(slot)


def _builtin(name: str, args: list[Slot], keyed: bool) -> Slot:
    first = args[0]
    if name in ("list", "tuple", "set", "frozenset", "sorted", "reversed", "iter"):
        item = iterate(first)
        if name == "sorted" and not keyed:
            item.need(slots.ORDERED)
        if name in ("set", "frozenset"):
            item.marks.add("hashable")
        return holding(name if name in shapes.SEQUENCES else "list", item)
    if name == "int":
        first.need(TEXT if len(args) > 1 else slots.CONVERTS_TO_INT)
        first.marks.add("char")
        return _apply("_ int > int", args)
    if name in ("abs", "round"):
        _apply("real int >" if name == "round" else "num >", args)
        return first if name == "abs" or len(args) > 1 else Slot(INT)
    if name in ("min", "max", "sum"):
        items = [iterate(first)] if len(args) == 1 or name == "sum" else args
        result = Slot()
        for item in items if not keyed else ():
            item.need(NUMERIC if name == "sum" else slots.ORDERED)
            item.feeds.append(result)
            result.peers.append(item)
            for other in items[:4]:
                if other is not item:
                    operations.like(item, other)
        return items[0] if keyed else result
    if name in ("any", "all", "bool"):
        (first if name == "bool" else iterate(first)).marks.add("condition")
        return Slot(BOOL)
    if name == "enumerate":
        _apply("_ int >", args)
        return holding("list", row([Slot(INT), iterate(first)]))
    if name == "zip":
        return holding("list", row([iterate(arg) for arg in args]))
    if name in ("map", "filter") and len(args) > 1:
        items = [iterate(arg) for arg in args[1:]]
        _pass(first, items)
        if first.obj is int or first.obj is float or first.obj is len:
            function(f"builtins.{first.obj.__name__}", items, {})
        result = called(first, len(items))
        return holding("list", result if name == "map" else items[0])
    if name == "next":
        first.need(("iterator",))
        first.change()
        return first.part(ITEM)
    if name == "dict":
        first.need(("dict", "list"))
        copy = Slot(of("dict"))
        copy.parts = first.parts
        return copy
    return Slot()


def method(receiver: Slot, name: str, args: list[Slot]) -> Slot | None:
    """Return the slot for the result of a method that built-in types have, or None."""
    first = args[0] if args else None
    if name in MUTATORS:
        receiver.change()
    if name in _CHARACTER_TESTS:
        receiver.marks.add("char")
        return Slot(BOOL)
    if receiver.kind == "bytes" or (first is not None and first.kind == "bytes" and hasattr(bytes, name)):
        receiver.need(("bytes",))
        if name != "decode":
            return Slot()
    if name in ("startswith", "endswith") and first is not None and type(first.obj) is str:
        receiver.need(TEXT)
    if name == "replace" and len(args) > 1:
        receiver.need(("str", "bytes"))
        return _apply("str str int > str", args)
    if name in _METHODS:
        return _apply(_METHODS[name], args)
    if name in ("items", "keys", "values") and not args:
        receiver.marks.add("listed")
        key, value = receiver.part(KEY), receiver.part(VALUE)
        return holding("list", {"keys": key, "values": value}.get(name) or row([key, value]))
    if name == "copy" and not args:
        return receiver
    if first is None:
        return receiver.part(ITEM) if name in ("pop", "popleft") else None
    if name == "join" and receiver.kind in ("str", ""):
        iterate(first).need(TEXT)
        return Slot(STR)
    if name in ("get", "setdefault") or (name == "pop" and first.kind != "int" and receiver.kind != "list"):
        return _fetch(receiver, first, args[1:], optional=name != "pop" or len(args) > 1)
    if name in ("append", "appendleft", "add", "insert", "put"):
        args[-1].flow(receiver.part(ITEM))
        args[-1].marks.update(["hashable"] if name == "add" else [])
        return _apply("int >" if name == "insert" else ">", args)
    if name in ("index", "count", "remove", "discard"):
        operations.contains(receiver, first)
        return Slot(INT)
    if name == "update" and receiver.kind != "set":
        first.need(("dict",) if receiver.kind == "dict" else ("dict", "set", "list", "bytes"))
        if receiver.kind == "dict":
            first.flow(receiver)
        return Slot()
    if name in ("extend", "update", "union", "intersection", "difference", "issubset", "issuperset"):
        iterate(first).flow(receiver.part(ITEM))
        return Slot()
    if name == "write":
        first.need(("str", "bytes"))
        receiver.need(("binary",) if first.kind == "bytes" else ("file", "binary"))
    return None


def _fetch(mapping: Slot, key: Slot, default: list[Slot], *, optional: bool) -> Slot:
    if type(key.obj) is str:
        found = mapping.part(("member", key.obj))
        found.marks.update(["optional"] if optional else [])
    else:
        operations.look_up(mapping, key)
        found = mapping.part(VALUE)
    for one in default:
        if one.obj is MISSING:
            one.peers.append(found)
        if one.kind != "none":
            found.given.append(one)
    return found


def _public(cls: type) -> frozenset[str]:
    return frozenset(name for name in dir(cls) if not name.startswith("_"))


_DATE = "year month day weekday isoweekday isocalendar isoformat strftime toordinal timetuple replace ctime"
_CLOCK = "hour minute second microsecond tzinfo utcoffset tzname dst isoformat strftime replace"
_STREAM = "read readline readlines write writelines seek tell flush close closed getvalue truncate"
# The attributes of each kind. Where several kinds have all that is used, the first is likeliest.
ATTRIBUTES: dict[str, frozenset[str]] = {
    **{cls.__name__: _public(cls) for cls in (str, dict, list, set, bytes, int, float, tuple, frozenset)},
    "date": frozenset(words(_DATE)),
    "datetime": frozenset(words(f"{_DATE} {_CLOCK} date time timestamp astimezone utctimetuple timetz")),
    "time": frozenset(words(_CLOCK)),
    "duration": frozenset(words("days seconds microseconds total_seconds")),
    "decimal": frozenset(
        words("quantize as_tuple normalize is_nan is_finite is_zero is_signed to_integral_value scaleb sqrt")
    ),
    "file": frozenset(words(_STREAM)),
    "binary": frozenset(words(_STREAM + " readinto")),
    "pattern": frozenset(words("match search fullmatch findall finditer sub subn split pattern flags")),
    "path": frozenset(
        words(
            "name suffix suffixes stem parent parents parts exists is_file is_dir read_text read_bytes write_text "
            "write_bytes open mkdir glob rglob iterdir with_suffix with_name joinpath resolve relative_to "
            "as_posix is_absolute absolute unlink touch stat expanduser"
        )
    ),
    "deque": frozenset(words("append appendleft pop popleft extend extendleft rotate clear maxlen")),
    "array": frozenset(
        words("shape ndim dtype size T reshape astype mean sum std min max flatten tolist dot copy")
    ),
}
# A plain object with only these attributes is no more likely to be a path or an array than anything else.
COMMON_ATTRIBUTES = frozenset(
    words(
        "name parent parents parts size min max sum pattern flags date time open exists resolve closed close"
    )
)
