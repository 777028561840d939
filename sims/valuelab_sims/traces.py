"""Read and write traces: the recordings of a study, as one pickle-free .npz file.

The entry `header` is UTF-8 JSON. Every other entry is `<variant number>/<array name>`.
docs/analyst/traces.md lists the arrays.
"""

from __future__ import annotations

import io
import json
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from valuelab_sims import tasks
from valuelab_sims.arrays import Floats, Ints

FORMAT = 2  # format 1 has fewer settings and only built-in tasks, and is read in the same way
CURVES = ("returns", "selection_returns", "claimed", "earned")  # each (checkpoints, seeds)
# CartPole amplifies the last bit of a sine, so an episode that is played again restarts from a recorded
# state this often. It would otherwise fall on one machine and stand on another.
KEYFRAME_EVERY = 100
NO_TASK = "none"  # the task of a study that has a log and no environment


class TraceError(ValueError):
    """A trace can't be read, or lacks what a figure needs."""


@dataclass(frozen=True)
class Episode:
    states: Floats  # (steps + 1, state size)
    actions: Ints
    rewards: Floats


@dataclass(frozen=True, eq=False)  # compared by identity, so that it can key a cache
class Variant:
    """The recordings of all the seeds of one variant."""

    name: str
    settings: Mapping[str, Any]
    arrays: Mapping[str, np.ndarray]

    def __getitem__(self, key: str) -> np.ndarray:
        if key not in self.arrays:
            raise TraceError(f"the variant {self.name!r} has no recording of {key!r}")
        return self.arrays[key]

    @property
    def built_in(self) -> bool:
        """Whether its task is one of ours. Otherwise it is a Gymnasium environment, or there was only a log."""
        return self.settings["task"] in tasks.TASKS

    @property
    def best_return(self) -> float | None:
        """The most that a policy can expect from an episode, where that is known."""
        return self.task.best_return if self.built_in else None

    @property
    def estimated(self) -> bool:
        """Whether there was no environment, so that its returns are fitted Q evaluation's discounted ones."""
        return bool(self.settings["task"] == NO_TASK)

    @property
    def task(self) -> tasks.Task:
        if not self.built_in:
            raise TraceError(
                f"the task {self.settings['task']!r} of the variant {self.name!r} isn't built in"
            )
        return tasks.make(self.settings["task"], self.settings["frames"], self.settings["repeat"])

    def chosen_returns(self) -> Floats:
        """Each seed's return at its best checkpoint, chosen on one set of episodes and scored on another."""
        latest_best = -1 - self["selection_returns"][::-1].argmax(axis=0)
        return np.asarray(self["returns"][latest_best, np.arange(len(latest_best))])

    def episode(self, checkpoint: int, seed: int) -> Episode:
        """Play one recorded episode again from its actions. `seed` is a position in the list of seeds."""
        task = self.task
        actions = self["episode_actions"][checkpoint, seed, : self["episode_lengths"][checkpoint, seed]]
        actions, keyframes = actions.astype(np.intp), self["episode_keyframes"][checkpoint, seed]
        states, rewards = np.empty((len(actions) + 1, task.state_size)), np.empty(len(actions))
        for time, action in enumerate(actions):
            if time % KEYFRAME_EVERY == 0:
                states[time] = keyframes[time // KEYFRAME_EVERY]
            states[time + 1], rewards[time], _ = task.step(
                states[time], action, self["episode_draws"][seed, time]
            )
        return Episode(states, actions, rewards)


@dataclass(frozen=True)
class Trace:
    study: str
    seeds: Sequence[int]
    command: str
    versions: Mapping[str, str]
    specification: Mapping[str, Any]  # the study with every default filled in
    variants: Sequence[Variant]


def write(trace: Trace) -> bytes:
    header = {key: value for key, value in vars(trace).items() if key != "variants"}
    header |= {
        "format": FORMAT,
        "variants": [{"name": v.name, "settings": v.settings} for v in trace.variants],
    }
    entries: dict[str, Any] = {"header": np.frombuffer(json.dumps(header).encode(), dtype=np.uint8)}
    for number, variant in enumerate(trace.variants):
        entries |= {f"{number}/{key}": array for key, array in variant.arrays.items()}
    buffer = io.BytesIO()
    np.savez_compressed(buffer, allow_pickle=False, **entries)
    return buffer.getvalue()


def read(data: bytes) -> Trace:
    """Read a trace from its bytes, or raise TraceError."""
    try:
        with np.lib.npyio.NpzFile(io.BytesIO(data), allow_pickle=False) as archive:
            entries = dict(archive)
        header = json.loads(entries.pop("header").tobytes())
        version = header.pop("format")
        if version not in (1, FORMAT):
            raise TraceError(f"the trace has format {version}, and this version reads up to format {FORMAT}")
        variants = [_variant(entries, f"{n}/", **entry) for n, entry in enumerate(header.pop("variants"))]
        trace = Trace(**header, variants=variants)
        _check(trace)
    except TraceError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError) as error:
        raise TraceError(f"the trace is damaged or isn't an .npz file ({error})") from error
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise TraceError(f"the file isn't a Value Lab trace ({error!r})") from error
    return trace


def _variant(
    entries: Mapping[str, np.ndarray], prefix: str, name: str, settings: Mapping[str, Any]
) -> Variant:
    return Variant(
        name, settings, {k.removeprefix(prefix): a for k, a in entries.items() if k.startswith(prefix)}
    )


def _check(trace: Trace) -> None:
    if not trace.variants or not trace.seeds:
        raise TraceError("the trace holds no runs")
    for variant in trace.variants:
        if not isinstance(variant.settings["task"], str):
            raise TraceError(f"the variant {variant.name!r} names no task")
        if variant["random_return"].shape:
            raise TraceError(f"the random return of the variant {variant.name!r} isn't one number")
        for key in CURVES:
            if variant[key].shape != (len(variant["steps"]), len(trace.seeds)):
                raise TraceError(f"{key!r} of the variant {variant.name!r} doesn't match its steps and seeds")
