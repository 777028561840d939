"""The cells' Python: the figures' interpreter, with the whole of the standard library and of numpy."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from valuelab.resources import STATIC
from valuelab.site import toolchain
from valuelab.site.assets import Files, Packed, unzipped, zipped
from valuelab.site.cache import cached, digest
from valuelab.site.runtime import Runtime, pyodide_digest, simulator_sources

HERE = Path(__file__).parent
SOURCE = STATIC / "src" / "cells"
# What only numpy's own tests, a type checker or a compiler would read.
UNUSED = re.compile(r"/tests/|/_examples/|\.dist-info/(?!METADATA)|\.(pyi|pxd|a|h|c)$")


def _bytecode(wheel: Path) -> Path:
    script, tool = HERE / "bytecode.py", SOURCE / "compile.ts"

    def compile_modules(folder: Path) -> None:
        print("Compiling numpy in Pyodide, for the code cells", flush=True)
        given = {"wheel": str(wheel), "script": str(script), "out": str(folder)}
        toolchain.run_tool("compile the cells' modules", tool, given)

    key = digest(pyodide_digest(), wheel.name, script.read_bytes(), tool.read_bytes())
    return cached("cell-bytecode", key, compile_modules)


def _compiled_modules(files: Files, asset: Packed) -> dict[str, bytes]:
    return {name: module for name, module in files.members(asset).items() if name.endswith(".so")}


def _libraries(borrowed: dict[str, bytes]) -> Path:
    """A folder with stdlib.zip, and numpy.zip less the compiled modules that the figures' archives supply."""
    wheel = next(path for path in toolchain.wheels() if path.name.startswith("numpy-"))
    bytecode = _bytecode(wheel)

    def pack(folder: Path) -> None:
        stdlib = unzipped(toolchain.node_modules() / "pyodide" / "python_stdlib.zip")
        numpy = {
            name: contents
            for name, contents in unzipped(wheel).items()
            if not UNUSED.search(name) and borrowed.get(name) != contents
        }
        for name, members in (("stdlib", stdlib), ("numpy", numpy)):
            whole = zipped([*sorted(members.items()), *unzipped(bytecode / f"{name}.zip").items()])
            (folder / f"{name}.zip").write_bytes(whole)

    key = digest(bytecode.name, Path(__file__).read_bytes(), *borrowed, *borrowed.values())
    return cached("cell-libraries", key, pack)


def _sources() -> dict[str, bytes]:
    """The simulators and the runner. The runner's packages are empty, as the real ones import the builder."""
    sources = simulator_sources()
    sources |= {f"valuelab/site/cells/{n}": (HERE / n).read_bytes() for n in ("checking.py", "runner.py")}
    return sources | {f"valuelab/{package}__init__.py": b"" for package in ("", "site/", "site/cells/")}


def add_runtime(files: Files, figures: Runtime) -> dict[str, Any]:
    """Add the worker and its archives, and return the settings that static/src/cells/python.ts reads."""
    # A reader of the chapters has these already, and they hold the largest of numpy's compiled modules.
    lenders = [asset for name, asset in figures.payloads.items() if name not in ("engine", "wasm", "stdlib")]
    libraries = _libraries({k: v for each in lenders for k, v in _compiled_modules(files, each).items()})
    stdlib, numpy = (
        files.packed(f"cells-{name}", (libraries / f"{name}.zip").read_bytes())
        for name in ("stdlib", "numpy")
    )
    archives = [*lenders, numpy, files.archive("cells-sims", _sources())]
    return {
        "worker": files.asset("cells-worker.js", toolchain.bundle(SOURCE / "worker.ts").encode()),
        "runtime": [figures.payloads["engine"], figures.payloads["wasm"], stdlib, *archives],
    }
