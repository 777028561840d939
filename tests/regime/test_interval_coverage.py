"""Nominal 95% intervals, as `analyse` gives them, against the truth in simulated trials."""

import numpy as np
import pytest
from support import regime_scenarios

from valuelab.regime import analyse
from valuelab_sims.trials import CASES, SIGNS, Regime

SPEC = {
    "outcome": "R2",
    "goal": "maximize",
    "stages": [
        {"treatment": "A1", "reward": "R1", "main": ["O1"], "tailoring": ["O1"]},
        {"treatment": "A2", "main": ["O1", "A1", "O1:A1", "O2"], "tailoring": ["O2", "A1"]},
    ],
}


def learnt_regime(first, second):
    _, a1, o2 = np.meshgrid(SIGNS, SIGNS, SIGNS, indexing="ij")
    later = second["A2=1"] + second["O2:A2=1"] * o2 + second["A1=1:A2=1"] * (a1 > 0)
    return Regime(1.0 * (first["A1=1"] + first["O1:A1=1"] * SIGNS > 0), 1.0 * (later > 0))


def coverage(case, trials, n=300, **options):
    """The share of trials in which each interval holds the truth."""
    model, rng, hits = CASES[case], np.random.default_rng(0), []
    always = Regime(np.ones(2), np.ones((2, 2, 2)))
    for seed in range(trials):
        columns = dict(zip(("O1", "A1", "R1", "O2", "A2", "R2"), model.sample(rng, n), strict=True))
        result = analyse(columns, SPEC | options | {"seed": seed})
        first, second = ({c.name: c for c in stage.coefficients} for stage in result.stages)
        regime = learnt_regime(
            *({name: c.estimate for name, c in stage.items()} for stage in (first, second))
        )
        truths = {
            "first effect": (first["A1=1"], 2 * model.first_effect()),
            "first intercept": (first["(Intercept)"], model.q1()[:, 0].mean()),
            "second effect": (second["A2=1"], 2 * (model.g5 - model.g7)),
            "second tailoring": (second["O2:A2=1"], 2 * model.g6),
            "headline": (result.value, model.value(regime)),
            "fixed, doubly robust": (result.regimes[-1].doubly_robust, model.value(always)),
            "fixed, weighted": (result.regimes[-1].ipw, model.value(always)),
        }
        hits.append([found.interval[0] <= truth <= found.interval[1] for found, truth in truths.values()])
    return dict(zip(truths, np.mean(hits, axis=0).tolist(), strict=True))


@pytest.mark.full
@pytest.mark.parametrize("case", ["regular", "tie"])
def test_intervals_cover_at_least_93_per_cent(case):
    covered = coverage(case, 1000, resamples=200)  # the fewest resamples that the default ever takes
    print(case, covered)
    assert min(covered.values()) >= 0.93, covered
    assert max(covered.values()) < 0.995, covered


@pytest.mark.full
@pytest.mark.parametrize("name", regime_scenarios.SCENARIOS)
def test_every_scenarios_intervals_hold_the_truth(name):
    """A cheap form of `python -m benchmarks regime_coverage`, with a bar that allows for its few trials."""
    found = [regime_scenarios.coverage(name, kind, 25) for kind in regime_scenarios.VARIANTS]
    assert sum(found[-1]["gain claimed"]) <= 1  # with no effect
    shares = {what: np.mean([hit for each in found for hit in each[what]]) for what in found[0].copy()}
    del shares["gain claimed"]
    assert shares.pop("given") == pytest.approx(float(name != "No overlap"), abs=0.05)
    assert all(share >= 0.86 for share in shares.values()), shares
