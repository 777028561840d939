"""Read a user's log of transitions, from an .npz file or a Minari dataset, and check it. Needs no torch."""

from __future__ import annotations

import hashlib
import importlib.util
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from valuelab.backend.settings import BUILT_IN_LOGS, StudyError
from valuelab.backend.spaces import Encoding
from valuelab_sims.arrays import Bools, Floats, Ints

KEYS = ("observations", "actions", "rewards", "next_observations", "terminations", "truncations")
MINARI = "minari:"
MOST_ACTIONS = 4096  # beyond this, whole numbers are hardly a list of actions
Columns = dict[str, np.ndarray]


@dataclass(frozen=True)
class Dataset:
    """Transitions in order of time. `frames` holds each row's observation, then each episode's last one."""

    encoding: Encoding
    frames: np.ndarray
    actions: Ints  # from 0
    rewards: Floats
    terminated: Bools
    ended: Bools

    def __len__(self) -> int:
        return len(self.actions)

    @property
    def starts(self) -> Ints:
        """The first row of each episode."""
        return np.flatnonzero(np.roll(self.ended, 1))

    @property
    def episodes(self) -> Ints:
        """The episode of each row."""
        return self.ended.cumsum() - self.ended

    def states(self, frames: int) -> tuple[Ints, Ints]:
        """Each row's state and next state (rows, frames), as positions in `frames`, oldest first."""
        rows, episode = np.arange(len(self)), self.episodes
        state = np.maximum(rows[:, None] + np.arange(1 - frames, 1), self.starts[episode, None])
        newest = np.where(self.ended, len(self) + episode, rows + 1)
        return state, np.column_stack([state[:, 1:], newest])

    def digest(self) -> str:
        digest = hashlib.sha256()
        for array in (self.frames, self.actions, self.rewards, self.terminated, self.ended):
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()


def read(log: str, folder: Path, encoding: Encoding | None) -> Dataset:
    """Read a log, which must fit the environment's `encoding` if there is an environment."""
    if log.startswith(MINARI):
        columns, declared = _from_minari(log.removeprefix(MINARI))
    else:
        columns, declared = _from_npz(folder / Path(log).expanduser()), None
    _check_columns(columns)
    encoding = encoding or declared or _encoding_of(columns)

    first, last = encoding.first_action, encoding.first_action + encoding.actions - 1
    actions = columns["actions"]
    _refuse(
        (actions < first) | (actions > last),
        f"actions must be from {first} to {last}, as the task's are",
        actions,
    )
    terminated = columns["terminations"].astype(bool)
    ended = terminated | columns["truncations"].astype(bool)
    ended[-1] = True
    seen, following = (encoding.frames(columns[key]) for key in ("observations", "next_observations"))
    _refuse(
        (following[:-1] != seen[1:]).any(axis=tuple(range(1, seen.ndim))) & ~ended[:-1],
        "there is a gap: next_observations differs from the next row's observations, though the episode goes "
        "on. Keep rows in order of time, and set truncations where an episode is cut off",
    )
    frames = np.concatenate([seen, following[ended]])
    rewards = columns["rewards"].astype(float)
    return Dataset(encoding, frames, actions.astype(np.int64) - first, rewards, terminated, ended)


def _from_npz(path: Path) -> Columns:
    if not path.is_file():
        raise StudyError(
            f'there is no file {path}. A log is an .npz file, "{MINARI}" and a dataset\'s id, '
            f"or one of {', '.join(BUILT_IN_LOGS)}"
        )
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            present = list(archive)
            columns = {key: archive[key] for key in KEYS if key in present}
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError) as error:
        raise StudyError(f"it isn't an .npz file of plain arrays ({error})") from error
    if missing := [key for key in KEYS if key not in columns]:
        raise StudyError(f"it lacks {', '.join(missing)}. It has {', '.join(present) or 'nothing'}")
    return columns


