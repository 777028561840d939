"""What a regime is worth, judged from patients who were treated some other way.

Inverse-probability weighting scales up the patients who happened to follow the regime. The doubly robust
estimate starts from the fitted Q and weights only its errors, so it is consistent if either the propensities
or the Q-functions are right (Zhang, Tsiatis, Laber and Davidian 2013; Jiang and Li 2016).
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from valuelab_sims.arrays import Bools, Floats, Ints
from valuelab_sims.regimes.fit import Fit, pick


@dataclass(frozen=True)
class Scores:
    """One number (n,) for each patient. The means of the last two estimate the regime's value."""

    weight: Floats  # 1/Π propensity for a patient who followed the regime throughout, and 0 for the rest
    ipw: Floats
    doubly_robust: Floats


def scores(rewards: Sequence[Floats], q: Sequence[Floats], ratios: Sequence[Floats]) -> Scores:
    """Each stage gives (n,) its reward, the fitted Q of the regime's arm, and the importance ratio.

    The ratio is 1 over the chance of receiving the regime's arm and being followed up, for a patient who did
    and was. It is 0 for the others, and 1 for a patient with no decision to make.
    """
    weight, total, robust = np.ones(len(rewards[0])), 0.0 * rewards[0], 0.0 * rewards[0]
    for k in reversed(range(len(rewards))):
        robust = q[k] + ratios[k] * (rewards[k] + robust - q[k])
        weight, total = weight * ratios[k], total + rewards[k]
    return Scores(weight, weight * total, robust)


def fitting_error(
    fits: Sequence[Fit], regime: Sequence[Ints], ratios: Sequence[Floats], weight: Floats
) -> Floats:
    """What each patient (n,) adds to the doubly robust estimate's error through the fitted Q-functions.

    It vanishes in large samples. But where overlap is poor, the followers' weights fall short of standing for
    everyone, and Q is trusted for the rest. This is the sandwich variance's term for that.
    """
    share, error = weight / weight.sum(), np.zeros(len(weight))
    for fit, arm, ratio in zip(fits, regime, ratios, strict=True):
        regression, stage = fit.regression, fit.regression.stage
        shortfall = stage.design_for(arm) @ (share * (1 - ratio))
        residuals = (fit.target - pick(fit.q, stage.arm))[0]
        error += (shortfall @ regression.inverse[0] @ stage.design) * regression.weights[0] * residuals
        share = share * ratio
    return error


def effective_sample_size(weight: Floats) -> float:
    """(Σw)²/Σw²: how many equally weighted patients would give as precise a mean."""
    return float(weight.sum() ** 2 / (weight**2).sum()) if weight.any() else 0.0


def deal_folds(rng: np.random.Generator, arms: Sequence[Ints], included: Bools, folds: int) -> Ints:
    """Each patient's fold (n,). Patients with the same treatments are spread evenly over the folds."""
    order = np.lexsort([rng.random(len(included)), *reversed(arms), ~included])
    fold = np.empty(len(order), dtype=int)
    fold[order] = np.arange(len(order)) % folds
    return fold


def chances(inputs: Floats, coefficients: Floats, open_arms: Bools | None = None) -> Floats:
    """The multinomial logistic model's chances (arms, n), for inputs (d, n) and coefficients (arms − 1, d).

    With `open_arms` (arms, n), each patient's chances are shared among the arms that are open to them.
    """
    logits = np.concatenate([np.zeros((1, inputs.shape[1])), coefficients @ inputs])
    if open_arms is not None:
        logits = np.where(open_arms, logits, -1e300)
    odds = np.exp(logits - logits.max(axis=0))
    return odds / odds.sum(axis=0)


def logistic(
    inputs: Floats, arm: Ints, start: Floats, ridge: float = 0.0, open_arms: Bools | None = None
) -> Floats:
    """Fit `chances` to the arms received (n,) by Newton's method, from coefficients `start`.

    The first input is all ones. `ridge` shrinks the others' coefficients; a trace of it is always there,
    so that collinear inputs and perfectly predicted arms still have an answer.
    """
    others, d = start.shape
    received = arm == np.arange(others + 1)[:, None]
    penalty = np.tile(np.r_[0.0, np.full(d - 1, ridge)] + 1e-7, (others, 1))

    def assess(coefficients: Floats) -> tuple[Floats, float]:
        p = chances(inputs, coefficients, open_arms)
        return p[1:], (penalty * coefficients**2).sum() / 2 - np.log(
            (p * received).sum(axis=0) + 1e-300
        ).sum()

    coefficients, (p, loss) = start, assess(start)
    for _ in range(30):
        gradient = (received[1:] - p) @ inputs.T - penalty * coefficients
        hessian = np.empty((others, d, others, d))
        for a, b in zip(*np.triu_indices(others), strict=True):
            hessian[a, :, b] = hessian[b, :, a] = (inputs * (p[a] * ((a == b) - p[b]))) @ inputs.T
        curvature = hessian.reshape(others * d, -1) + np.diag(penalty.ravel())
        step = np.linalg.solve(curvature, gradient.ravel()).reshape(others, d)
        if (step * gradient).sum() < 1e-6:
            return coefficients + step
        for _ in range(30):
            p, tried = assess(coefficients + step)
            if tried <= loss:
                break
            step /= 2
        coefficients, loss = coefficients + step, tried
    return coefficients
