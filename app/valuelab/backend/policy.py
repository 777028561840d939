"""A stack of agents' networks, with the values and greedy actions that they give. Learning is in agent.py."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from valuelab.backend import architecture, losses
from valuelab.backend.network import Network
from valuelab.backend.problem import Problem
from valuelab.backend.settings import Settings
from valuelab.backend.streams import Purpose, generators
from valuelab_sims.arrays import Floats, Ints

CPU = torch.device("cpu")


class Policy:
    """Inputs are arrays (agents, batch, *input shape)."""

    def __init__(
        self, settings: Settings, problem: Problem, seeds: Sequence[int], device: torch.device
    ) -> None:
        self.settings = settings
        rngs = generators(seeds, Purpose.WEIGHTS)
        self.online = Network(
            settings, problem, architecture.q_heads(settings, problem.actions), rngs, device
        )
        self.state_value = Network(settings, problem, [1], rngs, device) if settings.method == "iql" else None
        self.actor = (
            Network(settings, problem, [problem.actions], rngs, device) if settings.method != "dqn" else None
        )
        self.support = torch.linspace(settings.value_min, settings.value_max, settings.atoms, device=device)
        self.tensor = self.online.tensor

    def weights(self) -> dict[str, Tensor]:
        """Everything that is learnt, by name. The first axis of each is the agents."""
        networks = {"q": self.online, "state_value": self.state_value, "actor": self.actor}
        return {
            f"{kind}.{name}": tensor
            for kind, network in networks.items()
            if network
            for name, tensor in network.named_tensors().items()
        }

    def predict(self, network: Network, seen: Tensor, noise: Tensor | None = None) -> Tensor:
        """Q (agents, actions, batch); or quantiles or log-probabilities (agents, actions, outcomes, batch)."""
        settings, heads = self.settings, network(seen, noise)
        if settings.outcomes > 1:
            heads = [torch.unflatten(head, 1, (-1, settings.outcomes)) for head in heads]
        out = losses.dueling(*heads) if settings.dueling else heads[0]
        return out.log_softmax(2) if settings.atoms > 1 else out

    def expected(self, prediction: Tensor) -> Tensor:
        """Q, from what `predict` returns."""
        if self.settings.atoms > 1:
            return (prediction.exp() * self.support.unsqueeze(1)).sum(2)
        return prediction.mean(2) if self.settings.quantiles > 1 else prediction

    def values(self, inputs: np.ndarray, noise: Tensor | None = None) -> Floats:
        """Q (agents, batch, actions)."""
        q = self.expected(self.predict(self.online, self.tensor(inputs), noise))
        return q.numpy(force=True).swapaxes(1, 2)

    def act(self, inputs: np.ndarray, noise: Tensor | None = None) -> Ints:
        """The greedy actions (agents, batch): those of the actor if there is one, or else of Q."""
        if self.actor is None:
            return self.values(inputs, noise).argmax(axis=-1)
        return losses.best(self.actor(self.tensor(inputs))[0]).cpu().numpy()
