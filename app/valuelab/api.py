"""`valuelab.figure`: a figure from Python."""

from __future__ import annotations

from pathlib import Path

from valuelab import registry
from valuelab.kit import Value
from valuelab.kit.panel.live import LiveFigure
from valuelab.lessons import own_lessons
from valuelab.lessons.own_traces import over_ours
from valuelab.resources import read_traces


def figure(
    figure_id: str,
    preset: str | None = None,
    /,
    *,
    lessons: Path | str | None = None,
    traces: Path | str | None = None,
    **values: Value,
) -> LiveFigure:
    """A live figure for Jupyter or `panel serve`, such as `figure("w2w", "on-policy", gamma=0.6)`.

    `lessons` is a course's folder, whose own figures can then be named. `traces` is a folder of your recordings.
    """
    if lessons is not None:
        own_lessons.mount(Path(lessons))
    folder = over_ours(None if traces is None else Path(traces))
    kind = registry.fitted_model(figure_id, folder)
    model = kind(read_traces(kind.traces, folder), **(kind.preset(preset) if preset else {}) | values)
    return LiveFigure(figure_id, model, registry.builder_of(figure_id))
