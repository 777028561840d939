"""A grid world, drawn as text, as a finite MDP. States are numbered in reading order."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from valuelab_sims.arrays import Bools, Ints
from valuelab_sims.mdp import MDP

WALL = "#"
ACTIONS = ("up", "left", "down", "right")
MOVES = np.array([(-1, 0), (0, -1), (1, 0), (0, 1)])  # each action's step, as (row, column)


@dataclass(frozen=True, eq=False)
class GridWorld:
    """Each cell is a letter of `rows`. # is a wall, and the other letters mean what these fields say."""

    rows: Sequence[str]
    rewards: Mapping[str, float] = field(default_factory=dict)  # for stepping on to a letter
    exits: str = ""  # stepping on to one of these ends the episode
    falls: Mapping[str, str] = field(default_factory=dict)  # stepping on to a letter lands on another
    jumps: Mapping[str, tuple[str, float]] = field(
        default_factory=dict
    )  # every action from here: (to, reward)
    step_reward: float = 0.0  # for any other move
    bump_reward: float | None = None  # for walking into a wall or the edge, if that isn't the step's reward
    slip: float = 0.0  # the probability of moving to one side or the other, instead of ahead

    def __post_init__(self) -> None:
        if isinstance(self.rows, str) or len(set(map(len, self.rows))) != 1:
            raise ValueError("A grid world needs a list of rows, all of one length.")

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows[0])

    @cached_property
    def letters(self) -> np.ndarray[Any, Any]:
        return np.array(list("".join(self.rows)))

    def among(self, letters: str) -> Bools:
        """Which states (states,) have one of these letters."""
        return np.array([letter in letters for letter in self.letters])

    def state(self, letter: str) -> int:
        """The one state with this letter."""
        found = np.flatnonzero(self.letters == letter)
        if len(found) != 1:
            raise ValueError(f"The grid must have one {letter!r}, and has {len(found)}.")
        return int(found[0])

    def laid_out(self, values: Any) -> Any:
        """An array (states, ...) as (rows, columns, ...)."""
        return np.reshape(values, self.shape + np.shape(values)[1:])

    @cached_property
    def neighbours(self) -> Ints:
        """The cell that each move leads to (states, actions), which is the same one at a wall or the edge."""
        (height, width), states = self.shape, np.arange(len(self.letters))
        places = np.stack(np.divmod(states, width), axis=1)
        ahead = np.clip(places[:, None] + MOVES, 0, (height - 1, width - 1)) @ (width, 1)
        return np.where(self.letters[ahead] == WALL, states[:, None], ahead)

    def mdp(self, gamma: float) -> MDP:
        """Its outcomes are moving ahead, slipping to the left, and slipping to the right."""
        landing, entered = self.neighbours.copy(), self.letters[self.neighbours]
        bumped = landing == np.arange(len(landing))[:, None]
        rewards = np.full(landing.shape, float(self.step_reward))
        for letter, reward in self.rewards.items():
            rewards[(entered == letter) & ~bumped] = reward
        if self.bump_reward is not None:
            rewards[bumped] = self.bump_reward
        for letter, to in self.falls.items():
            landing[entered == letter] = self.state(to)
        for letter, (to, reward) in self.jumps.items():
            landing[self.letters == letter], rewards[self.letters == letter] = self.state(to), reward

        turned = (np.arange(len(ACTIONS))[:, None] + (0, 1, -1)) % len(ACTIONS)  # (actions, outcomes)
        acting = ~self.among(WALL + self.exits + "".join(self.falls))
        chances = np.tile([1 - self.slip, self.slip / 2, self.slip / 2], (len(ACTIONS), 1))
        return MDP(acting[:, None, None] * chances, landing[:, turned], rewards[:, turned], gamma)
