"""The single files in Chromium: from disk, with no network."""

import html

import pytest
from playwright.sync_api import expect
from support import frames
from support.reader import Reader
from support.tour import Tour

from valuelab import cli
from valuelab.export.single import course_file, figure_file

QUERY = "gamma=0.6&theme=dark&controls=gamma&captions=false"


@pytest.fixture
def disk(newcomer, tmp_path):
    """Opens bytes as a file. Nothing may go wrong in it, and it may ask for no other."""
    path = tmp_path / "rl course" / "dqn.html"  # a reader may give it any name, even one of its own pages'
    path.parent.mkdir()
    newcomer.context.set_offline(True)

    def open_file(contents, query=""):
        path.write_bytes(contents)
        page = newcomer.context.new_page()
        page.goto(path.as_uri() + query)
        return page

    yield open_file
    assert [url for url in newcomer.outside if url.partition("?")[0] != path.as_uri()] == []
    assert (newcomer.errors, newcomer.host.requests) == ([], [])


def assert_baked_and_live(reader):
    assert reader.ready().state["gamma"] == 0.6
    assert reader.call("document.documentElement.dataset.theme") == "dark"
    expect(reader.card.locator(".vl-control:visible")).to_have_count(1)
    expect(reader.card).to_have_attribute("data-uncaptioned", "")
    expect(reader.card.locator(".vl-notice")).to_be_hidden()
    assert reader.call("document.fonts.load('1em \"Inter Variable\"').then((faces) => faces.length)")
    reader.slider("gamma").press("End")
    reader.settle()
    assert reader.state["gamma"] > 0.6
    frames.assert_same_readouts(reader.readouts, frames.readouts("w2w", **reader.state))


def test_a_figure_is_live_from_disk_as_it_was_baked(site, disk):
    reader = Reader(disk(figure_file("w2w", QUERY, site=site)), "w2w")
    assert_baked_and_live(reader)
    reader.call("f.set(x)", {"gamma": frames.named_states("w2w")[0]["gamma"]})
    reader.page.wait_for_url(lambda url: "gamma=" not in url)
    state = reader.state
    reader.page.reload()
    assert reader.state == state, "the baked state came back over the reader's"


def test_an_address_adds_to_what_was_baked_and_the_licences_are_there(site, disk):
    file = figure_file("w2w", QUERY, site=site)
    reader = Reader(disk(file, "?theme=projector"), "w2w")
    assert (reader.state["gamma"], reader.call("document.documentElement.dataset.theme")) == (
        0.6,
        "projector",
    )
    expect(disk(file, "?page=notices.txt").locator("pre")).to_contain_text("Pyodide")


def test_a_file_cut_short_says_so(site, disk):
    file = figure_file("w2w", site=site)
    expect(disk(file[: len(file) // 2]).locator("body")).to_contain_text("incomplete")


@pytest.mark.parametrize("attribute", ["src", pytest.param("srcdoc", marks=pytest.mark.full)])
def test_a_figure_is_live_in_a_sandbox(site, newcomer, attribute):
    file = figure_file("w2w", QUERY, site=site).decode()
    source = {"src": "file.html", "srcdoc": html.escape(file)}[attribute]
    frame = f'<iframe sandbox="allow-scripts" width=960 height=540 {attribute}="{source}"></iframe>'
    newcomer.host.pages |= {
        "file.html": file,
        "outer.html": f'<meta charset="utf-8"><link rel=icon href=data:,>{frame}',
    }
    assert_baked_and_live(Reader(newcomer.open("outer.html").frames[1], "w2w"))
    assert set(newcomer.host.requests) <= {"outer.html", "file.html"}
    assert (newcomer.errors, newcomer.outside) == ([], [])


def downloaded(page, press):
    with page.expect_download(timeout=60_000) as started:
        press.click()
    return started.value.suggested_filename, started.value.path().read_bytes()


def test_the_page_assembles_the_same_figure_as_the_command(site, visitor, tmp_path):
    reader = visitor.embed("w2w", "?gamma=0.6")
    reader.button("Share").click()
    reader.page.get_by_role("tab", name="Embed").click()
    name, file = downloaded(reader.page, reader.page.get_by_role("button", name="Save live file"))
    out = tmp_path / name
    cli.main(
        ["export", "w2w", "--set", "gamma=0.6", "--theme", "light", "--site", str(site), "--out", str(out)]
    )
    assert (name, file == out.read_bytes()) == ("w2w.html", True)


@pytest.mark.full
def test_the_page_assembles_the_same_course_over_plain_http_and_refuses_a_short_file(site, passer_by):
    page = passer_by.open("index.html", "course.test")
    passer_by.host.faults["assets/lab-worker*"] = "cut"
    page.click('[data-opens="single"]')
    expect(page.locator(".vl-keep [role=status]")).to_contain_text("Couldn’t load assets/lab-worker")
    passer_by.host.mend()
    name, file = downloaded(page, page.get_by_role("button", name="Try again"))
    assert (name, file == course_file(site=site)) == ("value-lab.html", True)


@pytest.mark.full
def test_the_whole_course_works_from_disk(site, disk):
    page = disk(course_file(site=site))
    expect(page.locator('[data-opens="offline"]')).to_be_hidden()
    tour = Tour(page)
    tour.follow("gallery.html")
    tour.until("[...document.images].filter((image) => image.naturalWidth).length > 2")
    tour.follow("review.html")
    link = page.locator("a[download][href^=blob]").first
    assert downloaded(page, link) == ("value-lab.apkg", (site / "value-lab.apkg").read_bytes())
    tour.all()
