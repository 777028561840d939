"""The regimes that are stated rather than learnt: the specification's own, and the fixed ones."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, product

import numpy as np

from valuelab.regime.errors import DataError, at_fault
from valuelab.regime.estimate.describe import open_sets
from valuelab.regime.estimate.design import Decision, Study
from valuelab.regime.read.parse_column import quoted, some
from valuelab_sims.arrays import Bools, Ints
from valuelab_sims.regimes.fit import Regression, pick

MOST_FIXED = 16


@dataclass(frozen=True)
class Regime:
    name: str
    kind: str
    arms: list[Ints]  # each stage's arm for every patient


def stated_regimes(study: Study) -> list[Regime]:
    """The specification's rule, if it has one, and the regimes that tailor only as far as the open arms do."""
    stated = []
    if "rule" in study.spec["stages"][0]:
        rules = []
        for k in range(len(study.stages)):
            with at_fault("stages", k, "rule"):
                rules.append(_apply_rule(study, k))
        stated.append(Regime("The given rule", "given", rules))
    stated += (plain := [_one_arm_each(study, sequence) for sequence in _sequences(study)])
    if any(decision.support.overlap for decision in study.decisions):
        stated += _realistic(study, plain)
    if any(decision.support.options.closures for decision in study.decisions):
        embedded = list(islice(_embedded(study, study.weight > 0, [], [], False), MOST_FIXED + 1))
        stated += [regime for regime, mixed in embedded if mixed and len(embedded) <= MOST_FIXED]
    return stated


def _realistic(study: Study, regimes: Sequence[Regime]) -> Iterator[Regime]:
    """Each regime that needs it, changed to spare patients an arm that their like all but never receive.

    Otherwise a learnt regime that gives one arm wherever it can would pass for a tailored one.
    """
    masks = [(d.support.listed(d.sets), d.support.likely(d.plan.variables, d.sets)) for d in study.decisions]
    for regime in regimes:
        arms = [
            np.where(pick(listed & ~likely, given), likely.argmax(axis=0), given)
            for given, (listed, likely) in zip(regime.arms, masks, strict=True)
        ]
        if any(
            (new != old)[d.used].any() for new, old, d in zip(arms, regime.arms, study.decisions, strict=True)
        ):
            yield Regime(f"{regime.name}, as far as the arms overlap", "fixed", arms)


def _following(decision: Decision, following: Bools, arms: Ints) -> Bools:
    return following & (~decision.stage.deciding | (decision.stage.arm == arms))


def _choices(
    decision: Decision, following: Bools, first: bool
) -> tuple[dict[int, list[int]], dict[int, int]]:
    """The sets of open arms that these patients meet, and apart from them those that leave no decision.

    Such a set is a later stage's lone arm that nobody else can have, as "continue" is for responders.
    """
    found = np.unique(decision.sets[following & decision.used])
    listed = decision.support.listed(found)
    sets = {bits: np.flatnonzero(arms).tolist() for bits, arms in zip(found.tolist(), listed.T, strict=True)}
    forced = {bits: arms[0] for bits, arms in sets.items() if listed[arms].sum() == 1}
    forced = {} if first or len(forced) == len(sets) else forced
    return {bits: arms for bits, arms in sets.items() if bits not in forced}, forced


def _by_set(decision: Decision, chosen: dict[int, int], otherwise: int) -> Ints:
    arms = np.full(len(decision.sets), otherwise, dtype=np.int8)
    for bits, arm in chosen.items():
        arms[decision.sets == bits] = arm
    return arms


def _one_arm_each(study: Study, sequence: Sequence[int]) -> Regime:
    following, arms = study.weight > 0, list[Ints]()
    for decision, arm in zip(study.decisions, sequence, strict=True):
        forced = _choices(decision, following, not arms)[1] if decision.support.options.closures else {}
        arms.append(_by_set(decision, forced, arm))
        following = _following(decision, following, arms[-1])
    name = ", then ".join(decision.arms[a] for decision, a in zip(study.decisions, sequence, strict=True))
    return Regime(f"Always {name}", "fixed", arms)


