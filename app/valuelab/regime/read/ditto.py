"""Long tables that give a patient's identifier once, and leave it blank on that patient's later rows."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from valuelab.regime.read.parse_column import is_identifier, known

LEAST_BLANKS = 3  # fewer could fall on the later stages by chance


def fill_identifiers(columns: Mapping[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
    """Each identifier that was written that way, with its blanks filled from above."""
    filled = {}
    for place, (name, cells) in enumerate(columns.items()):
        if not (is_identifier(name) or (place == 0 and cells.dtype.kind != "f")):
            continue
        given = known(cells)
        if given[0] and (~given).sum() >= LEAST_BLANKS and len(np.unique(cells[given])) == given.sum() > 1:
            patient = np.cumsum(given) - 1
            if any(_restarts(other, given, patient) for other in columns.values()):
                filled[name] = cells[given][patient]
    return filled


def _restarts(stages: NDArray[Any], given: NDArray[np.bool_], patient: NDArray[Any]) -> bool:
    """Whether a column has its first value where the identifier is given, and never repeats for a patient."""
    first = stages == stages[0]
    if not known(stages).all() or first[~given].any() or first[given].mean() < 0.9:
        return False
    levels, codes = np.unique(stages, return_inverse=True)
    return len(np.unique(patient * len(levels) + codes)) == len(stages)
