"""Save for offline: the copy, a host that has really stopped, bad replies and redeploys."""

import shutil
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect
from support import axe
from support.reader import Reader
from support.tour import Tour

from valuelab.assets import Files
from valuelab.site import offline

WORKERS = "async () => (await navigator.serviceWorker.getRegistrations()).length"
COPIES = "async () => (await caches.keys()).filter((name) => name.includes('offline')).length"


def press(page):
    page.click('[data-opens="offline"]')
    return page.locator(".vl-keep [role=status]")


def saved(visitor):
    page = visitor.open("index.html")
    expect(press(page)).to_contain_text("Saved:", timeout=60_000)
    return page


def stop(visitor):
    """Stop the host, and empty the browser's own cache, so that only the saved copy is left."""
    visitor.host.close()
    page = visitor.context.new_page()
    visitor.context.new_cdp_session(page).send("Network.clearBrowserCache")
    page.close()


def edition(folder, word):
    """A small site, finished by the real offline part, whose page and script each say which edition they are."""
    files = Files()
    script = files.asset("say.js", f"document.title += ' {word}'".encode())
    files.add(
        "chapter.html",
        f'<title>{word}</title><link rel=icon href=data:,><script src="assets/{script}"></script>',
    )
    files.add("notices.txt", "")
    files.asset("same.js", b"// in every edition")
    offline.add(SimpleNamespace(files=files, figures={}))
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "assets").mkdir(parents=True)
    for path, contents in files.contents.items():
        (folder / path).write_bytes(contents)


def test_only_a_press_saves_and_the_copy_outlives_the_host_until_it_is_removed(site, newcomer):
    page = newcomer.open("index.html")
    assert (page.evaluate(WORKERS), page.evaluate(COPIES), newcomer.host.count("service-worker.js")) == (
        0,
        0,
        0,
    )
    expect(press(page)).to_contain_text("Saved:", timeout=60_000)
    assert axe.in_both_themes(page, ".vl-keep") == []
    page.close()
    stop(newcomer)

    reader = newcomer.embed("dqn-runs", "?theme=dark&utm_source=mail").ready()
    assert reader.readouts
    for path, link, name in [
        ("review.html", "cards for Anki", "value-lab.apkg"),
        ("practice.html", "as a notebook", "value-lab-practice.ipynb"),
    ]:
        page = newcomer.open(path)
        with page.expect_download() as download:
            page.get_by_role("link", name=link).click()
        assert download.value.suggested_filename == name
        assert download.value.path().read_bytes() == (site / name).read_bytes()
    page = newcomer.open("?from=bookmark")
    expect(press(page)).to_contain_text("Saved:")
    page.get_by_role("button", name="Remove the copy").click()
    expect(page.locator(".vl-keep [role=status]")).to_contain_text("removed")
    assert (page.evaluate(WORKERS), page.evaluate(COPIES)) == (0, 0)
    with pytest.raises(Exception, match="ERR_CONNECTION_REFUSED"):
        newcomer.open("index.html")


def test_plain_http_says_that_it_needs_https(passer_by):
    expect(press(passer_by.open("index.html", "course.test"))).to_contain_text("needs HTTPS")
    assert passer_by.errors == []


@pytest.mark.full
def test_a_bad_reply_or_cancel_saves_nothing_and_trying_again_does(site, passer_by):
    page, host = passer_by.open("index.html"), passer_by.host
    text = (site / "approximation.html").read_text(encoding="utf-8")
    status = None
    for faults, pages, words in [
        ({"approximation.html": "missing"}, {}, "answered 404"),
        ({"approximation.html": "cut"}, {}, "damaged"),
        ({}, {"approximation.html": text.replace("the", "teh")}, "damaged"),
        ({"approximation.html": "stalled"}, {}, "Cancelled"),
    ]:
        host.faults, host.pages = faults, pages
        if status:
            page.get_by_role("button", name="Try again").click()
        status = status or press(page)
        if words == "Cancelled":
            Tour(page).until("$('.vl-keep progress').position > 0.5")
            page.get_by_role("button", name="Cancel").click()
        expect(status).to_contain_text(words)
        expect(status).to_contain_text("Nothing was saved")
        assert (page.evaluate(WORKERS), page.evaluate(COPIES)) == (0, 0)
    host.mend()
    page.get_by_role("button", name="Try again").click()
    expect(status).to_contain_text("Saved:", timeout=60_000)


UPDATE = """async () => {
  const registration = await navigator.serviceWorker.register("service-worker.js");
  await registration.update();
  const worker = registration.installing ?? registration.waiting ?? registration.active;
  while (!["activated", "redundant"].includes(worker.state)) await new Promise((go) => (worker.onstatechange = go));
}"""


@pytest.mark.parametrize(
    ("fault", "kept"), [(None, "new new"), ("cut", "old old"), ("missing", "old old"), ("sign-in", "old old")]
)
def test_a_redeploy_shows_at_once_and_replaces_the_copy_whole_or_not_at_all(visit, tmp_path, fault, kept):
    edition(tmp_path / "site", "old")
    visitor = visit(tmp_path / "site")
    page = visitor.open("chapter.html")
    page.evaluate(UPDATE)

    edition(tmp_path / "site", "new")
    visitor.host.faults["assets/say*"] = fault
    page.reload()
    assert page.title().startswith("new")
    page.evaluate(UPDATE)
    assert visitor.host.count("assets/same*") == 1
    stop(visitor)
    assert visitor.open("chapter.html?x=1").title() == kept


def test_only_the_sites_own_page_wins_over_the_copy(visit, tmp_path):
    edition(tmp_path / "site", "old")
    visitor = visit(tmp_path / "site")
    host, page = visitor.host, visitor.open("chapter.html")
    page.evaluate(UPDATE)
    edition(tmp_path / "site", "new")
    new = (tmp_path / "site" / "chapter.html").read_text(encoding="utf-8")
    host.pages = {"login": "<title>Sign in</title>", "moved.html": new}

    def shown(faults=None, redirects=None):
        host.faults = {"service-worker.js": "missing"} | (faults or {})  # so that the copy stays old
        host.redirects = redirects or {}
        page.goto(host.url("chapter.html"))
        return page.title()

    for behind in ("*.*", "*.html"):
        for fault in ("forbidden", "missing", "sign-in"):
            assert shown({behind: fault}) == "old old", (behind, fault)
        for login in (host.url("login"), host.url("login", "course.test")):
            assert shown(redirects={behind: login}) == "old old", (behind, login)
    assert shown(redirects={"chapter.html": host.url("moved.html")}) == "new new"  # a host may tidy addresses
    host.pages["chapter.html"] = new + "<script>document.title += ' previewed'</script>"
    assert shown() == "new new previewed"


@pytest.mark.full
def test_a_host_that_neither_answers_nor_fails_gives_way_to_the_copy(visit, tmp_path):
    edition(tmp_path / "site", "old")
    visitor = visit(tmp_path / "site")
    visitor.open("chapter.html").evaluate(UPDATE)
    visitor.host.faults["*"] = "held"
    assert visitor.open("chapter.html").title() == "old old"


@pytest.mark.full
def test_the_whole_course_works_with_the_host_stopped(newcomer):
    saved(newcomer).close()
    stop(newcomer)
    Tour(newcomer.open("index.html")).all()
    assert Reader(newcomer.open("embed/pixels.html"), "pixels").ready().readouts
    assert (newcomer.errors, newcomer.outside) == ([], [])