def _from_minari(name: str) -> tuple[Columns, Encoding]:
    if not importlib.util.find_spec("minari"):
        raise StudyError("Minari datasets need: pip install 'valuelab[minari]'")
    import minari

    try:
        dataset = minari.load_dataset(name)
        encoding = Encoding.of(dataset.observation_space, dataset.action_space)
        episodes = [episode for episode in dataset.iterate_episodes() if len(episode)]
    except FileNotFoundError as error:
        raise StudyError(f"Minari has no such dataset here. Fetch it with: minari download {name}") from error
    except (ImportError, KeyError, OSError, ValueError) as error:
        raise StudyError(str(error)) from error
    if not episodes:
        raise StudyError("it holds no transitions")
    parts = [
        (
            e.observations[:-1],
            e.actions,
            e.rewards,
            e.observations[1:],
            e.terminations,
            _cut_at_end(e.truncations),
        )
        for e in episodes
    ]
    return dict(zip(KEYS, map(np.concatenate, zip(*parts, strict=True)), strict=True)), encoding


def _cut_at_end(truncations: np.ndarray) -> np.ndarray:
    return np.append(truncations[:-1], True)


def _check_columns(columns: Columns) -> None:
    """Check what needs no knowledge of the task, and flatten columns of shape (rows, 1)."""
    for key, array in columns.items():
        if array.dtype.kind not in "biuf" or array.ndim == 0:
            raise StudyError(f"{key} must be numbers, one entry for each step")
    lengths = {key: len(array) for key, array in columns.items()}
    if len(set(lengths.values())) > 1:
        raise StudyError(
            "its arrays differ in length: " + ", ".join(f"{k} {n:,}" for k, n in lengths.items())
        )
    if not lengths["actions"]:
        raise StudyError("it holds no transitions")
    if (shape := columns["observations"].shape) != (other := columns["next_observations"].shape):
        raise StudyError(f"observations have shape {shape}, and next_observations {other}")
    for key, array in columns.items():
        if array.dtype.kind == "f":
            _refuse(~np.isfinite(array).reshape(len(array), -1).all(axis=1), f"{key} hold NaN or an infinity")
        if "observations" not in key:
            if array.size != len(array):
                raise StudyError(f"{key} must have one number for each step, not shape {array.shape}")
            columns[key] = array.ravel()
    _refuse(columns["actions"] % 1 != 0, "actions must be whole numbers", columns["actions"])
    for key in ("terminations", "truncations"):
        _refuse(~np.isin(columns[key], (0, 1)), f"{key} must be true or false", columns[key])


def _encoding_of(columns: Columns) -> Encoding:
    """With no environment to ask, one whole number for each step is a Discrete observation."""

    def spanning(values: np.ndarray, what: str) -> spaces.Discrete[np.int64]:
        low, count = int(values.min()), int(values.max()) - int(values.min()) + 1
        if count > MOST_ACTIONS:
            raise StudyError(
                f"its {what} span {count:,} whole numbers, and at most {MOST_ACTIONS:,} are supported"
            )
        return spaces.Discrete(count, start=low)

    seen, actions = columns["observations"], spanning(columns["actions"], "actions")
    if seen.ndim == 1 and seen.dtype.kind != "f":
        return Encoding.of(spanning(np.append(seen, columns["next_observations"]), "observations"), actions)
    if seen.dtype == np.uint8 and seen.ndim > 2:
        return Encoding.of(spaces.Box(0, int(seen.max()), seen.shape[1:], np.uint8), actions)
    return Encoding.of(spaces.Box(-np.inf, np.inf, seen.shape[1:]), actions)


def _refuse(wrong: ArrayLike, message: str, values: np.ndarray | None = None) -> None:
    if len(rows := np.flatnonzero(wrong)):
        holds = "" if values is None else f", which holds {values[rows[0]]}"
        raise StudyError(f"{message} ({len(rows):,} of its rows; the first is row {rows[0]:,}{holds})")
