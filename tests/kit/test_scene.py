"""What a view records, and the Bokeh models and pictures that are made from that record."""

import json
import math
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from valuelab import figures, registry
from valuelab.export import picture
from valuelab.kit import Model, cells
from valuelab.kit.scene import encoding, marks
from valuelab.kit.scene.labels import Box, arrange
from valuelab.kit.scene.ticks import round_ticks
from valuelab.kit.theme import TONE_OF, TONES
from valuelab.kit.view import Axis, Shades, View

UNIT = Axis("", 0, 1)


def blank(theme="light"):
    return View(type("Blank", (Model,), {"title": "Blank"}), theme)


@pytest.fixture
def sampler(monkeypatch):
    monkeypatch.setattr(
        figures, "__path__", [*figures.__path__, str(Path(__file__).parents[1] / "extra_figures")]
    )


def shapes(plot, **state):
    root = ElementTree.fromstring(re.sub(r' xmlns="[^"]+"', "", picture.svg("sampler", state)))
    return root.find(f"clipPath[@id='plot-{plot}']/rect"), root.find(f"g[@clip-path='url(#plot-{plot})']")


def test_our_views_need_neither_bokeh_nor_panel():
    program = """
import sys
from valuelab import figures, registry
from valuelab.export import picture
for each in registry.folders():
    picture.scene(each)
print(sorted({"bokeh", "panel"} & sys.modules.keys()))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"


def test_a_scene_comes_back_whole_from_json(figure_id):
    scene = picture.scene(figure_id)
    assert encoding.decode(json.loads(json.dumps(encoding.encode(scene), allow_nan=False))) == scene


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_keywords_reach_the_glyph_and_the_bokeh_figure_keeps_up_with_the_marks(theme):
    view = blank(theme)
    plot = view.plot("", x=UNIT, y=UNIT)
    figure = plot.figure
    plot.dots(
        "s", "ink", alpha=0.5, size="n", hatch_pattern="x", line_color=plot.colour("danger"), legend_label="a"
    )
    glyph = figure.renderers[-1].glyph
    assert (glyph.fill_alpha, glyph.size, glyph.hatch_pattern) == (0.5, "n", "x")
    assert (glyph.fill_color, glyph.line_color) == (TONES["ink"][theme], TONES["danger"][theme])
    assert len(figure.legend) == 1
    scene = view.scene("blank")
    assert view.live.figures(scene) == [figure]
    assert len(figure.renderers) == 1
    assert scene.series == {"s": {"x", "y", "n"}}
    assert scene.plots[0].marks[0].stroke.colour == "danger"


def test_bokeh_places_values_where_the_axes_say():
    view = blank()
    y = Axis("", -100, 100, compress=(1, 0.3))
    plot = view.plot("", x=UNIT, y=y)
    plot.pinned(x=(0.2, 0.8)).dots("s", "ink")
    (figure,) = view.live.figures(view.scene("blank"))
    glyph, values = figure.renderers[0].glyph, np.linspace(-100, 100, 1001)
    assert (figure.y_range.start, figure.y_range.end) == pytest.approx(np.arcsinh([-101 / 0.3, 99 / 0.3]))
    across, up = glyph.x.transform, glyph.y.transform
    np.testing.assert_allclose(np.interp(values, up.x, up.y), np.arcsinh((values - 1) / 0.3), atol=0.004)
    assert (np.interp([0, 0.5, 9], across.x, across.y).tolist(), across.clip) == ([0.2, 0.5, 0.8], False)
    words = figure.yaxis[0].major_label_overrides
    assert words[math.asinh(9 / 0.3)] == "10"


@given(st.floats(-1e9, 1e9), st.floats(1e-3, 1e9))
def test_ticks_are_few_round_distinct_and_read_as_what_they_are(low, span):
    ticks = round_ticks(low, low + span)
    assert 3 <= len(ticks) == len({words for _, words in ticks}) <= 8
    for value, words in ticks:
        plain = words.replace("×10", "e").translate(str.maketrans("−⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789", ","))
        assert float(plain) == pytest.approx(value, abs=span / 1000)
        assert low - span / 100 <= value <= low + 1.01 * span


@given(st.lists(st.tuples(st.integers(-20, 120), st.integers(-20, 120), st.integers(5, 60)), max_size=8))
def test_labels_end_up_apart_and_inside_and_only_those_that_must_move_do(places):
    room = Box(0, 0, 100, 100)
    boxes = arrange([Box(x, y, x + width, y + 10) for x, y, width in places], room)
    assert not any(a.meets(b) for i, a in enumerate(boxes) for b in boxes[:i])
    assert all(min(box) > -1e-9 and max(box) < 100 + 1e-9 for box in boxes)
    clear = [Box(0, 0, 20, 10), Box(20, 0, 40, 10), Box(0, 10, 40, 20)]
    assert arrange(clear, room) == clear


def test_tones_differ_and_read_as_text_on_paper_in_both_themes():
    def luminance(colour):
        shares = np.array(list(bytes.fromhex(colour[1:]))) / 255
        return np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4) @ [
            0.2126,
            0.7152,
            0.0722,
        ]

    assert len(TONE_OF) == len(TONES)
    for tone in TONES.keys() - {"paper", "panel", "rule"}:
        for theme, colour in TONES[tone].items():
            low, high = sorted((luminance(colour), luminance(TONES["paper"][theme])))
            assert (high + 0.05) / (low + 0.05) >= 4.5, (tone, theme)


def test_a_diverging_scale_is_clear_at_zero_and_even_about_it():
    shades = Shades("", -1, 4, "estimate", negative="danger")
    (below, weak), (_, clear), (above, same), (_, full) = (
        shades.palette[s] for s in shades.steps([-1, 0, 1, 9])
    )
    assert (below, above, shades.steps(np.nan)) == ("danger", "estimate", -1)
    assert (weak, clear, same, full) == pytest.approx((0.25, 0, 0.25, 1), abs=0.02)


def test_cells_count_rows_from_the_top_and_name_each_action():
    q = np.arange(16.0).reshape(2, 2, 4)
    series = cells(q, where=np.array([[False, True], [False, False]]), digits=0)
    assert {key: list(series[key]) for key in ("x", "y", "up", "right_text")} == {
        "x": [1],
        "y": [0],
        "up": [4],
        "right_text": ["7"],
    }


def test_a_grids_cells_are_square_and_its_arrows_point_the_policys_way(sampler):
    _, drawn = shapes(0)
    squares = [
        [float(rect.get(name)) for name in ("x", "y", "width", "height")] for rect in drawn.iter("rect")
    ]
    np.testing.assert_allclose(*np.array(squares)[:, 2:].T, atol=0.02)
    (left, top, side, _), pitch = squares[0], squares[1][0] - squares[0][0]
    arrows = {}
    for path in drawn.iter("path"):
        tip, *base = (
            np.array(re.findall(r"([\d.]+),([\d.]+)", path.get("d")), float) - (left, top) - side / 2
        ) / pitch
        arrows[tuple(tip.round().astype(int))] = tuple(np.sign((tip - np.mean(base, axis=0)).round(2)))
    assert (len(arrows), arrows[2, 0], arrows[0, 1], arrows[3, 2]) == (9, (1, 0), (0, -1), (-1, 0))


def test_a_plot_keeps_its_aspect_and_an_edge_runs_from_rim_to_rim(sampler):
    box, _ = shapes(0, others=True)
    assert float(box.get("height")) == pytest.approx(0.5 * 4 / 2 * float(box.get("width")), abs=0.02)
    _, drawn = shapes(1, others=True, sweeps=3)
    _, b, end = (
        np.array([float(each.get(n)) for n in ("cx", "cy", "r")]) for each in [*drawn.iter("circle")][:3]
    )
    curve, head = (
        np.array(
            re.findall(
                r"([\d.]+),([\d.]+)", drawn.find(f"g[@{paint}='{TONES['target']['light']}']/path").get("d")
            ),
            float,
        )
        for paint in ("stroke", "fill")
    )
    assert math.dist(curve[0], b[:2]) == pytest.approx(b[2], rel=0.01)
    assert math.dist(head[0], end[:2]) == pytest.approx(end[2], rel=0.05)


def test_the_sampler_draws_every_kind_of_mark_that_no_lesson_does(sampler):
    views = [registry.view_of(each) for each in registry.folders() if each != "probe"]
    used = {type(mark) for view in views for plot in view.plots for mark in plot.pane.marks}
    assert used == set(marks.Mark.__subclasses__())


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda view: Axis("A", 1, 9, log=True, compress=(0, 1)), "only one of"),
        (lambda view: view.plot("", x=Axis("A", 1, 9, log=True), y=UNIT, aspect=1), "plain axes"),
        (lambda view: view.plot("", x=UNIT, y=UNIT).dots("s", "blue"), "no tone 'blue'"),
        (lambda view: view.graph("", nodes={"A": (0, 0)}, edges=[("A", "B")]), "no node 'B'"),
        (lambda view: Shades("V", 0, 1, "ink", negative="danger"), "low below 0"),
        (lambda view: cells(np.zeros(3)), "rows, columns"),
    ],
)
def test_a_view_that_makes_no_sense_is_refused(make, message):
    with pytest.raises(ValueError, match=message):
        make(blank())
