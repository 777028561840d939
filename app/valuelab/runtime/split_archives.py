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


def standard(packed: Mapping[str, bytes]) -> dict[str, Members]:
    """The standard library, and apart from it what only reads zips, as a figure with a trace does."""
    late = {path: contents for path, contents in packed.items() if path.startswith(("zipfile/", "shutil."))}
    return {"stdlib": {path: packed[path] for path in packed if path not in late}, "zipfile": late}


def model(packed: Mapping[str, bytes], sources: Iterable[str]) -> Members:
    """The bytecode of a figure's own modules."""
    return {f"{path}c": packed[f"{path}c"] for path in sources}
