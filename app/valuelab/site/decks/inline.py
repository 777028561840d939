"""A slide's inline HTML as runs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from valuelab.kit.theme import TONES
from valuelab.site.decks.maths import on_one_line
from valuelab.site.decks.runs import Run


def _inline(node: Any, style: Run) -> Iterator[Run]:
    classes = set(node.get("class", "").split())
    if "katex" in classes:
        yield from on_one_line(node.find(".//math"), style)
        return
    style = replace(
        style,
        bold=style.bold or node.tag in ("strong", "b", "th", "h3"),
        italic=style.italic or node.tag in ("em", "i"),
        kind="code" if node.tag == "code" else style.kind,
        tone=min(classes & TONES.keys(), default=style.tone),
        level={"sub": -1, "sup": 1}.get(node.tag, style.level),
        link=node.get("href", style.link),
    )

    def words(text: str | None) -> Run:
        return style.saying(text or "" if style.kind == "code" else re.sub(r"[ \n]+", " ", text or ""))

    yield style.saying("\n") if node.tag == "br" else words(node.text)
    for child in node:
        if isinstance(child.tag, str) and child.tag not in ("ul", "ol", "svg", "script", "style"):
            yield from _inline(child, style)
        yield words(child.tail)


def runs(node: Any) -> list[Run]:
    """An element's words, less those of any list inside it. Neighbours that look alike are joined."""
    joined: list[Run] = []
    for run in _inline(node, Run()):
        if joined and joined[-1].saying("") == run.saying(""):
            joined[-1] = run.saying(joined[-1].text + run.text)
        elif run.text.strip() or (joined and run.text):
            joined.append(run if joined else run.saying(run.text.lstrip(" ")))
    return [*joined[:-1], *(run.saying(run.text.rstrip()) for run in joined[-1:])]
