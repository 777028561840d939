"""What a variant learns from and is scored in: a built-in task, a Gymnasium environment, or a log alone."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from valuelab.backend import datasets, environments
from valuelab.backend.settings import Settings, StudyError
from valuelab.backend.spaces import Encoding
from valuelab_sims import tasks
from valuelab_sims.traces import NO_TASK


@dataclass(frozen=True)
class Problem:
    """A built-in `task`, or else an `encoding` of the user's observations, with their `dataset` if offline."""

    input_shape: tuple[int, ...]  # (features,), or (channels, height, width)
    actions: int
    task: tasks.Task | None = None
    encoding: Encoding | None = None
    dataset: datasets.Dataset | None = None
    folder: Path = Path()

    @classmethod
    def built_in(cls, settings: Settings) -> Problem:
        task = tasks.make(settings.task, settings.frames, settings.repeat)
        task = replace(task, time_limit=settings.time_limit or task.time_limit)
        return cls(task.observation_shape, task.actions, task)

    @classmethod
    def encoded(cls, encoding: Encoding, frames: int) -> Problem:
        return cls(encoding.input_shape(frames), encoding.actions, encoding=encoding)

    @property
    def scale(self) -> float:
        return self.encoding.scale if self.encoding else 1.0


class Problems:
    """Opens the problems of the study in one folder, each once, and refuses those that can't be learnt."""

    def __init__(self, folder: Path = Path()) -> None:
        self.folder = folder
        self.digests: dict[str, str] = {}  # of the user's modules and logs, by the names that the study uses
        self._opened: dict[str, tuple[Encoding, datasets.Dataset | None]] = {}

    def open(self, settings: Settings) -> Problem:
        if settings.built_in:
            return Problem.built_in(settings)
        key = json.dumps([settings.task, settings.task_options, settings.repeat, settings.log])
        if key not in self._opened:
            self._opened[key] = self._read(settings)
        encoding, dataset = self._opened[key]
        return replace(Problem.encoded(encoding, settings.frames), dataset=dataset, folder=self.folder)

    def _read(self, settings: Settings) -> tuple[Encoding, datasets.Dataset | None]:
        encoding = None if settings.task == NO_TASK else self._try_environment(settings)
        if encoding and not settings.own_log:
            return encoding, None
        with _about(f"the log {settings.log!r}"):
            dataset = datasets.read(settings.log, self.folder, encoding)
        self.digests[settings.log] = dataset.digest()
        return dataset.encoding, dataset

    def _try_environment(self, settings: Settings) -> Encoding:
        """Take one step, so that a broken environment is named before anything is trained."""
        with _about(f"the task {settings.task!r}"), closing(environments.make(settings, self.folder)) as env:
            try:
                encoding = Encoding.of(env.observation_space, env.action_space)
                first, _ = env.reset(seed=0)
                encoding.frames([first])
                second, reward, _, _, _ = env.step(encoding.first_action)
                encoding.frames([second])
                float(reward)
            except StudyError:
                raise
            except Exception as error:  # the user's own code can raise anything
                raise StudyError(
                    f"its first step failed with {type(error).__name__}: {error}. It needs observation_space and "
                    "action_space, reset(seed=…, options=…) giving (observation, info), and step(action) giving "
                    "(observation, reward, terminated, truncated, info)"
                ) from error
        if source := environments.source_of(settings.task, self.folder):
            self.digests[settings.task] = hashlib.sha256(source.read_bytes()).hexdigest()
        return encoding


@contextmanager
def _about(subject: str) -> Iterator[None]:
    try:
        yield
    except StudyError as error:
        raise StudyError(f"{subject}: {error}") from error
