"""Dividing the packed modules, so that Python starts on the few while the rest are arriving."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

Members = dict[str, bytes]


def _is_a_model(path: str) -> bool:
    ours = path.startswith(("valuelab_sims/", "valuelab/figures/"))
    return ours and not path.startswith("valuelab/figures/__init__.py")


def core(packed: Mapping[str, bytes]) -> dict[str, Members]:
    """What every figure needs: numpy, and apart from it param and the kit."""
    shared = {path: contents for path, contents in packed.items() if not _is_a_model(path)}
    numpy = {path: contents for path, contents in shared.items() if path.startswith("numpy")}
    return {"packages": {path: shared[path] for path in shared if path not in numpy}, "numpy": numpy}


def model(packed: Mapping[str, bytes], sources: Iterable[str]) -> Members:
    """The bytecode of a figure's own modules."""
    return {f"{path}c": packed[f"{path}c"] for path in sources}
