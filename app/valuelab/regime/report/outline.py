"""What the results say, and in what order. The page, the report and the plain text all set out this outline.

Every string here is plain text, which each layout escapes in its own way.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from valuelab.regime.estimate.result import Estimate, Interval, Result, RulePlot, StageResult

NONE = "n/a"
MOST_CELLS = 24
Format: TypeAlias = Callable[[float | None], str]


@dataclass(frozen=True)
class Heading:
    text: str
    minor: bool = False


@dataclass(frozen=True)
class Paragraph:
    text: str
    kind: str = ""  # "decision" stands out, and "aside" recedes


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


def formatter(precision: float) -> Format:
    """Writes numbers to the place of the second digit of `precision`."""
    places = 1 - math.floor(math.log10(precision)) if 0 < precision < math.inf else 2

    def written(value: float | None) -> str:
        if value is None or not math.isfinite(value):
            return NONE
        plain = places <= 7 and abs(value) < 1e12
        text = f"{value:z,.{max(places, 0)}f}" if plain else f"{value:z.3g}"
        return text.replace("-", "−")

    return written


def _formatter_for(value: float, interval: Interval | None) -> Format:
    width = interval[1] - interval[0] if interval else 0
    return formatter(width / 2 if width > 1e-9 * abs(value) else abs(value) / 10)


def _span(interval: Interval | None, written: Format) -> str:
    return f"{written(interval[0])} to {written(interval[1])}" if interval else NONE


def estimate_text(estimate: Estimate | None, written: Format) -> str:
    if estimate is None:
        return NONE
    return written(estimate.value) + (f" ({_span(estimate.interval, written)})" if estimate.interval else "")


def patients(count: int) -> str:
    return "1 patient" if count == 1 else f"{count:,} patients"


def outline(result: Result) -> list[Block]:
    written = _formatter_for(result.value.value, result.value.interval)
    better = "lower" if result.spec["goal"].startswith("min") else "higher"
    blocks: list[Block] = [_headline(result, written, better)]
    if result.notes:
        blocks += [Heading("Notes on these data"), Points(result.notes)]
    for k, stage in enumerate(result.stages, 1):
        blocks += [Heading(f"Stage {k}: {stage.treatment}"), *_rule(stage, better)]
        blocks += _coefficients(stage, 1e-13 * abs(result.observed_mean.value)) + _coverage(stage)
    return blocks + _values(result, written)


def _headline(result: Result, written: Format, better: str) -> Headline:
    parts = [stage["reward"] for stage in result.spec["stages"] if "reward" in stage]
    parts += [result.spec["outcome"]] if "outcome" in result.spec else []
    interval = result.value.interval
    return Headline(
        f"Mean {' + '.join(dict.fromkeys(parts))} under the learnt regime",
        written(result.value.value),
        f"95% interval {_span(interval, written)}" if interval else "no interval",
        [
            f"The observed mean is {written(result.observed_mean.value)}, and {better} is better. "
            f"The table holds {patients(result.patients)}.",
            result.value_is,
        ],
        result.assumptions,
    )


def _rule(stage: StageResult, better: str) -> list[Block]:
    used = f"The regression used {patients(stage.n)}."
    if stage.no_decision:
        used += (
            f" Another {stage.no_decision:,} had no decision here, and carried their observed outcome back."
        )
    if stage.left_out:
        used += f" Left out: {'; '.join(f'{count:,} ({why})' for why, count in stage.left_out.items())}."
    if stage.tied:
        used += f" For {patients(stage.tied)} no one arm is best."
    counts = (stage.received, stage.recommended, stage.pessimistic)
    return [
        Paragraph(stage.rule, "decision"),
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
        written = formatter(0) if nothing else _formatter_for(each.estimate, each.interval)
        rows.append(
            [each.name, written(each.estimate), _span(each.interval, written)] + [f"{each.lost:,}"] * lost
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
