"""Each stage's treatments and rewards: who faced a decision, who dropped out, and what is blank."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from valuelab.regime.errors import DataError, Fix, at_fault
from valuelab.regime.estimate.patients import Patients, Variable
from valuelab.regime.read.parse_column import fold, quoted, some
from valuelab.regime.spec.schema import GOALS, MOST_ARMS, Spec
from valuelab_sims.arrays import Bools, Floats

NO_DECISION = "(no decision)"
HARMS = {"died", "dead", "death", "deceased", "mortality", "relapse", "relapsed", "failure", "failed"}


@dataclass(frozen=True)
class Record:
    treatment: Variable  # blank without a decision
    decides: Bools  # faced a decision, or may have
    unsure: Bools  # nothing says whether they faced it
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
    stages = spec["stages"]
    treatments = [_read(patients.category, stage, k, "treatment") for k, stage in enumerate(stages)]
    rewards = [
        _read(patients.numbers, s, k, "reward") if "reward" in s else None for k, s in enumerate(stages)
    ]
    outcome, earns_zero = _outcome(patients, spec, rewards[-1])
    if outcome is None and "outcome" in spec:  # it is the last reward, and may have a level that counts as 1
        rewards[-1] = _scored(patients, spec["outcome"], spec)
    # silent[k]: nothing at all is recorded from stage k on
    silent = [np.ones(patients.count, dtype=bool) if outcome is None else outcome.blank]
    for treatment, reward in zip(reversed(treatments), reversed(rewards), strict=True):
        silent.insert(0, silent[0] & treatment.blank & (reward or treatment).blank)
    records: list[Record] = []
    lost = finished = np.zeros(patients.count, dtype=bool)
    for k, (stage, reward) in enumerate(zip(stages, rewards, strict=True)):
        treatment, decides, unsure, stated = _eligibility(patients, stage, treatments[k], k)
        lost = lost | (silent[k] & (np.isnan(records[-1].reward) & records[-1].decides if k else ~stated))
        stopping = silent[k] & ~stated & ~lost & ~finished
        skipping = bool((~decides & ~stopping & ~lost).any())
        if stopping.any() and _absent(patients, spec, stopping, k, earns_zero or skipping) == "lost":
            unsure, decides = np.logical_or(unsure, stopping & skipping), decides | stopping
        unsure, decides = unsure | (lost & ~(stated & decides)), decides | lost
        lost, finished = lost | (silent[k] & decides), silent[k] & ~decides
        _note_no_decision(patients, stage, treatment, int((~decides).sum()), k)
        earned = [] if reward is None else [_zero_where(patients, reward, ~decides)]
        records.append(Record(treatment, decides, unsure, earned))
    if outcome is not None:
        last = records[-1]
        if earns_zero:
            outcome = _zero_where(patients, outcome, ~last.decides & (patients.rows_of(outcome.name) < 0))
        records[-1] = replace(last, rewards=[*last.rewards, outcome])
    if patients.stage_labels:
        named = {patients.source(column.name)[1] for r in records for column in (r.treatment, *r.rewards)}
        if unused := [stage for k, stage in enumerate(patients.stage_labels) if k not in named]:
            patients.notes.append(
                f"The table has rows for stage {some(unused)}, whose treatments and rewards aren't analysed."
            )
    return records


def _read(read: Callable[[str], Variable], stage: Spec, k: int, field: str) -> Variable:
    with at_fault("stages", k, field):
        return read(stage[field])


def _absent(patients: Patients, spec: Spec, stopping: Bools, k: int, in_doubt: bool) -> str:
    """What became of patients whose records stop before stage k.

    They were lost, unless finishing there would leave just such a record: when the stages that they missed would
    earn 0, or when others skip this decision, so that these may have done so too and lack only an outcome.
    """
    if "absent" in spec or not in_doubt:
        return spec.get("absent", "lost")
    example = patients.where(spec["stages"][0]["treatment"], int(stopping.argmax()))
    raise DataError(
        f"The records of {patients_text(int(stopping.sum()))} stop before stage {k + 1}, such as the one in "
        f"{example}. Say whether they finished, needing no more decisions, or were lost to follow-up. If there "
        f"are both kinds, name a column that says who was eligible for stage {k + 1}.",
        ("absent",),
        [Fix("They were lost", ("absent",), "lost"), Fix("They finished", ("absent",), "finished")],
    )


def _eligibility(
    patients: Patients, stage: Spec, treatment: Variable, k: int
) -> tuple[Variable, Bools, Bools, Bools]:
    """The treatment of the eligible; who is eligible; who may be; and for whom a column says so."""
    name, given = quoted(treatment.name), ~treatment.blank
    decides = given
    unsure = stated = np.zeros(patients.count, dtype=bool)
    if "eligible" in stage:
        eligible = _read(patients.numbers, stage, k, "eligible")
        if (odd := ~eligible.blank & ~np.isin(eligible.values, (0, 1))).any():
            at = int(odd.argmax())
            patients.missing.check()
            raise DataError(
                f"Column {quoted(eligible.name)} says who is eligible, so it must hold 1 or 0, or yes or no, "
                f"but {patients.where(eligible.name, at)} has {eligible.values[at]:g}.",
                ("stages", k, "eligible"),
            )
        # In a long table, a patient with no row for the stage has no place for a 0.
        stated = patients.rows_of(eligible.name) >= 0
        decides = (eligible.values != 0) & stated | (eligible.blank & given)
        unsure = decides & eligible.blank & ~given
        if ignored := int((given & ~decides).sum()):
            patients.notes.append(
                f"Stage {k + 1}: {name} is ignored for {patients_text(ignored)} whom {quoted(eligible.name)} "
                "marks as not eligible."
            )
        treatment = replace(treatment, values=np.where(decides, treatment.values, np.nan)).among(decides)
    if (arms := len(treatment.levels or [])) > MOST_ARMS:
        raise DataError(
            f"Column {name} has {arms:,} different values, and the limit is {MOST_ARMS} arms. "
            "A treatment is a category: put doses into groups.",
            ("stages", k, "treatment"),
        )
    return treatment, decides, unsure, stated


def _note_no_decision(patients: Patients, stage: Spec, treatment: Variable, count: int, k: int) -> None:
    if not count:
        return
    why = (
        f"{quoted(stage['eligible'])} marks {patients_text(count)} as not eligible"
        if "eligible" in stage
        else f"{quoted(treatment.name)} is blank for {patients_text(count)}"
    )
    cure = " If some of them dropped out instead, name an eligibility column." * ("eligible" not in stage)
    patients.notes.append(
        f"Stage {k + 1}: {why}, which is taken to mean no decision at this stage. "
        f"What was observed for them is carried back.{cure}"
    )


def _zero_where(patients: Patients, reward: Variable, skipped: Bools) -> Variable:
    """A stage that didn't happen earns nothing."""
    if not (empty := reward.blank & skipped).any():
        return reward
    note = (
        f"{quoted(reward.name)} counts as 0 for {patients_text(int(empty.sum()))} who had no decision then."
    )
    patients.notes += [note] * (note not in patients.notes)
    return replace(reward, values=np.where(empty, 0.0, reward.values))


