"""Rao's score test: would a fitted regression gain from more columns? It needs no refit."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from valuelab_sims.arrays import Floats


class Evidence(NamedTuple):
    statistic: float  # χ²
    freedom: int

    @property
    def p(self) -> float:
        """The chance of so large a statistic if the columns add nothing, by Wilson and Hilferty's cube root."""
        if self.freedom < 2:
            return math.erfc(math.sqrt(self.statistic / 2))
        spread = 2 / (9 * self.freedom)
        z = ((self.statistic / self.freedom) ** (1 / 3) - 1 + spread) / math.sqrt(spread)
        return math.erfc(z / math.sqrt(2)) / 2


class ScoreTest:
    """For a fit to `inputs` (d, n) that left `residuals` (n,) with these `variances` (n,).

    Those of a logistic fit are y − p and p(1 − p). A patient with 0 for both is left out.
    """

    def __init__(self, inputs: Floats, residuals: Floats, variances: Floats) -> None:
        self.inputs, self.variances = inputs, variances
        self.inverse = np.linalg.pinv((inputs * variances) @ inputs.T, 1e-10, hermitian=True)
        self.residuals = residuals - variances * ((self.inverse @ (inputs @ residuals)) @ inputs)

    def __call__(self, columns: Floats) -> Evidence:
        """The evidence for columns (c, n). Whatever part of them the inputs already hold doesn't count."""
        weighted = columns * self.variances
        whole, shared = weighted @ columns.T, weighted @ self.inputs.T
        sizes, directions = np.linalg.eigh(whole - shared @ self.inverse @ shared.T)
        new = sizes > max(1e-7 * whole.trace(), 1e-4)
        scores = (columns @ self.residuals) @ directions[:, new]
        return Evidence(float((scores**2 / sizes[new]).sum()), int(new.sum()))
