"""Quick regressions on some of the patients, for asking whether a model lacks a term."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import combinations

import numpy as np

from valuelab.regime.estimate import terms
from valuelab.regime.estimate.terms import Spline, Term, Variables
from valuelab_sims.arrays import Bools, Floats, Ints
from valuelab_sims.regimes.fit import Regression, Stage
from valuelab_sims.regimes.score_test import Evidence, ScoreTest
from valuelab_sims.regimes.values import chances, logistic

Addition = tuple[Term, ...]  # a term, after the simpler ones that it needs

SURE, LIKELY, PERHAPS = 0.001, 0.01, 0.05  # levels of significance
MOST_CURVED, MOST_PAIRED = 20, 8  # columns whose curves, and whose products, are tried
FEW_LEVELS = 6  # a category with more is left out of products


class Screen:
    """Terms as standardised columns (width, patients) for the patients in `rows`, who have no blanks."""

    def __init__(self, variables: Variables, rows: Bools) -> None:
        self.variables, self.rows, self.count = variables, rows, int(rows.sum())
        self._factors: dict[str, Floats] = {}

    def _factor(self, name: str) -> Floats:
        if name not in self._factors:
            variable = self.variables[terms.column_of(name)].of(self.rows)
            everyone = np.ones(self.count, dtype=bool)
            self._factors[name] = terms.block([(name,)], {variable.name: variable}, everyone).columns.T[1:]
        return self._factors[name]

    def columns(self, given: Iterable[Term]) -> Floats:
        def times(left: Floats, right: Floats) -> Floats:
            return (left[:, None] * right).reshape(-1, self.count)

        products = (reduce(times, map(self._factor, term)) for term in given)
        return np.concatenate([np.empty((0, self.count)), *products])

    def inputs(self, given: Iterable[Term]) -> Floats:
        return np.concatenate([np.ones((1, self.count)), self.columns(given)])

    def curves(self, names: Sequence[str]) -> list[Addition]:
        found: list[Addition] = []
        for name in [name for name in names if self.variables[name].levels is None][:MOST_CURVED]:
            distinct = len(np.unique(self.variables[name].values[self.rows]))
            found += [((name,), (name, name))] * (distinct > 2)
            found += [((name,), (Spline.of(name),))] * (distinct > 10)
        return found

    def products(self, names: Sequence[str]) -> list[Addition]:
        narrow = [name for name in names if len(self._factor(name)) < FEW_LEVELS]
        return [((a,), (b,), (a, b)) for a, b in combinations(narrow[:MOST_PAIRED], 2)]

    def worth(self, *evidence: Evidence) -> float:
        """The gain in the Bayesian information criterion, which ranks additions of different widths."""
        return sum(each.statistic - each.freedom * float(np.log(self.count)) for each in evidence)


class ChoiceFit:
    """A logistic regression of each patient's group, such as their arm."""

    def __init__(self, inputs: Floats, group: Ints, groups: int, open_arms: Bools | None = None) -> None:
        start = np.zeros((groups - 1, len(inputs)))
        self.chances = chances(inputs, logistic(inputs, group, start, 0.0, open_arms), open_arms)
        self._tests = [
            ScoreTest(inputs, (group == a) - p, p * (1 - p))
            for a, p in enumerate(self.chances)
            if a or groups > 2
        ]

    def __call__(self, columns: Floats) -> Evidence:
        """The strongest evidence for the columns from any one group."""
        return max(test(columns) for test in self._tests)


class OutcomeFit:
    """One stage's regression of `outcome`, which is signed so that more is better and NaN where unknown."""

    def __init__(self, main: Floats, tailoring: Floats, arm: Ints, open_arms: Bools, outcome: Floats) -> None:
        seen = ~np.isnan(outcome)
        outcome = np.where(seen, outcome - np.nanmean(outcome), 0.0)
        outcome /= np.abs(outcome).max() or 1.0
        self.stage = Stage(main.T, tailoring.T, arm, outcome, len(open_arms), 1.0 * seen, None, open_arms)
        self.regression = Regression(self.stage)
        self.coefficients, q = self.regression(outcome[None])
        self.noise = max(float(self.regression.noise(outcome[None], q)[0, 0]), 1e-6)
        offered = True if self.regression.offered is None else self.regression.offered
        self.advice = np.where(offered, q, -np.inf)[:, 0].argmax(axis=0)
        residuals = seen * (outcome - self.coefficients[0] @ self.stage.design) / self.noise
        self._test = ScoreTest(self.stage.design, residuals, 1.0 * seen)

    def __call__(self, columns: Floats) -> Evidence:
        return self._test(columns)

    def against(self, advice: Ints) -> Evidence:
        """The evidence that this fit's advice does better than other advice."""
        contrast = (self.stage.design_for(self.advice) - self.stage.design_for(advice)).mean(axis=1)
        variance = self.noise**2 * contrast @ self.regression.inverse[0] @ contrast
        statistic = float(contrast @ self.coefficients[0]) ** 2 / variance if variance > 0 else 0.0
        return Evidence(statistic, (self.stage.arms - 1) * self.stage.tailoring.shape[1])
