"""Targets and losses, as functions that read like their equations.

Shapes: values of all actions are (agents, actions, batch); a distribution is (agents, atoms, batch);
anything with one number for each transition is (agents, batch). `discount` is γⁿ, or 0 after termination.
"""

from __future__ import annotations

import torch
from torch import Tensor
from torch.nn import functional

MAX_CLONING_WEIGHT = 100.0


def pick(per_action: Tensor, action: Tensor) -> Tensor:
    """Take each transition's action from (agents, actions, batch) or (agents, actions, atoms, batch)."""
    if per_action.dim() == 3:
        return per_action.gather(1, action.unsqueeze(1)).squeeze(1)
    return per_action.gather(1, action[:, None, None].expand(-1, 1, per_action.shape[2], -1)).squeeze(1)


def best(q: Tensor) -> Tensor:
    """The greedy action."""
    return q.max(1).indices  # several times faster than argmax along this axis


def dueling(value: Tensor, advantage: Tensor) -> Tensor:
    """Q = V + A − mean A (Wang et al. 2016)."""
    return advantage + (value - advantage.mean(1, keepdim=True))


def q_target(reward: Tensor, discount: Tensor, next_q: Tensor, chooser_q: Tensor | None = None) -> Tensor:
    """r + γ max Q⁻(s′, ·); or, with the online values as chooser, double DQN's (van Hasselt et al. 2016)."""
    return reward.addcmul(discount, next_q.amax(1) if chooser_q is None else pick(next_q, best(chooser_q)))


def lambda_returns(reward: Tensor, discount: Tensor, next_value: Tensor, decay: Tensor) -> Tensor:
    """G = r + γ((1 − λ) max Q(s′, ·) + λG′), backwards through (agents, time, envs) (Peng and Williams 1996).

    `decay` is λ, or 0 where the next step belongs to another episode.
    """
    returns = reward + discount * next_value
    for time in reversed(range(reward.shape[1] - 1)):
        returns[:, time] += discount[:, time] * decay[:, time] * (returns[:, time + 1] - next_value[:, time])
    return returns


def td_loss(q: Tensor, target: Tensor, kind: str) -> Tensor:
    """½δ², or Huber's loss, which grows only as |δ| − ½ beyond |δ| = 1."""
    return functional.huber_loss(q, target, reduction="none", delta=1.0 if kind == "huber" else 1e30)


def categorical_target(
    reward: Tensor, discount: Tensor, next_probabilities: Tensor, support: Tensor
) -> Tensor:
    """Move each atom z to r + γz, and share its mass between its two neighbours (Bellemare et al. 2017)."""
    last = len(support) - 1
    moved = reward.unsqueeze(1) + discount.unsqueeze(1) * support.unsqueeze(1)
    position = ((moved - support[0]) / (support[1] - support[0])).clamp_(0, last)
    below = position.floor().clamp_(max=last - 1)
    upper_mass = next_probabilities * (position - below)
    index = below.long().clamp_(0, last - 1)  # a diverged run holds NaN, which converts to any integer
    target = torch.zeros_like(next_probabilities).scatter_add_(1, index, next_probabilities - upper_mass)
    return target.scatter_add_(1, index + 1, upper_mass)


def categorical_loss(log_probabilities: Tensor, target: Tensor) -> Tensor:
    """KL(target ‖ prediction). It has the gradient of the cross-entropy, and is 0 at a perfect fit."""
    return (target * (target.clamp(min=1e-12).log() - log_probabilities)).sum(1)


def quantile_loss(quantiles: Tensor, target: Tensor) -> Tensor:
    """Σᵢ meanⱼ |τᵢ − 1(δᵢⱼ < 0)| Huber(δᵢⱼ), with δᵢⱼ = targetⱼ − quantileᵢ (Dabney et al. 2018)."""
    count = quantiles.shape[1]
    shape = (-1, count, count, -1)
    levels = ((torch.arange(count, device=target.device) + 0.5) / count)[:, None, None]
    predicted, wanted = quantiles.unsqueeze(2).expand(shape), target.unsqueeze(1).expand(shape)
    weight = torch.where(wanted < predicted, 1 - levels, levels)
    return (weight * td_loss(predicted, wanted, "huber")).mean(2).sum(1)


def cql_penalty(q: Tensor, action: Tensor) -> Tensor:
    """logsumexp Q(s, ·) − Q(s, a) (Kumar et al. 2020)."""
    return q.logsumexp(1) - pick(q, action)


def cloning_loss(logits: Tensor, action: Tensor) -> Tensor:
    """−log π(a | s), which is CQL's penalty applied to a policy's logits."""
    return cql_penalty(logits, action)


def expectile_loss(advantage: Tensor, expectile: Tensor | float) -> Tensor:
    """|τ − 1(u < 0)| u² for u = Q − V, so that V leans to the best logged actions (Kostrikov et al. 2022)."""
    return torch.where(advantage < 0, 1 - expectile, expectile) * advantage.square()


def advantage_weight(advantage: Tensor, inverse_temperature: Tensor | float) -> Tensor:
    """exp(β(Q − V)), capped: how much IQL's policy imitates each logged action."""
    return (inverse_temperature * advantage).exp().clamp(max=MAX_CLONING_WEIGHT)
