"""Main and tailoring terms for a guessed specification, once each column's stage is known."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from valuelab.regime.read.parse_column import FEW

MOST_MAIN, MOST_CARRIED, MOST_TAILORING = 12, 8, 4
ROWS_PER_TERM = 5
SAMPLE = 2000  # rows on which terms are tried


def known(column: NDArray[Any]) -> NDArray[np.bool_]:
    return ~np.isnan(column) if column.dtype.kind == "f" else column != ""


def levels(column: NDArray[Any]) -> NDArray[Any]:
    return np.unique(column[known(column)])


def varies(column: NDArray[Any]) -> bool:
    values = column[known(column)]
    return bool((values != values[:1]).any())


def guess_stages(
    columns: Mapping[str, NDArray[Any]], treatments: list[str], fresh: list[list[str]]
) -> list[dict[str, Any]]:
    """`columns` have a row for each patient, and `fresh` names those that become known at each stage.

    A stage's target is the next stage's fit, so its tailoring is visible to it only if later stages
    have the same products among their main terms. They are carried forward for that reason.
    """
    stages: list[dict[str, Any]] = []
    history: list[str] = []  # latest first
    carried: list[tuple[str, str]] = []
    for k, treatment in enumerate(treatments):
        rows = np.flatnonzero(known(columns[treatment]))
        design = _Design(columns, treatment, rows)
        main = design.take([(name,) for name in fresh[k] + history], MOST_MAIN)
        offered = [name for name in fresh[k] + treatments[:k][-1:] if (name,) in main]
        tailoring = design.take([(name, treatment) for name in offered], MOST_TAILORING)
        products = design.take(
            [pair for pair in carried if {(pair[0],), (pair[1],)} <= set(main)], MOST_CARRIED
        )
        stages.append(
            {
                "treatment": treatment,
                "main": [":".join(term) for term in main + products],
                "tailoring": [name for name, _ in tailoring],
            }
        )
        history = [treatment, *fresh[k], *history]
        carried = [(name, treatment) for name, _ in tailoring if ":" not in name + treatment] + carried
    return stages


class _Design:
    """A stage's design matrix on a sample of its rows, grown a term at a time."""

    def __init__(self, columns: Mapping[str, NDArray[Any]], treatment: str, rows: NDArray[np.intp]) -> None:
        self.columns, self.room = columns, max(len(rows) // ROWS_PER_TERM, 4)
        self.rows = np.random.default_rng(0).permutation(rows)[:SAMPLE]
        self.matrix = np.column_stack([np.ones(len(self.rows)), self._encoded(treatment)])

    def take(self, terms: list[Any], most: int) -> list[tuple[str, ...]]:
        """Take terms in order if they are mostly filled in, add something, and the rows can bear them."""
        taken: list[tuple[str, ...]] = []
        for term in terms:
            factors = [self.columns[name][self.rows] for name in term]
            if len(taken) == most or not all(varies(each) and known(each).mean() >= 0.8 for each in factors):
                continue
            block = np.ones((len(self.rows), 1))
            for name in term:
                block = (block[:, :, None] * self._encoded(name)[:, None, :]).reshape(len(block), -1)
            wider = np.column_stack([self.matrix, block])
            if wider.shape[1] <= self.room and np.linalg.matrix_rank(wider, tol=1e-7) == wider.shape[1]:
                self.matrix = wider
                taken.append(term)
        return taken

    def _encoded(self, name: str) -> NDArray[np.float64]:
        """(rows, coefficients), scaled so that a column's units don't affect the rank."""
        column = self.columns[name][self.rows]
        if column.dtype.kind != "f" or not varies(column):
            return (column[:, None] == levels(column)[1 : FEW + 1]).astype(float)
        centred = np.nan_to_num(column - np.nanmean(column))
        return centred[:, None] / np.abs(centred).max()
