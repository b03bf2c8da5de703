"""Loads pytest, and all that it would load later, before the first job arrives."""

from __future__ import annotations

import importlib
import os
import sys
from contextlib import suppress

from . import guard, verify, wire

# What pytest imports only once it is running.
_LATE_IMPORTS = ("pdb", "getpass", "faulthandler", "readline", "_pytest._argcomplete", "packaging.version")


def main() -> None:
    channel = wire.open_channel()
    guard.install()
    wire.use_library_path()
    try:
        from _pytest.config import default_plugins

        from .verify_plugin import collect
    except ImportError as error:
        hint = f"install pytest for {sys.executable}, or use --framework unittest"
        while channel.receive() is not None:
            channel.send({"error": {"message": f"cannot import pytest: {error}", "hint": hint}})
        return
    for name in (*("_pytest." + plugin for plugin in default_plugins), *_LATE_IMPORTS):
        with suppress(ImportError):
            importlib.import_module(name)
    wire.use_project_path()
    _load_plugins()
    verify.serve(channel, collect)


def _load_plugins() -> None:
    """Import the installed plugins. In a job, pytest would rewrite their assertions, with nowhere to cache."""
    from importlib import metadata

    if os.environ.get("PYTEST_DISABLE_PLUGIN_AUTOLOAD"):
        return
    before = set(sys.modules)
    for distribution in metadata.distributions():
        for entry in distribution.entry_points:
            # An editable plugin is likely to import the code under test, which each job must do afresh.
            if entry.group == "pytest11" and '"editable"' not in (
                distribution.read_text("direct_url.json") or ""
            ):
                with suppress(Exception):  # pytest will meet the error again, unless the plugin is turned off
                    entry.load()
    if "pytest_metadata" in sys.modules:
        # That plugin asks in every job, which tries to run uname. The answer is cached.
        importlib.import_module("platform").platform()
    library = os.path.dirname(os.__file__)
    for name in set(sys.modules) - before:
        # Without this mark, pytest warns that the module was imported too early.
        with suppress(Exception):
            names = vars(sys.modules[name])
            if os.path.dirname(names.get("__file__") or "") != library:
                names["__doc__"] = f"{names.get('__doc__') or ''}\nPYTEST_DONT_REWRITE"
