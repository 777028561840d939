"""Train one job to its end, in whichever process joblib chose, saving on the way."""

from __future__ import annotations

import pickle
import time
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from valuelab.backend import record, snapshot
from valuelab.backend.files import replacing
from valuelab.backend.loop import Run, one_thread
from valuelab.backend.problem import Problems
from valuelab.backend.progress import Progress
from valuelab.backend.record import Arrays
from valuelab.backend.settings import StudyError
from valuelab.backend.stack import Stack
from valuelab.backend.study import Plan

SECONDS_BETWEEN_LOOKS = 0.25  # at whether to stop
SECONDS_BETWEEN_SAVES = 30
SAVING_SHARE = 0.02  # of the time, at most: an Atari memory is large


class Order(NamedTuple):
    """All that a worker is sent."""

    number: int
    plans: list[Plan]
    seeds: list[int]
    checkpoints: int
    folder: Path  # of the study file
    device: str
    progress: Progress
    token: str


class Result(NamedTuple):
    """The first axis of every array is the agents; in `curves`, the second is the checkpoints."""

    curves: Arrays
    closing: Arrays
    weights: Arrays


class Stopped(Exception):
    pass


def work(order: Order) -> None:
    """Leave the job's result in the progress folder, or its state if it is told to stop."""
    with one_thread():
        Worker(order).work()


def read_result(path: Path) -> Result:
    return Result._make(map(_arrays, _load(path)))


class Worker:
    def __init__(self, order: Order) -> None:
        self.order, self.progress = order, order.progress
        self.run: Run | None = None
        self.checkpoints: list[Arrays] = []
        self.next_look, self.next_save = 0.0, time.monotonic() + SECONDS_BETWEEN_SAVES

    def work(self) -> None:
        order = self.order
        try:
            self.pulse()
            run = self.run = self.open()
            episodes, wanted = (
                order.plans[0].episodes,
                {entry for plan in order.plans for entry in plan.record},
            )
            for checkpoint in range(len(self.checkpoints), order.checkpoints + 1):
                run.advance(run.settings.steps * checkpoint // order.checkpoints - run.steps)
                self.checkpoints.append(record.checkpoint(run, episodes, wanted))
            curves = {
                key: np.stack([each[key] for each in self.checkpoints], 1) for key in self.checkpoints[0]
            }
            weights = {name: tensor.numpy(force=True) for name, tensor in run.agent.weights().items()}
            result = Result(curves, record.closing(run, episodes, wanted), weights)
            self.write("done", [_tensors(part) for part in result])
            self.progress.file(order.number, "run").unlink(missing_ok=True)
        except Stopped:
            self.save()
        finally:
            if self.run:
                self.run.close()

    def open(self) -> Run:
        order = self.order
        stack = Stack([plan.settings for plan in order.plans], order.seeds)
        run = Run(stack, Problems(order.folder).open(stack.settings), torch.device(order.device), self.pulse)
        if (path := self.progress.file(order.number, "run")).exists():
            state, checkpoints = _load(path)
            snapshot.restore(run, state).resumed()
            self.checkpoints = [_arrays(each) for each in checkpoints]
        return run

    def pulse(self) -> None:
        if (now := time.monotonic()) < self.next_look:
            return
        self.next_look = now + SECONDS_BETWEEN_LOOKS
        if self.run:
            self.progress.count(self.order.number, self.run.steps * len(self.run.stack))
        if not self.progress.may_run(self.order.token):
            raise Stopped
        if now > self.next_save:
            self.save()
            self.next_save = now + max(SECONDS_BETWEEN_SAVES, (time.monotonic() - now) / SAVING_SHARE)

    def save(self) -> None:
        if self.run:
            self.write("run", [snapshot.capture(self.run), [_tensors(each) for each in self.checkpoints]])

    def write(self, kind: str, contents: Any) -> None:
        with replacing(self.progress.file(self.order.number, kind)) as path:
            torch.save(contents, path)


def _load(path: Path) -> Any:
    try:
        return torch.load(path, map_location="cpu", weights_only=True)
    except (pickle.UnpicklingError, EOFError, LookupError, OSError, RuntimeError, ValueError) as error:
        raise StudyError(f"{path} is damaged. Delete it, and that part of the study starts again.") from error


def _tensors(arrays: Arrays) -> dict[str, torch.Tensor]:
    return {key: torch.tensor(array) for key, array in arrays.items()}


def _arrays(tensors: dict[str, torch.Tensor]) -> Arrays:
    return {key: tensor.numpy() for key, tensor in tensors.items()}
