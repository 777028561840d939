import numpy as np
import pytest

from valuelab.regime import analyse
from valuelab.regime.lab import samples
from valuelab.regime.read.table import read_table
from valuelab_sims.trials import Course


def analysed(name, **sizes):
    _, make, spec = samples.SAMPLES[name]
    return analyse(read_table(make(**sizes), "sample.csv"), spec | {"resamples": 0}).json()


@pytest.mark.parametrize(("name", "stages", "arms"), [("trial", 2, 2), ("instrument", 3, 3)])
def test_a_sample_uses_every_row_and_each_arm_suits_someone(name, stages, arms):
    result = analysed(name)
    assert len(result["stages"]) == stages
    assert len({stage["n"] for stage in result["stages"]}) == 1
    for stage in result["stages"]:
        assert sum(count > 0 for count in stage["recommended"].values()) == arms


def test_a_large_trial_gives_the_true_optimal_value():
    course = Course(2)
    truth = 60 + 10 * course.value(course.best())
    assert analysed("trial", patients=20_000)["plug_in_value"] == pytest.approx(truth, abs=0.3)


def test_trees_give_one_answer_however_a_machine_rounds_the_last_digit():
    table, spec = dict(read_table(samples.trial(120), "sample.csv")), samples.SAMPLES["trial"].spec
    nudged = np.nextafter(table["outcome"], np.inf)
    one, other = (
        analyse(table | {"outcome": outcome}, spec | {"regressor": "trees", "folds": 2})
        for outcome in (table["outcome"], nudged)
    )
    assert one.plug_in_value == pytest.approx(other.plug_in_value, abs=1e-9)
    assert one.value.value == pytest.approx(other.value.value, abs=1e-9)
