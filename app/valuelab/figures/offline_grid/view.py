from typing import Any

from valuelab.figures.offline_grid.model import BETA, METHODS
from valuelab.figures.offline_grid.picture import LONGEST_BAR, payment, squares
from valuelab.kit import label
from valuelab.kit.theme import Tone
from valuelab.kit.view import Axis, Plot, View
from valuelab_sims import gridworld as grid

RULES = {
    "plain": (
        r"V(\text{S}) = \max_a ({\tone{target} y} \text{ or } {\tone{danger}\text{guess}})",
        r"= \max(\slot{start_q})",
    ),
    "cql": (
        r"Q \text{ minimises } \tfrac12\,\mathbb{E}[(Q - {\tone{target} y})^2]",
        r"+\, \slot{alpha}\, {\tone{remedy} (\log \textstyle\sum e^{Q} - \mathbb{E}[Q])}",
    ),
    "iql": (
        r"V(s) = {\tone{remedy}\text{expectile}_{\slot{tau}}}\, {\tone{target} y}\qquad",
        rf"\pi \propto {{\tone{{data}} p}}\, e^{{{BETA}\,({{\tone{{target}} y}} - V)}}",
    ),
    "bound": (r"V(s) = \max_a\, ({\tone{target} y} - {\tone{remedy} \slot{margin} / \sqrt{n}})",),
    "cloning": (
        r"V = \textstyle\sum_a {\tone{data} p}\; {\tone{target} y}\qquad",
        r"\pi(\text{S}) = {\tone{data} p} = (\slot{start_shares})",
    ),
}


def _board(view: View, heading: str, share: float) -> Plot:
    """The floor and the walls."""
    x, y = (Axis("", -0.52, size - 0.48, ticks=()) for size in (grid.WIDTH, grid.HEIGHT))
    board = view.plot(heading, x=x, y=y, share=share)
    board.figure.update(min_border=0, min_border_top=6, min_border_right=0, min_border_left=0)
    board.bars(squares(grid.OPEN), "panel", opacity=1)
    board.bars(squares(grid.CELLS == "#"), "muted", opacity=0.55)
    return board


def _signs(board: Plot) -> None:
    """The start and the exits."""
    for state in grid.PAYS.nonzero()[0].tolist():
        x, y = grid.PLACES[state]
        board.labels(label(x, y, payment(state)), "ink", anchor="center", bold=True)
    x, y = grid.PLACES[grid.START]
    board.labels(label(x - 0.43, y - 0.45, "S"), "ink", anchor="bottom_left", bold=True, small=True)


def _pointers(board: Plot, series: str, tone: Tone) -> None:
    look: dict[str, Any] = {"marker": "triangle", "size": "size", "angle": "angle", "line_color": None}
    board.dots(series, tone, **look)


def _outlines(plot: Plot, series: str, tone: Tone, dashes: list[int]) -> None:
    plot.bars(series, tone, opacity=0, line_color=tone, line_width=1.25, line_dash=dashes)


def build(view: View) -> None:
    coverage = _board(view, "Actions in the log", 0.95)
    _pointers(coverage, "coverage", "data")
    _signs(coverage)

    learned = _board(view, 'Values, and <span class="danger">□ too high</span>', 1.2)
    box = (-0.5, -0.5, grid.WIDTH, grid.HEIGHT)
    learned.image("value", "estimate", low=0, high=330, box=box)
    learned.image("excess", "danger", low=0, high=330, box=box)
    _outlines(learned, "inflated", "danger", [])
    learned.line("route", "paper", width=20, line_alpha=0.6, line_cap="round")
    _pointers(learned, "logged", "ink")
    _pointers(learned, "unlogged", "danger")
    learned.labels("values", "ink", anchor="center", small=True)
    _signs(learned)

    claims = view.plot(
        '<span class="estimate">■ Claimed</span> and ⬚ earned',
        x=Axis("Value of S", -50, LONGEST_BAR + 45, ticks=(0, 50, 100)),
        y=Axis("", len(METHODS) - 0.5, -0.85, ticks=dict(enumerate(METHODS)), grid=False),
    )
    claims.figure.update(min_border_top=6, min_border_right=0)
    claims.band("chosen", "muted", opacity=0.14)
    claims.rule(x=0)
    best = grid.best_values()[grid.START]
    claims.line({"x": [best, best], "y": [-0.48, len(METHODS)]}, "truth", width=1)
    claims.labels(label(best, -0.48, "best possible"), "truth", anchor="bottom_center", small=True)
    claims.bars("claimed", "estimate")
    claims.labels("claimed", "estimate", dx=4, small=True)
    _outlines(claims, "true", "truth", [3, 2])
    claims.labels("true", "truth", dx=4, small=True)

    view.equation(rf"{{\tone{{target}} y}} = \text{{mean of }} r + {grid.GAMMA}\, V(s')\qquad")
    for method, parts in RULES.items():
        view.equation(*parts, when=method)
    view.readout("claimed", "Claimed", "estimate")
    view.readout("true", "Earned", "truth")
    view.readout("best", "Best possible", "truth")
    view.readout("behaviour_value", "Log’s author", "data")
    view.readout("covered", "Actions logged", "data")
    view.control("method")
    view.control("behaviour")
    view.control("episodes", log=True)
    view.control("alpha", log=True, when="cql", more=True)
    view.control("tau", when="iql", more=True)
    view.control("margin", when="bound", more=True)
