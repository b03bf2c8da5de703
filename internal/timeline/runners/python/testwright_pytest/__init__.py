"""The pytest plugin of `testwright trace`. Without testwright it does nothing.

PYTEST_DONT_REWRITE
"""

import os
import sys
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec
from types import CodeType

import pytest


def _renamed(code: CodeType) -> CodeType:
    constants = tuple(_renamed(c) if isinstance(c, CodeType) else c for c in code.co_consts)
    return code.replace(co_filename="<testwright>", co_consts=constants)


def _load(part: str) -> None:
    """Imports a part as code that names no file, so that it is in no coverage report of the user's."""
    name = f"{__name__}.{part}"
    loader = SourceFileLoader(name, os.path.join(__path__[0], part + ".py"))
    module = sys.modules[name] = module_from_spec(ModuleSpec(name, loader))
    code = loader.get_code(name)
    if code:
        exec(_renamed(code), vars(module))  # noqa: S102 - this is what import does


# Where Python or pytest is too old for the plugin, the tests must still run.
if sys.version_info >= (3, 8) and hasattr(pytest, "Config"):
    for _part in ("spool", "values", "imports", "calls", "browser", "plugin"):
        _load(_part)
    pytest_configure = sys.modules[f"{__name__}.plugin"].pytest_configure
