"""Fitted Q evaluation: estimate a policy's value from the log alone (Le, Voloshin and Yue 2019).

A new network learns Q(s, a) = r + γ Q(s′, π(s′)) on the logged transitions. It is trustworthy as far as the
log holds the actions that the policy takes, so their share is measured too.
"""

from __future__ import annotations

import numpy as np
import torch

from valuelab.backend import logs, losses
from valuelab.backend.agent import Agent, Minibatch
from valuelab.backend.loop import SAMPLE, Run
from valuelab.backend.replay import Replay
from valuelab.backend.settings import Settings
from valuelab.backend.stack import Stack
from valuelab_sims.arrays import Floats, Ints

HORIZONS = (
    8  # each copy of the target network carries value one step back, so it takes several times 1/(1 − γ)
)
FEWEST_COPIES, MOST_COPIES = 100, 5000
CHUNK = 256  # states that go through a network at once


def estimate(run: Run, starts: np.ndarray) -> tuple[Floats, Floats]:
    """The value of the run's greedy policies at these inputs, and the share of logged actions that they take."""
    stack = Stack([_plain(variant) for variant in run.stack.variants], run.stack.seeds[: run.stack.width])
    critic, replay = Agent(stack, run.problem, run.agent.online.device), Replay(stack, run.problem)
    logs.fill(replay, stack, run.problem, run.pulse)
    tensor, steps, agents = critic.tensor, stack.settings.steps, np.arange(len(stack))[:, None]
    if stack.settings.standardise:
        critic.standardise(tensor(run.observe(replay.spread(SAMPLE).state)))
    log = replay.newest(len(replay))
    chosen_next = _actions(run, log.following)
    with np.errstate(divide="ignore"):  # no return lies beyond the rewards' extremes, repeated for ever
        horizon = np.minimum(1 / (1 - stack.each("gamma")), 1e12)
    low, high = (tensor(horizon * end) for end in (min(log.reward.min(), 0), max(log.reward.max(), 0)))

    for step in range(steps):
        run.pulse()
        batch = replay.sample(0)
        with torch.no_grad():
            ahead = critic.predict(critic.target, tensor(run.observe(batch.following)))
        value = losses.pick(ahead, tensor(chosen_next[agents, batch.slots])).clamp(low, high)
        target = tensor(batch.reward) + tensor(batch.discount) * value
        critic.update(Minibatch(tensor(run.observe(batch.state)), tensor(batch.action), target), step / steps)

    with torch.no_grad():
        values = np.take_along_axis(critic.values(starts), run.agent.act(starts)[..., None], axis=-1)[..., 0]
    return values, (_actions(run, log.state) == log.action).mean(axis=1)


def _plain(settings: Settings) -> Settings:
    """The same network, discount and rewards, with a squared loss and none of the options that bias values."""
    shared = (
        "task",
        "log",
        "frames",
        "clip_rewards",
        "gamma",
        "convolutions",
        "hidden",
        "standardise",
        "batch",
    )
    copies = max(HORIZONS / max(1 - settings.gamma, HORIZONS / MOST_COPIES), FEWEST_COPIES)
    return Settings(
        **{key: getattr(settings, key) for key in shared},
        steps=settings.fqe_steps,
        period=max(int(settings.fqe_steps / copies), 1),
        anneal=True,
    )


@torch.no_grad()
def _actions(run: Run, states: np.ndarray) -> Ints:
    chosen = []
    for first in range(0, states.shape[1], CHUNK):
        run.pulse()
        chosen.append(run.agent.act(run.observe(states[:, first : first + CHUNK])))
    return np.concatenate(chosen, axis=1)
