"""Who can be used at each stage, and how much they count for, when records have blanks or stop early.

A patient who faces a decision with its covariates has a fitted value to carry back, whatever became of them
afterwards. So a missing outcome costs only its own stage a patient. The others who have nothing to carry back
are made up for by weighting those like them who do.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from valuelab.regime.estimate.attrition import Attrition, attrition
from valuelab.regime.estimate.patients import Variable
from valuelab.regime.estimate.plan import Plan
from valuelab.regime.estimate.records import Record, patients_text
from valuelab.regime.estimate.terms import Variables
from valuelab.regime.read.parse_column import quoted, some
from valuelab_sims.arrays import Bools, Floats

FEWEST_STRANDED, STRANDED_SHARE = (
    5,
    0.02,
)  # with more who are lost and unlike anyone kept, results are withheld


class FollowUp:
    """Works back from the last stage: call `usable` and then `settle` for each."""

    def __init__(
        self, records: Sequence[Record], plans: Sequence[Plan], histories: Sequence[dict[str, Variable]]
    ) -> None:
        self.records, self.plans, self.histories = records, plans, histories
        self.reached = [np.ones(len(records[0].decides), dtype=bool)]  # with a whole record up to each stage
        for record, plan in zip(records, plans, strict=True):
            whole = (plan.complete | ~record.decides) & ~record.dropped & ~np.isnan(record.reward)
            self.reached.append(self.reached[-1] & whole)
        self.weight: Floats = (
            1.0 * self.reached[0]
        )  # of what each patient carries back from the stages settled
        self._lacking: dict[str, Bools] = {}  # why a patient carries nothing back
        self.notes: list[str] = []
        self.withheld: dict[int, str] = {}  # stage → why it and those before it can have no rule

    def to_come(self, k: int) -> Floats:
        """What each patient went on to earn from stage k, or NaN."""
        return np.sum([record.reward for record in self.records[k:]], axis=0)

    def _before(self, k: int) -> dict[str, Bools]:
        record = self.records[k]
        blanks = {
            f"{quoted(v.name)} is blank": v.blank & record.decides for v in self.plans[k].variables.values()
        }
        return {f"nothing says whether they faced a decision at stage {k + 1}": record.unsure} | blanks

    def _after(self, k: int) -> dict[str, Bools]:
        return _merged(
            {f"{quoted(r.name)} is blank": r.blank for r in self.records[k].rewards}, self._lacking
        )

    def usable(self, k: int) -> tuple[Bools, dict[str, int]]:
        """The patients in stage k's regression, and how many are left out for each reason."""
        record, left_out = self.records[k], {}
        dropped = {"they dropped out: eligible, with no treatment": record.dropped & ~record.unsure}
        kept = np.ones(len(record.decides), dtype=bool)
        for why, rows in _merged(dropped, self._before(k), self._after(k)).items():
            if count := int((rows & kept).sum()):
                left_out[why], kept = count, kept & ~rows
        return kept & record.decides, left_out

    def settle(self, k: int, advised: Bools, used: Bools, treatment: Variable) -> tuple[Floats, Floats]:
        """For the patients used: 1 over their chance of being so, and their weight in the regression.

        The regression's own columns need no weights to be allowed for, and it is more precise without.
        """
        record, reached, history = self.records[k], self.reached[k], self.histories[k]
        own, earned, arm = set(self.plans[k].variables), ~np.isnan(record.reward), treatment.name
        recent = {*own, *(self.plans[k - 1].variables if k else ()), *(self._named(k - 1) if k else ())}
        blank = f"{some(quoted(r.name) for r in record.rewards if r.blank.any())} is blank"

        def weigh(seen: Bools, rows: Bools, what: str, variables: Variables = history) -> Attrition:
            found = attrition(seen, rows & reached, variables, {arm, *recent})
            self._report(k, found, int((rows & reached & ~seen).sum()), what)
            return found

        stayed = weigh(~record.dropped, advised, "the record stops before the treatment")
        observed = weigh(earned, advised & ~treatment.blank, blank, history | {arm: treatment})
        follow_up = used * self.weight * stayed.weight * observed.weight
        beyond = {*stayed.columns, *observed.columns} - {arm, *own}
        in_regression = follow_up if beyond else used * self.weight

        sure = weigh(~record.unsure, reached, "the record stops")
        deciding = weigh(advised, record.decides & ~record.unsure, "a covariate is blank")
        skipping = weigh(earned, ~record.decides, f"there is no decision and {blank}")
        self.weight = sure.weight * np.where(record.decides, deciding.weight, skipping.weight * self.weight)
        unlike = {
            f"they have no outcome, and are unlike anyone who has at stage {k + 1}": record.decides & ~advised
        }
        skipped = {why: rows & ~record.decides for why, rows in self._after(k).items()}
        self._lacking = _merged(self._before(k), skipped, unlike)
        return follow_up, in_regression

    def _named(self, k: int) -> list[str]:
        return [column.name for column in (self.records[k].treatment, *self.records[k].rewards)]

    def _report(self, k: int, found: Attrition, lost: int, what: str) -> None:
        given = f", given {some(map(quoted, found.columns))}" * bool(found.columns)
        if found.stranded >= max(FEWEST_STRANDED, STRANDED_SHARE * len(self.weight)):
            self.withheld[k] = (
                f"At stage {k + 1}, {what} for {patients_text(found.stranded)} and for nearly everyone like "
                f"them{given}, so nobody can stand in for them. Fill in some of their records, or remove such "
                "patients from the table and draw conclusions only for the rest."
            )
        elif lost:
            self.notes.append(
                f"Stage {k + 1}: {what} for {patients_text(lost)}. The others are weighted by their chance of "
                f"being observed{given}."
            )


def _merged(*reasons: dict[str, Bools]) -> dict[str, Bools]:
    merged: dict[str, Bools] = {}
    for why, rows in (pair for each in reasons for pair in each.items()):
        merged[why] = merged.get(why, False) | rows
    return merged
