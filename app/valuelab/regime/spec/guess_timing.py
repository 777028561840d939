"""When each column became known, as far as its name and place show. Where they don't, the analyst must say.

Neither guess is safe: a confounder left out, or a later measurement let in, gives a wrong answer that looks good.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from valuelab.regime.estimate.patients import Patients
from valuelab.regime.read.parse_column import is_identifier, known
from valuelab.regime.read.stage_order import days_in
from valuelab.regime.spec import guess_names as said
from valuelab.regime.spec.guess_keys import has_few, identifies, levels, varies
from valuelab.regime.spec.schema import MOST_LEVELS, Spec

# The first stage at which a column is known, from 1. One that a long table records at each visit is known
# BEFORE or AFTER that visit's decision. None means that nobody has said.
When = int | str | None
BEFORE, AFTER, UNUSED = "before", "after", "unused"
MOSTLY_BLANK = 0.5


class Timing(NamedTuple):
    when: When
    why: str = ""  # it is in doubt, or unused


class Columns:
    """A table's columns, in relation to the parts that an unfinished specification has given some of them."""

    def __init__(self, patients: Patients, spec: Spec) -> None:
        self.patients, self.table, self.spec = patients, patients.table, spec
        self.treatments = [self.find(stage.get("treatment")) for stage in spec["stages"]]
        self.parts: dict[str, str] = {}  # by name, what each column with a part is
        self.known_from: dict[str, int] = {}  # the stage, from 0, from which a treatment or reward is history
        for k, stage in enumerate(spec["stages"]):
            for field, part in (
                ("treatment", "Treatment"),
                ("reward", "Reward"),
                ("eligible", "Eligibility"),
            ):
                if name := self.find(stage.get(field)):
                    self.parts[name] = f"{part} at stage {k + 1}"
                    if field != "eligible":
                        self.known_from[name] = k + 1
            if name := self.find(stage.get("propensity", {}).get("column")):
                self.parts[name] = f"Propensity at stage {k + 1}"
        whole = {"outcome": "Outcome", "cluster": "Cluster", "id": "Identifier", "stage": "Stage"}
        self.parts |= {name: part for field, part in whole.items() if (name := self.find(spec.get(field)))}

    def find(self, name: str | None) -> str | None:
        """A name as the table spells it, if it has such a column."""
        return self.patients.name(name) if name and self.patients.locate(name) else None

    def heading(self, name: str) -> str:
        return self.patients.source(name)[0]

    def cells(self, name: str) -> NDArray[Any]:
        """A value for each patient."""
        rows, column = self.patients.rows_of(name), self.table[self.heading(name)]
        return np.where(rows >= 0, column[rows], np.nan if column.dtype.kind == "f" else "")

    def deciding(self, k: int) -> NDArray[np.bool_]:
        name = self.treatments[k]
        if name is None or (self.patients.source(name)[1] is None and self.by_visit(name)):
            return np.zeros(self.patients.count, dtype=bool)
        return known(self.cells(name))

    def by_visit(self, heading: str) -> bool:
        """Whether a long table records the column visit by visit, and not once for a patient."""
        if not self.patients.stage_labels:
            return False
        return bool(self.patients.varies(heading)) or not self.patients.filled(heading)[0].any()

    def covariates(self) -> list[str]:
        """The headings with no part. An outcome that is measured at earlier visits too is among them."""
        taken = {
            self.heading(name)
            for name, part in self.parts.items()
            if part != "Outcome" or not self.patients.varies(self.heading(name))
        }
        return [heading for heading in self.table if heading not in taken]

    def first_stages(self, heading: str, when: When) -> dict[str, int]:
        """The names under which a column can be a term, each with the first stage, from 0, that may use it."""
        if when is None or when == UNUSED:
            return {}
        if isinstance(when, int):
            return {heading: max(when, 1) - 1}
        visits = [self.patients.source(name)[1] if name else None for name in self.treatments]
        firsts = {}
        for at, label in enumerate(self.patients.stage_labels):
            due = [k for k, visit in enumerate(visits) if visit is not None and visit >= at + (when == AFTER)]
            if due and (name := f"{heading}_{label}") not in self.parts:
                firsts[name] = due[0]
        return firsts

    def earliest(self, heading: str) -> When:
        """The earliest that a column in doubt might have been known."""
        later = (days_in(heading) or 0) > 0 and len(self.treatments) > 1
        return BEFORE if self.by_visit(heading) else 1 + later


