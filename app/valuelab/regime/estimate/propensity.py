"""The chance that each patient had of the arm that they received."""

from __future__ import annotations

from collections.abc import Generator
from dataclasses import dataclass

import numpy as np

from valuelab.regime.errors import DataError, at_fault
from valuelab.regime.estimate import support, terms
from valuelab.regime.estimate.design import Decision, Study
from valuelab.regime.estimate.options import members
from valuelab.regime.estimate.result import Propensities
from valuelab.regime.read.parse_column import quoted, some
from valuelab_sims.arrays import Floats, Ints
from valuelab_sims.regimes.fit import pick
from valuelab_sims.regimes.values import chances, logistic


@dataclass(frozen=True)
class Chance:
    """(patients,): of receiving one's arm. It is 1 for those not in the regression."""

    fitted: Floats  # from all patients, for describing coverage
    held_out: Floats  # from the other folds, for values
    summary: Propensities


def known_chance(study: Study, k: int) -> Floats | None:
    """What the specification gives, if it does."""
    decision, given = study.decisions[k], study.spec["stages"][k]["propensity"]
    with at_fault("stages", k, "propensity"):
        if "column" in given:
            return _logged(study, decision, given["column"])
        if "known" not in given:
            return None
        open_arms = members(decision.sets, decision.support.options.arms)
        if given["known"] == "equal":
            return 1 / np.maximum(open_arms.sum(axis=0), 1)
        return _by_arm(decision, given["known"], f"Stage {k + 1}: the known propensities")


def _logged(study: Study, decision: Decision, name: str) -> Floats:
    column = study.patients.numbers(name)
    if (odd := decision.used & ~((column.values >= 1e-12) & (column.values <= 1))).any():
        at = int(odd.argmax())
        raise DataError(
            f"Column {quoted(column.name)} must give the chance of the arm received, above 0 and at most 1, "
            f"but {study.patients.where(column.name, at)} "
            + ("is blank." if column.blank[at] else f"has {column.values[at]:g}.")
        )
    return column.values


def _by_arm(decision: Decision, given: dict[str, float], where: str) -> Floats:
    """The chances must add up to 1 within each set of open arms, or over all of them."""
    treatment, chance = decision.record.treatment, np.ones(len(decision.sets))
    levels, where = treatment.levels or [], f"{where} of {quoted(treatment.name)}"
    by_arm = {treatment.place(arm): each for arm, each in given.items()}
    for bits in np.unique(decision.sets[decision.used]).tolist():
        arms = [a for a in range(len(levels)) if bits >> a & 1]
        if len(arms) == 1:
            continue
        if absent := [quoted(levels[a]) for a in arms if a not in by_arm]:
            raise DataError(f"{where} lack {some(absent)}.")
        total = sum(by_arm[a] for a in arms)
        if abs(total - 1) > 0.02 and abs(sum(given.values()) - 1) > 0.02:
            raise DataError(
                f"{where} add up to {total:g}, not 1, over {some(quoted(levels[a]) for a in arms)}. If they "
                "differ between patients, give them in a column."
            )
        shared = total if decision.support.options.closures else 1.0
        for a in arms:
            chance[(decision.sets == bits) & (treatment.values == a)] = by_arm[a] / shared
    return chance


def chance(decision: Decision, known: Floats | None, fold: Ints) -> Generator[None, None, Chance]:
    used = decision.used
    if known is None:
        both, floor = (yield from _estimate(decision, fold)), support.floor(int(used.sum()))
        floored, both = int((both[1, used] < floor).sum()), np.maximum(both, floor)
        names = some(map(terms.written, decision.plan.propensity), 12)
        source = f"estimated by logistic regression on {names}" if names else "estimated by each arm's share"
    else:
        both, floored, source = np.stack([known, known]), 0, "known"
    least, median, most = np.quantile(both[0, used], [0, 0.5, 1]).tolist()
    fitted, held_out = np.where(used, both, 1.0)
    return Chance(fitted, held_out, Propensities(source, least, median, most, floored))


def _estimate(decision: Decision, fold: Ints) -> Generator[None, None, Floats]:
    """The chance (2, patients) of one's own arm: by maximum likelihood on all, and from the other folds.

    A held-out patient can be unlike all the rest, so those fits have a weak ridge against extreme chances.
    """
    inputs, start = decision.propensity.columns.T, decision.assignment
    assert start is not None
    arm = np.nan_to_num(decision.record.treatment.values).astype(int)
    open_arms = members(decision.sets, decision.support.options.arms)
    both = np.stack([pick(chances(inputs, start, open_arms), arm)] * 2)
    for f in range(fold.max() + 1 if fold.any() else 0):
        yield
        held, rest = fold == f, decision.treated & (fold != f)
        start = start if np.abs(start).max() < 5 else 0 * start
        start = logistic(
            inputs.compress(rest, axis=1), arm[rest], start, 1.0, open_arms.compress(rest, axis=1)
        )
        both[1, held] = pick(chances(inputs.compress(held, axis=1), start, open_arms[:, held]), arm[held])
    return both
