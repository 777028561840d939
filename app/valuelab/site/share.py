"""What the share dialog needs from the build, and the posters that stand in for figures."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

from valuelab.cache import files_under
from valuelab.export import picture
from valuelab.export.draw.slide import Shot
from valuelab.export.poster import poster_of
from valuelab.kit.scene.encoding import encode
from valuelab.kit.scene.panes import DiagramPane
from valuelab.resources import PACKAGE
from valuelab.runtime.worker import service

if TYPE_CHECKING:
    from valuelab.site.site import Site


def poster(site: Site, figure_id: str) -> str:
    """Add a picture of a figure's panes at their defaults, and return its name in assets/."""
    scene = picture.scene(figure_id, site.traces)
    state = {widget.control.name: widget.control.default for widget in scene.widgets}
    shot = Shot(state, service.decode(site.runtime.frames[figure_id]))
    return site.files.asset(f"poster-{figure_id}.svg", poster_of(scene, shot))


def add(site: Site) -> None:
    """One archive for the figures' worker: the code that draws, and each figure's scene."""
    paths = [PACKAGE / name for name in ("export/__init__.py", "spreadsheet.py")]
    paths += [*files_under(PACKAGE / "export" / "draw"), *files_under(PACKAGE / "kit" / "scene")]
    sources = {path.relative_to(PACKAGE.parent).as_posix(): path.read_bytes() for path in paths}
    for figure_id in site.cards:
        scene = picture.scene(figure_id, site.traces)
        sources[f"valuelab/export/draw/scenes/{figure_id}.json"] = json.dumps(encode(scene)).encode()
        for pane in scene.panes:
            if isinstance(pane, DiagramPane) and pane.undrawable:
                print(
                    f"Pictures of {figure_id} leave out a diagram, because it uses {pane.undrawable}.",
                    flush=True,
                )
    site.settings["share"] = {"archive": site.files.archive("pictures", sources)}
