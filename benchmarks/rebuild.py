"""Building, and the edit loop under `valuelab serve`. No download is counted.

`python -m benchmarks.rebuild CHECKOUT` times another checkout's `serve` beside this one's.
"""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from time import perf_counter

from playwright.sync_api import Page

from benchmarks.harness import chromium, print_row
from valuelab import toolchain

HERE = Path(__file__).parents[1]
LIMIT = 600_000  # milliseconds
# Each course's options, the page to watch, its figure, and the figure's folder.
COURSES = {
    "The example course": (
        ["--lessons", "examples/discounting"],
        "discounting.html",
        "discount",
        "examples/discounting/figures/discount",
    ),
    "The whole course": ([], "deadly-triad.html", "w2w", "app/valuelab/figures/w2w"),
}
# What to replace in each file so that the page shows a word.
EDITS = {"model.py": (r'(\n    title = ")', r"\1WORD "), "view.py": (r'(view\.plot\(\s*")', r"\1WORD ")}


@contextmanager
def _cold_copy(checkout: Path) -> Iterator[tuple[Path, dict[str, str]]]:
    """A copy of a checkout to edit, and an environment whose cache holds only the downloads."""
    with tempfile.TemporaryDirectory() as scratch:
        ignored = shutil.ignore_patterns(".*", "node_modules", "dist")
        copy, cache = shutil.copytree(checkout, Path(scratch, "copy"), ignore=ignored), Path(scratch, "cache")
        cache.mkdir()
        home = toolchain.node_modules().parents[1]
        for downloaded in (*home.glob("valuelab-npm-*"), *home.glob("valuelab-wheels-*")):
            (cache / downloaded.name).symlink_to(downloaded)
        path = os.pathsep.join(str(copy / root) for root in ("app", "sims"))
        yield copy, {**os.environ, "VALUELAB_CACHE": str(cache), "PYTHONPATH": path}


def _edit(page: Page, file: Path, word: str) -> float:
    pattern, replacement = EDITS[file.name]
    text = re.sub(pattern, replacement.replace("WORD", word), file.read_text(encoding="utf-8"), count=1)
    start = perf_counter()
    file.write_text(text, encoding="utf-8")
    page.get_by_text(word).first.wait_for(state="attached", timeout=LIMIT)
    return perf_counter() - start


def _serve(checkout: Path, course: str) -> list[float]:
    """Seconds until a lesson's figure is live, and until an edit to each file shows."""
    options, lesson, figure, folder = COURSES[course]
    with _cold_copy(checkout) as (copy, environment), chromium() as page:
        command = [sys.executable, "-m", "valuelab", "serve", "--port", "0", *options]
        start = perf_counter()
        with subprocess.Popen(
            command, cwd=copy, env=environment, stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                lines = server.stdout or ()
                page.goto(
                    next(found[0] for line in lines if (found := re.search(r"http://\S+", line))) + lesson
                )
                page.evaluate(f"valuelab.figure('{figure}').ready.then(() => {{}})")
                times = [perf_counter() - start]
                for name in EDITS:
                    rounds = []
                    for count in range(3):
                        rounds.append(_edit(page, copy / folder / name, f"Edit{count}{name[0]}"))
                        page.evaluate(f"valuelab.figure('{figure}').ready.then(() => {{}})")
                    times.append(median(rounds))
            finally:
                server.terminate()
    return times


def _builds() -> None:
    with _cold_copy(HERE) as (copy, environment):
        for words, out in (("Clean", "first"), ("Unchanged", "first"), ("All cached", "second")):
            start = perf_counter()
            command = [sys.executable, "-m", "valuelab", "build", "--out", out]
            subprocess.run(command, cwd=copy, env=environment, check=True, capture_output=True)
            print(f"{words}: {perf_counter() - start:.2f} s")


def serving(*others: Path) -> None:
    print_row("Course", "Checkout", "First lesson live, s", "Model edit, s", "View edit, s", heading=True)
    for course in COURSES:
        for checkout in (HERE, *others):
            print_row(course, checkout.name, *(f"{each:.2f}" for each in _serve(checkout, course)))


def main() -> None:
    serving()
    _builds()


if __name__ == "__main__":
    serving(*map(Path, sys.argv[1:]))
