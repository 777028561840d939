"""Arms that are open to a history, and what the data can and can't support."""

import numpy as np
import pytest
from support.studies import cells, noted, refusal, spec_of, worth

from valuelab.regime import analyse
from valuelab.regime.report.render import results_text

FIRST, TAILORED = {"treatment": "A1"}, {"treatment": "A", "main": ["x"], "tailoring": ["x"]}
NESTED = cells("A1 A2 Y", (20, "x", "a", 10), (20, "x", "b", 9), (20, "y", "c", 15), (20, "y", "d", 14))
RESPONDERS = cells(
    "A1 resp A2 Y",
    *((24, "x", 1, "continue", 14), (12, "x", 0, "add", 10), (12, "x", 0, "switch", 11)),
    *((16, "y", 1, "continue", 14), (16, "y", 0, "add", 10), (16, "y", 0, "switch", 11)),
)


def observational(n, logit, mean, seed=0):
    rng = np.random.default_rng(seed)
    x, z, noise = rng.normal(size=(3, n))
    a = 1 * (rng.logistic(size=n) < logit(x, z))
    return {"x": x, "z": z, "A": a, "Y": mean(x, z, a) + noise}


@pytest.mark.parametrize("regressor", ["linear", "trees"])
def test_only_open_arms_are_recommended_though_the_model_lacks_the_first_treatment(regressor):
    result = analyse(NESTED, spec_of(FIRST, {"treatment": "A2"}, regressor=regressor, folds=2))
    assert result.stages[1].rule == "Give a where A1 = x. Give c where A1 = y."
    assert [(each.history, each.arms) for each in result.stages[1].options] == [
        ("A1 = x", ["a", "b"]),
        ("A1 = y", ["c", "d"]),
    ]
    assert (result.value.value, worth(result)["Always x, then c"]) == (pytest.approx(15, abs=0.1), None)
    assert "Where A1 = y (40 patients): c, d." in results_text(result)


@pytest.mark.parametrize("known", ["equal", dict.fromkeys("abcd", 0.5), dict.fromkeys("abcd", 0.25)])
def test_known_chances_are_shared_among_the_open_arms(known):
    second = {"treatment": "A2", "propensity": {"known": known}}
    result = analyse(NESTED, spec_of(FIRST | {"propensity": {"known": "equal"}}, second))
    assert result.regimes[0].ipw.value == pytest.approx(15)


def test_an_arm_shared_by_two_sets_is_compared_within_each():
    """Arm b looks best only because the better first arm leads to it."""
    columns = cells("A1 A2 Y", (20, "x", "a", 1), (20, "x", "c", 0), (20, "y", "a", 10), (20, "y", "b", 9))
    assert analyse(columns, spec_of(FIRST, {"treatment": "A2"})).stages[1].recommended == {"a": 80}


def test_an_unused_column_that_decides_the_options_is_asked_for():
    spec = spec_of(FIRST, {"treatment": "A2", "main": ["A1"]})
    add, leave = refusal(RESPONDERS, spec, '"resp" isn.t used, but it seems to decide which arms').fixes
    result = analyse(RESPONDERS, add.applied(spec))
    assert result.stages[1].rule == "Give switch where resp = 0. Give continue where resp = 1."
    assert (result.plug_in_value, worth(result)["Always y, then switch"]) == pytest.approx(
        (12.5, 12), abs=0.02
    )
    assert len(analyse(RESPONDERS, leave.applied(spec)).stages[1].options) == 1


def test_options_that_depend_on_treatment_and_response_together_are_found():
    """Responders stay on their drug, and the others are randomised between the two."""
    rows = [(20, a1, resp, a2, 5 * (a2 == "y")) for a1 in "xy" for resp, a2 in ((1, a1), (0, "x"), (0, "y"))]
    result = analyse(cells("A1 resp A2 Y", *rows), spec_of(FIRST, {"treatment": "A2", "main": ["resp"]}))
    assert result.stages[1].recommended == {"x": 20, "y": 100}


def test_a_trial_that_randomises_responders_too_has_all_its_embedded_regimes():
    means = {"keep": 8, "taper": 6, "add": 1, "switch": 2}
    rows = [(12, a1, int(y > 5), a2, y) for a1 in "xy" for a2, y in means.items()]
    result = analyse(cells("A1 resp A2 Y", *rows), spec_of(FIRST, {"treatment": "A2", "main": ["resp"]}))
    embedded = {name: value for name, value in worth(result).items() if value and name.startswith("Always")}
    assert len(embedded) == 8
    assert embedded["Always x, then switch (resp = 0) or keep (resp = 1)"] == pytest.approx(5, abs=0.05)


def test_an_arm_is_not_recommended_beyond_the_threshold_that_bars_it():
    columns = observational(600, lambda x, z: np.where(x > 1, -99, 0), lambda x, z, a: a)
    result = analyse(columns, spec_of(TAILORED))
    assert result.recommend({"x": [0.9, 1.1]}, 1).tolist() == ["1", "0"]
    assert worth(result)["Always 1"] is None
    assert result.value.interval[0] < 0.84 < result.value.interval[1]


