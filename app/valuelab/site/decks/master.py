"""An empty 16:9 presentation in the course's colours, with the three layouts that a deck uses."""

from __future__ import annotations

import re
from typing import Any

from pptx import Presentation
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Inches

from valuelab.kit.theme import TONES, Tone

Box = tuple[float, float, float, float]  # left, top, width and height, in inches

WIDTH, HEIGHT = 40 / 3, 7.5
TITLE: Box = (0.7, 0.35, 11.93, 0.85)
BODY: Box = (0.7, 1.4, 11.93, 5.5)
PICTURE: Box = (1.96, 1.15, 9.42, 5.3)
LINK: Box = (10.2, 7.0, 2.43, 0.35)
OPENING, WORDS, FIGURE = "Title Slide", "Title and Content", "Picture with Caption"
# Each layout's placeholders, by their index: where they go, and their type's size.
LAYOUTS: dict[str, dict[int, tuple[Box, int]]] = {
    OPENING: {0: ((1.1, 1.7, 11.1, 1.8), 54), 1: ((1.1, 3.6, 11.1, 2.6), 26)},
    WORDS: {0: (TITLE, 34), 1: (BODY, 28)},
    FIGURE: {0: (TITLE, 34), 1: (PICTURE, 20), 2: ((0.7, 6.45, 11.93, 0.6), 20)},
}
SCHEME: dict[str, Tone] = {
    "dk1": "ink",
    "lt1": "paper",
    "dk2": "muted",
    "lt2": "panel",
    "accent1": "estimate",
    "accent2": "returns",
    "accent3": "target",
    "accent4": "remedy",
    "accent5": "danger",
    "accent6": "data",
    "hlink": "estimate",
    "folHlink": "estimate",
}


def inches(box: Box) -> list[Any]:
    return [Inches(each) for each in box]


def place(shape: Any, box: Box) -> None:
    shape.left, shape.top, shape.width, shape.height = inches(box)


def _restyle(shape: Any, box: Box, points: int, *, title: bool) -> None:
    place(shape, box)
    (usual,) = shape.element.xpath(".//a:lstStyle")
    unbulleted = shape.element.xpath(".//a:lvl1pPr/a:buNone")
    opening = 'marL="0" indent="0"><a:buNone/>' if unbulleted else ">"
    style = (
        f'<a:lstStyle {nsdecls("a")}><a:lvl1pPr algn="l" {opening}'
        f'<a:defRPr sz="{100 * points}" b="{int(title)}"/></a:lvl1pPr></a:lstStyle>'
    )
    usual.getparent().replace(usual, parse_xml(style))


def blank() -> Any:
    presentation: Any = Presentation()
    stretch = Inches(WIDTH) / presentation.slide_width
    presentation.slide_width, presentation.slide_height = Inches(WIDTH), Inches(HEIGHT)
    presentation.element.sldSz.attrib.pop("type", None)  # it said 4:3
    for name, link in list(presentation.part.rels.items()):
        if link.reltype == RELATIONSHIP_TYPE.PRINTER_SETTINGS:  # those of whoever made the library's template
            presentation.part.drop_rel(name)
    master = presentation.slide_master
    for shape in master.placeholders:
        shape.left, shape.width = round(shape.left * stretch), round(shape.width * stretch)
    for layout in list(presentation.slide_layouts):
        if layout.name not in LAYOUTS:
            presentation.slide_layouts.remove(layout)
            continue
        for index, (box, points) in LAYOUTS[layout.name].items():
            _restyle(layout.placeholders.get(idx=index), box, points, title=index == 0)
    theme = master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
    text = theme.blob.decode()
    for name, tone in SCHEME.items():
        colour = f'<a:{name}><a:srgbClr val="{TONES[tone]["light"][1:].upper()}"/></a:{name}>'
        text = re.sub(rf"(?s)<a:{name}>.*?</a:{name}>", colour, text)
    theme.blob = text.encode()
    return presentation


def list_notes_master(presentation: Any) -> None:
    """python-pptx makes the notes' master but leaves it unlisted, and Keynote is reported to refuse such a file."""
    for name, link in presentation.part.rels.items():
        if link.reltype == RELATIONSHIP_TYPE.NOTES_MASTER:
            listed = f'<p:notesMasterIdLst {nsdecls("p", "r")}><p:notesMasterId r:id="{name}"/></p:notesMasterIdLst>'
            presentation.element.sldMasterIdLst.addnext(parse_xml(listed))
