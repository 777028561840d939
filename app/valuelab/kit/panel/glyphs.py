"""A scene's marks as Bokeh's glyphs. Sources hold real values, and Bokeh's own transforms place them."""

from __future__ import annotations

from typing import Any

import numpy as np
from bokeh import models
from bokeh.core.property.vectorization import Field

from valuelab.kit.scene import marks
from valuelab.kit.scene.axes import Axis
from valuelab.kit.scene.marks import Column, Mark, Number, Shades, Shading
from valuelab.kit.scene.panes import PlotPane
from valuelab.kit.theme import FONT, TONES, Theme

# Each mark's glyph, with the properties that take its x's and its y's.
GLYPHS: dict[type[Mark], tuple[str, str, str]] = {
    marks.Line: ("line", "x", "y"),
    marks.Area: ("patch", "x", "y"),
    marks.Band: ("varea", "x", "y1 y2"),
    marks.Segments: ("segment", "x0 x1", "y0 y1"),
    marks.Arrows: ("arrow", "x_start x_end", "y_start y_end"),
    marks.Curves: ("bezier", "x0 cx0 cx1 x1", "y0 cy0 cy1 y1"),
    marks.Bars: ("quad", "left right", "bottom top"),
    marks.Dots: ("scatter", "x", "y"),
    marks.Discs: ("circle", "x", "y"),
    marks.Triangles: ("ngon", "x", "y"),
    marks.Labels: ("text", "x", "y"),
}
# Bokeh has no compressed scale, so it joins these points of one, which is true to a tenth of a pixel.
COMPRESSED = np.linspace(-15, 15, 201)


class Glyphs:
    def __init__(self, theme: Theme) -> None:
        self._tones: dict[str | None, str] = {tone: shades[theme] for tone, shades in TONES.items()}
        self._transforms: dict[Any, Any] = {}  # each is made once, and shared

    def mapper(self, shades: Shades) -> Any:
        if shades not in self._transforms:
            palette = [f"{self._tones[tone]}{round(255 * opacity):02x}" for tone, opacity in shades.palette]
            self._transforms[shades] = models.LinearColorMapper(
                palette=palette, low=shades.low, high=shades.high, nan_color="#00000000"
            )
        return self._transforms[shades]

    def _value(self, given: Number, axis: Axis | None = None) -> Any:
        if not isinstance(given, Column):
            return given
        values, places = given.values, given.places
        if axis and axis.compress:
            knots = np.linspace(values[0], values[-1], 201) if values else axis.expanded(COMPRESSED)
            values, places = tuple(knots.tolist()), tuple(axis.compressed(given.mapped(knots)).tolist())
        if not values:
            return given.name
        if (values, places) not in self._transforms:
            self._transforms[values, places] = models.LinearInterpolator(x=values, y=places, clip=False)
        return Field(given.name, self._transforms[values, places])

    def _colour(self, colour: str | None) -> str | None:
        return self._tones.get(colour, colour)

    def _paint(self, prefix: str, paint: marks.Paint | Shading) -> dict[str, Any]:
        if isinstance(paint, Shading):
            return {f"{prefix}_color": Field(paint.column.name, self.mapper(paint.shades))}
        return {f"{prefix}_color": self._colour(paint.colour), f"{prefix}_alpha": self._value(paint.opacity)}

    def _stroke(self, stroke: marks.Stroke, *, whole: bool) -> dict[str, Any]:
        """A glyph that isn't one `whole` shape would read a bare list as one dash for each of its parts."""
        look = self._paint("line", stroke) | {"line_width": self._value(stroke.width)}
        if stroke.dash:
            look["line_dash"] = list(stroke.dash) if whole else {"value": list(stroke.dash)}
        return look | {"line_cap": stroke.cap, "line_join": stroke.join}

    def _look(self, mark: Mark) -> dict[str, Any]:
        if isinstance(mark, marks.Labels):
            backing = self._paint("background_fill", mark.backing) | {"padding": 1}
            return self._paint("text", mark.fill) | {
                "text": mark.text.name,
                "anchor": mark.anchor,
                "x_offset": self._value(mark.dx),
                "y_offset": self._value(mark.dy),
                "angle": self._value(mark.angle),
                "text_font": {"value": FONT},
                "text_font_size": {"value": f"{mark.size:g}rem"},
                "text_font_style": mark.style,
                **(backing if mark.backing.colour else {}),
            }
        look = self._paint("fill", mark.fill) if mark.FILLED else {}
        if not isinstance(mark, marks.Band):
            look |= self._stroke(mark.stroke, whole=isinstance(mark, marks.Line | marks.Area))
        match mark:
            case marks.Dots():
                look |= {
                    "size": self._value(mark.size),
                    "marker": mark.marker,
                    "angle": self._value(mark.angle),
                }
            case marks.Triangles():
                look |= {"n": 3, "radius": self._value(mark.radius), "angle": self._value(mark.angle)}
            case marks.Discs():
                look |= {"radius": mark.radius}
                look |= dict(zip(("start_angle", "end_angle"), mark.sector or (), strict=False))
        return look

    def add(self, figure: Any, plot: PlotPane, mark: Mark, source: Any) -> Any:
        """Draw a mark, and return its renderer. A rule and an arrow have none."""
        if isinstance(mark, marks.Rule):
            axis, at, dimension = (plot.y, mark.y, "width") if mark.x is None else (plot.x, mark.x, "height")
            where = {"location": float(axis.compressed(at)), "dimension": dimension}
            figure.add_layout(models.Span(level="underlay", **where, **self._stroke(mark.stroke, whole=True)))
            return None
        if isinstance(mark, marks.Image):
            assert mark.shades
            box = dict(zip(("x", "y", "dw", "dh"), mark.box, strict=True))
            return figure.image(image="image", source=source, **box, color_mapper=self.mapper(mark.shades))
        glyph, xs, ys = GLYPHS[type(mark)]
        given = self._look(mark)
        for names, columns, axis in ((xs, mark.across, plot.x), (ys, mark.up, plot.y)):
            given |= {
                name: self._value(each, axis) for name, each in zip(names.split(), columns, strict=True)
            }
        if isinstance(mark, marks.Arrows):
            colour = given["line_color"]
            head = models.NormalHead(size=mark.head, fill_color=colour, line_color=colour)
            figure.add_layout(models.Arrow(end=head, source=source, **given))
            return None
        draw = getattr(figure, "wedge" if "start_angle" in given else glyph)
        renderer = draw(
            source=source, **given | ({"level": "underlay"} if mark.under else {}) | {**mark.extras}
        )
        # Nothing is ever selected, so Bokeh needn't keep a second and third copy of each glyph up to date.
        renderer.update(selection_glyph=None, nonselection_glyph=None, muted_glyph=None)
        return renderer
