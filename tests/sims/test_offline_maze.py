"""The maze's model, its exact values and its logs agree with one another."""

import numpy as np
import pytest

from valuelab_sims import offline_maze as grid


def state(x, y):
    """x and y count from the bottom left."""
    rows, columns = grid.WORLD.shape
    return x + columns * (rows - 1 - y)


def test_a_move_slips_sideways_and_walls_stop_it():
    up = grid.MAZE.transitions[state(2, 2), 0]  # there is a wall to its left
    assert {s: p for s, p in enumerate(up) if p} == pytest.approx(
        {state(2, 3): 0.9, state(2, 2): 0.05, state(3, 2): 0.05}
    )
    np.testing.assert_allclose(grid.MAZE.transitions.sum(axis=2), np.tile(grid.OPEN[:, None], grid.ACTIONS))


def test_the_best_values_satisfy_the_optimality_equation():
    q = grid.MAZE.transitions @ (grid.PAYS + grid.GAMMA * grid.best_values())
    np.testing.assert_allclose(q.max(axis=1), grid.best_values(), atol=1e-8)


@pytest.mark.parametrize("behaviour", [(1, 0), (0.25, 0.15), (0, 1)])
def test_logged_returns_average_to_the_exact_value(behaviour):
    behaviour, episodes = grid.Behaviour(*behaviour), 8000
    log = grid.record(np.random.default_rng(0), behaviour, episodes)
    assert (np.bincount(log.episode, ~grid.OPEN[log.next_state]) == 1).all()
    returns = np.bincount(log.episode, grid.PAYS[log.next_state]) * grid.GAMMA ** (
        np.bincount(log.episode) - 1
    )
    assert returns.mean() == pytest.approx(behaviour.value(), abs=3.5 * returns.std() / episodes**0.5)


def test_counts_hold_the_first_episodes_steps():
    log = grid.record(np.random.default_rng(0), grid.Behaviour(0.5, 0.5), 10)
    expected = np.zeros((grid.STATES, grid.ACTIONS, grid.STATES))
    for episode, *step in zip(log.episode, log.state, log.action, log.next_state, strict=True):
        expected[tuple(step)] += episode < 4
    np.testing.assert_array_equal(log.counts(4), expected)


def test_a_route_stops_at_an_exit_a_loop_or_an_unknown_action():
    known = np.ones((grid.STATES, grid.ACTIONS), dtype=bool)
    assert [grid.WORLD.letters[grid.route(grid.heading_for(name), known)[-1]] for name in "EG"] == ["E", "G"]
    up, _, down, _ = (np.tile(row, (grid.STATES, 1)) for row in np.eye(grid.ACTIONS))
    assert grid.route(down, known) == [grid.START, grid.START]
    known[state(2, 1), 0] = False
    assert grid.route(up, known) == [grid.START, state(2, 1)]
