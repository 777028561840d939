"""A control that is painted on a grid. Its value is text such as 010-011: rows from the top, with 1 where painted."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import param

if TYPE_CHECKING:
    from valuelab_sims.arrays import Bools

MOST_CELLS = 900  # which keeps a link under the 2,000 characters that mail and course platforms take


def painted(value: str) -> Bools:
    """A painted control's value as an array (rows, columns)."""
    return np.array([list(row) for row in value.split("-")]) == "1"


def written(cells: Any) -> str:
    """An array (rows, columns) as a painted control's value."""
    return "-".join("".join("01"[bool(cell)] for cell in row) for row in cells)


class Painted(param.String):  # type: ignore[type-arg]
    """`default` and `locked` are arrays of booleans (rows, columns). A locked cell stays as it is by default."""

    __slots__ = ["locked"]
    locked: str

    def __init__(self, default: Any, *, locked: Any = False, label: str | None = None, doc: str = "") -> None:
        cells = np.asarray(default)
        if cells.dtype != bool or cells.ndim != 2 or not 0 < cells.size <= MOST_CELLS:
            raise ValueError(
                f"Painted takes an array of booleans (rows, columns), of 1 to {MOST_CELLS} cells."
            )
        usual, fixed = written(cells), written(np.broadcast_to(locked, cells.shape))
        pattern = "".join("[01]" if lock == "0" else mark for mark, lock in zip(usual, fixed, strict=True))
        self.locked = fixed
        super().__init__(usual, regex=pattern + r"\Z", label=label, doc=doc)
