"""Intervals for Q-learning's coefficients, by resampling whole patients and refitting every stage.

The maximum that is carried back has a kink where two arms tie, and near it the ordinary bootstrap gives
intervals that are too often wrong. Resamples of m < n patients mend that; the more patients are near a tie,
the smaller m is (Chakraborty, Laber and Zhao 2013). Shapes are as in fit.py.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np

from valuelab_sims.arrays import Bools, Floats, Ints
from valuelab_sims.regimes.fit import Fit, Regression, Stage, backward

Z = 1.959963984540054  # the normal distribution's 97.5% point
TIE_Z = 3.290526731491895  # two-sided significance at 0.001
CELLS = 2**18  # resamples are refitted in batches of about this many patients


def near_tie(fit: Fit) -> Bools:
    """(..., n): patients whose best arm isn't significantly better than their second. The fit has B = 1."""
    regression, stage = fit.regression, fit.regression.stage
    q = fit.q[..., 0, :]
    first = q.argmax(axis=0)
    others = np.stack([np.where(first == a, -np.inf, q[a]) for a in range(stage.arms)])
    contrast = stage.design_for(first) - stage.design_for(others.argmax(axis=0))
    error = regression.noise(fit.target, stage.predict(fit.coefficients)) * np.sqrt(
        regression.variance(contrast)
    )
    return stage.deciding & (q.max(axis=0) - others.max(axis=0) <= TIE_Z * error[..., 0, :])


def resample_size(n: int, tied: Floats | float) -> Ints:
    """m = n^((1 + α(1 − p))/(1 + α)) with α = 0.1, where a share p of patients is near a tie later on."""
    return np.ceil(n ** ((1 + 0.1 * (1 - np.asarray(tied))) / 1.1) - 1e-6).astype(int)


def resample(rng: np.random.Generator, n: int, size: Ints | int, count: int) -> Floats:
    """How often each patient is drawn (..., count, n) in resamples of `size` (...) patients."""
    sizes = np.asarray(size)
    draws = np.empty((*sizes.shape, count, n))
    offsets = np.arange(count)[:, None] * n
    for trial in np.ndindex(sizes.shape):
        drawn = rng.integers(n, size=(count, int(sizes[trial])), dtype=np.int32) + offsets
        draws[trial] = np.bincount(drawn.ravel(), minlength=count * n).reshape(count, n)
    return draws


def refits(
    rng: np.random.Generator,
    stages: Sequence[Stage],
    size: Ints | int,
    count: int,
    places: Ints | None = None,
) -> Iterator[list[tuple[Regression, Floats]]]:
    """Refit `count` resamples a batch at a time, yielding each stage's regression and coefficients.

    With `places` (n,), what is resampled is numbered units, and patient i belongs to unit places[i].
    """
    *trials, n = stages[0].arm.shape
    widest = max(stage.design.shape[-2] for stage in stages)
    batch = max(CELLS // (math.prod(trials) * max(n, widest**2)), 1)
    units = n if places is None else int(places.max()) + 1
    for done in range(0, count, batch):
        weights = resample(rng, units, np.broadcast_to(size, trials), min(batch, count - done))
        weights = weights if places is None else weights.take(places, axis=-1)
        first, *rest = (Regression(stage, weights) for stage in stages)
        later = backward(rest)  # nothing is carried back from the first stage, so its Q isn't needed
        target = first.reward + (later[0].value if later else 0.0)
        yield [(first, first.coefficients(target)), *((fit.regression, fit.coefficients) for fit in later)]


def bootstrap(
    rng: np.random.Generator, stages: Sequence[Stage], size: Ints | int, count: int
) -> list[Floats]:
    """Each stage's coefficients (..., count, P) in resamples of `size`; NaN where one can't be estimated."""
    batches = [[estimable(*refit) for refit in batch] for batch in refits(rng, stages, size, count)]
    return [np.concatenate(parts, axis=-2) for parts in zip(*batches, strict=True)]


def estimable(regression: Regression, coefficients: Floats, contrasts: Floats | None = None) -> Floats:
    """The coefficients (..., B, P), or contrasts (C, P) of them, with NaN where the data don't fix one."""
    contrasts = np.eye(coefficients.shape[-1]) if contrasts is None else contrasts
    values = coefficients @ contrasts.T
    if regression.collinear.any():
        drift = np.abs(regression.null @ contrasts.T).max(axis=-2)
        values[drift > 1e-6 * np.abs(contrasts).max(axis=-1)] = np.nan
    return values


def percentile_interval(draws: Floats) -> Floats:
    """The 2.5% and 97.5% points (2, ..., P) of draws (..., B, P), passing over NaN."""
    ordered, count = np.sort(draws, axis=-2), (~np.isnan(draws)).sum(axis=-2, keepdims=True)
    last, ends = np.maximum(count - 1, 0), []
    for share in (0.025, 0.975):
        place = np.clip(share * (count + 1) - 1, 0, last)
        below = place.astype(int)
        low, high = (np.take_along_axis(ordered, i, axis=-2) for i in (below, np.minimum(below + 1, last)))
        ends.append((low + (place - below) * (high - low))[..., 0, :])
    return np.stack(ends)


def basic_interval(estimate: Floats, draws: Floats) -> Floats:
    """The percentile interval reflected about the estimate (..., P). With m-out-of-n draws it is as wide
    as m patients warrant, and isn't narrowed by √(m/n): the margin is what covers a near tie."""
    return 2 * estimate - percentile_interval(draws)[::-1]


def student(freedom: float) -> float:
    """The 97.5% point of Student's t by Fisher's expansion: within 1% from 2 degrees of freedom up."""
    terms = (
        (Z**3 + Z) / 4,
        (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96,
        (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384,
        (79 * Z**9 + 776 * Z**7 + 1482 * Z**5 - 1920 * Z**3 - 945 * Z) / 92160,
    )
    return Z + sum(term / freedom**power for power, term in enumerate(terms, 1))
