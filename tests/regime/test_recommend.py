"""The rules applied to new patients, and stages that are named in words."""

import numpy as np
import pandas as pd
import pytest
from support.studies import blanked, cells, refusal, spec_of, trial, two_stages

from valuelab.regime import DataError, analyse


@pytest.mark.parametrize("regressor", ["linear", "trees"])
def test_old_patients_get_what_they_were_recommended_from_the_needed_columns_alone(regressor):
    columns = blanked(trial(), "A1", slice(30)) | {"site": np.array([*"abc"])[np.arange(200) % 3]}
    second = {"tailoring": ["spline(X2)", "A1", "site"]}
    result = analyse(columns, two_stages({}, second, regressor=regressor, folds=1))
    needs = result.stages[1].needs
    assert needs == {"X2": None, "A1": ["0", "1", "(no decision)"], "site": ["a", "b", "c"]}
    for rows in (slice(None), slice(100, 101)):
        found = result.recommend(pd.DataFrame({name: columns[name][rows] for name in needs}), 2)
        assert found.tolist() == result.recommendations["A2 recommended"][rows].tolist()


def test_new_patients_get_only_their_open_arms():
    columns = cells("A1 A2 Y", (20, "x", "a", 10), (20, "x", "b", 9), (20, "y", "c", 15), (20, "y", "d", 14))
    result = analyse(columns, spec_of({"treatment": "A1"}, {"treatment": "A2"}))
    assert result.recommend({"a1": ["Y", "x", None]}, 2).tolist() == ["c", "a", ""]
    with pytest.raises(DataError, match=r'"A1", row 2: stage 2.s rule knows "x", "y".* but not "z"'):
        result.recommend({"A1": ["x", "z"]}, 2)


def test_blanks_codes_and_absent_columns_among_new_patients():
    result = analyse(trial(), two_stages())
    found = result.recommend_all({"X1": [2, None, -2]})
    assert {name: list(column) for name, column in found.items()} == {
        "row": ["1", "2", "3"],
        "A1 recommended": ["1", "", "0"],
    }
    for columns, stage, words in [
        ({"X1": [1]}, 2, 'needs "X2"'),
        ({"X1": [1]}, 0, "from 1 to 2"),
        ({"X1": [-99]}, 1, "-99"),
    ]:
        with pytest.raises(DataError, match=words):
            result.recommend(columns, stage)
    assert analyse(trial(), two_stages(missing=[-99])).recommend({"X1": [-99]}, 1).tolist() == [""]


def visits(names, shuffled=False):
    """A score and then a treatment at each of two visits, and a closing score. Treatment helps high scores."""
    rng, n = np.random.default_rng(0), 150
    score, a = rng.normal(size=(3, n)), np.r_[rng.integers(2, size=(2, n)), np.full((1, n), np.nan)]
    score[2] += 3 * (a[:2] * score[:2]).sum(axis=0)
    order = rng.permutation(3 * n) if shuffled else np.arange(3 * n)
    patient, visit = np.divmod(order, 3)
    columns = {
        "id": patient,
        "visit": np.array(names)[visit],
        "score": score[visit, patient],
        "A": a[visit, patient],
    }
    columns["mood"] = rng.normal(size=3 * n)
    stages = [{"treatment": f"A_{name}", "tailoring": [f"score_{name}"]} for name in names[:2]]
    stages[1]["main"] = [f"A_{names[0]}:score_{names[0]}"]
    return columns, spec_of(*stages, id="id", stage="visit", outcome=f"score_{names[2]}")


@pytest.mark.parametrize(
    "names", [(1, 2, 3), ("Week 0", "Week 4", "Week 12"), ("induction", "consolidation", "maintenance")]
)
def test_stages_in_words_bind_the_leak_checks_as_numbers_do(names):
    columns, spec = visits(names)
    first, second = spec["stages"]
    refusal(
        columns,
        spec | {"stages": [first | {"main": [f"mood_{names[2]}"]}, second]},
        "it is recorded at stage",
    )
    refusal(columns, spec | {"stages": [second, first]}, "out of order")
    early = spec | {"outcome": f"score_{names[1]}", "stages": [first, {"treatment": second["treatment"]}]}
    later, vouch = refusal(columns, early, "may have been measured before").fixes
    assert later.value == spec["outcome"] and analyse(columns, vouch.applied(early)).value
    new = {"id": ["b", "a"], "visit": [names[0]] * 2, "score": [2, -2]}
    assert analyse(columns, spec).recommend(new, 1).tolist() == ["0", "1"]


def test_a_shuffled_table_asks_for_the_order_only_when_it_matters():
    names = ("induction", "consolidation", "maintenance")
    columns, spec = visits(names, shuffled=True)
    assert analyse(columns, spec).finding == "tailor"
    spec["stages"][0]["main"] = ["mood_maintenance"]
    assert refusal(columns, spec, "doesn't show whether").field == ("stage_order",)
    refusal(columns, spec | {"stage_order": names}, "it is recorded at stage maintenance")
    refusal(columns, spec | {"stage_order": names[:2]}, 'leaves out "maintenance"')
