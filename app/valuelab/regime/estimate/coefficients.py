"""A linear stage's coefficients in the table's own units, and their bootstrap intervals."""

from __future__ import annotations

from collections import Counter
from collections.abc import Generator, Sequence
from dataclasses import dataclass

import numpy as np

from valuelab.regime.estimate.design import Decision, Study
from valuelab.regime.estimate.result import Coefficient
from valuelab.regime.estimate.terms import level_names
from valuelab_sims.arrays import Bools, Floats, Ints
from valuelab_sims.regimes import bootstrap as boot
from valuelab_sims.regimes.fit import Fit, Regression

FEWEST_DRAWS = 30  # with fewer resamples that can estimate a coefficient, it gets no interval


@dataclass(frozen=True)
class Draws:
    values: Floats  # (resamples, coefficients), NaN where a resample can't estimate one
    size: int
    without_an_arm: int
    words: str


def names(decision: Decision) -> list[tuple[str, str]]:
    """Each coefficient's name and key. Should R's spelling make two keys alike, the names serve as keys."""
    pairs = [
        ("(Intercept)", "(Intercept)"),
        *zip(decision.main.names[1:], decision.main.keys[1:], strict=True),
    ]
    for a in range(1, len(decision.arms)):
        arm, arm_key = level_names(decision.treatment, a)
        for name, key in zip(decision.tailoring.names, decision.tailoring.keys, strict=True):
            pairs.append((f"{name}:{arm}", f"{key}:{arm_key}") if name else (arm, arm_key))
    if len({key for _, key in pairs}) == len(pairs):
        return pairs
    counts = Counter(name for name, _ in pairs)
    return [(name, name if counts[name] == 1 else f"{name} ({j})") for j, (name, _) in enumerate(pairs)]


def to_units(decision: Decision, regression: Regression) -> Floats:
    """The matrix (P, P) that undoes centring and scaling, and leaves collinear columns' coefficients at 0."""
    p, q = len(decision.main.names), len(decision.tailoring.names)
    matrix = np.zeros((p + (len(decision.arms) - 1) * q,) * 2)
    matrix[:p, :p] = decision.main.to_units
    matrix[p:, p:] = np.kron(np.eye(len(decision.arms) - 1), decision.tailoring.to_units)
    if (collinear := regression.collinear[0]).any():
        null = regression.null[0, collinear]
        free = matrix @ np.where(np.abs(null) > 1e-9, null, 0).T
        matrix -= free @ np.linalg.solve(free[collinear], matrix[collinear])
        matrix[collinear] = 0
    return matrix


def resampled(
    rng: np.random.Generator, study: Study, units: Sequence[Floats], near_tie: Sequence[Bools]
) -> Generator[float, None, list[Draws]]:
    """Refit resamples of n units for the last stage, and of m for those before. Yields the share done."""
    n, count, stages = int(study.units.max()) + 1, study.spec["resamples"], study.stages
    last, seen = len(stages) - 1, study.weight > 0
    tied = float(np.any(near_tie[1:], axis=0)[seen].mean()) if last else 0.0
    m, unit = int(boot.resample_size(n, tied)), "patients" if study.clusters is None else "clusters"
    runs = [(0, n)] if m == n else [(0, m), (last, n)]  # the first stage that each refits, and its size
    draws: dict[int, Draws] = {}
    for run, (first, size) in enumerate(runs):
        values: dict[int, list[Floats]] = {k: [np.empty((0, len(units[k])))] for k in range(first, last + 1)}
        lost, done = dict.fromkeys(values, 0), 0
        for batch in boot.refits(rng, stages[first:], size, count, study.units):
            for k, (regression, coefficients) in enumerate(batch, first):
                values[k].append(study.sign * boot.estimable(regression, coefficients, units[k]))
                if regression.collinear.any():
                    lost[k] += int((~regression.received).any(axis=0).sum())
            done += len(coefficients)
            yield (run + done / count) / len(runs)
        for k in values:
            draws[k] = Draws(
                np.concatenate(values[k]), size, lost[k], _words(count, size, n, tied, k == last, unit)
            )
    return [draws[k] for k in range(last + 1)]


def _words(count: int, size: int, n: int, tied: float, last: bool, unit: str) -> str:
    if not count:
        return "There are no intervals, as the specification asks for no resamples."
    if last:
        return (
            "Each 95% interval is for that coefficient of this stage's linear model in the population. They are "
            f"percentile intervals from {count:,} resamples of all {n:,} {unit}."
        )
    return (
        "Each 95% interval is for that coefficient of this stage's linear model in the population, given the best "
        f"later decisions. They are m-out-of-n basic intervals from {count:,} resamples of {size:,} whole {unit} "
        f"out of {n:,}, each refitting every stage; {tied:.0%} of patients are near a tie at a later stage."
    )


def table(study: Study, decision: Decision, fit: Fit, units: Floats, draws: Draws) -> list[Coefficient]:
    last, estimates = decision is study.decisions[-1], study.sign * units @ fit.coefficients[0] + 0.0
    usable = (~np.isnan(draws.values)).sum(axis=0)
    ends = np.full((2, len(estimates)), np.nan)
    if len(draws.values):
        ends = (
            boot.percentile_interval(draws.values) if last else boot.basic_interval(estimates, draws.values)
        )
        ends = ends.mean(axis=0) + (ends - ends.mean(axis=0)) * _widening(
            fit.regression, units, study.clusters
        )
        if study.bounds:  # a group with no events gives every resample the same answer
            ends[:, ends[1] - ends[0] < 1e-9 * np.abs(units).max(axis=1)] = np.nan
    return [
        Coefficient(
            name,
            key,
            float(estimates[j]),
            (float(ends[0, j]), float(ends[1, j]))
            if usable[j] >= FEWEST_DRAWS and np.isfinite(ends[0, j])
            else None,
            len(draws.values) - int(usable[j]),
        )
        for j, (name, key) in enumerate(names(decision))
        if not fit.regression.collinear[0, j]
    ]


def _widening(regression: Regression, units: Floats, clusters: Ints | None) -> Floats:
    """The bootstrap takes residuals for errors and their spread for known, so in small groups it is too sure.

    Each interval is widened as a t interval would be, by how many patients carry its coefficient. A patient
    with leverage h leaves 1 − h of their error's variance in their residual. NaN means too few to say.
    """
    design, weights = regression.stage.design, regression.weights[0]
    leverage = regression.variance(design)[0] * weights
    factors = np.full(len(units), np.nan)
    for j, row in enumerate(units @ regression.inverse[0]):
        if row.any():
            share = ((row / np.abs(row).max()) @ design * weights) ** 2
            share /= share.sum()
            seen = 1 - share @ leverage
            freedom = seen / (share @ share)
            if clusters is not None:
                count = 1 / (np.bincount(clusters, share) ** 2).sum()
                freedom, seen = min(freedom, count - 2), seen * (count - 2) / count
            if freedom > 0.99 and share[leverage > 1 - 1e-6].sum() < 0.1:
                factors[j] = boot.student(freedom) / boot.Z / np.sqrt(seen)
    return factors
