"""What the lab's page shows before a run: the table's first rows, and the form's choices and first values."""

from __future__ import annotations

import math
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from valuelab.regime.errors import DataError
from valuelab.regime.estimate.patients import Patients, label
from valuelab.regime.read.parse_column import quoted
from valuelab.regime.read.table import Table
from valuelab.regime.spec import guess
from valuelab.regime.spec.schema import DEFAULTS, GOALS, MOST_ARMS, Spec, read_spec

PREVIEW_ROWS = 6
MOST_CHOICES = 60_000  # each stage's menus list every column at every stage, so this bounds columns × stages²


def _text(cell: float | str) -> str:
    return cell if isinstance(cell, str) else "" if np.isnan(cell) else label(cell)


def _known(column: NDArray[Any]) -> NDArray[Any]:
    return column[~np.isnan(column) if column.dtype.kind == "f" else column != ""]


def _levels(column: NDArray[Any], most: int) -> list[str] | None:
    known = _known(column)
    for part in (known[:1000], known):  # a glance rules out most columns
        if len(levels := np.unique(part)) > most:
            return None
    return [_text(level) for level in levels.tolist()]


def preview(table: Table, name: str) -> dict[str, Any]:
    def kind(column: NDArray[Any]) -> str:
        blank = len(column) - len(_known(column))
        return ("numbers" if column.dtype.kind == "f" else "text") + (f", {blank:,} blank" if blank else "")

    rows = len(table.lines)
    shown = f" The first {PREVIEW_ROWS} rows are below." if rows > PREVIEW_ROWS else ""
    return {
        "about": f"{name} has {rows:,} row{'s' * (rows != 1)} and {len(table):,} columns.{shown}",
        "notes": table.notes + list(table.doubts.values()),
        "columns": [(heading, kind(column)) for heading, column in table.items()],
        "rows": list(zip(*(map(_text, c[:PREVIEW_ROWS].tolist()) for c in table.values()), strict=True)),
    }


def _most_stages(table: Table) -> int:
    return max(math.isqrt(MOST_CHOICES // len(table)), guess.MOST_STAGES)


def _choices(table: Table, patient: str | None, stage: str | None) -> list[dict[str, Any]]:
    """The columns that a specification can name, each with its values if they are few enough to be arms."""
    columns = dict(table)
    if stage and patient:
        if (found := table.find(stage)) is None:
            raise DataError(f"The table has no column {quoted(stage)} to give the stages.")
        stages = _levels(table[found], _most_stages(table))
        if stages is None:
            raise DataError(
                f"Column {quoted(found)} has more than {_most_stages(table)} stages, which is the most that "
                "the form can show for this table. The command line takes more."
            )
        keys = (found, table.find(patient))
        rows = zip(stages, (table[found] == level for level in np.unique(_known(table[found]))), strict=True)
        columns = {f"{name}_{k}": table[name][at] for k, at in rows for name in table if name not in keys}
        with suppress(DataError):  # the run reports what is wrong with the keys
            patients = Patients(table, {"id": patient, "stage": stage})
            columns |= {n: table[n] for n in table if n not in keys and not patients.varies(n)}
    return [
        {"name": name, "numeric": column.dtype.kind == "f", "levels": _levels(column, MOST_ARMS) or []}
        for name, column in columns.items()
    ]


def opening(table: Table, spec: Spec) -> dict[str, Any]:
    """The form for a specification that may be unfinished."""

    def filled(part: Spec) -> Spec:
        return {field: value for field, value in part.items() if value != ""}

    stages: list[Spec] = [{"main": [], "tailoring": []} | filled(stage) for stage in spec["stages"] or [{}]]
    goal = "maximize" if GOALS[spec["goal"]] > 0 else "minimize"
    return {
        "spec": DEFAULTS | filled(spec) | {"goal": goal, "stages": stages},
        "headings": list(table),
        "staging": [name for name in table if _levels(table[name], _most_stages(table))],
        "columns": _choices(table, spec.get("id"), spec.get("stage")),
    }


def laid_out(table: Table, patient: str | None, stage: str | None) -> dict[str, Any]:
    """The form guessed afresh, for a reader who says that the table is wide, or long with this stage column."""
    if stage:
        patient = patient or next((name for name in table if name != stage), stage)
        _choices(table, patient, stage)  # refuses too many stages before any are guessed at
    rest = [name for name in table if name not in (patient, stage)]
    if stage and patient:
        return opening(table, guess.long_spec(table, rest, patient, stage))
    return opening(table, guess.wide_spec(table, rest) | {"id": patient or ""})


def saved(table: Table, contents: bytes) -> dict[str, Any]:
    """The form for a saved specification."""
    spec = read_spec(contents, "The specification")
    if (sheet := spec.pop("sheet", None)) in table.sheets and sheet != table.sheet:
        raise DataError(
            f"The specification is for sheet {quoted(sheet)}. Choose that sheet, and load it again."
        )
    for stage in spec["stages"]:
        if stage["propensity"] == {"terms": list(dict.fromkeys(stage["main"] + stage["tailoring"]))}:
            del stage["propensity"]  # the default, which follows the terms as the reader changes them
    return opening(table, spec)
