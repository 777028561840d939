"""The Markdown of lessons: its parser, and its tokens as HTML or as plain text."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.common.utils import escapeHtml
from markdown_it.rules_block import StateBlock, list_block
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.anchors import anchors_plugin
from mdit_py_plugins.attrs import attrs_plugin
from mdit_py_plugins.container import container_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

MATHS = ("math_inline", "math_block")
PRICE = re.compile(r"\$\d[^$\\=^_{}]*(\s\$[^\s.,;:]|\$\d)")
ITEM = re.compile(r"\d+[.)](\s|$)")
UNBROKEN = 14  # the most symbols in a formula that is never broken across lines

parser = (
    MarkdownIt("commonmark", {"typographer": True})
    .enable(["table", "smartquotes"])
    .use(dollarmath_plugin, allow_labels=False)
    .use(attrs_plugin, spans=True)
    .use(anchors_plugin, min_level=2, max_level=3)
    .use(container_plugin, "block", validate=lambda *_: True)
)


def _clinging(tokens: Sequence[Token], index: int) -> str:
    """If this token is text just after a formula, the punctuation or suffix that must stay on the formula's line."""
    follows = 0 < index < len(tokens) and (tokens[index - 1].type, tokens[index].type) == (
        "math_inline",
        "text",
    )
    found = follows and re.match(r"[.,;:!?)’”]+s?|-?th\b", tokens[index].content)
    return found[0] if found else ""


def _text(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    return escapeHtml(tokens[index].content.removeprefix(_clinging(tokens, index)))


def _maths(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    """A formula keeps its TeX as its content. Reading the lessons leaves its HTML beside that."""
    token = tokens[index]
    typeset = token.meta["html"]
    if token.block:
        return f'<div class="formula" tabindex="0">{typeset}</div>\n'
    long = " long" * (len(token.meta.get("text", "")) > UNBROKEN)
    return f'<span class="maths{long}">{typeset}{_clinging(tokens, index + 1)}</span>'


def _head_rows(state: StateCore) -> None:
    """In a table whose corner is empty, the first column heads the rows."""
    tokens, headed = state.tokens, False
    for at, token in enumerate(tokens):
        if token.type == "tr_open":
            opening, words, closing = tokens[at + 1 : at + 4]
            headed = not words.content if opening.tag == "th" else headed
            if headed:
                opening.tag = closing.tag = "td" if opening.tag == "th" else "th"


def _price(state: StateInline, silent: bool) -> bool:
    """In "$5 or $10", and in "$5 for $x$", the first sign opens no formula."""
    if not PRICE.match(state.src, state.pos):
        return False
    state.pending += "" if silent else "$"
    state.pos += 1
    return True


def _ends_a_sentence(state: StateBlock, line: int, end: int, in_paragraph: bool) -> bool:
    """Whether a line's opening "1." is a number and its full stop, which Markdown would take for a list."""

    def words(at: int) -> str:
        return state.src[state.bMarks[at] + state.tShift[at] : state.eMarks[at]].rstrip()

    if not ITEM.match(words(line)):
        return False
    indent = state.sCount[line]
    below = [at for at in range(line + 1, end) if words(at)]
    after = next(
        (at for at in below if state.sCount[at] <= indent and (not words(at - 1) or ITEM.match(words(at)))),
        None,
    )
    if after and state.sCount[after] == indent and ITEM.match(words(after)):  # a second item
        return False
    alone = ITEM.fullmatch(words(line)) and not (below and state.sCount[below[0]] > indent)
    wrapped = in_paragraph and indent >= state.blkIndent and re.search(r"[\w,$=]$", words(line - 1))
    return bool(alone or wrapped)


def _list(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    in_paragraph = silent and state.parentType == "paragraph"  # a paragraph asks whether this line ends it
    return not _ends_a_sentence(state, line, end, in_paragraph) and list_block(state, line, end, silent)


parser.block.ruler.at("list", _list, {"alt": ["paragraph", "reference", "blockquote"]})
parser.inline.ruler.before("math_inline", "price", _price)
parser.core.ruler.push("head_rows", _head_rows)
parser.add_render_rule("text", _text)
for _kind in MATHS:
    parser.add_render_rule(_kind, _maths)
# What scrolls sideways must be within the keyboard's reach.
parser.add_render_rule("table_open", lambda *_: '<div class="table" tabindex="0"><table>\n')
parser.add_render_rule("table_close", lambda *_: "</table></div>\n")


def render(tokens: Sequence[Token]) -> str:
    """The HTML of some block tokens, or of the children of an inline one."""
    markup = parser.renderer.render(tokens, parser.options, {})
    return markup.replace("<pre>", '<pre tabindex="0">')


def plain(tokens: Sequence[Token]) -> str:
    """The words of some tokens on one line, with each formula as its symbols."""

    def words(token: Token) -> str:
        if token.type in MATHS:
            return token.meta.get("text", token.content)
        if token.children:
            return "".join(map(words, token.children))
        if token.type in ("text", "code_inline", "fence", "code_block"):
            return token.content
        return " " if token.type.endswith("break") else ""

    return " ".join("".join(words(token) + " " * token.block for token in tokens).split())
