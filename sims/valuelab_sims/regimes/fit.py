"""Q-learning for treatment regimes: backward induction by least squares (Murphy 2005).

At each stage, from the last to the first, regress the reward plus the next stage's fitted maximum on

    Q(h, a) = main(h)·β + tailoring(h)·ψ_a,   with ψ_0 = 0.

Two kinds of batch share the work. Any leading axes (...) of a Stage list separate trials. The axis B lists
weightings of the same patients, such as bootstrap resamples; it is always there, with length 1 by default.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from valuelab_sims.arrays import Bools, Floats, Ints

Entry = TypeVar("Entry", bound=np.generic)

COLLINEAR = 1e-10  # a column is collinear if the earlier ones explain all but this share of its squares
BLOCK = 4096  # patients taken at a time, so that the work stays in the cache


@dataclass(frozen=True)
class Stage:
    """One decision for n patients. Columns should be of order 1, and every number finite."""

    main: Floats  # (..., n, p): the first column is all ones
    tailoring: Floats  # (..., n, q): likewise
    arm: Ints  # (..., n): from 0 to arms − 1, or −1 for a patient who received none
    reward: Floats  # (..., n): more is better; the last stage's includes the final outcome
    arms: int = 2
    weight: Floats | None = None  # (..., n): in the regression; by default 1 if the patient received an arm
    decides: Bools | None = None  # (..., n): who faced a decision; by default those who received an arm
    open: Bools | None = None  # (arms, ..., n): the arms that a patient may be given; by default all

    @cached_property
    def used(self) -> Floats:
        return (self.arm >= 0).astype(float) if self.weight is None else self.weight

    @cached_property
    def deciding(self) -> Bools:
        return self.arm >= 0 if self.decides is None else self.decides

    @cached_property
    def design(self) -> Floats:
        return self.design_for(self.arm)

    def design_for(self, arm: Ints) -> Floats:
        """The regression's P = p + (arms − 1)q columns (..., P, n) if patients received `arm` (..., n)."""
        main, tailoring = self.main.swapaxes(-1, -2), self.tailoring.swapaxes(-1, -2)
        effects = [tailoring * (arm == a)[..., None, :] for a in range(1, self.arms)]
        return np.ascontiguousarray(np.concatenate([main, *effects], axis=-2))

    def predict(self, coefficients: Floats) -> Floats:
        """Q for every arm (arms, ..., B, n) from coefficients (..., B, P)."""
        p, q = self.main.shape[-1], self.tailoring.shape[-1]
        base = coefficients[..., :p] @ self.main.swapaxes(-1, -2)
        values = np.empty((self.arms, *base.shape))
        values[0] = base
        for a in range(1, self.arms):
            effect = coefficients[..., p + (a - 1) * q : p + a * q] @ self.tailoring.swapaxes(-1, -2)
            np.add(base, effect, out=values[a])
        return values


