"""The stylesheets, which pages carry inline so that no request stands between a reader and the text."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from valuelab import toolchain
from valuelab.assets import Files
from valuelab.kit import theme
from valuelab.resources import STATIC

SANS, SERIF = "@fontsource-variable/inter", "@fontsource-variable/source-serif-4"


@dataclass(frozen=True)
class Style:
    css: str
    fonts: list[str]  # the files in assets/ that the first screen needs


def _with_fonts(files: Files, sheet: Path, css: str, root: str) -> str:
    """Copy the fonts that a stylesheet names into the site, in the one format that all browsers now read."""

    def moved(source: re.Match[str]) -> str:
        font = sheet.parent / source[1]
        return f'src:url({root}assets/{files.asset(font.name, font.read_bytes())}) format("woff2")'

    return re.sub(r"src:\s*url\(([^)]+\.woff2)\)[^;}]*", moved, css)


def _typeface(files: Files, sheet: Path, root: str) -> str:
    faces = re.findall(r"@font-face\s*\{[^}]*-(?:latin|greek)-wght[^}]*\}", sheet.read_text(encoding="utf-8"))
    return _with_fonts(files, sheet, "".join(faces), root)


def add_style(files: Files, root: str, *, alone: bool) -> Style:
    """The style of a figure's own page, or of any other. `root` leads from the page to the site's top."""
    modules = toolchain.node_modules()
    typefaces = [f"{SANS}/wght.css"] + ([] if alone else [f"{SERIF}/wght.css", f"{SERIF}/wght-italic.css"])
    katex = modules / "katex" / "dist" / "katex-swap.min.css"
    ours = [
        "base",
        "content",
        "figure",
        "standIns",
        *(
            ["embed"]
            if alone
            else ["page", "chrome", "course", "callouts", "listings", "study", "cells", "print"]
        ),
    ]
    light, dark = theme.css_variables("light"), theme.css_variables("dark")
    parts = [
        *(_typeface(files, modules / sheet, root) for sheet in typefaces),
        _with_fonts(files, katex, katex.read_text(encoding="utf-8"), root),
        f":root{{{light}}} @media screen{{:root[data-theme=dark]{{{dark}}}}}",  # paper is always light
        f"@media screen and (prefers-color-scheme: dark){{:root:not([data-theme]){{{dark}}}}}",
        theme.CSS_CLASSES,
        *(
            sheet.read_text(encoding="utf-8")
            for name in ours
            for sheet in STATIC.glob(f"features/*/{name}.css")
        ),
    ]
    css = toolchain.minify_css("\n".join(parts))
    return Style(css, re.findall(r"assets/([\w-]+-latin-wght-normal[\w.]+)", css))
