import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from valuelab_sims import linear_td
from valuelab_sims import random_walk as walk


def test_true_values_and_distribution():
    states = np.array([1, 100, 101, 499, 500, 1000]) - 1
    values = [
        -0.921960460546,
        -0.754176957153,
        -0.752013117298,
        -0.00283048703777,
        -0.000943495683359,
        0.921960460546,
    ]
    mu = [
        0.00014713449315,
        0.000463470719253,
        0.000467550001155,
        0.00172576225558,
        0.0136923483088,
        0.000146857116206,
    ]
    assert walk.true_values()[states] == pytest.approx(values, rel=1e-9)
    assert walk.on_policy()[states] == pytest.approx(mu, rel=1e-9)
    assert walk.visits().sum() == pytest.approx(83.1524486824)


def test_limits_with_ten_groups():
    limits = walk.limits(10)
    assert limits.mc[[0, 4, 5, 9]] == pytest.approx(
        [-0.830052538909, -0.0866892418722, 0.0928235729049, 0.830052537794]
    )
    assert limits.td[[0, 4, 5, 9]] == pytest.approx(
        [-0.693223935287, -0.000943495683, 0.122380618364, 0.730534960766]
    )
    assert limits.value_error(np.stack([limits.mc, limits.td])) == pytest.approx(
        [0.00295685572728, 0.0136271240036]
    )


def test_expect_next_is_the_transition_matrix():
    gaps = np.abs(np.subtract.outer(np.arange(1000), np.arange(1000)))
    values = np.random.default_rng(0).normal(size=(1000, 3))
    np.testing.assert_allclose(
        walk.expect_next(values), ((gaps >= 1) & (gaps <= 100)) @ values / 200, atol=1e-12
    )


@given(st.integers(1, 100), st.integers(0, 999))
def test_the_quick_value_error_is_the_plain_one(groups, seed):
    w = np.random.default_rng(seed).normal(size=groups)
    plain = linear_td.value_error(w[walk.group_of(groups)], walk.true_values(), walk.on_policy())
    assert walk.limits(groups).value_error(w) == pytest.approx(plain)


def test_one_step_size_for_each_episode_serves_every_group():
    episodes, alphas = walk.sample(np.random.default_rng(0), 5), np.linspace(0.1, 0.02, 5)
    for learn in (walk.monte_carlo, walk.td):
        each = learn(np.zeros(5), episodes, np.outer(alphas, np.ones(5)))
        np.testing.assert_array_equal(learn(np.zeros(5), episodes, alphas), each)


def test_sampled_episodes_follow_the_rules():
    episodes = walk.sample(np.random.default_rng(0), 4000)
    paths = np.split(episodes.states, episodes.lengths.cumsum()[:-1])
    assert {path[0] for path in paths} == {499}
    assert set(np.concatenate([np.diff(path) for path in paths])) == set(range(-100, 101)) - {0}
    assert all(
        path[-1] >= 900 if paid > 0 else path[-1] < 100
        for path, paid in zip(paths, episodes.returns, strict=True)
    )
    assert episodes.lengths.mean() == pytest.approx(83.15, abs=4 * episodes.lengths.std() / np.sqrt(4000))
    assert np.bincount(episodes.states // 100) / len(episodes.states) == pytest.approx(
        walk.limits(10).shares, abs=0.006
    )


@given(st.integers(1, 100), st.integers(0, 999), st.floats(0.0001, 0.5))
def test_both_learners_equal_the_textbook_loop(groups, seed, step):
    rng = np.random.default_rng(seed)
    episodes, start = walk.sample(rng, 12), rng.normal(size=groups)
    alphas = walk.step_sizes(step, episodes.visits(groups).cumsum(axis=0))
    mc, td, expected = start.copy(), start.copy(), []
    paths = np.split(episodes.states, episodes.lengths.cumsum()[:-1])
    for path, paid, alpha in zip(paths, episodes.returns, alphas, strict=True):
        visited = [state * groups // 1000 for state in path]
        for t, group in enumerate(visited):
            mc[group] += alpha[group] * (paid - mc[group])
            td[group] += alpha[group] * ((td[visited[t + 1]] if t + 1 < len(visited) else paid) - td[group])
        expected.append([mc.copy(), td.copy()])
    got = np.stack([walk.monte_carlo(start, episodes, alphas), walk.td(start, episodes, alphas)], axis=1)
    np.testing.assert_allclose(got, expected, atol=1e-10)
