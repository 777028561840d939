"""The learnt rules, applied to new patients."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from valuelab.regime.errors import DataError
from valuelab.regime.estimate.describe import needs, verdict_texts
from valuelab.regime.estimate.design import Decision, Study
from valuelab.regime.estimate.patients import Patients, Variable
from valuelab.regime.estimate.records import NO_DECISION
from valuelab.regime.read.parse_column import quoted, some
from valuelab.regime.read.table import columns_of
from valuelab.regime.spec.schema import Spec
from valuelab_sims.arrays import Bools
from valuelab_sims.regimes.fit import Fit, Stage

Texts = np.ndarray[Any, Any]


@dataclass(frozen=True)
class Rules:
    study: Study
    fits: list[Fit]

    def at_stage(self, columns: Any, stage: int) -> Texts:
        if isinstance(stage, bool) or stage not in range(1, len(self.fits) + 1):
            raise DataError(f"The stage must be a number from 1 to {len(self.fits)}, not {stage!r}.")
        return self._advice(self._patients(columns), int(stage) - 1)

    def at_every_stage(self, columns: Any) -> dict[str, Texts]:
        patients = self._patients(columns)
        decisions = self.study.decisions
        ready = [
            k for k, each in enumerate(decisions) if not each.withheld and not self._lacking(patients, k)
        ]
        advice = {
            f"{decisions[k].treatment.name} recommended": self._advice(patients, k) for k in ready or [0]
        }
        return {patients.id_column or patients.table.unit: patients.ids} | advice

    def _patients(self, columns: Any) -> Patients:
        """New patients come as the old ones did, or with a row each and no id."""
        table, spec = columns_of(columns), dict(self.study.spec)
        if table.find(spec.get("id", "")) is None:
            spec.pop("id", None)
        if "id" not in spec or table.find(spec.get("stage", "")) is None:
            spec.pop("stage", None)
        elif self.study.patients.stage_labels:
            spec["stage_order"] = self.study.patients.stage_labels
        if isinstance(codes := spec.get("missing"), dict):  # a long table's codes also hold for its name_k
            stages = self.study.patients.stage_labels
            spec["missing"] = {f"{name}_{k}": each for name, each in codes.items() for k in stages} | codes
        return Patients(table, spec)

    def _lacking(self, patients: Patients, k: int) -> list[str]:
        return [name for name in needs(self.study.decisions[k], self.fits[k]) if not patients.locate(name)]

    def _advice(self, patients: Patients, k: int) -> Texts:
        decision, fit, count = self.study.decisions[k], self.fits[k], patients.count
        if decision.withheld:
            raise DataError(f"There is no rule for stage {k + 1}. {decision.withheld}")
        if lacking := self._lacking(patients, k):
            raise DataError(
                f"Stage {k + 1}'s rule needs {some(map(quoted, lacking), 12)}, and the new patients have only "
                f"{some(map(quoted, patients.table), 12)}."
            )
        given = {name: _like(decision.history[name], patients, k) for name in needs(decision, fit)}
        for earlier, stage_spec in zip(self.study.decisions[:k], self.study.spec["stages"], strict=False):
            if (old := given.get(earlier.treatment.name)) and (
                ineligible := _ineligible(patients, stage_spec)
            ).any():
                skipped = (old.levels or []).index(NO_DECISION)
                given[old.name] = replace(old, values=np.where(ineligible, skipped, old.values))
        self._check_codes(patients, decision, given)
        variables = {
            name: _relevelled(given[name], old)
            if name in given
            else replace(old, values=np.full(count, np.nan))
            for name, old in decision.plan.variables.items()
        }
        sets = decision.support.options.sets(given, count)
        open_arms = decision.support.open(variables, sets)
        advised = open_arms.any(axis=0) & ~np.any(
            [(variables.get(n) or given[n]).blank for n in given], axis=0
        )
        advised &= ~_ineligible(patients, self.study.spec["stages"][k])
        main, tailoring = (
            block.columns_for(variables, count) for block in (decision.main, decision.tailoring)
        )
        stage = Stage(
            main, tailoring, np.full(count, -1), np.zeros(count), len(decision.arms), open=open_arms
        )
        # Without the main terms' columns, the open arms are all that restricts the rule: see `needs`.
        offered = fit.regression.offered_to(stage) if given.keys() >= variables.keys() else None
        offered = open_arms[:, None] if offered is None else offered
        q = np.where(offered, fit.regression.predict(fit.target, stage), -np.inf)
        return verdict_texts(decision.arms, replace(fit, q=q), advised)

    def _check_codes(self, patients: Patients, decision: Decision, given: dict[str, Variable]) -> None:
        """A few new patients can't show what stands apart, so they are judged beside the old ones."""
        old = {
            patients.source(name)[0]: decision.history[name].values
            for name in given
            if not given[name].levels
        }
        patients.missing.check(old)


def _ineligible(patients: Patients, stage: Spec) -> Bools:
    """New patients face a decision, unless they come with its eligibility column and that says no."""
    if "eligible" in stage and patients.locate(stage["eligible"]):
        return patients.numbers(stage["eligible"]).values == 0
    return np.zeros(patients.count, dtype=bool)


def _like(old: Variable, patients: Patients, k: int) -> Variable:
    """The new patients' column, with the old one's levels."""
    if old.levels is None:
        return replace(old, values=patients.numbers(old.name).values)
    new = patients.category(old.name)
    places = [old.place(level) for level in new.levels or []]
    if None in places:
        level = places.index(None)
        raise DataError(
            f"Column {quoted(old.name)}, {patients.where(old.name, int((new.values == level).argmax()))}: stage "
            f"{k + 1}'s rule knows {some(map(quoted, old.levels), 12)}, but not {quoted((new.levels or [])[level])}."
        )
    blank = old.levels.index(NO_DECISION) if NO_DECISION in old.levels else np.nan
    values = np.array([*places, blank], dtype=float)[np.where(new.blank, len(places), new.values).astype(int)]
    return replace(old, values=values)


def _relevelled(variable: Variable, fitted: Variable) -> Variable:
    """With only the levels that the stage was fitted to. The others become blank."""
    if variable.levels is None or fitted.levels is None:
        return variable
    places = [fitted.levels.index(level) if level in fitted.levels else np.nan for level in variable.levels]
    codes = np.where(variable.blank, len(places), variable.values).astype(int)
    return replace(fitted, values=np.array([*places, np.nan])[codes])
