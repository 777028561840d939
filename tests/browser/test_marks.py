"""The marks that no lesson uses yet, as BokehJS draws them."""

import pytest
from playwright.sync_api import expect

from valuelab.kit.theme import TONES

VIEW = 'Object.values(Bokeh.index).find((view) => view.model.name === "plot:0")'
UNITS = f"""() => {{
  const {{ x_scale, y_scale }} = {VIEW}.frame;
  return [x_scale.compute(1) - x_scale.compute(0), y_scale.compute(1) - y_scale.compute(0)];
}}"""
PAINTED = f"""([x, y, colour]) => {{
  const view = {VIEW}, {{ x_scale, y_scale }} = view.frame;
  const copy = new OffscreenCanvas(1, 1).getContext("2d"); // reading the plot's own canvas logs a warning
  copy.drawImage(view.canvas_view.primary.ctx.canvas, -x_scale.compute(x) | 0, -y_scale.compute(y) | 0);
  const found = copy.getImageData(0, 0, 1, 1).data;
  return colour.every((part, index) => Math.abs(part - found[index]) < 5);
}}"""


def test_a_grid_stays_square_and_follows_the_theme_and_a_click_undoes_a_compression(guest):
    reader = guest.embed("sampler").ready()
    page = reader.page
    for theme, width in (("light", 960), ("dark", 700)):
        page.emulate_media(color_scheme=theme)
        page.set_viewport_size({"width": width, "height": 540})
        panel, blue, ink = (bytes.fromhex(TONES[tone][theme][1:]) for tone in ("panel", "estimate", "ink"))
        share = 0.6 * reader.readouts["start"]
        shade = [(1 - share) * under + share * over for under, over in zip(panel, blue, strict=True)]
        page.wait_for_function(PAINTED, arg=[-0.35, 2.35, shade])  # a corner of the start's cell
        page.wait_for_function(PAINTED, arg=[0, 1.63, list(ink)])  # and its arrow, which points up
        across, down = page.evaluate(UNITS)
        assert across == pytest.approx(down, rel=0.01)

    reader.set(others=True)
    expect(reader.card.get_by_text("first", exact=True)).to_be_visible()  # the view's own Bokeh legend
    reader.click_plot(4, 1.4436, 1)  # arcsinh 2
    assert reader.state["far"] == 2
    assert guest.errors == []
