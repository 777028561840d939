"""A scene's plots as Bokeh's, with the data sources and ranges that frames feed."""

from __future__ import annotations

from typing import Any

from bokeh import models, plotting

from valuelab.kit import Frame
from valuelab.kit.panel.glyphs import Glyphs
from valuelab.kit.scene.axes import Axis
from valuelab.kit.scene.marks import Image, Mark, Shades
from valuelab.kit.scene.panes import PlotPane, Scene
from valuelab.kit.scene.ticks import Tick
from valuelab.kit.theme import FONT, TONES, Theme


def _fixed(ticks: list[Tick], axis: Axis | None = None) -> dict[str, Any]:
    words = {float(axis.compressed(value)) if axis else value: text for value, text in ticks}
    return {"ticker": models.FixedTicker(ticks=sorted(words)), "major_label_overrides": words}


class LivePlots:
    """The page finds its way about by the names given here: plot:, series:, image: and fixed:."""

    def __init__(self, theme: Theme) -> None:
        self.glyphs = Glyphs(theme)
        self._tones = {tone: shades[theme] for tone, shades in TONES.items()}
        self._sources: dict[str, Any] = {}
        self._images: dict[str, Any] = {}
        self._ranges: list[tuple[Axis, Any]] = []
        self._figures: dict[int, Any] = {}
        self.renderers: dict[tuple[int, int], Any] = {}  # by the numbers of the plot and the mark
        self._drawn: dict[int, PlotPane] = {}

    def source(self, series: str, *columns: str) -> Any:
        """The data source that a series feeds, for a glyph that reads these columns."""
        if series not in self._sources:
            self._sources[series] = models.ColumnDataSource(name=f"series:{series}")
        source = self._sources[series]
        source.data = {**source.data, **{column: [] for column in columns}}
        return source

    def figures(self, scene: Scene) -> list[Any]:
        return [self.figure(index, plot) for index, plot in enumerate(scene.plots)]

    def figure(self, index: int, plot: PlotPane, *, customised: bool = False) -> Any:
        """The Bokeh plot for a pane. Asked again, it adds whatever the pane has gained since."""
        before = self._drawn.get(index)
        if before is None:
            self._figures[index] = self._empty(index, plot, customised)
        figure, self._drawn[index] = self._figures[index], plot
        for number in range(len(before.marks) if before else 0, len(plot.marks)):
            mark = plot.marks[number]
            source = self._source_of(mark, f"fixed:{index}:{number}")
            self.renderers[index, number] = self.glyphs.add(figure, plot, mark, source)
        if plot.colour_bar and not (before and before.colour_bar):
            figure.add_layout(self._colour_bar(plot.colour_bar), "right")
        return figure

    def draw(self, frame: Frame) -> None:
        """Put a frame's data into the plots."""
        for name, source in self._sources.items():
            columns = frame.columns(name) if name in frame.series else {key: [] for key in source.data}
            source.data = {key: columns[key] for key in source.data}
        for name, source in self._images.items():
            source.data = {"image": [frame.images[name]] if name in frame.images else []}
        for axis, extent in self._ranges:
            start, end = axis.compressed(axis.ends(frame)).tolist()
            extent.update(start=start, end=end)

    def _source_of(self, mark: Mark, name: str) -> Any:
        if isinstance(mark, Image):
            empty = models.ColumnDataSource({"image": []}, name=f"image:{mark.image}")
            return self._images.setdefault(mark.image, empty)
        if isinstance(mark.data, str):
            return self.source(mark.data, *mark.reads)
        return models.ColumnDataSource({key: list(column) for key, column in mark.data.items()}, name=name)

    def _range(self, axis: Axis, elastic: bool) -> Any:
        if elastic:
            return models.DataRange1d(range_padding=0, flipped=axis.start > axis.end)
        extent = models.Range1d(*axis.compressed([axis.start, axis.end]).tolist())
        if axis.extent:
            self._ranges.append((axis, extent))
        return extent

    def _empty(self, index: int, plot: PlotPane, customised: bool) -> Any:
        x, y = plot.x, plot.y
        bare = bool(plot.aspect) and not (x.visible or y.visible)
        figure: Any = plotting.figure(
            x_range=self._range(x, bool(plot.aspect)),
            y_range=self._range(y, bool(plot.aspect)),
            x_axis_type="log" if x.log else "linear",
            y_axis_type="log" if y.log else "linear",
            name=f"plot:{index}",
            tools=[],
            toolbar_location=None,
            context_menu=None,
            sizing_mode="stretch_both",
            background_fill_color=None,
            border_fill_color=None,
            outline_line_color=None,
            min_border=0 if bare else 5,
            min_border_top=6 if bare else 12,
            min_border_right=0 if bare else 16,
        )
        if plot.aspect:  # Bokeh holds a ratio only by fitting ranges to data, so it gets the corners as data
            corners = figure.segment([x.start], [y.start], [x.end], [y.end], line_color=None)
            figure.x_range.renderers = figure.y_range.renderers = [corners]
            figure.update(match_aspect=True, aspect_scale=1 / plot.aspect)
        figure.xgrid.visible = False
        figure.ygrid.update(visible=y.grid, grid_line_color=self._tones["rule"], grid_line_alpha=0.6)
        for drawn, axis in ((figure.xaxis[0], x), (figure.yaxis[0], y)):
            self._style(drawn, axis, moves=bool(axis.extent) or customised)
        figure.yaxis.update(axis_line_color=None, major_tick_line_color=None, major_tick_out=0)
        return figure

    def _type(self, **sizes: str) -> dict[str, str]:
        return {
            f"{part}_text_{name}": value
            for part, size in sizes.items()
            for name, value in (
                ("font", FONT),
                ("font_size", size),
                ("font_style", "normal"),
                ("color", self._tones["muted"]),
            )
        }

    def _style(self, drawn: Any, axis: Axis, moves: bool) -> None:
        drawn.update(
            level="overlay",  # a canvas of its own, which new data don't repaint
            visible=axis.visible,
            axis_label=axis.title or None,
            axis_label_standoff=4,
            major_label_standoff=6,
            axis_line_color=self._tones["muted"],
            major_tick_line_color=self._tones["muted"],
            major_tick_in=0,
            major_tick_out=4,
            minor_tick_line_color=None,
            major_label_policy=models.NoOverlap(min_distance=3),
            **self._type(axis_label="0.8rem", major_label="0.75rem"),
        )
        if moves and axis.ticks is None and not (axis.categories or axis.compress):
            drawn.ticker.update(desired_num_ticks=axis.count, **({"min_interval": 1} if axis.whole else {}))
        else:
            drawn.update(**_fixed(axis.all_ticks(axis.start, axis.end), axis))

    def _colour_bar(self, shades: Shades) -> Any:
        return models.ColorBar(
            color_mapper=self.glyphs.mapper(shades),
            title=shades.label or None,
            width=10,
            padding=6,
            label_standoff=4,
            title_standoff=4,
            major_tick_line_color=None,
            bar_line_color=self._tones["rule"],
            background_fill_color=None,
            **_fixed(shades.ticks),
            **self._type(title="0.8rem", major_label="0.75rem"),
        )
