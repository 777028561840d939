"""Trees in place of least squares, at one stage of backward induction."""

from __future__ import annotations

from functools import partial

import numpy as np

from valuelab_sims import trees
from valuelab_sims.arrays import Floats, Ints
from valuelab_sims.regimes.fit import Regression, Stage

STEPS = (
    1_000_000.1234  # over a target's range; not a round number, so that no round target falls on half a step
)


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
        self.extra = [not (column == stage.main.T).all(axis=1).any() for column in stage.tailoring.T]

    def __call__(self, target: Floats) -> tuple[Floats, Floats]:
        return np.empty((1, 0)), self._grow(target, self.stage.main, self.stage.tailoring)

    def predict(self, target: Floats, stage: Stage) -> Floats:
        """The same seed grows the same trees, and the other patients are passed down them too."""
        main, tailoring = np.r_[self.stage.main, stage.main], np.r_[self.stage.tailoring, stage.tailoring]
        return self._grow(target, main, tailoring)[..., len(self.stage.main) :]

    def _grow(self, target: Floats, main: Floats, tailoring: Floats) -> Floats:
        """Q (arms, 1, m) for m patients, of whom the stage's own come first."""
        stage, rng, rows = self.stage, np.random.default_rng(self.seed), np.flatnonzero(self.weights[0] > 0)
        inputs = np.column_stack([main, tailoring[:, self.extra]])
        arms, q = np.flatnonzero(self.received[:, 0]), np.zeros((stage.arms, len(inputs)))
        if not len(rows):
            return q[:, None]
        smooth = partial(_smooth, rng, int(np.clip(400_000 // len(stage.arm), 4, 30)))
        q += (shared := smooth(inputs, target[0, rows], rows))
        for a in arms:
            own = rows[stage.arm[rows] == a]
            q[a] += smooth(inputs, target[0, own] - shared[own], own)
        if len(arms) > 1 and inputs.shape[1] > tailoring.shape[1]:
            mean = q[arms].mean(axis=0)
            leads = [smooth(tailoring, q[a, rows] - mean[rows], rows) for a in arms[1:]]
            q[arms] = mean + np.stack([-np.sum(leads, axis=0), *leads])
        return q[:, None]


def _smooth(rng: np.random.Generator, count: int, inputs: Floats, target: Floats, rows: Ints) -> Floats:
    """Fit `count` trees to some rows and predict all. Leaves grow with √n, which keeps noise out of the maximum."""
    if inputs.shape[1] == 1:
        return np.full(len(inputs), target.mean())
    min_split = max(int(np.sqrt(len(rows))), 4)
    # Cuts that part a node alike tie but for rounding, which differs from one machine to another, and the winner
    # changes every later draw. So the trees see the target in whole steps, which are the same everywhere.
    least, step = target.min(), np.ptp(target) / STEPS or 1.0
    forest = trees.fit(rng, inputs[rows, 1:], np.round((target - least) / step), count, min_split)
    return least + step * forest(inputs[:, 1:])
