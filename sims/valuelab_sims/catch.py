"""A pixel game in which one frame doesn't reveal motion: catch a ball that falls on a slant.

Each tick the ball drops a row and moves a column left or right, bouncing off the walls, and the paddle
moves left (action 0), stays (1) or moves right (2). A catch scores POINTS. Caught or not, a new ball follows.
A state is (ball row, ball column, ball direction, paddle centre). The functions take any leading batch axes.
"""

from __future__ import annotations

import numpy as np

from valuelab_sims.arrays import Bools, Floats, Ints, Singles

SIZE = 12
POINTS = 10.0
TICKS_PER_BALL = SIZE  # SIZE − 1 to fall, and one to serve the next
BALLS = 5
DRAWS = 2  # uniform numbers that one tick uses: the next ball's column and direction
PADDLE_GREY = 0.5


def start(rng: np.random.Generator, shape: tuple[int, ...] = ()) -> Floats:
    """Draw starting states, of shape (*shape, 4)."""
    return _serve(np.full(shape, SIZE // 2, dtype=float), rng.random((*shape, DRAWS)))


def step(state: Floats, action: Ints, draws: Floats) -> tuple[Floats, Floats, Bools]:
    """Play one tick, given uniform draws (..., DRAWS). The game never terminates: its caller stops it."""
    row, column, direction, paddle = (state[..., i] for i in range(4))
    paddle = np.clip(paddle + action - 1, 1, SIZE - 2)
    direction = np.where((column + direction < 0) | (column + direction >= SIZE), -direction, direction)
    row, column = row + 1, column + direction
    caught = (row == SIZE - 1) & (np.abs(column - paddle) <= 1)
    falling = np.stack([row, column, direction, paddle], axis=-1)
    following = np.where((row == SIZE)[..., None], _serve(paddle, draws), falling)
    return following, POINTS * caught, np.zeros_like(caught)


def render(state: Floats) -> Singles:
    """Draw states as grey images (..., SIZE, SIZE), top row first: the ball is 1 and the background 0."""
    row, column, _, paddle = state.reshape(-1, 4).astype(np.intp).T
    each = np.arange(len(row))
    images = np.zeros((len(row), SIZE, SIZE), dtype=np.float32)
    for offset in (-1, 0, 1):
        images[each, -1, paddle + offset] = PADDLE_GREY
    images[each, row, column] = 1
    return images.reshape(*state.shape[:-1], SIZE, SIZE)


def _serve(paddle: Floats, draws: Floats) -> Floats:
    column, direction = np.floor(draws[..., 0] * SIZE), np.where(draws[..., 1] < 0.5, -1.0, 1.0)
    return np.stack([np.zeros_like(paddle), column, direction, paddle], axis=-1)
