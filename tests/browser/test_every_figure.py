"""What every figure must do in the built site."""

import re

import pytest
from support import frames, lettering
from support.reader import Reader

from valuelab import registry
from valuelab.resources import STATIC

OVERFLOWS = """() => [document.documentElement, ...document.querySelectorAll(".vl-controls, .vl-numbers")]
  .filter((e) => e.scrollWidth > e.clientWidth + 1 || e.scrollHeight > e.clientHeight + 1).map((e) => e.className)"""
WRAPPED = """() => [...document.querySelectorAll(".vl-heading")]
  .filter((e) => e.offsetHeight > 1.5 * parseFloat(getComputedStyle(e).lineHeight)).map((e) => e.textContent)"""


def watched(visitor, figure_id, size, query=""):
    """A figure in a window of this size, whose canvases tell where they put their words."""
    page = visitor.context.new_page()
    page.set_viewport_size({"width": size[0], "height": size[1]})
    page.add_init_script(lettering.WATCH)
    page.goto(visitor.host.url(f"embed/{figure_id}.html{query}"))
    return Reader(page, figure_id).ready()


def move(reader, control):
    """Change a control through its widget."""
    widget = reader.widget(control.name)
    if control.kind == "boolean":
        widget.get_by_role("checkbox", name=control.label).click()
    elif control.kind == "choice":
        widget.get_by_role("radiogroup", name=control.label).get_by_role("radio", checked=False).first.click()
    else:
        slider = widget.get_by_role("slider", name=control.label)
        slider.scroll_into_view_if_needed()
        track, thumb = widget.bounding_box(), slider.bounding_box()
        at = (thumb["x"] - track["x"]) / track["width"]
        reader.page.mouse.move(thumb["x"] + thumb["width"] / 2, thumb["y"] + thumb["height"] / 2)
        reader.page.mouse.down()
        reach = 0.6 if control.max - control.min < 5 * control.step else 0.2
        reader.page.mouse.move(
            thumb["x"] + track["width"] * (reach if at < 0.5 else -reach), thumb["y"], steps=2
        )
        reader.page.mouse.up()
    reader.settle()


@pytest.mark.sampled
def test_every_control_changes_the_plotted_data(visitor, figure_id):
    reader = visitor.embed(figure_id).ready()
    reader.open_more()

    def changes(control, state):
        reader.set(**state)
        if not reader.widget(control.name).is_visible():
            return False
        before = reader.picture
        move(reader, control)
        assert reader.state[control.name] != state[control.name]
        return reader.picture != before

    # A control may show only for an option that no preset chooses.
    controls, states = registry.model_of(figure_id).controls().values(), frames.named_states(figure_id)
    states += [states[0] | {each.name: option} for each in controls for option in each.options or ()]
    for control in controls:
        assert any(changes(control, state) for state in states), control.name


def test_presets_actions_and_reset_give_the_hosts_readouts(visitor, figure_id):
    model, reader = registry.model_of(figure_id), visitor.embed(figure_id).ready()
    start = reader.picture

    def press(label, state):
        reader.button(label).click()
        reader.settle()
        assert reader.state == state
        if not model.chaotic:
            frames.assert_same_readouts(reader.readouts, frames.readouts(figure_id, **state))
        assert not re.search(r"\b(nan|NaN|inf|None|undefined)\b", reader.card.inner_text())

    for name, preset in model.presets.items():
        press(preset.label, model.preset(name))
        assert reader.button(preset.label).get_attribute("aria-pressed") == "true"
    for label, control, add in model.buttons.values():
        press("Reset", model.defaults())
        press(label, model.defaults() | {control: model.defaults()[control] + add})
    press("Reset", model.defaults())
    assert reader.picture == start


@pytest.mark.sampled
def test_extremes_and_back_restore_the_picture(visitor, figure_id):
    model, reader = registry.model_of(figure_id), visitor.embed(figure_id).ready()
    start = reader.picture
    for state in model.extremes(model.defaults()):
        # A long run gets a moment to draw, and is then overtaken.
        reader.call("Promise.race([f.set(x), new Promise((resume) => setTimeout(resume, 400))])", state)
    reader.set(**model.defaults())
    assert reader.picture == start


@pytest.mark.sampled
@pytest.mark.parametrize(
    ("size", "theme"),
    [
        ((960, 540), "dark"),
        pytest.param((1280, 720), "projector", marks=pytest.mark.full),
    ],
)
def test_it_fills_a_frame_with_nothing_cut_off(visitor, figure_id, size, theme):
    reader = watched(visitor, figure_id, size, f"?theme={theme}")
    if theme != "projector":  # there the controls behind "More" may scroll
        reader.open_more()
    heights = set()
    for state in frames.named_states(figure_id):
        reader.set(**state)
        assert reader.page.evaluate(OVERFLOWS) == []
        assert reader.page.evaluate(WRAPPED) == []
        assert lettering.faults(reader.page) == []
        assert reader.card.bounding_box()["height"] == pytest.approx(size[1], abs=1)
        heights.add(round(reader.card.locator(".vl-stage").bounding_box()["height"]))
    assert max(heights) - min(heights) <= 1, "the words under the plots outgrew their room, so the plots jump"
    assert min(heights) > 0.45 * size[1]


@pytest.mark.sampled
def test_it_fits_a_phone_and_axe_finds_nothing_serious(visitor, figure_id):
    reader = watched(visitor, figure_id, (360, 640))
    reader.open_more()
    for state in frames.named_states(figure_id):
        reader.set(**state)
        assert reader.page.evaluate("document.documentElement.scrollWidth") <= 360
        assert lettering.faults(reader.page) == []
    reader.page.add_script_tag(path=STATIC / "node_modules" / "axe-core" / "axe.min.js")
    for scheme in ("light", "dark"):
        reader.page.emulate_media(color_scheme=scheme)
        found = reader.page.evaluate("axe.run({ preload: false })")["violations"]
        assert [
            (v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] in ("serious", "critical")
        ] == []
