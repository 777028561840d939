"""What every page outside embed/ must do. test_every_figure.py does the same for those."""

import pytest
from playwright.sync_api import expect
from support import axe

from valuelab.resources import LESSONS, pages_in

pytestmark = pytest.mark.full

PAGES = {f"{path.stem.lstrip('0123456789').lstrip('-')}.html" for path in pages_in(LESSONS)}
PAGES |= {"gallery.html", "lab.html", "practice.html", "review.html"}
PAGES |= {
    f"slides/{path.stem.partition('-')[2]}{window}.html"
    for path in LESSONS.glob("slides/*.md")
    for window in ("", ".speaker")
}
SPOTLESS = (
    "deadly-triad.html",
    "gallery.html",
    "index.html",
)  # between them they have all of the pages' parts


def test_these_are_all_the_pages(site):
    built = {path.relative_to(site).as_posix() for path in site.rglob("*.html")}
    assert {path for path in built if not path.startswith("embed/")} == PAGES


@pytest.mark.parametrize("path", sorted(PAGES))
def test_it_fits_and_axe_finds_nothing_serious_with_every_fold_open(passer_by, path):
    passer_by.host.faults.update({"assets/bokeh*": "held", "assets/lab-*.bin": "held"})
    page = passer_by.context.new_page()
    page.emulate_media(reduced_motion="reduce")
    page.goto(passer_by.host.url(path))
    page.keyboard.press("Shift")  # a lesson is laid out whole only once its reader stirs
    page.evaluate("document.querySelectorAll('main details').forEach((fold) => (fold.open = true))")
    for scheme, width in (("light", 1280), ("dark", 360)):
        page.set_viewport_size({"width": width, "height": 720})
        page.emulate_media(color_scheme=scheme)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        # KaTeX is most of a page's markup, and test_every_figure.py checks it.
        found = axe.violations(page, {"exclude": [".katex-html" if path in SPOTLESS else ".katex"]})
        assert (found if path in SPOTLESS else axe.serious(found)) == []
        if path == "index.html":
            page.keyboard.press("/")
            page.keyboard.type("target")
            expect(page.locator("#vl-hits a").first).to_be_visible()
            assert axe.violations(page, "#vl-search") == []
            page.keyboard.press("Escape")
    assert passer_by.complaints() == ([], [])
