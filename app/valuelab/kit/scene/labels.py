"""Keeping a plot's labels whole and apart. static/features/page does the same on a canvas."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from valuelab.kit import spread


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def grown(self, by: float) -> Box:
        return Box(self.left - by, self.top - by, self.right + by, self.bottom + by)

    def moved(self, dx: float, dy: float) -> Box:
        return Box(self.left + dx, self.top + dy, self.right + dx, self.bottom + dy)

    def meets(self, other: Box) -> bool:
        across = min(self.right, other.right) > max(self.left, other.left)
        return across and min(self.bottom, other.bottom) > max(self.top, other.top) + 1e-6


def arrange(wanted: Sequence[Box], room: Box) -> list[Box]:
    """Bring boxes within the room, and move those that overlap apart, up and down."""
    inside = [
        box.moved(
            max(room.left - box.left, 0) or min(room.right - box.right, 0),
            max(room.top - box.top, 0) or min(room.bottom - box.bottom, 0),
        )
        for box in wanted
    ]
    boxes, stacks = list(inside), [{index} for index in range(len(inside))]
    while pair := next(
        (
            (i, j)
            for j in range(len(boxes))
            for i in range(j)
            if j not in stacks[i] and boxes[i].meets(boxes[j])
        ),
        None,
    ):
        stack = stacks[pair[0]] | stacks[pair[1]]
        members = sorted(stack, key=lambda index: wanted[index].top + wanted[index].bottom)
        middles = np.array([inside[index].top + inside[index].bottom for index in members]) / 2
        gap = max(inside[index].height for index in members)
        moves = spread(middles, gap, room.top + gap / 2, room.bottom - gap / 2) - middles
        for index, dy in zip(members, moves.tolist(), strict=True):
            boxes[index], stacks[index] = inside[index].moved(0, dy), stack
    return boxes
