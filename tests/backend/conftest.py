import argparse

import pytest

from valuelab import registry
from valuelab.backend import command
from valuelab.lessons.own_traces import over_ours
from valuelab.resources import read_traces


@pytest.fixture
def run_train(tmp_path):
    """Run `valuelab train` in this process on a study that is written to mine.toml, and give its exit status."""
    parser = argparse.ArgumentParser()
    command.add_arguments(parser)

    def run_train(study, *arguments, out="out"):
        (tmp_path / "mine.toml").write_text(study, encoding="utf-8")
        where = [] if {"--jobs", "--cluster"} & {*arguments} else ["--jobs", "1"]
        words = [str(tmp_path / "mine.toml"), "--out", str(tmp_path / out), *where, *arguments]
        return command.run(parser.parse_args(words))

    return run_train


@pytest.fixture
def shown(tmp_path):
    """What `dqn-runs` says of each variant of the trace that `run_train` wrote."""

    def shown():
        folder = over_ours(tmp_path / "out")
        view = registry.view_of("dqn-runs", traces=folder)
        recordings = read_traces(view.model.traces, folder)
        frames = [
            view.model(recordings, variant=name).frame() for name in view.model.controls()["variant"].options
        ]
        for frame in frames:
            view.scene("dqn-runs").check(frame)
        return [frame.summary for frame in frames]

    return shown
