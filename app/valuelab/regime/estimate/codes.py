"""A table's columns as the specification reads them, with its codes for a blank made blank."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from valuelab.regime.errors import DataError, Fix
from valuelab.regime.read.missing_codes import blanked, suspects
from valuelab.regime.read.parse_column import fold, number, quoted, some
from valuelab.regime.read.table import Table, columns_of
from valuelab_sims.arrays import Floats

Codes = list[str | float]


class MissingCodes:
    """`listed` is the specification's "missing": one list for every column, a list for some, or nothing."""

    def __init__(self, table: Table, listed: Codes | dict[str, Codes] | None) -> None:
        self.table, self.listed, self._read = table, listed, dict[str, Table]()
        if not isinstance(listed, list):
            self.listed = {table.find(name) or name: codes for name, codes in (listed or {}).items()}

    def codes(self, heading: str) -> Codes | None:
        """None if the specification doesn't say."""
        return self.listed.get(heading) if isinstance(self.listed, dict) else self.listed

    def holding(self, heading: str) -> Table:
        """A table that holds the column, less its codes."""
        if heading not in self._read:
            self._read[heading] = self._without_codes(heading)
        return self._read[heading]

    def _without_codes(self, heading: str) -> Table:
        given, codes = self.table[heading], self.codes(heading) or []
        if not codes:
            return self.table
        cells = blanked(given, [value for code in codes if (value := number(str(code))) is not None])
        numeric, words = cells.dtype.kind == "f", {fold(str(code)) for code in codes}
        if not numeric:
            cells = np.where(np.isin(cells, [c for c in set(cells.tolist()) if fold(c) in words]), "", cells)
        if np.array_equal(cells, given, equal_nan=numeric):
            return self.table
        table = columns_of({heading: cells})  # without its codes, text may turn out to be numbers
        table.lines, table.unit = self.table.lines, self.table.unit
        if numeric:
            table.doubts = self.table.doubts
        return table

    def _suspects(self, heading: str, beside: Floats | None) -> list[float]:
        column = self.table[heading]
        if beside is None or column.dtype.kind != "f":
            return suspects(column)
        return [code for code in suspects(np.r_[column, beside]) if code in column and code not in beside]

    def check(self, beside: Mapping[str, Floats] | None = None) -> None:
        """Refuse, and name, whatever may be a code in the columns read so far. `beside` holds real values."""
        found = {
            heading: [int(code) if code == int(code) else code for code in codes]
            for heading in self._read
            if self.codes(heading) is None and (codes := self._suspects(heading, (beside or {}).get(heading)))
        }
        if not found:
            return
        assert isinstance(self.listed, dict)
        named = some((f"{' and '.join(map(str, codes))} in {quoted(h)}" for h, codes in found.items()), 12)
        raise DataError(
            f"Some values stand apart from the rest of their column: {named}. Say whether they are codes for "
            "a missing value, or real values.",
            ("missing",),
            [
                Fix("They mean missing", ("missing",), self.listed | found),
                Fix("They are real values", ("missing",), self.listed | {heading: [] for heading in found}),
            ],
        )
