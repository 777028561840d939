import numpy as np
import pytest

from valuelab.regime import DataError, analyse, guess_spec
from valuelab.regime.lab.samples import SAMPLES
from valuelab.regime.read.table import read_table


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
        ("arm* age sex* post_bp score", "score", {"arm": {"age", "sex"}}),
        ("phq9 cd4 A1* A2* Y", "Y", {"A1": {"phq9", "cd4"}, "A2": {"phq9", "cd4", "A1"}}),
        ("bp A1* bp_week8 A2* Y", "Y", {"A1": {"bp"}, "A2": {"bp", "A1", "bp_week8"}}),
        ("score trt* died*", "died", {"trt": {"score"}}),
        (
            "bmi first_drug* bp second_drug* result",
            "result",
            {"first_drug": {"bmi"}, "second_drug": {"bmi", "first_drug", "bp"}},
        ),
    ],
)
def test_a_wide_table_gives_each_stage_only_its_past(header, outcome, stages):
    spec = guess_spec(made(header))
    assert outline(spec) == (outcome, stages)
    assert "measured" not in spec and spec["goal"] == ""


@pytest.mark.parametrize(
    ("header", "unknown"),
    [
        ("arm* age severity score", {"severity"}),
        ("weight month4Weight trt1* trt2* outcome", {"month4Weight"}),
        ("outcome bp age trt*", {"bp"}),
        ("ps age trt* outcome", {"ps"}),
    ],
)
def test_unknown_timing_is_left_empty_and_stops_the_analysis(header, unknown):
    spec = guess_spec(columns := made(header)) | {"goal": "maximize"}
    assert spec["measured"] == dict.fromkeys(unknown)
    with pytest.raises(DataError, match=min(unknown)):
        analyse(columns, spec)


def test_a_confounder_after_the_treatments_column_is_adjusted_for_once_placed():
    c = made("trt age severity outcome", 400)
    c["trt"] = (c["severity"] + 2 * c["trt"] > 0).astype(int)
    c["outcome"] = c["trt"] - 4 * c["severity"] + 0.2 * c["outcome"]
    spec = guess_spec(c) | {"goal": "maximize", "measured": {"severity": 1}, "resamples": 0}
    assert analyse(c, spec).stages[0].recommended["1"] == 400


def test_the_guess_can_find_the_first_stages_tailoring():
    c = made("X1 A1* X2 A2* Y", 4000)
    c["Y"] += c["A1"] * c["X1"] + c["A2"] * c["X2"]
    result = analyse(c, guess_spec(c) | {"goal": "maximize", "resamples": 0})
    assert result.plug_in_value == pytest.approx(2 / np.sqrt(2 * np.pi), abs=0.1)


def test_rewards_are_counted_once():
    columns = made("A1* R1 A2* R2")
    spec = guess_spec(columns)
    assert (spec["outcome"], [stage.get("reward") for stage in spec["stages"]]) == ("R2", ["R1", None])
    spec = guess_spec(columns | {"Y": columns["R1"] + columns["R2"]})
    assert (spec["outcome"], [stage.get("reward") for stage in spec["stages"]]) == ("Y", [None, None])


def test_a_flag_for_responders_is_not_a_reward():
    assert guess_spec(made("A1* R1 A2* Y"))["stages"][0]["reward"] == "R1"
    assert "reward" not in guess_spec(made("A1* R1* A2* Y"))["stages"][0]


def test_no_column_is_dropped_for_its_blanks_or_for_being_one_of_many():
    many = [f"lab{letter}" for letter in "bcdefghijklmnopqrs"]
    columns = made(" ".join([*many, "patchy rare A* Y"]), 80)
    columns["patchy"][::3] = columns["rare"][10:] = np.nan
    spec = guess_spec(columns)
    assert spec["stages"][0]["main"] == [*many, "patchy", "rare"]
    assert spec["measured"] == {"rare": None}


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("Study number", np.arange(200) * 37),
        ("patient_id", np.arange(200) % 150),
        ("Nr.", np.arange(200)[::-1] + 1000),
        ("Kennung", np.array([f"K{k}" for k in range(200)])),
    ],
)
def test_the_identifier_is_found_and_is_no_term(name, ids):
    spec = guess_spec({name: ids} | made("age A* Y"))
    assert (spec["id"], "stage" in spec, spec["stages"][0]["main"]) == (name, False, ["age"])


def test_a_site_is_a_category_unless_it_was_randomised_whole():
    columns = {"site": np.arange(200) % 10} | made("A* Y")
    spec = guess_spec(columns)
    assert (spec["categorical"], spec["stages"][0]["main"], "cluster" in spec) == (["site"], ["site"], False)
    spec = guess_spec(columns | {"A": columns["site"] % 2})
    assert (spec["cluster"], spec["stages"][0]["main"]) == ("site", [])


def test_a_long_tables_patient_is_not_its_centre_and_its_weeks_are_in_order():
    rows = np.arange(300)
    columns = {"Centre": np.array(["North", "South"])[rows // 3 % 2], "Nummer": 7 * (rows // 3)}
    columns |= {"Visit": np.array(["Week 0", "Week 4", "Week 12"])[rows % 3]} | made("pain treatment*", 300)
    columns["treatment"] = np.where(rows % 3 == 2, np.nan, columns["treatment"])
    spec = guess_spec(columns)
    assert (spec["id"], spec["stage"], spec["outcome"]) == ("Nummer", "Visit", "pain_Week 12")
    assert outline(spec)[1] == {
        "treatment_Week 0": {"Centre", "pain_Week 0"},
        "treatment_Week 4": {"Centre", "pain_Week 0", "treatment_Week 0", "pain_Week 4"},
    }


def test_an_outcome_repeated_down_a_long_table_is_not_added_up():
    columns = made("x treatment* outcome") | {"subject": np.arange(200) // 2, "visit": np.arange(200) % 2 + 1}
    columns["outcome"] = columns["outcome"][::2].repeat(2)
    spec = guess_spec(columns)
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
        return spec["outcome"], spec.get("stage"), stages

    _, contents, spec = SAMPLES[name]
    assert parts(guess_spec(read_table(contents(), name))) == parts(spec)


def test_a_table_with_no_treatment_gets_no_stages():
    assert guess_spec(made("height width"))["stages"] == []
