"""One column's cells, as people write them, turned into numbers or categories."""

from __future__ import annotations

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

BREAK = "\0"  # a column is held as one string, its cells parted by this: a fifth of the memory of a list

MISSING = {"", "na", "n/a", "n.a", "nan", "<na>", "nat", "null", "\\n", "missing", "?", "#n/a", "#nv"}
MISSING |= {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
DASHES = {"-", "--", "---", "–", "—", "−"}  # missing, unless the column also has "+"
NO_NUMBER = {"unknown", "not available", "not recorded", "not done", "nd", "n/d", "n.d", "k.a"}
FEW = 8  # this many whole numbers, or fewer, may be codes for categories

_PLAIN_MISSING = dict.fromkeys(("", " ", "NA", " NA", "N/A", "n/a", ".", "NULL", "#N/A"), "nan")
_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")  # 1,234 is a thousand or so, or one and a bit
_CLEAR = {  # a mark that can only be a decimal one
    mark: re.compile(rf"[{mark}](?:\d{{1,2}}(?![\d.,])|\d{{4}})|(?<![\d.,])(?:0|\d{{4,}})[{mark}]\d")
    for mark in ".,"
}
_STYLES = {
    mark: re.compile(rf"[-+]?(?:[1-9]\d{{0,2}}(?:[{other} '’]\d{{3}})+|\d*)(?:[{mark}]\d*)?(?:e[-+]?\d+)?")
    for mark, other in (".,", ",.")
}
_WHOLE = re.compile(r"^(-?\d+)\.0+$")
_UNIT = re.compile(r"^([-+(]?) ?[$£€¥] ?| ?[$£€¥%]$")
_MEASURE = re.compile(r"[<>≤≥~]? ?[-+]?\d+(?:[.,]\d+)? ?[^\d\s]{0,8}")
_IDENTIFIER = re.compile(
    r"(?:.*[ _.-])?(?:id|mrn|identifier|identifiant)"
    r"|(?:u?subj(?:ect)?|patient|participant|pat|p|record|run|unit)[ _.-]?(?:id|no|nr|num|number|code|#)?"
    r"|(?:study|case|person|client|pt|screening|serial)[ _.-]?(?:id|no|nr|num|number|code|#)"
)


@dataclass
class Column:
    values: NDArray[Any]
    notes: list[str] = field(default_factory=list)
    doubt: tuple[int, str] | None = None  # a row, and why the column can't be trusted


def known(column: NDArray[Any]) -> NDArray[np.bool_]:
    """Where a column isn't blank."""
    return ~np.isnan(column) if column.dtype.kind == "f" else column != ""


def tidy(text: str) -> str:
    """Text without stray spaces or invisible characters."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def fold(text: str) -> str:
    """What spellings of one word have in common, whatever their spaces, letter case and final stop."""
    return unicodedata.normalize("NFKC", tidy(text)).casefold().rstrip(".")


def quoted(text: str) -> str:
    return f'"{text}"' if len(text) <= 60 else f'"{text[:57]}..."'


def some(items: Iterable[str], most: int = 5) -> str:
    """A list for a message, cut short if it is long."""
    listed = list(items)
    return ", ".join(listed[:most]) + (f" and {len(listed) - most:,} more" if len(listed) > most else "")


def is_identifier(name: str) -> bool:
    return bool(_IDENTIFIER.fullmatch(fold(name)))


def is_missing(cell: str) -> bool:
    return (key := fold(cell)) in MISSING or key in DASHES


def number(cell: str, mark: str = ".") -> float | None:
    """The finite number in a cell, or None. `mark` is the decimal mark to prefer where either would do."""
    text = fold(cell).replace("−", "-").replace("–", "-")
    scale = "e-2" if text.endswith("%") else ""
    text = _UNIT.sub(r"\1", text)
    if text.startswith("(") and text.endswith(")"):
        text = "-" + text[1:-1]
    elif text.endswith("-"):
        text = "-" + text[:-1]
    for decimal in (mark, "," if mark == "." else "."):
        if _STYLES[decimal].fullmatch(text):
            try:
                value = float(re.sub(rf"[^-+\de{decimal}]", "", text).replace(",", ".") + scale)
            except ValueError:
                return None
            return value if math.isfinite(value) else None
    return None


def decimal_marks(joined: str) -> set[str]:
    """The decimal marks that the start of a numeric column shows beyond doubt."""
    cells = joined[:20_000].split(BREAK)[:200]
    return {mark for mark in ".," if any(_CLEAR[mark].search(c) and number(c) is not None for c in cells)}


def read_column(name: str, joined: str, marks: set[str], separator: str = "") -> Column:
    """Numbers if every cell is a number or missing, else categories.

    `marks` are the decimal marks seen anywhere in the table, and `separator` is what parted its cells.
    """
    if is_identifier(name) and re.search(r"(?:^|\0) *0\d|(?<![.,\d])\d{16}", joined):
        return _categories(joined.split(BREAK))  # as numbers they would lose their zeros or last digits
    mark, unsure = _decimal_mark(joined, marks, separator)
    column = _plain_numbers(joined, mark) or _written_numbers(joined.split(BREAK), mark)
    if column.values.dtype.kind != "f":
        return Column(column.values, column.notes) if is_identifier(name) else column
    cells = joined.split(BREAK) if unsure or "," in joined else []
    if (
        unsure
        and (row := _first(cells, lambda cell: _EITHER.fullmatch(_UNIT.sub("", fold(cell))))) is not None
    ):
        cell = tidy(cells[row])
        column.doubt = (
            row,
            (
                f"{quoted(cell)} could mean {number(cell, '.'):g} or {number(cell, ','):g}. "
                "Save the column without thousands separators, and with two or four decimal places"
            ),
        )
    elif separator == "," and marks == {".", ","} and mark == ",":
        row = _first(cells, lambda cell: "," in cell) or 0
        column.doubt = (
            row,
            (
                f"{quoted(tidy(cells[row]))} has a decimal comma, or is a list, and other numbers have "
                "decimal points. Use one decimal mark throughout"
            ),
        )
    if "%" in joined:
        cells = joined.split(BREAK)
        bare = _first(cells, lambda cell: "%" not in cell and bool(number(cell)))
        column.notes.append("percentages were read as fractions, so 50% is 0.5")
        if bare is not None:
            column.doubt = (
                bare,
                f"{quoted(tidy(cells[bare]))} has no % sign and other cells do. Write all alike",
            )
    return column


def _first(cells: list[str], test: Callable[[str], object]) -> int | None:
    return next((row for row, cell in enumerate(cells) if test(cell)), None)


def _decimal_mark(joined: str, marks: set[str], separator: str) -> tuple[str, bool]:
    """The column's decimal mark, and whether a cell such as 1,234 would still be in doubt."""
    present = {mark for mark in ".," if mark in joined}
    if not present:
        return ".", False
    own = {mark for mark in present if _CLEAR[mark].search(joined)}
    if len(own) == 1:
        return own.pop(), False
    if own:
        return ".", True
    if re.search(r",\d{3},\d", joined):
        return ".", False
    if re.search(r"\.\d{3}\.\d", joined):
        return ",", False
    if present == {"."} and "," not in marks:
        # Beside semicolons, 950 and 1.250 may both be whole numbers.
        return ".", separator == ";" and not marks and bool(re.search(r"(?:^|\0)\d{3}(?:\0|$)", joined))
    if present == {","} and "." not in marks and (separator == ";" or marks):
        return ",", False
    return ".", not (present == {","} and marks == {"."} and separator == ",")


def _plain_numbers(joined: str, mark: str) -> Column | None:
    """The usual column, at the speed of `float`. None if any cell needs a closer look."""
    if "_" in joined or ("." if mark == "," else ",") in joined:
        return None
    cells = joined.replace(",", ".").split(BREAK)
    try:
        values = np.fromiter(map(float, cells), float, len(cells))
    except ValueError:
        try:
            values = np.fromiter(map(float, map(_PLAIN_MISSING.get, cells, cells)), float, len(cells))
        except ValueError:
            return None
    if np.isinf(values).any():
        return None
    return Column(values, _missing_note(cells[row] for row in np.flatnonzero(np.isnan(values))))


def _missing_note(cells: Iterable[str]) -> list[str]:
    spellings = sorted({tidy(cell) for cell in set(cells)} - {""})
    return [f"{some(map(quoted, spellings))} counted as blank"] if spellings else []


def _written_numbers(cells: list[str], mark: str) -> Column:
    """Numbers in any spelling. With words among them they are categories, or else a column in doubt."""
    counts = Counter(cells)
    found: dict[str, float] = {}
    blank, words = [], []
    for cell in counts:
        if (value := _quick(cell, mark)) is not None:
            found[cell] = value
        elif is_missing(cell) or fold(cell) in NO_NUMBER:
            blank.append(cell)
        else:
            words.append(cell)
            if len(words) > 1000 + len(found):
                break
    levels = set(found.values())
    codes = len(levels) <= FEW and all(value.is_integer() for value in levels)
    if words == ["None"] and not codes:  # as Python writes a blank; beside codes it may be an arm
        blank, words = blank + words, []
    if not words and (found or all(map(is_missing, blank))):
        values = np.array([found.get(cell, math.nan) for cell in cells], float)
        return Column(values, _missing_note(blank))

    column = _categories(cells)
    odd, even = sum(counts[cell] for cell in words), sum(counts[cell] for cell in found)
    unclear = any(fold(cell).lstrip("+-") in ("none", "inf", "infinity") for cell in words)
    if found and (unclear or len(levels) > FEW or (even > odd and odd <= max(2, even // 20))):
        column.doubt = (
            cells.index(words[0]),
            (
                f"{quoted(tidy(words[0]))} is not a finite number, and the column otherwise holds numbers. "
                "Write a number or leave the cell blank; if these are categories, give each a name"
            ),
        )
    elif len(words) > FEW and all(_MEASURE.fullmatch(fold(cell)) for cell in words):
        column.doubt = (
            cells.index(words[0]),
            (f"{quoted(tidy(words[0]))} looks like a measurement with its unit. Leave only the number"),
        )
    return column


def _quick(cell: str, mark: str) -> float | None:
    if "_" not in cell and (mark == "." or "." not in cell):
        try:
            value = float(cell if mark == "." else cell.replace(",", "."))
        except ValueError:
            pass
        else:
            return value if math.isfinite(value) else None
    return number(cell, mark)


def _categories(cells: list[str]) -> Column:
    """Each category under its commonest spelling."""
    counts = Counter(cells)
    groups: dict[str, list[str]] = defaultdict(list)
    for cell in counts:
        groups[_WHOLE.sub(r"\1", fold(cell))].append(cell)
    missing = MISSING if "+" in groups else MISSING | DASHES
    blank = [cell for key in missing & groups.keys() for cell in groups.pop(key)]
    label, merged = dict.fromkeys(blank, ""), []
    for group in groups.values():
        if len(group) == 1:
            label[group[0]] = tidy(group[0])
            continue
        spellings: Counter[str] = Counter()
        for cell in group:
            spellings[tidy(cell)] += counts[cell]
        usual = max(sorted(spellings), key=spellings.__getitem__)
        # If case is all that tells a column's short codes apart (AA, Aa, aa), it is meant.
        meant = len(groups) == 1 and len(usual) <= 2
        label |= {cell: tidy(cell) if meant else usual for cell in group}
        merged += [
            f"{quoted(other)} as {quoted(usual)}" for other in spellings if other != usual and not meant
        ]
    # A fixed-width array gives every cell the room of the longest, which one long remark makes ruinous.
    roomy = max(map(len, label.values()), default=0) * len(cells) > 40_000_000
    values = np.array(list(map(label.__getitem__, cells)), dtype=object if roomy else str)
    return Column(values, _missing_note(blank) + ([f"read {some(merged)}"] if merged else []))
