"""A plot of nodes and the edges between them, such as the states of a small MDP."""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from valuelab.kit.model.base import named
from valuelab.kit.plot import Plot, paint, stroke
from valuelab.kit.scene import marks
from valuelab.kit.scene.axes import Axis
from valuelab.kit.scene.marks import Column, Mark, Paint, Shades, Shading, Stroke
from valuelab.kit.scene.tones import Tone

if TYPE_CHECKING:
    from valuelab.kit.view import View

# In radii of a node: an arrowhead's radius, how far a loop's control points reach, and a label's distance.
HEAD, LOOP, ASIDE = 0.24, 3.6, 0.55
BEND = 0.4  # radians, by which the two edges of a pair part


def _curve(start: complex, end: complex, radius: float, bend: float) -> list[complex]:
    """A Bézier curve's four points, from one node's rim to where the arrowhead sits at the other's."""
    if start == end:
        leaving, arriving, reach = cmath.rect(1, 2.15), cmath.rect(1, math.pi - 2.15), LOOP * radius
    else:
        heading = cmath.phase(end - start)
        leaving, arriving = cmath.rect(1, heading + bend), -cmath.rect(1, heading - bend)
        reach = (abs(end - start) + radius) / 3
    tip = (1 + 1.15 * HEAD) * radius
    return [start + radius * leaving, start + reach * leaving, end + reach * arriving, end + tip * arriving]


def _beside(curve: list[complex], distance: float) -> complex:
    """The point this far to the left of a curve's middle."""
    a, b, c, d = curve
    return (a + 3 * b + 3 * c + d) / 8 + 1j * cmath.rect(distance, cmath.phase(d - a))


class GraphPlot(Plot):
    """The view places the nodes and edges once. A series picks some by number, in a column `node` or `edge`."""

    def __init__(
        self,
        view: View,
        heading: str,
        nodes: Mapping[str, tuple[float, float]],
        edges: Sequence[tuple[str, str]],
        radius: float,
        share: float,
        when: str | None,
    ) -> None:
        if not nodes:
            raise ValueError("A graph needs at least one node.")
        places = {name: complex(*place) for name, place in nodes.items()}
        self._radius, self._places = radius, list(places.values())
        self._curves = [
            _curve(named(places, a, "node"), named(places, b, "node"), radius, BEND * ((b, a) in edges))
            for a, b in edges
        ]
        self._names = {"node": list(nodes), "edge": [f"{a} → {b}" for a, b in edges]}
        points = [*self._places, *(_beside(curve, 0) for curve in self._curves)]
        xs, ys = [point.real for point in points], [point.imag for point in points]
        x = Axis("", min(xs) - 1.3 * radius, max(xs) + 1.3 * radius, ticks=())
        y = Axis("", min(ys) - 2.2 * radius, max(ys) + 2.2 * radius, ticks=(), grid=False)
        super().__init__(view, heading, x, y, share, when, aspect=1)

    def _look_up(self, part: str, values: Iterable[float]) -> Column:
        found = tuple(values)
        return Column(part, tuple(range(-1, len(found))), (found[0], *found))  # a map needs two values

    def _at(
        self, kind: type[Mark], series: str | None, part: str, *paths: Sequence[complex], **more: Any
    ) -> None:
        """A mark whose points are looked up by each row's node or edge. With no series, all of them."""
        names = self._names[part]
        if not names:
            raise ValueError("This graph has no edges.")
        more.setdefault("guide", series is None)
        self.add(
            kind(
                data=series or {part: tuple(range(len(names))), "text": tuple(names)},
                across=tuple(self._look_up(part, (point.real for point in path)) for path in paths),
                up=tuple(self._look_up(part, (point.imag for point in path)) for path in paths),
                x_axis=Axis.columns(part.title(), names),
                **more,
            )
        )

    def nodes(self, series: str | None = None, look: Tone | Shades = "muted", *, width: float = 1.25) -> None:
        """Ring nodes in a tone, or shade them by the column `value`."""
        if isinstance(look, Shades):
            style = {"fill": Shading(Column("value"), look), "stroke": Stroke("muted", width=width)}
        else:
            style = {"fill": Paint(None if series else "panel"), "stroke": stroke(look, width)}
        self._at(marks.Discs, series, "node", self._places, radius=self._radius, **style)

    def node_labels(self, series: str | None = None, tone: Tone = "ink", *, below: bool = False) -> None:
        """Write the column `text`, or with no series their names, in the nodes or below them."""
        places = [place - 1.15j * self._radius * below for place in self._places]
        anchor = "top_center" if below else "center"
        self._at(marks.Labels, series, "node", places, fill=paint(tone), anchor=anchor, guide=True)

    def edges(self, series: str | None = None, tone: Tone = "muted", *, width: float = 1.25) -> None:
        """Arrows from rim to rim. Two that join the same nodes bend apart, and one to its own node loops above it."""
        self._at(marks.Curves, series, "edge", *zip(*self._curves, strict=True), stroke=stroke(tone, width))
        angles = self._look_up("edge", (cmath.phase(d - c) - math.pi / 2 for _, _, c, d in self._curves))
        head = {"radius": HEAD * self._radius, "angle": angles, "fill": paint(tone), "guide": True}
        self._at(marks.Triangles, series, "edge", [curve[-1] for curve in self._curves], **head)

    def edge_labels(self, series: str, tone: Tone = "ink") -> None:
        """Write the column `text` beside edges."""
        places = [_beside(curve, ASIDE * self._radius) for curve in self._curves]
        self._at(
            marks.Labels, series, "edge", places, fill=paint(tone), anchor="center", size=0.7, guide=True
        )
