"""The results' plots, as HTML with inline SVG.

Positions are percentages and the SVG has no viewBox, so a plot fits any width while its text keeps its size.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from html import escape
from itertools import pairwise

from valuelab.kit import spread
from valuelab.kit.scene.ticks import round_ticks
from valuelab.regime.estimate.result import RulePlot
from valuelab.regime.numerals import formatter
from valuelab.regime.report.outline import Comparison, RulePlots, estimate_text, patients

ARM_TONES = ("estimate", "target", "returns", "remedy", "data")
MOST_GROUPS = 12
HEIGHT, LINE = 170, 15  # pixels: the curves' area, and a line of text


def _scale(values: Sequence[float], start: float, end: float) -> Callable[[float], float]:
    low, high = min(values), max(values)
    return lambda value: start + (end - start) * ((value - low) / (high - low) if high > low else 0.5)


def _ticks(values: Sequence[float]) -> dict[float, str]:
    """Two to five round numbers within the values' range."""
    low, high = min(values), max(values)
    if high - low <= 1e-12 * abs(high):
        return {low: f"{low:z.4g}"}
    ticks = round_ticks(low, high, 4)
    return dict(ticks[:: 1 + (len(ticks) > 5)])


def _tone(arm: int) -> str:
    return f"var(--{ARM_TONES[arm % len(ARM_TONES)]})"


def _short(text: str, most: int, others: Iterable[str] = ()) -> str:
    """The start, and the last letters too if `others` start alike."""
    if len(text) <= most:
        return escape(text)
    tail = 5 * (sum(other.startswith(text[: most - 1]) for other in others) > 1)
    return escape(f"{text[: most - 1 - tail].rstrip()}…{text[len(text) - tail :]}")


def _is_curve(plot: RulePlot) -> bool:
    return len(plot.x or []) > 2


def rule_plots(block: RulePlots) -> str:
    if not block.plots:
        return ""
    gains = [
        gain for plot in block.plots if not _is_curve(plot) for arm in plot.gain.values() for gain in arm
    ]
    reach = max((abs(gain) for gain in gains if gain), default=0.0)
    drawn = "".join(_curves(plot) if _is_curve(plot) else _bars(plot, reach) for plot in block.plots)
    caption = f"Each arm's fitted outcome, less the mean over the arms; {block.better} is better."
    if len(block.plots) > 1:
        caption += " Each plot averages over the other columns."
    if 'class="strip"' in drawn:
        caption += " The strip shows the share of patients who are recommended each arm."
    return f'<figure><div class="plots">{drawn}</div><figcaption>{caption}</figcaption></figure>'


def _curves(plot: RulePlot) -> str:
    """A labelled curve for each arm along a numeric column, over a strip of who is recommended what."""
    xs = plot.x or []
    gains = [0.0] + [gain for curve in plot.gain.values() for gain in curve if gain is not None]
    height = max(HEIGHT, LINE * (len(plot.gain) + 1))
    across, up = _scale(xs, 0, 100), _scale(gains, height - 8, 8)
    marks, ends = [], []
    levels = _ticks(gains)
    for value, label in levels.items():
        kind = "zero" if value == 0 else "grid"
        marks.append(f'<line class="{kind}" x2="100%" y1="{up(value):.1f}" y2="{up(value):.1f}"/>')
        marks.append(f'<text x="-7" y="{up(value) + 4:.1f}" text-anchor="end">{label}</text>')
    for at, (arm, curve) in enumerate(plot.gain.items()):
        points = [(across(x), up(gain)) for x, gain in zip(xs, curve, strict=True) if gain is not None]
        if points:
            path = " ".join(f"{x:.2f},{y:.1f}" for x, y in points[:1] + points)
            marks.append(
                f'<svg height="{height}" viewBox="0 0 100 {height}" preserveAspectRatio="none">'
                f'<polyline points="{path}" style="stroke:{_tone(at)}"/></svg>'
            )
            ends.append((points[-1][1], at, arm))
    baselines = spread([y + 4 for y, _, _ in ends], LINE, LINE, height).tolist() if ends else []
    for baseline, (_, at, arm) in zip(baselines, ends, strict=True):
        marks.append(
            f'<text class="arm" x="100%" dx="7" y="{baseline:.1f}" style="fill:{_tone(at)}">'
            f"{_short(arm, 13, plot.gain)}</text>"
        )
    marks.append(
        f'<g class="strip" transform="translate(0 {height + 4})">{_strip(plot, list(map(across, xs)))}</g>'
    )
    for value, label in _ticks(xs).items():
        marks.append(f'<text x="{across(value):.2f}%" y="{height + 36}" text-anchor="middle">{label}</text>')
    marks.append(
        f'<text class="axis" x="50%" y="{height + 54}" text-anchor="middle">{_short(plot.column, 36)}</text>'
    )
    left = 10 + 7 * max(map(len, levels.values()))
    right = 12 + 8.5 * min(max(map(len, plot.gain)), 13)
    return (
        f'<div style="padding:0 {right}px 0 {left}px"><svg height="{height + 60}" role="img" '
        f'aria-label="Each arm’s fitted outcome against {escape(plot.column)}">{"".join(marks)}</svg></div>'
    )


