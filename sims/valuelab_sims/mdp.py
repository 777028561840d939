"""A finite Markov decision process, and its exact values by dynamic programming."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from valuelab_sims.arrays import Bools, Floats, Ints

MOST_SWEEPS = 100_000


def greedy(q: Floats) -> Floats:
    """The policy (states, actions) that takes each state's best action, and shares out any tie."""
    best = q >= q.max(axis=1, keepdims=True) - 1e-9
    return best / best.sum(axis=1, keepdims=True)


def epsilon_soft(policy: Floats, epsilon: float) -> Floats:
    """Follow a policy, but act at random with probability ε."""
    return (1 - epsilon) * policy + epsilon / policy.shape[1]


@dataclass(frozen=True, eq=False)
class MDP:
    """p(s′, r | s, a) as three arrays (states, actions, outcomes). A terminal state's probabilities are all 0."""

    probabilities: Floats
    next_states: Ints
    rewards: Floats
    gamma: float

    def __post_init__(self) -> None:
        shape = self.probabilities.shape
        if len(shape) != 3 or not shape == self.next_states.shape == self.rewards.shape:
            raise ValueError(
                "probabilities, next_states and rewards must each be (states, actions, outcomes)."
            )
        totals = self.probabilities.sum(axis=2)[~self.terminal]
        if (self.probabilities < 0).any() or (np.abs(totals - 1) > 1e-9).any():
            raise ValueError("The probabilities of each action's outcomes must add up to 1.")
        if not 0 <= self.gamma <= 1:
            raise ValueError(f"gamma must be from 0 to 1, not {self.gamma}.")

    @property
    def states(self) -> int:
        return self.probabilities.shape[0]

    @property
    def actions(self) -> int:
        return self.probabilities.shape[1]

    @cached_property
    def terminal(self) -> Bools:
        return np.asarray(~self.probabilities.any(axis=(1, 2)))

    @cached_property
    def transitions(self) -> Floats:
        """P(s′ | s, a) as (states, actions, states)."""
        return (self.probabilities[..., None] * np.eye(self.states)[self.next_states]).sum(axis=2)

    @property
    def random_policy(self) -> Floats:
        return np.full((self.states, self.actions), 1 / self.actions)

    def step(self, rng: np.random.Generator, state: Any, action: Any) -> tuple[Any, Any]:
        """Draw (next state, reward), for one state and action or for arrays of them."""
        thresholds = self.probabilities[state, action].cumsum(axis=-1)[..., :-1]
        outcome = (rng.random(np.shape(state))[..., None] >= thresholds).sum(axis=-1)
        return self.next_states[state, action, outcome], self.rewards[state, action, outcome]

    def action_values(self, v: Floats) -> Floats:
        """q(s, a) = Σ p(s′, r | s, a) (r + γ v(s′)), as (states, actions)."""
        return (self.probabilities * (self.rewards + self.gamma * v[self.next_states])).sum(axis=2)

    def backup(self, v: Floats, policy: Floats | None = None) -> Floats:
        """One synchronous sweep: the Bellman operator of a policy, or with none the optimality operator."""
        q = self.action_values(v)
        return q.max(axis=1) if policy is None else (policy * q).sum(axis=1)

    def evaluate(self, policy: Floats) -> Floats:
        """A policy's exact values (states,), from the linear equations v = r + γPv."""
        chain = (policy[:, :, None] * self.transitions).sum(axis=1)
        if self.gamma == 1:
            can_end = self.terminal
            for _ in range(self.states):
                can_end = can_end | (chain @ can_end > 0)
            if not can_end.all():
                raise ValueError(
                    f"With γ = 1 the policy must end, but from state {can_end.argmin()} it never does."
                )
        return np.linalg.solve(
            np.eye(self.states) - self.gamma * chain, self.backup(np.zeros(self.states), policy)
        )

    def optimal_values(self) -> Floats:
        """Value iteration, from v = 0 until it stops moving."""
        v = np.zeros(self.states)
        for _ in range(MOST_SWEEPS):
            v, before = self.backup(v), v
            if np.abs(v - before).max() < 1e-11:
                return v
        raise ValueError(
            f"Value iteration hasn't settled after {MOST_SWEEPS:,} sweeps. Is some return unbounded?"
        )

    def optimal_policy(self) -> Floats:
        return greedy(self.action_values(self.optimal_values()))