class Regression:
    """Least squares at one stage under weights (..., B, n), ready for any target."""

    def __init__(self, stage: Stage, weights: Floats | None = None, reward: Floats | None = None) -> None:
        """Where a row stands for several patients, each weighting may have its own mean `reward` (..., B, n)."""
        self.stage = stage
        self.reward = stage.reward[..., None, :] if reward is None else reward
        self.weights = stage.used[..., None, :] * (1.0 if weights is None else weights)
        self.gram = _gram(stage.design, self.weights)
        self.total = self.gram[..., 0, :1]  # (..., B, 1): the sum of the weights
        self.inverse, self.collinear = _invert(self.gram)  # (..., B, P, P) and (..., B, P)

    @cached_property
    def null(self) -> Floats:
        """(..., B, P, P). Each collinear column gives a row: a way to move the coefficients and no fitted value."""
        return (np.eye(self.gram.shape[-1]) - self.gram @ self.inverse) * self.collinear[..., None]

    def coefficients(self, target: Floats) -> Floats:
        """(..., B, P) for a target (..., B or 1, n). Those of collinear columns are 0."""
        centre = self.mean(target)
        moments = (self.weights * (target - centre)) @ self.stage.design.swapaxes(-1, -2)
        coefficients = (self.inverse @ moments[..., None])[..., 0]
        coefficients[..., :1] += centre
        return coefficients

    def __call__(self, target: Floats) -> tuple[Floats, Floats]:
        """The coefficients, and Q for every arm (arms, ..., B, n)."""
        coefficients = self.coefficients(target)
        return coefficients, self.stage.predict(coefficients)

    def predict(self, target: Floats, stage: Stage) -> Floats:
        """Q (arms, ..., B, n) for the patients of another stage with the same columns."""
        return stage.predict(self.coefficients(target))

    def mean(self, values: Floats) -> Floats:
        """The weighted mean (..., B, 1) over the patients in the regression."""
        return np.vecdot(self.weights, values)[..., None] / np.maximum(self.total, 1e-300)

    @cached_property
    def received(self) -> Bools:
        """(arms, ..., B): did anyone in the regression receive the arm?"""
        arm = self.stage.arm[..., None, :]
        return np.stack([np.vecdot(self.weights, (arm == a) * 1.0) > 0 for a in range(self.stage.arms)])

    @cached_property
    def offered(self) -> Bools | None:
        return self.offered_to(self.stage)

    def offered_to(self, stage: Stage) -> Bools | None:
        """(arms, ..., B, n): the open arms whose Q(h, a) the data determine, or None if that is all of them.

        That rules out an arm that nobody received, and one that nobody received in a cell that the model
        fits separately. A history unlike any that was fitted is offered every open arm that was received.
        """
        shape = (stage.arms, *self.weights.shape[:-1], stage.arm.shape[-1])
        columns = np.flatnonzero(self.collinear.reshape(-1, self.collinear.shape[-1]).any(axis=0))
        if not len(columns):
            return None if stage.open is None else np.broadcast_to(stage.open[..., None, :], shape)
        allowed = (self.received | ~self.received.any(axis=0))[..., None]
        if stage.open is not None:
            allowed = _narrowed(allowed, stage.open[..., None, :])
        determined = np.ones(shape, dtype=bool)
        for j in columns:
            determined &= np.abs(stage.predict(self.null[..., j, :])) < 1e-4
        return _narrowed(allowed, determined)

    def variance(self, design: Floats) -> Floats:
        """xᵀ(XᵀX)⁻¹x (..., B, n) for columns (..., P, n): the variance of x·β for unit noise."""
        blocks = (design[..., None, :, start : start + BLOCK] for start in range(0, design.shape[-1], BLOCK))
        return np.maximum(np.concatenate([((self.inverse @ x) * x).sum(axis=-2) for x in blocks], axis=-1), 0)

    @cached_property
    def spread(self) -> Floats:
        """The standard error of Q for unit noise (arms, ..., B, n). For a cell's mean it is 1/√count."""
        designs = (self.stage.design_for(np.full_like(self.stage.arm, a)) for a in range(self.stage.arms))
        return np.sqrt(np.stack([self.variance(design) for design in designs]))

    def noise(self, target: Floats, q: Floats) -> Floats:
        """The residuals' standard deviation (..., B, 1)."""
        residuals = target - pick(q, self.stage.arm[..., None, :])
        spare = self.total - (~self.collinear).sum(axis=-1, keepdims=True)
        return np.sqrt(self.mean(residuals**2) * self.total / np.maximum(spare, 1))


@dataclass(frozen=True)
class Fit:
    """One stage's fitted regression."""

    regression: Regression
    target: Floats  # (..., B or 1, n): the pseudo-outcome
    coefficients: Floats  # (..., B, P): β, then ψ for each arm but the first
    q: Floats  # (arms, ..., B, n): less any penalty; −∞ for an arm not on offer, unless following a regime
    value: (
        Floats  # (..., B, n): what is carried back: Q at the regime's arm, or without a decision the target
    )

    @cached_property
    def best(self) -> Bools:
        """(arms, ..., B, n): the arms whose Q is highest, to within rounding error."""
        centre = self.regression.mean(self.target)
        scale = np.sqrt(self.regression.mean((self.target - centre) ** 2))
        return self.q >= self.q.max(axis=0) - (1e-9 * scale + 1e-13 * np.abs(centre))

    @cached_property
    def choice(self) -> Ints:
        """(..., B, n): the first of the best arms."""
        return self.best.argmax(axis=0)


