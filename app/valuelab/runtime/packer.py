"""Running one of `packing/`'s modules in Pyodide, under Node, and keeping what it writes.

Bytecode must come from the browser's own version of CPython, and frames must be the very ones that a browser computes,
which is why this can't be done on the host.
"""

from __future__ import annotations

import json
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from valuelab import sources, toolchain
from valuelab.assets import zipped
from valuelab.cache import cached_from_pyodide, digest
from valuelab.resources import STATIC

TOOL = STATIC / "runtime" / "tools" / "pack.ts"


@dataclass(frozen=True)
class Manifest:
    module: str  # in packing/. Its `main(out, given)` fills the folder
    doing: str  # for the terminal
    libraries: Path  # a folder with the stdlib.zip and packages.zip that Python starts on
    sources: Mapping[str, bytes]  # further modules, by their paths
    traces: Sequence[Path] | None = (
        None  # given these, or an empty list, Python starts as the figures' worker does
    )
    given: object = None  # anything that JSON holds


def pack(manifest: Manifest) -> Path:
    """The folder that a manifest's module has filled, now or in an earlier build."""
    packing = (f"runtime/packing/{name}.py" for name in (manifest.module, "bytecode"))
    modules = {**manifest.sources, **sources.shipped(*packing)}

    def run(folder: Path) -> None:
        print(manifest.doing, flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            (ours := Path(scratch, "ours.zip")).write_bytes(zipped(modules.items()))
            request = {
                "module": manifest.module,
                "stdlib": str(manifest.libraries / "stdlib.zip"),
                "archives": [str(manifest.libraries / "packages.zip"), str(ours)],
                "traces": None if manifest.traces is None else list(map(str, manifest.traces)),
                "out": str(folder),
                "given": json.dumps(manifest.given),
            }
            toolchain.run_watched("run our Python in Pyodide", TOOL, request)

    tools = (TOOL, TOOL.with_name("node.ts"), STATIC / "runtime" / "python.ts")
    inputs = (path.read_bytes() for path in (*tools, *(manifest.traces or ())))
    key = digest(
        manifest.libraries.name, json.dumps(manifest.given), sources.digest_of_sources(modules), *inputs
    )
    return cached_from_pyodide(f"packed-{manifest.module}", key, run)
