"""Trajectories: series with a column `t`, which a binding plays through with no call on the model."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from valuelab.kit import Frame


@dataclass(frozen=True)
class Playback:
    label: str  # of the button that starts it
    seconds: float  # for each unit of t
    trails: tuple[str, ...]  # series that show every row so far
    moments: tuple[str, ...]  # series that show only the rows of the latest t so far
    loop: bool  # it starts by itself and repeats, unless the reader prefers reduced motion

    def _played(self, frame: Frame) -> list[str]:
        return [name for name in (*self.trails, *self.moments) if name in frame.series]

    def check(self, frame: Frame) -> None:
        for name in self._played(frame):
            if "t" not in frame.series[name] or not np.isfinite(np.asarray(frame.series[name]["t"])).all():
                raise ValueError(f"Series {name!r} is played, so it needs a column t of finite times.")

    def span(self, frame: Frame) -> tuple[float, float]:
        """The first time and the last."""
        times = [float(t) for name in self._played(frame) for t in frame.series[name]["t"]]
        return min(times, default=0), max(times, default=0)

    def at(self, frame: Frame, now: float = math.inf) -> Frame:
        """The frame as it is drawn at one time, or else at the end. trajectory.ts does the same in the page."""
        series = dict(frame.series)
        for name in self._played(frame):
            times = np.asarray(series[name]["t"], dtype=float)
            rows = times <= now
            if name in self.moments:
                rows = times == times[rows].max(initial=-math.inf)
            series[name] = {key: np.asarray(column)[rows] for key, column in series[name].items()}
        return replace(frame, series=series)
