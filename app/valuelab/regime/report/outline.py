"""What the results say, and in what order. The page, the report and the plain text all set out this outline.

Every string here is plain text, which each layout escapes in its own way.
"""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from typing import TypeAlias

from valuelab.regime.estimate.result import Cutoff, Estimate, Result, RulePlot, StageResult
from valuelab.regime.numerals import NONE, Format, formatter, formatter_for, span

MOST_CELLS, MOST_PAIRS = 24, 6


@dataclass(frozen=True)
class Heading:
    text: str
    minor: bool = False


@dataclass(frozen=True)
class Paragraph:
    text: str
    kind: str = ""  # "conclusion" and "decision" stand out, and "aside" recedes


@dataclass(frozen=True)
class Points:
    items: list[str]


@dataclass(frozen=True)
class Figures:
    """A table whose first column names its rows."""

    title: str
    head: list[str]
    rows: list[list[str]]


@dataclass(frozen=True)
class Headline:
    title: str
    value: str
    interval: str
    meaning: list[str]
    assumptions: list[str]


@dataclass(frozen=True)
class RulePlots:
    plots: list[RulePlot]
    better: str  # "higher" or "lower"


@dataclass(frozen=True)
class Comparison:
    """Values to draw on one axis, the observed mean first."""

    rows: list[tuple[str, str, Estimate]]  # name, kind, value
    written: Format


Block: TypeAlias = Heading | Paragraph | Points | Figures | Headline | RulePlots | Comparison


def estimate_text(estimate: Estimate | None, written: Format) -> str:
    if estimate is None:
        return NONE
    return written(estimate.value) + (f" ({span(estimate.interval, written)})" if estimate.interval else "")


def patients(count: int) -> str:
    return "1 patient" if count == 1 else f"{count:,} patients"


def outline(result: Result) -> list[Block]:
    scale = result.value or result.observed_mean
    written = formatter_for(scale.value, scale.interval)
    better = "lower" if result.spec["goal"].startswith("min") else "higher"
    blocks: list[Block] = [Paragraph(result.conclusion, "conclusion"), _headline(result, written, better)]
    blocks += _differences(result, written, better)
    if result.notes:
        blocks += [Heading("Notes on these data"), Points(result.notes)]
    for k, stage in enumerate(result.stages, 1):
        blocks.append(Heading(f"Stage {k}: {stage.treatment}"))
        blocks += [
            _advice(stage, result.finding),
            *_cutoffs(stage),
            *_counts(stage, better),
            *_options(stage),
        ]
        blocks += _coefficients(stage, 1e-13 * abs(result.observed_mean.value)) + _coverage(stage)
    return blocks + _values(result, written)


def _headline(result: Result, written: Format, better: str) -> Headline:
    spec, value = result.spec, result.value
    parts = [stage["reward"] for stage in spec["stages"] if "reward" in stage]
    parts += [spec["outcome"]] if "outcome" in spec else []
    measure = f"Mean {' + '.join(dict.fromkeys(parts))}"
    if "success" in spec and len(parts) == 1:
        measure = f"Share with {parts[0]} = {spec['success']}"
    observed = (
        f"The observed mean is {written(result.observed_mean.value)}, and {better} is better. "
        f"The table holds {patients(result.patients)}."
    )
    return Headline(
        f"{measure} under the learnt regime",
        written(value.value) if value else "Withheld",
        f"95% interval {span(value.interval, written)}" if value else "the data can’t give it",
        [observed, result.value_is] if value else [observed],
        result.assumptions,
    )


def _called(regime: str, opening: bool = True) -> str:
    """A fixed regime's name has commas of its own, so it goes in quotes."""
    return f'"{regime}"' if regime.startswith("Always") else regime if opening else regime.lower()


