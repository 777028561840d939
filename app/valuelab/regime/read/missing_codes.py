"""Numbers such as -99 and 999, which may be values or may stand for a blank. Only the analyst knows which."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from valuelab.regime.read.parse_column import number

_NINES = [10.0**digits - 1 for digits in range(2, 10)]
_LARGE = [
    *(nines - less for nines in _NINES for less in (0, 1, 2)),  # 99, 98, 97, 999, 998, ...
    *(nines // 9 * digit for nines in _NINES for digit in (7, 8)),  # 77, 88, 777, ...
    *(99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99, 666, 6666),
]
CODES = frozenset([*_LARGE, *(-code for code in _LARGE), 9, *range(-9, 0), -66])
APART = 4  # a gap this many times the usual one between a column's outermost values sets a code apart
HEAP = 5  # so does being this many times as common as any of the values around it


def suspects(column: NDArray[Any]) -> list[float]:
    """The usual codes for a blank that stand apart from a column's other values, in order of size."""
    if column.dtype.kind != "f":
        found = {number(level) for level in _few_levels(column)} - {None}
        return sorted(code for code in found if code is not None and abs(code) >= 9) if found <= CODES else []
    values, counts = np.unique(column[~np.isnan(column)], return_counts=True)
    low, high = _outlying(values, counts), _outlying(values[::-1], counts[::-1])
    return sorted({*low, *high, *_heaped(values, counts)})


def blanked(column: NDArray[Any], codes: Sequence[float]) -> NDArray[Any]:
    """A copy of the column, blank wherever it held one of the codes."""
    if column.dtype.kind == "f":
        return np.where(np.isin(column, codes), np.nan, column)
    return np.where(
        np.isin(column, [cell for cell in set(column.tolist()) if number(cell) in codes]), "", column
    )


def _few_levels(column: NDArray[Any]) -> set[str]:
    levels = set(column.tolist())
    return levels if len(levels) <= 1000 else set()  # more are names or remarks, and no category


def _outlying(values: NDArray[np.float64], counts: NDArray[np.intp]) -> list[float]:
    """The codes at one end of a column's distinct values, which are given from that end inwards."""
    run = next(
        (at for at, value in enumerate(values[: len(CODES)].tolist()) if value not in CODES), len(values)
    )
    for split in range(min(run, len(values) - 2), 0, -1):
        code, inner = values[split - 1], values[split:]
        steps = np.sort(np.abs(np.diff(inner[:6])))
        gap = abs(code - inner[0])
        plain = inner[~np.isin(inner, list(CODES))]
        # A small negative number is an ordinary one if others lie below it.
        if gap < APART * steps[(len(steps) - 1) // 2] or not len(plain) or max(inner[0], -10) < code < 0:
            continue
        span = np.ptp(plain if len(plain) > 1 else inner)
        # One extreme value may be a real one, unless it is far out or the only negative.
        far = gap >= (span if abs(code) < 10 else span / 2)
        if counts[:split].sum() > 1 or far or code < 0 <= inner.min():
            return [float(value) for value in values[:split]]
    return []


def _heaped(values: NDArray[np.float64], counts: NDArray[np.intp]) -> list[float]:
    """Nines that are far commoner than their neighbours, as 999 can be among costs that run into thousands."""
    heaped = []
    for at in np.flatnonzero(np.isin(np.abs(values), _NINES)).tolist():
        around = np.r_[counts[max(at - 10, 0) : at], counts[at + 1 : at + 11]]
        if len(around) >= 10 and counts[at] >= HEAP * around.max():
            heaped.append(float(values[at]))
    return heaped
