"""The options, wired into the agent, against hand calculations on networks that give constant outputs."""

import math

import numpy as np
import pytest
import torch

from valuelab.backend.agent import Agent, Minibatch, Noise
from valuelab.backend.policy import CPU
from valuelab.backend.problem import Problem
from valuelab.backend.settings import Settings
from valuelab.backend.stack import Stack

STATE = np.zeros((1, 1, 4))


def agent_with(outputs, **settings):
    settings = Settings(hidden=(), **settings)
    agent = Agent(Stack([settings], [0]), Problem.built_in(settings), CPU)
    for name, values in outputs.items():
        biases = [bias.detach() for _, bias in getattr(agent, name).means]
        parts = torch.tensor(values)[None, :, None].split([bias.shape[1] for bias in biases], 1)
        torch._foreach_copy_(biases, parts)
    return agent


def batch(weights=None):
    """Action 0, reward 1, discount ½."""
    one, seen = torch.ones(1, 1), torch.zeros(1, 1, 4)
    return Minibatch(seen, torch.zeros(1, 1, dtype=torch.int64), one, seen, one / 2, weights)


@pytest.mark.parametrize(
    ("settings", "loss", "error"),
    [
        ({}, 8, 4),
        ({"loss": "huber"}, 3.5, 4),
        ({"double": True}, 0.5, 1),
        ({"cql_alpha": 2}, 8 + 2 * math.log(1 + math.e**2), 4),
    ],
)
def test_scalar_losses(settings, loss, error):
    agent = agent_with({"online": [1.0, 3], "target": [8.0, 2]}, **settings)
    assert [value.item() for value in agent.loss(batch(), Noise())] == pytest.approx([loss, error])


def test_dueling_loss():
    agent = agent_with({"online": [5.0, 1, 3], "target": [10.0, 0, 4]}, dueling=True)
    assert agent.loss(batch(), Noise())[1].item() == pytest.approx(1 + 12 / 2 - 4)


@pytest.mark.parametrize(("double", "target"), [(False, [0, 0.3, 0.7]), (True, [0, 0.8, 0.2])])
def test_c51_loss(double, target):
    online, ahead = [[0.5, 0.25, 0.25], [0.1, 0.1, 0.8]], [[0.2, 0.2, 0.6], [0.7, 0.2, 0.1]]
    outputs = {"online": np.log(online).ravel(), "target": np.log(ahead).ravel()}
    agent = agent_with(outputs, atoms=3, value_max=2, double=double)
    assert agent.values(STATE).ravel() == pytest.approx([0.75, 1.7])
    assert agent.target_for(batch(), Noise()).ravel().tolist() == pytest.approx(target)
    assert agent.loss(batch(), Noise())[0].item() == pytest.approx(
        sum(p * math.log(p / 0.25) for p in target[1:])
    )


@pytest.mark.parametrize(("double", "target"), [(False, [2, 6]), (True, [1, 1.5])])
def test_quantile_regression_backs_up_the_quantiles_of_the_action_with_the_best_mean(double, target):
    agent = agent_with({"online": [0.0, 2, 1, 5], "target": [2.0, 10, 0, 1]}, quantiles=2, double=double)
    assert agent.values(STATE).ravel().tolist() == [1, 3]
    assert agent.target_for(batch(), Noise()).ravel().tolist() == target


def test_adam_is_torchs():
    agent = agent_with({"online": [1.0, 3]}, step_size=0.1)
    copies = [each.detach().clone() for each in agent.parameters]
    theirs, rng = torch.optim.Adam(copies, 0.1, foreach=False), torch.Generator().manual_seed(0)
    for _ in range(3):
        for copy in copies:
            copy.grad = torch.randn(copy.mT.shape, generator=rng).mT.clone()
        agent.optimiser.step([copy.grad for copy in copies], 0)
        theirs.step()
    torch.testing.assert_close(agent.parameters, copies)


def test_iql_sends_each_term_to_its_own_network():
    outputs = {"online": [1.0, 90], "target": [5.0, 90], "state_value": [4.0], "actor": [math.log(3), 0]}
    agent = agent_with(outputs, log="random", method="iql", expectile=0.8, inverse_temperature=2)
    loss = agent.loss(batch(), Noise())[0]
    loss.sum().backward()
    assert loss.item() == pytest.approx(2 + 0.8 + math.e**2 * math.log(4 / 3))
    gradients = [
        net.means[0][1].grad.ravel().tolist() for net in (agent.online, agent.state_value, agent.actor)
    ]
    assert gradients == [[-2, 0], pytest.approx([-1.6]), pytest.approx([-(math.e**2) / 4, math.e**2 / 4])]
    assert agent.act(STATE).item() == 0


def test_cloning_ignores_rewards_and_values():
    agent = agent_with({"online": [90.0, 0], "actor": [0, math.log(3)]}, log="random", method="cloning")
    assert agent.loss(batch(), Noise())[0].item() == pytest.approx(math.log(4))
    assert agent.act(STATE).item() == 1


def test_importance_weights_scale_the_gradient_and_none_flows_through_the_target():
    agent = agent_with({"online": [1.0, 3], "target": [8.0, 2]}, double=True)
    _, _, of_bias = agent.gradients(batch(weights=torch.full((1, 1), 0.25)), Noise())
    assert of_bias.ravel().tolist() == [-0.25, 0]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"period": 3}, [8, 8, 4, 4]),
        ({"target": "polyak", "tau": 0.25}, [7, 6.25, 5.6875]),
        ({"target": "none"}, [4]),
    ],
)
def test_the_target_network_follows(settings, expected):
    agent = agent_with({"online": [4.0, 0], "target": [8.0, 0]}, step_size=0, **settings)
    for value in expected:
        agent.update(batch(), 0)
        assert agent.target.means[0][1][0, 0].item() == value


def test_annealing_scales_the_step():
    agent = agent_with({"online": [0.0, 0]}, step_size=0.1, anneal=True)
    agent.update(batch(), progress=0.75)
    assert abs(agent.values(STATE)[0, 0, 0]) == pytest.approx(0.025)  # Adam's first step is the step size
