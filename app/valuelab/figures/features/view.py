from valuelab.figures.features.model import STATES
from valuelab.kit import label
from valuelab.kit.view import Axis, View
from valuelab_sims.generalisation import TRUTH


def build(view: View) -> None:
    states = Axis("State", -2, len(STATES) + 5, ticks=(1, 25, 50, 75, 100))
    update = view.plot(
        "One update: click to move",
        x=states,
        y=Axis("Relative change", -0.48, 1.25, ticks=(0, 0.5, 1)),
    )
    update.guides.bars("tiles", "data", opacity=0.25)
    update.guides.bars("active", "data", opacity=1)
    update.area("moves", "returns", opacity=0.25)
    update.line("moves", "returns", width=1.5)
    update.guides.line("stem", "ink", width=1)
    update.dots("updated", "ink")
    update.labels("updated", "ink", anchor="bottom_center", dy=-6)
    update.click(x="updated")

    fit = view.plot(
        "What the same weights can draw", x=states, y=Axis("Value", -0.72, 0.85, ticks=(-0.5, 0, 0.5))
    )
    fit.line({"x": STATES, "y": TRUTH}, "truth", width=1.5)
    fit.line("fit", "returns", width=2.5, line_alpha=0.85)
    fit.labels("fit_label", "returns", anchor="bottom_center", dy=-5)
    fit.labels(label(87, TRUTH[86], "truth"), "truth", anchor="top_center", dy=12)

    change = r"\Delta \hat v(s) = \alpha\,({\tone{returns} G} - \hat v(\slot{updated}))"
    view.equation(change, r"{\tone{data} x(\slot{updated}) \cdot x(s)}", when="linear")
    view.equation(
        change.replace("=", r"\approx"),
        r"\nabla \hat v(\slot{updated}) \cdot \nabla \hat v(s)",
        when="network",
    )
    view.readout("weights", "Weights")
    view.readout("moved", "States moved")
    view.readout("ve", "The fit’s VE", "returns")
    view.control("features")
    view.control("width", when="wide")
    view.control("tilings", when="tiles")
    view.control("units", when="network")
    view.control("seed", when="network", more=True)
