from valuelab.figures.moving_target.model import REACH, TRUTH
from valuelab.kit import label
from valuelab.kit.view import Axis, View

SWEEPS = {
    "copy": ("period", "C", Axis("Updates per copy, C", 0.85, 1150, log=True, ticks=(1, 10, 100, 1000))),
    "polyak": ("tau", "τ", Axis("Averaging rate τ", 1.15, 0.00085, log=True, ticks=(1, 0.1, 0.01, 0.001))),
}


def build(view: View) -> None:
    first, second = TRUTH
    ticks = (-20, -3, 0, 1, 2, 5, 20)
    x = Axis(
        "First value (compressed scale)", first - REACH, first + REACH, ticks=ticks, compress=(first, 1 / 3)
    )
    y = Axis(
        "Second value", second - REACH, second + REACH, ticks=ticks, compress=(second, 1 / 3), grid=False
    )
    path = view.plot('The values’ path, and <span class="target">○ each target</span>', x=x, y=y)
    path.rule(x=first, tone="truth")
    path.rule(y=second, tone="truth")
    path.dots("copies", "target", size=6, hollow=True, line_alpha=0.7)
    path.line("path", "estimate", width=1.75)
    path.line("diverging", "danger", width=1.75)
    path.dots({"x": [0], "y": [0]}, "ink", size=7)
    path.labels(label(0, 0, "start"), "ink", anchor="center_right", dx=-6, backed=True)
    path.labels(label(x.start, second, "truth"), "truth", anchor="bottom_left", dx=4, dy=-2, backed=True)
    path.labels("verdict", "danger", anchor="top_left", dx=4, dy=4, backed=True)

    for flag, (control, symbol, axis) in SWEEPS.items():
        sweep = view.plot(
            f"Every {symbol}: click to move",
            x=axis,
            y=Axis("Error’s growth per period", -0.05, 2.6, ticks=(0, 1, 2)),
            when=flag,
        )
        sweep.guides.bars(
            {"left": [axis.start], "right": [axis.end], "bottom": [1], "top": [2.6]}, "danger", opacity=0.1
        )
        sweep.labels(label(axis.start, 2.6, "diverges"), "danger", anchor="top_left", dx=6, dy=4)
        sweep.labels(label(axis.start, 0, "converges"), "estimate", anchor="bottom_left", dx=6, dy=-4)
        sweep.line("sweep", "muted", y="w2w", width=1.5, dash="dotted")
        sweep.labels("w2w_label", "muted", anchor="bottom_right", dy=-3)
        sweep.line("sweep", "estimate", width=2.5)
        sweep.dots("here", "ink", size=11)
        sweep.click(x=control)
        view.control(control, log=True, when=flag)

    frozen = r"{\tone{target} w^-}"
    view.equation(
        rf"w \leftarrow w + \slot{{alpha}}\;\mathbb{{E}}[(r + \gamma\, x' \cdot {frozen} - x \cdot w)\, x]\qquad"
    )
    view.equation(rf"{frozen} \leftarrow w \text{{ when }} t \bmod \slot{{period}} = 0", when="copy")
    view.equation(rf"{frozen} \leftarrow {frozen} + \slot{{tau}}\,(w - {frozen})", when="polyak")
    view.readout("radius", "Spectral radius")
    view.readout("smallest_stable_period", "Smallest stable C")
    view.readout("v1", "First value", "estimate")
    view.readout("v2", "Second value", "estimate")
    view.control("data")
    view.control("target")
