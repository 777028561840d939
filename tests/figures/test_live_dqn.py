import tracemalloc
from functools import cache

import numpy as np
import pytest
from support.frames import frame, readouts

from valuelab.figures.live_dqn.model import CEILING, TRAINED, LiveDQN
from valuelab.figures.live_dqn.training import PAUSE, STRIDE, Training
from valuelab_sims import cartpole, dqn

SEEDS = range(100, 120)  # the settings were not tuned on these


def trained(steps, seed=0, **settings):
    agent = dqn.Agent(np.random.default_rng(seed), dqn.Settings(**settings))
    agent.train(steps)
    return agent


@pytest.mark.parametrize("switch", ["replay", "target_network", "double", "no_done", "through_target"])
def test_the_readouts_are_those_of_an_agent_that_nobody_watches(switch):
    flipped = {switch: not LiveDQN.defaults()[switch]}
    agent, got = trained(1000, seed=3, **flipped), readouts("live-dqn", steps=1000, seed=3, **flipped)
    recent = agent.returns[-20:]
    assert (got["episodes"], got["epsilon"]) == (len(agent.returns), 0.9)
    assert got["mean_return"] == pytest.approx(np.mean(recent))
    assert got["earned"] == pytest.approx(np.mean([sum(0.99**t for t in range(n)) for n in recent]))
    assert got["value"] == pytest.approx(agent.online(dqn.UPRIGHT).max())
    assert got["value"] != readouts("live-dqn", steps=1000, seed=3)["value"]


def test_the_cart_on_show_takes_one_greedy_step_a_stage_and_rests_when_it_falls():
    training = Training(0, dqn.Settings())
    ages = []
    for index in range(60):
        before, state = training.run.through(index)[-1], np.array(training.cart.state)
        greedy = training.agent.online(dqn.observe(training.cart)).argmax()
        after = training.run.through(index + 1)[-1]
        if not before.fallen:
            following, fell = cartpole.step(state, greedy)
            assert training.cart.state == pytest.approx(following)
            assert (after.position, after.angle, after.fallen) == pytest.approx((*following[::2], fell))
        ages.append(after.age)
    first = ages[: ages.index(0)]
    assert first == [*range(1, first[-1]), *[first[-1]] * (PAUSE + 1)]


def test_a_stage_is_small():
    run = Training(0, dqn.Settings()).run
    run.through(30)
    tracemalloc.start()
    run.through(80)
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kept / 50 < 1000  # bytes; one copy of the weights is 10,000


def test_the_words_follow_the_numbers():
    assert "No episode has ended" in frame("live-dqn", steps=0).summary
    assert frame("live-dqn", steps=2 * STRIDE + 1).summary.startswith(f"After {2 * STRIDE} steps")
    sound, runaway = frame("live-dqn", steps=3000), frame("live-dqn", steps=3000, target_network=False)
    assert runaway.readouts["value"].value > CEILING > sound.readouts["value"].value
    assert "no policy can earn" in runaway.summary and "runaway_label" in runaway.series
    assert "early in training" in sound.summary
    assert "really earned" in sound.summary and "runaway_label" not in sound.series


@cache
def outcomes(**settings):
    """Each seed's mean of its last 20 returns, and its value of an upright pole, as far on as the presets."""
    agents = (trained(TRAINED, seed, **settings) for seed in SEEDS)
    return np.array([(np.mean(each.returns[-20:]), each.online(dqn.UPRIGHT).max()) for each in agents]).T


@pytest.mark.full
@pytest.mark.parametrize(
    ("preset", "claim"),
    [
        ("trained", lambda score, value: (score > 150) & (value > 40) & (value < 60)),
        ("no-target", lambda score, value: (score < 15) & (value > 100 * CEILING)),
        ("no-done", lambda score, value: (score < 15) & (value > CEILING)),
        ("through-target", lambda score, value: (score > 100) & (value < 15)),
    ],
)
def test_what_is_said_of_each_preset(preset, claim):
    switches = {name: value for name, value in LiveDQN.presets[preset].values.items() if name != "steps"}
    assert claim(*outcomes(**switches)).sum() >= 18
    shown = readouts("live-dqn", preset)
    assert claim(shown["mean_return"], shown["value"])


@pytest.mark.full
def test_without_replay_it_learns_less():
    assert (outcomes(replay=False)[0] < outcomes()[0]).sum() >= 18
    assert 0.35 < np.median(outcomes(replay=False)[0]) / np.median(outcomes()[0]) < 0.65


@pytest.mark.full
def test_small_minibatches_alone_cost_about_half_as_much_as_losing_replay():
    full, small, neither = (np.median(outcomes(**each)[0]) for each in ({}, {"batch": 4}, {"replay": False}))
    assert 0.3 < (full - small) / (full - neither) < 0.8


@pytest.mark.full
def test_double_dqn_makes_less_difference_than_the_seed():
    plain, double = outcomes(), outcomes(double=True)
    assert (abs(double.mean(axis=1) - plain.mean(axis=1)) < plain.std(axis=1)).all()


@pytest.mark.full
def test_with_a_squared_loss_it_survives_without_a_target_network_but_overestimates():
    score, value = outcomes(target_network=False, clip=np.inf)
    assert ((score > 100) & (value > CEILING) & (value < 5 * CEILING)).sum() >= 18
