from valuelab.figures.backward_induction.model import ARMS, CEILING, FLOOR, MOST_ERROR, MOST_STAGES, REACH
from valuelab.kit import label
from valuelab.kit.view import Axis, View
from valuelab_sims.trials import RELIEF, SIDE_EFFECTS


def build(view: View) -> None:
    fit = view.plot(
        '<span class="target">Targets (● treated)</span> and <span class="estimate">their fit</span>',
        x=Axis("Severity", -REACH, REACH + 2.3, ticks=(-2, 0, 2)),
        y=Axis("Value from here on", FLOOR, CEILING, ticks=(-4, -2, 0, 2)),
        share=1.5,
    )
    fit.segments("lifts", "estimate", width=1.5)
    fit.dots("rewards", "returns", size=8, marker="square")
    fit.dots("untreated", "target", size=5, hollow=True, line_alpha=0.7, line_width=1)
    fit.dots("treated", "target", size=6, line_color=None, fill_alpha=0.7)
    for arm in ARMS:
        fit.line("fit", "estimate", y=arm, width=2.5)
        fit.line("truth", "truth", y=arm, width=1.25)
    fit.labels("names", "estimate", dx=4)
    fit.dots("example", "ink", size=14, hollow=True, marker="diamond")
    fit.labels("stage", "ink", anchor="top_center", dx=-8, bold=True)
    fit.labels("key", "returns", anchor="bottom_left", dx=4, dy=-4)

    numbered = {float(stage): str(stage) for stage in range(1, MOST_STAGES + 1)}
    stages = Axis("Stage", 0.4, MOST_STAGES + 0.6, categories=numbered, extent="stages")
    rules = view.plot(
        "Who is treated",
        x=stages,
        y=Axis("Severity", -REACH, REACH, ticks=(-2, 0, 2)),
        share=1.05,
    )
    rules.bars("rules", "estimate", opacity=0.35)
    myopic = SIDE_EFFECTS / RELIEF
    rules.guides.line({"x": [0, MOST_STAGES + 1], "y": [myopic, myopic]}, "danger", dash="dotted")
    rules.labels(label(0.5, myopic, "myopic rule"), "danger", anchor="bottom_left", dy=-3)
    rules.segments("true_rules", "truth", width=2)
    rules.labels("true_name", "truth", anchor="top_left", dy=4)

    errors = view.plot(
        "Error in Q, 100 trials", x=stages, y=Axis("RMS error", -0.04, MOST_ERROR, ticks=(0, 0.2, 0.4))
    )
    errors.line("errors", "muted", y="own", width=1.5, dash="dotted")
    errors.dots("errors", "muted", y="own", size=6, hollow=True)
    errors.labels("own_name", "muted", anchor="top_left", dy=6)
    errors.line("errors", "estimate", y="total", width=2.5)
    errors.dots("errors", "estimate", y="total", size=8)
    errors.labels("total_name", "estimate", anchor="bottom_left", dy=-6)

    target = r"\Diamond\;\,{\tone{target} y} = {\tone{returns} r_{\slot{stage}}}"
    view.equation(rf"{target} = {{\tone{{target}} \slot{{target}}}}", when="last")
    view.equation(
        rf"{target} + \max\nolimits_a {{\tone{{estimate}} Q_{{\slot{{next}}}}}}(x', a)",
        r"{} = {\tone{returns} \slot{reward}} + \max({\tone{estimate} \slot{ahead_untreated}},\, "
        r"{\tone{estimate} \slot{ahead_treated}}) \approx {\tone{target} \slot{target}}",
        when="earlier",
    )
    view.readout("earned", "This regime earns", "estimate")
    view.readout("myopic", "Myopic rule", "danger")
    view.readout("best", "Best possible", "truth")
    view.control("step")
    view.control("stages")
    view.control("patients", log=True)
