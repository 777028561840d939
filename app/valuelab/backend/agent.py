"""How a stack of DQN agents learns: its targets, its loss and its update, with every option."""

from __future__ import annotations

import copy
from typing import NamedTuple

import torch
from torch import Tensor

from valuelab.backend import losses
from valuelab.backend.adam import Adam
from valuelab.backend.policy import Policy
from valuelab.backend.problem import Problem
from valuelab.backend.stack import Stack
from valuelab.backend.streams import Purpose, Streams
from valuelab.backend.tracing import Function, Inputs, Traced


class Minibatch(NamedTuple):
    """Tensors (agents, batch, …). The target is `reward`, plus `discount` × the value of any `following`."""

    seen: Tensor
    action: Tensor
    reward: Tensor
    following: Tensor | None = None
    discount: Tensor | None = None
    weights: Tensor | None = None  # importance weights, under prioritised replay


class Noise(NamedTuple):
    """A separate draw for each pass through a noisy network in one update."""

    online: Tensor | None = None
    target: Tensor | None = None
    chooser: Tensor | None = None


class Agent(Policy):
    """The agents' losses are summed and Adam works weight by weight, so no agent affects another."""

    saved = ("online", "target", "state_value", "actor", "optimiser", "noise", "updates")

    def __init__(self, stack: Stack, problem: Problem, device: torch.device) -> None:
        super().__init__(stack.settings, problem, stack.seeds, device)
        self.target = copy.deepcopy(self.online)
        self.followers = [
            (settings, self.target.of_agents(span), self.online.of_agents(span))
            for span, settings in stack.spans("target", "period", "tau")
        ]
        learning = [self.online] * (self.settings.method != "cloning") + [self.state_value, self.actor]
        self.parameters = [each.requires_grad_() for net in learning if net for each in net.parameters]
        self.optimiser = Adam(self.parameters, stack)
        self.cql_alpha, self.expectile, self.inverse_temperature = (
            self.tensor(stack.each(key)) for key in ("cql_alpha", "expectile", "inverse_temperature")
        )
        self.noise = Streams(stack.seeds, Purpose.NOISE, normal=True)
        self.updates = 0
        small = device.type == "cpu" and not self.settings.convolutions
        self._gradients: Function = Traced(self._gradients_of) if small else self._gradients_of

    def standardise(self, sample: Tensor) -> None:
        for network in (self.online, self.target, self.state_value, self.actor):
            if network:
                network.standardise(sample)

    def update(self, batch: Minibatch, progress: float) -> Tensor:
        """Take one gradient step, then move the target network. Return each transition's error."""
        noise = Noise(*(self.online.draw_noise(self.noise) for _ in range(3 * self.settings.noisy)))
        error, *gradients = self._gradients((*batch, *noise))
        self.optimiser.step(gradients, progress)
        self.updates += 1
        for settings, target, online in self.followers:
            if settings.target == "polyak":
                torch._foreach_lerp_(target, online, settings.tau)
            elif settings.target == "none" or self.updates % settings.period == 0:
                torch._foreach_copy_(target, online)
        return error

    def gradients(self, batch: Minibatch, noise: Noise) -> tuple[Tensor, ...]:
        """Each transition's error, then the gradient of each agent's mean loss for each parameter."""
        loss, error = self.loss(batch, noise)
        if batch.weights is not None:
            loss = loss * batch.weights
        return error, *torch.autograd.grad(loss, self.parameters, torch.full_like(loss, 1 / loss.shape[1]))

    def _gradients_of(self, parts: Inputs) -> tuple[Tensor, ...]:
        count = len(Minibatch._fields)
        return self.gradients(Minibatch._make(parts[:count]), Noise._make(parts[count:]))

    def loss(self, batch: Minibatch, noise: Noise) -> tuple[Tensor, Tensor]:
        """Each transition's loss, and the error that sets its priority: both (agents, batch)."""
        settings, seen, action = self.settings, batch.seen, batch.action
        if self.actor and not self.state_value:
            loss = losses.cloning_loss(self.actor(seen)[0], action)
            return loss, loss.detach()

        with torch.no_grad():
            target = self.target_for(batch, noise)
        prediction = self.predict(self.online, seen, noise.online)
        taken = losses.pick(prediction, action)
        if settings.outcomes > 1:
            loss = (losses.categorical_loss if settings.atoms > 1 else losses.quantile_loss)(taken, target)
            error = loss.detach()
        else:
            loss, error = losses.td_loss(taken, target, settings.loss), target - taken.detach()

        if settings.cql_alpha:
            loss = loss + self.cql_alpha * losses.cql_penalty(self.expected(prediction), action)
        if self.actor and self.state_value:
            advantage = losses.pick(self.predict(self.target, seen), action) - self.state_value(seen)[0][:, 0]
            weight = losses.advantage_weight(advantage.detach(), self.inverse_temperature)
            loss = loss + losses.expectile_loss(advantage, self.expectile)
            loss = loss + weight * losses.cloning_loss(self.actor(seen)[0], action)
        return loss, error

    def target_for(self, batch: Minibatch, noise: Noise) -> Tensor:
        """What the taken action's prediction should be."""
        settings, reward, discount, seen = self.settings, batch.reward, batch.discount, batch.following
        if seen is None or discount is None:
            return reward
        if self.state_value:  # IQL never asks about an action that the log lacks
            return reward + discount * self.state_value(seen)[0][:, 0]

        ahead = self.predict(self.target, seen, noise.target)
        chooser = self.predict(self.online, seen, noise.chooser) if settings.double else None
        if settings.outcomes == 1:
            return losses.q_target(reward, discount, ahead, chooser)
        chosen = losses.pick(ahead, losses.best(self.expected(ahead if chooser is None else chooser)))
        if settings.atoms > 1:
            return losses.categorical_target(reward, discount, chosen.exp(), self.support)
        return reward.unsqueeze(1) + discount.unsqueeze(1) * chosen
