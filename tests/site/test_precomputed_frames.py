"""Which states the build computes ahead."""

import gzip
import json

import numpy as np
import pytest

from valuelab import registry
from valuelab.assets import Files
from valuelab.kit import Frame
from valuelab.resources import TRACES
from valuelab.runtime import figures as runtime
from valuelab.runtime.packing.frames import MOST_BYTES, fitted
from valuelab.runtime.precomputed_frames import moves
from valuelab.runtime.worker import service
from valuelab.site.figures.compiled import add_figures

SPEC = {
    "controls": [
        {"name": "n", "default": 2, "min": 0, "max": 5, "step": 1, "digits": 0, "stops": None},
        {"name": "x", "default": 0.1, "min": 0, "max": 0.3, "step": 0.1, "digits": 1, "stops": None},
        {"name": "on", "default": False, "step": None, "options": None},
        {"name": "hidden", "default": "a", "step": None, "options": ["a", "b"]},
    ],
    "presets": {"usual": {"n": 2, "hidden": "a"}, "other": {"n": 0, "x": 0.1, "hidden": "b"}},
    "actions": {"more": {"control": "n", "add": 2}},
    "player": None,
}


def test_presets_and_presses_come_first_and_then_every_step_of_what_shows_nearest_first():
    assert json.dumps(moves(SPEC, ["n", "x", "on"])) == json.dumps(
        [
            *({"n": 0, "hidden": "b"}, {"n": 4}, {"n": 5}, {"on": True}, {"n": 1}, {"n": 3}),
            *({"x": 0.0}, {"x": 0.2}, {"n": 0}, {"x": 0.3}),
        ]
    )


def head_of(pack):
    plain = gzip.decompress(pack)
    return json.loads(plain[4 : 4 + int.from_bytes(plain[:4], "little")])


@pytest.fixture(scope="module")
def figures(pytestconfig):
    files, ids = Files(), sorted(pytestconfig.getoption("figure") or registry.folders())
    return add_figures(files, ids, runtime.add_runtime(files, ids), TRACES)


def test_a_figures_pack_holds_every_first_move_within_its_budget(site, figures, figure_id):
    (packed,) = site.glob(f"assets/ahead-{figure_id}.*")
    assert packed.stat().st_size <= MOST_BYTES == 150_000
    held = [record["move"] for record in head_of(packed.read_bytes())["records"]]
    figure = figures[figure_id]
    assert held == moves(figure.spec, figure.showing)[: registry.model_of(figure_id).ahead] != []


def test_a_pack_gives_up_precision_before_moves_and_then_the_last_moves():
    def packed(count):
        rng = np.random.default_rng(0)
        noise = (Frame("", series={"s": {"y": rng.uniform(1, 2, 1000)}}) for _ in range(count))
        pack = fitted({"move": k, "frame": json.loads(service.encode(each))} for k, each in enumerate(noise))
        head = head_of(pack)
        assert len(pack) <= MOST_BYTES
        assert [each["move"] for each in head["records"]] == list(range(len(head["records"])))
        return head["dropped"], len(head["records"]), len(pack) > MOST_BYTES - 2000

    assert [packed(50), packed(80)] == [(8, 50, False), (12, 80, False)]
    assert packed(10**6)[::2] == (12, True)


def assert_same(ahead, live, precision):
    """Words are exactly the same, and numbers to the precision that they are kept in."""
    rest = {"series": None, "images": None, "readouts": None}
    assert json.loads(ahead, parse_int=float) | rest == json.loads(live, parse_int=float) | rest
    ahead, live = service.decode(ahead), service.decode(live)
    assert ahead.readouts == {
        name: (pytest.approx(value, rel=precision) if isinstance(value, float) else value, text)
        for name, (value, text) in live.readouts.items()
    }
    assert (ahead.series.keys(), ahead.images.keys()) == (live.series.keys(), live.images.keys())
    pairs = [(ahead.images[name], image) for name, image in live.images.items()]
    pairs += [
        (ahead.series[name][key], c) for name, series in live.series.items() for key, c in series.items()
    ]
    for got, expected in pairs:
        if isinstance(expected, list):
            assert got == expected
        else:
            np.testing.assert_allclose(got, np.clip(expected, -3e38, 3e38), rtol=precision, atol=1e-37)


def compare(site, runtime, most):
    (packed,) = site.glob(f"assets/ahead-{runtime.id}.*")
    dropped, ahead = runtime.unpack(packed, most)
    for (_, frame), live in zip(ahead, runtime.frames(move for move, _ in ahead), strict=True):
        assert_same(frame, live, {8: 1 / 65_000, 12: 1 / 4000}[dropped])
    return len(ahead)


def test_w2w_has_every_step_of_every_control_and_each_is_the_live_frame(site, runtime_of):
    assert compare(site, runtime_of("w2w"), 10**6) > 100 + 200 + 1


@pytest.mark.full
def test_frames_from_the_build_are_the_live_ones(site, runtime_of, figure_id):
    assert compare(site, runtime_of(figure_id), 3 if figure_id in ("intervals", "live-dqn") else 12) > 1
