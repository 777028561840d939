"""Questions and recall cards in the lessons, and the review page. See docs/student/studying.md."""

from __future__ import annotations

from valuelab.site.study.questions import BLOCKS
from valuelab.site.study.review import add

__all__ = ["BLOCKS", "add"]
