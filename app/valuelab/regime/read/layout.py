"""Where the table lies among a file's rows: under titles and units, above totals and footnotes."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import TypeAlias

from valuelab.regime.errors import DataError
from valuelab.regime.read.parse_column import BREAK, fold, is_missing, number, quoted, some, tidy

Row: TypeAlias = tuple[int, list[str]]  # its number in the file, and its cells; never wholly blank

MAX_ROWS = 5_000_000
MAX_COLUMNS = 2_000
SAMPLE = 200  # rows in which the header is looked for
FOOT = 20  # rows in which totals and footnotes are
_SUMMARY = re.compile(
    r"(?:grand |sub)?totals?|sum|summe|gesamt|totale|totaal|mean|average|median|sd|std|count|min|max|合计|合計|итого"
)
_UNITS = re.compile(
    r"[(\[].*|.*[/%°].*|kg|[mµμ]g|[cmnµμ]m|m[lLs]|mmHg|min|sec|years?|yrs?|months?|weeks?|days?|hours?|points|"
    r"units?|[$£€]|EUR|USD|GBP|k?Hz|k?Pa"
)


@dataclass
class Source:
    rows: Iterator[Row]
    unit: str  # what the file's rows are called in messages
    length: int  # roughly how many there are
    separator: str  # "" in a workbook
    notes: list[str]
    sheets: list[str] = field(default_factory=list)
    sheet: str | None = None
    uncalculated: dict[int, list[int]] = field(
        default_factory=dict
    )  # by column, rows whose formulas hold a bare 0


@dataclass
class Grid:
    names: list[str]
    columns: list[str]  # each one's cells, joined by BREAK
    lines: list[int]


def read_grid(source: Source) -> Generator[float, None, Grid]:
    """Gather the table's cells by column, yielding the share done. What is skipped goes in `source.notes`."""
    start = list(islice(source.rows, SAMPLE))
    if not start:
        raise DataError("The file is empty.")
    if (widest := max(len(cells) for _, cells in start)) > MAX_COLUMNS:
        raise DataError(f"The table has {widest:,} columns, and the limit is {MAX_COLUMNS:,}.")
    if widest == 1:
        raise DataError(
            f"The file has only one column, starting {quoted(tidy(start[0][1][0]))}. "
            "Part the columns with commas, semicolons or tabs."
        )
    at, first = _header(start, source.unit)
    header = start[at][1]
    _note_skipped(source, start[:at], "above the header")
    _note_skipped(source, start[at + 1 : first], "between the header and the data")
    if source.separator == "\t" and _has_row_names(header, start[first:]):
        header = ["", *header]
    if not source.separator:  # a sheet's rows have no length of their own
        header = header + [""] * (widest - len(header))

    rows = chain(start[first:], source.rows)
    pieces: list[list[str]] = [[] for _ in header]
    lines: list[int] = []
    repeats: list[Row] = []
    batch, size = list(islice(rows, FOOT)), 20_000 // len(header) + FOOT
    while batch:
        batch += islice(rows, size)
        ahead = list(islice(rows, FOOT))
        if len(ahead) < FOOT:
            batch, ahead = _without_foot(batch + ahead, start, source), []
        repeats += [row for row in batch if row[1] == start[at][1]]
        batch = [row for row in batch if row[1] != start[at][1]]
        lines += [line for line, _ in batch]
        if len(lines) > MAX_ROWS:
            raise DataError(f"The table has more than {MAX_ROWS:,} rows, which is the limit.")
        even = [row[1] if len(row[1]) == len(header) else _evened(row, header, source) for row in batch]
        for piece, cells in zip(pieces, zip(*even, strict=True), strict=False):
            piece.append(BREAK.join(cells))
        yield min(len(lines) / max(source.length, 1), 1)
        batch = ahead
    _note_skipped(source, repeats, "repeating the header")
    if not lines:
        raise DataError(f"There are no rows of data below the header in {source.unit} {start[at][0]}.")
    return Grid(
        [tidy(name).removeprefix("# ") for name in header], [BREAK.join(pieces.pop(0)) for _ in header], lines
    )


def _has_row_names(header: list[str], rows: list[Row]) -> bool:
    """R's write.table starts each row with its name, and gives that column no place in the header."""
    longer = all(len(cells) == len(header) + 1 and cells[-1].strip() for _, cells in rows)
    return longer and len({cells[0] for _, cells in rows}) == len(rows)


def _note_skipped(source: Source, rows: list[Row], why: str) -> None:
    if rows:
        listed = (f"{source.unit} {line} ({quoted(tidy(' '.join(cells)))})" for line, cells in rows)
        source.notes.append(f"Skipped {some(listed, 3)}, {why}.")


