"""Refusing predictors that can't have been known when the decision was made."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from valuelab.regime.errors import DataError
from valuelab.regime.estimate.patients import Patients, Variable
from valuelab.regime.read.parse_column import number, quoted
from valuelab.regime.spec.schema import MOST_ARMS, MOST_LEVELS, Spec
from valuelab_sims.arrays import Bools, Floats

ENOUGH = 20  # in fewer rows than this, two columns can match by chance


class Timeline:
    """What the specification and the table say about when each column became known. Stages count from 0."""

    def __init__(self, patients: Patients, spec: Spec) -> None:
        self.patients = patients
        self.measured = {patients.name(name): k - 1 for name, k in spec.get("measured", {}).items()}
        self.roles: dict[
            str, tuple[int, str]
        ] = {}  # column → the first stage that may use it, and what it is
        stages = spec["stages"]
        for k, stage in enumerate(stages):
            self._assign(stage["treatment"], k + 1, f"the treatment at stage {k + 1}")
            if "reward" in stage:
                self._assign(stage["reward"], k + 1, f"the reward at stage {k + 1}")
        self.eligibility = {
            patients.name(stage["eligible"]): k
            for k, stage in reversed(list(enumerate(stages)))
            if "eligible" in stage
        }
        if "outcome" in spec:
            if "reward" in stages[-1] and patients.name(stages[-1]["reward"]) == patients.name(
                spec["outcome"]
            ):
                del self.roles[patients.name(spec["outcome"])]
            self._assign(spec["outcome"], len(stages), "the outcome")
        self.places = [
            patients.source(stage["treatment"])[1] for stage in stages
        ]  # among a long table's stages
        self.numbered = all(number(stage) is not None for stage in patients.stage_labels)
        places = [place for place in self.places if place is not None]
        if self.numbered and places != sorted(places):
            order = ", ".join(quoted(stage["treatment"]) for stage in stages)
            raise DataError(f"The treatments {order} are out of order. List the first stage first.")

    def _assign(self, name: str, known: int, role: str) -> None:
        if (name := self.patients.name(name)) in self.roles:
            raise DataError(f"Column {quoted(name)} can't be both {self.roles[name][1]} and {role}.")
        self.roles[name] = known, role

    def check_name(self, name: str, k: int) -> None:
        """Refuse a column that is known to come after decision k."""
        known, role = self.roles.get(name, (0, ""))
        if known > k:
            raise _leak(name, k, f"it is {role}")
        if self.measured.get(name, 0) > k:
            raise _leak(name, k, "the specification says that it is measured later")
        if self.eligibility.get(name, 0) > k and name not in self.measured and name not in self.roles:
            raise _leak(name, k, f"it says who is eligible at stage {self.eligibility[name] + 1}")
        if name == self.patients.id_column:
            raise DataError(f"Column {quoted(name)} identifies the patient, so it can't be a predictor.")
        heading, place = self.patients.source(name)
        if self.patients.stage_labels and name not in self.measured:
            filled = np.flatnonzero(self.patients.filled(heading).any(axis=1)).tolist()
            places = filled if place is None else [place]
            if places and all(self._later(at, k) for at in places):
                raise _leak(
                    name, k, f"it is recorded at stage {self.patients.stage_labels[places[0]]} of the table"
                )
            if place is None and any(self.patients.source(other)[0] == heading for other in self._unknown(k)):
                raise _leak(name, k, "that column holds the outcome, a reward or a treatment")

    def _later(self, place: int, k: int) -> bool:
        if self.numbered and (now := self.places[k]) is not None:
            return place > now
        return place in self.places[k + 1 :] and place not in self.places[: k + 1]

    def _unknown(self, k: int) -> list[str]:
        return [name for name, (known, _) in self.roles.items() if known > k]

    def check_values(
        self,
        predictor: Variable,
        k: int,
        used: Bools,
        treatments: Sequence[Variable],
        rewards: Sequence[Variable],
    ) -> None:
        """Refuse a column that repeats one of those that come after decision k, under another name or coding."""
        vouched = predictor.name in self.roles or predictor.name in self.measured
        for later in treatments[k : k + 1] if vouched else treatments[k:]:
            rows = used & ~later.blank
            if (later is treatments[k] or rows.sum() >= ENOUGH) and _recoded(
                predictor.values[rows], later.values[rows]
            ):
                raise _leak(
                    predictor.name, k, f"it is a copy of {quoted(later.name)}, {self.roles[later.name][1]}"
                )
        own = treatments[k]
        if not vouched and used.sum() >= ENOUGH and _gives_away(predictor.values[used], own.values[used]):
            raise DataError(
                f"Column {quoted(predictor.name)} can't be a predictor at stage {k + 1}: it gives away "
                f"{quoted(own.name)}, as a copy of the treatment would. If it really was known before the "
                'decision, say so under "measured".'
            )
        for reward in rewards:
            known, role = self.roles[reward.name]
            rows = used & ~reward.blank
            if known > k and not vouched and _rescaled(predictor.values[rows], reward.values[rows]):
                raise _leak(predictor.name, k, f"it is a copy of {quoted(reward.name)}, {role}")


def _leak(name: str, k: int, why: str) -> DataError:
    return DataError(
        f"Column {quoted(name)} can't be a predictor at stage {k + 1}: {why}. "
        "Use only what was known before the decision."
    )


def _recoded(values: Floats, arms: Floats) -> bool:
    """Whether each arm has a value of its own, and always that one."""
    codes, example = arms.astype(int), np.full(MOST_ARMS, np.nan)
    example[codes] = values
    seen = example[~np.isnan(example)]
    return len(set(seen.tolist())) == len(seen) > 1 and bool((example[codes] == values).all())


def _gives_away(values: Floats, arms: Floats) -> bool:
    """Whether a column of a few values is a finer coding of the arm, or a coarser one that singles one out."""
    if len(np.unique(values[:1000])) > MOST_LEVELS:
        return False
    levels, codes = np.unique(values, return_inverse=True)
    if not 1 < len(levels) <= min(MOST_LEVELS, len(values) / 5):
        return False
    seen = np.zeros((len(levels), MOST_ARMS), dtype=bool)
    seen[codes, arms.astype(int)] = True
    certain = seen.sum(axis=1) == 1
    return bool(certain.all() or (certain.any() and seen.sum(axis=0).max() == 1))


def _rescaled(values: Floats, reward: Floats) -> bool:
    if len(values) < 3 or not np.ptp(values) or not np.ptp(reward):
        return False
    if len(values) < ENOUGH:
        return bool((values == reward).all())
    x, y = ((column - column.mean()) / np.ptp(column) for column in (values, reward))
    return bool((x @ y) ** 2 > (1 - 1e-12) * (x @ x) * (y @ y))
