"""Intervals for binary outcomes and clusters, differences between regimes, and cut-offs."""

import numpy as np
import pytest
from scipy import stats
from support.studies import refusal, spec_of, trial, two_stages, worth

from valuelab.regime import analyse
from valuelab.regime.lab import samples
from valuelab.regime.read.table import read_table
from valuelab.regime.report.render import results_text
from valuelab_sims.regimes import intervals

ARM, TAILORED = {"treatment": "A"}, {"treatment": "A", "tailoring": ["x"]}
EVENTS = {"A": [0] * 40 + [1] * 40, "Y": [1] * 8 + [0] * 72}


@pytest.mark.parametrize(("events", "count"), [(0, 40), (1, 40), (2.5, 17.3), (40, 40), (30_000, 10**5)])
def test_the_exact_interval_is_scipys(events, count):
    low, high = stats.beta.ppf([0.025, 0.975], [events, events + 1], [count - events + 1, count - events])
    expected = np.nan_to_num(low), np.nan_to_num(high, nan=1)
    assert intervals.clopper_pearson(events / count, count) == pytest.approx(expected, abs=2e-4)


def test_bonferronis_factor_is_scipys():
    assert intervals.bonferroni(8) == pytest.approx(stats.norm.isf(0.025 / 8) / stats.norm.isf(0.025))


@pytest.mark.parametrize("base", [0, 1])
def test_no_events_give_the_exact_interval(base):
    result = analyse(EVENTS | {"Y": np.add(EVENTS["Y"], base)}, spec_of(ARM, goal="minimize", resamples=100))
    assert result.value.interval == pytest.approx((base, base + 0.0881), abs=1e-4)
    for each in [e for regime in result.regimes for e in (regime.ipw, regime.doubly_robust)]:
        assert base <= each.interval[0] < each.interval[1] <= base + 1


def test_no_events_at_all_leave_a_difference_in_doubt():
    result = analyse(EVENTS | {"Y": [0] * 80}, spec_of(ARM, resamples=100))
    assert result.contrasts[-1].interval == pytest.approx((-0.0881, 0.0881), abs=1e-4)
    assert [c.interval for c in result.stages[0].coefficients] == [None, None]


def test_an_outcome_in_words_asks_which_level_counts():
    columns = EVENTS | {"Y": np.where(EVENTS["Y"], "worse", "better")}
    better, _ = refusal(columns, spec_of(ARM), "Say which counts as 1").fixes
    assert worth(analyse(columns, better.applied(spec_of(ARM))))["Always 0"] == pytest.approx(0.8)


def test_deaths_are_not_maximised_unasked():
    columns, spec = {"A": EVENTS["A"], "Died": EVENTS["Y"]}, spec_of(ARM, outcome="Died")
    fewer, more = (
        analyse(columns, fix.applied(spec)) for fix in refusal(columns, spec, "as common as").fixes
    )
    assert (fewer.stages[0].recommended, more.stages[0].recommended) == ({"1": 80}, {"0": 80})


def test_clusters_are_asked_about_and_then_are_the_units():
    rng, site = np.random.default_rng(0), np.arange(300) % 20
    columns = {"site": site, "A": site % 2, "Y": rng.normal(size=20)[site] + rng.normal(size=300)}
    spec = spec_of(ARM, resamples=1000)
    fix, _ = refusal(columns, spec, 'same "site" received the same "A"').fixes
    result, means = analyse(columns, fix.applied(spec)), np.bincount(site, columns["Y"]) / 15
    assert result.regimes[-1].doubly_robust.se == pytest.approx(stats.sem(means[1::2]), rel=0.1)
    expected = np.ptp(stats.ttest_ind(means[1::2], means[::2]).confidence_interval())
    assert np.ptp(result.stages[0].coefficients[1].interval) == pytest.approx(expected, rel=0.1)
    assert np.ptp(result.contrasts[-1].interval) == pytest.approx(expected, rel=0.2)


def test_copies_of_a_patient_add_nothing_once_clustered():
    columns = trial() | {"who": np.arange(200)}
    copied = {name: np.repeat(column, 4) for name, column in columns.items()}
    once, often = (analyse(table, two_stages(cluster="who", bend=False)) for table in (columns, copied))
    assert often.value.interval == pytest.approx(once.value.interval, abs=0.05)


def test_a_difference_between_arms_has_welchs_interval():
    rng = np.random.default_rng(0)
    columns = {"A": np.arange(400) % 2, "Y": np.arange(400) % 2 + rng.normal(size=400)}
    result = analyse(columns, spec_of(ARM))
    tailoring, observed, fixed = result.contrasts
    welch = stats.ttest_ind(columns["Y"][1::2], columns["Y"][::2], equal_var=False).confidence_interval()
    assert (fixed.first, fixed.interval) == ("Always 1", pytest.approx(welch, abs=0.01))
    assert observed.interval == pytest.approx(np.divide(welch, 2), abs=0.06)
    assert (tailoring.value, result.finding) == (0, "fixed")
    assert "Give 1 to everyone." in results_text(result)


@pytest.mark.parametrize("goal", ["maximize", "minimize"])
def test_the_first_sentence_says_whether_tailoring_gains(goal):
    columns = trial(600)
    gain, noise = (
        analyse(table, two_stages(goal=goal)) for table in (columns, columns | {"Y": np.sin(np.arange(600))})
    )
    assert results_text(gain).startswith("The data show a gain from tailoring")
    best = (max if goal == "maximize" else min)(
        v for name, v in worth(gain).items() if name.startswith("Always")
    )
    assert gain.json()["contrasts"][0]["value"] == pytest.approx(gain.value.value - best)
    assert len(gain.contrasts) == 2 + 6
    assert results_text(noise).startswith("The data show no gain from tailoring")
    assert "Give" not in results_text(noise)


def test_a_rule_on_one_column_reads_as_ranges():
    _, make, spec = samples.SAMPLES["instrument"]
    result = analyse(read_table(make(), "sample.csv"), spec | {"resamples": 200})
    low, high = (last := result.stages[-1]).cutoffs
    assert (
        last.rule
        == f"Give fine if roughness_3 is below {low.value:.4g}, medium up to {high.value:.4g}, then coarse."
    )
    for cutoff, truth in ((low, 2.5), (high, 3.0)):
        assert cutoff.interval[0] < truth < cutoff.interval[1] < cutoff.interval[0] + 0.6
        beside = {"roughness_3": [cutoff.value - 1e-6, cutoff.value + 1e-6]}
        assert result.recommend(beside, 3).tolist() == [cutoff.below, cutoff.above]
    assert "From fine to medium" in results_text(result)


def test_a_curved_rule_has_two_cut_offs_and_noise_has_no_bounds():
    rng = np.random.default_rng(0)
    x, a, noise = rng.uniform(-2, 2, 800), rng.integers(2, size=800), rng.normal(size=800)
    spec = spec_of(TAILORED | {"tailoring": ["x", "x^2"]}, resamples=200)
    found = analyse({"x": x, "A": a, "Y": a * (x**2 - 1) + noise}, spec).stages[0].cutoffs
    assert [each.value for each in found] == pytest.approx([-1, 1], abs=0.15)
    found = analyse({"x": x, "A": a, "Y": np.sin(np.arange(800))}, spec).stages[0].cutoffs
    assert found and all(None in each.interval for each in found)
