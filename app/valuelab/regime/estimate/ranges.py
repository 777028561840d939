"""A linear rule on one numeric column, as ranges of it, with an interval for each cut-off."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from valuelab.regime.estimate.coefficients import FEWEST_DRAWS
from valuelab.regime.estimate.design import Decision
from valuelab.regime.estimate.result import Cutoff
from valuelab.regime.estimate.terms import columns_in
from valuelab_sims.arrays import Bools, Floats, Ints
from valuelab_sims.regimes.bootstrap import student
from valuelab_sims.regimes.fit import Fit

POINTS = 200  # along the column: this many evenly spaced, and as many at its quantiles


@dataclass(frozen=True)
class Ranges:
    """For one group of patients. `arms` has one more entry than `cutoffs`."""

    arms: list[str]
    cutoffs: list[Cutoff]
    ends: tuple[float, float]  # the least and greatest values seen


def ranges(
    decision: Decision, fit: Fit, draws: Floats, units: Ints, column: str, rows: Bools, history: str
) -> Ranges:
    """For the patients in `rows`, who differ in no other tailoring column. `draws` are resampled coefficients."""
    variables, block = decision.plan.variables, decision.tailoring
    seen, one = variables[column].values[rows], int(rows.argmax())
    x = np.unique([np.linspace(seen.min(), seen.max(), POINTS), np.quantile(seen, np.linspace(0, 1, POINTS))])
    along = {
        name: replace(
            variables[name], values=x if name == column else np.full(len(x), variables[name].values[one])
        )
        for name in columns_in(block.terms)
    }
    scaled, start = block.columns_for(along, len(x)), len(decision.main.names)
    raw = scaled * block.scales + block.centres

    def effects(coefficients: Floats) -> Floats:
        """(..., arms, q), with the first arm's 0."""
        padded = np.concatenate(
            [np.zeros_like(coefficients[..., : raw.shape[1]]), coefficients[..., start:]], -1
        )
        return padded.reshape(*padded.shape[:-1], len(decision.arms), raw.shape[1])

    q, offered = effects(fit.coefficients[0]) @ scaled.T, np.isfinite(fit.q[:, 0, rows].max(axis=1))
    best, cutoffs = np.where(offered[:, None], q, -np.inf).argmax(axis=0), []
    for i in np.flatnonzero(np.diff(best)).tolist():
        below, above = best[i : i + 2]
        lead, drawn = q[above] - q[below], effects(draws)[:, above] - effects(draws)[:, below]
        drawn, interval = drawn[~np.isnan(drawn).any(axis=1)], None
        count = min(len(np.unique(units[decision.used & (decision.stage.arm == a)])) for a in (below, above))
        if len(drawn) >= FEWEST_DRAWS and (freedom := count - raw.shape[1]) > 1:
            margin = student(freedom) * np.sqrt(count / freedom) * (drawn @ raw.T).std(axis=0)
            interval = _interval(x, lead, margin, i)
        cutoffs.append(
            Cutoff(column, history, _root(x, lead, i), decision.arms[below], decision.arms[above], interval)
        )
    return Ranges([decision.arms[best[0]], *(each.above for each in cutoffs)], cutoffs, (x[0], x[-1]))


def _root(x: Floats, y: Floats, i: int) -> float:
    """Where y crosses 0 between points i and i + 1."""
    return float(x[i] + (x[i + 1] - x[i]) * y[i] / (y[i] - y[i + 1]))


def _interval(x: Floats, lead: Floats, margin: Floats, i: int) -> tuple[float | None, float | None]:
    """The stretch about a cut-off over which neither arm's lead is significant (Fieller 1954)."""
    low, high = (
        np.flatnonzero((lead + margin)[: i + 1] < 0),
        i + 1 + np.flatnonzero((lead - margin)[i + 1 :] > 0),
    )
    return (
        _root(x, lead + margin, int(low[-1])) if len(low) else None,
        _root(x, lead - margin, int(high[0]) - 1) if len(high) else None,
    )
