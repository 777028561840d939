"""A number at the end of a sentence is not the start of a list."""

from pathlib import Path

import pytest

from valuelab.lessons import markup

LESSONS = Path(__file__).parents[2] / "lessons"


def items(text):
    return markup.parser.render(text).count("<li>")


@pytest.mark.parametrize(
    "text",
    [
        "So it ends below\n1. The worse one ends\nabove 0.",
        "So it ends below\n1. That is all.\n\nSteps:\n\n- - -",
        "> It is at most\n> 1. That is the bound.",
        "42.",
        "The question.\n\n---\n\n0.\n\nThe next paragraph.",
    ],
)
def test_a_number_that_ends_a_sentence_stays_in_it(text):
    assert items(text) == 0
    assert all(word in markup.plain(markup.parser.parse(text)) for word in text.split() if word[0].isdigit())


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Do these\n1. One\n2. Two", 2),
        ("Do these\n1. One, which\nwraps\n\n2. Two", 2),
        ("Do this:\n1. One", 1),
        ("Words\n\n1. One", 1),
        ("1. One\n1. Two", 2),
        ("1.\n   One", 1),
        ("- An item that ends below\n  1. And goes on\n- Another", 2),
        ("Words\n- One", 1),
    ],
)
def test_lists_are_still_lists(text, count):
    assert items(text) == count


@pytest.mark.parametrize("path", sorted(LESSONS.rglob("*.md")), ids=lambda path: path.name)
def test_no_list_in_our_lessons_breaks_into_a_sentence(path):
    text = path.read_text(encoding="utf-8")
    lines, tokens = text.splitlines(), markup.parser.parse(text)
    starts = [token.map[0] for token in tokens if token.type.endswith("list_open")]
    assert [lines[at] for at in starts if lines[at - 1][-1:].isalnum() and lines[at - 1][:3] != ":::"] == []
