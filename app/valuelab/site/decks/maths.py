"""KaTeX's MathML as runs on one line, with real subscripts, superscripts and colours.

A line has no bar to show how far a fraction or a root reaches, so brackets say that wherever it could be misread.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate
from typing import Any

from valuelab.site.decks.runs import Run

RELATIONS = set("=←→⇐⇒↦≤≥<>≈≠∝∈∉∼≡∣")
OPERATORS = set("+−±×⋅")
OPENING, CLOSING = set("([{"), set(")]}")
# What may stand before and after a whole term. The edge of the formula is "".
STARTS = {*RELATIONS - {"∣"}, *"+−±,;", *OPENING, ""}
ENDS = {*RELATIONS - {"∣"}, *"+−±,;.", *CLOSING, ""}
THIN, WIDE, APPLY = "\u2009", "\u2003", "\u2061"
# APPLY and the next two have no glyph. Few fonts have the others' own.
GLYPHS = str.maketrans("∣∥⋅∗⊤\u2005", "|‖·*T ", f"{APPLY}\u2062\u2063\u200a")
# Each accent, as the character that combines with the one before it.
ACCENTS = str.maketrans(
    "ˋˊ^~ˉ˘˙¨˚ˇ→\u20d7", "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030c\u20d7\u20d7"
)
OVERLINE, STROKE = "\u0305", "\u0338"
# Each alphabet's name among Unicode's mathematical letters, and among the few that it had before those.
ALPHABETS = {
    "double-struck": ("MATHEMATICAL DOUBLE-STRUCK", "DOUBLE-STRUCK"),
    "script": ("MATHEMATICAL SCRIPT", "SCRIPT"),
    "fraktur": ("MATHEMATICAL FRAKTUR", "BLACK-LETTER"),
}
HALVES = {("1", "2"): "½", ("1", "4"): "¼", ("3", "4"): "¾"}
TOKENS = ("mi", "mn", "mo", "mtext")
SCRIPTS = {
    "msub": (-1,),
    "munder": (-1,),
    "msup": (1,),
    "mover": (1,),
    "msubsup": (-1, 1),
    "munderover": (-1, 1),
}
REACHING = ("mfrac", "msqrt", "mroot")
DRAWN = (*SCRIPTS, *REACHING, "mtable", "mspace")

Item = tuple[Any, Run]  # a node, and the format that it inherits


def _is_struck(node: Any) -> bool:
    return node.tag == "menclose" and "strike" in node.get("notation")


def _items(node: Any, style: Run) -> Iterator[Item]:
    """What a node puts side by side. Groups, boxes and colours make no mark, so they keep no neighbours apart."""
    if tone := re.search(r"color:var\(--(\w+)\)", node.get("style", "")):
        style = replace(style, tone=tone[1])
    if node.tag in DRAWN or _is_struck(node) or (node.tag in TOKENS and not len(node)):
        yield node, style
    elif node.tag != "mphantom":
        for child in node:
            yield from _items(child, style)


def _sign(node: Any) -> str | None:
    """What a node is to its neighbours: its own text, "?" if it is made of others, or None if it is a space."""
    if node.tag in SCRIPTS and node[0].tag == "mo":
        return _sign(node[0])
    return "?" if len(node) else (node.text or "").strip().strip("\u2063").strip() or None


def _bracketed(runs: Sequence[Run], style: Run) -> list[Run]:
    return [style.saying("("), *runs, style.saying(")")]


def _text(runs: Sequence[Run]) -> str:
    return "".join(run.text for run in runs)


def _is_one(runs: Sequence[Run], style: Run) -> bool:
    """Whether these read as one thing: a symbol with any scripts, or whatever one pair of brackets holds."""
    text = _text([run for run in runs if run.level == style.level]).strip()
    depths = list(accumulate((each in OPENING) - (each in CLOSING) for each in text))
    symbols = [run for run in runs if run.level == style.level and run.text.strip(" ′")]
    return (len(symbols) <= 1 and len(text.split()) <= 1) or (
        len(text) > 1 and 0 not in depths[:-1] and not depths[-1]
    )


def _grouped(node: Any, style: Run) -> list[Run]:
    runs = _row(node, style)
    return runs if _is_one(runs, style) else _bracketed(runs, style)


def _lettered(letter: str, variant: str) -> str:
    """A letter or a digit in another alphabet, since 𝒮 is not S and 𝟙 is not 1."""
    name = unicodedata.name(letter, "").removeprefix("LATIN ").replace("LETTER ", "")
    for alphabet in ALPHABETS.get(variant, ()):
        with suppress(KeyError):
            return unicodedata.lookup(f"{alphabet} {name}")
    return letter


def _token(node: Any, style: Run) -> Run:
    variant = node.get("mathvariant", "")
    text = "".join(_lettered(letter, variant) for letter in node.text or "")
    italic = "italic" in variant or (node.tag == "mi" and not variant and len(text) == 1)
    if node.tag == "mi" and len(text) > 1:  # a name, such as max
        text = THIN + text
    return style.saying(text, italic=italic, bold=style.bold or "bold" in variant)


def _on_each(runs: Sequence[Run], mark: str) -> list[Run]:
    return [run.saying("".join(letter + mark for letter in run.text)) for run in runs]


def _accented(node: Any, style: Run) -> list[Run]:
    base, mark = node[0], node[1].text_content()
    if mark == "‾":
        runs = _row(base, replace(style, underlined=style.underlined or node.tag == "munder"))
        return runs if node.tag == "munder" else _on_each(runs, OVERLINE)
    runs = _grouped(base, style)
    if node.tag == "munder" or ord(mark[0]) not in ACCENTS or not runs:
        return [*runs, *_script(node[1], SCRIPTS[node.tag][0], style)]
    at = 0 if runs[0].text not in OPENING else len(runs) - 1  # on the symbol, and not on its subscript
    return [*runs[:at], runs[at].saying(runs[at].text + mark.translate(ACCENTS)), *runs[at + 1 :]]


def _script(node: Any, level: int, style: Run) -> list[Run]:
    if set(node.text_content()) == {"′"}:  # a prime is raised already
        return [style.saying(node.text_content())]
    if style.level:  # text has only one level of scripts
        return [style.saying("^" if level > 0 else "_"), *_grouped(node, style)]
    return _row(node, replace(style, level=level))


def _is_braced(node: Any) -> bool:
    return node.tag in ("munder", "mover") and node[1].text in ("⏟", "⏞")


def _runs_into(node: Any, levels: Sequence[int]) -> bool:
    """Whether scripts put after a node would seem to belong to its last part, as in a / b² or x²³."""
    if node.tag not in SCRIPTS or node.get("accent") or node.get("accentunder"):
        return node.tag in REACHING
    return not set(levels).isdisjoint(SCRIPTS[node.tag])


def _scripted(node: Any, style: Run) -> list[Run]:
    base, *scripts = node
    if _is_braced(node):
        return _row(base, replace(style, underlined=True))
    if _is_braced(base):  # its label goes below, where it can't be taken for a power
        return [*_row(base, style), *_script(scripts[0], -1, style)]
    if node.get("accent") or node.get("accentunder"):
        return _accented(node, style)
    runs, levels = _row(base, style), SCRIPTS[node.tag]
    if any(_runs_into(last, levels) for last, _ in [*_items(base, style)][-1:]):
        runs = _bracketed(runs, style)
    for script, level in zip(scripts, levels, strict=True):
        runs += _script(script, level, style)
    is_operator = base.text_content().endswith(APPLY) or (base.tag == "mo" and base.text not in CLOSING)
    return [*runs, style.saying(" ")] if is_operator else runs


def _half(node: Any) -> str | None:
    """The one character for a fraction, if there is one."""
    above, below = (part.text if part.tag == "mn" else "" for part in node)
    return None if node.get("linethickness") == "0px" else HALVES.get((above, below))


def _fraction(node: Any, style: Run, before: str) -> list[Run]:
    if half := _half(node):
        return [style.saying(half)]
    between = " / " if node.get("linethickness") != "0px" else " choose " if before == "(" else "; "
    return [*_grouped(node[0], style), style.saying(between), *_grouped(node[1], style)]


def _root(node: Any, style: Run) -> list[Run]:
    index = _script(node[1], 1, style) if node.tag == "mroot" else []
    return [*index, style.saying("√"), *_grouped(node[0], style)]


def _table(node: Any, style: Run) -> Iterator[Run]:
    """Commas part a matrix's or the cases' columns, and semicolons its rows. Aligned columns just run on."""
    aligned = node.get("columnspacing", "0em").startswith("0em")
    for at, row in enumerate(node):
        yield style.saying(f";{WIDE}" if at else "")
        between = ""
        for cell in row:
            runs = _row(cell, style)
            yield from (style.saying(between), *runs)
            between = " " if aligned or _text(runs).endswith(", ") else ", "


def _operator(sign: str, before: str, after: str, style: Run) -> Run:
    if sign == APPLY:
        return style.saying("" if after in {*OPENING, ""} else THIN)
    if style.level:
        return style.saying(sign)
    if sign.removesuffix(STROKE) in RELATIONS or (sign in OPERATORS and before not in STARTS | OPERATORS):
        return style.saying(f"{'' if before == ':' else ' '}{sign} ")
    return style.saying({",": ", ", ":": " :" if after == "=" else ": "}.get(sign, sign))


def _written(node: Any, style: Run, before: str, after: str) -> list[Run]:
    """One node, between the signs of its neighbours."""
    if node.tag == "mo":
        return [_operator(node.text or "", before, after, style)]
    if node.tag in TOKENS:
        return [_token(node, style)]
    if node.tag == "mspace":
        return [style.saying(WIDE)]
    if node.tag == "mtable":
        return list(_table(node, style))
    if _is_struck(node):
        return _on_each(_row(node[0], style), STROKE)
    if node.tag in SCRIPTS:
        runs = _scripted(node, style)
        return [*runs, style.saying(" ")] if style.level and after not in ENDS else runs  # x_i y, not x_iy
    runs = _fraction(node, style, before) if node.tag == "mfrac" else _root(node, style)
    if node.tag == "mfrac" and _half(node):
        alone = not before[-1:].isdigit()  # 2½ would be a sum
    else:
        alone = after in ENDS and (before in STARTS or node.tag == "msqrt")
    return runs if alone else _bracketed(runs, style)


def _row(node: Any, style: Run) -> list[Run]:
    items = list(_items(node, style))
    signs = [_sign(each) for each, _ in items]
    runs: list[Run] = []
    for at, item in enumerate(items):
        before, after = (next(filter(None, side), "") for side in (signs[:at][::-1], signs[at + 1 :]))
        runs += _written(*item, before, after)
    return runs


def on_one_line(math: Any, style: Run) -> list[Run]:
    """A <math> element, in the format of the text round it."""
    runs = _row(math, replace(style, kind="maths", italic=False))
    return [run.saying(run.text.translate(GLYPHS)) for run in runs]
