"""Recipes for the single files: one for each figure, and one for the course.

A recipe is a list of text, then the path of a file of the site to put there as base64, then text again, and so on.
The command and the page both only follow it, so the site holds the runtime once and their files are the same.
"""

from __future__ import annotations

import gzip
import json
import re
from base64 import b64encode
from collections.abc import Iterable, Mapping
from typing import Any

from valuelab.assets import Asset, Files
from valuelab.site import templates

QUERY = "?"  # in place of a path: the query that the file opens with
NOTICES = "notices.txt"
HOST_ONLY = {"offline", "single"}  # features that have no use inside a single file

_ASSET = re.compile(r"\.[0-9a-f]{10}\.\w+")  # how an asset's name ends
_FEATURE = re.compile(r'(?:data-opens=|data-starts=|\()"([a-z-]+)"')
_TOLD = re.compile(r'(?s)<script type="application/json" id="valuelab-site">(.*?)</script>')
_PRELOAD = re.compile(r'<link rel="(?:preload|prefetch)"[^>]*>')


def gzipped(contents: bytes) -> bytes:
    return gzip.compress(contents, 6, mtime=0)


def _packed(path: str, contents: bytes) -> bytes:
    """A file from outside assets/, as it is carried. Text becomes a page."""
    if path.endswith(".html"):
        contents = _PRELOAD.sub("", contents.decode()).encode()
    elif path.endswith(".txt"):
        contents = templates.render(
            "single/text.html", title=path, text=contents.decode("utf-8-sig")
        ).encode()
    return gzipped(contents)


def _is_carried(path: str) -> bool:
    """Slides for PowerPoint are large, and repeat the decks."""
    return not (path.startswith(".") or path.endswith(".pptx"))


class Recipes:
    def __init__(self, files: Files, loader: str) -> None:
        self._files, self._loader = dict(files.contents), loader
        assets = (path for path in self._files if path.startswith("assets/"))
        self._assets = {found[0]: path for path in assets if (found := _ASSET.search(path))}
        self._notices = "assets/" + files.payload("notices", _packed(NOTICES, self._files[NOTICES]))["path"]
        self._texts: dict[str, str] = {}

    def _text(self, path: str) -> str:
        """What a file says, if it is of a kind that may name others."""
        if path not in self._texts:
            contents = self._files[path]
            if path.endswith(".bin"):  # those for Python aren't gzipped, and name nothing
                contents = gzip.decompress(contents) if contents.startswith(b"\x1f\x8b") else b""
            self._texts[path] = contents.decode("latin-1")
        return self._texts[path]

    def _needed(self, texts: Iterable[str], on_demand: Mapping[str, str]) -> list[str]:
        """The assets that these texts name, and so on. A feature's come too once something asks for it."""
        waiting, unasked, needed = list(texts), dict(on_demand), set[str]()
        while waiting:
            text = waiting.pop()
            waiting += [unasked.pop(name) for name in set(_FEATURE.findall(text)) & unasked.keys()]
            named = {self._assets[end] for end in _ASSET.findall(text) if end in self._assets}
            waiting += map(self._text, named - needed)
            needed |= named
        return sorted(path for path in needed if _is_carried(path))

    def _recipe(self, home: str, pages: Iterable[str], assets: Iterable[str]) -> list[str]:
        held = {path: b64encode(_packed(path, self._files[path])).decode() for path in pages}
        taken = {NOTICES: self._notices, QUERY: QUERY} | {path: path for path in assets}
        embedded = held | {path: f"\0{source}\0" for path, source in taken.items()}
        return templates.render(
            "single/single.html", embedded=embedded, home=home, loader=self._loader
        ).split("\0")

    def figure(self, page: str, without: Iterable[Asset]) -> list[str]:
        """An embed's file. The page is told of every feature of the site, but carries only those that it uses."""
        before, given, after = _TOLD.split(self._text(page))
        told: dict[str, Any] = json.loads(given)
        features, settings = told.pop("features"), told.pop("settings")
        on_demand = {
            name: json.dumps([features[name], settings.get(name)]) for name in features.keys() - HOST_ONLY
        }
        needed = set(self._needed([before, json.dumps(told), after], on_demand))
        return self._recipe(page, [page], sorted(needed - {f"assets/{each['path']}" for each in without}))

    def course(self) -> list[str]:
        """The course's file."""
        loose = (path for path in self._files if not path.startswith("assets/") and path != NOTICES)
        pages = sorted(filter(_is_carried, loose))
        return self._recipe("index.html", pages, self._needed(map(self._text, pages), {}))
