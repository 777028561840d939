"""The private memory of a phone's tab that reads the DQN chapter to its end, and then runs a code cell. Linux only."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from playwright.sync_api import Page

from benchmarks.harness import Host, chromium, our_site

CHAPTER = "dqn.html"
PHONE: dict[str, Any] = {
    "viewport": {"width": 390, "height": 844},
    "device_scale_factor": 3,
    "is_mobile": True,
}
# Scroll down by most of a screen, and wait until Python has drawn any figure in sight.
READ_ON = """async () => {
  scrollBy(0, 700);
  const seen = [...document.querySelectorAll("[data-figure]")].filter((each) => {
    const { top, bottom } = each.getBoundingClientRect();
    return top < innerHeight && bottom > 0;
  });
  await Promise.all(seen.map((each) => valuelab.figure(each.id).ready));
  await new Promise((resume) => setTimeout(resume, 250));
  return scrollY + innerHeight < document.documentElement.scrollHeight - 2;
}"""
CANVASES = """() => {
  const deep = (root) =>
    [...root.querySelectorAll("*")].flatMap((e) => [e, ...(e.shadowRoot ? deep(e.shadowRoot) : [])]);
  return deep(document).filter((e) => e instanceof HTMLCanvasElement && e.width * e.height).length;
}"""


def tab_megabytes(page: Page) -> float:
    """The pages that belong to the largest renderer alone. The tab's workers run in that process too."""
    assert page.context.browser
    processes = page.context.browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")[
        "processInfo"
    ]
    totals = (Path(f"/proc/{p['id']}/smaps_rollup").read_text() for p in processes if p["type"] == "renderer")
    return max(sum(map(int, re.findall(r"Private_\w+: +(\d+)", each))) for each in totals) * 1024 / 1e6


def main() -> None:
    host = Host(our_site())
    with chromium(**PHONE) as page:
        page.goto(host.url + CHAPTER)
        reading = [tab_megabytes(page)]
        while page.evaluate(READ_ON):
            reading.append(tab_megabytes(page))
        print(f"reading {CHAPTER}: at most {max(reading):.0f} MB, and {reading[-1]:.0f} MB at its end")
        print(f"canvases that hold pixels: {page.evaluate(CANVASES)}")
        cell = page.locator(".cell:visible").first
        cell.locator("[data-do=run]").click()
        running = []
        while cell.locator("[data-do=stop]").is_enabled():
            page.wait_for_timeout(200)
            running.append(tab_megabytes(page))
        page.wait_for_timeout(2000)
        after = tab_megabytes(page)
        said = cell.locator(".cell-status").text_content()
        print(f"a code cell ({said}): at most {max(after, *running):.0f} MB, and {after:.0f} MB after it")
