"""Missing outcomes, records that stop early, and codes that stand for a blank."""

import numpy as np
import pytest
from support.studies import blanked, cells, noted, refusal, spec_of, trial, two_stages, worth

from valuelab.regime import analyse

STAGES = {"treatment": "A1"}, {"treatment": "A2", "main": ["A1", "O2"]}


def expit(x):
    return 1 / (1 + np.exp(-x))


def outcomes_lost(seen):
    """Y is 10·O2 + A2. Of the 24 who do badly on the first arm 1, `seen` on each second arm have an outcome."""
    rows = [
        (n, a1, o2, a2, 10 * o2 + a2) for n, a1, o2 in ((8, 0, 0), (12, 0, 1), (8, 1, 1)) for a2 in (0, 1)
    ]
    rows += [row for a2 in (0, 1) for row in ((seen, 1, 0, a2, a2), (12 - seen, 1, 0, a2, None))]
    return cells("A1 O2 A2 Y", *rows)


def test_a_patient_with_no_outcome_stays_in_the_earlier_stages():
    result = analyse(outcomes_lost(2), spec_of(*STAGES))
    assert (result.stages[0].recommended, result.stages[1].n) == ({"0": 80}, 60)
    assert (result.plug_in_value, result.value.value) == pytest.approx((7, 7), abs=0.02)
    assert worth(result)["Always 1, then 1"] == pytest.approx(5, abs=0.1)
    assert result.observed_mean.value == pytest.approx(5.5, abs=0.01)  # among those seen it is 7.2


def test_nobody_stands_in_for_a_group_that_has_no_outcomes():
    result = analyse(outcomes_lost(0), spec_of(*STAGES))
    assert (result.value, result.plug_in_value, result.stages[0].recommended) == (None, None, {})
    assert '"Y" is blank for 24 patients and for nearly everyone like them' in result.withheld
    assert set(result.recommendations["A1 recommended"]) == {""}


def test_losses_that_depend_on_an_earlier_reward_do_not_reverse_the_rule():
    """Arm 1 is worse, but its patients who do badly at first are lost, and the last stage's terms don't say so."""
    rng, n = np.random.default_rng(0), 6000
    (a1, a2), r = rng.integers(2, size=(2, n)), rng.normal(size=n)
    columns = {"A1": a1, "R": r, "A2": a2, "Y": 2 * r - 0.3 * a1 + a2 + rng.normal(size=n)}
    columns = blanked(columns, "Y", (a1 == 1) & (rng.random(n) < expit(-r)))
    result = analyse(
        columns, spec_of({"treatment": "A1", "reward": "R"}, {"treatment": "A2", "main": ["A1"]})
    )
    assert result.stages[0].recommended == {"0": n}
    assert worth(result)["Always 1, then 1"] == pytest.approx(0.7, abs=0.25)


@pytest.mark.parametrize("name", ["X2", "Y"])
def test_values_are_weighted_when_blanks_depend_on_an_earlier_column(name):
    columns = trial(8000)
    lost = np.random.default_rng(1).random(8000) < expit(columns["X1"] - 1)
    whole, result = (analyse(table, two_stages()) for table in (columns, blanked(columns, name, lost)))
    assert result.value.value == pytest.approx(whole.value.value, abs=0.07)
    assert result.observed_mean.value == pytest.approx(whole.observed_mean.value, abs=0.07)


def test_responders_without_an_outcome_are_made_up_for_by_responders():
    rows = [(10, a1, a2, 2) for a1 in (0, 1) for a2 in (0, 1)] + [(20, 0, None, 9), (10, 1, None, 10)]
    columns, spec = (
        cells("A1 A2 Y", *rows, (10, 1, None, None)),
        spec_of({"treatment": "A1"}, {"treatment": "A2"}),
    )
    lost, finished = (
        fix.applied(spec) for fix in refusal(columns, spec, "10 patients stop before stage 2").fixes
    )
    assert analyse(columns, finished).plug_in_value == pytest.approx(6)
    assert analyse(columns, lost).plug_in_value == pytest.approx(5.5)


def costs():
    """Arm 1 costs 11 at each stage and arm 0 costs 10 and 9, but 16 patients on arm 1 have no second row."""
    rows = [(i, 1, i % 2, 10 + i % 2) for i in range(80)]
    rows += [(i, 2, i // 2 % 2, 10 + i % 2 + i // 2 % 2) for i in range(80) if i % 2 == 0 or i >= 32]
    columns = dict(zip(("id", "t", "A", "C"), zip(*rows, strict=True), strict=True))
    stages = {"treatment": "A_1", "reward": "C_1"}, {"treatment": "A_2", "main": ["A_1"]}
    return columns, spec_of(*stages, id="id", stage="t", outcome="C_2", goal="minimize")


@pytest.mark.parametrize(("absent", "arm", "value"), [("lost", "0", 20), ("finished", "1", 11 + 0.6 * 11)])
def test_a_missing_stage_earns_nothing_only_if_the_patient_finished(absent, arm, value):
    columns, spec = costs()
    assert refusal(columns, spec, "Say whether they finished").field == ("absent",)
    result = analyse(columns, spec | {"absent": absent})
    assert (result.stages[0].recommended, result.plug_in_value) == ({arm: 80}, pytest.approx(value))


def test_a_record_that_can_only_have_been_lost_needs_no_question():
    columns = blanked(blanked(trial(), "A2", slice(30)), "Y", slice(30))
    first, second = analyse(columns, two_stages()).stages
    assert (first.n, second.n, second.no_decision) == (200, 170, 0)


@pytest.mark.parametrize("name", ["Y", "X2", "A2"])
def test_a_code_is_asked_about_and_then_is_a_blank(name):
    columns = trial() | {"idle": np.r_[-99, np.arange(199) / 100]}
    coded = columns | {name: np.where(np.arange(200) < 8, -99, columns[name])}
    blank, real = refusal(coded, two_stages(), f'column: -99 in "{name}"\\.').fixes
    expected = analyse(blanked(columns, name, slice(8)), two_stages())
    for spec in (blank.applied(two_stages()), two_stages(missing=[-99])):
        assert analyse(coded, spec).regimes == expected.regimes
    assert analyse(coded, real.applied(two_stages())).stages[1].n == 200


def test_a_word_can_be_a_code_among_numbers():
    columns = trial()
    result = analyse(columns | {"Y": ["Refused", *columns["Y"][1:]]}, two_stages(missing=["refused"]))
    assert noted(result, '"Y" is blank for 1 patient')
