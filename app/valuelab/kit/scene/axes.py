"""An axis, which owns the transform from real values to where they are drawn."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from valuelab.kit import Frame
from valuelab.kit.scene.ticks import Tick, power_ticks, round_ticks

if TYPE_CHECKING:
    from valuelab_sims.arrays import Floats


def _pairs(given: Iterable[Any]) -> tuple[Tick, ...]:
    return tuple((float(value), str(words)) for value, words in given)


@dataclass(frozen=True)
class Axis:
    """An axis holds still from `start` to `end`, unless it names an `extent` that frames supply."""

    label: str
    start: float
    end: float
    log: bool = False
    ticks: Sequence[float] | Mapping[float, str] | Sequence[Tick] | None = None  # () hides the axis
    extent: str | None = None
    whole: bool = False  # tick whole numbers only
    grid: bool = True  # a y axis rules a line at each tick
    count: int = 5  # about how many ticks to choose
    compress: tuple[float, float] | None = None  # (centre, unit): to scale that near, logarithmic further out
    categories: Mapping[float, str] | Sequence[Tick] | str | None = (
        None  # or a series, whose `text` names them
    )
    titled: bool = True  # draw the label, which otherwise only names the values

    def __post_init__(self) -> None:
        """Ticks and categories are held as (value, words) pairs, however they were given."""
        if self.log + bool(self.compress) + bool(self.categories) > 1:
            raise ValueError(f"The axis {self.label!r} can be only one of log, compressed and categories.")
        if self.compress and not self.compress[1] > 0:
            raise ValueError(f"The axis {self.label!r} is compressed by a unit that isn't above 0.")
        if self.compress and self.extent and self.ticks is None:
            raise ValueError(f"The axis {self.label!r} is compressed and takes an extent, so it needs ticks.")
        held: dict[str, Any] = {"start": float(self.start), "end": float(self.end)}
        if self.ticks is not None:
            ticks: Iterable[Any] = self.ticks.items() if isinstance(self.ticks, Mapping) else self.ticks
            pairs = _pairs(each if isinstance(each, tuple) else (each, f"{each:,g}") for each in ticks)
            held["ticks"] = tuple((value, words.replace("-", "−")) for value, words in pairs)
        if self.categories and not isinstance(self.categories, str):
            held["categories"] = _pairs(dict(self.categories).items())
        for name, value in held.items():
            object.__setattr__(self, name, value)

    @classmethod
    def columns(cls, label: str, names: Iterable[str], **more: Any) -> Axis:
        """An x axis of categories, at 0, 1, 2 and so on."""
        places: dict[float, str] = dict(enumerate(names))
        return replace(cls(label, -0.6, len(places) - 0.4, categories=places), **more)

    @classmethod
    def rows(cls, label: str, names: Iterable[str], **more: Any) -> Axis:
        """A y axis of categories, at 0, 1, 2 and so on from the top."""
        places: dict[float, str] = dict(enumerate(names))
        return replace(
            cls(label, len(places) - 0.5, -0.5, categories=places, grid=False, titled=False), **more
        )

    @property
    def visible(self) -> bool:
        return self.ticks != () and not isinstance(self.categories, str)

    @property
    def title(self) -> str:
        return self.label if self.titled and self.visible else ""

    def ends(self, frame: Frame) -> tuple[float, float]:
        start, end = frame.extents[self.extent] if self.extent else (self.start, self.end)
        return float(start), float(end)

    def compressed(self, values: Any) -> Floats:
        """Values after the axis's compression, if it has one. static/features/page/axes.ts does the same."""
        real = np.asarray(values, dtype=float)
        return np.arcsinh((real - self.compress[0]) / self.compress[1]) if self.compress else real

    def expanded(self, places: Any) -> Floats:
        """The values that are compressed to these."""
        at = np.asarray(places, dtype=float)
        return self.compress[0] + self.compress[1] * np.sinh(at) if self.compress else at

    def straightened(self, values: Any) -> Floats:
        """Values as evenly spaced as they are drawn; NaN for one that the axis has no place for."""
        real = self.compressed(values)
        return np.log(np.where(real > 0, real, np.nan)) if self.log else real

    def names(self, values: Any, frame: Frame) -> list[str]:
        """The category that each value is nearest to, or nothing for a gap."""
        if isinstance(self.categories, str):
            named: dict[Any, Any] = dict(enumerate(frame.series[self.categories]["text"]))
        else:
            named = dict(self.categories or ())
        places = np.array(list(named))
        return ["" if np.isnan(at) else str(named[places[np.abs(places - at).argmin()]]) for at in values]

    def ticks_between(self, start: float, end: float) -> list[Tick]:
        low, high = sorted((start, end))
        slack = 1e-9 * (low if self.log else high - low)
        return [tick for tick in self.all_ticks(low, high) if low - slack <= tick[0] <= high + slack]

    def all_ticks(self, start: float, end: float) -> list[Tick]:
        """The ticks that were given, wherever they lie, or else those chosen for these ends."""
        low, high = sorted((start, end))
        given: Any = self.categories if self.ticks is None else self.ticks
        if given is not None:
            return [] if isinstance(given, str) else list(given)
        if self.log and low <= 0:
            return []
        if self.log and high >= 100 * low:
            return power_ticks(low, high, self.count)
        if self.compress and max(-low, high) >= 20 * self.compress[1]:
            powers = power_ticks(2 * self.compress[1], max(-low, high), self.count // 2)
            return [*((-value, f"−{words}") for value, words in reversed(powers)), (0.0, "0"), *powers]
        return round_ticks(low, high, self.count, self.whole)
