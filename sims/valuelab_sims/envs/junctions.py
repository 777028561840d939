"""Three straight causeways over water, built to show stitching: none leads from the start to the best exit,
but parts of all three do.

    . . . 0 . . . . .      S  the start
    . . . ^ . . . . .      0, 3, 10  the exits, with what each pays
    > > > + > > > > 10     +  where two causeways cross
    . . . ^ . . . . .      .  water, which ends the episode and pays nothing
    . . . ^ . . . . .
    . . . ^ . . . . .
    S > > + > > > > 3      The arrows show the way that each is walked in the log "routes".
    . . . ^ . . . . .
    . . . ^ . . . . .

An action moves one cell east (0), north (1), west (2) or south (3). A state is the position (x, y) from the
bottom left, somewhere within its cell, so that no state comes twice. The functions take any leading batch axes.
"""

from __future__ import annotations

import numpy as np

from valuelab_sims.arrays import Bools, Floats, Ints

SIZE = 9
MOVES = np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])
EAST, NORTH = 0, 1
START = (0, 2)
EXITS = {(8, 2): 3.0, (3, 8): 0.0, (8, 6): 10.0}
ROUTES = ((START, EAST), ((3, 0), NORTH), ((0, 6), EAST))  # where each begins, and the way that it goes
ROUTE_LENGTH = SIZE - 1
CAUSEWAYS = np.array([first + MOVES[way] * k for first, way in ROUTES for k in range(SIZE)])  # their cells
JITTER = 0.25  # how far from a cell's centre a position can be
DRAWS = 2  # uniform numbers that one step uses
TIME_LIMIT = 40


def place(cell: Floats, draws: Floats) -> Floats:
    """A position within each cell (..., 2), given uniform draws of the same shape."""
    return cell + JITTER * (2 * draws - 1)


def start(rng: np.random.Generator, shape: tuple[int, ...] = ()) -> Floats:
    return place(np.array(START, dtype=float), rng.random((*shape, DRAWS)))


def step(state: Floats, action: Ints, draws: Floats) -> tuple[Floats, Floats, Bools]:
    """Move one cell, given uniform draws (..., DRAWS). Return next states, rewards and termination."""
    cell = np.clip(np.rint(state) + MOVES[action], 0, SIZE - 1)
    at_exit = (cell[..., None, :] == np.array(list(EXITS))).all(axis=-1)
    dry = (cell[..., None, :] == CAUSEWAYS).all(axis=-1).any(axis=-1)
    return place(cell, draws), at_exit @ np.array(list(EXITS.values())), at_exit.any(axis=-1) | ~dry


def observe(state: Floats) -> Floats:
    """The position, from the middle of the map."""
    return (state - SIZE // 2) / 2
