"""`valuelab build` with nothing changed, beside a clean build. Neither counts any download."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

from valuelab import toolchain


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        cache = Path(scratch, "cache")
        cache.mkdir()
        for downloaded in (toolchain.node_modules().parent, toolchain.wheels()[0].parent):
            (cache / downloaded.name).symlink_to(downloaded)

        def build(out: str) -> float:
            start = perf_counter()
            command = [sys.executable, "-m", "valuelab", "build", "--out", str(Path(scratch, out))]
            subprocess.run(
                command, check=True, capture_output=True, env={**os.environ, "VALUELAB_CACHE": str(cache)}
            )
            return perf_counter() - start

        clean, unchanged, warm = build("first"), build("first"), build("second")
    print(f"clean {clean:.1f} s  unchanged {unchanged:.2f} s  ratio {clean / unchanged:.0f}")
    print(f"with the runtime already packed, as after editing a lesson or a view, {warm:.1f} s")
