"""The chance that each patient had of the arm that they received."""

from __future__ import annotations

from collections.abc import Generator
from dataclasses import dataclass

import numpy as np

from valuelab.regime.errors import DataError
from valuelab.regime.estimate.design import Decision, Study
from valuelab.regime.estimate.result import Propensities
from valuelab.regime.read.parse_column import quoted, some
from valuelab_sims.arrays import Bools, Floats, Ints
from valuelab_sims.regimes.fit import pick
from valuelab_sims.regimes.values import chances, logistic


@dataclass(frozen=True)
class Chance:
    """(patients,): of staying in the study and receiving one's arm. It is 1 for those not in the regression."""

    fitted: Floats  # from all patients, for describing coverage
    held_out: Floats  # from the other folds, for values
    summary: Propensities


def known_chance(study: Study, k: int) -> Floats | None:
    """What the specification gives, if it does."""
    decision, given = study.decisions[k], study.spec["stages"][k]["propensity"]
    if "column" in given:
        column = study.patients.numbers(given["column"])
        if (odd := decision.used & ~((column.values >= 1e-12) & (column.values <= 1))).any():
            at = int(odd.argmax())
            raise DataError(
                f"Column {quoted(column.name)} must give the chance of the arm received, above 0 and at most 1, "
                f"but {study.patients.where(column.name, at)} "
                + ("is blank." if column.blank[at] else f"has {column.values[at]:g}.")
            )
        return column.values
    if "known" not in given:
        return None
    if given["known"] == "equal":
        return np.full(len(decision.used), 1 / len(decision.record.treatment.levels or []))
    by_arm = {decision.treatment.place(arm): chance for arm, chance in given["known"].items()}
    if absent := [quoted(arm) for a, arm in enumerate(decision.arms) if a not in by_arm]:
        raise DataError(
            f"Stage {k + 1}: the known propensities of {quoted(decision.treatment.name)} lack {some(absent)}."
        )
    if abs((total := sum(given["known"].values())) - 1) > 0.02:
        raise DataError(
            f"Stage {k + 1}: the known propensities of {quoted(decision.treatment.name)} add up to {total:g}, "
            "not 1. If they differ between patients, give them in a column."
        )
    return np.array([by_arm[a] for a in range(len(decision.arms))], dtype=float)[decision.stage.arm]


def chance(decision: Decision, known: Floats | None, fold: Ints) -> Generator[None, None, Chance]:
    used, inputs = decision.used, decision.propensity.columns.T
    floor = min(0.01, 5 / np.sqrt(used.sum()) / np.log(used.sum()))
    if known is None:
        both = yield from _estimate(inputs, decision.stage.arm, decision.stage.arms, used, fold)
        floored, both = int((both[1, used] < floor).sum()), np.maximum(both, floor)
        terms = some((":".join(term) for term in decision.plan.propensity), 12)
        source = f"estimated by logistic regression on {terms}" if terms else "estimated by each arm's share"
    else:
        both, floored, source = np.stack([known, known]), 0, "known"
    least, median, most = np.quantile(both[0, used], [0, 0.5, 1]).tolist()
    if (dropped := decision.record.dropped & decision.advised).any():
        staying = yield from _estimate(inputs, dropped.astype(int), 2, used | dropped, fold)
        both = both * np.maximum(staying, floor)
    fitted, held_out = np.where(used, both, 1.0)
    return Chance(fitted, held_out, Propensities(source, least, median, most, floored))


def _estimate(
    inputs: Floats, group: Ints, groups: int, rows: Bools, fold: Ints
) -> Generator[None, None, Floats]:
    """The chance (2, patients) of one's own group: by maximum likelihood on all, and from the other folds.

    A held-out patient can be unlike all the rest, so those fits have a weak ridge against extreme chances.
    """
    yield
    start: Floats = np.zeros((groups - 1, len(inputs)))
    whole = logistic(inputs.compress(rows, axis=1), group[rows], start)
    both = np.stack([pick(chances(inputs, whole), group)] * 2)
    start = whole if np.abs(whole).max() < 5 else start
    for f in range(fold.max() + 1 if fold.any() else 0):
        yield
        held = fold == f
        start = logistic(inputs.compress(rows & ~held, axis=1), group[rows & ~held], start, ridge=1.0)
        both[1, held] = pick(chances(inputs.compress(held, axis=1), start), group[held])
        start = start if np.abs(start).max() < 5 else 0 * start
    return both
