"""Trees in place of least squares, at one stage of backward induction."""

from __future__ import annotations

import numpy as np

from valuelab_sims import trees
from valuelab_sims.arrays import Floats
from valuelab_sims.regimes.fit import Regression, Stage


class TreeRegression(Regression):
    """Extremely randomised trees, for one trial and one weighting. Weights only select rows.

    One forest fits all the patients, and one for each arm fits what is left. Otherwise the blur in each
    arm's forest would pass for an effect wherever the arms went to different kinds of patient.
    A rule may use the tailoring terms alone, so each arm's lead over the arms' mean is then regressed on
    those. Which arms are on offer, and the spread that pessimism uses, still come from the linear design.
    """

    def __init__(self, stage: Stage, weights: Floats | None = None, seed: int = 0) -> None:
        super().__init__(stage, weights)
        self.seed = seed
        extra = [column for column in stage.tailoring.T if not (column == stage.main.T).all(axis=1).any()]
        self.inputs = np.column_stack([stage.main, *extra])

    def __call__(self, target: Floats) -> tuple[Floats, Floats]:
        stage, rng, rows = self.stage, np.random.default_rng(self.seed), self.weights[0] > 0
        arms = np.flatnonzero(self.received[:, 0])
        q = np.zeros((stage.arms, len(rows)))
        if not rows.any():
            return np.empty((1, 0)), q[:, None]
        q += (shared := _smooth(rng, self.inputs, target[0], np.flatnonzero(rows)))
        for a in arms:
            q[a] += _smooth(rng, self.inputs, target[0] - shared, np.flatnonzero(rows & (stage.arm == a)))
        if len(arms) > 1 and self.inputs.shape[1] > stage.tailoring.shape[1]:
            mean = q[arms].mean(axis=0)
            leads = [_smooth(rng, stage.tailoring, q[a] - mean, np.flatnonzero(rows)) for a in arms[1:]]
            q[arms] = mean + np.stack([-np.sum(leads, axis=0), *leads])
        return np.empty((1, 0)), q[:, None]


def _smooth(rng: np.random.Generator, inputs: Floats, target: Floats, rows: np.ndarray) -> Floats:
    """Fit some rows and predict all. Leaves grow with √n, which keeps noise out of the maximum."""
    if inputs.shape[1] == 1:
        return np.full(len(inputs), target[rows].mean())
    count = int(np.clip(400_000 // len(inputs), 4, 30))
    min_split = max(int(np.sqrt(len(rows))), 4)
    return trees.fit(rng, inputs[rows, 1:], target[rows], count, min_split)(inputs[:, 1:])
