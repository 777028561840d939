"""Rules and values, on tables whose answers are known."""

import json

import numpy as np
import pandas as pd
import pytest
from support.studies import OPTIMUM, noted, one_stage, trial, two_stages

from valuelab.regime import analyse, analysis


def test_a_gap_in_the_codes_is_not_an_arm():
    result = one_stage({"A": [0, 0, 2, 2, 3, 3], "Y": [-5, -7, -1, -3, -8, -10]})
    assert (result.stages[0].recommended, result.plug_in_value) == ({"2": 6}, pytest.approx(-2))


@pytest.mark.parametrize("codes", [(0, 1, 2), (30, -1, 2.5), ("low", "Mid", "high")])
@pytest.mark.parametrize(("goal", "best", "value"), [("maximize", 1, 10), ("minimize", 0, 1)])
def test_an_arm_is_a_category(codes, goal, best, value):
    result = one_stage({"A": [code for code in codes for _ in "12"], "Y": [0, 2, 9, 11, 1, 3]}, goal)
    assert (result.stages[0].recommended, result.plug_in_value) == (
        {str(codes[best]): 6},
        pytest.approx(value),
    )


@pytest.mark.parametrize("regressor", ["linear", "trees"])
def test_an_arm_is_offered_only_after_the_treatment_that_it_followed(regressor):
    columns = {"A1": [*"xxxxyyyy"] * 3, "A2": [*"aabbccdd"] * 3, "Y": [-4, -4, -3, -3, -1, -1, -2, -2] * 3}
    stages = [{"treatment": "A1"}, {"treatment": "A2", "main": ["A1"]}]
    result = analyse(columns, {"outcome": "Y", "goal": "maximize", "stages": stages, "regressor": regressor})
    advice = set(zip(columns["A1"], result.recommendations["A2 recommended"], strict=True))
    assert advice == {("x", "b"), ("y", "c")}
    assert result.stages[1].rule == "Give b where A1 = x. Give c where A1 = y."
    values = {regime.name: regime.doubly_robust for regime in result.regimes}
    assert values["Always x, then c"] is None
    assert values["Always y, then c"].value == pytest.approx(-1, abs=0.01)


def test_an_empty_cell_is_named_and_never_recommended():
    columns = {"G": [*"uuuuvvv"], "A": [0, 0, 1, 1, 0, 0, 0], "Y": [1, 2, 8, 9, 3, 4, 5]}
    (stage,) = one_stage(columns, main=["G"], tailoring=["G"]).stages
    assert (stage.recommended, stage.collinear) == ({"0": 3, "1": 4}, ["G=v:A"])


def test_an_arm_with_no_outcomes_is_never_recommended():
    result = one_stage({"A": [*"aabbcc"], "Y": [None, None, -4, -5, -7, -8]})
    assert result.stages[0].recommended == {"b": 4}
    assert noted(result, 'everyone who received "a" was left out')


@pytest.mark.parametrize("rare", ["new", "x"])  # as the reference arm, and not
def test_resamples_that_lose_a_rare_arm_are_counted_and_report_no_effect(rare):
    result = one_stage({"A": ["usual"] * 18 + [rare] * 2, "Y": [4, 6] * 9 + [5, 9]})
    (stage,) = result.stages
    assert (
        stage.coefficients[1].lost == stage.resamples_without_an_arm == pytest.approx(1000 * 0.9**20, abs=35)
    )
    assert noted(result, f'the arm "{rare}" has only 2 patients')
    assert np.ptp(stage.coefficients[1].interval) > 10  # as a t interval from two patients is


def test_an_arm_of_one_patient_gets_no_interval():
    (stage,) = one_stage({"A": [0] * 18 + [1], "Y": [4, 6] * 9 + [9]}).stages
    assert [c.interval is None for c in stage.coefficients] == [False, True]


@pytest.mark.parametrize("regressor", ["linear", "trees"])
@pytest.mark.parametrize("level", [0.0, 0.7, -1e9 / 3])
def test_a_constant_outcome_is_a_tie_at_every_stage(level, regressor):
    result = analyse(trial(40) | {"Y": np.full(40, level)}, two_stages(regressor=regressor, folds=2))
    assert [(stage.recommended, stage.pessimistic, stage.tied) for stage in result.stages] == [
        ({}, {}, 40)
    ] * 2
    assert set(result.recommendations["A1 recommended"]) == {"0 or 1 (tie)"}
    assert noted(result, "The outcome doesn't vary")


def test_equal_arms_tie_though_the_outcome_varies():
    assert one_stage({"A": [0, 0, 0, 1, 1, 1], "Y": [0.1, 0.2, 0.3, 0.3, 0.1, 0.2]}).stages[0].tied == 6


