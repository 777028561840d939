"""What each kind of block is called, and the HTML of those that keep no work: definitions, videos and so on."""

from __future__ import annotations

from valuelab.lessons import markup
from valuelab.lessons.blocks import Block
from valuelab.site import templates

LABELS = {
    "prerequisites": "Before you start",
    "why": "Why it matters",
    "definition": "Definition",
    "theorem": "Theorem",
    "example": "Worked example",
    "mistake": "Common mistake",
    "deep-dive": "Deep dive",
    "video": "Video",
    "self-test": "Self-test",
    "interview": "Interview question",
    "card": "Recall card",
    "check": "Quick check",
    "predict": "Prediction",
    "cell": "Code",
}


def render_callout(block: Block) -> str:
    parts = {"label": LABELS[block.kind], "title": markup.render(block.title), "body": block.render()}
    return templates.render("course/callout.html", block=block, words=markup.plain(block.title), **parts)
