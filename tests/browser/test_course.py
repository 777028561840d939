"""The course's pages as a reader meets them: search, contents, videos, paper, and what loads when."""

import re
import subprocess
from xml.etree.ElementTree import parse

import pytest
from playwright.sync_api import expect
from support.programs import need
from support.reader import Reader

from valuelab import registry

CHAPTER = "deadly-triad.html"
WATCH_SHIFTS = """window.shifted = 0;
new PerformanceObserver((list) => list.getEntries().forEach((each) => (shifted += each.value)))
  .observe({ type: "layout-shift", buffered: true })"""
TWO_FRAMES = "new Promise((resume) => requestAnimationFrame(() => requestAnimationFrame(resume)))"


@pytest.fixture
def reader(passer_by):
    """A newcomer whose Python and Bokeh never arrive. The text needs neither."""
    passer_by.host.faults["assets/bokeh*"] = "held"
    return passer_by


@pytest.fixture
def heaviest(site):
    chapters = [page for page in site.glob("*.html") if b'class="eyebrow">Chapter' in page.read_bytes()]
    return max(chapters, key=lambda page: page.stat().st_size).name


def test_search_by_keyboard_loads_on_use_and_opens_a_fold(reader):
    page = reader.open(CHAPTER)
    page.emulate_media(reduced_motion="reduce")
    passage = page.locator("details.deep-dive > p").first
    words = passage.evaluate("p => [...p.childNodes].filter((n) => n.nodeType === 3).map((n) => n.data)")
    anchor = passage.get_attribute("id")
    expect(passage).to_be_hidden()
    for unused in ("search", "editor", "review", "poster"):
        assert reader.host.count(f"assets/{unused}*") == 0

    reader.host.faults["assets/search*"] = "held"
    page.keyboard.press("/")
    page.keyboard.type("divergance γ")  # before the search has come, and misspelt
    expect(page.get_by_role("combobox")).to_have_value("divergance γ")
    reader.host.faults["assets/bokeh*"] = "missing"
    reader.host.released.set()
    hits = page.locator("#vl-hits").get_by_role("option")
    expect(hits.first.locator("mark", has_text="γ").first).to_be_visible()
    for key, at in (("ArrowDown", 1), ("ArrowUp", 0), ("ArrowUp", -1)):
        page.keyboard.press(key)
        expect(hits.nth(at)).to_have_attribute("aria-selected", "true")
    page.keyboard.press("Escape")
    expect(page.get_by_role("combobox")).to_be_hidden()

    page.keyboard.press("Control+k")
    page.keyboard.insert_text(" ".join(" ".join(words).split()[:12]))
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile(f"{CHAPTER}#{anchor}$"))
    expect(passage).to_be_in_viewport()


@pytest.mark.full
def test_search_finds_figures_and_cards_in_other_pages_and_survives_a_failure(reader):
    page = reader.open("notation.html")
    reader.host.faults["assets/search-index*"] = "missing"
    page.get_by_role("button", name="Search").click()
    expect(page.get_by_role("alert")).to_contain_text("search-index")
    del reader.host.faults["assets/search-index*"]
    page.get_by_role("button", name="Retry").click()
    box, hits = page.get_by_role("combobox"), page.locator("#vl-hits").get_by_role("option")
    box.fill("<zzqx>")
    expect(page.locator("#vl-search").get_by_role("status")).to_have_text("Nothing matches “<zzqx>”.")
    box.fill("deadly triad")
    expect(hits.filter(has_text="Recall card").first).to_be_attached()
    box.fill(registry.model_of("cql").title)
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("offline.html#cql$"))


