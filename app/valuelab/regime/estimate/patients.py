"""A wide or long table, seen as one row for each patient."""

from __future__ import annotations

from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property
from typing import Any

import numpy as np

from valuelab.regime.errors import DataError
from valuelab.regime.estimate.codes import MissingCodes
from valuelab.regime.read.parse_column import fold, number, quoted, some
from valuelab.regime.read.stage_order import stage_order
from valuelab.regime.read.table import Table
from valuelab.regime.spec.schema import Spec
from valuelab_sims.arrays import Bools, Floats, Ints

LARGEST = 1e50  # beyond this, sums of squares of products could overflow
FEW_VALUES = 5  # a numeric column with no more values than this is tabulated like a category


@dataclass(frozen=True)
class Variable:
    name: str
    values: Floats  # (patients,): numbers, or places in `levels`; NaN where blank
    levels: list[str] | None  # None unless it is a category

    @cached_property
    def blank(self) -> Bools:
        return np.isnan(self.values)

    def among(self, rows: Bools) -> Variable:
        """A category with only the levels that these rows have. Its other levels become blank."""
        if self.levels is None:
            return self
        codes = np.where(self.blank, len(self.levels), self.values).astype(int)
        kept = np.flatnonzero(np.bincount(codes[rows], minlength=len(self.levels))[: len(self.levels)])
        places = np.full(len(self.levels) + 1, np.nan)
        places[kept] = np.arange(len(kept))
        return replace(self, values=places[codes], levels=[self.levels[i] for i in kept])

    def of(self, rows: Bools) -> Variable:
        """The values of some patients alone, and the levels that they have."""
        part = replace(self, values=self.values[rows])
        return part.among(~part.blank)

    def discrete(self, most: float = FEW_VALUES) -> Variable | None:
        """As a category, if it is one or is a number with few values."""
        if self.levels is not None:
            return self
        parts = (self.values[:99], self.values)
        few = all(len(np.unique(part[~np.isnan(part)])) <= most for part in parts)
        return categories(self.name, self.values) if few else None

    def place(self, level: object) -> int | None:
        """Where a level that the specification names is among this category's levels."""
        levels, text = self.levels or [], str(level)
        if text in levels:
            return levels.index(text)
        value = number(text)
        matches = (
            fold(text) == fold(known) or (value is not None and value == number(known)) for known in levels
        )
        return next((i for i, match in enumerate(matches) if match), None)


def label(value: float) -> str:
    """A numeric code as text: 1 for 1.0."""
    return str(int(value)) if value == int(value) and abs(value) < 1e16 else repr(float(value))


def categories(name: str, cells: np.ndarray[Any, Any]) -> Variable:
    """Numeric codes in order of size, or text in alphabetical order."""
    numeric = cells.dtype.kind == "f"
    given = ~np.isnan(cells) if numeric else cells != ""
    found, codes = np.unique(cells[given], return_inverse=True)
    levels = [label(level) if numeric else str(level) for level in found.tolist()]
    if not numeric:
        order = sorted(range(len(levels)), key=lambda i: levels[i].casefold())
        levels, codes = [levels[i] for i in order], np.argsort(order)[codes]
    values = np.full(len(cells), np.nan)
    values[given] = codes
    return Variable(name, values, levels)


