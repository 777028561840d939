"""The regimes to compare, and what each is worth."""

from __future__ import annotations

import math
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from valuelab.regime.errors import DataError
from valuelab.regime.estimate.design import Study
from valuelab.regime.estimate.propensity import Chance
from valuelab.regime.estimate.result import Estimate, RegimeValue
from valuelab.regime.read.parse_column import quoted, some
from valuelab_sims.arrays import Bools, Floats, Ints
from valuelab_sims.regimes.bootstrap import student
from valuelab_sims.regimes.fit import Fit, Regression, backward
from valuelab_sims.regimes.trees import TreeRegression
from valuelab_sims.regimes.values import effective_sample_size, scores

MOST_FIXED = 16


@dataclass(frozen=True)
class Regime:
    name: str
    kind: str
    arms: list[Ints]  # each stage's arm for every patient


def regressions(study: Study, rows: Bools | None = None) -> list[Regression]:
    weights = None if rows is None else rows[None].astype(float)
    if study.spec["regressor"] == "trees":
        return [TreeRegression(stage, weights, study.spec["seed"]) for stage in study.stages]
    return [Regression(stage, weights) for stage in study.stages]


def choices(fits: Sequence[Fit]) -> list[Ints]:
    return [fit.choice[0] for fit in fits]


def stated_regimes(study: Study) -> list[Regime]:
    """The specification's rule, if it has one, and the regimes that give everyone one arm at each stage."""
    stated = []
    if "rule" in study.spec["stages"][0]:
        stated.append(
            Regime("The given rule", "given", [_apply_rule(study, k) for k in range(len(study.stages))])
        )
    for sequence in _sequences(study):
        name = ", then ".join(decision.arms[a] for decision, a in zip(study.decisions, sequence, strict=True))
        arms = [np.broadcast_to(np.int8(a), study.patients.count) for a in sequence]
        stated.append(Regime(f"Always {name}", "fixed", list(arms)))
    return stated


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


def mean(study: Study, values: Floats) -> float:
    return study.sign * float(np.average(values, weights=study.weight)) + 0.0


def estimate(values: Floats, weight: Floats, sign: int, inflation: float = 1.0) -> Estimate:
    """A mean over patients. Its t interval has fewer degrees of freedom when a few of them dominate."""
    centre = np.average(values, weights=weight)
    value, n = sign * float(centre) + 0.0, int(np.count_nonzero(weight))
    influence = weight * (values - centre) / weight.sum()
    if n < 2 or not (largest := np.abs(influence).max()):
        return Estimate(value, None, None) if n < 2 else Estimate(value, 0.0, (value, value))
    squares = (influence / largest) ** 2
    se = float(largest * np.sqrt(inflation * squares.sum()))
    freedom = min(n - 1, 2 / max((squares @ squares) / squares.sum() ** 2 - 1 / n, 1e-12))
    margin = float(student(freedom) * se * np.sqrt(n / (n - 1)))
    return Estimate(value, se, (value - margin, value + margin))


def observed_mean(study: Study) -> Estimate:
    total = np.sum([decision.record.reward for decision in study.decisions], axis=0)
    if not (seen := ~np.isnan(total)).any():
        raise DataError("No patient has every reward and the outcome.")
    return estimate(total[seen], np.ones(seen.sum()), 1)


def evaluate(
    study: Study,
    whole: Sequence[Regression],
    regimes: Sequence[Regime],
    chances: Sequence[Chance],
    fold: Ints,
    tied: float,
) -> Generator[float, None, list[RegimeValue]]:
    """Score each fold's patients with what the other folds teach. Yields the share done.

    A learnt regime is learnt afresh for each fold. Near a tie, the luck that picks one fold's regime is
    the luck that the other folds are scored on, so their errors go together. The variance is therefore
    raised by half the share of patients who are `tied`.
    """
    folds, held_out = fold.max() + 1, [chance.held_out for chance in chances]
    ipw, robust = np.zeros((2, len(regimes), study.patients.count))
    for f in range(folds):
        held = np.flatnonzero(fold == f)
        trained = regressions(study, fold != f) if folds > 1 else whole
        stages = [stage.subset(held) for stage in study.stages]
        for r, regime in enumerate(regimes):
            yield (f + r / len(regimes)) / (folds + 1)
            arms = regime.arms
            if regime.kind == "pessimistic":
                arms = choices(backward(trained, study.spec["pessimism"]))
            fits = backward(trained, regime=None if regime.kind == "learnt" else arms)
            arms = choices(fits) if regime.kind == "learnt" else arms
            q = [fit.value[0, held] for fit in fits]
            scored = scores(stages, [arm[held] for arm in arms], q, [chance[held] for chance in held_out])
            ipw[r, held], robust[r, held] = scored.ipw, scored.doubly_robust

    results = []
    for r, regime in enumerate(regimes):
        yield (folds + r / len(regimes)) / (folds + 1)
        learnt = regime.kind in ("learnt", "pessimistic")
        q = [fit.value[0] for fit in backward(whole, regime=regime.arms)]
        weight = (
            study.weight * scores(study.stages, regime.arms, q, [chance.fitted for chance in chances]).weight
        )
        followers, inflation = int(np.count_nonzero(weight)), 1 + learnt * tied / 2
        supported = learnt or _on_offer(study, whole, regime)
        results.append(
            RegimeValue(
                regime.name,
                regime.kind,
                mean(study, q[0]) if supported else None,
                estimate(ipw[r], study.weight, study.sign, inflation) if supported and followers else None,
                estimate(robust[r], study.weight, study.sign, inflation)
                if learnt or (supported and followers)
                else None,
                followers,
                effective_sample_size(weight),
            )
        )
    return results


def _on_offer(study: Study, whole: Sequence[Regression], regime: Regime) -> bool:
    """False if the regime leads some patient to an arm that nobody like them received."""
    following = study.weight > 0
    for decision, regression, arm in zip(study.decisions, whole, regime.arms, strict=True):
        if (
            regression.offered is not None
            and (following & decision.used & ~regression.offered[arm, 0, np.arange(len(arm))]).any()
        ):
            return False
        following = following & (~decision.stage.deciding | (decision.stage.arm == arm))
    return True
