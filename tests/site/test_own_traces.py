"""`valuelab build --traces DIR`."""

import json
import shutil
from dataclasses import replace

import pytest
from support import frames

import valuelab
from valuelab import cli, figures, registry
from valuelab.errors import BuildError
from valuelab.lessons import own_lessons
from valuelab.lessons.own_traces import over_ours
from valuelab.resources import TRACES, read_traces
from valuelab.site import pages
from valuelab.site.build import own_work
from valuelab_sims import traces


def own_study(folder, name="mine", keep=lambda key: True):
    """Write a study of one seed, three checkpoints and two variants with new names, cut from one of ours."""
    ours = traces.read((TRACES / "pixels.npz").read_bytes())
    shape = (len(ours.variants[0]["steps"]), len(ours.seeds))

    def cut(key, array):
        return array[:3, :1] if array.shape[:2] == shape else array[:3] if key == "steps" else array

    variants = [
        traces.Variant(
            new, old.settings, {key: cut(key, array) for key, array in old.arrays.items() if keep(key)}
        )
        for new, old in zip(("Wide <b>", "Slim"), ours.variants, strict=True)
    ]
    (folder / f"{name}.npz").write_bytes(traces.write(replace(ours, seeds=[7], variants=variants)))


@pytest.mark.parametrize("episodes", [True, False])
def test_a_new_study_takes_over_dqn_runs_with_controls_of_its_own(tmp_path, episodes):
    own_study(tmp_path, keep=lambda key: episodes or not key.startswith("episode"))
    folder = over_ours(tmp_path)
    assert (folder / "rainbow.npz").read_bytes() == (TRACES / "rainbow.npz").read_bytes()
    view = registry.view_of("dqn-runs", traces=folder)
    controls = view.model.controls()
    assert controls["variant"].options == ("Wide <b>", "Slim")
    assert (controls["checkpoint"].max, controls["seed"].default) == (2, 7)
    assert not view.model.presets
    frame = view.model(read_traces(view.model.traces, folder), variant="Slim", seed=8).frame()
    view.scene("dqn-runs").check(frame)
    assert frame.summary.startswith("Recorded, 1 seed, after 3,000 steps: “Slim”")
    assert frame.flags.get("catch", False) == episodes
    assert frames.readouts("dqn-runs")["seeds"] == 10


@pytest.mark.parametrize(
    ("prepare", "message"),
    [
        (lambda folder: None, "holds no traces"),
        (lambda folder: (folder / "mine.npz").write_text("notes"), r"mine\.npz: the trace is damaged"),
        (
            lambda folder: [own_study(folder, name) for name in ("a", "ablation")],
            "would replace ablation.npz",
        ),
        (
            lambda folder: own_study(folder, "offline"),
            "offline-runs can't show .* no variant with log = 'narrow'",
        ),
        (lambda folder: own_study(folder, "rainbow"), "rainbow can't show .* no variant with only these"),
        (lambda folder: own_study(folder, "pixels", lambda key: key != "episode_values"), "no recording of"),
    ],
)
def test_traces_that_cannot_be_shown_are_refused_with_the_reason(tmp_path, prepare, message):
    prepare(tmp_path)
    with pytest.raises(BuildError, match=message):
        over_ours(tmp_path)


MODEL = """
from valuelab.figures.dqn_runs.model import DqnRuns


class MyRuns(DqnRuns):
    title = "My own study"
    traces = ("mine.npz",)
"""
LESSON = """# Mine

[Slim](figure:%s?variant=Slim) has [[ figure("%s", variant="Slim").seeds ]] seed, beside [[ figure("dqn-runs").seeds ]].

<!-- figure: %s -->
"""


@pytest.fixture
def course(tmp_path, monkeypatch):
    monkeypatch.setattr(figures, "__path__", [*figures.__path__])
    (folder := tmp_path / "figures" / "my_runs").mkdir(parents=True)
    (folder / "model.py").write_text(MODEL)
    (folder / "view.py").write_text("from valuelab.figures.dqn_runs.view import build")
    own_study(tmp_path)
    yield tmp_path
    own_lessons.mount(TRACES)


@pytest.mark.parametrize(("shown_by", "beside"), [("my-runs", 10), ("dqn-runs", 1)])
def test_a_courses_text_and_figures_agree_and_its_own_figure_displaces_none_of_ours(course, shown_by, beside):
    if shown_by == "dqn-runs":
        shutil.rmtree(course / "figures")
    (course / "index.md").write_text(LESSON % ((shown_by,) * 3))
    with own_work(course, course) as folder:
        page = pages.draft(course, folder, None, None)["index.html"].decode()
    assert f"has 1 seed, beside {beside}." in page
    assert "Recorded, 1 seed" in page


def test_export_and_python_show_own_traces(course):
    out, folders = course / "alt.txt", ["--lessons", str(course), "--traces", str(course)]
    assert cli.main(["export", "my-runs", *folders, "--set", "variant=Slim", "--out", str(out)]) == 0
    assert "Recorded, 1 seed" in out.read_text(encoding="utf-8") and "Slim" in out.read_text(encoding="utf-8")
    assert cli.main(["export", "dqn-runs", *folders[2:], "--set", "variant=Slim", "--out", str(out)]) == 0
    assert valuelab.figure("dqn-runs", traces=course).readouts["seeds"] == 1

    mine = valuelab.figure("my-runs", lessons=str(course), traces=str(course), variant="Slim")
    assert mine.readouts["seeds"] == 1 and mine.__panel__().objects
    assert valuelab.figure("dqn-runs", lessons=course, traces=course).readouts["seeds"] == 10
    assert not list(course.rglob("__pycache__"))


def test_an_own_figure_without_its_trace_says_what_to_give(course, capsys):
    assert cli.main(["export", "my-runs", "--lessons", str(course), "--out", str(course / "a.txt")]) == 1
    assert "It shows mine.npz. Name its folder with --traces." in capsys.readouterr().err


@pytest.mark.full
def test_the_whole_site_builds_with_a_study_of_ones_own(tmp_path):
    own_study(tmp_path)
    assert cli.main(["build", "--traces", str(tmp_path), "--out", str(tmp_path / "site")]) == 0
    (entry,) = (
        each for each in json.loads((tmp_path / "site/figures.json").read_bytes()) if each["id"] == "dqn-runs"
    )
    assert [control["options"] for control in entry["controls"] if control["name"] == "variant"] == [
        ["Wide <b>", "Slim"]
    ]
    assert "Wide <b>" not in (tmp_path / "site/embed/dqn-runs.html").read_text(encoding="utf-8")
