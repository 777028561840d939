"""Reading a view's HTML headings and SVG diagrams into its scene."""

from __future__ import annotations

import html
import re
from typing import Any
from xml.etree import ElementTree

from valuelab.kit.scene.panes import DiagramPane, Element
from valuelab.kit.scene.tones import TONES, Tone
from valuelab.kit.scene.transforms import svg_transform


def heading_runs(heading: str) -> tuple[tuple[str, Tone], ...]:
    """A heading as runs of (text, tone), less any invitation to click."""
    markup = re.sub(r"[:;,] click\b[^<]*$", "", heading)
    runs: list[tuple[str, Tone]] = []
    tones: list[Tone] = ["muted"]
    for piece in filter(None, re.split(r"(<[^>]*>)", markup)):
        if piece.startswith("</"):
            tones = tones[:-1] or tones
        elif piece.startswith("<"):
            tones.append(next((word for word in re.findall(r"\w+", piece) if word in TONES), tones[-1]))
        else:
            runs.append((html.unescape(piece), tones[-1]))
    return tuple(runs)


def _element(node: ElementTree.Element) -> Element:
    tag = node.tag.rpartition("}")[2]
    if tag in ("foreignObject", "style", "script", "image"):
        raise ValueError(f"<{tag}>")
    attributes = {name.rpartition("}")[2]: text for name, text in node.attrib.items()}
    style = dict(re.findall(r"([\w-]+)\s*:\s*([^;]+)", attributes.pop("style", "")))
    svg_transform(style.get("transform", ""), 1.0)
    children = [node.text, *(part for child in node for part in (_element(child), child.tail))]
    # A picture keeps every space, so those that a browser would drop are dropped here.
    children = [re.sub(r"[ \t\n]+", " ", each) if isinstance(each, str) else each for each in children]
    for end, strip in ((0, str.lstrip), (-1, str.rstrip)) if tag == "text" else ():
        if isinstance(text := children[end], str):
            children[end] = strip(text, " ")
    return Element(tag, attributes, style, tuple(filter(None, children)))


def diagram_pane(svg: str, **pane: Any) -> DiagramPane:
    label = html.unescape(found[2]) if (found := re.search(r"""aria-label=(["'])(.*?)\1""", svg)) else ""
    try:
        # A page reads the markup as HTML, which knows more entities than XML does.
        root = _element(
            ElementTree.fromstring(re.sub(r"&\w+;", lambda m: html.escape(html.unescape(m[0])), svg))
        )
    except ElementTree.ParseError as error:
        return DiagramPane(**pane, label=label, undrawable=f"SVG that isn't well-formed ({error})")
    except ValueError as error:
        return DiagramPane(**pane, label=label, undrawable=str(error))
    view_box = tuple(map(float, re.findall(r"-?[\d.]+", root.attributes.get("viewBox", ""))))
    if len(view_box) != 4 or min(view_box[2:]) <= 0:
        return DiagramPane(**pane, label=label, undrawable="an <svg> with no viewBox")
    at_top = "YMin" in root.attributes.get("preserveAspectRatio", "")
    return DiagramPane(**pane, label=label, view_box=view_box, at_top=at_top, children=root.children)
