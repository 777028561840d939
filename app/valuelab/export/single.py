"""A figure, or the whole course, as one HTML file that is live with no network."""

from __future__ import annotations

import gzip
import json
import subprocess
import sys
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from valuelab.cache import digest, lock, place
from valuelab.errors import BuildError
from valuelab.resources import LESSONS

CONTENTS, QUERY = "contents.json", "?"


@contextmanager
def _site(given: Path | None) -> Iterator[Path]:
    """A built site, or else one in the cache that `valuelab build` has brought up to date.

    It is the whole site, since a figure built alone would have another runtime than the site's.
    """
    if given:
        yield given
        return
    site = place("site", digest(str(LESSONS)))
    with lock(site):
        command = [sys.executable, "-P", "-m", "valuelab", "build", "--out", str(site)]
        done = subprocess.run(command, stderr=subprocess.PIPE, text=True, errors="replace", check=False)
        if done.returncode:
            raise BuildError(done.stderr.strip().removeprefix("valuelab: "))
        yield site


def _follow(site: Path, page: str, query: str, unknown: str) -> bytes:
    """Follow the site's recipe for the file that opens at this page, as static/features/single/feature.ts does."""

    def read(path: str) -> bytes:
        try:
            return query.removeprefix("?").encode() if path == QUERY else (site / path).read_bytes()
        except OSError as error:
            raise BuildError(f"{site} isn't a whole built site: {path}: {error.strerror}.") from None

    recipes = json.loads(read(CONTENTS))["recipes"]
    if page not in recipes:
        raise BuildError(unknown)
    recipe = json.loads(gzip.decompress(read(recipes[page])))
    return b"".join(
        b64encode(read(part)) if index % 2 else part.encode() for index, part in enumerate(recipe)
    )


def figure_file(figure_id: str, query: str = "", *, site: Path | None = None) -> bytes:
    """A figure that opens as its embed does with this query. `site` is a built site's folder to take it from."""
    with _site(site) as built:
        return _follow(built, f"embed/{figure_id}.html", query, f"There is no figure {figure_id!r}.")


def course_file(*, site: Path | None = None) -> bytes:
    with _site(site) as built:
        return _follow(built, "index.html", "", f"{site} holds some figures, but not the course.")
