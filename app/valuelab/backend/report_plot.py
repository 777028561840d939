"""Where the marks of a report's plot go, as percentages of its box, so that the page can scale it freely."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from valuelab_sims.arrays import Floats


class Plot(NamedTuple):
    lines: list[str]  # SVG points
    bands: list[str]
    marks: list[tuple[str, float]]  # level lines, by name
    x_ticks: list[tuple[str, float]]
    y_ticks: list[tuple[str, float]]


def plot(curves: Sequence[tuple[Floats, Floats, Floats, Floats]], marks: Mapping[str, float]) -> Plot:
    """Each curve is its steps, its values, and the low and high edges of its band."""
    values = np.concatenate([list(marks.values()), *(part for _, *parts in curves for part in parts)])
    values = values[np.isfinite(values)] if np.isfinite(values).any() else np.zeros(1)
    margin = 0.06 * (np.ptp(values) or 1.0)
    low, high, last = values.min() - margin, values.max() + margin, max(steps[-1] for steps, *_ in curves)

    def down(y: float) -> float:
        return round(100 * float(high - y) / float(high - low), 2)

    def points(steps: Floats, ys: Floats) -> str:
        return " ".join(
            f"{100 * (x / last):.2f},{down(y)}" for x, y in zip(steps, ys, strict=True) if np.isfinite(y)
        )

    return Plot(
        [points(steps, y) for steps, y, _, _ in curves],
        [f"{points(steps, lower)} {points(steps[::-1], upper[::-1])}" for steps, _, lower, upper in curves],
        [(name, down(y)) for name, y in marks.items() if math.isfinite(y)],
        [(f"{x:,.10g}", round(100 * x / last, 2)) for x in _ticks(0, last, 4)],
        [(f"{y:,.10g}".replace("-", "−"), down(y)) for y in _ticks(low, high, 7)],
    )


def _ticks(low: float, high: float, most: int) -> list[float]:
    unit = 10.0 ** math.floor(math.log10((high - low) / most))
    gap = next(unit * factor for factor in (1, 2, 5, 10) if (high - low) / (unit * factor) <= most)
    return [gap * count for count in range(math.ceil(low / gap), math.floor(high / gap) + 1)]
