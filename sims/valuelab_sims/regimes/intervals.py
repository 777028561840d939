"""95% intervals for a mean of patients' scores, a proportion, and a difference of proportions."""

from __future__ import annotations

import math

import numpy as np

from valuelab_sims.arrays import Floats
from valuelab_sims.regimes.bootstrap import Z, student

Interval = tuple[float, float]


def standard_error(estimates: Floats, influence: Floats) -> float:
    """For the mean of `estimates` (S,), one from each way of dealing the folds.

    `influence` (S, G) is what each of G independent units adds to an estimate's error. The variance is the
    mean within a deal plus that between deals: repeated cross-fitting (Chernozhukov and others 2018).
    """
    scale = max(np.abs(influence).max(), np.ptp(estimates))
    if not scale:
        return 0.0
    within = ((influence / scale) ** 2).sum(axis=1).mean()
    return float(scale * np.sqrt(within + (estimates / scale).var()))


def margins(error: float, influence: Floats, freedom: float) -> Interval:
    """How far the interval reaches below and above the estimate.

    It is a t interval, with fewer degrees of freedom when a few units dominate (Satterthwaite 1946). A sample
    that misses a long tail is both too low and too sure, so that side gets Johnson's (1978) term for skew.
    """
    if not (largest := np.abs(influence).max()):
        return Z * error, Z * error
    scaled = influence / largest
    squares = scaled * scaled
    units, total = np.count_nonzero(squares.any(axis=0)), squares.sum(axis=1).mean()
    count = max(float(units), freedom + 1)
    unevenness = (squares * squares).sum(axis=1).mean() / total**2 - 1 / count
    point = student(min(freedom, 2 / max(unevenness, 1e-12))) * math.sqrt(count / (count - 1))
    shift = (squares * scaled).sum(axis=1).mean() / total**1.5 * (2 * Z**2 + 1) / 6
    return float(error * (point + max(-shift, 0))), float(error * (point + max(shift, 0)))


def clopper_pearson(share: float, count: float) -> Interval:
    """The exact binomial interval. An effective `count` needn't be whole (Korn and Graubard 1998)."""
    events, others = share * count, (1 - share) * count
    return _beta_point(events, others + 1), 1 - _beta_point(others, events + 1)


def _beta_point(a: float, b: float) -> float:
    """The 2.5% point of the beta distribution, by summing its density over the log odds."""
    if a < 0.2:  # the point is then below 1e-8
        return 0.0
    odds = math.log(a / b) + math.sqrt(1 / a + 1 / b) * np.linspace(-30, 10, 2001)
    density = a * odds - (a + b) * np.logaddexp(0, odds)
    mass = np.exp(density - density.max())
    point = np.interp(0.025, (mass.cumsum() - mass / 2) / mass.sum(), odds)
    return float(1 / (1 + np.exp(-point)))


def combined(first: Interval, second: Interval, correlation: float) -> Interval:
    """The margins of a difference from those of its two estimates (Newcombe 1998)."""
    below, above = (
        math.sqrt(max(a * a + b * b - 2 * correlation * a * b, 0))
        for a, b in zip(first, reversed(second), strict=True)
    )
    return below, above


def bonferroni(count: int) -> float:
    """How many times wider an interval must be to hold for `count` comparisons at once."""
    point = Z
    for _ in range(20):  # Newton's method on the normal tail
        excess = math.erfc(point / math.sqrt(2)) / 2 - 0.025 / count
        point += excess * math.sqrt(2 * math.pi) * math.exp(point**2 / 2)
    return point / Z
