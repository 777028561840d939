"""A plot's labels as SVG, kept whole and apart."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from valuelab.export.draw.marks import Marks, Row
from valuelab.export.draw.pen import BOLD, REGULAR, Pen, Words, element, measure, rectangle, short
from valuelab.kit.scene.labels import Box, arrange
from valuelab.kit.scene.marks import Labels

REM, LEADING = 15.5, 1.1  # a rem is this many pixels in an embed of the picture's own size


class Label(NamedTuple):
    mark: Labels
    row: Row
    lines: list[Words]
    size: float
    along: float  # how far across its box the anchor is
    point: tuple[float, float]
    box: Box


def _share(anchor: str, first: str, last: str) -> float:
    return 0 if first in anchor else 1 if last in anchor else 0.5


def _label(pen: Pen, mark: Labels, row: Row) -> Label:
    size, weight = mark.size * REM * pen.type, BOLD if "bold" in mark.style else REGULAR
    colour = row.paint(mark.fill)[0] or "none"
    lines = [Words(text, colour, weight) for text in str(row.columns[mark.text.name][row.index]).split("\n")]
    width, height = max(measure([line], size) for line in lines), LEADING * size * len(lines)
    x, y = row.xs[0] + row.number(mark.dx) * pen.type, row.ys[0] + row.number(mark.dy) * pen.type
    along, down = _share(mark.anchor, "left", "right"), _share(mark.anchor, "top", "bottom")
    box = Box(0, 0, width, height).moved(x - along * width, y - down * height)
    return Label(mark, row, lines, size, along, (x, y), box)


def _written(pen: Pen, label: Label, box: Box) -> str:
    mark, row, size = label.mark, label.row, label.size
    opacity = row.paint(mark.fill)[1]
    look = {
        "text_anchor": {0.5: "middle", 1: "end"}.get(label.along),
        "font_style": "italic" if "italic" in mark.style else None,
        "fill_opacity": opacity if opacity < 1 else None,
    }
    x = box.left + label.along * box.width
    drawn = "".join(
        pen.text([line], x, box.top + size * (0.88 + LEADING * i), size, **look)
        for i, line in enumerate(label.lines)
    )
    backing, opacity = row.paint(mark.backing)
    if backing:
        drawn = rectangle(box.grown(1), fill=pen.colour(backing), fill_opacity=opacity) + drawn
    if angle := row.number(mark.angle):
        return element(
            "g", drawn, transform=f"rotate({' '.join(map(short, (-math.degrees(angle), *label.point)))})"
        )
    return drawn


def labels(plot: Marks, marks: Sequence[Labels]) -> str:
    """One whose point is off the plot is left out, and one that is turned stays where it is."""
    every = [_label(plot.pen, mark, row) for mark in marks for row in plot.rows(mark)]
    shown = [
        each
        for each in every
        if any(line.text.strip() for line in each.lines)
        and plot.near(each.row.xs[0], each.row.ys[0], each.size)
    ]
    level = [each for each in shown if not each.row.number(each.mark.angle)]
    turned = [(each, each.box) for each in shown if each.row.number(each.mark.angle)]
    inked = [each.box.grown(-0.1 * each.size) for each in level]  # a line of type is taller than its letters
    boxes = (
        box.grown(0.1 * each.size)
        for each, box in zip(level, arrange(inked, plot.box.grown(-1.5)), strict=True)
    )
    return "".join(_written(plot.pen, *each) for each in (*zip(level, boxes, strict=True), *turned))
