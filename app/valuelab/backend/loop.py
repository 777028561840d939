"""The one training loop. Every variant, online or offline, is this loop with different settings."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import torch

from valuelab.backend import logs, losses
from valuelab.backend.agent import Agent, Minibatch
from valuelab.backend.policy import CPU
from valuelab.backend.problem import Problem
from valuelab.backend.replay import Replay
from valuelab.backend.stack import Stack
from valuelab.backend.world import BuiltInWorld, GymnasiumWorld, World
from valuelab_sims.arrays import Floats

SAMPLE = 500  # states from which the inputs' means and variances are taken


class Run:
    """A stack of agents in training. `pulse` is called wherever the run could be saved, and may stop it."""

    saved = ("agent", "replay", "world", "steps")

    def __init__(
        self,
        stack: Stack,
        problem: Problem,
        device: torch.device = CPU,
        pulse: Callable[[], None] = lambda: None,
    ) -> None:
        self.stack, self.settings, self.problem, self.pulse = stack, stack.settings, problem, pulse
        self.agent = Agent(stack, problem, device)
        self.replay = Replay(stack, problem)
        self.schedule = [stack.each(f"epsilon_{part}") for part in ("start", "end", "steps")]
        self.steps = 0
        self.world: World | None = None
        if self.settings.offline:
            self.observe = logs.fill(self.replay, stack, problem, pulse)
        else:
            self.world = (BuiltInWorld if problem.task else GymnasiumWorld)(stack, problem)
            self.observe = self.world.observe

    def advance(self, steps: int) -> None:
        """Take so many steps, rounded up to a whole step of every environment."""
        settings, goal = self.settings, self.steps + steps
        every = 1 if settings.offline else settings.rollout * settings.envs or settings.update_every
        learn = self.learn_from_rollout if settings.rollout else self.learn
        while self.steps < goal:
            self.pulse()
            if self.world:
                self.act(self.world)
            before, self.steps = self.steps, self.steps + settings.envs
            if settings.offline or self.steps > settings.warmup:
                for _ in range(self.steps // every - before // every):
                    if settings.standardise and not self.agent.updates:
                        self.agent.standardise(
                            self.agent.tensor(self.observe(self.replay.spread(SAMPLE).state))
                        )
                    learn(min(self.steps / settings.steps, 1))

    def act(self, world: World) -> None:
        agent = self.agent
        with torch.inference_mode():
            greedy = agent.act(self.observe(world.state), agent.online.draw_noise(agent.noise))
        self.replay.add(world.step(greedy, self.epsilon()))

    def learn(self, progress: float) -> None:
        """One update, on a batch from the memory."""
        batch, tensor = self.replay.sample(progress), self.agent.tensor
        arrays = (
            self.observe(batch.state),
            batch.action,
            batch.reward,
            self.observe(batch.following),
            batch.discount,
        )
        weights = None if batch.weights is None else tensor(batch.weights)
        errors = self.agent.update(Minibatch._make([*map(tensor, arrays), weights]), progress)
        if self.settings.prioritised:
            self.replay.reprioritise(batch.slots, errors.cpu().numpy())

    def learn_from_rollout(self, progress: float) -> None:
        """Q(λ): a few passes over the newest steps, towards their λ-returns (PQN, Gallici et al. 2025)."""
        settings, agent, replay, tensor = self.settings, self.agent, self.replay, self.agent.tensor
        steps = replay.newest(replay.capacity)
        decay = self.stack.each("trace_decay") * ~replay.ended[:, steps.slots[0]]
        with torch.no_grad():
            next_value = agent.predict(agent.target, tensor(self.observe(steps.following))).amax(1)
        parts = tensor(steps.reward), tensor(steps.discount), next_value, tensor(decay)
        returns = losses.lambda_returns(
            *(torch.unflatten(part, 1, (settings.rollout, -1)) for part in parts)
        ).flatten(1)
        agents = np.arange(len(self.stack))[:, None]
        for _ in range(settings.epochs):
            order = replay.streams.draw(replay.capacity).argsort(axis=1)
            for chosen in np.array_split(order, -(-replay.capacity // settings.batch), axis=1):
                seen, action = self.observe(steps.state[agents, chosen]), steps.action[agents, chosen]
                agent.update(
                    Minibatch(tensor(seen), tensor(action), returns.gather(1, tensor(chosen))), progress
                )

    def epsilon(self) -> Floats | float:
        """Play at random until learning starts. After that ε falls linearly, or noisy weights take over."""
        if self.steps < self.settings.warmup:
            return 1.0
        if self.settings.noisy:
            return 0.0
        start, end, steps = self.schedule
        return end + np.maximum(0.0, 1 - self.steps / steps) * (start - end)

    def resumed(self) -> None:
        """Call after restoring a saved run: Gymnasium's episodes weren't saved, so new ones begin."""
        if isinstance(self.world, GymnasiumWorld):
            self.world.restart()
            self.replay.cut()

    def close(self) -> None:
        if isinstance(self.world, GymnasiumWorld):
            self.world.close()


@contextmanager
def one_thread() -> Iterator[None]:
    """The products are too small to share between cores, and Adam's subnormal moments would slow them."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
        torch.set_flush_denormal(False)
