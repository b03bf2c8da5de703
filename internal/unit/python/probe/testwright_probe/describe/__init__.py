"""Describes a module to the search: what can be called, and with what.

The work runs in this order, with a file or two for each step:

    syntax, targets         what there is to test
    usage                   what each body does with its values (bodies, expressions, slots)
    examples                the calls that people wrote (values)
    evidence                a type for each parameter (annotations, docstrings, guesses, names)
    callables, classes      the JSON
"""

from __future__ import annotations

import ast
import gc
from types import ModuleType

from ..literals import Json, set_home
from . import syntax


def outline(tree: ast.Module) -> list[Json]:
    """List the targets from the syntax alone, running nothing."""
    latest = {one.name: one for one in syntax.definitions(tree)}
    return [
        {
            "name": one.name,
            "form": one.form,
            "line": one.line,
            "end_line": one.end_line,
            "private": one.private,
        }
        for one in sorted(latest.values(), key=lambda one: one.line)
    ]


def describe(
    module: ModuleType,
    tree: ast.Module,
    *,
    test_files: list[str],
    package_files: list[str],
    strict: bool = False,
) -> Json:
    """Return the Module JSON for an imported module, calling none of its functions.

    The files are only parsed. A failure to understand some code costs only that code its types,
    unless `strict` asks for the exception.
    """
    # The work makes many small objects and frees few, so collecting would only cost time.
    collecting = gc.isenabled()
    gc.disable()
    try:
        return _describe(module, tree, test_files, package_files, strict)
    finally:
        if collecting:
            gc.enable()


def _describe(
    module: ModuleType, tree: ast.Module, test_files: list[str], package_files: list[str], strict: bool
) -> Json:
    # Imported here so that listing targets does not pay for them.
    from . import targets
    from .callables import Callables
    from .classes import Classes
    from .evidence import Evidence
    from .examples import Examples
    from .sources import Project
    from .usage import Usage

    set_home(module)
    project = Project(module, tree, package_files, strict=strict)
    usage = Usage(project)
    found = targets.find(project)
    examples = Examples(usage)
    examples.gather(test_files, package_files)
    classes = Classes(Callables(Evidence(usage, examples, [one.function for one in found])))
    described: list[Json] = []
    for target in found:
        with project.tolerant():
            described += filter(None, [targets.describe(target, classes)])
    return {"name": module.__name__, "targets": described, "classes": classes.reachable(described)}
