"""The episodes that a stack of agents is playing: `envs` of them for each agent, which restart as they end."""

from __future__ import annotations

from abc import ABC, abstractmethod

import numpy as np

from valuelab.backend import environments
from valuelab.backend.frames import Frames, look_up
from valuelab.backend.problem import Problem
from valuelab.backend.replay import Transition, capacity_of
from valuelab.backend.settings import StudyError
from valuelab.backend.stack import Stack
from valuelab.backend.streams import Purpose, Streams, generators
from valuelab_sims.arrays import Floats, Ints


class World(ABC):
    state: np.ndarray  # (agents, envs, state size)

    def __init__(self, stack: Stack, problem: Problem, draws: int) -> None:
        self.actions, self.shape, self.draws = problem.actions, (len(stack), stack.settings.envs), draws
        self.starts = generators(stack.seeds, Purpose.STARTS)
        self.streams = Streams(stack.seeds, Purpose.PLAY)

    def step(self, greedy: Ints, epsilon: Floats | float) -> Transition:
        """Take the given actions (agents, envs), or with probability ε a random one."""
        draws = self.streams.draw(self.shape[1] * (2 + self.draws)).reshape(*self.shape, -1)
        random: Ints = (draws[..., 1] * self.actions).astype(np.int64)
        action = np.where(draws[..., 0] < epsilon, random, greedy)
        return self.take(action, draws[..., 2:])

    @abstractmethod
    def take(self, action: Ints, draws: Floats) -> Transition: ...

    @abstractmethod
    def observe(self, states: np.ndarray) -> np.ndarray:
        """The network's inputs at states (agents, batch, state size)."""


class BuiltInWorld(World):
    """One of our tasks, whose every episode takes its step in the same few array operations."""

    saved = ("starts", "streams", "state", "age")

    def __init__(self, stack: Stack, problem: Problem) -> None:
        assert problem.task
        super().__init__(stack, problem, problem.task.draws)
        self.task = problem.task
        self.state = np.stack([self.task.start(rng, self.shape[1:]) for rng in self.starts])
        self.age = np.zeros(self.shape, dtype=np.int64)

    def take(self, action: Ints, draws: Floats) -> Transition:
        task, state = self.task, self.state
        following, reward, terminated = task.step(state, action, draws)
        self.age += 1
        ended = terminated | (self.age >= task.time_limit)
        self.state = following.copy()
        for agent, env in zip(*ended.nonzero(), strict=True):
            self.state[agent, env], self.age[agent, env] = task.start(self.starts[agent], ()), 0
        return Transition(state, action, reward, following, terminated, ended)

    def observe(self, states: np.ndarray) -> np.ndarray:
        return self.task.observe(states)


class GymnasiumWorld(World):
    """Gymnasium environments, stepped in turn. A state is the positions of its frames in a store.

    An environment can't be saved in general, so a run that is resumed calls `restart`.
    """

    saved = ("starts", "streams", "store")

    def __init__(self, stack: Stack, problem: Problem) -> None:
        assert problem.encoding
        super().__init__(stack, problem, draws=0)
        settings, self.encoding, self.frames = stack.settings, problem.encoding, stack.settings.frames
        self.envs = [environments.make(settings, problem.folder) for _ in range(len(stack) * settings.envs)]
        lifetime = capacity_of(settings, problem) // settings.envs + settings.frames
        self.store = Frames(self.encoding, len(self.envs), lifetime)
        self.restart()

    def restart(self) -> None:
        seeds = np.concatenate([rng.integers(2**31, size=self.shape[1]) for rng in self.starts])
        first = [np.array(env.reset(seed=int(seed))[0]) for env, seed in zip(self.envs, seeds, strict=True)]
        self.state = self._keep(first).reshape(*self.shape, 1).repeat(self.frames, axis=-1)

    def take(self, action: Ints, draws: Floats) -> Transition:
        self.store.now += 1
        seen, last, outcomes = [], [], []
        for env, chosen in zip(
            self.envs, (action.ravel() + self.encoding.first_action).tolist(), strict=True
        ):
            observation, reward, terminated, truncated, _ = env.step(chosen)
            if (
                truncated and not terminated
            ):  # its value is still needed, and it is not the next episode's first
                last.append(np.array(observation))
            seen.append(np.array(env.reset()[0] if terminated or truncated else observation))
            outcomes.append((float(reward), bool(terminated), bool(terminated or truncated)))
        rewards, *flags = np.array(outcomes).T.reshape(3, *self.shape)
        if not np.isfinite(rewards).all():
            raise StudyError("the environment gave a reward that is NaN or infinite")
        terminals, ended = flags[0] > 0, flags[1] > 0

        state, newest = self.state, self._keep(seen).reshape(*self.shape, 1)
        following = np.concatenate([state[..., 1:], newest], axis=-1)
        self.state = np.where(ended[..., None], newest, following)
        if last:
            following[ended & ~terminals, -1] = self._keep(last)
        return Transition(state, action, rewards, following, terminals, ended)

    def observe(self, states: np.ndarray) -> np.ndarray:
        return look_up(self.encoding, self.store.frames, states)

    def close(self) -> None:
        for env in self.envs:
            env.close()

    def _keep(self, observations: list[np.ndarray]) -> Ints:
        return self.store.put(self.encoding.frames(observations))