def _check_goal(patients: Patients, spec: Spec, outcome: Variable) -> None:
    """Nobody means to learn the regime with the most deaths, unless the column counts the other way round."""
    harm = fold(patients.source(outcome.name)[0]) in HARMS
    if harm and GOALS[spec["goal"]] > 0 and np.isin(outcome.values[~outcome.blank], (0, 1)).all():
        ones = (patients.category(outcome.name).levels or ["1"])[-1]
        raise DataError(
            f"The goal is to make {quoted(outcome.name)} as common as possible. Say that lower is better, or "
            f"confirm that {quoted(ones)} is the good outcome.",
            ("goal",),
            [Fix("Lower is better", ("goal",), "minimize"), Fix(f"{ones} is good", ("success",), ones)],
        )


def _scored(patients: Patients, name: str, spec: Spec) -> Variable:
    """The outcome as numbers. One of two levels is 1 for the level that counts as a success, and 0 otherwise."""
    if "success" not in spec:
        cells = patients.cells(patients.source(name)[0])
        try:
            outcome = patients.numbers(name)
        except DataError:
            if cells.dtype.kind == "f" or len(levels := patients.category(name).levels or []) != 2:
                raise
        else:
            _check_goal(patients, spec, outcome)
            return outcome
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


def _outcome(patients: Patients, spec: Spec, last_reward: Variable | None) -> tuple[Variable | None, bool]:
    """The outcome, unless it is the last reward, and whether a patient who finishes early goes without one.

    In a long table, a patient whose rows stop early may still have an outcome.
    """
    with at_fault("outcome"):
        if "outcome" not in spec or (last_reward and last_reward.name == patients.name(spec["outcome"])):
            return None, True
        outcome, (heading, k) = _scored(patients, spec["outcome"], spec), patients.source(spec["outcome"])
    if k is None or (patients.rows[k] >= 0).all():
        return outcome, False
    if any(patients.source(stage["reward"])[0] == heading for stage in spec["stages"] if "reward" in stage):
        return outcome, True
    if (
        patients.varies(heading) is None
        and (own := _scored(patients, heading, spec)).blank.sum() < outcome.blank.sum()
    ):
        patients.notes.append(
            f"Column {quoted(heading)} has one value for each patient, which is also the outcome of those "
            f"with no row for stage {patients.stage_labels[k]}."
        )
        return replace(outcome, values=own.values), False
    return outcome, False
