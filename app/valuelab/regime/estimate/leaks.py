"""Refusing predictors that can't have been known when the decision was made."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from valuelab.regime.errors import DataError, Fix, at_fault
from valuelab.regime.estimate.patients import Patients, Variable
from valuelab.regime.read.parse_column import quoted, some
from valuelab.regime.spec.schema import MOST_ARMS, MOST_LEVELS, Spec
from valuelab_sims.arrays import Bools, Floats

ENOUGH = 20  # in fewer rows than this, two columns can match by chance


class Timeline:
    """What the specification and the table say about when each column became known. Stages count from 0."""

    def __init__(self, patients: Patients, spec: Spec) -> None:
        self.patients, self.spec = patients, spec
        self.measured = {patients.name(name): k - 1 for name, k in spec.get("measured", {}).items()}
        self.roles: dict[
            str, tuple[int, str]
        ] = {}  # column → the first stage that may use it, and what it is
        stages = spec["stages"]
        for k, stage in enumerate(stages):
            for field in [field for field in ("treatment", "reward") if field in stage]:
                with at_fault("stages", k, field):
                    self._assign(stage[field], k + 1, f"the {field} at stage {k + 1}")
        self.eligibility = {
            patients.name(stage["eligible"]): k
            for k, stage in reversed(list(enumerate(stages)))
            if "eligible" in stage
        }
        if "outcome" in spec:
            with at_fault("outcome"):
                outcome = patients.name(spec["outcome"])
                if "reward" in stages[-1] and patients.name(stages[-1]["reward"]) == outcome:
                    del self.roles[outcome]
                self._assign(outcome, len(stages), "the outcome")
        self.places = [
            patients.source(stage["treatment"])[1] for stage in stages
        ]  # among a long table's stages
        places = [place for place in self.places if place is not None]
        if patients.ordered and places != sorted(places):
            order = ", ".join(quoted(stage["treatment"]) for stage in stages)
            raise DataError(
                f"The treatments {order} are out of order: the table's stages run {some(patients.stage_labels, 20)}. "
                "List the first stage first, or correct the order of the stages.",
                ("stage_order",),
            )
        if "outcome" in spec and patients.ordered and self.places[-1] is not None:
            self._check_outcome(spec, self.places[-1])

    def _check_outcome(self, spec: Spec, last: int) -> None:
        """In a long table, the outcome must follow the last treatment."""
        patients, labels, count = self.patients, self.patients.stage_labels, len(spec["stages"])
        name, (heading, place) = patients.name(spec["outcome"]), patients.source(spec["outcome"])
        if place is None or place > last or self.measured.get(name, 0) >= count:
            return
        treated = patients.filled(patients.source(spec["stages"][-1]["treatment"])[0])
        recorded = np.flatnonzero(patients.filled(heading).any(axis=1))
        # A closing visit with no treatment suggests that each visit's measurement precedes its treatment.
        if place == last and (recorded[-1] <= last or treated[last + 1 :].any()):
            return
        final = f"{heading}_{labels[recorded[-1]]}"
        vouch = spec.get("measured", {}) | {name: count + 1}
        raise DataError(
            f"The outcome {quoted(name)} isn't the last of {quoted(heading)}, and may have been measured before "
            f"the treatment at stage {labels[last]}. Choose a later outcome, or say that this one came after.",
            ("outcome",),
            [
                Fix(f"Use {final}", ("outcome",), final),
                Fix("It came after the treatment", ("measured",), vouch),
            ],
        )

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
        labels = self.patients.stage_labels
        if (now := self.places[k]) is not None:
            if self.patients.ordered:
                return place > now
            if place not in self.places:
                raise DataError(
                    f"The table doesn't show whether stage {labels[place]} came before stage {labels[now]}. "
                    "Put the stages in order.",
                    ("stage_order",),
                    [Fix(f"They run {some(labels, 20)}", ("stage_order",), labels)],
                )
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
        if not vouched and used.sum() >= ENOUGH and _gives_away(predictor.values[used], own.values[used], k):
            vouch = self.spec.get("measured", {}) | {predictor.name: k + 1}
            raise DataError(
                f"Column {quoted(predictor.name)} can't be a predictor at stage {k + 1}: it gives away "
                f"{quoted(own.name)}, as a copy of the treatment would. If it really was known before the "
                "decision, say so.",
                ("measured",),
                [Fix("It was known before", ("measured",), vouch)],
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


def _gives_away(values: Floats, arms: Floats, k: int) -> bool:
    """Whether a column of a few values is a finer coding of the arm, or a coarser one that singles one out.

    After the first stage the second kind is usual and proper: responders continue, and only they do.
    """
    if len(np.unique(values[:1000])) > MOST_LEVELS:
        return False
    levels, codes = np.unique(values, return_inverse=True)
    if not 1 < len(levels) <= min(MOST_LEVELS, len(values) / 5):
        return False
    seen = np.zeros((len(levels), MOST_ARMS), dtype=bool)
    seen[codes, arms.astype(int)] = True
    certain = seen.sum(axis=1) == 1
    return bool(certain.all() or (k == 0 and certain.any() and seen.sum(axis=0).max() == 1))


def _rescaled(values: Floats, reward: Floats) -> bool:
    if len(values) < 3 or not np.ptp(values) or not np.ptp(reward):
        return False
    if len(values) < ENOUGH:
        return bool((values == reward).all())
    x, y = ((column - column.mean()) / np.ptp(column) for column in (values, reward))
    return bool((x @ y) ** 2 > (1 - 1e-12) * (x @ x) * (y @ y))
