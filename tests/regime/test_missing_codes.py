import numpy as np
import pytest

from valuelab.regime.read.missing_codes import blanked, suspects

RNG = np.random.default_rng(0)
SCORE = RNG.normal(60, 8, 200).round(1)
AGE = RNG.integers(18, 81, 200)
SCALE = RNG.integers(0, 28, 200)


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        (SCORE, [-99]),
        (SCORE, [-9]),
        (SCORE, [888, 999]),
        (SCORE, [-999, 999.9]),
        (SCALE, [-9]),
        (SCALE, [-9, -8, -7]),
        (SCALE, [97, 98, 99]),
        (AGE, [-1]),
        (AGE, [99, 99]),
        ([1, 2, 3, 4, 5] * 20, [9]),
        ([0, 1] * 20, [-99, 99]),
        ([-1, 1] * 20, [-9]),
        (RNG.lognormal(7, 1, 200).round(), [999] * 8),
    ],
)
def test_codes_that_stand_apart_are_found_and_blanked(values, codes):
    column = np.r_[codes, np.nan, values].astype(float)
    assert suspects(column) == sorted(set(codes))
    np.testing.assert_array_equal(blanked(column, codes), np.r_[[np.nan] * (len(codes) + 1), values])


@pytest.mark.parametrize(
    "values",
    [[], [-1, 1] * 9, [-1, 0, 1] * 9, range(-9, 10), range(100), range(88, 100), [*AGE, 99], [*SCORE, 500]],
)
def test_ordinary_values_are_not_suspected(values):
    assert suspects(np.array(values, float)) == []


def test_small_negatives_among_negatives_are_not_suspected():
    assert suspects(np.array([-9, -8, -3, -1] * 6, float)) == suspects(np.r_[-SCORE, -1, -1]) == []


def test_measurements_are_seldom_suspected():
    rng = np.random.default_rng(1)
    draws = [
        lambda n: rng.normal(60, 12, n),
        lambda n: rng.normal(0, 3, n),
        lambda n: rng.poisson(2, n),
        lambda n: rng.lognormal(3, 0.7, n),
    ]
    alarms = [bool(suspects(draw(n).round() * 1.0)) for draw in draws for n in (30, 300) for _ in range(100)]
    assert np.mean(alarms) < 0.01


def test_a_code_among_words_is_found_but_not_one_of_several_numbers():
    column = np.array(["drug", "-99", "placebo", ""])
    assert suspects(column) == [-99]
    assert blanked(column, [-99]).tolist() == ["drug", "", "placebo", ""]
    assert suspects(np.array(["none", "50", "99"])) == []
