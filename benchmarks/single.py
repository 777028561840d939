"""The single files: their sizes, the time to make them from a built site, and the time until Python is live."""

from __future__ import annotations

import statistics
import tempfile
from functools import partial
from pathlib import Path
from time import perf_counter

from benchmarks.harness import chromium
from valuelab import registry
from valuelab.export.single import course_file, figure_file
from valuelab.site.build import build

LIVE = "valuelab.figure('w2w').ready.then(() => performance.now() / 1000)"


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        site, path = Path(scratch, "site"), Path(scratch, "file.html")
        build(site)
        sizes = [len(figure_file(each, site=site)) / 1e6 for each in registry.folders()]
        print(f"figures' files: {min(sizes):.1f} to {max(sizes):.1f} MB")
        for name, make, query in [
            ("w2w", partial(figure_file, "w2w"), ""),
            ("course", partial(course_file), "?page=deadly-triad.html"),
        ]:
            start = perf_counter()
            size = path.write_bytes(make(site=site))
            made, lives = perf_counter() - start, []
            for _ in range(3):
                with chromium() as page:
                    page.goto(path.as_uri() + query)
                    lives.append(page.evaluate(LIVE))
            print(
                f"{name}: {size / 1e6:.1f} MB, made in {made:.2f} s, live in {statistics.median(lives):.1f} s"
            )
