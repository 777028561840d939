"""Finds the modules that the figures use by running them, and packs those as bytecode."""

from __future__ import annotations

import json
import sys
import warnings
from importlib import invalidate_caches
from itertools import islice
from pathlib import Path
from typing import Any

from valuelab import registry
from valuelab.runtime.packing.bytecode import (
    PACKAGES,
    STDLIB,
    announce,
    loaded_files,
    pack_files,
    put_off_lapack,
)
from valuelab.runtime.worker import service

SLICES_PER_STATE = 2  # enough to take a long run's path through the code, without waiting for its end


class _Watched:
    """Stands in for a module, and notes whether it is used."""

    def __init__(self, module: Any) -> None:
        self.module, self.used = module, False

    def __getattr__(self, name: str) -> Any:
        self.used = True
        return getattr(self.module, name)


class _CoreOnly:
    """An import hook that refuses the parts of numpy that `import numpy` doesn't bring."""

    def find_spec(self, name: str, *_: Any) -> None:
        if name.startswith("numpy."):
            raise ModuleNotFoundError(name, name=name)


def _exercise(figure_id: str) -> str:
    """Take a figure through its presets and extremes, and return its default frame."""
    announce(figure_id, {})
    model = registry.model_of(figure_id).fitted(service.recordings)
    for state in [*map(model.preset, model.presets), *model.extremes(model.defaults())]:
        announce(figure_id, state)
        for _ in islice(service.frames(figure_id, json.dumps(state)), SLICES_PER_STATE):
            pass
    announce(figure_id, model.defaults())
    return service.encode(model(service.recordings).frame())


def main(out: str, given: str) -> None:
    """`given` lists the figures' ids."""
    with warnings.catch_warnings(record=True) as shown:  # printing a warning imports modules of its own
        warnings.warn("", stacklevel=1)
        warnings.formatwarning(shown[0].message, UserWarning, __file__, 1)

    linalg: Any = sys.modules["numpy.linalg._linalg"]
    lapack = linalg._umath_linalg = _Watched(linalg._umath_linalg)
    hook: Any = _CoreOnly()
    frames, needs = {}, {each: list[str]() for each in json.loads(given)}

    def run(figure_id: str) -> None:
        lapack.used = False
        frames[figure_id] = _exercise(figure_id)
        needs[figure_id] += ["linalg"] * lapack.used

    sys.meta_path.insert(0, hook)
    for figure_id in needs:
        try:
            run(figure_id)
        except ImportError:
            needs[figure_id] += ["linalg"] * lapack.used + ["extras"]
    core = loaded_files()
    sys.meta_path.remove(hook)
    invalidate_caches()
    for figure_id in sorted(needs.keys() - frames.keys()):
        run(figure_id)

    # All of the figures' own modules go, since a function that no run called may import one.
    own = (
        path for name in ("valuelab/figures", "valuelab_sims") for path in Path(PACKAGES, name).rglob("*.py")
    )
    used = loaded_files() | set(map(str, own))
    extras = {file for file in used - core if file.startswith(f"{PACKAGES}/numpy/")}
    late = put_off_lapack(used)
    pack_files(Path(out, "stdlib.zip"), used, STDLIB)
    pack_files(Path(out, "packages.zip"), used - extras, PACKAGES)
    pack_files(Path(out, "linalg.zip"), late, PACKAGES)
    pack_files(Path(out, "extras.zip"), extras, PACKAGES)
    Path(out, "figures.json").write_text(
        json.dumps({"frames": frames, "needs": {k: sorted(set(v)) for k, v in needs.items()}})
    )