def _header(rows: list[Row], unit: str) -> tuple[int, int]:
    """The positions of the header and of the first row of data.

    The lower half of the sample shows which columns hold numbers. The header is the row with most distinct
    names among the first rows that have words in those columns.
    """
    filled = [{at: tidy(cell) for at, cell in enumerate(cells) if not is_missing(cell)} for _, cells in rows]
    wide = [row for row in filled if len(row) > 1] or filled
    body = wide[len(wide) // 2 :][:30]
    used = Counter(at for row in body for at in row)
    numbers = Counter(at for row in body for at, cell in row.items() if number(cell) is not None)
    numeric = {at for at in numbers if 2 * numbers[at] >= used[at]}
    seen = Counter((at, fold(cell)) for row in filled for at, cell in row.items() if at not in numeric)

    def wordy(row: dict[int, str]) -> bool:
        words = [number(row[at]) is None for at in numeric & row.keys()]
        return 2 * sum(words) >= len(words) > 0 or not numeric

    def could_head(row: dict[int, str]) -> bool:
        lead = next(iter(row.values()), "")
        remark = lead.endswith(":") or (lead.startswith("#") and len(row) < len(used))
        return len(row) > 1 and 2 * len(row) > len(used) and wordy(row) and not remark

    def is_data(row: dict[int, str]) -> bool:
        return not numeric or not wordy(row) or any(seen[at, fold(cell)] > 1 for at, cell in row.items())

    best = next((at for at, row in enumerate(filled) if could_head(row)), None)
    full = [at for at, row in enumerate(filled) if len(row) >= max(len(used), 2) and not wordy(row)]
    if best is None or (sum(at < best for at in full) > 2 and rows[best][0] == rows[best - 1][0] + 1):
        best = next((at for at, (_, cells) in enumerate(rows) if sum(map(bool, cells)) > 1), 0)
        if all(number(filled[best].get(at, "0")) is not None for at in numeric):
            raise DataError(
                f"{unit.capitalize()} {rows[best][0]} holds data, and no row above it names the columns. Add a header."
            )
    for at in range(best + 1, len(rows)):
        if len(filled[at]) > 1 and is_data(filled[at]):
            break
        # A row of names may be under group names, or under details of the export and an empty row.
        names, above = ({filled[row][column] for column in filled[row].keys() & used} for row in (at, best))
        terser = sum(map(len, names)) < sum(map(len, above)) and not any(map(_UNITS.fullmatch, names))
        likelier = terser or rows[at][0] > rows[at - 1][0] + 1
        if could_head(filled[at]) and len(names) + likelier > len(above):
            best = at

    if best + 2 >= len(rows) or not numeric:
        return best, best + 1
    below = filled[best + 1]
    units = [cell for at, cell in below.items() if at in numeric]
    # One word, such as "lost", where numbers belong is a patient's row, and not a row of units or labels.
    plain = len(set(units)) > 1 or any(map(_UNITS.fullmatch, units))
    digits = any(number(cell) is not None or re.match(r"[<>]?\d", cell) for cell in units)
    return best, best + 1 + (not below or (plain and not is_data(below) and not digits))


def _without_foot(rows: list[Row], start: list[Row], source: Source) -> list[Row]:
    """Drop closing rows of totals, and remarks that stand alone in a row."""
    leads = Counter(fold(next(filter(str.strip, cells), "")) for cells in dict(start + rows).values())
    end = len(rows)
    while end > max(len(rows) - FOOT, 1):
        filled = [fold(cell) for cell in rows[end - 1][1] if cell.strip()]
        unique = leads[filled[0]] == 1  # or else "total" is one of the column's categories
        total = unique and _SUMMARY.fullmatch(filled[0].rstrip(":"))
        prose = (
            len(filled) == 1
            and number(filled[0]) is None
            and re.search(r"^[#*`]|:|\S \S+ \S| rows", filled[0])
        )
        apart = len(filled) == 1 and unique and rows[end - 1][0] > rows[end - 2][0] + 1
        if not (total or prose or apart):
            break
        end -= 1
    _note_skipped(source, rows[end:], "below the data")
    return rows[:end]


def _evened(row: Row, header: list[str], source: Source) -> list[str]:
    """A row at the header's length, if that takes only adding or removing blanks that can't have shifted it."""
    line, cells = row
    if not source.separator:  # cells further right than any in the sample have no name to be asked for by
        return (cells + [""] * len(header))[: len(header)]
    named = max(at for at, name in enumerate(header) if name.strip()) + 1
    if len(cells) >= named and not "".join(cells[named:]).strip():
        return cells[:named] + [""] * (len(header) - named)
    cure = (
        "Every row needs all its separators, even around blank cells"
        if len(cells) < named
        else "Name every column, and put quotation marks around any value that contains the separator"
    )
    count = "1 cell" if len(cells) == 1 else f"{len(cells)} cells"
    raise DataError(f"Line {line} has {count}, and the header names {named} columns. {cure}.")
