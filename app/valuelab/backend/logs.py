"""Fill a replay memory from a fixed log: the user's own, or one that a scripted controller writes."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from valuelab.backend.datasets import Dataset
from valuelab.backend.frames import look_up
from valuelab.backend.problem import Problem
from valuelab.backend.replay import Replay, Transition
from valuelab.backend.stack import Stack
from valuelab.backend.streams import Purpose, generators
from valuelab.backend.world import BuiltInWorld
from valuelab_sims.envs import junctions

# A CartPole controller pushes right when its gains times the state are positive, and otherwise left.
EXPERT = np.array([0.1, 0.3, 4.0, 1.0])  # never drops the pole
NOVICE = np.array([0.0, 0.0, 1.0, 0.0])  # pushes towards the lean, and overcorrects until the pole falls

# The controllers that write each CartPole log, in equal shares of its steps, with the ε of each.
CONTROLLERS = {
    "narrow": [(EXPERT, 0.0)],
    "mixed": [(EXPERT, 0.0), (NOVICE, 0.0), (NOVICE, 0.0), (NOVICE, 1.0)],
    "random": [(NOVICE, 1.0)],
}
ROUTE_TURNS = (0, 1, 0, 2)  # half of the episodes take the route from the start


def fill(
    replay: Replay, stack: Stack, problem: Problem, pulse: Callable[[], None]
) -> Callable[[np.ndarray], np.ndarray]:
    """Fill the memory. Return the function that turns its states into a network's inputs."""
    if dataset := problem.dataset:
        replay.load(_transitions(dataset, stack.settings.frames))
        return partial(look_up, dataset.encoding, dataset.frames)
    world, log = BuiltInWorld(stack, problem), stack.settings.log
    write = (
        partial(_balance, log)
        if log in CONTROLLERS
        else partial(_follow_routes, generators(stack.seeds, Purpose.LOGGING))
    )
    for step in range(replay.capacity):
        pulse()
        replay.add(write(world, step, replay.capacity))
    return world.observe


def _transitions(dataset: Dataset, frames: int) -> Transition:
    state, following = dataset.states(frames)
    columns = (state, dataset.actions, dataset.rewards, following, dataset.terminated, dataset.ended)
    return Transition._make(column[None] for column in columns)


def _balance(log: str, world: BuiltInWorld, step: int, steps: int) -> Transition:
    gains, epsilon = CONTROLLERS[log][step * len(CONTROLLERS[log]) // steps]
    return world.step((world.state[..., -len(gains) :] @ gains > 0).astype(np.int64), epsilon)


def _follow_routes(
    rngs: list[np.random.Generator], world: BuiltInWorld, step: int, _steps: int
) -> Transition:
    """Each episode goes straight along one of the causeways, and never turns."""
    episode, age = divmod(step, junctions.ROUTE_LENGTH)
    beginning, direction = junctions.ROUTES[ROUTE_TURNS[episode % len(ROUTE_TURNS)]]
    if age == 0:
        draws = np.array([rng.random((1, junctions.DRAWS)) for rng in rngs])
        world.state = np.tile(junctions.place(np.array(beginning), draws), world.state.shape[-1] // 2)
    return world.step(np.full(world.shape, direction), 0.0)
