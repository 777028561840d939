"""Tables and specifications for the tests of valuelab.regime."""

import numpy as np
import pytest

from valuelab.regime import DataError, analyse

FIRST = {"treatment": "A1", "main": ["X1"], "tailoring": ["X1"]}
SECOND = {"treatment": "A2", "main": ["X1", "A1", "X1:A1", "X2"], "tailoring": ["X2"]}
OPTIMUM = 2 / np.sqrt(2 * np.pi)  # of `trial`: twice the mean of max(X, 0)


def trial(n=200, seed=0, confounding=0.0):
    """Two stages, at each of which treatment helps just when that stage's X is above 0."""
    rng = np.random.default_rng(seed)
    x1, x2, noise = rng.standard_normal((3, n))
    a1, a2 = (1.0 * (rng.random(n) < 1 / (1 + np.exp(-confounding * x))) for x in (x1, x2))
    return {"X1": x1, "A1": a1, "X2": x2, "A2": a2, "Y": x1 + a1 * x1 + x2 + a2 * x2 + noise}


def two_stages(first=(), second=(), **options):
    stages = [FIRST | dict(first), SECOND | dict(second)]
    return {"outcome": "Y", "goal": "maximize", "resamples": 0, "stages": stages} | options


def one_stage(columns, goal="maximize", **stage):
    return analyse(columns, {"outcome": "Y", "goal": goal, "stages": [{"treatment": "A", **stage}]})


def blanked(columns, name, rows):
    values = columns[name].copy()
    values[rows] = np.nan
    return columns | {name: values}


def refusal(columns, spec, words):
    with pytest.raises(DataError, match=words) as caught:
        analyse(columns, spec)
    return caught.value


def spec_of(*stages, **options):
    return {"outcome": "Y", "goal": "maximize", "resamples": 0, "stages": list(stages)} | options


def worth(result):
    """Each regime's doubly robust value, or None."""
    return {each.name: each.doubly_robust and each.doubly_robust.value for each in result.regimes}


def cells(names, *rows):
    """A table from (count, values...) rows, whose last value is an outcome's mean, or None. Its noise is ±0.5."""
    columns = {
        name: [row[j] for row in rows for _ in range(row[0])] for j, name in enumerate(names.split(), 1)
    }
    last = names.split()[-1]
    return columns | {last: [y if y is None else y + i % 2 - 0.5 for i, y in enumerate(columns[last])]}


def noted(result, words):
    return any(words in note for note in result.notes)
