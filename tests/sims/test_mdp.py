"""Finite MDPs and grid worlds, against the textbook's examples and sums done by hand."""

from dataclasses import replace

import numpy as np
import pytest

from valuelab_sims.envs.grid import ACTIONS, GridWorld
from valuelab_sims.mdp import MDP, epsilon_soft, greedy

UP, LEFT, DOWN, RIGHT = range(len(ACTIONS))
# Sutton and Barto's Examples 3.5 and 6.6.
JUMPS = GridWorld(
    [".A.B.", ".....", "...b.", ".....", ".a..."], jumps={"A": ("a", 10), "B": ("b", 5)}, bump_reward=-1
)
CLIFF = GridWorld(
    [*["." * 12] * 3, "S" + "C" * 10 + "G"], {"C": -100}, exits="G", falls={"C": "S"}, step_reward=-1
)


def test_the_textbooks_grid_has_the_textbooks_values():
    mdp, a = JUMPS.mdp(0.9), JUMPS.state("A")
    random = mdp.evaluate(mdp.random_policy)
    assert random[a] == pytest.approx(8.789292)
    assert JUMPS.laid_out(random)[-1].round(1).tolist() == [-1.9, -1.3, -1.2, -1.4, -2.0]
    np.testing.assert_allclose(mdp.backup(random, mdp.random_policy), random)
    assert mdp.optimal_values()[a] == pytest.approx(10 / (1 - 0.9**5))
    np.testing.assert_allclose(mdp.evaluate(mdp.optimal_policy()), mdp.optimal_values())


def test_the_cliff_sends_a_walker_back_and_its_edge_is_the_best_route():
    mdp, start = CLIFF.mdp(1), CLIFF.state("S")
    assert mdp.step(np.random.default_rng(0), start, RIGHT) == (start, -100)
    assert mdp.step(np.random.default_rng(0), start, LEFT) == (start, -1)
    assert mdp.optimal_values()[start] == mdp.evaluate(mdp.optimal_policy())[start] == -13
    with pytest.raises(ValueError, match="never does"):
        mdp.evaluate(np.tile(np.eye(4)[UP], (mdp.states, 1)))


def test_a_slip_can_reach_one_state_with_two_rewards_and_draws_follow_the_probabilities():
    mdp, start, draws = replace(CLIFF, slip=0.4).mdp(1), CLIFF.state("S"), 20_000
    after, rewards = mdp.step(np.random.default_rng(0), np.full(draws, start), np.full(draws, UP))
    seen = [
        ((after == state) & (rewards == r)).mean()
        for state, r in ((start - 12, -1), (start, -1), (start, -100))
    ]
    assert seen == pytest.approx([0.6, 0.2, 0.2], abs=0.01)
    assert mdp.transitions[start, UP, start] == pytest.approx(0.4)


def test_a_wall_stops_a_move_and_has_no_value():
    mdp = GridWorld(["S#G", "..."], {"G": 1}, exits="G").mdp(0.5)
    assert mdp.optimal_values().tolist() == [0.125, 0, 0, 0.25, 0.5, 1]


def test_greedy_shares_out_ties_and_epsilon_spreads_over_every_action():
    policy = greedy(np.array([[1, 3, 3, -np.inf]]))
    assert policy.tolist() == [[0, 0.5, 0.5, 0]]
    assert epsilon_soft(policy, 0.2)[0] == pytest.approx([0.05, 0.45, 0.45, 0.05])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: GridWorld(["..", "."]), "one length"),
        (lambda: GridWorld(["C."], falls={"C": "S"}).mdp(1), "one 'S'"),
        (lambda: JUMPS.mdp(1.5), "gamma"),
        (
            lambda: MDP(np.full((1, 1, 1), 0.5), np.zeros((1, 1, 1), int), np.zeros((1, 1, 1)), 1),
            "add up to 1",
        ),
    ],
)
def test_a_world_that_makes_no_sense_is_refused(make, message):
    with pytest.raises(ValueError, match=message):
        make()
