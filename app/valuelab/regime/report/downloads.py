"""The recommendations, as a file for spreadsheets."""

from __future__ import annotations

import csv
import io
from collections.abc import Mapping
from typing import Any

import numpy as np

from valuelab.regime.estimate.result import Result
from valuelab.spreadsheet import as_text


def recommendations_csv(result: Result) -> bytes:
    return table_csv(result.recommendations)


def table_csv(table: Mapping[str, np.ndarray[Any, Any]]) -> bytes:
    """A row for each patient, in UTF-8 with the byte-order mark by which Excel knows it."""
    columns = []
    for heading, values in table.items():
        cells = [heading, *map(str, values.tolist())]
        safe = {cell: as_text(cell) for cell in set(cells)}
        columns.append(map(safe.__getitem__, cells))
    text = io.StringIO()
    csv.writer(text).writerows(zip(*columns, strict=True))
    return text.getvalue().encode("utf-8-sig")