class Patients:
    """Finds the columns that a specification names. In a long table, `name_k` is `name` at stage k."""

    def __init__(self, table: Table, spec: Spec) -> None:
        self.table, self.notes = table, list[str]()
        self.missing = MissingCodes(table, spec.get("missing"))
        self.count = len(table.lines)
        self.stage_labels: list[str] = []  # empty for a wide table
        self.ordered = True  # whether the stage labels are known to be in order of time
        self.id_column = self._heading(spec["id"]) if "id" in spec else None
        self.rows: Ints = np.arange(self.count)[None]  # (stages, patients): the table's row, or −1 for none
        self.ids = table.lines.astype("U9") if self.id_column is None else self._pivot(self.id_column, spec)

    def _pivot(self, id_column: str, spec: Spec) -> np.ndarray[Any, Any]:
        ids, place = self._key(id_column)
        stage: Ints = np.zeros(len(place), dtype=int)
        if "stage" in spec:
            self.stage_labels, stage = self._key(self._heading(spec["stage"]))
            if max(len(self.stage_labels), 1) * len(ids) > 50 * len(place) + 10**6:
                raise DataError(
                    f"Column {quoted(spec['stage'])} has {len(self.stage_labels):,} different values, which "
                    "few patients share. It should number each patient's decisions 1, 2 and so on."
                )
        rows = np.full((max(len(self.stage_labels), 1), len(ids)), -1)
        rows[stage, place] = np.arange(len(place))
        if len(twice := np.flatnonzero(rows[stage, place] != np.arange(len(place)))):
            row = twice[0]
            pair = np.array([row, rows[stage[row], place[row]]])
            raise self._repeats(id_column, ids, place, pair, stage[row])
        if not self.stage_labels:
            return np.array(ids)[place]
        order = self._in_time(spec, place)
        self.stage_labels = [self.stage_labels[k] for k in order]
        self.rows, self.count = rows[order], len(ids)
        return np.array(ids)

    def _in_time(self, spec: Spec, patient: Ints) -> list[int]:
        labels = self.stage_labels
        if "stage_order" in spec:
            named = Variable("", np.empty(0), labels)
            places = dict.fromkeys(named.place(label) for label in spec["stage_order"])
            if unplaced := [quoted(label) for k, label in enumerate(labels) if k not in places]:
                raise DataError(f"The order of the stages leaves out {some(unplaced)}.", ("stage_order",))
            return [k for k in places if k is not None]
        stages = self.table[self._heading(spec["stage"])]
        if stages.dtype.kind == "f":
            return list(range(len(labels)))
        in_time, self.ordered = stage_order(patient, stages)
        return [labels.index(label) for label in in_time]

    def _repeats(self, id_column: str, ids: list[str], place: Ints, pair: Ints, stage: int) -> DataError:
        both = f"{self.table.where(pair[0])} and {self.table.where(pair[1])}"
        found = f"In column {quoted(id_column)}, {both} are both {quoted(ids[place[pair[0]]])}"
        if self.stage_labels:
            return DataError(
                f"{found} at stage {self.stage_labels[stage]}. Keep one row for each patient and stage.",
                ("id",),
            )
        repeated = [quoted(ids[i]) for i in np.flatnonzero(np.bincount(place) > 1)]
        others = f" In all, {len(repeated):,} are repeated: {some(repeated)}." * (len(repeated) > 1)
        return DataError(
            f'{found}.{others} Remove the repeats or, if the table has a row for each stage, name its "stage" '
            "column too.",
            ("id",),
        )

    def _key(self, heading: str) -> tuple[list[str], Ints]:
        key = categories(heading, self.table[heading])
        if key.blank.any():
            raise DataError(
                f"Column {quoted(heading)} is blank in {self.table.where(int(key.blank.argmax()))}."
            )
        return key.levels or [], key.values.astype(int)

    def _heading(self, name: str) -> str:
        if (heading := self.table.find(name)) is not None:
            return heading
        names = [f"{column}_{k}" for column in self.table for k in self.stage_labels[:20]] or list(self.table)
        close = get_close_matches(name, names, 1)
        hint = f"Did you mean {quoted(close[0])}? " if close else ""
        stages = f", at stages {some(self.stage_labels)}" if self.stage_labels else ""
        columns = some(map(quoted, self.table), 12)
        raise DataError(f"There is no column {quoted(name)}. {hint}The table has {columns}{stages}.")

    def locate(self, name: str) -> tuple[str, int | None] | None:
        """The table's column that a name means, and the stage's place among the labels if it names one."""
        for k, stage in enumerate(self.stage_labels):
            stem, suffix = name[: -len(stage) - 1], name[-len(stage) - 1 :]
            if suffix.casefold() == f"_{stage}".casefold() and (heading := self.table.find(stem)) is not None:
                if self.table.find(name) is not None:
                    raise DataError(
                        f"{quoted(name)} could be the column of that name, or {quoted(heading)} at stage "
                        f"{stage}. Rename one of the columns."
                    )
                return heading, k
        return None if (heading := self.table.find(name)) is None else (heading, None)

    def source(self, name: str) -> tuple[str, int | None]:
        return self.locate(name) or (self._heading(name), None)

    def name(self, name: str) -> str:
        """The name as the table spells it."""
        heading, k = self.source(name)
        return heading if k is None else f"{heading}_{self.stage_labels[k]}"

    def cells(self, heading: str) -> np.ndarray[Any, Any]:
        """The table's column, blank where it held a code for a missing value."""
        return self.missing.holding(heading)[heading]

    def filled(self, heading: str) -> Bools:
        """(stages, patients): where the column isn't blank."""
        cells = self.cells(heading)
        return (~np.isnan(cells) if cells.dtype.kind == "f" else cells != "")[self.rows] & (self.rows >= 0)

    def varies(self, heading: str) -> tuple[int, int] | None:
        """Two rows in which one patient has different values of the column, if there are any."""
        cells, first = self.cells(heading), self._first_rows(heading)
        differs = np.argwhere(self.filled(heading) & (cells[self.rows] != cells[first]))
        return (int(first[differs[0, 1]]), int(self.rows[tuple(differs[0])])) if len(differs) else None

    def _first_rows(self, heading: str) -> Ints:
        return self.rows[self.filled(heading).argmax(axis=0), np.arange(self.count)]

    def rows_of(self, name: str) -> Ints:
        """The table's row that holds each patient's value, or −1."""
        heading, k = self.source(name)
        if k is not None or not self.stage_labels:
            return self.rows[k or 0]
        if rows := self.varies(heading):
            raise DataError(
                f"Column {quoted(heading)} differs between {self.table.where(rows[0])} and "
                f"{self.table.where(rows[1])}, which are one patient's. Say which stage is meant, as in "
                f"{quoted(f'{heading}_{self.stage_labels[-1]}')}."
            )
        return self._first_rows(heading)

    def where(self, name: str, patient: int) -> str:
        return self.table.where(int(self.rows_of(name)[patient]))

    def numbers(self, name: str) -> Variable:
        heading, rows = self.source(name)[0], self.rows_of(name)
        values = np.where(rows >= 0, self.missing.holding(heading).numbers(heading)[rows], np.nan)
        if (huge := np.abs(values) > LARGEST).any():
            at = int(huge.argmax())
            raise DataError(
                f"Column {quoted(name)}, {self.where(name, at)}: {values[at]:g} is too large to use."
            )
        return Variable(self.name(name), values, None)

    def category(self, name: str) -> Variable:
        heading, rows = self.source(name)[0], self.rows_of(name)
        if doubt := self.missing.holding(heading).doubt(heading):
            raise DataError(doubt)
        cells = self.cells(heading)[rows]
        cells[rows < 0] = np.nan if cells.dtype.kind == "f" else ""
        return categories(self.name(name), cells)

    def variable(self, name: str) -> Variable:
        """Numbers, or a category if the column is text."""
        return (
            self.numbers(name) if self.cells(self.source(name)[0]).dtype.kind == "f" else self.category(name)
        )
