"""Browsers that would lose saved work: Safari after a week, and any in another site's frame."""

import json
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

SAFARI = "Mozilla/5.0 (iPhone) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.0 Safari/604.1"
STUBS = """
Object.defineProperty(navigator, "userAgent", { value: %s ?? navigator.userAgent });
window.asked = 0;
if (navigator.storage) {
  navigator.storage.persist = async () => void asked++;
  navigator.storage.persisted = async () => asked > 0 && %s;
}"""


def pretend(student, agent, agrees):
    student.context.add_init_script(STUBS % (json.dumps(agent), json.dumps(agrees)))
    student.context.clock.install(time=datetime(2027, 3, 1, tzinfo=UTC))


def test_safari_is_asked_to_keep_the_work_and_the_reader_is_offered_a_copy(student):
    pretend(student, SAFARI, agrees=False)
    page = student.chapter()
    assert page.evaluate("asked") == 0
    for text in ("First", "First words"):
        page.locator("#why textarea").fill(text)
    assert page.evaluate("asked") == 1
    student.context.clock.run_for(2000)
    expect(page.locator(".study-offer")).to_contain_text("seven days")
    expect(page.locator("#why textarea")).to_be_focused()
    assert b"First words" in student.download(page, "Export my work")
    page.get_by_role("button", name="Dismiss").click()
    page.locator("main > :last-child").scroll_into_view_if_needed()
    expect(page.locator(".study-offer")).to_be_visible()

    review = student.review()
    expect(review.locator(".work-risk")).to_contain_text("seven days")
    review.get_by_role("button", name="Add all 2 cards").click()
    student.context.clock.run_for(2000)
    review.get_by_role("button", name="Start reviewing").click()
    expect(review.locator(".study-offer")).to_have_count(0)  # not twice in a day, until something is finished
    for key in ("Space", "4") * 2:
        review.keyboard.press(key)
    expect(review.locator(".study-offer")).to_be_visible()


@pytest.mark.full
@pytest.mark.parametrize(("agent", "agrees"), [(SAFARI, True), (None, False)], ids=["kept", "chromium"])
def test_nothing_is_offered_where_work_lasts(student, agent, agrees):
    pretend(student, agent, agrees)
    page = student.chapter()
    page.locator("#why textarea").fill("Words")
    student.context.clock.run_for(2000)
    assert (page.evaluate("asked"), page.locator(".study-offer").count()) == (1, 0)


@pytest.mark.parametrize(
    ("name", "words"),
    # A private window gives another site's frame no storage. Another port is another origin, with storage.
    [("course.test", "blocking storage"), ("127.0.0.1", "inside another site’s page")],
)
def test_work_done_in_a_frame_comes_out_to_its_own_tab(student, visit, tmp_path, name, words):
    student.chapter().locator("#why textarea").fill("From a tab")
    host = visit(tmp_path).host
    host.pages["index.html"] = (
        f'<link rel="icon" href="data:,"><iframe src="{student.host.url("trial.html")}" width="900" height="500">'
    )
    platform = student.context.new_page()
    platform.goto(host.url(name=name))
    student.visitor.outside.remove(platform.url)
    frame = platform.frame_locator("iframe")
    expect(frame.locator(".study-feedback[open]")).to_have_count(2)
    frame.locator("#cure textarea").fill("From the frame")
    expect(frame.locator(".study-notice")).to_contain_text(words)
    with student.context.expect_page() as opened:
        frame.get_by_role("button", name="Open in its own tab").click()
    expect(frame.locator(".study-notice")).to_contain_text("now saved in the new tab")
    for page in (opened.value, student.chapter()):
        expect(page.locator("#why textarea")).to_have_value("From a tab")
        expect(page.locator("#cure textarea")).to_have_value("From the frame")


@pytest.mark.full
def test_another_site_that_opens_the_course_can_put_no_work_in_it(student):
    student.host.pages["other.html"] = '<link rel="icon" href="data:,">'
    other = student.visitor.open("other.html", "course.test")
    piece = {"kind": "written", "id": "why", "at": 1, "value": {"question": "?", "text": "Not mine"}}
    file = json.dumps({"format": "valuelab-work", "version": 1, "work": [piece]})
    with student.context.expect_page() as opened:
        other.evaluate("(url) => { window.tab = open(url) }", student.host.url("review.html"))
    page = opened.value
    expect(page.locator(".work-tally")).not_to_be_empty()
    page.evaluate("addEventListener('message', () => { window.heard = true })")
    other.evaluate("(valuelabWork) => tab.postMessage({ valuelabWork }, '*')", file)
    page.wait_for_function("window.heard")
    assert student.exported(page) == {}
