"""What the share dialog needs from the build, and the posters that stand in for figures."""

from __future__ import annotations

import json
from functools import cache, partial
from typing import TYPE_CHECKING

from valuelab import sources
from valuelab.cache import cached_bytes, digest, digest_of
from valuelab.export import picture
from valuelab.export.draw.slide import Shot
from valuelab.export.poster import poster_of
from valuelab.kit.scene.encoding import encode
from valuelab.kit.scene.panes import DiagramPane
from valuelab.resources import PACKAGE
from valuelab.runtime.worker import service

if TYPE_CHECKING:
    from valuelab.site.site import Site


@cache
def _drawing_code() -> str:
    return digest_of(PACKAGE / "export")


def poster(site: Site, figure_id: str) -> str:
    """Add a picture of a figure's panes at their defaults, and return its name in assets/."""

    def draw() -> bytes:
        scene = picture.scene(figure_id, site.traces)
        state = {widget.control.name: widget.control.default for widget in scene.widgets}
        shot = Shot(state, service.decode(site.runtime.frames[figure_id]))
        return poster_of(scene, shot, light=not site.files.draft)

    key = digest(site.figures[figure_id].key, _drawing_code(), str(site.files.draft))
    return site.files.asset(f"poster-{figure_id}.svg", cached_bytes("figure-poster", key, draw))


def _scene(site: Site, figure_id: str) -> bytes:
    scene = picture.scene(figure_id, site.traces)
    for pane in scene.panes:
        if isinstance(pane, DiagramPane) and pane.undrawable:
            print(
                f"Pictures of {figure_id} leave out a diagram, because it uses {pane.undrawable}.", flush=True
            )
    return json.dumps(encode(scene)).encode()


def add(site: Site) -> None:
    """One archive for the figures' worker: the code that draws, and each figure's scene."""
    members = sources.shipped("export/draw", "kit/scene", "spreadsheet.py")
    members = {path: members[path] for path in members.keys() - sources.core().keys()}
    for each, figure in site.figures.items():
        scene = cached_bytes("scene", figure.key, partial(_scene, site, each))
        members[f"valuelab/export/draw/scenes/{each}.json"] = scene
    site.settings["share"] = {"archive": site.files.archive("pictures", members)}
