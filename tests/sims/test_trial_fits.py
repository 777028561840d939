import numpy as np
import pytest

from valuelab_sims import trial_fits
from valuelab_sims.regimes.bootstrap import bootstrap
from valuelab_sims.regimes.fit import q_learning
from valuelab_sims.trials import CASES, Course, Regime, Severity, place

DELAYED = CASES["delayed"]


def test_a_large_trial_recovers_every_stage_of_a_course():
    course = Course(5)
    fits = q_learning(trial_fits.course_stages(course.sample(np.random.default_rng(0), 100_000)))
    np.testing.assert_allclose([fit.coefficients[0] for fit in fits], course.q(), atol=0.025)


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_a_large_trial_recovers_the_first_effect(case):
    first, _ = q_learning(trial_fits.linear_stages(case.sample(np.random.default_rng(0), 100_000)))
    assert first.coefficients[0, trial_fits.EFFECT] == pytest.approx(2 * case.first_effect(), abs=0.025)


def test_q_learning_claims_a_gain_where_nothing_works():
    assert trial_fits.linear_claim(CASES["nothing"], 100, 4000) == pytest.approx(0.265, abs=0.008)


def test_tallies_are_distributed_as_sampled_patients_are():
    rng, habit, severity = np.random.default_rng(0), DELAYED.myopic().departing(0.3), Severity(2, 0.8)
    records = DELAYED.sample(rng, (2000, 200), habit, severity)
    history = sum(
        bit * place(getattr(records, name)) for bit, name in ((8, "o1"), (4, "a1"), (2, "o2"), (1, "a2"))
    )
    members = history[..., None] == np.arange(16)
    counts, means = (each.reshape(-1, 16) for each in DELAYED.tally(rng, 2000, 200, habit, severity))
    plain_sums = (members * records.r2[..., None]).sum(axis=1)
    for got, plain in ((counts, members.sum(axis=1)), (counts * means, plain_sums)):
        np.testing.assert_allclose(got.mean(axis=0), plain.mean(axis=0), atol=0.6)
        np.testing.assert_allclose(got.std(axis=0), plain.std(axis=0), rtol=0.08)


@pytest.mark.parametrize("pessimism", [0, 1])
def test_cell_stages_are_backward_induction_on_cell_means(pessimism):
    counts, means = DELAYED.tally(np.random.default_rng(0), 30, 200, DELAYED.best().departing(0.45))
    assert counts.all()
    q2 = means - pessimism / np.sqrt(counts)
    reaching, starting = counts.sum(axis=-1), counts.sum(axis=(-2, -1))
    q1 = DELAYED.g3 * np.array([-1, 1]) + (reaching * q2.max(axis=-1)).sum(axis=-1) / starting
    q1 -= pessimism / np.sqrt(starting)
    fits = q_learning(trial_fits.cell_stages(DELAYED, counts, means), pessimism=pessimism, noise=1)
    claimed, earned = trial_fits.claimed_and_earned(DELAYED, fits)
    np.testing.assert_allclose(claimed, (starting.sum(axis=-1) * q1.max(axis=-1)).sum(axis=-1) / 200)
    np.testing.assert_allclose(earned, DELAYED.value(Regime(q1.argmax(axis=-1), q2.argmax(axis=-1))))


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
@pytest.mark.parametrize("n", [14, 300])  # so few patients leave some resamples without an estimate
def test_resampling_histories_is_resampling_patients(case, n):
    records, sizes = case.sample(np.random.default_rng(0), (3, n)), np.array([n, n - 3, n // 2])
    plain = bootstrap(np.random.default_rng(1), trial_fits.linear_stages(records), sizes, 50)[0]
    assert np.isnan(plain).any() == (n == 14)
    quick = trial_fits.bootstrap_histories(np.random.default_rng(1), case, records, sizes, 50)
    np.testing.assert_allclose(quick, plain, atol=1e-8)
