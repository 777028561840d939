"""The most that a link can ask of each figure, from Python: its time, its longest slice and its memos' memory."""

from __future__ import annotations

import gc
import sys
import tracemalloc
from collections.abc import Mapping
from itertools import pairwise
from time import perf_counter
from typing import Any

from benchmarks import states
from benchmarks.harness import print_row
from valuelab import registry
from valuelab.kit import Stepped
from valuelab.kit.model.controls import Value


def _memos() -> set[Any]:
    modules = [module for name, module in sys.modules.items() if name.startswith("valuelab.figures.")]
    found = {value for module in modules for value in vars(module).values() if hasattr(value, "cache_info")}
    return found | {model.runs() for model in Stepped.__subclasses__()}


def _forget() -> None:
    for memo in _memos():
        memo.cache_clear()
    gc.collect()


def _slice_seconds(figure_id: str, state: Mapping[str, Value]) -> list[float]:
    _forget()
    times = [perf_counter(), *(perf_counter() for _ in states.slices(figure_id, state))]
    return [end - start for start, end in pairwise(times)]


def _megabytes_when_full(figure_id: str, state: Mapping[str, Value]) -> float:
    """What the memos would hold if each were full of states like this one."""
    _forget()
    tracemalloc.start()
    for _ in states.slices(figure_id, state):
        pass
    total = 0.0
    for memo in sorted(_memos(), key=lambda each: each.cache_info().maxsize or 0):
        if (info := memo.cache_info()).currsize:
            gc.collect()
            before, _ = tracemalloc.get_traced_memory()
            memo.cache_clear()
            gc.collect()
            total += (
                (before - tracemalloc.get_traced_memory()[0])
                * (info.maxsize or info.currsize)
                / info.currsize
            )
    tracemalloc.stop()
    return total / 1e6


def main() -> None:
    print_row("Figure", "Farthest corner, s", "Longest slice, ms", "Full memos, MB", heading=True)
    for figure_id in registry.folders():
        timed = [(_slice_seconds(figure_id, state), state) for state in states.corners(figure_id)]
        seconds, state = max(timed, key=lambda each: sum(each[0]))
        longest = max(max(each) for each, _ in timed)
        kept = _megabytes_when_full(figure_id, state)
        print_row(f"`{figure_id}`", f"{sum(seconds):.2f}", f"{1000 * longest:.0f}", f"{kept:.1f}")
