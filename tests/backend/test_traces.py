"""The trace format, and the committed recordings. None of this needs torch."""

import io
import json
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from valuelab.backend import study as studies
from valuelab.backend.settings import built_in_studies
from valuelab_sims import traces
from valuelab_sims.summaries import bootstrap_band, interquartile_mean

FOLDER = Path(__file__).parents[2] / "static" / "traces"
each_study = pytest.mark.parametrize("name", built_in_studies())


@cache
def committed(name):
    return traces.read((FOLDER / f"{name}.npz").read_bytes())


def small(**changes):
    curve = np.array([[1.0, 2], [3, 4], [5, 6]])
    arrays = {"steps": np.arange(3), "random_return": np.array(0.0), **dict.fromkeys(traces.CURVES, curve)}
    variant = traces.Variant("α", {"task": "cartpole", "frames": 1, "repeat": 1}, arrays | changes)
    return traces.Trace("small", [7, 8], "command", {}, {}, [variant])


def npz(**entries):
    buffer = io.BytesIO()
    np.savez(buffer, **entries)
    return buffer.getvalue()


@each_study
def test_a_committed_trace_matches_its_study(name):
    trace = committed(name)
    assert studies.load(name).matches(trace.specification), f"out of date: run `{trace.command}`"
    assert len(trace.seeds) >= (1 if name == "pong" else 10)
    assert (FOLDER / f"{name}.npz").stat().st_size < 500_000


@pytest.mark.parametrize("name", [name for name in built_in_studies() if name != "pong"])
def test_the_best_variant_gets_most_of_the_way_from_random_play_to_the_best_return(name):
    shares = {}
    for variant in committed(name).variants:
        floor = variant["random_return"]
        share = (interquartile_mean(variant["returns"][-1]) - floor) / (variant.task.best_return - floor)
        shares.setdefault(variant.settings["task"], []).append(share)
    assert all(max(each) >= 0.8 for each in shares.values())


def test_pong_is_won_and_its_rally_holds_the_values_of_what_was_played():
    (variant,) = committed("pong").variants
    assert variant["returns"][0, 0] < -15 < 15 < variant["returns"][-1, 0]
    assert variant["rally_frames"].shape == (400, 1, 84, 84)
    assert (
        np.mean(variant["rally_values"].argmax(axis=1) == variant["rally_actions"]) > 0.95
    )  # bfloat16 rounds
    won = np.flatnonzero(variant["rally_rewards"] > 0)
    assert len(won) and (variant["rally_values"].max(axis=1)[won] > 1).all()


def test_a_trace_of_format_1_still_opens_and_matches_its_study():
    trace, study = committed("pixels"), studies.load("pixels")
    with np.load(FOLDER / "pixels.npz") as archive:
        entries = dict(archive)
    header = json.loads(entries.pop("header").tobytes()) | {"format": 1}
    del header["specification"]["sources"]
    for holder in header["variants"] + header["specification"]["plans"]:
        for later in (
            "task_options",
            "time_limit",
            "envs",
            "standardise",
            "layer_norm",
            "quantiles",
            "rollout",
        ):
            del holder["settings"][later]
    old = traces.read(npz(header=np.frombuffer(json.dumps(header).encode(), np.uint8), **entries))
    assert np.array_equal(old.variants[0].episode(3, 1).states, trace.variants[0].episode(3, 1).states)
    assert study.matches(old.specification)
    assert not studies.load("pixels", steps=99).matches(old.specification)


def test_the_full_dqn_solves_cartpole_on_episodes_that_did_not_choose_its_checkpoint():
    assert (committed("ablation").variants[0].chosen_returns() >= 475).sum() >= 8


def test_recorded_episodes_play_again_to_the_same_end():
    for variant in committed("ablation").variants[:2]:
        for checkpoint in range(0, len(variant["steps"]), 4):
            episode = variant.episode(checkpoint, 0)
            _, _, fallen = variant.task.step(episode.states[:-1], episode.actions, None)
            assert not fallen[:-1].any()
            assert fallen[-1] or len(fallen) == variant.task.time_limit


def test_a_checkpoint_is_chosen_on_one_set_and_scored_on_the_other():
    trace = traces.read(traces.write(small(selection_returns=np.array([[9.0, 9], [0, 9], [0, 0]]))))
    assert trace.variants[0].name == "α"
    assert trace.variants[0].chosen_returns().tolist() == [1, 4]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "damaged"),
        (traces.write(small())[:-30], "damaged"),
        (npz(weights=np.ones(3)), "isn't a Value Lab trace"),
        (npz(header=np.array([{}], dtype=object)), "allow_pickle=False"),
        (npz(header=np.frombuffer(json.dumps({"format": 3}).encode(), np.uint8)), "has format 3"),
        (traces.write(small(earned=np.ones((3, 5)))), "doesn't match its steps and seeds"),
    ],
    ids=["empty", "cut short", "another archive", "pickle", "newer", "inconsistent"],
)
def test_a_bad_trace_is_refused_with_its_reason(data, message):
    with pytest.raises(traces.TraceError, match=message):
        traces.read(data)


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.data())
def test_a_changed_byte_is_refused_or_changes_nothing(data):
    whole = bytearray(traces.write(small()))
    whole[data.draw(st.integers(0, len(whole) - 1))] ^= data.draw(st.integers(1, 255))
    try:
        trace = traces.read(bytes(whole))
    except traces.TraceError:
        return
    assert traces.write(trace) == traces.write(small())


def test_the_interquartile_mean_ignores_the_tails():
    assert interquartile_mean(np.array([1e9, 2, 3, 4, 7, -5, 0, 8])) == 4
    assert interquartile_mean(np.array([[3.0]])).tolist() == [3]


def test_the_band_covers_the_truth_about_as_often_as_it_should():
    rng = np.random.default_rng(0)
    low, high = bootstrap_band(rng.standard_normal((300, 20)))
    assert 0.88 < np.mean((low < 0) & (high > 0)) < 0.98


def test_the_band_is_that_of_resampling_each_curves_own_seeds():
    rng = np.random.default_rng(0)
    values = rng.exponential(size=(2, 3, 20))
    plain = interquartile_mean(values[..., rng.integers(20, size=(20_000, 20))])
    np.testing.assert_allclose(bootstrap_band(values), np.quantile(plain, [0.025, 0.975], axis=-1), rtol=0.06)
