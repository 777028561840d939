"""Each stage's treatments and rewards: who faced a decision, who dropped out, and what is blank."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from valuelab.regime.errors import DataError, Fix
from valuelab.regime.estimate.patients import Patients, Variable
from valuelab.regime.read.parse_column import quoted, some
from valuelab.regime.spec.schema import MOST_ARMS, Spec
from valuelab_sims.arrays import Bools, Floats

NO_DECISION = "(no decision)"


@dataclass(frozen=True)
class Record:
    treatment: Variable  # blank without a decision
    decides: Bools  # faced a decision, or may have
    unsure: Bools  # both eligibility and treatment are blank
    rewards: list[Variable]  # the stage's reward and, at the last stage, the outcome

    @property
    def dropped(self) -> Bools:
        return self.decides & self.treatment.blank

    @property
    def reward(self) -> Floats:
        return sum((reward.values for reward in self.rewards), np.zeros(len(self.decides)))

    @property
    def as_predictor(self) -> Variable:
        """To a later stage, having had no decision is one more level of the treatment."""
        levels = self.treatment.levels or []
        values = np.where(self.decides, self.treatment.values, len(levels))
        return replace(self.treatment, values=values, levels=[*levels, NO_DECISION])


def patients_text(count: int) -> str:
    return "1 patient" if count == 1 else f"{count:,} patients"


def read_records(patients: Patients, spec: Spec) -> list[Record]:
    records = [_record(patients, stage, k) for k, stage in enumerate(spec["stages"], 1)]
    last = records[-1]
    if "outcome" in spec and patients.name(spec["outcome"]) not in [reward.name for reward in last.rewards]:
        records[-1] = replace(last, rewards=[*last.rewards, _outcome(patients, spec, last.decides)])
    if patients.stage_labels:
        named = {patients.source(column.name)[1] for r in records for column in (r.treatment, *r.rewards)}
        if unused := [stage for k, stage in enumerate(patients.stage_labels) if k not in named]:
            patients.notes.append(
                f"The table has rows for stage {some(unused)}, whose treatments and rewards aren't analysed."
            )
    return records


def _record(patients: Patients, stage: Spec, k: int) -> Record:
    treatment = patients.category(stage["treatment"])
    name, given = quoted(treatment.name), ~treatment.blank
    decides, unsure = given, np.zeros(patients.count, dtype=bool)
    if "eligible" in stage:
        eligible = patients.numbers(stage["eligible"])
        if (odd := ~eligible.blank & ~np.isin(eligible.values, (0, 1))).any():
            at = int(odd.argmax())
            raise DataError(
                f"Column {quoted(eligible.name)} says who is eligible, so it must hold 1 or 0, or yes or no, "
                f"but {patients.where(eligible.name, at)} has {eligible.values[at]:g}."
            )
        # In a long table, a patient with no row for the stage has no place for a 0.
        decides = (eligible.values != 0) & (patients.rows_of(eligible.name) >= 0) | (eligible.blank & given)
        unsure = decides & eligible.blank & ~given
        if ignored := int((given & ~decides).sum()):
            patients.notes.append(
                f"Stage {k}: {name} is ignored for {patients_text(ignored)} whom {quoted(eligible.name)} "
                "marks as not eligible."
            )
        treatment = replace(treatment, values=np.where(decides, treatment.values, np.nan)).among(decides)
    if (arms := len(treatment.levels or [])) > MOST_ARMS:
        raise DataError(
            f"Column {name} has {arms:,} different values, and the limit is {MOST_ARMS} arms. "
            "A treatment is a category: put doses into groups."
        )
    if not decides.all():
        why = (
            f"{quoted(stage['eligible'])} marks {patients_text(int((~decides).sum()))} as not eligible, which"
            if "eligible" in stage
            else f"{name} is blank for {patients_text(int((~decides).sum()))}, which"
        )
        cure = (
            "" if "eligible" in stage else " If some of them dropped out instead, name an eligibility column."
        )
        patients.notes.append(
            f"Stage {k}: {why} is taken to mean no decision at this stage. "
            f"What was observed for them is carried back.{cure}"
        )
    rewards = (
        [_zero_where(patients, patients.numbers(stage["reward"]), ~decides)] if "reward" in stage else []
    )
    return Record(treatment, decides, unsure, rewards)


def _zero_where(patients: Patients, reward: Variable, skipped: Bools) -> Variable:
    """A stage that didn't happen earns nothing."""
    if not (empty := reward.blank & skipped).any():
        return reward
    note = (
        f"{quoted(reward.name)} counts as 0 for {patients_text(int(empty.sum()))} who had no decision then."
    )
    patients.notes += [note] * (note not in patients.notes)
    return replace(reward, values=np.where(empty, 0.0, reward.values))


def _scored(patients: Patients, name: str, spec: Spec) -> Variable:
    """The outcome as numbers. One of two levels is 1 for the level that counts as a success, and 0 otherwise."""
    if "success" not in spec:
        cells = patients.cells(patients.source(name)[0])
        try:
            return patients.numbers(name)
        except DataError:
            if cells.dtype.kind == "f" or len(levels := patients.category(name).levels or []) != 2:
                raise
        raise DataError(
            f"The outcome {quoted(name)} is {quoted(levels[0])} or {quoted(levels[1])}. Say which counts as 1.",
            ("success",),
            [Fix(f"{level} counts as 1", ("success",), level) for level in levels],
        )
    outcome = patients.category(name)
    levels = outcome.levels or []
    if len(levels) > 2 or (place := outcome.place(spec["success"])) is None:
        raise DataError(
            f"The outcome {quoted(name)} should be {quoted(str(spec['success']))} or one other value, but it "
            f"holds {some(map(quoted, levels))}.",
            ("success",),
        )
    return Variable(outcome.name, np.where(outcome.blank, np.nan, outcome.values == place), None)


def _outcome(patients: Patients, spec: Spec, decides: Bools) -> Variable:
    """In a long table, a patient whose rows stop early may still have an outcome."""
    outcome, (heading, k) = _scored(patients, spec["outcome"], spec), patients.source(spec["outcome"])
    if k is None or not (absent := patients.rows[k] < 0).any():
        return outcome
    if any(patients.source(stage["reward"])[0] == heading for stage in spec["stages"] if "reward" in stage):
        return _zero_where(patients, outcome, absent & ~decides)
    if patients.varies(heading) is None:
        patients.notes.append(
            f"Column {quoted(heading)} has one value for each patient, which is also the outcome of those "
            f"with no row for stage {patients.stage_labels[k]}."
        )
        return replace(outcome, values=_scored(patients, heading, spec).values)
    return outcome
