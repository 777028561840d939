"""A poster: a figure's panes alone, for a page that sets the words beside them."""

from __future__ import annotations

import io
import re
from base64 import b64decode, b64encode

from valuelab.export.draw.slide import Look, Shot, Slides
from valuelab.kit.scene.panes import Scene

BARE = Look(captions=False, controls=(), readouts=False)


def _lightened(drawing: str) -> bytes:
    """The drawing, with its typeface cut down to the characters that it shows."""
    from fontTools import subset
    from fontTools.ttLib import TTFont

    shown = "".join(re.findall(r"<text\b.*?</text>", drawing))
    characters = re.sub(r"<[^>]*>", "", shown) + '<>"' * ("&" in shown)

    def cut(packed: re.Match[str]) -> str:
        font, cutter, saved = (
            TTFont(io.BytesIO(b64decode(packed[0])), recalcTimestamp=False),
            subset.Subsetter(),
            io.BytesIO(),
        )
        cutter.populate(text=characters)
        cutter.subset(font)
        font.save(saved)
        return b64encode(saved.getvalue()).decode()

    return re.sub(r"(?<=font/woff2;base64,)[^)]+", cut, drawing).encode()


def poster_of(scene: Scene, shot: Shot, *, light: bool = True) -> bytes:
    """An SVG file. Making it `light` takes far longer than drawing it."""
    drawing = Slides(scene, [shot], BARE).svg()
    return _lightened(drawing) if light else drawing.encode()
