"""Packs the whole of the standard library, numpy and param, with bytecode for the modules that load first.

Compiling those at each start, and after each Stop, takes seconds. This bytecode keeps its docstrings.
"""

from __future__ import annotations

import re
import zipfile
from importlib import import_module
from importlib.util import cache_from_source
from pathlib import Path

from valuelab.runtime.packing.bytecode import PACKAGES, STDLIB, bytecode, loaded_files

EARLY = ("numpy", "numpy.linalg", "numpy.random", "param", "ast", "dataclasses", "json", "traceback")
# What only numpy's own tests, a type checker or a compiler would read, and the packer itself.
UNUSED = re.compile(r"^valuelab/|/_examples/|\.dist-info/(?!METADATA)|\.(pyi|pxd|a|h|c)$")


def main(out: str, _: str) -> None:
    for name in EARLY:
        import_module(name)
    loaded = loaded_files()
    with zipfile.ZipFile(STDLIB) as library:
        stdlib = {name: library.read(name) for name in library.namelist()}
    files = (path for path in Path(PACKAGES).rglob("*") if path.is_file())
    packages = {path.relative_to(PACKAGES).as_posix(): path.read_bytes() for path in files}
    for target, root, members in (("stdlib", STDLIB, stdlib), ("packages", PACKAGES, packages)):
        with zipfile.ZipFile(Path(out, f"{target}.zip"), "w") as archive:
            for name in sorted(name for name in members if not UNUSED.search(name)):
                archive.writestr(zipfile.ZipInfo(name), members[name])
                if name.endswith(".py") and f"{root}/{name}" in loaded:
                    # In a zip, Python looks for bytecode beside its source.
                    compiled = f"{name}c" if root == STDLIB else cache_from_source(name)
                    archive.writestr(zipfile.ZipInfo(compiled), bytecode(members[name], f"{root}/{name}", 0))
