"""The cells' Python: the figures' interpreter, with the whole of the standard library and of numpy."""

from __future__ import annotations

from typing import Any

from valuelab import sources, toolchain
from valuelab.assets import Files
from valuelab.resources import STATIC
from valuelab.runtime.figures import LATE, Runtime


def _sources() -> dict[str, bytes]:
    """The simulators and the runner. The runner's packages are empty, as the real ones import the builder."""
    runner = sources.shipped("site/cells/checking.py", "site/cells/runner.py")
    return sources.simulators() | {path: b"" if "__init__" in path else runner[path] for path in runner}


def add_runtime(files: Files, figures: Runtime) -> dict[str, Any]:
    """Add the worker and its archives, and return the settings that static/features/cells/python.ts reads."""
    # A reader of the chapters has these already, and they hold the largest of numpy's compiled modules.
    lenders = [figures.payloads[name] for name in ("packages", "numpy", *LATE)]
    archives = [*lenders, figures.library["packages"], files.archive("cells-sims", _sources())]
    worker = toolchain.bundle(STATIC / "features" / "cells" / "worker.ts")
    return {
        "worker": files.asset("cells-worker.js", worker.encode()),
        "runtime": [
            figures.payloads["engine"],
            figures.payloads["wasm"],
            figures.library["stdlib"],
            *archives,
        ],
    }
