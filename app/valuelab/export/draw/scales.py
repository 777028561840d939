"""From an axis's values to places in the picture."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from valuelab.kit import Frame
from valuelab.kit.scene.axes import Axis

if TYPE_CHECKING:
    from valuelab_sims.arrays import Floats

FAR = 1e9  # in lengths of the axis: as good as infinite, and safe to do arithmetic on


class Scale:
    def __init__(self, axis: Axis, frame: Frame) -> None:
        self.axis, self.ends = axis, axis.ends(frame)
        self.ticks = axis.ticks_between(*self.ends)
        self.pixels = (0.0, 1.0)

    @property
    def span(self) -> float:
        return abs(self.ends[1] - self.ends[0])

    @property
    def unit(self) -> float:
        """The length of 1 on a plain axis."""
        return abs(self.pixels[1] - self.pixels[0]) / self.span

    def __call__(self, values: Any) -> Floats:
        """NaN for a value that the axis has no place for."""
        first, last = self.pixels
        with np.errstate(all="ignore"):
            start, end = self.axis.straightened(self.ends)
            shares = (self.axis.straightened(np.atleast_1d(values)) - start) / (end - start)
        return first + (last - first) * np.clip(shares, -FAR, FAR)
