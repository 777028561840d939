"""No number that a reader sees contradicts the words beside it."""

import itertools

import numpy as np
import pytest
from support.frames import frame

from valuelab import registry
from valuelab.figures.rainbow.model import EXTENSIONS
from valuelab.figures.rounding import apart_from, percent
from valuelab_sims.projection import tipping_point


def read(shown, name):
    return float(shown.readouts[name].text.replace("−", "-").replace(",", ""))


@pytest.mark.parametrize(
    ("threshold", "value", "digits", "text"),
    [
        (1, 1.08, 3, "1.080"),
        (1, 1.0001, 3, "1.0001"),
        (1, -0.99996, 3, "−0.99996"),
        (1, 1 + 1e-15, 3, "1.000"),
        (0, -0.4, 0, "−0.4"),
        (0, 0, 0, "0"),
    ],
)
def test_a_number_keeps_its_side_of_a_threshold(threshold, value, digits, text):
    assert apart_from(threshold, value, digits) == (value, text)


def test_only_the_whole_is_a_hundred_per_cent():
    assert [percent(share).text for share in (0.94, 0.997, 1)] == ["94%", "99.7%", "100%"]


@pytest.mark.parametrize(("updates", "alphas"), [("first", [0, 0.005, 0.02]), ("both", [0.435, 0.48, 0.5])])
def test_w2w_shows_the_side_of_one_that_its_verdict_needs(updates, alphas):
    verdicts = {1: "diverges", 0: "never shrinks", -1: "converges"}
    for gamma, alpha in itertools.product(np.arange(45, 95) / 100, alphas):
        shown = frame("w2w", gamma=gamma, alpha=alpha, updates=updates)
        assert f"so it {verdicts[np.sign(abs(read(shown, 'factor')) - 1)]}" in shown.summary


def test_moving_target_shows_the_side_of_one_that_its_verdict_needs():
    shown = frame("moving-target", period=19, step_size=0.19)
    assert abs(shown.readouts["radius"].value - 1) < 5e-5
    assert np.sign(read(shown, "radius") - 1) == (1 if "diverge" in shown.summary else -1)


def test_triad_says_when_the_error_is_going_the_other_way_for_now():
    shown = frame("triad", approximation=False, sweeps=100)
    assert shown.readouts["growth"].value > 1
    assert "converges" in shown.summary and shown.summary.endswith("rising for now.")
    for values in ({}, {"approximation": False, "sweeps": 500_000}, {"sweeps": 0}, {"sweeps": 10**8}):
        assert "for now" not in frame("triad", **values).summary


def test_projection_shows_the_sign_of_a_and_no_bound_off_policy():
    shown = frame("projection", weighting=tipping_point(0.9) + 1e-5)
    assert "A is negative" in shown.summary and read(shown, "a") < 0
    assert shown.readouts["bound"].text == "on-policy only"
    assert frame("projection").readouts["bound"].text == "10.00"


def test_the_numbers_under_rainbow_are_those_of_its_sentence():
    numbers = registry.view_of("rainbow").numbers(lambda tex: "")
    for extension, base in itertools.product(EXTENSIONS, ("dqn", "rainbow")):
        shown = frame("rainbow", extension=extension, base=base)
        assert ("no clear effect" in shown.summary) == (
            read(shown, "gain_low") * read(shown, "gain_high") <= 0
        )
    assert "gain_low" in numbers and "return_with" not in numbers


def test_an_action_that_the_data_hold_has_a_share_above_zero():
    assert frame("cql", mix=0.01).series["coverage"]["text"] == [
        "99% of data",
        "0.5% of data",
        "0.5% of data",
    ]


def test_one_noisy_action_is_not_said_to_have_no_noise():
    assert "no noise" not in frame("double-dqn", actions=1).summary
    assert "no noise" in frame("double-dqn", sigma=0).summary
