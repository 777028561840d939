from valuelab.figures.cql.model import ACTIONS, HIGHEST, LOWEST, MOST_STEPS, TRUTH
from valuelab.kit import label
from valuelab.kit.view import Axis, View


def build(view: View) -> None:
    ticks = (-2, -1, 0, 1, 2, 3)
    bars = view.plot(
        'Values, <span class="remedy">their push</span> and ★ the greedy one',
        x=Axis("Action", 0.5, 3.6, categories={float(action): str(action) for action in ACTIONS}),
        y=Axis("Value", LOWEST, HIGHEST, ticks=ticks),
    )
    bars.rule(y=0)
    bars.bars("bars", "estimate", opacity=0.55)
    bars.segments({"x0": ACTIONS - 0.34, "y0": TRUTH, "x1": ACTIONS + 0.32, "y1": TRUTH}, "truth")
    bars.labels(label(1, TRUTH[0], "truth"), "ink", anchor="top_center", dy=4)
    bars.labels("values", "estimate", anchor="bottom_center", dy=-4)
    bars.pinned(y=(LOWEST + 0.5, HIGHEST)).arrows("push", "remedy")
    bars.labels("coverage", "data", anchor="bottom_center", dy=-3, small=True)

    history = view.plot(
        "Step by step: click to move",
        x=Axis("Gradient steps", -10, 1.16 * MOST_STEPS, ticks=range(0, MOST_STEPS + 1, 100)),
        y=Axis("Value", LOWEST, HIGHEST, ticks=ticks),
    )
    for action in ACTIONS:
        history.line("ahead", "estimate", y=f"q{action}", width=1.25, line_alpha=0.4)
        history.line("behind", "estimate", y=f"q{action}", width=2.5)
    history.dots("now", "estimate", size=9)
    history.labels("names", "estimate", dx=7)
    history.click(x="steps")

    view.equation(
        r"\text{loss} = \tfrac12\,\mathbb{E}_{\tone{data}\text{data}}[(Q - r)^2]",
        r"+\, \slot{alpha} \times {\tone{remedy} (\log \textstyle\sum_a e^{Q(a)} - \mathbb{E}_{\text{data}}[Q])}",
    )
    for action in ACTIONS:
        view.readout(f"q{action}", f"Q({action})", "estimate")
    view.readout("greedy", "Greedy action")
    view.readout("penalty", "Penalty", "remedy")
    for name in ("alpha", "steps", "data_action"):
        view.control(name)
