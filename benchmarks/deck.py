"""A stock reveal.js deck of 15 figure frames: how soon each later figure is live, beside the first."""

from __future__ import annotations

import gzip
from pathlib import Path
from statistics import median
from time import perf_counter

from playwright.sync_api import Page

from benchmarks.harness import Host, chromium, our_site
from valuelab import toolchain

MEGABITS, LATENCY, SLIDES = 20, 0.04, 15
DWELL_MS = 2000  # on each slide, before the next click
DECK = Path(__file__).parents[1] / "tests" / "support" / "plain_deck.html"


def until_live(page: Page, index: int, start: float) -> float:
    """Seconds until Python has drawn a slide's figure, and has answered one more request from that frame."""
    element = page.locator("iframe").nth(index)
    frame = element.element_handle().content_frame()
    assert frame
    frame.wait_for_function("window.valuelab", polling=10)
    frame.evaluate(
        "id => valuelab.figure(id).ready.then(() => valuelab.figure(id).set({}))",
        element.get_attribute("title"),
    )
    return perf_counter() - start


def lecture(address: str) -> list[float]:
    with chromium() as page:
        start = perf_counter()
        page.goto(address, wait_until="commit")
        seconds = [until_live(page, 0, start)]
        for index in range(1, SLIDES):
            page.wait_for_timeout(DWELL_MS)
            start = perf_counter()
            page.keyboard.press("PageDown")
            seconds.append(until_live(page, index, start))
    return seconds


def main() -> None:
    reveal = toolchain.node_modules() / "reveal.js" / "dist"
    host = Host({**our_site(), "reveal.js": (reveal / "reveal.js").read_bytes()}, MEGABITS, LATENCY)
    deck = DECK.read_text(encoding="utf-8").replace("SITE/", host.url)
    deck = deck.replace("REVEAL_CSS", (reveal / "reveal.css").read_text(encoding="utf-8"))
    for frames, markup in (("the snippet", deck), ("no preloading", deck.replace(" data-preload", ""))):
        host.files["talk.html"] = gzip.compress(markup.encode())
        for origin, name in (("same origin", "127.0.0.1"), ("another site", "localhost")):
            first, *later = lecture(host.url.replace("127.0.0.1", name) + "talk.html")
            print(
                f"{frames:14} {origin:13} first {first:.2f} s  later: median {median(later):.2f} s, "
                f"slowest {max(later):.2f} s (slide {later.index(max(later)) + 2})  "
                f"least ratio {first / max(later):.1f}"
            )