def _embedded(
    study: Study, following: Bools, arms: list[Ints], names: list[str], mixed: bool
) -> Iterator[tuple[Regime, bool]]:
    """Every way to go on by choosing one arm from each open set, and whether some stage then mixes its arms."""
    if len(arms) == len(study.decisions):
        yield Regime(f"Always {', then '.join(names)}", "fixed", arms), mixed
        return
    decision = study.decisions[len(arms)]
    (sets, forced), where = _choices(decision, following, not arms), open_sets(decision, following)
    for choice in product(*sets.values()) if sets else ():
        chosen, mixes = dict(zip(sets, choice, strict=True)), len(set(choice)) > 1
        parts = [f"{decision.arms[a]} ({where[bits]})" for bits, a in chosen.items()]
        name = " or ".join(parts) if mixes else decision.arms[choice[0]]
        given = _by_set(decision, chosen | forced, choice[0])
        later = _following(decision, following, given)
        yield from _embedded(study, later, [*arms, given], [*names, name], mixed or mixes)


def is_supported(study: Study, whole: Sequence[Regression], regime: Regime) -> bool:
    """False if the regime leads patients to an arm that too few like them received."""
    following = study.weight > 0
    for decision, regression, arms in zip(study.decisions, whole, regime.arms, strict=True):
        rows = following & decision.used
        if regression.offered is not None:
            usable = regression.offered[:, 0] & decision.support.ample(decision.sets)
            if not pick(usable, arms)[rows].all():
                return False
        following = _following(decision, following, arms)
    return True


def where_open(study: Study, regime: Regime) -> list[Ints]:
    """The regime's arms, with an open one for patients who have left it and can't have its own."""
    arms = []
    for decision, given in zip(study.decisions, regime.arms, strict=True):
        listed = decision.support.listed(decision.sets) if decision.support.options.closures else None
        arms.append(given if listed is None else np.where(pick(listed, given), given, listed.argmax(axis=0)))
    return arms


def _sequences(study: Study) -> list[tuple[int, ...]]:
    counts = [stage.arms for stage in study.stages]
    if math.prod(counts) <= MOST_FIXED or len(counts) == 1:
        return list(product(*map(range, counts)))
    shared = [arm for arm in study.decisions[0].arms if all(arm in d.arms for d in study.decisions)]
    steady = [tuple(decision.arms.index(arm) for decision in study.decisions) for arm in shared]
    received = np.stack([stage.arm for stage in study.stages], axis=1)
    rows = received[(received >= 0).all(axis=1)].view(f"V{len(counts)}").ravel()
    found, times = np.unique(rows, return_counts=True)
    common = [tuple(found[i].tobytes()) for i in np.argsort(-times, kind="stable")[:MOST_FIXED]]
    study.patients.notes.append(
        f"Of the many fixed regimes, up to {MOST_FIXED} are shown: those that keep to one arm, then the commonest."
    )
    return list(dict.fromkeys(steady + common))[:MOST_FIXED]


def _apply_rule(study: Study, k: int) -> Ints:
    decision, where = study.decisions[k], f"Stage {k + 1}: the rule"
    arms = np.zeros(study.patients.count, dtype=np.int8)
    for clause in reversed(
        study.spec["stages"][k]["rule"]
    ):  # so that the first clause that holds has the last word
        if (arm := decision.treatment.place(clause["give"])) is None:
            raise DataError(
                f"{where} gives {quoted(str(clause['give']))}, which nobody received. "
                f"Column {quoted(decision.treatment.name)} has {some(map(quoted, decision.arms), 20)}."
            )
        if "column" not in clause:
            arms[:] = arm
            continue
        column = decision.plan.variables[study.patients.name(clause["column"])]
        if column.levels is not None:
            if "equals" not in clause or (level := column.place(clause["equals"])) is None:
                levels = some(map(quoted, column.levels), 20)
                raise DataError(
                    f'{where} must test the category {quoted(column.name)} with "equals" one of {levels}.'
                )
            arms[column.values == level] = arm
        elif isinstance(clause.get("equals"), str):
            raise DataError(f"{where} compares {quoted(column.name)}, which holds numbers, with text.")
        else:
            arms[column.values > clause.get("above", np.inf)] = arm
            arms[column.values < clause.get("below", -np.inf)] = arm
            arms[column.values == clause.get("equals", np.nan)] = arm
    return arms
