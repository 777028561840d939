"""Play evaluation episodes with a stack of policies, in one of our tasks or in Gymnasium."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from typing import NamedTuple

import numpy as np

from valuelab.backend import environments
from valuelab.backend.problem import Problem
from valuelab.backend.settings import Settings
from valuelab.backend.streams import Purpose, generators
from valuelab_sims.arrays import Bools, Floats, Ints
from valuelab_sims.tasks import Task

Act = Callable[[np.ndarray], Ints]  # from inputs (agents, episodes, …) to actions
UNSTATED_LIMIT = 1000  # where an evaluation stops, in an environment that states no time limit


class Episodes(NamedTuple):
    """Arrays (agents, episodes, …). Past an episode's length, those that run over time hold zeros."""

    first: np.ndarray  # the network's input at the start
    actions: Ints
    rewards: Floats
    lengths: Ints
    states: np.ndarray  # of the first few episodes alone: our task's states, or else the network's inputs
    unfinished: Bools | None = None  # whether it was stopped at UNSTATED_LIMIT


def deal(task: Task, seeds: Sequence[int], episodes: int) -> tuple[Floats, Floats]:
    """The starting states and all the luck of a seed's episodes: the same at every checkpoint and variant."""
    rngs = generators(seeds, Purpose.EVALUATION)
    starts = np.stack([task.start(rng, (episodes,)) for rng in rngs])
    return starts, np.stack([rng.random((episodes, task.time_limit, task.draws), np.float32) for rng in rngs])


def play(settings: Settings, problem: Problem, act: Act, seeds: Sequence[int], episodes: int) -> Episodes:
    if problem.task:
        return play_built_in(problem.task, act, seeds, episodes)
    return play_gymnasium(settings, problem, act, seeds, episodes)


def play_built_in(task: Task, act: Act, seeds: Sequence[int], episodes: int, kept: int = 1) -> Episodes:
    """Play, and keep the states of each agent's first `kept` episodes."""
    state, draws = deal(task, seeds, episodes)
    first, shape = task.observe(state), (len(seeds), episodes, task.time_limit)
    states = np.zeros((len(seeds), kept, task.time_limit, task.state_size))
    actions, rewards, lengths = np.zeros(shape, np.int64), np.zeros(shape), np.zeros(shape[:2], np.int64)
    alive = np.ones(shape[:2], dtype=bool)
    for time in range(task.time_limit):
        action = act(task.observe(state))
        following, reward, terminated = task.step(state, action, draws[:, :, time])
        states[:, :, time], actions[:, :, time], rewards[:, :, time] = state[:, :kept], action, reward
        lengths += alive
        alive &= ~terminated
        if not alive.any():
            break
        state = np.where(alive[..., None], following, state)
    played = np.arange(task.time_limit) < lengths[..., None]
    return Episodes(first, actions * played, rewards * played, lengths, states * played[:, :kept, :, None])


def play_gymnasium(
    settings: Settings, problem: Problem, act: Act, seeds: Sequence[int], episodes: int, kept_steps: int = 1
) -> Episodes:
    """Play, and keep the inputs of each agent's first episode for up to `kept_steps`."""
    encoding, shape = problem.encoding, (len(seeds), episodes)
    assert encoding
    luck = np.concatenate(
        [rng.integers(2**31, size=episodes) for rng in generators(seeds, Purpose.EVALUATION)]
    )
    with ExitStack() as opened:
        envs = [opened.enter_context(closing(environments.make(settings, problem.folder))) for _ in luck]
        limit = np.inf if environments.has_time_limit(envs[0]) else UNSTATED_LIMIT
        seen = [np.array(env.reset(seed=int(seed))[0]) for env, seed in zip(envs, luck, strict=True)]
        history = encoding.frames(seen)[:, None].repeat(settings.frames, axis=1)
        first = encoding.inputs(history.reshape(*shape, *history.shape[1:])).copy()
        alive, lengths = np.ones(len(envs), dtype=bool), np.zeros(len(envs), dtype=np.int64)
        kept: list[np.ndarray] = []
        actions: list[Ints] = []
        rewards: list[Floats] = []
        while alive.any() and len(actions) < limit:
            inputs = encoding.inputs(history.reshape(*shape, *history.shape[1:]))
            if len(kept) < kept_steps:
                kept.append(inputs[:, :1].copy())
            action, reward, playing = act(inputs).ravel() * alive, np.zeros(len(envs)), np.flatnonzero(alive)
            lengths += alive
            seen = []
            for index, chosen in zip(
                playing, (action[playing] + encoding.first_action).tolist(), strict=True
            ):
                observation, paid, terminated, truncated, _ = envs[index].step(chosen)
                reward[index], alive[index] = float(paid), not (terminated or truncated)
                seen.append(np.array(observation))
            history[playing] = np.concatenate([history[playing, 1:], encoding.frames(seen)[:, None]], axis=1)
            actions.append(action.reshape(shape))
            rewards.append(reward.reshape(shape))
    over_time = np.stack(actions, axis=2), np.stack(rewards, axis=2)
    return Episodes(first, *over_time, lengths.reshape(shape), np.stack(kept, axis=2), alive.reshape(shape))


def at_random(actions: int) -> Act:
    rng = np.random.default_rng(0)
    return lambda inputs: rng.integers(actions, size=inputs.shape[:2])
