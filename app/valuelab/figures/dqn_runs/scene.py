"""One moment of a recorded episode, as the readouts and flags that fill the drawing of its task."""

from __future__ import annotations

import numpy as np

from valuelab.figures.recorded import catch_frame, episode_of
from valuelab.kit import Readout, number, text
from valuelab_sims import slots, tasks
from valuelab_sims.envs import bricks
from valuelab_sims.traces import Variant

PLAYBACK = 500  # positions of the playback control, which span any task's time limit
DRAWN = ("cartpole", "slots", "catch", "bricks")
BRICKS = [f"brick{index}" for index in range(bricks.BRICKS)]  # a flag for each that stands
SLOTS = (
    "position",
    "angle",
    "lamp",
    "machine",
    "payout",
    "now_row",
    "now_column",
    "now_paddle",
    "time",
    "score",
)


def scene(
    variant: Variant, checkpoint: int, seed: int, playback: int
) -> tuple[dict[str, Readout], dict[str, bool]]:
    readouts = dict.fromkeys(SLOTS, number(0, 0))
    if "episode_actions" not in variant.arrays or variant.settings["task"] not in DRAWN:
        return readouts, {}
    name, episode = variant.settings["task"], episode_of(variant, checkpoint, seed)
    length, limit = len(episode.actions), variant.task.time_limit
    time = min(playback * limit // PLAYBACK, length)
    flags = {name: True, "played": True, "fallen": time == length < limit}
    if name == "slots":  # show the round in which a machine was pulled, with what it paid
        time = min(time + 1, length)
    state = episode.states[time - (name == "slots"), -tasks.TASKS[name].state_size :]
    if name == "cartpole":
        readouts |= {"position": number(state[0]), "angle": number(np.degrees(state[2]), 1)}
    elif name == "slots":
        action, payout = episode.actions[time - 1], episode.rewards[time - 1]
        readouts |= {"lamp": number(int(state[1] > 0), 0), "machine": number(action, 0)}
        readouts["payout"] = text(f"{payout:+g}".replace("-", "−"))
        flags["wrong"] = not slots.is_good(state, action)
    elif name == "bricks":
        readouts |= catch_frame("now", state[[0, 1, 3, 4]])
        flags |= {flag: bool(stands) for flag, stands in zip(BRICKS, state[bricks.MOVING :], strict=True)}
    else:
        readouts |= catch_frame("now", state)
    return readouts | {"time": number(time, 0), "score": number(episode.rewards[:time].sum(), 0)}, flags
