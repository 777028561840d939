"""The colours. A tone means the same thing in every plot, equation and sentence."""

from __future__ import annotations

from typing import Literal, TypeAlias

Theme: TypeAlias = Literal["light", "dark"]
Tone: TypeAlias = Literal[
    "paper",
    "panel",
    "rule",
    "muted",
    "ink",
    "truth",
    "estimate",
    "returns",
    "target",
    "remedy",
    "danger",
    "data",
    "method1",
    "method2",
    "method3",
    "method4",
]

# Hues after Okabe and Ito's colour-blind-safe set, darkened or lightened until each reads as text.
# The page finds a mark's tone from its light colour, so no two tones may share one.
TONES: dict[Tone, dict[Theme, str]] = {
    "paper": {"light": "#fffefb", "dark": "#15181d"},
    "panel": {"light": "#f5f3ee", "dark": "#1f242b"},
    "rule": {"light": "#e2dfd7", "dark": "#323944"},
    "muted": {"light": "#61656d", "dark": "#a0a8b4"},
    "ink": {"light": "#1e2227", "dark": "#e7e9ec"},
    "truth": {"light": "#3d424a", "dark": "#cfd3d9"},  # always dashed
    "estimate": {"light": "#0a65ad", "dark": "#62b4f2"},  # bootstrapped values: TD, Q, the online network
    "returns": {"light": "#007657", "dark": "#3ec9a0"},  # returns, and what is learned from them alone
    "target": {"light": "#9c5d00", "dark": "#edb04a"},  # targets, and the frozen network
    "remedy": {"light": "#9b3d86", "dark": "#e59ad2"},  # a correction: double DQN, CQL's penalty
    "danger": {"light": "#bf3a10", "dark": "#ff8b66"},  # divergence, and wrong choices
    "data": {"light": "#746a54", "dark": "#b7aa8b"},  # where the data are
    # These mean nothing in themselves. They tell apart methods that no tone above describes.
    "method1": {"light": "#5145b5", "dark": "#aaa2f7"},
    "method2": {"light": "#677000", "dark": "#bcc94a"},
    "method3": {"light": "#00707f", "dark": "#6fdbe8"},
    "method4": {"light": "#a3204f", "dark": "#f7869f"},
}


def css_variables(theme: Theme) -> str:
    """The tones as CSS declarations, such as `--estimate: #0a65ad;`."""
    return f"color-scheme:{theme};" + "".join(f"--{tone}:{shades[theme]};" for tone, shades in TONES.items())