def _differences(result: Result, written: Format, better: str) -> list[Block]:
    shown, pairs = result.contrasts, [each for each in result.contrasts if each.kind == "fixed"]
    words = f"Each is the first regime's doubly robust value less the second's, and {better} is better."
    if any(each.kind == "tailoring" for each in shown):
        words += " The interval against the best fixed regime allows for not knowing which that is."
    if len(pairs) > 1:
        words += " Those between fixed regimes hold one at a time, so among many a few exclude 0 by chance."
    if len(pairs) > MOST_PAIRS:
        shown = [each for each in shown if each.kind != "fixed" or each.first == pairs[0].first]
        words += " Only the pairs of the best fixed regime are shown here; the JSON has them all."
    rows = [
        [
            f"{_called(each.first)} against {_called(each.second, False)}"
            + " (the best fixed regime)" * (each.kind == "tailoring"),
            written(each.value),
            span(each.interval, written),
        ]
        for each in shown
    ]
    table = Figures("Differences", ["Comparison", "Difference", "95% interval"], rows)
    return [Heading("Differences"), table, Paragraph(words, "aside")] if rows else []


def _advice(stage: StageResult, finding: str) -> Paragraph:
    """A rule is put as an instruction only if the data show that it does better than the alternatives."""
    tailors = any(len(cell.recommended) > 1 for cell in stage.cells) or len(stage.recommended) > len(
        stage.options
    )
    if stage.withheld or not stage.recommended or finding == "tailor" or (finding == "fixed" and not tailors):
        return Paragraph(stage.rule, "decision")
    guess = re.sub(r"(^|(?<=\. ))Give ", "It gives ", stage.rule).replace(", give ", ", it gives ")
    return Paragraph(f"The fitted rule is only a best guess, which the data don’t show to be better. {guess}")


def _cutoffs(stage: StageResult) -> list[Block]:
    def row(cutoff: Cutoff) -> list[str]:
        low, high = cutoff.interval or (None, None)
        ends = [end for end in (low, cutoff.value, high) if end is not None]
        written = formatter_for(cutoff.value, (min(ends), max(ends)))
        if low is None and high is None:
            interval = "anywhere" if cutoff.interval else NONE
        elif low is None or high is None:
            interval = f"up to {written(high)}" if low is None else f"{written(low)} or more"
        else:
            interval = span((low, high), written)
        where = f", where {cutoff.history}" * (cutoff.history != "everyone")
        return [f"From {cutoff.below} to {cutoff.above}{where}", written(cutoff.value), interval]

    if not any(cutoff.interval for cutoff in stage.cutoffs):
        return []
    head = ["Cut-off", stage.cutoffs[0].column, "95% interval"]
    words = "Within a cut-off’s interval, the data can’t tell which of its two arms is better."
    return [Figures("Cut-offs", head, list(map(row, stage.cutoffs))), Paragraph(words, "aside")]


def _options(stage: StageResult) -> list[Block]:
    if len(stage.options) < 2:
        return []
    return [
        Heading("Open arms", minor=True),
        Points([f"Where {o.history} ({patients(o.patients)}): {', '.join(o.arms)}." for o in stage.options]),
        Paragraph(
            "Nobody with these histories received another arm, so the rule considers no other.", "aside"
        ),
    ]


def _counts(stage: StageResult, better: str) -> list[Block]:
    used = f"The regression used {patients(stage.n)}."
    if stage.no_decision:
        used += (
            f" Another {stage.no_decision:,} had no decision here, and carried their observed outcome back."
        )
    if stage.left_out:
        used += f" Left out: {'; '.join(f'{count:,} ({why})' for why, count in stage.left_out.items())}."
    if stage.tied:
        used += f" For {patients(stage.tied)} no one arm is best."
    if stage.withheld:
        return [Paragraph(used)]
    counts = (stage.received, stage.recommended, stage.pessimistic)
    return [
        RulePlots(stage.plots, better),
        Paragraph(used),
        Figures(
            "Patients on each arm",
            [stage.treatment, "Received", "Learnt rule", "Pessimistic rule"],
            [[arm, *(f"{count.get(arm, 0):,}" for count in counts)] for arm in stage.arms],
        ),
    ]


