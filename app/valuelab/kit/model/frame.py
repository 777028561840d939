"""A Frame: everything that a figure shows for one state, as plain data."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

if TYPE_CHECKING:
    from valuelab_sims.arrays import Floats

Column: TypeAlias = "np.ndarray[Any, Any] | Sequence[float] | Sequence[str]"
Series: TypeAlias = "Mapping[str, Column]"


class Readout(NamedTuple):
    """A result, as a script reads it and as a person does. The value is None when there is no finite one."""

    value: float | str | None
    text: str


@dataclass(frozen=True)
class Frame:
    """The view says which mark, axis or slot each of these names feeds."""

    summary: str  # a sentence or two on what the picture shows; screen readers announce it
    series: Mapping[str, Series] = field(default_factory=dict)  # one that is left out is drawn empty
    images: Mapping[str, Floats] = field(default_factory=dict)  # (rows, columns), bottom row first
    extents: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    flags: Mapping[str, bool] = field(default_factory=dict)
    readouts: Mapping[str, Readout] = field(default_factory=dict)
    progress: float = 1.0  # below 1 in the frames that a long run yields on its way

    def __post_init__(self) -> None:
        for name, columns in self.series.items():
            lengths = {key: len(column) for key, column in columns.items()}
            if len(set(lengths.values())) > 1:
                raise ValueError(f"The columns of series {name!r} differ in length: {lengths}.")

    def columns(self, name: str) -> dict[str, Floats | list[str]]:
        """A series as it is drawn: lists of strings, and float arrays with a gap wherever one overflowed."""
        drawn: dict[str, Floats | list[str]] = {}
        for key, column in self.series[name].items():
            array = np.asarray(column)
            drawn[key] = (
                array.tolist() if array.dtype.kind == "U" else np.where(np.isinf(array), np.nan, array)
            )
        return drawn


_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def number(value: float | np.number[Any] | Floats, digits: int = 2, *, tiny: bool = False) -> Readout:
    """A readout with a fixed count of decimals, so that it holds still as it changes.

    Millions are written as powers of ten. With `tiny`, so are values that would round to nothing.
    """
    exact = float(value)
    if not math.isfinite(exact):
        return Readout(None, "too large")
    if abs(exact) >= 1e6 or (tiny and 0 < abs(exact) < 10**-digits):
        mantissa, exponent = f"{exact:.1e}".split("e")
        shown = f"{mantissa}×10{str(int(exponent)).translate(_SUPERSCRIPTS)}"
    else:
        shown = f"{exact:z,.{digits}f}"
    return Readout(value if isinstance(value, int) else exact, shown.replace("-", "−"))


def text(words: str) -> Readout:
    """A readout that is a word or phrase."""
    return Readout(words, words)


def label(x: Any, y: Any, words: str) -> Series:
    """A series of one piece of text at one point."""
    return {"x": [x], "y": [y], "text": [words]}


def spread(heights: Column, gap: float, low: float, high: float) -> Floats:
    """Move labels' heights apart until they are `gap` from each other, keeping them between low and high."""
    wanted = np.clip(np.asarray(heights, dtype=float), low, high)
    order, steps = wanted.argsort(kind="stable"), gap * np.arange(len(wanted))
    bases = wanted[order] - steps  # the labels are far enough apart exactly when these never fall
    middle = (np.maximum.accumulate(bases) + np.minimum.accumulate(bases[::-1])[::-1]) / 2
    wanted[order] = np.clip(middle, low, high - steps[-1]) + steps
    return wanted
