"""Offline learning from the user's .npz or Minari dataset."""

import re

import numpy as np
import pytest
from gymnasium import spaces

from valuelab.backend import datasets
from valuelab.backend.settings import StudyError
from valuelab.backend.spaces import Encoding
from valuelab.backend.trained import load_agent
from valuelab_sims import traces


def log(**changes):
    """Cells 0, 1 and 2 in a row. Action 2 goes on, and pays 8 at the end; action 1 stops at once, and pays 1."""
    episodes = [[(0, 1, 1, 0, 1, 0)]] * 3 + [[(0, 2, 0, 1, 0, 0), (1, 1, 1, 1, 1, 0)], [(0, 2, 0, 1, 0, 1)]]
    episodes += [[(1, 2, 0, 2, 0, 0), (2, 2, 8, 2, 1, 0)], [(2, 1, 1, 2, 1, 0)]]
    columns = np.array([step for episode in episodes for step in episode]).T
    return dict(zip(datasets.KEYS, columns, strict=True)) | changes


def read(tmp_path, columns, encoding=None):
    np.savez(tmp_path / "log.npz", **columns)
    return datasets.read("log.npz", tmp_path, encoding)


def test_with_no_environment_fitted_q_evaluation_finds_each_policys_true_value(
    run_train, tmp_path, capsys, shown
):
    np.savez(tmp_path / "log.npz", **log())
    study = """
    seeds = 1
    checkpoints = 1
    [settings]
    log = "log.npz"
    gamma = 0.5
    steps = 250
    fqe_steps = 1200
    period = 10
    hidden = [64]
    [[variant]]
    name = "DQN"
    step_size = 0.02
    [[variant]]
    name = "Cloning"
    method = "cloning"
    step_size = 0.02
    """
    assert run_train(study) == 0
    stitched, cloned = traces.read((tmp_path / "out/mine.npz").read_bytes()).variants
    assert stitched.estimated
    # The log's episodes start five times in cell 0, and once in each of the others.
    assert stitched["returns"][-1, 0] == pytest.approx((5 * 2 + 4 + 8) / 7, abs=0.15)
    clone = load_agent(tmp_path / "out/mine", "Cloning")
    last = 8 if clone.act(2) == 2 else 1
    assert clone.act(0) == 1
    assert cloned["returns"][-1, 0] == pytest.approx(
        (5 + (last / 2 if clone.act(1) == 2 else 1) + last) / 7, abs=0.15
    )
    assert (stitched["agreement"][-1, 0], stitched["log_return"]) == pytest.approx(
        (4 / 9, (3 + 0.5 + 4 + 1) / 7)
    )
    assert "fitted Q evaluation" in capsys.readouterr().out
    assert all("by fitted Q evaluation" in summary for summary in shown())


def test_with_an_environment_the_policy_is_scored_by_playing(run_train, tmp_path):
    cells = np.array([0, 4, 8, 9, 13, 14, 15])  # a way across the frozen lake
    last = np.arange(6) == 5
    columns = cells[:-1], [1, 1, 2, 1, 2, 2], last, cells[1:], last, 0 * last
    np.savez(tmp_path / "log.npz", **dict(zip(datasets.KEYS, columns, strict=True)))
    study = """
    seeds = 1
    checkpoints = 1
    [[variant]]
    name = "CQL"
    task = "FrozenLake-v1"
    task_options = {is_slippery = false}
    log = "log.npz"
    cql_alpha = 1
    steps = 100
    episodes = 1
    """
    assert run_train(study) == 0
    (variant,) = traces.read((tmp_path / "out/mine.npz").read_bytes()).variants
    assert (variant["returns"][:, 0].tolist(), variant.estimated) == ([0, 1], False)


def test_stacked_frames_stay_within_their_episode(tmp_path):
    dataset = read(tmp_path, log())
    state, following = (dataset.frames[states][..., 0].tolist() for states in dataset.states(2))
    assert state[3:8] == [[0, 0], [0, 1], [0, 0], [1, 1], [1, 2]]
    assert following[3:8] == [[0, 1], [1, 1], [0, 1], [1, 2], [2, 2]]


def test_columns_as_people_save_them_read_the_same(tmp_path):
    untidy = {
        key: column if "obs" in key else column[:, None].astype(np.float32) for key, column in log().items()
    }
    assert read(tmp_path, untidy | {"notes": np.zeros(2)}).digest() == read(tmp_path, log()).digest()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"terminations": np.zeros(9)}, "there is a gap"),
        ({"rewards": np.zeros(8)}, "differ in length: observations 9, actions 9, rewards 8"),
        (
            {"rewards": np.where(np.arange(9) == 4, np.nan, 0)},
            "rewards hold NaN or an infinity (1 of its rows; the first is row 4",
        ),
        ({"actions": np.full(9, 0.5)}, "actions must be whole numbers"),
        ({"actions": np.ones((9, 2))}, "one number for each step, not shape (9, 2)"),
        ({"actions": np.arange(9)}, "actions must be from 1 to 2"),
        ({"actions": np.array(["left"] * 9)}, "actions must be numbers"),
        ({"actions": np.array([{}] * 9)}, "isn't an .npz file of plain arrays"),
        ({"terminations": np.full(9, 2)}, "terminations must be true or false"),
        ({"observations": np.zeros((9, 2))}, "observations have shape (9, 2), and next_observations (9,)"),
        (
            dict.fromkeys(("observations", "next_observations"), np.zeros((9, 2))),
            "should be numbers of shape ()",
        ),
        (dict.fromkeys(datasets.KEYS, np.zeros(0)), "holds no transitions"),
    ],
)
def test_a_bad_log_is_refused_with_its_reason(tmp_path, changes, message):
    with pytest.raises(StudyError, match=re.escape(message)):
        read(tmp_path, log(**changes), Encoding.of(spaces.Discrete(3), spaces.Discrete(2, start=1)))


def test_a_missing_column_or_file_is_named(tmp_path):
    with pytest.raises(StudyError, match=r"lacks terminations, truncations\. It has .*dones"):
        read(tmp_path, {key: log()[key] for key in datasets.KEYS[:4]} | {"dones": np.zeros(9)})
    with pytest.raises(StudyError, match="there is no file"):
        datasets.read("narow", tmp_path, None)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_minari_dataset_reads_as_the_same_npz_does(tmp_path, monkeypatch):
    import minari
    from minari.data_collector import EpisodeBuffer

    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    columns = log()
    ends = np.flatnonzero(columns["terminations"] | columns["truncations"])
    episodes = [
        EpisodeBuffer(
            observations=np.append(columns["observations"][rows], columns["next_observations"][rows[-1]]),
            **{
                key: columns[key][rows].tolist()
                for key in ("actions", "rewards", "terminations", "truncations")
            },
        )
        for rows in np.split(np.arange(9), ends[:-1] + 1)
    ]
    minari.create_dataset_from_buffers(
        "cells/mine-v0",
        episodes,
        observation_space=spaces.Discrete(3),
        action_space=spaces.Discrete(2, start=1),
    )
    assert datasets.read("minari:cells/mine-v0", tmp_path, None).digest() == read(tmp_path, columns).digest()
    with pytest.raises(StudyError, match="minari download cells/other-v0"):
        datasets.read("minari:cells/other-v0", tmp_path, None)
