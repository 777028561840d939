"""Means of patients' scores, and differences between them, with their intervals."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from valuelab.regime.estimate.design import Study
from valuelab.regime.estimate.result import Estimate
from valuelab_sims.arrays import Floats
from valuelab_sims.regimes import intervals
from valuelab_sims.regimes.bootstrap import Z, student
from valuelab_sims.regimes.values import effective_sample_size

FEWEST_PATIENTS, FEWEST_CLUSTERS = 10, 3.5  # the effective numbers that an interval needs


@dataclass(frozen=True)
class Mean:
    """A mean over patients in the outcome's units, found for each of S ways to deal the folds."""

    values: Floats  # (S,)
    influence: Floats  # (S, units): what each patient or cluster adds to the error
    followers: Floats  # (patients,): the weights of those on whom it rests
    estimate: Estimate


def by_unit(study: Study, values: Floats) -> Floats:
    """Add up (S, patients) within clusters, if there are any."""
    return (
        values if study.clusters is None else np.stack([np.bincount(study.clusters, row) for row in values])
    )


def too_few(study: Study, followers: Floats) -> bool:
    """Whether followers with these weights are too few to say how far off their mean may be."""
    return round(effective_sample_size(followers), 6) < FEWEST_PATIENTS or (
        effective_sample_size(by_unit(study, followers[None])[0]) < FEWEST_CLUSTERS
    )


def mean_of(
    study: Study, scores: Floats, weight: Floats, followers: Floats, fitting: Floats | float = 0.0
) -> Mean:
    """The weighted mean of `scores` (S, patients), which rests on the patients with weight in `followers`.

    `fitting` (patients,) is what each adds to the error by way of the models that gave the scores.
    """
    share = weight / weight.sum()
    values = scores @ share
    influence = by_unit(study, share * (scores - values[:, None]) + fitting)
    value, error = float(values.mean()) + 0.0, intervals.standard_error(values, influence)
    if study.bounds:
        value = float(np.clip(value, *study.bounds))
    if too_few(study, followers):
        return Mean(values, influence, followers, Estimate(value, None, None))
    units = by_unit(study, followers[None])[0]
    freedom = int(np.count_nonzero(weight if study.clusters is None else units)) - 1
    if study.bounds:
        interval = _proportion(study, value, error, followers, units, freedom)
    else:
        below, above = intervals.margins(error, influence, freedom)
        interval = value - below, value + above
    return Mean(values, influence, followers, Estimate(value, error, interval))


def _proportion(
    study: Study, value: float, error: float, followers: Floats, units: Floats, freedom: int
) -> tuple[float, float]:
    """An exact interval, from as many patients as would give this standard error, and no more than there are.

    With no events there is no telling how alike a cluster's patients are, so each cluster then counts as one.
    """
    assert study.bounds
    low, span = study.bounds[0], study.bounds[1] - study.bounds[0]
    share, error = (value - low) / span, error / span
    count = effective_sample_size(units)
    if min(share, 1 - share) > 1e-9:
        count = min(share * (1 - share) / max(error, 1e-12) ** 2, effective_sample_size(followers))
        count *= 1.0 if study.clusters is None else (Z / student(freedom)) ** 2
        # An estimate that barely clears a bound says little of the count, and the error is the better guide.
        count = max(count, min(1 / max(error, 1e-12), effective_sample_size(units)))
    lower, upper = intervals.clopper_pearson(share, count)
    return low + span * min(lower, share), low + span * max(upper, share)


def difference(study: Study, first: Mean, second: Mean) -> Estimate | None:
    """The first less the second. Both come from the same patients, so their errors partly cancel."""
    one, other = first.estimate, second.estimate
    if not (one.interval and other.interval and one.se is not None and other.se is not None):
        return None
    values, influence = first.values - second.values, first.influence - second.influence
    value, error = one.value - other.value, intervals.standard_error(values, influence)
    if study.bounds:
        # A few events can't show that two errors go together more closely than the followers overlap.
        a, b = first.followers, second.followers
        correlation = float(a @ b / np.sqrt((a @ a) * (b @ b)))
        if min(one.se, other.se) > 1e-12:
            correlation = min(correlation, (one.se**2 + other.se**2 - error**2) / (2 * one.se * other.se))
        reach = [
            (each.value - ends[0], ends[1] - each.value)
            for each, ends in ((one, one.interval), (other, other.interval))
        ]
        below, above = intervals.combined(reach[0], reach[1], float(np.clip(correlation, -1, 1)))
        span = study.bounds[1] - study.bounds[0]
        return Estimate(value, error, (max(value - below, -span), min(value + above, span)))
    if error < 1e-9 * one.se:  # the regimes treat these patients alike
        return Estimate(0.0, 0.0, (0.0, 0.0))
    below, above = intervals.margins(error, influence, max(influence.shape[1] - 2, 1))
    return Estimate(value, error, (value - below, value + above))
