import io
import json
import re
import sqlite3
import time
import zipfile
from contextlib import closing

import pytest

from valuelab.errors import BuildError
from valuelab.kit.theme import TONES
from valuelab.lessons.lesson import read_lessons
from valuelab.site.study import BLOCKS, anki
from valuelab.site.study.questions import answer_key

CHECK = "Which is $x^2$?\n\n- [x] This\n  > Yes.\n- [ ] That\n  > No.\n"
CARD = r"""::: card factor
Is ${\tone{target} y} < 1$ [here](#here), or [there](https://example.org)?

---

$$\gamma >
\tfrac12$$
:::
"""


def read(folder, text):
    (folder / "1-trial.md").write_text(f"# A trial\n\nIts blurb.\n\n{text}", encoding="utf-8")
    return read_lessons(folder)


def test_an_answers_key_follows_its_meaning_and_not_its_layout(tmp_path):
    alike = [
        CHECK,
        "Which is $x^2$?\n\n- [ ] That\n  > No.\n- [x] This\n  > Yes.\n",
        CHECK.replace("Yes.", "Indeed."),
        CHECK.replace("Which is $x^2$", "*Which*\nis $\\tone{target} x^2$"),
    ]
    unlike = [
        CHECK.replace("Which is", "Which is not"),
        CHECK.replace("x^2", "x_2"),
        CHECK.replace("That", "The other"),
        CHECK.replace("[x] This", "[ ] This").replace("[ ] That", "[x] That"),
        CHECK + "- [ ] Neither\n  > No.\n",
    ]
    [lesson] = read(
        tmp_path, "".join(f"::: check q{n}\n{body}:::\n\n" for n, body in enumerate(alike + unlike))
    )
    editions = [answer_key(block).partition("@")[2] for block in lesson.blocks]
    assert len(set(editions[: len(alike)])) == 1
    assert len(set(editions)) == 1 + len(unlike)


@pytest.mark.parametrize(
    ("kind", "body", "message"),
    [
        ("check", CHECK.replace("[x]", "[ ]"), r":5: .*exactly one marked"),
        ("check", CHECK.replace("  > No.\n", ""), r":10: .*needs its feedback"),
        ("check", CHECK.replace("That", "This"), r":5: .*words of its own"),
        ("card", "A question, and no answer.\n", r":5: .*one ---"),
    ],
)
def test_a_malformed_question_names_its_line(tmp_path, kind, body, message):
    with pytest.raises(BuildError, match=r"1-trial\.md" + message):
        BLOCKS[kind](read(tmp_path, f"::: {kind} q\n{body}:::\n")[0].blocks[0])


def notes(package):
    with zipfile.ZipFile(io.BytesIO(package)) as archive, closing(sqlite3.connect(":memory:")) as database:
        database.deserialize(archive.read("collection.anki2"))
        decks = json.loads(database.execute("SELECT decks FROM col").fetchone()[0])
        rows = database.execute("SELECT guid, notes.mod, flds, did FROM notes JOIN cards ON nid = notes.id")
        return [
            (guid, mod, fields.split("\x1f"), decks[str(deck)]["name"]) for guid, mod, fields, deck in rows
        ]


def test_the_anki_package_reads_back_and_is_reproducible(tmp_path, monkeypatch):
    [lesson] = read(tmp_path, CARD)
    package = anki.package({lesson: lesson.blocks})
    [(guid, modified, (question, answer), deck)] = notes(package)
    assert re.sub(r"</?span[^>]*>", "", question) == (
        rf"<p>Is \({{\color{{{TONES['target']['light']}}} y}} &lt; 1\) <a>here</a>, "
        'or <a href="https://example.org">there</a>?</p>'
    )
    assert r"\[\gamma &gt; \tfrac12\]" in answer
    assert deck == "Value Lab::1 A trial"

    monkeypatch.setattr(time, "time", lambda: 2e9)
    assert anki.package({lesson: lesson.blocks}) == package

    [lesson] = read(tmp_path, "::: card other\nQ\n\n---\n\nA\n:::\n\n" + CARD.replace("Is", "Was"))
    other, reworded = notes(anki.package({lesson: lesson.blocks}))
    assert reworded[0] == guid != other[0]
    assert reworded[1] != modified  # or Anki would never take the new words
