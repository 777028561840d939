"""What each regime is worth, by repeated cross-fitting."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from dataclasses import dataclass

import numpy as np

from valuelab.regime.errors import DataError
from valuelab.regime.estimate.design import Study
from valuelab.regime.estimate.estimates import Mean, mean_of, too_few
from valuelab.regime.estimate.propensity import Chance
from valuelab.regime.estimate.regimes import Regime, is_supported, where_open
from valuelab.regime.estimate.result import RegimeValue
from valuelab_sims.arrays import Floats, Ints
from valuelab_sims.regimes.bootstrap import CELLS
from valuelab_sims.regimes.fit import Fit, Regression, backward
from valuelab_sims.regimes.trees import TreeRegression
from valuelab_sims.regimes.values import deal_folds, effective_sample_size, fitting_error, scores

LEARNT = ("learnt", "pessimistic")
DEALS = {"linear": (10, 5), "trees": (3, 2)}  # how often the folds are dealt, in small tables and in large
LARGE = 5000  # patients. Beyond this, and with trees, a regime that isn't learnt is scored on one deal


@dataclass(frozen=True)
class Valued:
    summary: RegimeValue
    mean: Mean | None  # the doubly robust one


def regressions(study: Study, weights: Floats | None = None) -> list[Regression]:
    if study.spec["regressor"] == "trees":
        return [TreeRegression(stage, weights, study.spec["seed"]) for stage in study.stages]
    return [Regression(stage, weights) for stage in study.stages]


def choices(fits: Sequence[Fit]) -> list[Ints]:
    return [fit.choice[0] for fit in fits]


def deal(rng: np.random.Generator, study: Study) -> Ints:
    """Each patient's fold (S, patients) in S separate deals. A cluster stays whole."""
    units, count = study.units, int(study.units.max()) + 1
    seen, arms = np.bincount(units, study.weight) > 0, np.full((len(study.stages), count), -1, dtype=np.int8)
    for row, stage in zip(arms, study.stages, strict=True):
        np.maximum.at(row, units, stage.arm)
    folds = min(study.spec["folds"], int(seen.sum()))
    repeats = DEALS[study.spec["regressor"]][len(units) > LARGE]
    deals = [
        deal_folds(rng, list(arms), seen, folds).astype(np.int8) for _ in range(repeats if folds > 1 else 1)
    ]
    return np.stack(deals)[:, units]


def plug_in(study: Study, values: Floats) -> float:
    value = study.sign * float(np.average(values, weights=study.weight)) + 0.0
    return float(np.clip(value, *study.bounds)) if study.bounds else value


def observed_mean(study: Study) -> Mean:
    """The value of practice as it was. Patients with a whole record stand in for those without."""
    weight = np.ones(study.patients.count)
    if np.isnan(study.total).any():
        weight = study.weight * np.prod(
            [np.where(d.stage.deciding, d.follow_up, 1.0) for d in study.decisions], axis=0
        )
    if not weight.any():
        raise DataError("No patient has every covariate, reward and the outcome.")
    return mean_of(study, np.nan_to_num(study.total)[None], weight, weight)


def _ratios(
    study: Study, arms: Sequence[Ints], chances: Sequence[Floats], rows: Ints | slice
) -> list[Floats]:
    """Each stage's importance ratios for the patients in `rows`, whom `arms` already covers."""
    return [
        np.where(d.stage.deciding[rows], (d.stage.arm[rows] == arm) * d.follow_up[rows] / chance[rows], 1.0)
        for d, arm, chance in zip(study.decisions, arms, chances, strict=True)
    ]


def evaluate(
    study: Study,
    whole: Sequence[Regression],
    regimes: Sequence[Regime],
    chances: Sequence[Chance],
    folds: Ints,
) -> Generator[float, None, list[Valued]]:
    """Score each fold's patients with what the other folds teach. Yields the share done."""
    withheld, fitted = any(decision.withheld for decision in study.decisions), [c.fitted for c in chances]
    results, held_out = [], [c.held_out for c in chances]
    for r, regime in enumerate(regimes):
        yield r / len(regimes)
        learnt = regime.kind in LEARNT
        followers = study.weight * np.prod(_ratios(study, regime.arms, fitted, slice(None)), axis=0)
        supported = not withheld and (learnt or is_supported(study, whole, regime))
        claimed = ipw = robust = None
        if supported:
            regime = Regime(regime.name, regime.kind, where_open(study, regime))
            fits = backward(whole, regime=regime.arms)
            claimed = plug_in(study, fits[0].value[0])
        if supported and followers.any() and not (learnt and too_few(study, followers)):
            cheap = study.patients.count <= LARGE and study.spec["regressor"] == "linear"
            dealt = folds if learnt or cheap else folds[:1]
            found = np.zeros((2, *dealt.shape))
            for share in _cross_fit(study, whole, regime, held_out, dealt, found):
                yield (r + share) / len(regimes)
            ratios = _ratios(study, regime.arms, held_out, slice(None))
            fitting = fitting_error(fits, regime.arms, ratios, study.weight) if folds.any() else 0.0
            ipw = mean_of(study, study.sign * found[0], study.weight, followers)
            robust = mean_of(study, study.sign * found[1], study.weight, followers, study.sign * fitting)
        summary = RegimeValue(
            regime.name,
            regime.kind,
            claimed,
            ipw.estimate if ipw else None,
            robust.estimate if robust else None,
            int(np.count_nonzero(followers)),
            effective_sample_size(followers),
        )
        results.append(Valued(summary, robust))
    return results


def _cross_fit(
    study: Study,
    whole: Sequence[Regression],
    regime: Regime,
    chances: Sequence[Floats],
    folds: Ints,
    found: Floats,
) -> Generator[float, None, None]:
    """Fill `found` (2, S, patients) with weighted and doubly robust scores. A learnt regime is learnt afresh."""
    count = int(folds.max()) + 1
    deals, places = np.divmod(np.arange(len(folds) * count), count)
    batch = 1 if study.spec["regressor"] == "trees" else max(CELLS // folds.shape[1], 1)
    for start in range(0, len(deals), batch):
        yield start / len(deals)
        part = slice(start, start + batch)
        held = folds[deals[part]] == places[part, None]
        trained = regressions(study, 1.0 * ~held) if count > 1 else whole
        b, rows = np.nonzero(held)
        arms = regime.arms
        if regime.kind == "pessimistic":
            arms = [fit.choice for fit in backward(trained, study.spec["pessimism"])]
        if regime.kind == "learnt":
            fits = backward(trained)
            arms = [fit.choice for fit in fits]
        else:
            fits = backward(trained, regime=arms)
        given = [np.broadcast_to(arm, held.shape)[b, rows] for arm in arms]
        rewards, q = [stage.reward[rows] for stage in study.stages], [fit.value[b, rows] for fit in fits]
        scored = scores(rewards, q, _ratios(study, given, chances, rows))
        found[:, deals[part][b], rows] = scored.ipw, scored.doubly_robust
