"""The built folder on real servers, under a sub-path with a space, over plain HTTP."""

from urllib.parse import quote
from urllib.request import urlopen

import pytest
from playwright.sync_api import expect
from support.servers import manuals_site, nginx, python_server
from support.tour import Tour

pytestmark = pytest.mark.full

FOLDER = "~prof/rl course"
NOTE_VIOLATIONS = (
    "addEventListener('securitypolicyviolation', (e) => console.error(e.violatedDirective, e.blockedURI))"
)


@pytest.fixture
def root(site, tmp_path):
    link = tmp_path / "www" / FOLDER
    link.parent.mkdir(parents=True)
    link.symlink_to(site)
    return tmp_path / "www"


def arrive(visitor, address):
    page = visitor.context.new_page()
    page.goto(address)
    return page


@pytest.mark.parametrize("server", [python_server, nginx])
def test_it_works_unchanged_on_a_stock_server(newcomer, root, tmp_path, server):
    with server(root, tmp_path) as port:
        top = f"http://course.test:{port}/{quote(FOLDER)}"  # with no slash, as people type it
        tour = Tour(arrive(newcomer, top))
        assert tour.run("isSecureContext") is False
        for step in (tour.figure, tour.share, tour.search_and_go_back):
            step()
    assert (newcomer.errors, [url for url in newcomer.outside if not url.startswith(top)]) == ([], [])


def test_everything_works_under_the_manuals_headers_and_policy(site, newcomer, root, tmp_path):
    player = "https://www.youtube-nocookie.com/embed/*"
    newcomer.context.route(player, lambda route: route.fulfill(body="<p>Playing", content_type="text/html"))
    newcomer.context.add_init_script(NOTE_VIOLATIONS)
    with nginx(root, tmp_path, manuals_site()) as port:
        top = f"http://127.0.0.1:{port}/{quote(FOLDER)}/"
        (wasm,) = site.glob("assets/wasm.*")
        for path, caching in [
            ("", "no-cache"),
            ("service-worker.js", "no-cache"),
            (f"assets/{wasm.name}", "immutable"),
        ]:
            with urlopen(top + path) as reply:
                assert caching in reply.headers["Cache-Control"]
                assert "default-src 'none'" in reply.headers["Content-Security-Policy"]

        page = arrive(newcomer, top + "deadly-triad.html")
        with page.expect_event("framenavigated", lambda frame: "youtube" in frame.url) as played:
            page.click("a[data-video]")
        assert Tour(played.value).until("document.body.textContent") == "Playing"
        page.click('#w2w [data-opens="share"]')
        page.get_by_role("tab", name="Picture").click()
        with page.expect_download():
            page.get_by_role("button", name="Save PNG").click()

        page.goto(top)
        Tour(page).all()
        page.goto(top + "gallery.html")
        with page.expect_download():
            page.click('[data-opens="single"]')
        page.keyboard.press("Escape")
        page.click('[data-opens="offline"]')
        expect(page.locator(".vl-keep[open] [role=status]")).to_contain_text("Saved:", timeout=60_000)
        # test_every_figure.py holds each figure's page to the policy. These make the worker load more under it.
        for figure_id in ("projection", "double-dqn", "pixels"):
            page.goto(f"{top}embed/{figure_id}.html")
            page.evaluate("(id) => valuelab.figure(id).ready", figure_id)
        assert newcomer.errors == []

    page.reload()  # the saved copy keeps the policy, which stops a script that the site didn't write
    page.evaluate(
        "document.body.append(Object.assign(document.createElement('script'), { text: 'ran = true' }))"
    )
    assert page.evaluate("window.ran") is None
