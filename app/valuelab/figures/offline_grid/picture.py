"""Where a log and an estimate go on the grid. A cell is a unit square, centred on its whole-number place."""

from __future__ import annotations

import numpy as np

from valuelab.kit import number
from valuelab.kit.model.frame import Series
from valuelab_sims import gridworld as grid
from valuelab_sims.arrays import Bools, Floats, Ints
from valuelab_sims.offline import Estimate, Evidence

LONGEST_BAR = 150


def payment(state: int) -> str:
    return f"{grid.PAYS[state]:+.0f}".replace("-", "−")


def squares(cells: Bools, half: float = 0.48) -> Series:
    x, y = grid.PLACES[cells].T
    return {"left": x - half, "right": x + half, "bottom": y - half, "top": y + half}


def pointers(shown: Bools, sizes: Floats, reach: float) -> Series:
    """A triangle for each shown (state, action), `reach` from the middle of its cell and pointing outwards."""
    states, actions = np.nonzero(shown)
    x, y = (grid.PLACES[states] + reach * grid.MOVES[actions]).T
    return {"x": x, "y": y, "size": sizes[shown], "angle": actions * np.pi / 2}


def image(values: Floats, shown: Bools) -> Floats:
    return np.where(shown, values, 0).reshape(grid.HEIGHT, grid.WIDTH)


def coverage(counts: Ints) -> Series:
    """Sizes grow with the logarithm of the count, as far as 200."""
    return pointers(counts > 0, 4.5 + 1.7 * np.log(counts.clip(1, 200)), 0.25)


def learned(log: Evidence, estimate: Estimate, route: list[int]) -> dict[str, Series]:
    """The values, the policy and its route, in the states that the log visits."""
    taken, sizes = log.visited[:, None] & (estimate.policy > 0.1), 8.5 * np.sqrt(estimate.policy)
    x, y = grid.PLACES[log.visited].T
    return {
        "values": {"x": x, "y": y, "text": [number(v, 0).text for v in estimate.values[log.visited]]},
        "logged": pointers(taken & log.seen, sizes, 0.37),
        "unlogged": pointers(taken & ~log.seen, 1.3 * sizes, 0.37),
        "route": {"x": grid.PLACES[route, 0], "y": grid.PLACES[route, 1]},
    }


def bars(values: Floats, offset: float) -> Series:
    """One bar a row, `offset` down from the row's middle, and its number at the side."""
    y = np.arange(len(values)) + offset
    return {
        "left": np.zeros(len(values)),
        "right": np.minimum(values, LONGEST_BAR),
        "bottom": y + 0.13,
        "top": y - 0.13,
        "x": np.full(len(values), LONGEST_BAR),
        "y": y,
        "text": [number(value, 0).text for value in values],
    }
