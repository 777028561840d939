"""Arrays over a grid, as the series that a grid plot's marks read."""

from __future__ import annotations

from typing import Any

import numpy as np

from valuelab.kit.model.frame import Series, number

DIRECTIONS = ("up", "left", "down", "right")


def cells(values: Any, *, where: Any = True, digits: int | None = None) -> Series:
    """A row for each cell, or for those `where` is true: x is its column, and y its row from the top.

    Values (rows, columns) become `value`, and values (rows, columns, 4) become up, left, down and right.
    With `digits` each is also written out, as `text`, or as up_text and so on. Booleans only pick cells.
    """
    array = np.asarray(values)
    if array.ndim < 2 or array.shape[2:] not in ((), (len(DIRECTIONS),)):
        raise ValueError(f"cells takes an array (rows, columns) or (rows, columns, 4), not {array.shape}.")
    picks = array.dtype == bool and array.ndim == 2
    y, x = np.nonzero(np.broadcast_to(where, array.shape[:2]) & (array if picks else True))
    series: dict[str, Any] = {"x": x, "y": y}
    picked = array[y, x].astype(float)
    columns = dict(zip(DIRECTIONS, picked.T, strict=True)) if array.ndim == 3 else {"value": picked}
    for name, column in () if picks else columns.items():
        series[name] = column
        if digits is not None:
            words = ["" if np.isnan(value) else number(value, digits).text for value in column]
            series["text" if name == "value" else f"{name}_text"] = words
    return series
