from valuelab.figures.live_dqn.model import CEILING, GAMMA, MOST_STEPS, TOP
from valuelab.figures.live_dqn.training import WINDOW
from valuelab.figures.task_view import SCENE, cart_on_track
from valuelab.kit import label
from valuelab.kit.drawing import slot, svg, words
from valuelab.kit.view import Axis, View
from valuelab_sims import cartpole

GROUND, HEIGHT = 96, 190
STEPS = Axis(
    "Steps",
    0,
    1.42 * MOST_STEPS,
    ticks={step: f"{step // 1000}k" if step else "0" for step in range(0, MOST_STEPS + 1, 10_000)},
)
NEXT_VALUES = {
    "frozen": r"\max\nolimits_a {\tone{target} Q^-}(s', a)",
    "double": r"{\tone{target} Q^-}(s', {\tone{remedy} \mathrm{argmax}_a\,Q(s', a)})",
    "online": r"\max\nolimits_a {\tone{estimate} Q}(s', a)",
}


def _cart() -> str:
    values = "".join(
        words(x, GROUND + 36, f"Q({push})", "muted") + words(x, GROUND + 54, slot(push, "estimate"))
        for push, x in (("left", SCENE / 4), ("right", 3 * SCENE / 4))
    )
    age = words(SCENE / 2, HEIGHT - 15, f"step {slot('age', 'returns')}")
    description = "A cart and pole, driven by the network as it learns"
    return svg(SCENE, HEIGHT, description, cart_on_track(GROUND) + values + age)


def build(view: View) -> None:
    limit = cartpole.TIME_LIMIT
    returns = view.plot(
        "How long the pole stays up",
        x=STEPS,
        y=Axis("Return", 0, 1.04 * limit, ticks=range(0, limit + 1, 100)),
    )
    returns.dots("episodes", "returns", size=3.5, fill_alpha=0.35, line_color=None)
    returns.line("curves", "returns", y="mean", width=2.5)
    returns.labels("mean_label", "returns", dx=5)

    values = view.plot(
        "The value of an upright pole", x=STEPS, y=Axis("Value", 0, TOP, ticks=range(0, CEILING + 1, 25))
    )
    values.line({"x": [0, MOST_STEPS], "y": [CEILING, CEILING]}, "truth", width=1.5)
    values.labels(label(MOST_STEPS, CEILING, "best possible"), "truth", anchor="bottom_right", dy=-3)
    values.line("curves", "returns", y="earned", width=1.75)
    values.pinned(y=(-TOP, 2 * TOP)).line("curves", "estimate", y="value", width=2.5)
    values.labels("earned_label", "returns", dx=5, backed=True)
    values.labels("value_label", "estimate", dx=5, backed=True)
    values.labels("runaway_label", "danger", dx=8, backed=True)

    # Last, so that on a phone it stands next to Play.
    view.diagram(_cart(), heading="Playing now", share=0.7)

    view.equation(rf"{{\tone{{target}} y}} = 1 + {GAMMA}\,(1 - \text{{done}}) \times {{}}", when="done")
    view.equation(rf"{{\tone{{target}} y}} = 1 + {GAMMA} \times {{}}", when="no_done")
    for flag, tex in NEXT_VALUES.items():
        view.equation(rf"{tex} = {{\tone{{target}} \slot{{y}}}}\qquad", when=flag)
    view.equation(r"{\tone{estimate} Q(s, a) = \slot{q}}")
    view.readout("episodes", "Episodes")
    view.readout("epsilon", "Exploration ε")
    view.readout("mean_return", f"Mean of the last {WINDOW}", "returns")
    view.control("steps")
    view.control("replay")
    view.control("target_network")