def guess_timings(columns: Columns) -> dict[str, Timing]:
    headings = columns.covariates()
    treatments = [columns.heading(name) for name in columns.treatments if name]
    numbers = said.stage_numbers(headings, treatments) if len(set(treatments)) > 1 else {}
    order = {heading: at for at, heading in enumerate(columns.table)}
    timings = {}
    for heading in headings:
        if why := _unusable(columns, heading):
            timings[heading] = Timing(UNUSED, why)
        elif said.words(heading) & said.CHANCE:
            timings[heading] = Timing(
                None, "If it is the chance of the arm received, choose it under Propensities."
            )
        elif not treatments:
            timings[heading] = Timing(None)
        else:
            when = (
                _in_long(columns, heading, order[heading] < order[treatments[0]])
                if columns.patients.stage_labels
                else _in_wide(columns, heading, order, numbers.get(heading))
            )
            blank = blank_share(columns, heading, when or columns.earliest(heading))
            doubt = Timing(
                None, f"It is blank for {blank:.0%}, and as a term it would leave those patients out."
            )
            timings[heading] = doubt if blank > MOSTLY_BLANK else Timing(when)
    return timings


def _unusable(columns: Columns, heading: str) -> str:
    table = columns.table
    column = table[heading]
    if not varies(column):
        return "It has only one value." if known(column).any() else "It is blank throughout."
    if table.doubt(heading):  # it stays in, so that its fault is reported and not passed over
        return ""
    if identifies(table, heading):
        return "It is an identifier."
    most = min(MOST_LEVELS, max(columns.patients.count // 4, 8))
    if (column.dtype.kind != "f" or is_identifier(heading)) and not has_few(column, most):
        return f"It has {len(levels(column)):,} categories, which is too many for a term."
    return ""


def blank_share(columns: Columns, heading: str, when: When) -> float:
    """The share of a stage's patients who lack the column, at the stage where it is greatest."""
    shares = [0.0]
    for name, k in columns.first_stages(heading, when).items():
        if k < len(columns.treatments) and (given := known(columns.cells(name))[columns.deciding(k)]).any():
            shares.append(1 - float(given.mean()))
    return max(shares)


def _in_long(columns: Columns, heading: str, left_of_treatment: bool) -> When:
    words = said.words(heading)
    if not columns.by_visit(heading):
        return 1 if (left_of_treatment or words & said.BASELINE) and not words & said.LATER else None
    outcome, last = columns.find(columns.spec.get("outcome")), columns.treatments[-1]
    if outcome and last and columns.heading(outcome) == heading:
        if columns.patients.source(outcome)[1] == columns.patients.source(last)[1]:
            return AFTER
        return BEFORE if left_of_treatment else None
    early = left_of_treatment or words & said.BASELINE
    return BEFORE if early and not words & (said.LATER | said.REWARD) else None


def _in_wide(columns: Columns, heading: str, order: dict[str, int], number: int | None) -> When:
    words, days, stages = said.words(heading), days_in(heading), len(columns.treatments)
    places = [order[name] for name in columns.treatments if name]
    outcome = order.get(columns.find(columns.spec.get("outcome")) or "", len(order))
    # A column's place counts only if the treatments and the outcome are themselves in order of time.
    in_time = len(places) == stages and places == sorted(places) and outcome > places[-1]
    passed = sum(place < order[heading] for place in places)
    between = in_time and 0 < passed < stages
    if words & said.LATER:
        ended = in_time and passed == stages and (stages == 1 or words & said.OUTCOME)
        return stages + 1 if ended else None
    if (days or 0) > 0:
        return passed + 1 if between else None
    if between and number is not None:
        return max(passed, number) + 1
    if number is not None:
        return number + 1 + bool(words & (said.REWARD | said.RESPONSE) and number == 0)
    if words & said.BASELINE or days is not None:
        return 1
    if between:
        return passed + 1
    return 1 if (in_time and not passed and not words & said.RESPONSE) or words == {"x"} else None
