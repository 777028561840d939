r"""Named places in equations and diagrams, which a frame's readouts and flags fill.

In markup, `<tspan data-slot="loss"></tspan>` takes a readout's text, `data-value="angle"` sets the
CSS variable `--value` to a readout's number, and `data-flag="acting"` gains `data-on` while that flag
is raised. In TeX, `\slot{loss}` takes a readout's text and `{\tone{target} y}` colours a group.
"""

from __future__ import annotations

import html
import re

from valuelab.kit.model.frame import Frame
from valuelab.kit.theme import TONE_OF


def plain_tex(tex: str) -> str:
    """TeX that any typesetter takes: tones become colours, and slots become words that `open_slots` finds."""
    for colour, tone in TONE_OF.items():
        tex = tex.replace(rf"\tone{{{tone}}}", rf"\color{{{colour}}}")
    return re.sub(r"\\slot\{(\w+)\}", lambda slot: rf"\text{{SLOT{slot[1].encode().hex()}TOLS}}", tex)


def open_slots(typeset: str) -> str:
    """Turn typeset `plain_tex` into markup with slots, and with colours that follow the theme."""
    for colour, tone in TONE_OF.items():
        typeset = typeset.replace(f'mathcolor="{colour}"', f'style="color:{colour}"')
        typeset = typeset.replace(f"color:{colour}", f"color:var(--{tone})")
    return re.sub(
        r"SLOT([0-9a-f]+)TOLS",
        lambda slot: f'<span data-slot="{bytes.fromhex(slot[1]).decode()}"></span>',
        typeset,
    )


def fill(markup: str, frame: Frame) -> str:
    """The markup as it looks in a frame. A slot that the frame has no readout for is a KeyError."""
    readouts = frame.readouts
    markup = re.sub(r'data-slot="(\w+)"[^>]*>', lambda m: m[0] + html.escape(readouts[m[1]].text), markup)
    markup = re.sub(r'data-value="(\w+)"', lambda m: f'{m[0]} style="--value:{readouts[m[1]].value}"', markup)
    return re.sub(r'data-flag="(\w+)"', lambda m: m[0] + " data-on" * bool(frame.flags.get(m[1])), markup)
