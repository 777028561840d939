"""What a figure shows and does before BokehJS has come, and what a lesson gives up as it is read."""

import pytest
from playwright.sync_api import expect
from support.reader import Reader

PIXELS = """id => Object.values(Bokeh.index).filter((view) => view.frame && view.model.id.startsWith(`${id}-`))
  .flatMap((view) => [view.canvas_view.primary, view.canvas_view.overlays])
  .map(({ canvas }) => (canvas.width ? canvas.toDataURL() : ""))"""


def test_the_first_paint_has_the_picture_and_a_drag_begun_then_carries_on(newcomer):
    newcomer.host.faults.update({f"assets/{name}.*": "held" for name in ("valuelab", "bokeh", "wasm")})
    reader = newcomer.embed("w2w", wait_until="commit")
    page, picture = reader.page, reader.card.locator(".vl-still").get_by_text("diverges")
    expect(picture).to_be_visible()
    track = reader.widget("gamma").bounding_box()
    page.mouse.move(track["x"] + 0.6 * track["width"], track["y"] + track["height"] / 2)
    page.mouse.down()

    newcomer.host.mend()
    expect(reader.card).to_have_attribute("data-mounted", "")
    assert reader.state["gamma"] == pytest.approx(0.6, abs=0.03)
    page.mouse.move(track["x"] + 0.3 * track["width"], track["y"] + 60)
    page.mouse.up()
    assert reader.state["gamma"] == pytest.approx(0.3, abs=0.03)
    expect(reader.slider("gamma")).to_have_attribute("aria-valuenow", str(reader.state["gamma"]))
    expect(reader.slider("gamma")).to_be_focused()
    expect(reader.card.locator(".vl-still, .vl-standin")).to_have_count(0)


def test_a_move_is_answered_without_bokeh_and_no_other_state_shows_the_defaults_picture(newcomer):
    newcomer.host.faults.update({"assets/bokeh.*": "held", "assets/wasm.*": "held"})
    reader = newcomer.embed("w2w")
    reader.widget("updates").get_by_text("Both").click()
    expect(reader.card.locator(".vl-readouts [data-slot=factor]")).to_have_text("0.648")
    expect(reader.card.locator(".vl-still svg:visible")).to_have_count(0)
    reader.button("Reset").click()
    expect(reader.card.locator(".vl-still svg:visible")).to_have_count(2)

    linked = newcomer.embed("w2w", "?gamma=0.4&alpha=0.2")
    expect(linked.widget("gamma").locator("input")).to_have_value("0.4")
    expect(linked.card.locator(".vl-still svg:visible")).to_have_count(0)


def test_a_lesson_opens_with_its_first_screens_and_is_whole_once_its_reader_stirs(browser, newcomer):
    with browser.new_context(viewport={"width": 390, "height": 844}) as context:
        page = context.new_page()
        newcomer.host.faults["assets/wasm.*"] = "held"
        page.goto(newcomer.host.url("offline.html"))
        last = "[...document.querySelectorAll('main > p > *')].at(-1)"
        laid_out = last + ".checkVisibility({ contentVisibilityAuto: true })"
        assert not page.evaluate(laid_out)
        assert newcomer.host.count("assets/bokeh.*") == 0
        page.mouse.wheel(0, 300)
        page.wait_for_function(laid_out)


def test_a_distant_figure_gives_up_its_canvases_and_comes_back_up_to_date(visitor):
    page = visitor.open("deadly-triad.html#w2w")
    reader = Reader(page, "w2w").ready()
    page.evaluate("document.fonts.ready")
    reader.set(gamma=0.3)
    painted = page.evaluate(PIXELS, "w2w")
    assert len(set(painted)) == 4
    reader.set(gamma=0.9)

    page.evaluate("scrollTo(0, 1e6)")
    page.wait_for_function(f"({PIXELS})('w2w').every((ink) => !ink)")
    reader.set(gamma=0.3)
    reader.card.scroll_into_view_if_needed()
    page.wait_for_function(f"wanted => String(({PIXELS})('w2w')) === String(wanted)", arg=painted)
