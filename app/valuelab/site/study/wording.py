"""A question's words away from its page: as saved with an answer, and as HTML for use elsewhere."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from urllib.parse import urlsplit

from markdown_it.token import Token

from valuelab.lessons import markup


def _changed(tokens: Sequence[Token], change: Callable[[Token], Token]) -> list[Token]:
    return [
        token.copy(children=_changed(token.children, change)) if token.children else change(token)
        for token in tokens
    ]


def text(tokens: Sequence[Token]) -> str:
    """Plain words, with maths as TeX, which tells $x^2$ from $x_2$. Colours and line breaks don't count."""

    def as_tex(token: Token) -> Token:
        if token.type not in markup.MATHS:
            return token
        tex = re.sub(r"\\tone\{\w+\}\s*", "", token.content).strip()
        return token.copy(meta={"text": f"${tex}$"})

    return markup.plain(_changed(tokens, as_tex))


def for_another_page(tokens: Sequence[Token], home: str) -> str:
    """HTML whose links to anchors still lead to the page that it came from."""

    def rooted(token: Token) -> Token:
        href = str(token.attrs.get("href", ""))
        return token.copy(attrs=token.attrs | {"href": home + href}) if href.startswith("#") else token

    return markup.render(_changed(tokens, rooted))


def portable(tokens: Sequence[Token], maths: Callable[[Token], str]) -> str:
    """HTML for use outside the site: `maths` writes each formula, and links into the site lead nowhere."""

    def freed(token: Token) -> Token:
        if token.type in markup.MATHS:
            return token.copy(meta=token.meta | {"html": maths(token)})
        if token.type == "link_open" and not urlsplit(str(token.attrs["href"])).scheme:
            return token.copy(attrs={})
        return token

    return markup.render(_changed(tokens, freed)).strip()
