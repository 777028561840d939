"""The pictures and other files that lessons and decks refer to, which are copied into assets/."""

from __future__ import annotations

import html
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

from valuelab.assets import Files
from valuelab.errors import BuildError
from valuelab.lessons.lesson import Lesson
from valuelab.lessons.own_lessons import MOST_BYTES

PICTURES = (".avif", ".gif", ".jpeg", ".jpg", ".png", ".svg", ".webp")
_IMG = re.compile(r"""(<img\b[^>]*?\ssrc=)(["'])(.*?)\2""", re.IGNORECASE)


def _copy(files: Files, path: Path, top: Path, where: str) -> str:
    if not path.resolve().is_relative_to(top.resolve()):
        raise BuildError(f"{where}: {path.name} is outside the lessons' folder. Copy it in.")
    if path.stat().st_size > MOST_BYTES:
        raise BuildError(f"{where}: {path.name} is over 25 MiB, which some hosts refuse.")
    name = re.sub(r"[^\w-]+", "-", path.stem, flags=re.ASCII).strip("-") or "file"
    return "assets/" + files.asset(name + path.suffix.lower(), path.read_bytes())


def attach(files: Files, lesson: Lesson, top: Path, root: str = "") -> None:
    """Add the files that a lesson shows or links to, and point it at them. They must lie under `top`."""

    def local(address: str) -> Path | None:
        parts = urlsplit(address)
        return None if parts.scheme or parts.netloc else lesson.source.parent / unquote(parts.path)

    def picture(address: str, where: str) -> str:
        if address.startswith("data:"):
            return address
        if not (path := local(address)):
            raise BuildError(
                f"{where}: The site contacts no other, so copy {address} into the lessons' folder."
            )
        if not path.is_file():
            raise BuildError(f"{where}: There is no picture {unquote(address)}.")
        if path.suffix.lower() not in PICTURES:
            raise BuildError(f"{where}: {path.name} isn't one of {', '.join(PICTURES)}.")
        return root + _copy(files, path, top, where)

    for token, where in lesson.walk():
        if token.type == "image":
            token.attrs["src"] = picture(str(token.attrs["src"]), where)
        elif token.type in ("html_block", "html_inline") and not token.content.startswith("<!--"):
            for found in reversed([*_IMG.finditer(token.content)]):
                address = picture(html.unescape(found[3]), where)
                token.content = token.content[: found.start(3)] + address + token.content[found.end(3) :]
        elif token.type == "link_open":
            path = local(address := str(token.attrs["href"]))
            if path and path.suffix not in ("", ".md", ".html") and path.is_file():
                fragment = "".join(address.partition("#")[1:])
                token.attrs["href"] = root + _copy(files, path, top, where) + fragment
