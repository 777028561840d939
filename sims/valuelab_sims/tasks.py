"""The environments of the recorded studies behind one interface, and the Atari-style pipeline around it.

A task is a set of pure functions of states (..., state size). Chance comes in as uniform draws, so that a
batch can hold agents with separate random streams, and a recorded episode can be played again.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from valuelab_sims import cartpole, catch, slots
from valuelab_sims.arrays import Bools, Floats, Ints
from valuelab_sims.envs import bricks, junctions


@dataclass(frozen=True)
class Task:
    """`step(state, action, draws)` gives the next state, the reward and whether the episode terminated."""

    start: Callable[[np.random.Generator, tuple[int, ...]], Floats]
    step: Callable[[Floats, Ints, Floats], tuple[Floats, Floats, Bools]]
    observe: Callable[[Floats], np.ndarray]
    state_size: int
    observation_shape: tuple[int, ...]  # (features,), or (frames, height, width)
    actions: int
    draws: int  # uniform numbers that one step uses
    time_limit: int  # steps after which an episode is truncated
    best_return: float  # the most that a policy can expect from one episode


# Typical sizes of CartPole's four numbers. Dividing by them stops a network from overlooking the angle.
CARTPOLE_SCALE = np.array([1.2, 1.0, 0.1, 1.0], dtype=np.float32)


def _cartpole_step(state: Floats, action: Ints, _draws: Floats) -> tuple[Floats, Floats, Bools]:
    following, terminated = cartpole.step(state, action)
    return following, np.ones(terminated.shape), terminated


TASKS = {
    "cartpole": Task(
        cartpole.start,
        _cartpole_step,
        lambda state: state / CARTPOLE_SCALE,
        state_size=4,
        observation_shape=(4,),
        actions=2,
        draws=0,
        time_limit=cartpole.TIME_LIMIT,
        best_return=cartpole.TIME_LIMIT,
    ),
    "slots": Task(
        slots.start,
        slots.step,
        slots.observe,
        state_size=2 + slots.LIGHTS,
        observation_shape=(2 + slots.LIGHTS,),
        actions=slots.MACHINES,
        draws=slots.DRAWS,
        time_limit=slots.ROUNDS,
        best_return=slots.ROUNDS * slots.EDGE,
    ),
    "catch": Task(
        catch.start,
        catch.step,
        lambda state: catch.render(state)[..., None, :, :],
        state_size=4,
        observation_shape=(1, catch.SIZE, catch.SIZE),
        actions=3,
        draws=catch.DRAWS,
        time_limit=catch.BALLS * catch.TICKS_PER_BALL,
        best_return=catch.BALLS * catch.POINTS,
    ),
    "bricks": Task(
        bricks.start,
        lambda state, action, _draws: bricks.step(state, action),
        bricks.observe,
        state_size=bricks.MOVING + bricks.BRICKS,
        observation_shape=(bricks.FEATURES,),
        actions=3,
        draws=0,
        time_limit=bricks.TIME_LIMIT,
        best_return=bricks.BRICKS,
    ),
    "junctions": Task(
        junctions.start,
        junctions.step,
        junctions.observe,
        state_size=2,
        observation_shape=(2,),
        actions=len(junctions.MOVES),
        draws=junctions.DRAWS,
        time_limit=junctions.TIME_LIMIT,
        best_return=max(junctions.EXITS.values()),
    ),
}


def make(name: str, frames: int = 1, repeat: int = 1) -> Task:
    """The named task, with each action repeated `repeat` times and the last `frames` observations stacked."""
    task = TASKS[name]
    if repeat > 1:
        task = repeat_actions(task, repeat)
    return stack_frames(task, frames) if frames > 1 else task


def repeat_actions(task: Task, repeat: int) -> Task:
    """Hold each action for `repeat` ticks, or until termination, and add up the rewards."""

    def step(state: Floats, action: Ints, draws: Floats) -> tuple[Floats, Floats, Bools]:
        total, over = np.zeros(state.shape[:-1]), np.zeros(state.shape[:-1], dtype=bool)
        for tick in range(repeat):
            share = draws[..., tick * task.draws : (tick + 1) * task.draws]
            following, reward, terminated = task.step(state, action, share)
            state = np.where(over[..., None], state, following)
            total, over = total + reward * ~over, over | terminated
        return state, total, over

    return replace(task, step=step, draws=task.draws * repeat, time_limit=task.time_limit // repeat)


def stack_frames(task: Task, frames: int) -> Task:
    """Show the last `frames` observations, oldest first. An episode opens with copies of its first."""
    size = task.state_size
    shape = (frames * task.observation_shape[0], *task.observation_shape[1:])

    def start(rng: np.random.Generator, batch: tuple[int, ...]) -> Floats:
        return np.tile(task.start(rng, batch), frames)

    def step(state: Floats, action: Ints, draws: Floats) -> tuple[Floats, Floats, Bools]:
        newest, reward, terminated = task.step(state[..., -size:], action, draws)
        return np.concatenate([state[..., size:], newest], axis=-1), reward, terminated

    def observe(state: Floats) -> Floats:
        batch = state.shape[:-1]
        return task.observe(state.reshape(*batch, frames, size)).reshape(*batch, *shape)

    return replace(
        task, start=start, step=step, observe=observe, state_size=frames * size, observation_shape=shape
    )
