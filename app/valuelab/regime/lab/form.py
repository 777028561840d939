"""The form's values and choices, for a specification that may be unfinished."""

from __future__ import annotations

import math
from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from valuelab.regime.errors import DataError
from valuelab.regime.estimate.patients import Patients, Variable
from valuelab.regime.lab import roles
from valuelab.regime.lab.preview import cell_text
from valuelab.regime.read.parse_column import fold, quoted
from valuelab.regime.read.table import TRUTHS, Table
from valuelab.regime.spec.guess import guess_keys, guess_parts
from valuelab.regime.spec.guess_keys import MOST_STAGES, has_few, levels, long_keys
from valuelab.regime.spec.guess_timing import BEFORE, Columns, When
from valuelab.regime.spec.schema import DEFAULTS, GOALS, MOST_ARMS, Spec, read_spec

Model = dict[str, Any]  # static/features/lab/protocol.ts gives its shape

MOST_CHOICES = 60_000  # each stage's menus list every column at every stage, so this bounds columns × stages²
KEYS = ("id", "stage", "stage_order")
OPTIONS = (*DEFAULTS, "resamples", "missing", "absent")  # these outlast a change of layout


def _filled(spec: Spec) -> Spec:
    """As the form holds it: with the defaults and a first stage, and without what is blank."""

    def given(part: Spec) -> Spec:
        return {field: value for field, value in part.items() if value != ""}

    stages: list[Spec] = [
        {"main": [], "tailoring": []} | given(stage) for stage in spec.get("stages") or [{}]
    ]
    return DEFAULTS | given(spec) | {"stages": stages}


def _keys(spec: Spec) -> Spec:
    return {key: spec[key] for key in KEYS if key in spec}