@pytest.mark.parametrize(("scale", "shift"), [(1e-12, 0), (1e12, 0), (1, 1e9)])
def test_units_and_origins_change_no_recommendation(scale, shift):
    columns = trial()
    moved = columns | {name: columns[name] * scale + shift for name in ("X2", "Y")}
    plain, found = analyse(columns, two_stages()), analyse(moved, two_stages())
    assert [s.recommended for s in found.stages] == [s.recommended for s in plain.stages]
    assert (found.value.value - shift) / scale == pytest.approx(plain.value.value, abs=1e-5)


def test_minimising_mirrors_maximising():
    columns = trial()
    up = analyse(columns, two_stages(resamples=100))
    down = analyse(columns | {"Y": -columns["Y"]}, two_stages(resamples=100, goal="minimize"))
    assert down.value.interval == pytest.approx([-end for end in reversed(up.value.interval)])
    assert down.pessimistic_bound == pytest.approx(-up.pessimistic_bound)
    for a, b in zip(up.stages, down.stages, strict=True):
        assert (a.rule, a.recommended) == (b.rule, b.recommended)
        assert b.coefficients[-1].interval == pytest.approx(
            [-end for end in reversed(a.coefficients[-1].interval)]
        )


def test_the_rule_in_words_is_the_rule():
    columns = trial()
    result = analyse(columns, two_stages())
    words = result.stages[1].rule.replace("−", "-").split()
    assert words[:6] == ["Give", "1", "if", "X2", "is", "above"]
    assert (
        (columns["X2"] > float(words[6].rstrip(","))) == (result.recommendations["A2 recommended"] == "1")
    ).all()
    (plot,) = result.stages[1].plots
    assert plot.gain["1"][0] < 0 < plot.gain["1"][-1]
    assert sum(plot.recommended["1"]) == result.stages[1].recommended["1"]


def test_the_names_of_levels_change_nothing_even_without_margins():
    columns, found = trial(), []
    for names in ("abc", "cab"):
        columns |= {
            "site": np.array([*names])[np.arange(200) % 3],
            "A": np.array([*names])[columns["A1"].astype(int)],
        }
        found.append(one_stage(columns, main=["site:X2"], tailoring=["X1"]).plug_in_value)
    assert found[0] == pytest.approx(found[1])


def test_numeric_codes_can_be_declared_categories():
    columns = trial() | {"site": np.arange(200) % 3 * 10}
    result = analyse(columns, two_stages({"main": ["X1", "site"]}, categorical=["site"]))
    assert [c.name for c in result.stages[0].coefficients][2:4] == ["site=10", "site=20"]


def test_collinear_columns_are_named_and_change_nothing():
    columns = trial()
    columns |= {"F": 1.8 * columns["X1"] + 32, "K": np.full(200, 0.1)}
    plain = analyse(columns, two_stages(resamples=100))
    result = analyse(columns, two_stages({"main": ["X1", "F", "K"], "tailoring": ["X1", "F"]}, resamples=100))
    assert result.stages[0].collinear == ["F", "K", "F:A1"]
    assert noted(result, '"F", "K", "F:A1"')
    for found, expected in zip(result.stages[0].coefficients, plain.stages[0].coefficients, strict=True):
        assert (found.estimate, *found.interval) == pytest.approx((expected.estimate, *expected.interval))


def test_pessimism_carries_a_later_stages_doubt_back():
    """Both first arms are common, but the better-looking one owes its lead to two patients at stage 2."""
    a1, a2 = np.repeat([0, 1], 40), np.repeat([0, 1, 0, 1], [20, 20, 38, 2])
    y = np.repeat([0, 1, 0, 1.3], [20, 20, 38, 2]) + np.tile([-1, 1], 40)
    stages = [{"treatment": "A1"}, {"treatment": "A2", "main": ["A1"], "tailoring": ["A1"]}]
    result = analyse({"A1": a1, "A2": a2, "Y": y}, {"outcome": "Y", "goal": "maximize", "stages": stages})
    assert (result.stages[0].recommended, result.stages[0].pessimistic) == ({"1": 80}, {"0": 80})
    assert result.pessimistic_bound == pytest.approx(1 - np.sqrt(80 / 76 / 20))
    assert [cell.received for cell in result.stages[1].cells] == [{"0": 20, "1": 20}, {"0": 38, "1": 2}]


def test_the_headline_is_not_optimistic_when_nothing_works():
    rng, found = np.random.default_rng(0), []
    for seed in range(20):
        columns = {f"X{j}": rng.normal(size=150) for j in range(8)}
        stage = {"treatment": "A", "tailoring": list(columns)}
        columns |= {"A": rng.integers(2, size=150), "Y": rng.normal(size=150)}
        result = analyse(
            columns, {"outcome": "Y", "goal": "maximize", "stages": [stage], "seed": seed, "resamples": 0}
        )
        found.append((result.plug_in_value, result.value.value))
    plug_in, headline = np.mean(found, axis=0)
    assert plug_in > 0.15 and abs(headline) < 0.08


