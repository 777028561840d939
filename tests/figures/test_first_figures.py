"""The readouts of the closed-form and sampling figures, and what their presets and lessons claim."""

import pytest
from support.frames import frame, readouts


def test_w2w():
    assert readouts("w2w")["factor"] == pytest.approx(1.08)
    assert readouts("w2w")["w_final"] == pytest.approx(1.08**100)
    assert readouts("w2w", "overshoots")["factor"] < -1
    for preset, verdict in [
        ("diverges", "diverges"),
        ("low-discount", "converges"),
        ("on-policy", "converges"),
    ]:
        assert f"it {verdict}" in frame("w2w", preset).summary
    assert "never shrinks" in frame("w2w", gamma=0.5).summary
    assert readouts("w2w", updates="both", alpha=0.25)["w_final"] == 0


def test_moving_target():
    assert readouts("moving-target")["smallest_stable_period"] == 19
    assert readouts("moving-target", "on-policy")["smallest_stable_period"] == 1
    frozen = readouts("moving-target", "frozen")
    assert [frozen["radius"], frozen["v1"], frozen["v2"]] == pytest.approx(
        [0.805483818, 0.909401774, 1.014306233]
    )
    assert (
        readouts("moving-target", "polyak", tau=0.06)["radius"]
        < 1
        < readouts("moving-target", "polyak", tau=0.07)["radius"]
    )
    assert "diverge" in frame("moving-target", period=18).summary
    assert "converge" in frame("moving-target", period=19).summary


def test_on_policy_a_long_freeze_only_slows_learning():
    per_update = [
        readouts("moving-target", "on-policy", period=c)["radius"] ** (1 / c) for c in (1, 50, 200, 1000)
    ]
    assert per_update == sorted(per_update)


def test_cql():
    assert readouts("cql")["penalty"] == pytest.approx(2.1967, abs=5e-5)
    cured = readouts("cql", "penalty")
    assert [cured["q1"], cured["q2"], cured["q3"]] == pytest.approx([1.4508, -0.0666, 0.6554], abs=5e-5)
    greedy = {
        name: readouts("cql", name)["greedy"] for name in ("no-penalty", "penalty", "poor-data", "covered")
    }
    assert greedy == {"no-penalty": 3, "penalty": 1, "poor-data": 2, "covered": 1}
    covered = readouts("cql", "covered")
    assert [covered["q1"], covered["q2"], covered["q3"]] == pytest.approx([1, 0.5, 0], abs=0.02)


def test_double_dqn():
    got = readouts("double-dqn", sigma=2, correlation=0.5, repeats=50_000)
    assert got["expected_dqn"] == pytest.approx(2 * 1.538753)
    assert [got["mean_dqn"], got["mean_double"]] == pytest.approx([2 * 1.538753, 1.538753], abs=0.035)
    same = readouts("double-dqn", "just-copied")
    assert same["mean_dqn"] == same["mean_double"]
    assert (
        readouts("double-dqn", repeats=1100)["mean_dqn"] != readouts("double-dqn", repeats=2000)["mean_dqn"]
    )
