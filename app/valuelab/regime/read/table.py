"""A file or a mapping of columns, brought to one tidy form."""

from __future__ import annotations

import sys
from collections.abc import Generator, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from valuelab.regime.errors import DataError
from valuelab.regime.read.ditto import fill_identifiers
from valuelab.regime.read.layout import Source, read_grid
from valuelab.regime.read.other_formats import refuse_other_formats
from valuelab.regime.read.parse_column import (
    BREAK,
    Column,
    decimal_marks,
    fold,
    number,
    quoted,
    read_column,
    some,
    tidy,
)
from valuelab.regime.steps import finish

IN_BROWSER = sys.platform == "emscripten"
BROWSER_FILE_BYTES = 100_000_000
MAX_FILE_BYTES = BROWSER_FILE_BYTES if IN_BROWSER else 500_000_000
MAX_UNPACKED_BYTES = 200_000_000 if IN_BROWSER else 1_000_000_000

_UNCALCULATED = (
    "this formula and every other in the column holds 0, as if the workbook had never been calculated. "
    "Open it in a spreadsheet program, recalculate and save it; if they really are 0, paste them as values"
)
TRUTHS = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0, "": np.nan}


class Table(Mapping[str, NDArray[Any]]):
    """Columns by name: float with NaN for missing where a column is numeric, else str with "" for missing.

    `lines` is each row's line or row number in the file, and `notes` says what was skipped or tidied.
    `sheets` lists a workbook's sheets that aren't empty, and `sheet` is the one read.
    """

    def __init__(
        self,
        columns: dict[str, NDArray[Any]],
        lines: NDArray[np.int64],
        notes: Sequence[str] = (),
        unit: str = "row",
    ) -> None:
        self._columns, self.lines, self.notes, self.unit = columns, lines, list(notes), unit
        self.doubts: dict[str, str] = {}
        self.sheets: list[str] = []
        self.sheet: str | None = None

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self._columns[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)

    def find(self, name: str) -> str | None:
        """The one column that a name means, whatever its letter case and spacing."""
        if name in self._columns:
            return name
        matches = [column for column in self if fold(column) == fold(name)]
        return matches[0] if len(matches) == 1 else None

    def where(self, row: int) -> str:
        """Such as "line 12", for messages."""
        return f"{self.unit} {self.lines[row]}"

    def doubt(self, name: str) -> str | None:
        """The message to refuse with, if a column that can't be trusted is used. Unused, it does no harm.

        Such a column is numbers but for a few cells ("<5"), has ambiguous numbers (1,234), or shares its name.
        """
        return self.doubts.get(name)

    def numbers(self, name: str) -> NDArray[np.float64]:
        """A column that has to be numeric. True and yes count as 1, false and no as 0."""
        if doubt := self.doubt(name):
            raise DataError(doubt)
        column = self[name]
        if column.dtype.kind == "f":
            return column
        levels, codes = np.unique(column, return_inverse=True)
        if all(fold(level) in TRUTHS for level in levels):
            return np.array([TRUTHS[fold(level)] for level in levels])[codes]
        row = next((row for row, cell in enumerate(column) if cell and number(cell) is None), 0)
        raise DataError(
            f"Column {quoted(name)} must hold numbers, but {self.where(row)} has {quoted(column[row])}."
        )


def check_size(size: int, name: str) -> None:
    """Refuse a file that is too large, which a caller can do before loading it."""
    if size > MAX_FILE_BYTES:
        raise DataError(
            f"{name} is {size / 1e6:,.0f} MB, and the limit is {MAX_FILE_BYTES / 1e6:,.0f} MB. "
            "Remove the columns that the analysis doesn't use."
        )


def read_table(contents: bytes, name: str, sheet: str | None = None) -> Table:
    """Read CSV, TSV or xlsx. With several sheets of data and no `sheet`, raises `errors.SheetNeeded`."""
    return finish(reading(contents, name, sheet))


def reading(
    contents: bytes, name: str, sheet: str | None = None
) -> Generator[tuple[float, str], None, Table]:
    """`read_table` in short steps, each yielding the share done and what is being done."""
    source = _source(contents, name, sheet)
    gathering = read_grid(source)
    while True:
        try:
            yield 0.7 * next(gathering), "Reading the rows"
        except StopIteration as finished:
            grid = finished.value
            break
    marks = set().union(*map(decimal_marks, grid.columns))
    columns = []
    for at, heading in enumerate(grid.names):
        yield 0.7 + 0.3 * at / len(grid.names), "Reading the columns"
        columns.append(read_column(heading, grid.columns.pop(0), marks, source.separator))
    table = Table({}, np.array(grid.lines, dtype=np.int64), source.notes, source.unit)
    table.sheets, table.sheet = source.sheets, source.sheet
    for at, rows in source.uncalculated.items():
        if at < len(columns) and (zeros := np.isin(table.lines, rows)).any():
            columns[at].doubt = int(zeros.argmax()), _UNCALCULATED
    return _filled(table, grid.names, columns)


