"""Leaks, limits and faulty specifications, and the published schema."""

import json
from importlib.resources import files

import jsonschema
import numpy as np
import pytest
from support.studies import trial, two_stages

from valuelab.regime import DataError, analyse
from valuelab.regime.estimate import design
from valuelab.regime.spec import schema

SCHEMA = json.loads(files("valuelab.regime").joinpath("spec.schema.json").read_bytes())
T = trial()
TABLE = T | {
    "R1": np.sin(np.arange(200)),
    "drug": np.where(T["A1"], "new", "old"),
    "mg": 5 - 3 * T["A2"],
    "score": 2 * T["Y"] + 1,
    "same": np.ones(200),
    "name": [f"p{i}x" for i in range(200)],
    "site": [f"s{i % 40}x" for i in range(200)],
    "typo": ["12o", *range(199)],
    "huge": T["X1"] * 1e200,
}
RULE = {"rule": [{"give": 1}]}


@pytest.mark.parametrize("field", ["main", "tailoring", "propensity", "rule"])
@pytest.mark.parametrize(
    ("name", "why"),
    [
        ("A1", "the treatment at stage 1"),
        ("A2", "the treatment at stage 2"),
        ("R1", "the reward at stage 1"),
        ("Y", "the outcome"),
        ("X2", "measured later"),
        ("drug", 'a copy of "A1"'),
        ("mg", 'a copy of "A2"'),
        ("score", 'a copy of "Y"'),
    ],
)
def test_a_leak_is_refused_by_name(field, name, why):
    use = {
        "main": [name.upper()],
        "tailoring": [f"X1:{name}"],
        "propensity": {"terms": [name]},
        "rule": [{"column": name, "above": 0, "give": 0}, {"give": 1}],
    }
    with pytest.raises(DataError, match=f'"{name}" can.t be a predictor at stage 1: .*{why}'):
        analyse(TABLE, two_stages({"reward": "R1", **RULE, field: use[field]}, RULE, measured={"X2": 2}))


@pytest.mark.parametrize("coding", [np.arange(200) % 3 == 2, np.arange(200) % 6])
def test_a_coarser_or_finer_coding_of_the_treatment_is_refused_unless_vouched_for(coding):
    table = T | {"A1": np.arange(200) % 3, "C": 1 * coding}
    with pytest.raises(DataError, match=r'"C" can.t be a predictor at stage 1: it gives away "A1"'):
        analyse(table, two_stages({"main": ["C"]}))
    assert analyse(table, two_stages({"main": ["C"]}, measured={"C": 1})).stages[0].n == 200


def test_later_eligibility_is_a_leak():
    with pytest.raises(DataError, match=r'"E" can.t be a predictor at stage 1: .*eligible at stage 2'):
        analyse(T | {"E": T["X2"] > 0}, two_stages({"main": ["E"]}, {"eligible": "E"}))


def test_what_came_earlier_is_no_leak():
    result = analyse(TABLE, two_stages({"reward": "R1"}, {"main": ["R1", "drug", "X2"]}, measured={"X2": 2}))
    assert [c.name for c in result.stages[1].coefficients][1:3] == ["R1", "drug=old"]


@pytest.mark.parametrize(
    ("first", "message"),
    [
        ({"main": ["X11"]}, 'no column "X11". Did you mean "X1"'),
        ({"main": ["typo"]}, '"typo", row 1'),
        ({"main": ["huge"]}, '"huge", row 1'),
        ({"reward": "drug"}, '"drug" must hold numbers, but row 1'),
        ({"reward": "A2"}, '"A2" can.t be both'),
        ({"treatment": "same"}, '"same" has only the arm "1"'),
        ({"treatment": "R1"}, '"R1" has 200 different values, and the limit is 20 arms'),
        ({"main": ["name"]}, '"name" is a category with 200 levels, and the limit is 50'),
        ({"main": ["site:site"]}, "coefficients in its outcome model, and the limit is 200"),
        ({"eligible": "R1"}, '"R1" says who is eligible.*row 2'),
        ({"propensity": {"column": "R1"}}, '"R1" must give the chance.*row 1'),
        ({"propensity": {"known": {"0": 1}}}, 'lack "1"'),
        ({"propensity": {"known": {"0": 0.5, "1": 0.7}}}, "add up to 1.2"),
        ({"rule": [{"give": 7}]}, 'gives "7", which nobody received'),
        ({"rule": [{"column": "site", "above": 1, "give": 0}, {"give": 1}]}, 'category "site"'),
    ],
)
def test_a_column_that_cannot_serve_is_named(first, message):
    with pytest.raises(DataError, match=message):
        analyse(TABLE, two_stages(RULE | first, RULE))


def test_too_few_patients_or_too_many_numbers(monkeypatch):
    with pytest.raises(DataError, match="7 coefficients and only 6 patients"):
        analyse(trial(6, seed=1), two_stages())
    monkeypatch.setattr(design, "MOST_NUMBERS", 2000)
    with pytest.raises(DataError, match="patients × coefficients to 2,200"):
        analyse(T, two_stages())


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ([], "must be an object"),
        (two_stages(outcom="Y"), "Did you mean 'outcome'"),
        (two_stages(outcome=None), 'needs an "outcome"'),
        (two_stages(goal="best"), '"goal"'),
        (two_stages(goal=[]), '"goal"'),
        (two_stages(stages=[]), '"stages"'),
        (two_stages(stages=[{}]), 'Stage 1 needs a "treatment"'),
        (two_stages(version=2), "version 2"),
        (two_stages(seed=-1), '"seed"'),
        (two_stages(folds=2.5), '"folds"'),
        (two_stages(resamples=5), '"resamples"'),
        (two_stages(pessimism=True), '"pessimism"'),
        (two_stages(regressor="forest"), '"regressor"'),
        (two_stages(stage="t"), '"id"'),
        (two_stages(measured={"X2": "late"}), "'X2'"),
        (two_stages({"main": "X1"}), 'Stage 1: "main" must be a list'),
        (two_stages({}, {"tailor": []}), "Stage 2 has an unknown field 'tailor'"),
        (two_stages({"propensity": {}}), "exactly one"),
        (two_stages({"rule": [{"column": "X1", "give": 1}, {"give": 0}]}, RULE), "each clause"),
    ],
)
def test_the_checker_and_the_schema_refuse_alike(given, message):
    with pytest.raises(DataError, match=message):
        schema.complete(given)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(given, SCHEMA)


def test_the_schema_has_every_field_and_default():
    assert set(SCHEMA["properties"]) == {"$schema", *schema.FIELDS}
    assert set(SCHEMA["$defs"]["stage"]["properties"]) == set(schema.STAGE_FIELDS)
    assert {
        name: field["default"] for name, field in SCHEMA["properties"].items() if "default" in field
    } == schema.DEFAULTS
    jsonschema.validate(schema.complete(two_stages(RULE, RULE | {"propensity": {"known": "equal"}})), SCHEMA)
