"""A mark's further keywords, which have Bokeh's names. The scene takes those that it has a place for."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

from valuelab.kit.scene.marks import Column, Labels, Mark
from valuelab.kit.scene.tones import TONES

# Each keyword's place: the part of the mark, if any, and the field.
PLACES = {
    "line_color": ("stroke", "colour"),
    "line_alpha": ("stroke", "opacity"),
    "line_width": ("stroke", "width"),
    "line_dash": ("stroke", "dash"),
    "line_cap": ("stroke", "cap"),
    "line_join": ("stroke", "join"),
    "fill_color": ("fill", "colour"),
    "fill_alpha": ("fill", "opacity"),
    "text_color": ("fill", "colour"),
    "text_alpha": ("fill", "opacity"),
    "background_fill_color": ("backing", "colour"),
    "background_fill_alpha": ("backing", "opacity"),
    "text_font_size": (None, "size"),
    "text_font_style": (None, "style"),
    "x_offset": (None, "dx"),
    "y_offset": (None, "dy"),
    "anchor": (None, "anchor"),
    "angle": (None, "angle"),
    "marker": (None, "marker"),
    "size": (None, "size"),
    "level": (None, "under"),
}
NAMED_DASHES = {
    "solid": (),
    "dashed": (6,),
    "dotted": (2, 4),
    "dotdash": (2, 4, 6, 4),
    "dashdot": (6, 4, 2, 4),
}
REMS = {"px": 1 / 16, "pt": 1 / 12, "em": 1, "rem": 1}
TONE_OF_ANY_THEME = {colour: tone for tone, shades in TONES.items() for colour in shades.values()}


def _read(keyword: str, given: Any) -> Any:
    """A keyword's value as a scene holds it, or a LookupError if only Bokeh would understand it."""
    if isinstance(given, dict) and given.keys() in ({"value"}, {"field"}):
        (given,) = given.values()
    kind = keyword.rpartition("_")[2]
    if kind == "color" and (given is None or isinstance(given, str)):
        return TONE_OF_ANY_THEME.get(given or "", given)
    if kind == "dash" and isinstance(given, list | tuple):
        return tuple(given)
    if isinstance(given, str):
        if kind == "dash":
            return NAMED_DASHES[given]
        if kind == "level":
            return {"image": True, "underlay": True, "glyph": False}[given]
        if keyword == "text_font_size":
            length, unit = re.findall(r"^([\d.]+)([a-z]+)$", given)[0]
            return float(length) * REMS[unit]
        return given if kind in ("cap", "join", "style", "anchor", "marker") else Column(given)
    if isinstance(given, Real) and kind != "color":
        return float(given)
    raise LookupError(keyword)


def styled(mark: Mark, keywords: Mapping[str, Any]) -> Mark:
    """The mark with these keywords applied. The rest become its extras, which show live and not in pictures."""
    given, extras = dict(keywords), {}
    if "alpha" in given:
        alpha = given.pop("alpha")
        parts = ["text"] if isinstance(mark, Labels) else ["line", "fill"][: 1 + mark.FILLED]
        given = {f"{part}_alpha": alpha for part in parts} | given
    if "angle_units" in given and "angle" in given:  # a scene knows only radians
        extras["angle"] = given.pop("angle")
    for keyword, value in given.items():
        try:
            part, name = PLACES[keyword]
            change = {name: _read(keyword, value)}
            mark = replace(mark, **({part: replace(getattr(mark, part), **change)} if part else change))
        except (LookupError, AttributeError, TypeError):  # the last two: this kind of mark has no such field
            extras[keyword] = value
    return replace(mark, extras=extras)
