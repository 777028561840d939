"""Keep each observation once, however many stacks of frames and transitions it is part of."""

from __future__ import annotations

import numpy as np

from valuelab.backend.spaces import Encoding
from valuelab_sims.arrays import Ints

SPARE = 16  # one slot in so many is kept free, so that searches for free slots are rare


class Frames:
    """A frame keeps its slot for `lifetime` ticks, by when no transition in the memory refers to it."""

    saved = ("frames", "expiry", "free", "now")

    def __init__(self, encoding: Encoding, per_tick: int, lifetime: int) -> None:
        self.encoding, self.lifetime, self.now = encoding, lifetime, 0
        slots = per_tick * (lifetime + 2) * (SPARE + 2) // SPARE
        self.frames = np.zeros((slots, *encoding.frame_shape), dtype=encoding.dtype)
        self.expiry = np.zeros(slots, dtype=np.int64)
        self.free: Ints = np.arange(slots)

    def put(self, frames: np.ndarray) -> Ints:
        if len(self.free) < len(frames):
            self._find_room(max(len(frames), len(self.frames) // SPARE))
        slots, self.free = self.free[: len(frames)], self.free[len(frames) :]
        self.frames[slots], self.expiry[slots] = frames, self.now + self.lifetime + 1
        return slots

    def _find_room(self, count: int) -> None:
        """An episode that is cut off leaves one frame more than its steps, so short ones need a larger store."""
        if np.count_nonzero(self.expiry <= self.now) < count:
            self.frames = np.concatenate([self.frames, np.zeros_like(self.frames[:count])])
            self.expiry = np.pad(self.expiry, (0, count))
        self.free = np.flatnonzero(self.expiry <= self.now)


def look_up(encoding: Encoding, frames: np.ndarray, states: np.ndarray) -> np.ndarray:
    """The network's inputs for states (agents, batch, frames stacked) that are positions in `frames`."""
    return encoding.inputs(frames.take(states.astype(np.intp), axis=0))
