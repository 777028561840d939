"""The rows of a CSV or TSV file."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator

from charset_normalizer import CharsetMatch, from_bytes

from valuelab.regime.errors import DataError
from valuelab.regime.read.layout import Row, Source

SEPARATORS = "\t;|,"  # of two that fit equally, the earlier: a comma may be a decimal mark
# What spreadsheets write, commonest first. A table has so few words that several often fit equally well.
ENCODINGS = [
    "utf_8",
    "ascii",
    "utf_16",
    "utf_16_le",
    "cp1252",
    "cp1251",
    "cp1250",
    "cp932",
    "cp949",
    "gb18030",
]


def _rank(match: CharsetMatch) -> tuple[bool, float, int]:
    place = min(map(ENCODINGS.index, match.could_be_from_charset))
    return place > 1, match.chaos, place  # bytes are never valid UTF-8 by chance


def delimited_source(contents: bytes) -> Source:
    matches = from_bytes(contents, cp_isolation=ENCODINGS, preemptive_behaviour=False, threshold=0.9)
    if not matches:
        raise DataError('The file is not text in a known encoding. Save it as "CSV UTF-8" or as xlsx.')
    match = min(matches, key=_rank)
    text, notes = str(match).replace("\0", "").rstrip("\x1a"), []
    if not (encoding := ENCODINGS[_rank(match)[-1]]).startswith(("utf", "ascii")):
        notes.append(f'The file was read as {encoding}. If any letters look wrong, save it as "CSV UTF-8".')
    separator = _separator(text[:100_000])
    length = max(text.count("\n"), text.count("\r")) + 1
    return Source(_rows(text, separator), "line", length, separator, notes)


def _lines(text: str) -> Iterator[str]:
    """Lines with their ends, a block at a time, because StringIO takes four bytes a character."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + 1_000_000) + 1 or len(text)
        yield from io.StringIO(text[start:end], newline="")
        start = end


def _separator(sample: str) -> str:
    """The separator that Excel's first line declares, or else the one that gives most rows one width."""
    if declared := re.match(r'"?sep=([^\w\r\n"])', sample):
        return declared[1]

    def agreement(separator: str) -> float:
        widths = Counter(map(len, csv.reader(_lines(sample), delimiter=separator, skipinitialspace=True)))
        agreeing = max((count for width, count in widths.items() if width > 1), default=0)
        return agreeing + 0.5 * (separator == "," and not agreeing)

    return max(SEPARATORS, key=agreement)


def _rows(text: str, separator: str) -> Iterator[Row]:
    reader = csv.reader(_lines(text), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if reader.line_num > line and _swallowed_rows(cells, separator):
                raise csv.Error
            if "".join(cells).strip():
                yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise DataError(
            f'Line {line} opens a quotation mark (") that runs on over the rows below, or has a cell of '
            f"more than {csv.field_size_limit():,} characters. Close or remove the mark."
        ) from None


def _swallowed_rows(cells: list[str], separator: str) -> bool:
    """Whether a cell of several lines holds what look like whole rows of the table."""
    later = [line for cell in cells for line in cell.splitlines()[1:]]
    return bool(later) and all(line.count(separator) >= max(len(cells) - 1, 1) for line in later if line)
