"""Describe this interpreter as NUL-separated fields, each a key, "=" and a value.

Python 2 must get far enough to state its version, so there are no annotations or f-strings.
"""

import sys

# The working folder is the project's, so that version managers see its files. Nothing may come from it.
sys.path[:] = [entry for entry in sys.path if entry]

fields = [("version", ".".join(map(str, sys.version_info[:3])))]
if tuple(sys.version_info) >= (3, 9):
    import os
    import site
    from importlib.machinery import PathFinder

    fields.append(("executable", sys.executable))
    fields.append(("stdlib", os.path.dirname(os.__file__)))
    fields += [("path", os.path.abspath(entry)) for entry in sys.path]
    fields += [("prefix", p) for p in (sys.prefix, sys.exec_prefix, sys.base_prefix, sys.base_exec_prefix)]
    fields += [("site", folder) for folder in site.getsitepackages()]
    fields.append(("site", site.getusersitepackages()))
    fields += [("builtin", name) for name in sys.builtin_module_names]
    spec = PathFinder.find_spec("pytest")
    if spec is not None and spec.loader is not None and spec.origin:
        fields.append(("pytest", spec.origin))
    for name, module in list(sys.modules.items()):
        # For a flat layout, setuptools installs an import hook and leaves sys.path alone.
        if name.startswith("__editable__"):
            fields += [("editable", "=".join(pair)) for pair in getattr(module, "MAPPING", {}).items()]

text = "\0testwright\0" + "".join("=".join(field) + "\0" for field in fields)
if isinstance(text, bytes):
    sys.stdout.write(text)
else:
    sys.stdout.buffer.write(text.encode("utf-8", "surrogateescape"))
