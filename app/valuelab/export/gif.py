"""An animated GIF of a sweep, made on this computer."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from PIL import Image

from valuelab.export.draw.slide import Look, Shot, Slides
from valuelab.export.draw.sweep import GIF_WIDTH, Sweep
from valuelab.export.picture import rasterise
from valuelab.kit.model.base import Model
from valuelab.kit.scene.panes import Scene

UNSEEN = 255


def _pixels(png: bytes) -> np.ndarray[Any, Any]:
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGBA"))


def _indexed(pngs: list[bytes]) -> Iterator[Image.Image]:
    """Pictures in one palette, so that colours don't flicker and unchanged parts cost nothing."""
    sample = Image.fromarray(np.vstack([_pixels(each)[::4, ::4, :3].copy() for each in pngs]))
    palette = np.reshape(sample.quantize(255).getpalette() or [], (-1, 3))
    # Pillow's own matching is rough, and would tint the paper. Each colour is looked up once, exactly.
    nearest = np.full(1 << 24, UNSEEN, np.uint8)
    for each in map(_pixels, pngs):  # unpacked afresh, so that a long sweep never holds them all
        codes = each.view("<u4")[..., 0] & 0xFFFFFF
        fresh = np.unique(codes[nearest[codes] == UNSEEN])
        colours = fresh[:, None] >> [0, 8, 16] & 0xFF
        nearest[fresh] = ((palette**2).sum(axis=1) - 2 * colours @ palette.T).argmin(axis=1)
        image = Image.fromarray(nearest[codes])
        image.putpalette(palette.ravel().tolist())
        yield image


def gif(scene: Scene, model: Model, sweep: Sweep, look: Look, report: Callable[[int, int], None]) -> bytes:
    """`report` hears how many of how many frames are computed."""
    shots: list[Shot] = []
    for value in sweep.values:
        report(len(shots), len(sweep.values))
        moved = type(model)(model.recordings, **model.state | {sweep.control: value})
        shots.append(Shot(moved.state, moved.frame()))
    report(len(shots), len(shots))
    slides = Slides(scene, shots, look)
    first, *rest = _indexed([rasterise(slides.svg(index), GIF_WIDTH) for index in range(len(shots))])
    saved = io.BytesIO()
    first.save(saved, "GIF", save_all=True, append_images=rest, duration=sweep.delays, loop=0, disposal=1)
    return saved.getvalue()