class Form:
    """One table's form. It keeps the last layout, since turning a long table by patient takes a while."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.most_stages = max(math.isqrt(MOST_CHOICES // len(table)), MOST_STAGES)
        self._layout: tuple[Spec, Patients, list[Model], str] | None = None

    def guess(self) -> Model:
        return self._guessed(guess_keys(self.table))

    def lay_out(self, last: Spec, keys: Spec) -> Model:
        """Guess afresh, for an analyst who has changed the layout, the identifier or the order of the stages."""
        if "stage" in keys and "id" not in keys and (found := long_keys(self.table, keys["stage"])):
            keys = keys | {"id": found[0]}
        return self._guessed(keys, {field: last[field] for field in OPTIONS if field in last})

    def saved(self, contents: bytes) -> Model:
        """A saved specification, whose author has already chosen which columns to leave out."""
        spec, table = read_spec(contents, "The specification"), self.table
        if (sheet := spec.pop("sheet", None)) in table.sheets and sheet != table.sheet:
            raise DataError(
                f"The specification is for sheet {quoted(sheet)}. Choose that sheet, and load it again."
            )
        for stage in spec["stages"]:
            if stage["propensity"] == {"terms": list(dict.fromkeys(stage["main"] + stage["tailoring"]))}:
                del stage["propensity"]  # the default, which follows the terms as the reader changes them
        spec["goal"] = "maximize" if GOALS[spec["goal"]] > 0 else "minimize"
        return self.model(spec, list(table))

    def edit(self, spec: Spec, passed: Collection[str], before: Spec | None, placing: Model | None) -> Model:
        """Follow a change of parts from those `before`, or the `placing` of some columns in time."""
        patients, _, fault = self._laid_out(spec)
        columns, afresh = Columns(patients, spec), set[str]()
        if before and not fault:
            afresh = roles.recast(Columns(patients, before), columns)
        if placing:
            timings = {name: _when(placing["when"], columns.by_visit(name)) for name in placing["names"]}
            roles.place(columns, timings, vouched=len(timings) == 1)
        return self.model(spec, set(passed) - afresh)

    def model(self, spec: Spec, passed: Collection[str]) -> Model:
        patients, choices, fault = self._laid_out(spec)
        table, columns = self.table, Columns(patients, spec)
        passed = {*passed, *roles.used(columns)} & set(columns.covariates())
        in_words = patients.stage_labels and table[table.find(spec["stage"]) or ""].dtype.kind != "f"
        return {
            "spec": spec,
            "passed": sorted(passed),
            "headings": list(table),
            "staging": [name for name in table if has_few(table[name], self.most_stages)],
            "columns": choices,
            "fault": fault,
            "order": {"labels": patients.stage_labels, "sure": patients.ordered} if in_words else None,
            "goals": _goals(columns),
            "roles": [] if fault else roles.roles(columns, passed),
        }

    def _guessed(self, keys: Spec, options: Spec | None = None) -> Model:
        patients, _, fault = self._laid_out(keys)
        spec = _filled(keys if fault else guess_parts(patients, keys)) | (options or {})
        if not fault:
            columns = Columns(patients, spec)
            roles.place(columns, roles.guessed_timings(columns), vouched=False, history=True)
        return self.model(spec, [])

    def _laid_out(self, spec: Spec) -> tuple[Patients, list[Model], str]:
        """The table by patient, and the columns that can be named; or else as it is, with what prevents that."""
        keys = _keys(spec) if "stage" in spec else {}
        if self._layout is None or self._layout[0] != keys:
            try:
                patients, fault = self._patients(keys), ""
            except DataError as error:
                patients, fault = Patients(self.table, {}), error.reason
            self._layout = keys, patients, _choices(patients, keys), fault
        return self._layout[1:]

    def _patients(self, keys: Spec) -> Patients:
        if keys and "id" not in keys:
            raise DataError("Choose the identifier, which says whose rows belong together.")
        if (stage := self.table.find(keys.get("stage", ""))) and not has_few(
            self.table[stage], self.most_stages
        ):
            raise DataError(
                f"Column {quoted(stage)} has more than {self.most_stages} stages, which is the most that "
                "the form can show for this table. The command line takes more."
            )
        return Patients(self.table, keys)


def _when(answer: str, by_visit: bool) -> When:
    if answer == "earliest":
        return BEFORE if by_visit else 1
    return int(answer) if answer.isdigit() else answer


def _levels(column: NDArray[Any]) -> list[str]:
    return list(map(cell_text, levels(column).tolist())) if has_few(column, MOST_ARMS) else []


def _choices(patients: Patients, keys: Spec) -> list[Model]:
    """The columns that a specification can name, each with its values if they are few enough to be arms."""
    table = patients.table
    columns = dict(table)
    if patients.stage_labels:
        rest = [name for name in table if name not in (table.find(keys["id"]), table.find(keys["stage"]))]
        visits = zip(patients.stage_labels, patients.rows, strict=True)
        columns = {f"{name}_{label}": table[name][rows[rows >= 0]] for label, rows in visits for name in rest}
        columns |= {name: table[name] for name in rest if not patients.varies(name)}
    return [
        {"name": name, "numeric": column.dtype.kind == "f", "levels": _levels(column)}
        for name, column in columns.items()
    ]


def _goals(columns: Columns) -> list[Model]:
    """The answers to "which outcomes are good?", each with the goal and the success that it sets."""
    spec, outcome = columns.spec, columns.find(columns.spec.get("outcome"))
    cells = columns.table[columns.heading(outcome)] if outcome else None
    if cells is None or len(found := _levels(cells)) != 2:
        kept = {"success": spec["success"]} if "success" in spec else {}
        ways = {"Higher is better": "maximize", "Lower is better": "minimize"}
        return [{"words": words, "goal": goal} | kept for words, goal in ways.items()]
    if cells.dtype.kind == "f" or {TRUTHS.get(fold(level)) for level in found} == {0, 1}:
        found.sort(key=lambda level: TRUTHS.get(fold(level), 0))
        # Naming the success shows that a goal of more deaths, say, was meant. Other numbers keep their scale.
        flag = cells.dtype.kind != "f" or found == ["0", "1"]
        answers = [{"goal": "minimize"}, {"goal": "maximize"} | ({"success": found[1]} if flag else {})]
        counted = spec.get("success", found[1])
    else:
        answers = [{"goal": "maximize", "success": level} for level in found]
        counted = spec.get("success", "")
    if "goal" in spec and (at := Variable("", np.empty(0), found).place(counted)) is not None:
        # A saved specification may give its answer in other terms, and keeps them.
        answers[at if spec["goal"] == "maximize" else 1 - at] = {
            k: spec[k] for k in ("goal", "success") if k in spec
        }
    return [{"words": f"“{level}” is good"} | answer for level, answer in zip(found, answers, strict=True)]
