import numpy as np
import pytest

from valuelab.regime.read.stage_order import stage_order


def table(labels, patients=40):
    return np.repeat(np.arange(patients), len(labels)), np.tile(labels, patients)


@pytest.mark.parametrize(
    "labels",
    [
        [0.0, 4.0, 12.0],
        ["Week 0", "Week 4", "Week 12"],
        ["Besuch-2", "Besuch-9", "Besuch-10"],
        ["Day -7", "Day 0", "Day 3"],
        ["baseline_arm_1", "week_6_arm_1", "week_12_arm_1"],
        ["Screening", "Baseline", "6 weeks", "Month 3", "1 year", "Final visit"],
        ["Cycle 1 Day 8", "Cycle 1 Day 15", "Cycle 2 Day 1"],
        ["2023-12-05", "2024-01-09", "2024-02-01"],
        ["first line", "second line", "third line", "fourth line"],
        ["pre", "post"],
    ],
)
def test_names_that_give_a_time_decide_however_the_rows_are_shuffled(labels):
    ids, stages = table(labels)
    rows = np.random.default_rng(0).permutation(len(ids))
    assert stage_order(ids[rows], stages[rows]) == (labels, True)


@pytest.mark.parametrize(
    "labels", [["induction", "consolidation", "maintenance"], ["20/01/2024", "05/02/2024", "01/03/2024"]]
)
def test_other_names_follow_each_patients_rows_even_if_some_are_missed(labels):
    ids, stages = table(labels)
    kept = np.arange(len(ids)) % 5 != 0
    assert stage_order(ids[kept], stages[kept]) == (labels, True)


def test_rows_that_are_shuffled_or_alphabetical_leave_a_doubt():
    ids, stages = table(["consolidation", "induction", "maintenance"])
    assert not stage_order(ids, stages)[1]
    rows = np.random.default_rng(0).permutation(len(ids))
    assert not stage_order(ids[rows], stages[rows])[1]
