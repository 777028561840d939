"""Code as HTML, coloured when the site is built."""

from __future__ import annotations

from collections.abc import Mapping
from html import escape

from pygments.lexers.python import PythonLexer
from pygments.token import Token, is_token_subtype

from valuelab.site import templates

# The editor gives the same classes to the same things: see static/features/editor/colours.ts.
CLASSES = {
    Token.Keyword: "keyword",
    Token.Operator.Word: "keyword",
    Token.String: "string",
    Token.Number: "number",
    Token.Comment: "comment",
    Token.Name.Function: "name",
    Token.Name.Class: "name",
}


def highlight(source: str) -> str:
    """One element for each line, whose text is that line."""
    lines = [""]
    for kind, text in PythonLexer(stripnl=False, ensurenl=False).get_tokens(source.rstrip("\n")):
        name = next((name for family, name in CLASSES.items() if is_token_subtype(kind, family)), None)
        for at, part in enumerate(escape(text, quote=False).split("\n")):
            lines += [""] * bool(at)
            lines[-1] += f'<span class="py-{name}">{part}</span>' if name and part else part
    return "\n".join(f'<span class="code-line">{line}</span>' for line in lines)


def cell(cell_id: str, title: str, source: str, exercise: Mapping[str, str] | None = None) -> str:
    """An editable cell. `title` heads it among the answers that a student hands in."""
    return templates.render(
        "cells/cell.html", id=cell_id, title=title, source=source, exercise=exercise, highlight=highlight
    )