def _source(contents: bytes, name: str, sheet: str | None) -> Source:
    """The contents say what kind of file it is, since exports often carry the wrong extension."""
    check_size(len(contents), name)
    refuse_other_formats(contents, name)
    # Imported here so that each kind of file loads only its own library.
    if contents.startswith(b"PK\x03\x04"):
        from valuelab.regime.read.workbook import workbook_source

        return workbook_source(contents, sheet, MAX_UNPACKED_BYTES)
    from valuelab.regime.read.delimited import delimited_source

    return delimited_source(contents)


def columns_of(mapping: Any) -> Table:
    """A dict or DataFrame as a Table, its rows counted from 1. A Table is returned as it is."""
    if isinstance(mapping, Table):
        return mapping
    if not hasattr(mapping, "items"):
        raise DataError("The data must be a mapping from names to columns, such as a dict or a DataFrame.")
    names, columns = [], []
    for key, values in mapping.items():
        names.append(tidy(str(key)))
        columns.append(_given_column(names[-1], values))
        if (length := len(columns[-1].values)) != len(columns[0].values):
            raise DataError(
                f"Column {quoted(names[-1])} has {length:,} rows, "
                f"and {quoted(names[0])} has {len(columns[0].values):,}."
            )
    if not columns or not len(columns[0].values):
        raise DataError("The table has no rows.")
    return _filled(Table({}, np.arange(1, len(columns[0].values) + 1, dtype=np.int64)), names, columns)


def _given_column(name: str, values: Any) -> Column:
    array = np.asarray(values) if hasattr(values, "dtype") else np.asarray(values, dtype=object)
    if array.ndim != 1:
        raise DataError(f"Column {quoted(name)} must be a sequence with one value for each row.")
    masked = np.ma.getmaskarray(values) if np.ma.isMaskedArray(values) else np.zeros(len(array), bool)
    if not len(array) or (array.dtype.kind in "fiu" and not (np.abs(array) >= 1e15).any()):
        return Column(np.where(masked, np.nan, array.astype(float)))
    given = array.astype(str) if array.dtype.kind in "MmS" else array
    cells = (
        ""
        if hidden or cell is None or (isinstance(cell, float) and cell != cell)
        else str(cell).replace(BREAK, "")
        for cell, hidden in zip(given.tolist(), masked.tolist(), strict=True)
    )
    joined = BREAK.join(cells)
    return read_column(name, joined, decimal_marks(joined))


def _filled(table: Table, names: list[str], columns: list[Column]) -> Table:
    """Put each column in the table under a name of its own."""
    places: dict[str, int] = {}
    noted: dict[str, list[str]] = {}
    for place, (given, column) in enumerate(zip(names, columns, strict=True), 1):
        values, numeric = column.values, column.values.dtype.kind == "f"
        if not given and numeric and np.isnan(values).all():
            continue
        name = given or f"column {place}"
        if name in table:
            twin = table[name]
            if twin.dtype == values.dtype and np.array_equal(twin, values, equal_nan=numeric):
                table.notes.append(f"Column {place} repeats {quoted(name)}, and was skipped.")
                continue
            table.doubts[name] = (
                f"Columns {places[name]} and {place} are both called {quoted(name)}, and differ. Rename one."
            )
            while name in table or name in names:
                name += f" (column {place})"
            table.notes.append(f"The second {quoted(given)} is called {quoted(name)} here.")
        table._columns[name], places[name] = values, place
        for note in column.notes:
            noted.setdefault(note, []).append(quoted(name))
        if column.doubt:
            row, why = column.doubt
            table.doubts[name] = f"Column {quoted(name)}, {table.where(row)}: {why}."
    for name, filled in fill_identifiers(table._columns).items():
        table._columns[name] = filled
        noted.setdefault("each blank was read as the identifier above it", []).append(quoted(name))
    table.notes += [
        f"In column{'s' * (len(where) > 1)} {some(where, 12)}, {note}." for note, where in noted.items()
    ]
    return table
