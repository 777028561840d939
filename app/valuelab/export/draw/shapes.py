"""Path data for lines, polygons and markers, cut to a box so that a diverging curve leaves no vast shape."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from valuelab.export.draw.pen import short
from valuelab.kit.scene.labels import Box

if TYPE_CHECKING:
    from valuelab_sims.arrays import Floats

_ROOT3 = math.sqrt(3)
_TRIANGLE = [(-1.0, _ROOT3 / 3), (1.0, _ROOT3 / 3), (0.0, -2 * _ROOT3 / 3)]
EQUILATERAL = [(0.0, -1.0), (_ROOT3 / 2, 0.5), (-_ROOT3 / 2, 0.5)]
# Outlines of radius 1, in Bokeh's proportions. One of two points is a stroke.
MARKERS: dict[str, list[list[tuple[float, float]]]] = {
    "circle": [],
    "square": [[(-1, -1), (1, -1), (1, 1), (-1, 1)]],
    "diamond": [[(0, 1), (2 / 3, 0), (0, -1), (-2 / 3, 0)]],
    "triangle": [_TRIANGLE],
    "inverted_triangle": [[(x, -y) for x, y in _TRIANGLE]],
    "dash": [[(-1, 0), (1, 0)]],
    "cross": [[(-1, 0), (1, 0)], [(0, -1), (0, 1)]],
    "x": [[(-0.7, -0.7), (0.7, 0.7)], [(-0.7, 0.7), (0.7, -0.7)]],
}


def _through(points: Floats) -> str:
    return "M" + " ".join(f"{short(x)},{short(y)}" for x, y in points.tolist())


def sector(x: float, y: float, radius: float, start: float, end: float) -> str:
    """The part of a disc from one angle anticlockwise to another."""
    first, last = (
        f"{short(x + radius * math.cos(a))},{short(y - radius * math.sin(a))}" for a in (start, end)
    )
    return f"M{short(x)},{short(y)}L{first}A{short(radius)} {short(radius)} 0 {int(end - start > math.pi)} 0 {last}Z"


def outline(corners: list[tuple[float, float]], x: float, y: float, radius: float, angle: float) -> str:
    """A shape of radius 1, enlarged, turned anticlockwise and moved."""
    cos, sin = radius * math.cos(angle), radius * math.sin(angle)
    placed = [(x + a * cos + b * sin, y - a * sin + b * cos) for a, b in corners]
    return _through(np.array(placed)) + "Z" * (len(corners) > 2)


def line(x: Floats, y: Floats, box: Box) -> str:
    """The parts of a line that lie in the box. It breaks at any NaN."""
    points = np.column_stack([x, y])
    starts, moves = points[:-1], np.diff(points, axis=0)
    with np.errstate(all="ignore"):  # Liang and Barsky: how far along each segment it meets each side
        rates = np.where(moves == 0, 1e-30, moves)
        near, far = (np.array(box[:2]) - starts) / rates, (np.array(box[2:]) - starts) / rates
        enters = np.maximum(np.minimum(near, far).max(axis=1), 0)
        leaves = np.minimum(np.maximum(near, far).min(axis=1), 1)
    kept = np.flatnonzero(enters <= leaves)
    breaks = (np.diff(kept) > 1) | (leaves[kept[:-1]] < 1)
    return "".join(
        _through(
            np.vstack(
                [
                    starts[run[0]] + enters[run[0]] * moves[run[0]],
                    starts[run] + leaves[run, None] * moves[run],
                ]
            )
        )
        for run in np.split(kept, np.flatnonzero(breaks) + 1)
        if len(run)
    )


def _cut(corners: Floats, axis: int, edge: float, side: int) -> Floats:
    """Sutherland and Hodgman: the part of a polygon on one side of an edge."""
    depth = side * (corners[:, axis] - edge)
    following, next_depth = np.roll(corners, -1, axis=0), np.roll(depth, -1)
    with np.errstate(all="ignore"):
        crossings = corners + (depth / (depth - next_depth))[:, None] * (following - corners)
    kept = np.column_stack([depth >= 0, (depth >= 0) != (next_depth >= 0)])
    return np.stack([corners, crossings], axis=1)[kept]


def stretches(*columns: Floats) -> list[Floats]:
    """The runs of rows that hold no NaN."""
    rows = np.column_stack(columns)
    whole = np.flatnonzero(np.isfinite(rows).all(axis=1))
    return [rows[run] for run in np.split(whole, np.flatnonzero(np.diff(whole) > 1) + 1) if len(run)]


def polygon(corners: Floats, box: Box) -> str:
    for axis, edge, side in ((0, box.left, 1), (1, box.top, 1), (0, box.right, -1), (1, box.bottom, -1)):
        corners = _cut(corners, axis, edge, side)
    return _through(corners) + "Z" if len(corners) > 2 else ""
