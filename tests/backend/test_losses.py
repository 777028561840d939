"""Each target and loss against a hand calculation."""

import math

import pytest
import torch

from valuelab.backend import losses


def row(*values):
    """One agent, a number for each transition."""
    return torch.tensor([values])


def columns(*transitions):
    """One agent, a vector for each transition."""
    return torch.tensor([transitions]).mT


def close(tensor, expected):
    assert tensor.flatten().tolist() == pytest.approx(expected, abs=1e-5)


def test_dqn_and_double_dqn_targets():
    online, target = columns([1.0, 5, 2], [1.0, 5, 2]), columns([1.5, 3, 4], [1.5, 3, 4])
    reward, discount = row(0.0, 7.0), row(0.99, 0.0)
    close(losses.q_target(reward, discount, target), [3.96, 7])
    close(losses.q_target(reward, discount, target, online), [2.97, 7])


@pytest.mark.parametrize(
    ("kind", "loss", "gradient"), [("squared", [0.125, 4.5], [0.5, -3]), ("huber", [0.125, 2.5], [0.5, -1])]
)
def test_td_loss(kind, loss, gradient):
    q = row(0.5, -3.0).requires_grad_()
    result = losses.td_loss(q, row(0.0, 0.0), kind)
    result.sum().backward()
    close(result, loss)
    close(q.grad, gradient)


def test_dueling_centres_the_advantages():
    close(losses.dueling(columns([10.0]), columns([1.0, 2, 6])), [8, 9, 13])


@pytest.mark.parametrize(
    ("reward", "discount", "expected"),
    [
        (0.5, 0.5, [0.15 + 0.075, 0.05 + 0.225 + 0.375, 0.125]),  # the atoms move to 0.5, 1.5 and 2.5
        (0.0, 1.0, [0.2, 0.3, 0.5]),
        (3.0, 0.0, [0, 0.5, 0.5]),
        (2.0, 1.0, [0, 0.2, 0.8]),
        (-9.0, 1.0, [1, 0, 0]),
    ],
)
def test_categorical_target(reward, discount, expected):
    target = losses.categorical_target(
        row(reward), row(discount), columns([0.2, 0.3, 0.5]), row(0.0, 2, 4)[0]
    )
    close(target, expected)


def test_categorical_loss_is_the_kl_divergence():
    close(losses.categorical_loss(columns([0.25, 0.25, 0.5]).log(), columns([0.5, 0.5, 0])), [math.log(2)])


def test_quantile_loss_weighs_errors_by_the_side_that_they_fall_on():
    # The levels are ¼ and ¾. The errors are (−½, 3) from the first quantile and (−2½, 1) from the second.
    loss = losses.quantile_loss(columns([1.0, 3]), columns([0.5, 4]))
    close(loss, [(0.75 * 0.125 + 0.25 * 2.5) / 2 + (0.25 * 2 + 0.75 * 0.5) / 2])


def test_lambda_returns_stop_at_the_end_of_an_episode():
    # The second step is cut off by the time limit, and the fourth terminates.
    reward, discount = row(1.0, 2, 3, 4, 5), row(0.5, 0.5, 0.5, 0, 0.5)
    next_value, decay = row(8.0, 16, 20, 99, 6), row(0.75, 0, 0.75, 0, 0.75)
    returns = losses.lambda_returns(*(each[..., None] for each in (reward, discount, next_value, decay)))
    close(returns, [1 + 0.5 * (0.25 * 8 + 0.75 * 10), 10, 3 + 0.5 * (0.25 * 20 + 0.75 * 4), 4, 8])


def test_cql_penalty_and_its_gradient():
    q = columns([1.0, 0.5, 3]).requires_grad_()
    penalty = losses.cql_penalty(q, row(0))
    penalty.sum().backward()
    total = math.e + math.exp(0.5) + math.exp(3)
    close(penalty, [math.log(total) - 1])
    close(q.grad, [math.e / total - 1, math.exp(0.5) / total, math.exp(3) / total])


def test_cloning_loss():
    close(losses.cloning_loss(columns([0, math.log(3)]), row(0)), [math.log(4)])


def test_iql_terms():
    close(losses.expectile_loss(row(2.0, -2.0), 0.9), [3.6, 0.4])
    close(losses.advantage_weight(row(0.0, -1.0, 50.0), 2), [1, math.exp(-2), 100])
