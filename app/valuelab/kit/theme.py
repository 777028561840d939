"""The tones and the typeface, as pages and views use them."""

from __future__ import annotations

from valuelab.kit.scene.tones import TONES, Theme, Tone, css_variables

__all__ = ["CSS_CLASSES", "FONT", "TONES", "TONE_OF", "Theme", "Tone", "css_variables"]

TONE_OF = {shades["light"]: tone for tone, shades in TONES.items()}
CSS_CLASSES = "".join(f".{tone}{{color:var(--{tone});fill:var(--{tone})}}" for tone in TONES)
FONT = "Inter Variable, system-ui, sans-serif"
