from valuelab.figures.offline_runs.model import VALUES
from valuelab.kit.view import Axis, View

ROWS = Axis("Method", 1, 0, categories="names", extent="rows")


def build(view: View) -> None:
    log = view.plot(
        'Logged: <span class="data">○ left</span>, ● right',
        x=Axis("Pole’s angle, degrees", -13, 13, ticks=(-12, 0, 12)),
        y=Axis("Degrees a second", -160, 160, ticks=(-100, 0, 100)),
    )
    log.dots("left", "data", size=4, hollow=True, line_width=0.7, line_alpha=0.8)
    log.dots("right", "ink", size=3.5, fill_alpha=0.6, line_alpha=0)

    returns = view.plot("Their play (recorded)", x=Axis("Return", 0, 1, extent="return"), y=ROWS, share=0.95)
    returns.bars("bars", "returns", opacity=0.45)
    returns.segments("return", "returns")
    returns.dots("return_seeds", "returns", size=4, fill_alpha=0.6, line_alpha=0)
    returns.labels("names", "ink", anchor="bottom_left", dx=1, dy=-4)
    returns.labels("scores", "returns", anchor="bottom_right", dy=-4)

    low, high = VALUES
    plot = view.plot(
        '<span class="estimate">● Claimed</span> and <span class="truth">○ earned</span>',
        x=Axis("Discounted return", 0.8 * low, 1.3 * high, log=True, ticks=(1, 100, 10_000)),
        y=ROWS,
    )
    values = plot.pinned(x=VALUES)
    values.segments("gaps", "truth", width=1)
    values.segments("earned", "muted")
    values.segments("claimed", "estimate")
    values.dots("earned_seeds", "muted", size=4, hollow=True, line_width=0.7)
    values.dots("claimed_seeds", "estimate", size=4, fill_alpha=0.6, line_alpha=0)
    values.dots("earned", "truth", size=9, hollow=True)
    values.dots("claimed", "estimate", size=7)
    values.labels("value_names", "ink", anchor="bottom_left", dy=-4)
    values.labels("pairs", "muted", anchor="bottom_right", dy=-4)

    view.equation(
        r"\text{Each step pays 1, so}", r"\text{no true value passes } 1/(1-\gamma) = \slot{ceiling}"
    )
    view.control("log")
    view.control("checkpoint")
    view.control("show_seeds")
