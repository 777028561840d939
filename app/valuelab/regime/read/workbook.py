"""The rows of one sheet of an xlsx workbook."""

from __future__ import annotations

import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import islice
from typing import Any

from openpyxl import load_workbook
from openpyxl.utils.cell import column_index_from_string

from valuelab.regime.errors import DataError, SheetNeeded
from valuelab.regime.read.layout import SAMPLE, Row, Source
from valuelab.regime.read.parse_column import fold, number, quoted, some

LAST_ROW = 1_048_576  # of any Excel sheet
# openpyxl's streaming reader gives both of these as blanks, which would pass for missing values.
_UNCALCULATED = re.compile(rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f[^>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
_FORMULA = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]*><f(?:[^>]*/>|[^>]*>[^<]*</f>)<v>([^<]*)</v>')
_MERGED = re.compile(rb'<mergeCell ref="([A-Z]+)(\d+):[A-Z]+(\d+)"')


@contextmanager
def _opening() -> Iterator[None]:
    try:
        yield
    except (DataError, MemoryError):
        raise
    except Exception as error:  # a damaged archive fails in zipfile, zlib, the XML parser or openpyxl
        raise DataError(
            "The file is damaged, or is not an xlsx workbook. Open it and save it again as xlsx or CSV."
        ) from error


def workbook_source(contents: bytes, wanted: str | None, most_bytes: int) -> Source:
    with _opening(), warnings.catch_warnings(action="ignore"):  # of styles and extensions that go unread
        archive = zipfile.ZipFile(io.BytesIO(contents))
        # zipfile reads no further than the size that each part declares.
        if (size := sum(part.file_size for part in archive.infolist())) > most_bytes:
            raise DataError(
                f"The workbook unpacks to {size / 1e6:,.0f} MB, and the limit is {most_bytes / 1e6:,.0f} MB. "
                "Save the one sheet as CSV, which is smaller."
            )
        book = load_workbook(io.BytesIO(contents), read_only=True, data_only=True, keep_links=False)
        sheets: dict[str, Any] = {sheet.title: sheet for sheet in book.worksheets}
        lengths = {title: sheet.max_row or 0 for title, sheet in sheets.items()}
        starts = {title: list(islice(_rows(sheet, {}), SAMPLE)) for title, sheet in sheets.items()}
        filled = [title for title in sheets if starts[title]]
        shown = [title for title in filled if sheets[title].sheet_state == "visible"] or filled
        title = _named(wanted, list(sheets)) if wanted else _likeliest({key: starts[key] for key in shown})
        xml = archive.read(sheets[title]._worksheet_path)
        pending = re.search(rb'fullCalcOnLoad="(?:1|true)"', archive.read("xl/workbook.xml")) is not None
    if b"</f>" in xml and (formula := _UNCALCULATED.search(xml)):
        raise DataError(
            f"Cell {formula[1].decode()} of sheet {quoted(title)} holds a formula with no saved result. "
            "Open the workbook in a spreadsheet program and save it again."
        )
    merged = defaultdict(list)
    for letters, top, bottom in _MERGED.findall(xml):
        merged[int(top)].append((column_index_from_string(letters.decode()) - 1, int(bottom)))
    others = [quoted(other) for other in filled if other != title]
    notes = [f"Read sheet {quoted(title)}, and not {some(others)}."] if others else []
    zeros = _placeholder_zeros(xml, pending) if b"</f>" in xml else {}
    return Source(_rows(sheets[title], merged), "row", lengths[title], "", notes, filled, title, zeros)


def _placeholder_zeros(xml: bytes, pending: bool) -> dict[int, list[int]]:
    """By column, the rows of formulas that seem never to have been calculated: XlsxWriter saves 0 for each.

    `pending` says that the workbook asks to be calculated when opened. Not every program keeps that request,
    so a sheet on which all of several formulas hold 0 counts too.
    """
    rows, calculated = defaultdict(list), set()
    for letters, row, value in (found.groups() for found in _FORMULA.finditer(xml)):
        if value == b"0":
            rows[letters].append(int(row))
        else:
            calculated.add(letters)
    if not pending and (calculated or sum(map(len, rows.values())) < 2):
        return {}
    return {column_index_from_string(at.decode()) - 1: rows[at] for at in rows.keys() - calculated}


def _named(wanted: str, titles: list[str]) -> str:
    for title in sorted(titles, key=lambda title: title != wanted):
        if fold(title) == fold(wanted):
            return title
    raise SheetNeeded(
        f"There is no sheet {quoted(wanted)}. The sheets are {some(map(quoted, titles), 20)}.", titles
    )


def _likeliest(starts: dict[str, list[Row]]) -> str:
    """The only sheet that could be the table: notes and codebooks have few rows with numbers in."""

    def tabular(rows: list[Row]) -> bool:
        wide = [cells for _, cells in rows if sum(map(bool, cells)) > 1]
        return sum(any(number(cell) is not None for cell in cells) for cells in wide) >= max(2, len(wide) / 2)

    if not starts:
        raise DataError("The workbook is empty.")
    titles = [title for title, rows in starts.items() if tabular(rows)] or list(starts)
    if len(titles) > 1:
        raise SheetNeeded(
            f"Several sheets could be the table: {some(map(quoted, titles), 20)}. Say which sheet to read.",
            titles,
        )
    return titles[0]


def _rows(sheet: Any, merged: dict[int, list[tuple[int, int]]]) -> Iterator[Row]:
    """`merged` gives, by top row, the column and bottom row of merged cells, whose value holds for each row."""
    sheet.reset_dimensions()  # some programs declare too few rows
    held: dict[int, tuple[str, int]] = {}
    with _opening():
        for line, values in enumerate(islice(sheet.iter_rows(values_only=True), LAST_ROW), 1):
            cells = ["" if value is None else cell_text(value) for value in values]
            if merged:
                held = {column: span for column, span in held.items() if span[1] >= line}
                held |= {at: (cells[at], bottom) for at, bottom in merged.get(line, ()) if at < len(cells)}
                for column, (text, _) in held.items():
                    cells += [""] * (column + 1 - len(cells))
                    cells[column] = text
            if "".join(cells).strip():
                while not cells[-1]:
                    cells.pop()
                yield line, cells


def cell_text(value: object) -> str:
    if isinstance(value, float):
        text = repr(value).removesuffix(".0")
        return text + "0" if text[-4:-3] == "." else text  # 1.2340 can't be taken for thousands
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return str(value).upper() if isinstance(value, bool) else str(value).replace("_x000D_", "")
