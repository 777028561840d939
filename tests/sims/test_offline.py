"""Each offline method against its definition."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from valuelab_sims import cql, offline
from valuelab_sims import offline_maze as grid

targets = st.lists(st.floats(-300, 300), min_size=4, max_size=4).map(np.array)
shares = (
    st.lists(st.sampled_from([0, 0, 1, 2, 30, 2000]), min_size=4, max_size=4)
    .filter(any)
    .map(lambda counts: np.array(counts) / sum(counts))
)

# In state 0, action 0 was taken 9 times and action 1 once. Action 2 never was, and is guessed to be the best.
TRIPLES = np.array([[[0, 9], [0, 1], [0, 0]], [[0, 0]] * 3])
TINY = offline.Evidence.of(TRIPLES, np.array([[500.0, 500, 99], [7, 8, 9]]))
Y = np.array([[10.0, 14, 0], [0, 0, 0]])


def learn(method, log, sweeps):
    estimate = method(log, np.zeros(log.counts.shape))
    for _ in range(sweeps):
        estimate = method(log, log.targets(grid.PAYS, grid.GAMMA, estimate.values))
    return estimate


def test_targets_are_the_mean_over_logged_steps_and_stop_at_an_exit():
    rng = np.random.default_rng(0)
    steps, values = grid.record(rng, grid.Behaviour(0.5, 0.5), 20), rng.normal(0, 50, grid.STATES)
    y = offline.Evidence.of(steps.counts(20), np.zeros(0)).targets(grid.PAYS, grid.GAMMA, values)
    for s, a in set(zip(steps.state, steps.action, strict=True)):
        after = steps.next_state[(steps.state == s) & (steps.action == a)]
        each = [grid.GAMMA * values[n] if grid.OPEN[n] else grid.PAYS[n] for n in after]
        assert y[s, a] == pytest.approx(np.mean(each))


def test_plain_q_learning_believes_its_guess_only_where_the_log_is_silent():
    _, values, policy = offline.q_learning(TINY, Y)
    assert (values[0], policy[0].tolist()) == (99, [0, 0, 1])


@pytest.mark.parametrize(
    ("margin", "value", "policy"), [(3, 11, [0, 1, 0]), (9, 7, [1, 0, 0]), (900, -50, [1 / 3] * 3)]
)
def test_the_lower_bound_takes_most_from_the_rarest_action(margin, value, policy):
    estimate = offline.lower_bound(TINY, Y, margin, worst=-50)
    assert (estimate.values[0], estimate.policy[0].tolist()) == (value, policy)


def test_iql_weights_the_logs_choices_by_their_advantage():
    _, values, policy = offline.iql(TINY, Y, tau=0.9, beta=np.log(9) / 4)
    assert values[0] == pytest.approx(12)
    assert policy[0] == pytest.approx([0.5, 0.5, 0])


def test_cloning_copies_the_log():
    _, values, policy = offline.cloning(TINY, Y)
    assert values[0] == pytest.approx(10.4)
    np.testing.assert_allclose(policy, [[0.9, 0.1, 0], [1 / 3] * 3])


@pytest.mark.parametrize(("alpha", "action"), [(0.1, 1), (100, 0)])
def test_cql_moves_from_the_best_logged_action_to_the_commonest(alpha, action):
    assert offline.cql(TINY, Y, alpha).policy[0, action] == 1


@settings(max_examples=400)
@given(targets, shares, st.floats(0.1, 100))
def test_the_conservative_fit_zeroes_the_one_state_gradient(y, p, alpha):
    q = offline.conservative_fit(y[None], p[None], alpha)[0]
    assert np.isneginf(q[p == 0]).all()
    assert cql.gradient(q[p > 0], y[p > 0], p[p > 0], alpha) == pytest.approx(0 * p[p > 0], abs=1e-6)


@given(targets, shares, st.floats(0.5, 0.99))
def test_an_expectile_balances_its_weighted_errors(q, p, tau):
    errors = q - offline.expectile(q[None], p[None], tau)
    assert (p * np.where(errors < 0, 1 - tau, tau) * errors).sum() == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize(
    "method",
    [
        offline.q_learning,
        partial(offline.cql, alpha=1e-4),
        partial(offline.iql, tau=1 - 1e-7, beta=0.5),
        partial(offline.lower_bound, margin=0, worst=-50),
    ],
)
def test_with_perfect_data_and_no_caution_a_method_finds_the_best_values(method):
    log = offline.Evidence.of(
        (20 * grid.MAZE.transitions).round().astype(int), np.full((grid.STATES, 4), 500.0)
    )
    values = learn(method, log, 100).values
    np.testing.assert_allclose(values[grid.OPEN], grid.best_values()[grid.OPEN], atol=0.01)
