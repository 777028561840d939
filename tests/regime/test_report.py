import csv
import io
import json
import re
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest

from valuelab.kit import theme
from valuelab.regime import analyse
from valuelab.regime.numerals import formatter
from valuelab.regime.report import style
from valuelab.regime.report.downloads import recommendations_csv
from valuelab.regime.report.render import report_html, results_html, results_text

MARKUP = '"><img src=x>'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def result():
    """The first arm is better when x is high. Every name and level holds markup."""
    rng = np.random.default_rng(0)
    x, first, site = rng.normal(size=200), rng.random(200) < 0.5, rng.choice([f"p{MARKUP}", "q"], 200)
    columns = {
        f"x{MARKUP}": x,
        f"site{MARKUP}": site,
        f"A{MARKUP}": np.where(first, "<img>", "other"),
        f"Y{MARKUP}": 3 * x * first + rng.normal(size=200),
    }
    terms = list(columns)[:2]
    stage = {"treatment": f"A{MARKUP}", "main": terms, "tailoring": terms}
    return analyse(columns, {"outcome": f"Y{MARKUP}", "goal": "maximize", "stages": [stage], "resamples": 50})


def test_names_and_values_stay_text_and_the_report_needs_no_other_file(result):
    page = Page(report_html(result))
    assert not {"img", "script", "link"} & {tag for tag, _ in page.tags}
    assert not {"src", "href"} & {name for _, attributes in page.tags for name in attributes}
    assert f"Stage 1: A{MARKUP}" in page.text
    assert json.loads(page.text[page.text.rindex('{\n  "') :]) == result.spec


def test_the_assumptions_and_the_intervals_meaning_stand_with_the_headline(result):
    for text in (Page(results_html(result)).text, results_text(result)):
        opening = " ".join(text[: text.index("Stage 1: A")].split())
        assert all(words in opening for words in (result.value_is, *result.assumptions))
        shown = re.search(r"95% interval (\S+) to ([\d.]+)", opening).groups()
        assert list(map(float, shown)) == pytest.approx(result.value.interval, abs=0.006)


def test_the_better_arm_is_drawn_higher(result):
    curves = [
        attributes["points"] for tag, attributes in Page(results_html(result)).tags if tag == "polyline"
    ]
    depths = [[float(point.split(",")[1]) for point in curve.split()] for curve in curves]
    first, other = (depths[result.stages[0].arms.index(arm)] for arm in ("<img>", "other"))
    assert first[0] > other[0]
    assert first[-1] < other[-1]


def test_a_constant_outcome_is_reported_without_nonsense():
    spec = {
        "outcome": "Y",
        "goal": "minimize",
        "stages": [{"treatment": "A", "main": ["X"], "tailoring": ["X"]}],
    }
    found = analyse({"X": np.arange(20.0), "A": [0, 1] * 10, "Y": [0.7] * 20}, spec)
    assert not re.search(r"\b(nan|inf|None)\b|\de[-−]\d", results_html(found) + results_text(found))
    assert "lower is better" in " ".join(results_text(found).split())


@pytest.mark.parametrize(
    ("precision", "value", "text"),
    [
        (0.31, 8.3807, "8.38"),
        (0.31, -0.001, "0.00"),
        (420, -12345.6, "−12,346"),
        (2e-9, 1.234e-8, "1.23e−08"),
    ],
)
def test_numbers_have_the_digits_that_their_interval_warrants(precision, value, text):
    assert formatter(precision)(value) == text


def test_the_report_has_the_sites_colours():
    used = set(re.findall(r"var\(--(\w+)\)", style.PAGE + style.RESULTS)) - {"sans"}
    assert "estimate" in used
    assert all(f"--{tone}:{colour};" in style.PAGE for tone in used for colour in theme.TONES[tone].values())


def test_a_spreadsheet_neither_runs_nor_alters_the_recommendations(result):
    cells = {
        "=1+1": "'=1+1",
        "@a": "'@a",
        "-a": "'-a",
        "+1": "'+1",
        "007": "'007",
        "1-2": "'1-2",
        "a;=b": "a;'=b",
    }
    cells |= {cell: cell for cell in ("-1", "0.5", "", 'café, "strong"')}
    columns = {"=id": np.array(list(cells)), "arm": np.full(len(cells), "a")}
    contents = recommendations_csv(replace(result, recommendations=columns))
    assert contents.startswith("\ufeff".encode())
    rows = csv.reader(io.StringIO(contents.decode("utf-8-sig")))
    assert [row[0] for row in rows] == ["'=id", *cells.values()]
