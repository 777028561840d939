"""The rows of a CSV or TSV file."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator

import chardet

from valuelab.regime.errors import DataError
from valuelab.regime.read.layout import Row, Source

SEPARATORS = "\t;|,"  # of two that fit equally, the earlier: a comma may be a decimal mark
UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
# What spreadsheets write on Windows. Korean is cp949 less its rare syllables, among which are "µg" and "°C".
CODE_PAGES = ["cp1252", "cp1251", "cp1250", "cp932", "euc_kr", "gb18030"]


def delimited_source(contents: bytes) -> Source:
    # Plain ASCII rows say nothing of the encoding, and a table has so many that they would drown the rest.
    telling = b"".join(line for line in io.BytesIO(contents) if not line.isascii() or b"\0" in line)
    encoding = chardet.detect(
        telling,
        max_bytes=len(telling) + 1,
        include_encodings=UNICODE + CODE_PAGES,
        compat_names=False,
        no_match_encoding=None,
    )["encoding"]
    if not encoding:
        raise DataError('The file is not text in a known encoding. Save it as "CSV UTF-8" or as xlsx.')
    text, notes = contents.decode(encoding, "replace").replace("\0", "").rstrip("\x1a"), []
    if encoding in CODE_PAGES:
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