def _coefficients(stage: StageResult, noise: float) -> list[Block]:
    """A coefficient whose whole interval is within `noise` of zero is rounding error, and is shown as zero."""
    if not stage.coefficients:
        return [Paragraph(stage.intervals, "aside")] if stage.intervals else []
    lost = any(each.lost for each in stage.coefficients)
    rows = []
    for each in stage.coefficients:
        nothing = max(map(abs, (each.estimate, *(each.interval or ())))) < noise
        written = formatter(0) if nothing else formatter_for(each.estimate, each.interval)
        rows.append(
            [each.name, written(each.estimate), span(each.interval, written)] + [f"{each.lost:,}"] * lost
        )
    words = f"Effects are measured against {stage.treatment} = {stage.arms[0]}. {stage.intervals}"
    if lost:
        words += " An interval leaves out the resamples that couldn't estimate its coefficient."
    if stage.collinear:
        words += f" Collinear with the other terms, and left out: {', '.join(stage.collinear)}."
    return [
        Heading("Coefficients", minor=True),
        Figures("Coefficients", ["Term", "Estimate", "95% interval"] + ["Resamples lost"] * lost, rows),
        Paragraph(words, "aside"),
    ]


def _coverage(stage: StageResult) -> list[Block]:
    cells = stage.cells
    words = "Patients by history and by the arm that they received. A star marks an arm that the rule recommends there."
    if len(cells) > MOST_CELLS:
        words += (
            f" Of {len(cells):,} histories, these are the {MOST_CELLS} with fewest patients on a starred arm."
        )
        cells = sorted(
            cells, key=lambda c: min((c.received.get(a, 0) for a in c.recommended), default=math.inf)
        )
    rows = [
        [
            cell.history,
            *(
                "* " * bool(cell.recommended.get(arm)) + f"{cell.received.get(arm, 0):,}"
                for arm in stage.arms
            ),
        ]
        for cell in cells[:MOST_CELLS]
    ]
    chance = stage.propensities
    words += (
        f" The propensity, a patient's chance of the arm received, runs from {chance.least:.2g} to "
        f"{chance.most:.2g} with median {chance.median:.2g} ({chance.source.rstrip('.')})."
    )
    if chance.floored:
        words += f" It was raised to the floor for {patients(chance.floored)}."
    return [
        Heading("Coverage", minor=True),
        Figures("Coverage", ["History", *(f"{stage.treatment} = {arm}" for arm in stage.arms)], rows),
        Paragraph(words, "aside"),
    ]


def _values(result: Result, written: Format) -> list[Block]:
    if result.pessimistic_bound is None:
        return []
    drawn = [("Observed mean", "observed", result.observed_mean)]
    drawn += [(each.name, each.kind, each.doubly_robust) for each in result.regimes if each.doubly_robust]
    rows = [
        [
            each.name,
            estimate_text(each.doubly_robust, written),
            estimate_text(each.ipw, written),
            written(each.plug_in),
            f"{each.followers:,}",
            f"{each.effective_sample_size:,.0f}",
        ]
        for each in result.regimes
        if each.followers or each.plug_in is not None
    ]
    head = ["Regime", "Doubly robust", "Inverse probability", "Plug-in", "Followers", "Effective size"]
    return [
        Heading("The regimes compared"),
        Comparison(drawn, written),
        Figures("The regimes' values", head, rows),
        Paragraph(
            f"The observed mean is {estimate_text(result.observed_mean, written)}. "
            f"The pessimistic regime's bound, which carries later stages' uncertainty backwards, is "
            f"{written(result.pessimistic_bound)}."
        ),
        Paragraph(
            "Each 95% interval is for the mean outcome if everyone followed that regime, and not for its "
            "difference from another. The plug-in value trusts the regressions, and flatters a regime that was "
            "chosen with them. The inverse-probability value trusts the propensities, and the doubly robust one "
            "needs only one of the two to be right. Followers are patients whose every treatment agrees with "
            "the regime; the effective size is how many they are worth once weighted.",
            "aside",
        ),
    ]