def test_an_arm_of_two_lucky_patients_is_neither_recommended_nor_valued():
    columns = observational(200, lambda x, z: 0, lambda x, z, a: 0)
    columns["A"][:2], columns["Y"][:2] = 2, 2.5
    result = analyse(columns, spec_of(TAILORED))
    assert "2" not in result.stages[0].recommended and worth(result)["Always 2"] is None
    assert result.value.interval[0] < 0 < result.value.interval[1]
    assert noted(result, 'the arm "2" has only 2 patients, too few')


@pytest.mark.parametrize("rule", [lambda x, z: x, lambda x, z: x + z, lambda x, z: x**2 - 1])
def test_without_overlap_there_is_no_rule_and_no_value(rule):
    columns = observational(200, lambda x, z: 1e9 * rule(x, z), lambda x, z, a: -np.abs(x))
    result = analyse(columns, spec_of(TAILORED | {"main": ["x", "z"]}))
    assert (result.json()["value"], result.stages[0].recommended) == (None, {})
    assert set(worth(result).values()) == {None}
    assert "the arms don't overlap" in result.conclusion and "Give" not in results_text(result)


def test_a_regime_is_kept_to_where_the_arms_overlap():
    columns = observational(1000, lambda x, z: 3 * (x + z), lambda x, z, a: a)
    result = analyse(columns, spec_of(TAILORED | {"main": ["z"]}))
    assert result.recommend({"x": [0, -2], "z": [0, -2]}, 1).tolist() == ["1", "0"]
    assert (result.contrasts[0].second, result.finding) == ("Always 1, as far as the arms overlap", "fixed")
    assert worth(result)["Always 1"] is None and noted(result, '"1" isn\'t considered for')


def test_too_few_followers_give_no_value():
    result = analyse(cells("A Y", (6, 0, 1), (6, 1, 5)), spec_of({"treatment": "A"}))
    assert (result.value, result.plug_in_value) == (None, pytest.approx(5))
    assert "Only 6 patients followed" in result.withheld


@pytest.mark.parametrize(
    ("logit", "prognosis", "term"),
    [
        (lambda x, z: x**2 - 1, lambda x, z: -(x**2), "x^2"),
        (lambda x, z: 2 * np.tanh(3 * x), lambda x, z: -3 * np.tanh(3 * x), "spline(x)"),
        (lambda x, z: x * z, lambda x, z: -2 * x * z, "x:z"),
        (lambda x, z: 1.5 * x, lambda x, z: 2 * x**2, "x^2"),
    ],
)
def test_a_confounder_that_bends_is_followed(logit, prognosis, term):
    columns = observational(2000, logit, lambda x, z, a: prognosis(x, z) + 0.5 * a)
    spec = spec_of(TAILORED | {"main": ["x", "z"]})
    result, straight = analyse(columns, spec), analyse(columns, spec | {"bend": False})
    assert straight.stages[0].recommended.get("1", 0) < 1400 < 1900 < result.stages[0].recommended["1"]
    assert noted(result, f'gained "{term}"')
    assert result.value.value == pytest.approx(np.mean(prognosis(columns["x"], columns["z"])) + 0.5, abs=0.15)


def test_the_default_propensity_bends_alone_where_the_outcome_is_straight():
    (stage,) = analyse(observational(800, lambda x, z: x**2 - 1, lambda x, z, a: x), spec_of(TAILORED)).stages
    assert stage.propensities.source.endswith(("x^2", "spline(x)")) and len(stage.coefficients) == 4


@pytest.mark.parametrize(
    ("term", "curve"), [("x^2", np.square), ("x^3", lambda x: x**3), ("spline(x)", np.tanh)]
)
def test_a_curve_can_be_written_as_a_term(term, curve):
    columns = observational(500, lambda x, z: 0, lambda x, z, a: a)
    columns["Y"] = curve(columns["x"]) + columns["A"]
    result = analyse(columns, spec_of({"treatment": "A", "main": [term]}))
    assert result.stages[0].coefficients[-1].estimate == pytest.approx(1, abs=0.005)


@pytest.mark.parametrize("order", ["x z A Y", "A x z Y"])
def test_an_unused_confounder_is_asked_about(order):
    drawn = observational(400, lambda x, z: 1.5 * z, lambda x, z, a: a - 2 * z)
    columns, spec = {name: drawn[name] for name in order.split()}, spec_of(TAILORED)
    add, leave = refusal(columns, spec, '"z" isn.t used, but it predicts both').fixes
    assert "0" not in analyse(columns, add.applied(spec)).stages[0].recommended
    for settled in (leave.applied(spec), spec | {"measured": {"z": 2}}):
        assert analyse(columns, settled).stages[0].recommended == {"0": 400}


def test_what_follows_the_treatment_is_not_asked_about():
    columns = observational(400, lambda x, z: 0, lambda x, z, a: 2 * a + z)
    columns |= {"interim": columns["A"] * 2 + columns["z"], "rash": columns["A"] * (columns["x"] > 0)}
    assert analyse(columns, spec_of(TAILORED)).finding == "fixed"
