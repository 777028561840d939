import numpy as np
import pytest

from valuelab.regime import analyse
from valuelab.regime.lab.samples import SAMPLES
from valuelab.regime.read.table import columns_of, read_table
from valuelab.regime.spec.guess import guess_spec


def made(header, n=200):
    """Columns marked * are coin flips, and the rest are continuous."""
    rng = np.random.default_rng(0)
    return {
        name.rstrip("*"): rng.integers(2, size=n) if name.endswith("*") else rng.normal(size=n)
        for name in header.split()
    }


def outline(spec):
    columns = {stage["treatment"]: set(":".join(stage["main"]).split(":")) for stage in spec["stages"]}
    return spec["outcome"], columns


@pytest.mark.parametrize(
    ("header", "outcome", "stages"),
    [
        ("id X1 A1* X2 A2* Y", "Y", {"A1": {"X1"}, "A2": {"X1", "A1", "X2"}}),
        ("Y A2* X2 A1* X1", "Y", {"A1": {"X1"}, "A2": {"X1", "A1", "X2"}}),
        ("X1 X2 A1* A2* Y", "Y", {"A1": {"X1"}, "A2": {"X1", "A1", "X2"}}),
        ("L0 A0* L1 A1* Y", "Y", {"A0": {"L0"}, "A1": {"L0", "A0", "L1"}}),
        ("X1 X2 X3 A* Y", "Y", {"A": {"X1", "X2", "X3"}}),
        ("arm* age sex* side_effects score", "score", {"arm": {"age", "sex"}}),
        (
            "weight month4Weight trt1* trt2* outcome",
            "outcome",
            {"trt1": {"weight"}, "trt2": {"weight", "trt1"}},
        ),
        (
            "bmi first_drug* bp second_drug* result",
            "result",
            {"first_drug": {"bmi"}, "second_drug": {"bmi", "first_drug", "bp"}},
        ),
    ],
)
def test_a_wide_table_gives_each_stage_only_its_past(header, outcome, stages):
    assert outline(guess_spec(columns_of(made(header)))) == (outcome, stages)


def test_the_guess_can_find_the_first_stages_tailoring():
    c = made("X1 A1* X2 A2* Y", 4000)
    c["Y"] += c["A1"] * c["X1"] + c["A2"] * c["X2"]
    result = analyse(c, guess_spec(columns_of(c)) | {"resamples": 0})
    assert result.plug_in_value == pytest.approx(2 / np.sqrt(2 * np.pi), abs=0.1)


def test_rewards_are_counted_once():
    columns = made("A1* R1 A2* R2")
    spec = guess_spec(columns_of(columns))
    assert (spec["outcome"], [stage.get("reward") for stage in spec["stages"]]) == ("R2", ["R1", None])
    spec = guess_spec(columns_of(columns | {"Y": columns["R1"] + columns["R2"]}))
    assert (spec["outcome"], [stage.get("reward") for stage in spec["stages"]]) == ("Y", [None, None])


def test_a_flag_for_responders_is_not_a_reward():
    assert guess_spec(columns_of(made("A1* R1 A2* Y")))["stages"][0]["reward"] == "R1"
    assert "reward" not in guess_spec(columns_of(made("A1* R1* A2* Y")))["stages"][0]


def test_collinear_and_mostly_blank_columns_are_left_out():
    columns = made("kg lb rare A* Y")
    columns["lb"] = 2.2 * columns["kg"]
    columns["rare"][20:] = np.nan
    assert outline(guess_spec(columns_of(columns))) == ("Y", {"A": {"kg"}})


def test_an_outcome_repeated_down_a_long_table_is_not_added_up():
    columns = made("x treatment* outcome") | {"subject": np.arange(200) // 2, "visit": np.arange(200) % 2 + 1}
    spec = guess_spec(columns_of(columns))
    assert (spec["id"], spec["stage"]) == ("subject", "visit")
    assert outline(spec) == (
        "outcome_2",
        {"treatment_1": {"x_1"}, "treatment_2": {"x_2", "treatment_1", "x_1"}},
    )
    assert "reward" not in spec["stages"][0]


@pytest.mark.parametrize("name", SAMPLES)
def test_the_samples_columns_get_their_true_parts(name):
    def parts(spec):
        stages = [(stage["treatment"], stage.get("reward")) for stage in spec["stages"]]
        return spec["outcome"], spec["goal"], spec.get("stage"), stages

    _, contents, spec = SAMPLES[name]
    assert parts(guess_spec(read_table(contents(), name))) == parts(spec)


def test_a_table_with_no_treatment_gets_no_stages():
    assert guess_spec(columns_of(made("height width")))["stages"] == []
