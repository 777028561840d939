"""Pictures of a figure, made on this computer with no browser.

Frames and PNGs are cached, so that a second picture doesn't repeat a simulation.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import resvg_py

import valuelab_sims
from valuelab import figures
from valuelab.export.draw import slide, table
from valuelab.export.draw.pen import TYPEFACE, widths
from valuelab.export.draw.slide import Look, Shot, Slides
from valuelab.kit import service
from valuelab.kit.frame import Frame
from valuelab.kit.model import Model
from valuelab.kit.scene.panes import Scene
from valuelab.resources import TRACES, read_traces
from valuelab.site.cache import cached, digest, digest_of

HERE = Path(__file__).parent
PNG_WIDTH = 2560


def kept(kind: str, key: str, make: Callable[[], bytes]) -> bytes:
    """What `make` returns, now or on an earlier run."""
    return (cached(kind, key, lambda folder: (folder / kind).write_bytes(make())) / kind).read_bytes()


@cache
def _ours() -> str:
    """A process imports our own code once, so one digest of it serves."""
    return digest_of(HERE.parent / "figures", HERE.parent / "kit", Path(valuelab_sims.__file__).parent)


def _inputs(figure_id: str, traces: Path) -> str:
    """A digest of all that a figure's model and view are made from."""
    recordings = read_traces(figures.model_of(figure_id).traces, traces)
    return digest(figure_id, _ours(), digest_of(*map(Path, figures.__path__[1:])), *recordings.values())


def scene(figure_id: str, traces: Path = TRACES) -> Scene:
    """How to draw a figure's frames."""
    return figures.view_of(figure_id, traces=traces).scene(figure_id)


def model_at(figure_id: str, state: Mapping[str, Any], traces: Path = TRACES) -> Model:
    """A figure's model with these values, and the defaults for the rest. A bad one is a ValueError."""
    model = figures.model_of(figure_id)
    recordings = read_traces(model.traces, traces)
    return model.fitted(recordings)(recordings, **state)


def shot(figure_id: str, state: Mapping[str, Any], traces: Path = TRACES) -> Shot:
    model = model_at(figure_id, state, traces)
    key = digest(_inputs(figure_id, traces), json.dumps(model.state), metadata.version("numpy"))
    return Shot(
        model.state,
        service.decode(kept("frame", key, lambda: service.encode(model.frame()).encode()).decode()),
    )


def svg(
    figure_id: str,
    state: Mapping[str, Any],
    *,
    theme: str = "light",
    captions: bool = True,
    controls: Sequence[str] | None = None,
    traces: Path = TRACES,
) -> str:
    """A 16:9 vector picture. `controls` names the settings to print under its title."""
    shots = [shot(figure_id, state, traces)]
    return Slides(scene(figure_id, traces), shots, Look(theme, captions, controls)).svg()


def png(figure_id: str, state: Mapping[str, Any], *, width: int = PNG_WIDTH, **options: Any) -> bytes:
    """That same picture as a PNG. It takes the options of `svg`."""
    drawing = svg(figure_id, state, **options)
    return kept("png", digest(drawing, str(width)), lambda: rasterise(drawing, width))


def alt(figure_id: str, state: Mapping[str, Any], *, traces: Path = TRACES) -> str:
    """Words that stand in for the picture."""
    return slide.alt(scene(figure_id, traces), shot(figure_id, state, traces))


def csv_of(figure_id: str, frame: Frame, *, traces: Path = TRACES) -> bytes:
    """What the picture of a frame plots, as a CSV file."""
    return table.csv(scene(figure_id, traces), frame).encode()


def _unpack_typeface(folder: Path) -> None:
    from fontTools.ttLib import TTFont

    for packed in TYPEFACE.glob("*.woff2"):
        font = TTFont(packed)
        font.flavor = None  # resvg reads only plain TrueType
        font.save(folder / f"{packed.stem}.ttf")


def rasterise(drawing: str, width: int) -> bytes:
    """One of our SVGs as a PNG. This computer's fonts are searched only for characters that ours lacks."""
    fonts = sorted(map(str, cached("typeface", digest_of(TYPEFACE), _unpack_typeface).iterdir()))
    covered = set(drawing) <= {"\n", *widths()["400"]}
    return bytes(
        resvg_py.svg_to_bytes(svg_string=drawing, width=width, font_files=fonts, skip_system_fonts=covered)
    )
