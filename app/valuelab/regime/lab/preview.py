"""A table's first rows, as the page shows them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from valuelab.regime.estimate.patients import label
from valuelab.regime.read.parse_column import known
from valuelab.regime.read.table import Table

PREVIEW_ROWS = 6


def cell_text(cell: float | str) -> str:
    return cell if isinstance(cell, str) else "" if np.isnan(cell) else label(cell)


def first_rows(columns: Mapping[str, NDArray[Any]]) -> list[tuple[str, ...]]:
    return list(zip(*(map(cell_text, c[:PREVIEW_ROWS].tolist()) for c in columns.values()), strict=True))


def shown(rows: int) -> str:
    return f" The first {PREVIEW_ROWS} rows are below." if rows > PREVIEW_ROWS else ""


def preview(table: Table, name: str) -> dict[str, Any]:
    def kind(column: NDArray[Any]) -> str:
        blank = int((~known(column)).sum())
        return ("numbers" if column.dtype.kind == "f" else "text") + (f", {blank:,} blank" if blank else "")

    rows = len(table.lines)
    return {
        "about": f"{name} has {rows:,} row{'s' * (rows != 1)} and {len(table):,} columns.{shown(rows)}",
        "notes": table.notes + list(table.doubts.values()),
        "columns": [(heading, kind(column)) for heading, column in table.items()],
        "rows": first_rows(table),
    }