def pick(q: NDArray[Entry], arm: Ints) -> NDArray[Entry]:
    """Each patient's entry of q (arms, ..., n) for their arm (..., n). Arm −1 counts as the first."""
    picked = q[0]
    for a in range(1, len(q)):
        picked = np.where(arm == a, q[a], picked)
    return picked


def backward(
    regressions: Sequence[Regression],
    pessimism: float = 0.0,
    noise: float | None = None,
    regime: Sequence[Ints] | None = None,
) -> list[Fit]:
    """Fit every stage, last first, and return the fits first stage first.

    With `pessimism`, each Q is lowered by that many standard errors before its maximum is carried back, so
    an earlier stage inherits the later ones' doubt (Jin, Yang and Wang 2021). The errors take the residuals'
    standard deviation, unless `noise` gives one. With a `regime`, which is an arm (..., n) or (..., B, n) for
    each stage, that arm's Q is carried back instead of the maximum.
    """
    fits: list[Fit] = []
    for k, regression in reversed(list(enumerate(regressions))):
        stage = regression.stage
        target = regression.reward + (fits[0].value if fits else 0.0)
        coefficients, q = regression(target)
        if pessimism:
            q = q - pessimism * (regression.noise(target, q) if noise is None else noise) * regression.spread
        if regime is None and regression.offered is not None:
            q = np.where(regression.offered, q, -np.inf)
        value = q.max(axis=0) if regime is None else pick(q, _each_weighting(regime[k], q))
        if not stage.deciding.all():
            value = np.where(stage.deciding[..., None, :], value, target)
        fits.insert(0, Fit(regression, target, coefficients, q, value))
    return fits


def q_learning(
    stages: Sequence[Stage], weights: Floats | None = None, pessimism: float = 0.0, noise: float | None = None
) -> list[Fit]:
    """Linear Q-learning. The value that it claims is the mean of `value` in the first fit."""
    return backward([Regression(stage, weights) for stage in stages], pessimism, noise)


def _each_weighting(arm: Ints, q: Floats) -> Ints:
    return arm if arm.ndim == q.ndim - 1 else arm[..., None, :]


def _narrowed(arms: Bools, wanted: Bools) -> Bools:
    """Those of each patient's arms that are wanted, or all of them if none is."""
    both = arms & wanted
    return both | (arms & ~both.any(axis=0))


def _gram(design: Floats, weights: Floats) -> Floats:
    """XᵀWX (..., B, P, P) from columns (..., P, n) and weights (..., B, n)."""
    size, count = design.shape[-2], weights.shape[-2]
    gram = np.zeros((*weights.shape[:-1], size, size))
    for start in range(0, design.shape[-1], BLOCK):
        x, w = design[..., start : start + BLOCK], weights[..., start : start + BLOCK]
        if 2 * count <= size:
            gram += (x[..., None, :, :] * w[..., None, :]) @ x[..., None, :, :].swapaxes(-1, -2)
        else:  # the products of pairs of columns serve every weighting
            for i in range(size):
                gram[..., i, i:] += w @ (x[..., i : i + 1, :] * x[..., i:, :]).swapaxes(-1, -2)
    for i in range(1, size):
        gram[..., i, :i] = gram[..., :i, i]
    return gram


def _invert(gram: Floats) -> tuple[Floats, Bools]:
    """Invert by sweeping one column at a time, passing over those that the earlier ones explain."""
    size = gram.shape[-1]
    swept = gram.reshape(-1, size, size).T.copy()  # (P, P, matrices), so that numpy's inner loops are long
    diagonal = swept.diagonal().T
    floor = COLLINEAR * np.maximum(diagonal, diagonal[0])
    kept = np.zeros(floor.shape, dtype=bool)
    for j in range(size):
        column = swept[j].copy()
        kept[j] = column[j] > floor[j]
        reciprocal = kept[j] / np.where(kept[j], column[j], 1.0)
        scaled = column * reciprocal
        swept -= scaled[:, None] * column
        swept[j] = swept[:, j] = scaled
        swept[j, j] = -reciprocal
    swept *= -1.0 * kept
    swept *= 1.0 * kept[:, None]
    return np.ascontiguousarray(swept.T).reshape(gram.shape), ~kept.T.reshape(gram.shape[:-1])
