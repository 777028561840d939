"""A run: a stretch of text in one format, which every office program can show and edit."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any


@dataclass(frozen=True)
class Run:
    text: str = ""
    bold: bool = False
    italic: bool = False
    kind: str = "text"  # or "maths" or "code", which have typefaces of their own
    tone: str | None = None
    level: int = 0  # above or below the line
    underlined: bool = False
    link: str | None = None

    def saying(self, text: str, **changes: Any) -> Run:
        return replace(self, text=text, **changes)
