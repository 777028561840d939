"""Random numbers for a stack of agents. Each has its own stream, so its neighbours can't change its run."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from valuelab_sims.arrays import Floats

BLOCK = 8192


class Purpose(IntEnum):
    """One seed has a stream for each purpose, so an option that draws more leaves the other draws alone."""

    WEIGHTS = 0
    STARTS = 1
    PLAY = 2
    SAMPLING = 3
    NOISE = 4
    EVALUATION = 5
    PROBES = 6
    LOGGING = 7


def generators(seeds: Sequence[int], purpose: Purpose) -> list[np.random.Generator]:
    return [np.random.default_rng([seed, purpose]) for seed in seeds]


class Streams:
    """Uniform or standard normal numbers, drawn ahead in blocks so that the loop over seeds is rare."""

    saved = ("rngs", "block", "used")

    def __init__(self, seeds: Sequence[int], purpose: Purpose, *, normal: bool = False) -> None:
        self.rngs = generators(seeds, purpose)
        self.normal = normal
        self.block: Floats = np.empty((len(seeds), 0))
        self.used = 0

    def draw(self, count: int) -> Floats:
        """The next `count` numbers of each stream: (agents, count)."""
        if self.used + count > self.block.shape[1]:
            size = max(BLOCK, count)
            self.block = np.stack(
                [r.standard_normal(size) if self.normal else r.random(size) for r in self.rngs]
            )
            self.used = 0
        self.used += count
        return self.block[:, self.used - count : self.used]
