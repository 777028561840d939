"""Reading a plot's values under the pointer, with Bokeh's own tool. The site has its own, in inspector.ts."""

from __future__ import annotations

from typing import Any

from bokeh import models

from valuelab.kit.panel.plots import LivePlots
from valuelab.kit.scene.marks import Area, Curves, Image
from valuelab.kit.scene.panes import PlotPane
from valuelab.kit.scene.readings import Reading, readings

IMAGE = {"x": "$x", "y": "$y", "value": "@image"}
WORDS = """
const values = columns.map((name) => source.data[name][special_vars.index]);
const middle = values.reduce((a, b) => a + b) / values.length;
if (names) return String(names.data.text[Math.round(middle)]);
if (categories.length)
  return categories.reduce((a, b) => (Math.abs(b[0] - middle) < Math.abs(a[0] - middle) ? b : a))[1];
const ends = [...new Set(from_zero && values.some(Boolean) ? values.filter(Boolean) : values)];
const digits = (x) => (Math.abs(x) < 1000 ? { maximumSignificantDigits: 4 } : { maximumFractionDigits: 0 });
return ends.map((x) => x.toLocaleString("en", digits(x)).replace("-", "−")).join(" to ");
"""


def _formatter(reading: Reading, source: Any, live: LivePlots) -> Any:
    named_by_series = isinstance(reading.categories, str)
    given = {
        "source": source,
        "columns": list(reading.columns),
        "from_zero": reading.from_zero,
        "names": live.source(reading.categories, "text") if named_by_series else None,
        "categories": [] if named_by_series else [list(pair) for pair in reading.categories or ()],
    }
    return models.CustomJSHover(args=given, code=WORDS)


def add_hover(live: LivePlots, index: int, plot: PlotPane) -> None:
    """Give each of a plot's marks a tooltip, if Bokeh can tell which of its rows is under the pointer."""
    for number, mark in enumerate(plot.marks):
        renderer, said = live.renderers[index, number], readings(plot, mark)
        if not (renderer and said) or isinstance(mark, Area | Curves):
            continue
        if isinstance(mark, Image):
            fields, formatters = [IMAGE[each.columns[0]] for each in said], {}
        else:
            formatters = {
                f"@{each.columns[0]}": _formatter(each, renderer.data_source, live) for each in said
            }
            fields = [f"@{each.columns[0]}{{custom}}" for each in said]
        labels = (", ".join(filter(None, (each.label, each.part))) for each in said)
        tool = models.HoverTool(
            renderers=[renderer],
            tooltips=list(zip(labels, fields, strict=True)),
            formatters=formatters,
            line_policy="nearest",
            limit=1,
        )
        live.figure(index, plot).add_tools(tool)
