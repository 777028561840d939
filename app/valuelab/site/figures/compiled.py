"""Figures as the static site needs them. Compiling one takes Panel, so they are kept between builds."""

from __future__ import annotations

import json
from dataclasses import dataclass
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Any

from valuelab import registry
from valuelab.assets import Asset, Files, gzip_cached
from valuelab.cache import cached, digest
from valuelab.resources import PACKAGE, STATIC
from valuelab.runtime import host_frames
from valuelab.runtime.figures import Runtime


@dataclass(frozen=True)
class CompiledFigure:
    key: str  # a digest of all that it was made from
    id: str
    title: str
    summary: str  # that of the default state
    markup: list[str]  # in a lesson, and alone
    showing: list[str]  # the controls that a reader first sees
    spec: dict[str, Any]  # what the page's script must know
    entry: dict[str, Any]  # its part of figures.json

    def html(self, *, alone: bool, poster: str = "") -> str:
        """The figure's markup, with the default frame's words and numbers already in it, and any poster's."""
        stage = '<div class="vl-stage">'
        return self.markup[alone].replace(stage, poster + stage)


def add_bokeh(files: Files) -> Asset:
    """BokehJS and its widgets as one script. Our Panel widgets are all drawn by those, without Panel's own."""
    folder = Path(
        str(metadata.distribution("bokeh").locate_file("bokeh/server/static/js"))
    )  # importing it is slow
    scripts = ((folder / f"{part}.min.js").read_bytes() for part in ("bokeh", "bokeh-widgets"))
    return files.payload("bokeh", gzip_cached(b"\n;".join(scripts)))


def _compile(folder: Path, figure_id: str, frame: str, traces: Path) -> None:
    from valuelab.site.figures.compile_views import compile_view

    with host_frames.blaming(f"figures/{registry.folder_of(figure_id).name}/view.py"):
        compile_view(folder, figure_id, frame, traces)


def add_figures(files: Files, ids: list[str], runtime: Runtime, traces: Path) -> dict[str, CompiledFigure]:
    shared = [
        STATIC / name
        for name in ("features/page/figure.html", "features/page/widgets.css", "runtime/tools/typeset.ts")
    ]
    shared += [PACKAGE / name for name in ("site/figures/compile_views.py", "lessons/maths.py")]
    code, figures = digest(*(path.read_bytes() for path in shared)), {}
    for each in ids:
        frame = runtime.frames[each]
        key = digest(code, each, frame, host_frames.view_fingerprint(each, traces))
        folder = cached("figure", key, partial(_compile, figure_id=each, frame=frame, traces=traces))
        figures[each] = CompiledFigure(key, **json.loads((folder / "figure.json").read_bytes()))
        bundle = files.payload(f"figure-{each}", (folder / "bundle.gz").read_bytes())
        figures[each].spec.update(needs=runtime.needs[each], bundle=bundle)
    return figures
