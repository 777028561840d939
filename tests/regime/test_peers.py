"""Agreement with the R packages DynTxRegime and polle, on public tables that aren't ours to ship."""

import json
import os
from pathlib import Path

import pytest

from valuelab.regime import analyse
from valuelab.regime.read.table import read_table

FOLDER = os.environ.get("VALUELAB_PEER_DATA")
pytestmark = pytest.mark.skipif(
    not FOLDER, reason="VALUELAB_PEER_DATA doesn't name a folder of public tables"
)


def peer(name):
    expected = json.loads(Path(FOLDER, "expected.json").read_bytes())[name]
    return read_table(Path(FOLDER, name).read_bytes(), name), expected


def as_indicators(coefficients):
    """Recode the peer's ±1 treatments, each of which is 2·[a = 1] − 1."""
    for treatment in ("a1", "a2"):
        recoded = {}
        for key, value in coefficients.items():
            parts = key.split(":")
            rest = ":".join(part for part in parts if part != treatment) or "(Intercept)"
            if treatment in parts:
                recoded[key.replace(treatment, f"{treatment}=1")] = 2 * value
            recoded[rest] = recoded.get(rest, 0) + (-value if treatment in parts else value)
        coefficients = recoded
    return coefficients


@pytest.mark.parametrize(
    "name", ["bmiData.csv", "adhd_responders_blank.csv", "twoStageCont.csv", "codiacs.csv"]
)
def test_q_learning_matches_dyntxregime(name):
    table, expected = peer(name)
    found = analyse(table, expected["spec"]).json()
    assert found["plug_in_value"] == pytest.approx(expected["plug_in_value"], abs=1e-8)
    for ours, theirs in zip(found["stages"], expected["stages"], strict=True):
        assert (ours["n"], ours["recommended"]) == (theirs["n"], theirs["recommended"])
        assert ours["coefficients"] == pytest.approx(as_indicators(theirs["coefficients"]), abs=1e-8)


def test_a_given_rule_has_polles_values():
    table, expected = peer("twoStageCont.csv")
    spec, polle = expected["spec"] | {"folds": 1}, expected["fixed_rule"]
    for stage, x in zip(spec["stages"], ("X1", "X2"), strict=True):
        stage.update(propensity={"terms": [x]}, rule=[{"column": x, "above": -1, "give": 1}, {"give": 0}])
    (given,) = (regime for regime in analyse(table, spec).regimes if regime.kind == "given")
    assert given.plug_in == pytest.approx(polle["or"]["value"], abs=1e-8)
    for ours, theirs in ((given.ipw, polle["ipw"]), (given.doubly_robust, polle["dr"])):
        assert {"value": ours.value, "se": ours.se} == pytest.approx(theirs, abs=1e-6)


def test_the_headline_resists_a_wrong_model():
    table, expected = peer("twoStageCont.csv")
    result, optimum = analyse(table, expected["spec"]), expected["fixed_rule"]["true_value"]
    assert result.value.interval[0] < optimum < result.value.interval[1]
    assert abs(result.value.value - optimum) < abs(result.plug_in_value - optimum) / 2


def test_thin_coverage_is_pointed_out():
    table, expected = peer("codiacs.csv")
    result = analyse(table, expected["spec"])
    assert (result.regimes[0].followers, result.value) == (7, None)
    assert any("A1 = 1, O2 = 1 (2 patients)" in note for note in result.notes)
