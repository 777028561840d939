import numpy as np
import pytest

from valuelab.backend.problem import Problem
from valuelab.backend.replay import MIN_ERROR, Replay, Transition
from valuelab.backend.settings import Settings
from valuelab.backend.stack import Stack
from valuelab.backend.sum_tree import SumTree


def steps(rewards, terminated=(), truncated=()):
    """One agent's steps, where step t goes from a state full of t to one full of t + 1."""
    t = np.arange(len(rewards))[None]
    state, ends = t[..., None].repeat(4, -1), np.isin(t, terminated)
    return Transition(state, t % 2, np.array([rewards]), state + 1, ends, ends | np.isin(t, truncated))


def empty(**settings):
    settings = Settings(gamma=0.5, **settings)
    return Replay(Stack([settings], [0]), Problem.built_in(settings))


def filled(rewards, terminated=(), truncated=(), **settings):
    replay = empty(**settings)
    for t in range(len(rewards)):
        replay.add(Transition._make(part[:, t : t + 1] for part in steps(rewards, terminated, truncated)))
    return replay


def contents(replay):
    """(state, reward, next state, discount) of each slot."""
    batch = replay.read(np.arange(len(replay))[None])
    assert np.array_equal(batch.action, batch.state[..., 0] % 2)
    return list(
        zip(batch.state[0, :, 0], batch.reward[0], batch.following[0, :, 0], batch.discount[0], strict=True)
    )


def test_termination_stops_the_bootstrap_and_truncation_does_not():
    assert contents(filled([1, 2, 3], terminated=[0], truncated=[1])) == [
        (0, 1, 1, 0),
        (1, 2, 2, 0.5),
        (2, 3, 3, 0.5),
    ]


def test_n_step_returns_stay_within_their_episode():
    replay = filled([8, 4, 16, 32, 2, 4, 6], terminated=[3], truncated=[5], n_step=3)
    assert contents(replay) == [
        (0, 8 + 2 + 4, 3, 0.125),
        (1, 4 + 8 + 8, 4, 0),
        (2, 16 + 16, 4, 0),
        (3, 32, 4, 0),
        (4, 2 + 2, 6, 0.25),
        (5, 4, 6, 0.5),
        (6, 6, 7, 0.5),
    ]


def test_the_ring_overwrites_the_oldest_and_n_step_crosses_its_seam():
    replay = filled([1, 2, 4, 8, 16], capacity=4, n_step=2)
    assert contents(replay) == [(4, 16, 5, 0.5), (1, 4, 3, 0.25), (2, 8, 4, 0.25), (3, 16, 5, 0.25)]


def test_rewards_are_clipped_before_they_are_summed():
    assert [row[1] for row in contents(filled([10, -7, 0.5], clip_rewards=True, n_step=2))] == [
        0.5,
        -0.75,
        0.5,
    ]


def test_without_replay_an_update_uses_the_newest_steps_once():
    batch = filled([0] * 10, replay=False, capacity=8).sample(0)
    assert batch.state[0, :, 0].tolist() == [6, 7, 8, 9]


def test_uniform_replay_draws_every_filled_slot_alike():
    batch = filled([0] * 4, batch=4000).sample(0)
    assert np.bincount(batch.slots[0]) / 4000 == pytest.approx([0.25] * 4, abs=0.03)


@pytest.mark.parametrize(("progress", "beta"), [(0, 0.4), (0.5, 0.7), (1, 1)])
def test_priorities_set_the_frequencies_and_the_importance_weights(progress, beta):
    replay = filled([0] * 3, prioritised=True, batch=800)
    replay.reprioritise(np.array([[0, 1, 2]]), np.array([[1, -1, 1]]) * (np.array([1, 9, 16]) - MIN_ERROR))
    batch = replay.sample(progress)
    assert np.bincount(batch.slots[0]) == pytest.approx([100, 300, 400], abs=1)
    assert batch.weights[0] == pytest.approx(np.array([1, 3.0**-beta, 4.0**-beta])[batch.slots[0]])


def test_a_new_transition_gets_the_highest_priority_so_far():
    replay = filled([0], prioritised=True)
    replay.reprioritise(np.array([[0]]), np.array([[25 - MIN_ERROR]]))
    replay.reprioritise(np.array([[0]]), np.array([[4 - MIN_ERROR]]))
    replay.add(steps([0]))
    assert replay.tree.priorities[0, :3] == pytest.approx([2, 5, 0])


@pytest.mark.parametrize("n_step", [1, 3, 20])
def test_a_log_loaded_whole_is_the_same_as_one_added_step_by_step(n_step):
    log = [8, 4, 16, 32, 2, 4, 6] * 3, [3, 14], [5, 6]
    loaded = empty(n_step=n_step, capacity=21)
    loaded.load(steps(*log))
    assert contents(loaded) == contents(filled(*log, n_step=n_step, capacity=21))


def test_environments_side_by_side_keep_their_returns_apart():
    replay, log = empty(envs=2, n_step=2, capacity=7), steps([1, 2, 4, 8, 16, 32], terminated=[1])
    for tick in range(3):
        replay.add(Transition._make(part[:, 2 * tick : 2 * tick + 2] for part in log))
    assert [row[1] for row in contents(replay)] == [1 + 2, 2, 4 + 8, 8 + 16, 16, 32]


@pytest.mark.parametrize("capacity", [1, 16, 17, 5000])
def test_the_sum_tree_finds_what_a_running_sum_does(capacity):
    rng, tree = np.random.default_rng(0), SumTree(2, capacity)
    tree.set(np.zeros((2, 1), int), np.ones((2, 1)))
    for _ in range(3):
        tree.set(rng.integers(capacity, size=(2, 300)), rng.exponential(size=(2, 300)))
    fractions = rng.random((2, 500))
    for found, sums, wanted in zip(tree.find(fractions), tree.priorities.cumsum(1), fractions, strict=True):
        assert found.tolist() == np.searchsorted(sums, wanted * sums[-1], side="right").tolist()
    assert tree.priorities[tree.agents, tree.find(np.array([[0.0, 1], [0, 1]]))].all()


def test_a_prioritised_draw_reads_a_few_nodes_however_large_the_memory(monkeypatch):
    tree, read, children = SumTree(1, 10**6), [], SumTree._children
    monkeypatch.setattr(SumTree, "_children", lambda *args: read.append(children(*args)) or read[-1])
    tree.set(np.array([[123_456]]), np.ones((1, 1)))
    assert tree.find(np.array([[0.5]])).item() == 123_456
    assert sum(each.size for each in read) == 9 * 16
