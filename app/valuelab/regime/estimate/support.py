"""Which arms the data can speak for: open to the patient, received by enough others, and by some like them."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from valuelab.regime.estimate.options import Options, members
from valuelab.regime.estimate.terms import Block, Variables
from valuelab_sims.arrays import Bools, Floats, Ints
from valuelab_sims.regimes.fit import pick
from valuelab_sims.regimes.score_test import Evidence
from valuelab_sims.regimes.values import chances

FEWEST, OUTNUMBERED = 10, 4  # an arm is thin with fewer patients than this, beside one so many times its size
FEWEST_FOR_OVERLAP = 30  # among fewer patients, columns can separate the arms by chance
UNLIKELY_SHARE = (
    0.05  # the outcome model may speak for this many patients whose like all but never get an arm
)


def floor(count: int) -> float:
    """The least estimated propensity that is believed, among so many patients."""
    return min(0.01, 5 / math.sqrt(count) / math.log(max(count, 2)))


@dataclass(frozen=True)
class Overlap:
    """The propensity model, and the chance below which each arm counts as never given."""

    block: Block
    coefficients: Floats
    least: Floats  # (arms,)


@dataclass(frozen=True)
class Support:
    """`options` and `overlap` cover every arm received. Masks (arms, patients) cover those that were fitted."""

    options: Options
    fitted: list[int]  # the places of the fitted arms among those received
    counts: Ints  # (fitted,): patients in the regression
    fewest: int
    overlap: Overlap | None  # None if it closes nothing

    def listed(self, sets: Ints) -> Bools:
        return members(sets, self.options.arms)[self.fitted]

    def ample(self, sets: Ints) -> Bools:
        """The open arms, less the thin ones."""
        listed, counts = self.listed(sets), self.counts[:, None]
        if self.counts.min() >= self.fewest:
            return listed
        return listed & ((counts >= self.fewest) | (OUTNUMBERED * counts >= (listed * counts).max(axis=0)))

    def likely(self, variables: Variables, sets: Ints) -> Bools:
        """The open arms, less those that patients like this one all but never receive."""
        if self.overlap is None:
            return self.listed(sets)
        inputs = self.overlap.block.columns_for(variables, len(sets)).T
        chance = chances(inputs, self.overlap.coefficients, members(sets, self.options.arms))
        return self.listed(sets) & (chance >= self.overlap.least[:, None])[self.fitted]

    def open(self, variables: Variables, sets: Ints) -> Bools:
        """What a rule may choose from. A patient for whom only a thin arm is likely keeps that one."""
        likely = self.likely(variables, sets)
        both = likely & self.ample(sets)
        return both | (likely & ~both.any(axis=0))


def overlap(block: Block, coefficients: Floats, rows: Bools, arm: Ints, open_arms: Bools) -> Overlap | None:
    """`arm` and `open_arms` cover the patients in `rows`. A model that may be fitting noise closes nothing."""
    if len(arm) < FEWEST_FOR_OVERLAP:
        return None
    chance = chances(block.columns.T.compress(rows, axis=1), coefficients, open_arms)
    shares = np.bincount(arm, minlength=len(chance)) / np.maximum(open_arms.sum(axis=1), 1)
    least = np.minimum(floor(len(arm)), shares / 5)
    least *= (open_arms & (chance < least[:, None])).mean(axis=1) > UNLIKELY_SHARE
    if not least.any():
        return None
    blind = shares[arm] / (shares @ open_arms)
    gain = 2 * np.log(np.maximum(pick(chance, arm), 1e-300) / blind).sum()
    telling = Evidence(max(float(gain), 0.0), coefficients[:, 1:].size).p < 0.001
    return Overlap(block, coefficients, least) if telling else None
