import gymnasium
import numpy as np
import pytest

from valuelab_sims import catch, slots, tasks
from valuelab_sims.envs import bricks

NO_DRAWS = np.zeros(0)


def balance(state):
    return int(state @ [0.1, 0.3, 4, 1] > 0)


@pytest.mark.parametrize(
    ("policy", "ending"),
    [
        (lambda state, rng: int(rng.integers(2)), "angle"),
        (lambda state, rng: balance(state - [6, 0, 0, 0]), "position"),
        (lambda state, rng: balance(state), "time"),
    ],
)
def test_cartpole_matches_gymnasium_step_for_step(policy, ending):
    task, theirs, rng = tasks.make("cartpole"), gymnasium.make("CartPole-v1"), np.random.default_rng(0)
    for seed in range(3):
        theirs.reset(seed=seed)
        assert np.array_equal(task.start(np.random.default_rng(seed), ()), theirs.unwrapped.state)
        age, over = 0, False
        while not over:
            state = np.array(theirs.unwrapped.state)
            action = policy(state, rng)
            following, reward, terminated = task.step(state, action, NO_DRAWS)
            _, their_reward, their_terminated, their_truncated, _ = theirs.step(action)
            age += 1
            np.testing.assert_allclose(following, theirs.unwrapped.state, rtol=0, atol=1e-12)
            assert (reward, terminated, age >= task.time_limit) == (
                their_reward,
                their_terminated,
                their_truncated,
            )
            over = their_terminated or their_truncated
        assert ending == ("time" if not terminated else "position" if abs(following[0]) > 2.4 else "angle")


def mean_return(task, policy, episodes):
    rng = np.random.default_rng(0)
    state, total = task.start(rng, (episodes,)), 0
    for time in range(task.time_limit):
        state, reward, terminated = task.step(state, policy(state), rng.random((episodes, task.draws)))
        assert not terminated.any() or time == task.time_limit - 1
        total += reward
    return total.mean(), terminated


def test_following_the_lamp_earns_the_best_return_at_slots():
    task = tasks.make("slots")
    earned, terminated = mean_return(
        task, lambda state: np.where(state[:, 1] > 0, slots.MACHINES - 1, 0), 20_000
    )
    assert earned == pytest.approx(task.best_return, abs=0.7)
    assert terminated.all()
    assert mean_return(task, lambda state: np.zeros(len(state), int), 20_000)[0] == pytest.approx(0, abs=0.7)


def test_every_ball_can_be_caught_even_with_actions_repeated():
    def to_the_landing(state):
        row, column, direction, paddle = state.T
        unfolded = (column + direction * (catch.SIZE - 1 - row)) % (2 * catch.SIZE - 2)
        gap = np.minimum(unfolded, 2 * catch.SIZE - 2 - unfolded) - paddle
        return 1 + (np.sign(gap) * (np.abs(gap) > 1)).astype(int)

    task = tasks.make("catch", repeat=2)
    assert mean_return(task, to_the_landing, 500)[0] == task.best_return


def test_one_frame_hides_the_direction_and_a_stack_shows_it():
    one, four = tasks.make("catch"), tasks.make("catch", frames=4)
    before = np.array([[2.0, 4, 1, 6], [2.0, 6, -1, 6]])
    stacked = four.step(np.tile(before, 4), np.ones(2, int), np.zeros((2, 2)))[0]
    assert np.array_equal(*one.observe(stacked[:, -4:]))
    seen = four.observe(stacked)
    assert seen.shape == (2, *four.observation_shape) == (2, 4, 12, 12)
    assert [np.argwhere(frame == 1).tolist() for frame in seen[0]] == [[[2, 4]]] * 3 + [[[3, 5]]]
    assert np.argwhere(seen[0, -1] == catch.PADDLE_GREY).tolist() == [[11, 5], [11, 6], [11, 7]]
    assert not np.array_equal(*seen)


def test_action_repeat_adds_rewards_and_stops_at_termination():
    task, plain = tasks.make("cartpole", repeat=3), tasks.make("cartpole")
    states = np.array([[0, 0, 0.0, 0], [0, 0, 0.2, 1]])
    following, reward, terminated = task.step(states, np.ones(2, int), np.zeros((2, 0)))
    assert (reward.tolist(), terminated.tolist()) == ([3, 1], [False, True])
    assert np.array_equal(following[1], plain.step(states[1], 1, NO_DRAWS)[0])


def brick_game(row, column, down, right, paddle, wall=range(bricks.BRICKS)):
    return np.array(
        [row, column, down, right, paddle, *np.isin(range(bricks.BRICKS), wall)], dtype=np.float32
    )


@pytest.mark.parametrize(
    ("before", "action", "after", "reward", "over"),
    [
        (brick_game(5, 9, 1, 1, 8), 2, brick_game(6, 8, 1, -1, 8), 0, False),
        (brick_game(4, 2, -1, 1, 4, [0, 23]), 0, brick_game(4, 3, 1, 1, 3, [0]), 1, False),
        (brick_game(0, 2, -1, 1, 4, [3, 9]), 1, brick_game(0, 3, -1, 1, 4, [9]), 1, False),
        (brick_game(8, 2, 1, 1, 4), 0, brick_game(8, 3, -1, -1, 3), 0, False),
        (brick_game(8, 2, 1, 1, 4), 1, brick_game(9, 3, 1, 1, 4), 0, True),
        (brick_game(4, 2, -1, 1, 4, [23]), 1, brick_game(4, 3, 1, 1, 4, []), 1, True),
    ],
    ids=["side", "brick", "from above", "paddle", "miss", "last brick"],
)
def test_the_rules_of_bricks(before, action, after, reward, over):
    following, paid, terminated = bricks.step(before, np.array(action))
    assert (following.tolist(), paid, terminated) == (after.tolist(), reward, over)


def test_no_two_states_of_bricks_look_alike():
    rng = np.random.default_rng(0)
    state, states = bricks.start(rng, (500,)), []
    while len(state):
        states.append(state)
        state, _, over = bricks.step(state, rng.integers(3, size=len(state)))
        state = state[~over]
    distinct = np.unique(np.concatenate(states), axis=0)
    assert len({row.tobytes() for row in bricks.observe(distinct)}) == len(distinct) > 500
