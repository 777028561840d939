"""What the browser benchmarks share: a built site, a host behind a slow link, and Chromium."""

from __future__ import annotations

import gzip
import mimetypes
import os
import shutil
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from playwright.sync_api import Page, sync_playwright

from valuelab.site.build import build

GZIPPED = (".html", ".js", ".mjs", ".css", ".json", ".wasm")
PACKET = 16_384


def rounds_wanted(usual: int) -> int:
    """VALUELAB_ROUNDS makes a run quicker, or steadier."""
    return int(os.environ.get("VALUELAB_ROUNDS", usual))


def read_folder(folder: Path) -> dict[str, bytes]:
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@cache
def our_site() -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as out:
        build(Path(out))
        return read_folder(Path(out))


class Host(ThreadingHTTPServer):
    """Serves files from memory, gzipping text and wasm. All its connections share one link's bandwidth."""

    def __init__(self, files: Mapping[str, bytes], megabits: float = 1e5, latency: float = 0) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files = {name: gzip.compress(b, 6) if name.endswith(GZIPPED) else b for name, b in files.items()}
        self.bytes_per_second, self.latency = megabits * 1e6 / 8, latency
        self.sent = 0
        self._free_at, self._lock = 0.0, threading.Lock()
        self.url = f"http://127.0.0.1:{self.server_port}/"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def wait_for_link(self, size: int) -> None:
        with self._lock:
            # A thread that wakes a moment late doesn't cost the link its capacity.
            self._free_at = max(self._free_at, time.perf_counter() - 0.02) + size / self.bytes_per_second
            self.sent += size
            wait = self._free_at - time.perf_counter()
        time.sleep(max(wait, 0))


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Host

    def do_GET(self) -> None:
        name = unquote(urlsplit(self.path).path[1:])
        time.sleep(self.server.latency)
        if (body := self.server.files.get(name)) is None:
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Type", mimetypes.guess_type(name)[0] or "application/octet-stream")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-cache" if name.endswith(".html") else "max-age=31536000")
        if name.endswith(GZIPPED):
            self.send_header("Content-Encoding", "gzip")
        self.end_headers()
        for at in range(0, len(body), PACKET):
            self.server.wait_for_link(len(packet := body[at : at + PACKET]))
            self.wfile.write(packet)

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def chromium(profile: str = "", **device: Any) -> Iterator[Page]:
    """A page in a browser that has just started. A profile folder keeps its cache from one start to the next."""
    device.setdefault("viewport", {"width": 1280, "height": 720})
    with sync_playwright() as playwright:
        context = playwright.chromium.launch_persistent_context(
            profile,
            executable_path=os.environ.get("VALUELAB_BROWSER") or shutil.which("chromium"),
            args=["--disable-gpu"],  # so that machines compare, and none emulates a GPU
            **device,
        )
        page = context.new_page()
        page.wait_for_timeout(2000)  # let the browser finish starting
        yield page
        context.close()


def print_row(*cells: object, heading: bool = False) -> None:
    """Print one row of a Markdown table."""
    for row in [cells, ["---"] * len(cells)][: 1 + heading]:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
