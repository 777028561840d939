"""Long tables, stages without a decision, dropout and blanks."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.studies import blanked, noted, trial, two_stages

from valuelab.regime import DataError, analyse

SIMPLE = {
    "outcome": "Y",
    "goal": "maximize",
    "stages": [{"treatment": "A1"}, {"treatment": "A2", "main": ["A1"]}],
}
RESPONDERS = {
    "A1": [0] * 6 + [1] * 8,
    "A2": [0, 0, 1, 1, None, None, 0, 0, 1, 1, None, None, None, None],
    "Y": [3, 5, 4, 6, 9, 11, 1, 3, 2, 4, 11, 13, 11, 13],
}
UNSORTED = {
    "id": [*range(1, 9), *range(8, 0, -1)],
    "stage": [1] * 8 + [2] * 8,
    "A": [0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 0, 0, 1, 1, 0, 0],
    "R": [0] * 8 + [12, 10, 11, 9, 2, 0, 1, -1],
}


def long_spec(first=(), second=(), **options):
    stages = [{"treatment": "A_1", **dict(first)}, {"treatment": "A_2", "main": ["A_1"], **dict(second)}]
    return {"id": "id", "stage": "stage", "outcome": "R_2", "goal": "maximize", "stages": stages} | options


def accounted(result):
    return all(s.n + s.no_decision + sum(s.left_out.values()) == result.patients for s in result.stages)


def test_a_long_table_pairs_rows_by_patient():
    result = analyse(UNSORTED, long_spec({"reward": "R_1"}))
    assert (result.stages[0].recommended, result.plug_in_value) == ({"1": 8}, pytest.approx(11))


def test_the_outcome_counts_once_if_it_is_also_the_last_reward():
    assert analyse(UNSORTED, long_spec({"reward": "R_1"}, {"reward": "R_2"})).plug_in_value == pytest.approx(
        11
    )


def test_eleven_shuffled_stages_give_what_the_wide_table_does():
    rng, n, count = np.random.default_rng(0), 60, 11
    x, r, a = *rng.normal(size=(2, count, n)), rng.integers(2, size=(count, n))
    stages = [
        {"treatment": f"A_{k}", "reward": f"R_{k}", "tailoring": [f"X_{k}"]} for k in range(1, count + 1)
    ]
    spec = {"goal": "minimize", "stages": stages, "resamples": 40, "folds": 2}
    wide = {f"{name}_{k + 1}": v[k] for name, v in (("X", x), ("R", r), ("A", a)) for k in range(count)}
    stage, patient = np.indices((count, n))
    order = rng.permutation(count * n)
    long = {
        name: v.ravel()[order] for name, v in {"id": patient, "t": stage + 1, "X": x, "R": r, "A": a}.items()
    }
    expected, found = analyse(wide, spec), analyse(long, spec | {"id": "id", "stage": "t"})
    assert (found.stages, found.regimes) == (expected.stages, expected.regimes)


def test_a_blank_treatment_carries_the_outcome_back():
    result = analyse(RESPONDERS, SIMPLE)
    assert (result.stages[0].recommended, result.plug_in_value) == ({"1": 14}, pytest.approx(7.5))
    assert (result.stages[1].n, result.stages[1].no_decision) == (8, 6)
    assert noted(result, '"A2" is blank for 6 patients, which is taken to mean no decision')


@pytest.mark.parametrize("outcome", ["rewards", "last row", "every row"])
def test_a_missing_row_is_no_decision(outcome):
    rows = []
    for i, (a1, a2, y) in enumerate(zip(*RESPONDERS.values(), strict=True)):
        early = y if a2 is None else {"rewards": 0, "last row": None, "every row": y}[outcome]
        rows += [(i, 1, a1, early)] + [(i, 2, a2, y)] * (a2 is not None)
    columns = dict(zip(UNSORTED, zip(*rows, strict=True), strict=True))
    result = analyse(columns, long_spec({"reward": "R_1"} if outcome == "rewards" else {}, absent="finished"))
    assert (result.stages[0].n, result.plug_in_value) == (14, pytest.approx(7.5))


def test_no_decision_in_the_middle_is_a_level_of_its_own():
    columns = blanked(trial(), "A1", slice(50))
    first, second = analyse(columns, two_stages()).stages
    assert (first.n, first.no_decision, second.n) == (150, 50, 200)
    assert "A1=(no decision)" in [c.name for c in second.coefficients]


def test_eligibility_tells_dropout_from_no_decision():
    columns = {name: [*values, 1 if name == "A1" else None] for name, values in RESPONDERS.items()}
    columns["E"] = ["no" if a is None else "yes" for a in RESPONDERS["A2"]] + ["yes"]
    result = analyse(
        columns, SIMPLE | {"stages": [{"treatment": "A1"}, SIMPLE["stages"][1] | {"eligible": "E"}]}
    )
    assert result.stages[1].left_out == {"they dropped out: eligible, with no treatment": 1}
    assert result.plug_in_value == pytest.approx((5 * 3 + 48) / 9)  # the dropout has a non-responder's value
    assert accounted(result)


def test_a_blank_that_every_stage_needs_is_a_row_left_out():
    name, columns = "X1", blanked(trial(), "A2", slice(100, 150))
    result = analyse(blanked(columns, name, slice(90, 105)), two_stages())
    without = analyse({key: np.delete(v, slice(90, 105)) for key, v in columns.items()}, two_stages())
    assert result.plug_in_value == pytest.approx(without.plug_in_value)
    assert result.stages[0].left_out == {f'"{name}" is blank': 15}
    assert accounted(result)


def test_a_covariate_matters_only_to_those_who_face_the_decision():
    result = analyse(blanked(blanked(trial(), "A2", slice(50)), "X2", slice(50)), two_stages())
    assert [(stage.n, stage.left_out) for stage in result.stages] == [(200, {}), (150, {})]


@pytest.mark.parametrize("loss", ["covariate", "dropout"])
def test_losing_non_responders_does_not_flatter_the_regime(loss):
    rng, n = np.random.default_rng(0), 8000
    responds, x, (a1, a2) = rng.random(n) < 0.5, rng.normal(size=n), 1.0 * rng.integers(2, size=(2, n))
    columns = {"A1": a1, "A2": a2, "X": x, "E": 1 * ~responds, "Y": 4 * responds + ~responds * (a2 + x)}
    columns = blanked(columns, "A2", responds)
    lost = ~responds & (rng.random(n) < (0.5 if loss == "covariate" else 1 / (1 + np.exp(x))))
    for name in ["X"] if loss == "covariate" else ["A2", "Y"]:
        columns = blanked(columns, name, lost)
    stages = [{"treatment": "A1"}, {"treatment": "A2", "main": ["X"], "eligible": "E"}]
    result = analyse(columns, SIMPLE | {"stages": stages, "resamples": 0})
    assert (result.plug_in_value, result.value.value) == pytest.approx((2.5, 2.5), abs=0.08)
    assert result.regimes[0].ipw.value == pytest.approx(2.5, abs=0.2)
    assert accounted(result)


@pytest.mark.parametrize(
    ("change", "spec", "message"),
    [
        ({"id": [1, *UNSORTED["id"][:-1]]}, {}, 'row 1 and row 2 are both "1" at stage 1'),
        ({"id": [None, *UNSORTED["id"][1:]]}, {}, '"id" is blank in row 1'),
        ({}, {"outcome": "R"}, '"R" differs between row 1 and row 16.*"R_2"'),
        ({}, {"outcome": "R_3"}, 'no column "R_3".*at stages 1, 2'),
        ({}, {"stage": None}, 'name its "stage" column'),
        ({"R_2": [0] * 16}, {}, '"R_2" could be'),
        ({}, {"stages": [{"treatment": "A_2"}, {"treatment": "A_1"}]}, "out of order"),
        ({"X": range(16)}, long_spec({"main": ["X_2"]}), '"X_2" can.t be a predictor at stage 1'),
        ({"X": [None] * 8 + [*range(8)]}, long_spec({"main": ["X"]}), '"X" can.t be a predictor at stage 1'),
        ({}, long_spec({"main": ["R"]}), '"R" can.t be a predictor at stage 1'),
    ],
)
def test_a_faulty_long_table_is_refused_by_name(change, spec, message):
    with pytest.raises(DataError, match=message):
        analyse(UNSORTED | change, long_spec() | spec)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(0, 10**6))
def test_any_small_patchy_table_is_accounted_for_or_refused(seed):
    rng = np.random.default_rng(seed)
    n, count, columns, stages = rng.integers(4, 60), rng.integers(1, 4), {}, []
    for k in range(count):
        columns[f"X{k}"], columns[f"R{k}"] = rng.normal(size=(2, n)).round(rng.integers(2))
        columns[f"G{k}"], columns[f"A{k}"] = 1.0 * rng.choice(3, (2, n), p=[0.55, 0.4, 0.05])
        columns[f"E{k}"] = 1.0 * (rng.random(n) < 0.8)
        known = [f"X{k}", f"G{k}", f"X{k}:G{k}", *(f"A{j}" for j in range(k))]
        stage = {field: [term for term in known if rng.random() < 0.3] for field in ("main", "tailoring")}
        stage |= {"treatment": f"A{k}", "reward": f"R{k}"}
        stages.append(stage | {"eligible": f"E{k}"} if rng.random() < 0.5 else stage)
    for name in columns:
        columns[name][rng.random(n) < rng.choice([0, 0, 0.15])] = np.nan
    spec = {"goal": "minimize", "stages": stages, "categorical": ["G0"], "resamples": 40, "folds": 2}
    try:
        result = analyse(columns, spec | {"regressor": "trees" if rng.random() < 0.1 else "linear"})
    except DataError:
        return
    json.dumps(result.json(), allow_nan=False)
    assert accounted(result)
    for stage in result.stages:
        assert stage.recommended.keys() <= stage.received.keys()
        assert sum(stage.recommended.values()) + stage.tied == stage.n
