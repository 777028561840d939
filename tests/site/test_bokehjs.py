"""The site's BokehJS holds what its figures' documents name, and little else."""

import re

import pytest

from valuelab.errors import BuildError
from valuelab.site.figures import bokehjs

PLAIN = {"Figure", "Line", "Slider"}


def holds(models, *names):
    """Which of these modules are there, and not left empty."""
    numbers = bokehjs._taken_apart(bokehjs._bundles())[2]
    script = bokehjs.script(models, bokehjs.required_modules())
    return [bool(re.search(rf"(?m)^{numbers[name]}:function _\(", script)) for name in names]


def test_a_views_extras_bring_their_own_modules():
    names = ("models/glyphs/hex_tile", "models/tools/inspectors/hover_tool", "core/util/templating")
    assert holds(PLAIN, "models/glyphs/line", *names) == [True, False, False, False]
    assert holds(PLAIN | {"HexTile", "HoverTool"}, *names) == [True, True, True]


@pytest.mark.parametrize("model", ["CustomJS", "bokeh.models.dom.Div"])
def test_what_cannot_be_followed_gets_the_whole_of_it(model):
    assert bokehjs.script(PLAIN | {model}, []) == "\n;".join(bokehjs._bundles())


def test_a_module_that_bokeh_has_dropped_stops_the_build():
    assert "models/plots/plot_canvas" in bokehjs.required_modules()
    with pytest.raises(BuildError, match="core/gone"):
        bokehjs.script(PLAIN, ["core/gone"])
