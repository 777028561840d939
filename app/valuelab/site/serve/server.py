"""A server for reading the built site on one's own computer. Its pages follow the latest build."""

from __future__ import annotations

import io
import json
import mimetypes
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, BinaryIO, Literal
from urllib.parse import urlsplit

from valuelab.errors import BuildError

USUAL_PORT = 8000
USUAL_ADDRESS = f"http://127.0.0.1:{USUAL_PORT}/"
SCRIPT, NEWS = "/.valuelab/preview.js", "/.valuelab/news"  # see static/features/preview/main.ts
NOTHING_YET = b'<!doctype html><html lang="en"><title>Not found</title><p>The site has no such page yet.</p>'


# Python's own table alone. The module's functions also read the Windows registry, where .js is often text/plain.
TYPES = mimetypes.MimeTypes(filenames=())


@dataclass(frozen=True)
class News:
    """Which build is on show, and why a later one isn't."""

    build: str = ""
    error: str = ""
    stage: Literal["", "drafting", "finishing"] = ""  # while finishing, a draft's lessons are on show


class Handler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def send_head(self) -> io.BytesIO | BinaryIO | None:
        news, asked = self.server.news, urlsplit(self.path).path
        if asked == NEWS:
            return self._send(200, "application/json", json.dumps(asdict(news)).encode())
        if asked == SCRIPT:
            return self._send(200, "text/javascript; charset=utf-8", self.server.script)
        path = Path(self.translate_path(self.path), "index.html" if asked.endswith("/") else "")
        name = path.relative_to(self.directory).as_posix()
        drafted = self.server.draft.get(name)
        # Only a page that is being opened gets the script. One fetched to be saved is left as it was built.
        if path.suffix != ".html" or "text/html" not in self.headers.get("Accept", ""):
            return super().send_head() if drafted is None else self._send(200, self.guess_type(name), drafted)
        status, page = (
            (200, drafted or path.read_bytes()) if drafted or path.is_file() else (404, NOTHING_YET)
        )
        early = " data-early" * bool(news.stage and not drafted)  # the build will bring a newer one
        script = f'<script src="{SCRIPT}" data-build="{news.build}" data-news="{NEWS}"{early} async></script>'
        return self._send(status, "text/html; charset=utf-8", page + script.encode())

    def guess_type(self, path: str | os.PathLike[str]) -> str:
        return TYPES.guess_type(path)[0] or "application/octet-stream"

    def _send(self, status: int, kind: str, body: bytes) -> io.BytesIO:
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return io.BytesIO(body)

    def send_response(self, code: int, message: str | None = None) -> None:
        super().send_response(code, message)
        forever = code in (200, 304) and "/assets/" in self.path  # those are named for their contents
        self.send_header("Cache-Control", "max-age=31536000, immutable" if forever else "no-cache")

    def handle(self) -> None:
        with suppress(ConnectionError):  # browsers hang up on what they no longer want
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        """Keep the terminal quiet, so that the address stays in view."""


class Server(ThreadingHTTPServer):
    news = News()
    script = b""
    draft: Mapping[str, bytes] = {}  # files that stand in front of the folder's
    # On Windows, reusing an address would share a port with whatever is listening there.
    allow_reuse_address = os.name != "nt"


def listen(folder: Path, host: str, port: int | None) -> Server:
    """A server for a folder, on the usual port or any free one unless a port is given."""
    handler = partial(Handler, directory=str(folder))
    for each in (USUAL_PORT, 0) if port is None else (port,):
        try:
            return Server((host, each), handler)
        except OSError as error:
            reason = error.strerror
    raise BuildError(f"Couldn't listen on {host}:{port or USUAL_PORT}: {reason}.")
