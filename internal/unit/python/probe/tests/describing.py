"""Describes source text, and spells the answer briefly enough to compare in one line."""

import ast
import importlib
import json
import sys
import textwrap

from testwright_probe.describe import describe


def run(folder, source, files=None, name="sample"):
    """Import `source` as a module in `folder`, beside `files`, and describe it."""
    own = name.replace(".", "/") + ".py"
    for path, text in {**(files or {}), own: source}.items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_text(textwrap.dedent(text), encoding="utf-8")
    paths = sorted(str(path) for path in folder.rglob("*.py"))
    tests = [str(path) for path in folder.glob("test_*.py")]
    tree = ast.parse(textwrap.dedent(source))
    before = ast.dump(tree, include_attributes=True)
    sys.path.insert(0, str(folder))
    importlib.invalidate_caches()
    try:
        module = importlib.import_module(name)
        others = [path for path in paths if path not in tests]
        found = describe(module, tree, test_files=tests, package_files=others, strict=True)
    finally:
        sys.path.remove(str(folder))
        for loaded, one in list(sys.modules.items()):
            if str(vars(one).get("__file__")) in paths:
                del sys.modules[loaded]
    assert ast.dump(tree, include_attributes=True) == before
    return json.loads(json.dumps(found))


def target(module, name):
    return next(one for one in module["targets"] if one["name"] == name)


def spell_type(shape):
    kind = shape["k"]
    if kind == "union":
        return "|".join(map(spell_type, shape["elems"]))
    if kind == "choice":
        return "<" + ",".join(map(spell_value, shape["values"])) + ">"
    if shape.get("members"):
        named = (
            f"{one['name']}{'?' * one.get('optional', 0)}:{spell_type(one['type'])}"
            for one in shape["members"]
        )
        return kind + "{" + ",".join(named) + "}"
    elems = ",".join(map(spell_type, shape.get("elems", ())))
    return shape.get("class", kind).split(":")[-1] + shape.get("arity", "") + (f"[{elems}]" if elems else "")


def spell_params(one):
    return " ".join(f"{param['name']}:{spell_type(param['type'])}" for param in one.get("params", ()))


def spell_value(value):
    if value["k"] == "named":
        return value["ref"]["name"]
    if value["k"] == "object":
        return ".".join(map(spell_call, [value["call"], *value.get("then", ())]))
    if "v" in value:
        return repr(value["v"]) if value["k"] == "str" else value["v"]
    return "None" if value["k"] == "none" else "[" + ",".join(map(spell_value, value.get("items", ()))) + "]"


def spell_call(call):
    args = [
        (arg["name"] + "=") * arg.get("keyword", 0) + spell_value(arg["value"])
        for arg in call.get("args", ())
    ]
    on = spell_value(call["on"]) + "." if "on" in call else ""
    return f"{on}{call['fn']['name'].split('.')[-1]}({','.join(args)})"