@pytest.mark.parametrize("wrong", ["outcome", "propensity"])
def test_one_right_model_is_enough(wrong):
    columns = trial(20_000, confounding=1)
    stage = {"treatment": "A1", "propensity": {"terms": []}, "main": ["X1"], "tailoring": ["X1"]}
    if wrong == "outcome":
        stage = {"treatment": "A1", "propensity": {"terms": ["X1"]}}
    always = analyse(columns, two_stages() | {"stages": [stage]}).regimes[-1]
    truth = np.mean(columns["X2"] * columns["A2"])
    assert always.doubly_robust.value == pytest.approx(truth, abs=0.1)
    assert (always.plug_in if wrong == "outcome" else always.ipw.value) > truth + 0.5


@pytest.mark.parametrize("propensity", [{"known": {"0": 0.75, "1.0": 0.25}}, {"column": "P"}])
def test_known_propensities_are_used_as_given(propensity):
    columns = {"A": [0, 0, 0, 0, 1, 1], "Y": [1, 2, 3, 4, 5, 7], "P": [0.75] * 4 + [0.25] * 2}
    always = one_stage(columns, propensity=propensity).regimes[-1]
    assert (always.ipw.value, always.followers, always.effective_sample_size) == pytest.approx((8, 2, 2))


def test_trees_find_a_rule_that_no_line_can():
    rng = np.random.default_rng(0)
    x, z, a = rng.uniform(-2, 2, 1500), rng.normal(size=1500), rng.integers(2, size=1500)
    columns = {"X": x, "Z": z, "A": a, "Y": z + a * (x**2 - 1) + rng.normal(0, 0.5, 1500)}
    spec = {
        "outcome": "Y",
        "goal": "maximize",
        "stages": [{"treatment": "A", "main": ["Z"], "tailoring": ["X"]}],
    }
    result = analyse(columns, spec | {"regressor": "trees", "folds": 2})
    assert np.mean((result.recommendations["A recommended"] == "1") == (np.abs(x) > 1)) > 0.92
    assert result.value.interval[0] < 2 / 3 < result.value.interval[1]


def test_values_are_right_under_confounding():
    result = analyse(trial(20_000, confounding=1), two_stages())
    assert result.value.value == pytest.approx(OPTIMUM, abs=3 * result.value.se)
    assert result.plug_in_value == pytest.approx(OPTIMUM, abs=0.06)


def test_only_earlier_stages_take_fewer_than_n():
    columns = trial()
    first, second = analyse(
        columns | {"Y": columns["X1"] + np.sin(np.arange(200))}, two_stages(resamples=40)
    ).stages
    assert (first.resample_size, second.resample_size) == (np.ceil(200 ** (1 / 1.1)), 200)


def test_the_completed_specification_reproduces_the_result_from_a_data_frame():
    spec = {field: value for field, value in two_stages().items() if field != "resamples"}
    first = json.loads(json.dumps(analyse(trial(), spec).json(), allow_nan=False))
    assert analyse(pd.DataFrame(trial()), first["spec"]).json() == first
    assert analyse(trial(), spec | {"seed": 1}).json()["value"] != first["value"]


def test_progress_only_rises():
    shares = [share for share, _ in analysis(trial(), two_stages(resamples=100))]
    assert shares == sorted(shares) and 0 <= shares[0] < shares[-1] <= 1


def tailored_twice(n=400):
    rng = np.random.default_rng(5)
    x1, x2, noise = rng.normal(size=(3, n)).round(1)
    a1, a2 = rng.integers(2, size=(2, n))
    return {"X1": x1, "A1": a1, "X2": x2, "A2": a2, "Y": (x1 + a1 * x1 + a2 * x2 + noise).round()}


def spec_with(*later_terms):
    second = {"treatment": "A2", "main": ["X1", "A1", "X2", *later_terms], "tailoring": ["X2"]}
    first = {"treatment": "A1", "main": ["X1"], "tailoring": ["X1"]}
    return {"outcome": "Y", "goal": "maximize", "resamples": 50, "stages": [first, second]}


def test_sorting_the_rows_changes_no_value_and_no_interval():
    columns = tailored_twice()
    by_outcome = {name: column[np.argsort(columns["Y"])] for name, column in columns.items()}
    one, other = (analyse(table, spec_with("X1:A1")) for table in (columns, by_outcome))
    assert other.value.interval == pytest.approx(one.value.interval)
    for a, b in zip(one.stages, other.stages, strict=True):
        np.testing.assert_allclose([c.interval for c in b.coefficients], [c.interval for c in a.coefficients])


def test_tailoring_that_the_next_stage_would_hide_is_named():
    lacking, whole = (analyse(tailored_twice(), spec_with(*terms)).notes for terms in ((), ("A1:X1",)))
    assert any("main terms lack" in note and "X1:A1" in note for note in lacking)
    assert not any("main terms lack" in note for note in whole)