@pytest.mark.full
def test_contents_anchors_and_the_next_chapter(reader):
    reader.context.add_init_script("onpagereveal = (event) => (window.faded = !!event.viewTransition)")
    page = reader.open(CHAPTER)
    page.emulate_media(reduced_motion="reduce")
    contents = page.get_by_role("navigation", name="Contents")
    expect(contents.get_by_role("link")).to_have_count(0)  # folded, at this width
    contents.get_by_text("Contents").click()
    expect(contents.get_by_role("link")).to_have_count(page.locator("main > h2").count())

    page.set_viewport_size({"width": 1280, "height": 720})
    link, heading = contents.get_by_role("link").nth(2), page.locator("main > h2").nth(2)
    link.click()
    expect(heading).to_be_in_viewport()
    expect(link).to_have_attribute("aria-current", "location")
    assert heading.get_by_role("link").get_attribute("href") == link.get_attribute("href")

    page.emulate_media(reduced_motion="no-preference")
    assert reader.host.count("dqn.html") == 0
    with page.expect_response("**/dqn.html"):
        page.locator("[rel=next]").focus()
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Deep Q-networks")
    page.wait_for_function("window.faded")
    page.locator(".eyebrow").get_by_role("link", name="Slides").click()
    page.wait_for_function("window.faded === false && location.pathname.includes('slides/')")
    page.evaluate(TWO_FRAMES)
    assert (reader.errors, reader.outside) == ([], [])


def test_a_video_contacts_its_host_only_after_a_press(reader):
    player = {"content_type": "text/html", "body": "<p>A player</p>"}
    reader.context.route("https://www.youtube-nocookie.com/**", lambda route: route.fulfill(**player))
    page = reader.open("approximation.html")
    page.emulate_media(reduced_motion="reduce")
    card = page.locator(".video").first
    card.locator("[data-video]").hover()
    card.locator("[data-video]").focus()
    page.evaluate(TWO_FRAMES)
    assert reader.outside == []
    page.keyboard.press("Enter")
    expect(card.frame_locator("iframe").get_by_text("A player")).to_be_visible()
    assert [url.partition("?")[0] for url in reader.outside] == [
        "https://www.youtube-nocookie.com/embed/Vky0WVh_FSk"
    ]
    # The link itself is followed from files and PDFs, where YouTube refuses to show the bare player.
    assert card.locator("a").first.get_attribute("href") == "https://www.youtube.com/watch?v=Vky0WVh_FSk"


def test_without_javascript_the_maths_reads_and_each_figure_is_described(browser, newcomer):
    with browser.new_context(java_script_enabled=False, reduced_motion="reduce") as context:
        page = context.new_page()
        page.goto(newcomer.host.url(CHAPTER))
        expect(page.locator("main > .formula .katex-html").first).to_be_visible()
        cards = page.locator("[data-figure]").all()
        assert len(cards) > 1
        for card in cards:
            expect(card.locator(".vl-summary")).to_contain_text(re.compile(r"\w+ \w+ \w+"))
            expect(card.locator(".vl-summary")).to_be_visible()
            expect(card.get_by_role("img")).not_to_have_js_property("naturalWidth", 0)
        expect(page.get_by_role("button")).to_have_text([re.compile("Chapters")])  # the one that still works
        page.get_by_role("button").click()
        expect(page.locator("#vl-menu").get_by_role("link", name="Deep Q-networks")).to_be_visible()


@pytest.mark.full
@pytest.mark.parametrize("size", [(1350, 940), (360, 640)])
def test_the_text_comes_first_and_nothing_shifts_as_the_rest_arrives(reader, heaviest, size):
    reader.host.faults["assets/*"] = "held"
    reader.context.add_init_script(WATCH_SHIFTS)
    page = reader.context.new_page()
    page.set_viewport_size({"width": size[0], "height": size[1]})
    page.goto(reader.host.url(heaviest), wait_until="commit")
    expect(page.locator(".colophon")).to_be_attached()
    page.wait_for_function("performance.getEntriesByName('first-contentful-paint').length")
    expect(page.locator("h1 + p")).to_be_in_viewport()
    reader.host.mend()
    page.wait_for_load_state()
    page.evaluate("document.fonts.ready")
    for card in page.locator("[data-figure]").all():
        card.evaluate("card => card.scrollIntoView({ behavior: 'instant', block: 'center' })")
        expect(card).to_have_attribute("data-mounted", "")
        page.evaluate(TWO_FRAMES)
    assert page.evaluate("shifted") < 0.05
    assert page.evaluate("document.documentElement.scrollWidth") <= size[0]


