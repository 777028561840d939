"""The marks that a plot can hold. Sizes are pixels beside 16 px type; radii are in the axes' units."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

import numpy as np

from valuelab.kit import Frame
from valuelab.kit.scene.axes import Axis
from valuelab.kit.scene.ticks import Tick, round_ticks
from valuelab.kit.scene.tones import Tone

if TYPE_CHECKING:
    from valuelab_sims.arrays import Floats

STEPS = 51  # how many shades a scale has: odd, so that an even diverging scale has a clear one


@dataclass(frozen=True)
class Column:
    """A column of a mark's series. Given `values`, each is drawn as the matching one of `places`.

    Between them the map is a straight line, and beyond them it is flat.
    """

    name: str
    values: tuple[float, ...] = ()
    places: tuple[float, ...] = ()

    def mapped(self, column: Any) -> Floats:
        real = np.asarray(column, dtype=float)
        return np.interp(real, self.values, self.places) if self.values else real


@dataclass(frozen=True)
class Shades:
    """A colour scale: clear at `low`, and `tone` at `high`.

    With a `negative` tone it diverges instead: clear at 0, and equally strong at equal distances from it.
    """

    label: str
    low: float
    high: float
    tone: Tone
    negative: Tone | None = None
    opacity: float = 1  # of the strongest shade; about 0.5 leaves numbers on top of it legible

    def __post_init__(self) -> None:
        if self.low == self.high or (self.negative and not self.low < 0 < self.high):
            needs = "low below 0 and high above it" if self.negative else "two different ends"
            raise ValueError(f"The colour scale {self.label!r} needs {needs}.")

    @property
    def ticks(self) -> list[Tick]:
        return round_ticks(min(self.low, self.high), max(self.low, self.high), 4)

    @cached_property
    def palette(self) -> list[tuple[Tone, float]]:
        """The tone and opacity of each of some equal steps, from low to high."""
        if not self.negative:
            return [(self.tone, self.opacity * step / (STEPS - 1)) for step in range(STEPS)]
        values = np.linspace(self.low, self.high, STEPS) / max(-self.low, self.high)
        return [(self.negative if v < 0 else self.tone, self.opacity * abs(v)) for v in values.tolist()]

    def steps(self, values: Any) -> Any:
        """Each value's place in the palette, or −1 for NaN. A value beyond the scale takes the nearer end."""
        share = (np.asarray(values, dtype=float) - self.low) / (self.high - self.low)
        return np.where(np.isnan(share), -1, np.clip(np.floor(share * STEPS), 0, STEPS - 1)).astype(int)


Number: TypeAlias = float | Column


@dataclass(frozen=True)
class Paint:
    colour: str | None = None  # a tone, or else a CSS colour or the name of a column of them
    opacity: Number = 1


@dataclass(frozen=True)
class Stroke(Paint):
    width: Number = 1
    dash: tuple[float, ...] = ()
    cap: str = "butt"
    join: str = "bevel"


@dataclass(frozen=True)
class Shading:
    """A fill that shows a column's values."""

    column: Column
    shades: Shades


@dataclass(frozen=True, kw_only=True)
class Mark:
    LEVEL: ClassVar[int] = 1  # marks are drawn by level, and then in the order that they were added
    FILLED: ClassVar[bool] = True

    data: str | Mapping[str, tuple[Any, ...]]  # a series' name, or the columns themselves
    across: tuple[Column, ...] = ()
    up: tuple[Column, ...] = ()
    stroke: Stroke = Stroke()
    fill: Paint | Shading = Paint()
    under: bool = False  # beneath every mark that isn't
    guide: bool = False  # it helps the eye, and holds no data: tables and read-outs leave it out
    x_axis: Axis | None = None  # what its columns measure, if the plot's own axes don't say
    y_axis: Axis | None = None
    extras: Mapping[str, Any] = field(default_factory=dict, compare=False)  # for Bokeh's glyph alone

    @property
    def level(self) -> int:
        return 0 if self.under else self.LEVEL

    @property
    def series(self) -> str | None:
        return self.data if isinstance(self.data, str) else None

    @property
    def shades(self) -> Shades | None:
        return self.fill.shades if isinstance(self.fill, Shading) else None

    @property
    def reads(self) -> list[str]:
        """The names of the columns that it needs."""
        parts = [getattr(part, each.name) for part in (self, self.stroke, self.fill) for each in fields(part)]
        columns = (*self.across, *self.up, *(part for part in parts if isinstance(part, Column)))
        return list(dict.fromkeys(column.name for column in columns))

    def columns(self, frame: Frame) -> Mapping[str, Any]:
        """Its own columns, or those of its series in a frame. There are none if the frame leaves that out."""
        if isinstance(self.data, str):
            return frame.columns(self.data) if self.data in frame.series else {}
        return {key: [np.nan if v is None else v for v in column] for key, column in self.data.items()}


@dataclass(frozen=True, kw_only=True)
class Line(Mark):
    """Through each x and y, broken at any NaN."""

    FILLED = False


@dataclass(frozen=True, kw_only=True)
class Area(Mark):
    """The polygon with a corner at each x and y."""


@dataclass(frozen=True, kw_only=True)
class Band(Mark):
    """Between a low and a high y, at each x."""


@dataclass(frozen=True, kw_only=True)
class Segments(Mark):
    """From the first x and y to the second."""

    FILLED = False


@dataclass(frozen=True, kw_only=True)
class Arrows(Mark):
    """Segments with a head at the second point."""

    LEVEL, FILLED = 2, False
    head: float = 8


@dataclass(frozen=True, kw_only=True)
class Curves(Mark):
    """Cubic Bézier curves through four x's and y's: the start, two control points and the end."""

    FILLED = False


@dataclass(frozen=True, kw_only=True)
class Bars(Mark):
    """Rectangles between two x's and two y's."""


@dataclass(frozen=True, kw_only=True)
class Dots(Mark):
    size: Number = 8
    marker: str = "circle"
    angle: Number = 0  # radians, anticlockwise


@dataclass(frozen=True, kw_only=True)
class Discs(Mark):
    """Circles, or the sector of each between two angles. Like `Triangles`, they need a plot with an aspect of 1."""

    radius: float
    sector: tuple[float, float] | None = None


@dataclass(frozen=True, kw_only=True)
class Triangles(Mark):
    """Equilateral, and pointing up at an angle of 0."""

    radius: Number
    angle: Number = 0
    measures: str = "Size"  # what a column of radii stands for


@dataclass(frozen=True, kw_only=True)
class Labels(Mark):
    LEVEL = 3
    text: Column = Column("text")
    anchor: str = "center_left"
    dx: Number = 0
    dy: Number = 0
    angle: Number = 0
    size: float = 0.8  # rem
    style: str = "normal"  # or bold, italic, bold italic
    backing: Paint = Paint()


@dataclass(frozen=True, kw_only=True)
class Rule(Mark):
    """Right across the plot, at one x or one y."""

    x: float | None
    y: float | None


@dataclass(frozen=True, kw_only=True)
class Image(Mark):
    """One of a frame's images, stretched over (x, y, width, height)."""

    image: str
    box: tuple[float, float, float, float]
