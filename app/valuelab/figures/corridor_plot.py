"""The plot that the views of the corridor share. `corridor_series.picture` feeds it."""

from __future__ import annotations

from typing import Any

from valuelab.figures.corridor_series import NAMES, POLICY_HEIGHT, TOP, curves
from valuelab.kit import label
from valuelab.kit.view import Axis, Plot, View
from valuelab_sims import corridor

BOTTOM, STRIP_TOP, RIGHT = -0.22, -0.06, 1.22
FAR = (-20, 20)  # a runaway value is drawn no further out than this, which is well off the plot


def values(view: View, heading: str) -> Plot:
    """Both actions' values along the corridor, above a strip that shows the greedy policy."""
    plot = view.plot(
        heading,
        x=Axis("Position in the corridor", -0.02, RIGHT, ticks=(0, 0.25, 0.5, 0.75, 1)),
        y=Axis("Action value", BOTTOM, TOP, ticks=(0, 0.5, 1)),
        share=1.55,
    )
    truth = corridor.optimal_values()
    faint: dict[str, Any] = {
        "line_color": "target",
        "line_width": 1,
        "line_alpha": 0.7,
        "fill_alpha": 0.7,
    }
    for name in NAMES:
        plot.dots(f"{name}_targets", "target", size=4.5, hollow=name == "left", **faint)
    for name in NAMES:
        plot.line(curves(truth), "truth", y=name, width=1.25)
        plot.pinned(y=FAR).line("fit", "estimate", y=name, width=2.75 if name == "right" else 1.5)
        plot.labels(f"{name}_name", "estimate", dx=6)
    corner = truth[int(0.74 * corridor.CELLS), corridor.RIGHT]
    plot.labels(label(0.74, corner, "true Q*"), "truth", anchor="bottom_right", dx=-6, dy=-8, backed=True)

    strip = {"left": [-1.0], "right": [RIGHT], "bottom": [BOTTOM], "top": [STRIP_TOP]}
    plot.guides.bars(strip, "panel", opacity=1)
    switch = 1 - corridor.greedy(truth).mean()
    plot.guides.line({"x": [switch, switch], "y": [BOTTOM, STRIP_TOP]}, "truth", width=1.25)
    plot.labels(label(1, POLICY_HEIGHT, "greedy"), "estimate", dx=6)
    plot.guides.dots("best", "estimate", size=10, marker="triangle", angle="angle")
    plot.guides.dots("wrong", "danger", size=8, hollow=True, marker="triangle", angle="angle")
    plot.guides.dots("tied", "muted", size=4)
    return plot