def test_a_link_stays_on_its_place_as_things_above_it_grow_until_the_reader_scrolls(reader):
    grow = "document.querySelector('.cell').style.paddingTop = '{}px'"
    page = reader.open(f"{CHAPTER}#references")
    page.add_style_tag(content="* { overflow-anchor: none }")  # as in Safari

    def top(selector):
        page.evaluate(TWO_FRAMES)
        return page.locator(selector).bounding_box()["y"]

    page.evaluate(grow.format(700))
    assert top("#references") == pytest.approx(24, abs=2)
    link = page.locator("h2 .anchor").nth(-3)
    link.click()
    page.evaluate(TWO_FRAMES)
    page.evaluate(grow.format(0))
    assert top(link.get_attribute("href")) == pytest.approx(24, abs=2)
    page.evaluate("scrollTo(0, 0)")
    page.evaluate(TWO_FRAMES)
    page.evaluate(grow.format(700))
    page.evaluate(TWO_FRAMES)
    assert page.evaluate("scrollY") == 0


def printed_text(page, folder):
    """What a page says on paper, with no spaces."""
    page.pdf(path=folder / "chapter.pdf")
    command = [need("pdftotext"), "-layout", folder / "chapter.pdf", "-"]
    return squeezed(subprocess.run(command, capture_output=True, check=True).stdout.decode())


def squeezed(text):
    return re.sub("[^A-Za-z0-9.]", "", text)


@pytest.mark.full
def test_a_linked_state_prints_unseen_and_a_prediction_s_answer_follows_its_figure(visitor, tmp_path):
    page = visitor.open(f"{CHAPTER}?triad.gamma=0.8")
    page.locator("#triad[data-mounted]:not([data-blank], [data-stale])").wait_for()
    Reader(page, "triad").ready()
    text = printed_text(page, tmp_path)
    summary = text.index(squeezed(page.text_content("#triad .vl-summary")))
    answer = squeezed(page.text_content("#triad-lower-discount .study-reason[data-right]"))
    assert text.count(answer) == 1 and text.index(answer) > summary
    assert "werentdrawn" not in text
    expect(page.locator(".vl-print, [data-unprinted]")).to_have_count(0)


@pytest.mark.full
def test_a_linked_state_that_is_not_drawn_prints_the_defaults_and_says_so(reader, tmp_path):
    text = printed_text(reader.open("index.html?w2w.gamma=0.3&w2w.alpha=0.5"), tmp_path)
    assert re.search(r"Thesearethedefaults.*?0\.30.*?werentdrawn.*?1\.080", text)


@pytest.mark.full
def test_a_dark_chapter_prints_light_with_every_figure_and_fold(visitor, site, tmp_path):
    page = visitor.open(f"{CHAPTER}?theme=dark")
    Reader(page, "w2w").set(gamma=0.4)
    page.evaluate(
        """addEventListener("beforeprint", () => {
          window.inked = [...document.querySelectorAll(".vl-print canvas")].map((canvas) =>
            canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean));
        })"""
    )
    page.pdf(path=tmp_path / "chapter.pdf")
    printed = subprocess.run(
        [need("pdftotext"), tmp_path / "chapter.pdf", "-"], capture_output=True, check=True
    )
    letters = re.compile("[^a-z]")
    text = letters.sub("", printed.stdout.decode())

    assert page.evaluate("inked") == [True, True]  # the changed figure's two plots, as they stand
    poster = site / page.locator("#triad .vl-poster").get_attribute("src")  # it was never scrolled to
    labels = {"".join(each.itertext()) for each in parse(poster).iterfind(".//{*}text")}
    page.evaluate("document.querySelectorAll('.vl-still').forEach((still) => still.remove())")
    prose = page.text_content("main")
    assert any(label not in prose for label in labels & set(printed.stdout.decode().splitlines()))
    folded = page.locator("details.deep-dive > p").first
    assert letters.sub("", folded.evaluate("p => p.firstChild.textContent")) in text
    expect(folded).to_be_hidden()
    page.emulate_media(media="print")
    expect(page.locator("html")).to_have_css("color-scheme", "light")