def _strip(plot: RulePlot, places: list[float]) -> str:
    edges = [0.0, *(round((a + b) / 2, 2) for a, b in pairwise(places)), 100.0]
    boxes = []
    for group, count in enumerate(plot.patients):
        top = 0.0
        for at, arm in enumerate(plot.gain):
            if count and arm in plot.recommended and (tall := 16 * plot.recommended[arm][group] / count):
                boxes.append(
                    f'<rect x="{edges[group]:.2f}%" width="{edges[group + 1] - edges[group]:.2f}%" '
                    f'y="{top:.1f}" height="{tall:.1f}" style="fill:{_tone(at)}"/>'
                )
                top += tall
    return "".join(boxes)


def _row(name: str, marks: str, value: str, kind: str = "") -> str:
    return (
        f'<div class="row {kind}"><span>{escape(name)}</span>'
        f'<svg height="24" aria-hidden="true">{marks}</svg><span>{value}</span></div>'
    )


def _bars(plot: RulePlot, reach: float) -> str:
    """A bar for each arm within each level of a category, on a scale from −reach to reach."""
    across, written = _scale([-reach, reach], 0, 100), formatter(reach)
    groups = sorted(sorted(range(len(plot.labels)), key=lambda group: -plot.patients[group])[:MOST_GROUPS])
    rows = []
    for group in groups:
        level = f"{plot.column} = {plot.labels[group]}" if plot.column else "Everyone"
        rows.append(f'<p class="group"><b>{escape(level)}</b> {patients(plot.patients[group])}</p>')
        for at, (arm, curve) in enumerate(plot.gain.items()):
            if (gain := curve[group]) is None:
                continue
            given = plot.recommended[arm][group] if arm in plot.recommended else 0
            marks = (
                f'<rect x="{min(across(gain), 50):.2f}%" width="{abs(across(gain) - 50):.2f}%" y="6" height="12" '
                f'style="fill:{_tone(at)}"/><line class="zero" x1="50%" x2="50%" y2="24"/>'
            )
            value = written(gain) + (f" <small>best for {given:,}</small>" if given else "")
            rows.append(_row(arm, marks, value, "chosen" if given == plot.patients[group] else ""))
    if len(plot.labels) > len(groups):
        rows.append(f'<p class="group">The {len(groups)} commonest of {len(plot.labels)} levels.</p>')
    return f'<div class="rows bars">{"".join(rows)}</div>'


def comparison_plot(block: Comparison) -> str:
    """Each regime's value and interval, against a line at the observed mean."""
    drawn = [row for row in block.rows if math.isfinite(row[2].value)]
    if not drawn:
        return ""
    ends = [end for _, _, each in drawn for end in (each.value, *(each.interval or ())) if math.isfinite(end)]
    across = _scale(ends, 3, 97)
    observed = f"{across(drawn[0][2].value):.2f}%"
    rows = []
    for name, kind, each in drawn:
        marks = f'<line class="observed" x1="{observed}" x2="{observed}" y2="24"/>'
        if each.interval:
            low, high = map(across, each.interval)
            marks += f'<line class="span" x1="{low:.2f}%" x2="{high:.2f}%" y1="12" y2="12"/>'
        marks += f'<circle cx="{across(each.value):.2f}%" cy="12" r="4"/>'
        rows.append(_row(name, marks, estimate_text(each, block.written), kind))
    ticks = "".join(
        f'<text x="{across(value):.2f}%" y="16" text-anchor="middle">{label}</text>'
        for value, label in _ticks(ends).items()
    )
    return (
        f'<figure><div class="rows forest">{"".join(rows)}{_row("", ticks, "")}</div>'
        "<figcaption>Doubly robust values with 95% intervals. The upright line is the observed mean.</figcaption>"
        "</figure>"
    )
