"""Replay memory for a stack of agents: uniform or prioritised, with n-step returns."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from valuelab.backend.problem import Problem
from valuelab.backend.settings import Settings
from valuelab.backend.stack import Stack
from valuelab.backend.streams import Purpose, Streams
from valuelab.backend.sum_tree import SumTree
from valuelab_sims.arrays import Bools, Floats, Ints

ACTION, REWARD, DISCOUNT = -3, -2, -1  # the columns of a row, after the state and the next state
MIN_ERROR = 1e-3  # keeps a transition that fits perfectly from never being drawn again


class Transition(NamedTuple):
    """Arrays (agents, steps, …). An episode has `ended` if it terminated or reached the time limit."""

    state: np.ndarray
    action: Ints
    reward: Floats
    following: np.ndarray
    terminated: Bools
    ended: Bools


class Batch(NamedTuple):
    """Arrays (agents, batch, …). The target is reward + discount × the value of `following`."""

    state: Floats
    action: Ints
    reward: Floats
    following: Floats
    discount: Floats
    slots: Ints
    weights: Floats | None  # importance weights, under prioritised replay


def capacity_of(settings: Settings, problem: Problem) -> int:
    if problem.dataset:
        return len(problem.dataset)
    return settings.envs * (settings.rollout or settings.capacity // settings.envs)


def row_type(settings: Settings, problem: Problem) -> tuple[int, type[np.floating]]:
    """A state's size and precision. Outside our tasks it is positions in a store of frames, which must be exact."""
    return (problem.task.state_size, np.float32) if problem.task else (settings.frames, np.float64)


class Replay:
    """A ring of transitions for each agent. It holds states, which for pixels are far smaller than images."""

    saved = ("rows", "ended", "added", "tree", "top_priority", "streams")

    def __init__(self, stack: Stack, problem: Problem) -> None:
        self.settings = settings = stack.settings
        self.capacity, self.gamma = capacity_of(settings, problem), stack.each("gamma")
        self.width, dtype = row_type(settings, problem)
        self.rows = np.zeros((len(stack), self.capacity, 2 * self.width + 3), dtype=dtype)
        self.ended = np.ones((len(stack), self.capacity), dtype=bool)
        self.added = 0
        self.tree = SumTree(len(stack), self.capacity if settings.prioritised else 1)
        self.top_priority = np.ones((len(stack), 1))
        self.streams = Streams(stack.seeds, Purpose.SAMPLING)
        self.first_rows = self.capacity * np.arange(len(stack))[:, None]

    def __len__(self) -> int:
        return min(self.added, self.capacity)

    def add(self, step: Transition) -> None:
        """Add one step of each environment, and extend the episode's previous n − 1 rows by it."""
        newest = self._write(step)
        going: Bools | bool = True
        for back in range(1, self.settings.n_step):
            earlier = self._tick(back)
            going = going & ~self.ended[:, earlier]
            self._extend(self.rows[:, earlier], newest, going)

    def load(self, log: Transition) -> None:
        """Fill the memory with a whole log, whose steps are in order of time."""
        single = self._write(log)
        if self.settings.n_step > 1:
            single, going = single.copy(), np.ones_like(self.ended)
            for ahead in range(1, min(self.settings.n_step, self.capacity)):
                going = going[:, :-1] & ~self.ended[:, ahead - 1 : -1]
                self._extend(self.rows[:, :-ahead], single[:, ahead:], going)

    def cut(self) -> None:
        """End the episodes in play, as a time limit would."""
        self.ended[:, self._tick(0)] = True

    def _tick(self, back: int) -> slice:
        """The slots of the environments' newest step, or of one so many before it."""
        first = (self.added - (back + 1) * self.settings.envs) % self.capacity
        return slice(first, first + self.settings.envs)

    def _write(self, steps: Transition) -> Floats:
        first, count = self.added % self.capacity, steps.action.shape[1]
        rows = self.rows[:, first : first + count]
        rows[..., : self.width], rows[..., self.width : ACTION] = steps.state, steps.following
        rows[..., ACTION] = steps.action
        rows[..., REWARD] = steps.reward.clip(-1, 1) if self.settings.clip_rewards else steps.reward
        # Only termination stops the bootstrap: a state cut off by the time limit still has a future.
        rows[..., DISCOUNT] = self.gamma * ~steps.terminated
        self.ended[:, first : first + count] = steps.ended
        if self.settings.prioritised:
            self.tree.set(np.arange(first, first + count)[None], self.top_priority)
        self.added += count
        return rows

    def _extend(self, rows: Floats, later: Floats, where: Bools | bool) -> None:
        """Make rows one step longer, by the steps that followed them. A row is valid at every length."""
        longer = later.copy()
        longer[..., : self.width], longer[..., ACTION] = rows[..., : self.width], rows[..., ACTION]
        longer[..., REWARD] = rows[..., REWARD] + rows[..., DISCOUNT] * later[..., REWARD]
        longer[..., DISCOUNT] *= rows[..., DISCOUNT]
        np.copyto(rows, longer, where=np.expand_dims(where, -1))

    def sample(self, progress: float) -> Batch:
        """Draw a batch for each agent. `progress` runs from 0 to 1 over training."""
        settings = self.settings
        if not settings.replay:
            return self.newest(settings.update_every)
        if settings.prioritised:
            return self.read(*self._by_priority(progress))
        return self.read((self.streams.draw(settings.batch) * len(self)).astype(np.int64))

    def newest(self, count: int) -> Batch:
        return self.read(np.arange(max(self.added - count, 0), self.added)[None] % self.capacity)

    def spread(self, count: int) -> Batch:
        """Rows at even intervals through the memory."""
        return self.read(np.linspace(0, len(self) - 1, count).astype(np.int64)[None])

    def read(self, slots: Ints, weights: Floats | None = None) -> Batch:
        rows = self.rows.reshape(-1, self.rows.shape[-1]).take(self.first_rows + slots, axis=0)
        state, following = rows[..., : self.width], rows[..., self.width : ACTION]
        action = rows[..., ACTION].astype(np.int64)
        return Batch(state, action, rows[..., REWARD], following, rows[..., DISCOUNT], slots, weights)

    def _by_priority(self, progress: float) -> tuple[Ints, Floats]:
        """Draw by priority, with weights (NP)^−β over the batch's largest (Schaul et al. 2016)."""
        batch, start = self.settings.batch, self.settings.importance_start
        slots = self.tree.find((np.arange(batch) + self.streams.draw(batch)) / batch)
        drawn = self.tree.priorities[self.tree.agents, slots]
        return slots, (drawn.min(axis=1, keepdims=True) / drawn) ** (start + (1 - start) * progress)

    def reprioritise(self, slots: Ints, errors: Floats) -> None:
        priorities = (
            np.abs(np.nan_to_num(errors)).astype(float) + MIN_ERROR
        ) ** self.settings.priority_exponent
        self.tree.set(slots, priorities)
        self.top_priority = np.maximum(self.top_priority, priorities.max(axis=1, keepdims=True))
