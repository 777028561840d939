"""Firefox and WebKit: every figure, and the single files from disk."""

import pytest
from selenium.webdriver import ActionChains, Keys
from support import frames
from support.engines import ENGINES, Window, listening
from support.host import Host
from support.reader import Reader
from support.tour import Tour

from valuelab import registry
from valuelab.export.single import course_file, figure_file

pytestmark = pytest.mark.full

DEEP = """const deep = (node, selector) => [...node.querySelectorAll("*"), ...(node.shadowRoot ? [node] : [])].flatMap(
  (each) => each === node ? deep(node.shadowRoot, selector)
    : [...(each.matches(selector) ? [each] : []), ...(each.shadowRoot ? deep(each.shadowRoot, selector) : [])]);"""

# For each plot on show, how many of its pixels have a colour. Axes and words are grey, so these are the data.
COLOURED = f"""() => {{ {DEEP}
  const coloured = (canvas) => {{
    const {{ data }} = canvas.getContext("2d").getImageData(0, 0, canvas.width || 1, canvas.height || 1);
    let count = 0;
    for (let at = 0; at < data.length; at += 4) count += data[at + 3] > 0 && Math.abs(data[at] - data[at + 2]) > 30;
    return count;
  }};
  const plots = [...document.querySelectorAll(".vl-plot")].filter((plot) => plot.offsetWidth);
  return plots.map((plot) => deep(plot, "canvas").reduce((sum, canvas) => sum + coloured(canvas), 0));
}}"""

# Focus the first slider on show, and say which way it has room to go.
FOCUS_SLIDER = f"""() => {{ {DEEP}
  for (const more of document.querySelectorAll(".vl-more")) more.open = true;
  const slider = deep(document, "[role=slider]").find((each) => each.offsetWidth);
  slider?.focus();
  return slider && (+slider.ariaValueNow < +slider.ariaValueMax ? "right" : "left");
}}"""
UNCHOSEN = f"""() => {{ {DEEP}
  const options = deep(document, "[role=radio][aria-checked=false]");
  const box = options.find((each) => each.offsetWidth).getBoundingClientRect();
  return [box.x + box.width / 2, box.y + box.height / 2];
}}"""


@pytest.fixture(scope="module", params=ENGINES)
def window(request):
    with ENGINES[request.param]() as driver:
        yield Window(driver)


@pytest.fixture(scope="module")
def host(site):
    host = Host(site)
    for page in site.rglob("*.html"):
        host.pages[page.relative_to(site).as_posix()] = listening(page.read_text(encoding="utf-8"))
    yield host
    host.close()


def move_a_control(window):
    """With real input: a slider's arrow key, or in a figure with no slider a click on another option."""
    actions = ActionChains(window.driver, duration=0)
    if way := window.evaluate(FOCUS_SLIDER):
        actions.send_keys(Keys.ARROW_RIGHT if way == "right" else Keys.ARROW_LEFT)
    else:
        actions.w3c_actions.pointer_action.move_to_location(*map(round, window.evaluate(UNCHOSEN))).click()
    actions.perform()


def assert_works(window, figure_id):
    model, reader = registry.model_of(figure_id), Reader(window, figure_id).ready()
    before = reader.state
    move_a_control(window)
    Tour(window).until(
        f"Object.entries(x).some(([k, v]) => valuelab.figure('{figure_id}').state[k] !== v)", before
    )
    reader.settle()
    if not model.chaotic:
        state = {name: type(model.defaults()[name])(value) for name, value in reader.state.items()}
        frames.assert_same_readouts(reader.readouts, frames.readouts(figure_id, **state))
    plots = window.evaluate(COLOURED)
    assert not plots or max(plots) > 50
    assert window.evaluate("() => document.documentElement.scrollWidth <= innerWidth")
    assert window.errors == []


def test_a_figure_is_live_and_drawn_and_agrees_with_the_host(window, host, figure_id):
    # In a frame of a page that stays, so that one shared Python serves them all.
    if "keeper" not in window.driver.current_url:
        window.driver.get(host.url("embed/w2w.html#keeper"))
        Reader(window, "w2w").ready()
    window.evaluate(
        """(src) => new Promise((onload) => {
          document.querySelector("iframe")?.remove();
          const style = "position: fixed; inset: 0; z-index: 9; width: 960px; height: 540px; border: 0";
          document.body.append(Object.assign(document.createElement("iframe"), { src, style, onload: () => onload() }));
        })""",
        host.url(f"embed/{figure_id}.html"),
    )
    window.driver.switch_to.frame(window.locator("iframe"))
    try:
        window.evaluate("() => focus()")
        assert_works(window, figure_id)
    finally:
        window.driver.switch_to.default_content()


def test_a_figures_file_is_live_from_disk_and_in_a_sandbox(window, site, tmp_path):
    (tmp_path / "figure.html").write_text(listening(figure_file("w2w", "gamma=0.6", site=site).decode()))
    window.driver.get((tmp_path / "figure.html").as_uri())
    assert Reader(window, "w2w").state["gamma"] == 0.6
    assert_works(window, "w2w")

    host = Host(tmp_path)
    host.pages["outer.html"] = (
        '<iframe sandbox="allow-scripts" width=960 height=540 src="figure.html"></iframe>'
    )
    try:
        window.driver.get(host.url("outer.html"))
        window.driver.switch_to.frame(window.locator("iframe"))
        reader = Reader(window, "w2w").ready()
        frames.assert_same_readouts(reader.readouts, frames.readouts("w2w", gamma=0.6))
        assert window.errors == []
    finally:
        window.driver.switch_to.default_content()
        host.close()


def test_the_courses_file_works_from_disk(window, site, tmp_path):
    (tmp_path / "course.html").write_text(listening(course_file(site=site).decode()))
    window.driver.get((tmp_path / "course.html").as_uri())
    errors = []
    Tour(window).all(lambda: errors.extend(window.errors))
    assert errors == []


@pytest.mark.parametrize("engine", ENGINES)
def test_the_saved_copy_works_with_the_host_stopped(engine, site):
    with ENGINES[engine]() as driver:  # a browser of its own, with nothing left over from the other tests
        host, tour = Host(site), Tour(Window(driver))
        try:
            driver.get(host.url("index.html"))
            tour.click('[data-opens="offline"]')
            said = tour.until(
                "!$('.vl-keep progress').offsetWidth && $('.vl-keep [role=status]').textContent"
            )
            assert said.startswith("Saved:")
        finally:
            host.close()
        driver.get(host.url("?from=bookmark"))
        tour.figure()
