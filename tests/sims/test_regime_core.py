"""The batched fits beside the plain, one-at-a-time form."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from valuelab_sims.regimes import bootstrap as boot
from valuelab_sims.regimes import values as regime_values
from valuelab_sims.regimes.fit import Stage, q_learning


def random_stages(rng, shape, count, arms):
    stages = []
    for k in range(count):
        x = np.concatenate([np.ones((*shape, 1)), rng.normal(size=(*shape, 2))], axis=-1)
        arm = rng.integers(-1 if k else 0, arms, shape)
        stages.append(Stage(x, x[..., :2], arm, rng.normal(size=shape) + x[..., 1] * arm, arms))
    return stages


def plain_q_learning(stages, pessimism=0):
    carried, found = 0, []
    for stage in reversed(stages):

        def design(arm, stage=stage):
            return np.hstack(
                [stage.main, *(stage.tailoring * (arm == a)[:, None] for a in range(1, stage.arms))]
            )

        target, rows = stage.reward + carried, stage.arm >= 0
        x = design(stage.arm)[rows]
        beta, squares, *_ = np.linalg.lstsq(x, target[rows])
        covariance = np.linalg.inv(x.T @ x) * squares[0] / (len(x) - len(beta))
        each = [design(np.full(len(rows), a)) for a in range(stage.arms)]
        q = [d @ beta - pessimism * np.sqrt(np.diag(d @ covariance @ d.T)) for d in each]
        carried = np.where(rows, np.max(q, axis=0), target)
        found.insert(0, beta)
    return found, carried


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.integers(0, 99), st.integers(1, 4), st.integers(2, 4), st.sampled_from([0, 1.5]))
def test_backward_induction_is_the_plain_one(seed, count, arms, pessimism):
    stages = random_stages(np.random.default_rng(seed), (120,), count, arms)
    fits, (coefficients, value) = q_learning(stages, pessimism=pessimism), plain_q_learning(stages, pessimism)
    for fit, expected in zip(fits, coefficients, strict=True):
        np.testing.assert_allclose(fit.coefficients[0], expected, atol=1e-10)
    np.testing.assert_allclose(fits[0].value[0], value, atol=1e-10)


def test_a_batch_of_trials_is_each_trial_alone():
    stages = random_stages(np.random.default_rng(0), (3, 80), 2, 3)
    for t, found in enumerate(q_learning(stages)[0].coefficients):
        alone = [Stage(s.main[t], s.tailoring[t], s.arm[t], s.reward[t], 3) for s in stages]
        np.testing.assert_allclose(found[0], plain_q_learning(alone)[0][0], atol=1e-10)


def test_a_resample_refits_every_stage_on_whole_patients():
    stages = random_stages(np.random.default_rng(0), (5000,), 3, 2)
    draws = boot.bootstrap(np.random.default_rng(1), stages, 150, 6)
    for b, counts in enumerate(boot.resample(np.random.default_rng(1), 5000, 150, 6)):
        rows = np.arange(5000).repeat(counts.astype(int))
        assert len(rows) == 150
        drawn = [Stage(s.main[rows], s.tailoring[rows], s.arm[rows], s.reward[rows]) for s in stages]
        expected, _ = plain_q_learning(drawn)
        np.testing.assert_allclose([stage[b] for stage in draws], expected, atol=1e-10)


def test_a_resample_without_an_arm_never_carries_that_arm_back():
    one, zero = np.ones((6, 1)), np.zeros(6)
    stage = Stage(one, one, np.array([0, 1, 1, 1, 2, 2]), zero - [1, 5, 5, 5, 7, 7], 3)
    (fit,) = q_learning([stage], np.array([[0.0, 1, 1, 1, 1, 1], [0, 0, 0, 0, 1, 1]]))
    assert fit.choice[:, 0].tolist() == [1, 2]
    np.testing.assert_allclose(fit.value[:, 0], [-5, -7])


def test_resamples_shrink_with_the_share_near_a_tie():
    assert boot.resample_size(300, np.array([0, 0.5, 1])).tolist() == [300, 232, 179]


def test_percentiles_pass_over_lost_resamples():
    draws = np.random.default_rng(0).normal(size=(200, 3))
    draws[:50, 1] = np.nan
    expected = np.nanquantile(draws, [0.025, 0.975], axis=0, method="weibull")
    np.testing.assert_allclose(boot.percentile_interval(draws), expected)


@pytest.mark.parametrize(("freedom", "point"), [(2, 4.3027), (5, 2.5706), (30, 2.0423)])
def test_student_matches_the_tables(freedom, point):
    assert boot.student(freedom) == pytest.approx(point, rel=0.01)


def test_the_logistic_fit_of_a_saturated_model_is_the_shares():
    group, arm = np.repeat([0, 1], 10), np.repeat([0, 1, 2, 0, 1], [2, 3, 5, 9, 1])
    inputs = np.stack([np.ones(20), group])
    chances = regime_values.chances(inputs, regime_values.logistic(inputs, arm, np.zeros((2, 2))))
    np.testing.assert_allclose(chances[:, [0, -1]].T, [[0.2, 0.3, 0.5], [0.9, 0.1, 0]], atol=1e-4)
