"""Draw in proportion to priorities, in time that grows with the logarithm of their number."""

from __future__ import annotations

import numpy as np

from valuelab_sims.arrays import Floats, Ints

FAN = 16  # children of a node: numpy's cost is mostly per call, so a few wide levels beat many binary ones
RUNNING_SUM = np.tril(np.ones((FAN + 1, FAN)), -1)  # row k adds up the first k children


class SumTree:
    """A tree for each agent. `levels[0]` holds the priorities, and each later level the sums of the one before."""

    saved = ("levels",)

    def __init__(self, agents: int, capacity: int) -> None:
        self.levels: list[Floats] = []
        while not self.levels or capacity > 1:
            capacity = -(-capacity // FAN)
            self.levels.append(np.zeros((agents, capacity * FAN)))
        self.agents = np.arange(agents)[:, None]

    @property
    def priorities(self) -> Floats:
        return self.levels[0]

    def set(self, slots: Ints, priorities: Floats) -> None:
        """Set the priorities of slots (agents, count). Sums are made afresh, so rounding never builds up."""
        self.priorities[self.agents, slots] = priorities
        for below, level in zip(self.levels, self.levels[1:], strict=False):
            slots = slots // FAN
            level[self.agents, slots] = self._children(below, slots) @ RUNNING_SUM[-1]

    def find(self, fractions: Floats) -> Ints:
        """The slots at these fractions (agents, count) of the way through each agent's total priority."""
        mass = (fractions * self.levels[-1].sum(axis=1, keepdims=True)).ravel()
        slots, each = np.zeros(fractions.shape, dtype=np.int64), np.arange(fractions.size)
        for level in reversed(self.levels):
            before = RUNNING_SUM @ self._children(level, slots).reshape(-1, FAN).T
            mass = np.minimum(mass, before[-1] * (1 - 1e-12))  # rounding must never reach an empty slot
            child = (before[1:-1] <= mass).sum(axis=0)
            mass -= before[child, each]
            slots = slots * FAN + child.reshape(slots.shape)
        return slots

    def _children(self, level: Floats, parents: Ints) -> Floats:
        return level.reshape(-1, FAN).take(self.agents * (level.shape[1] // FAN) + parents, axis=0)
