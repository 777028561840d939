"""A study's final weights as safetensors, and `load_agent`, which gives one of its agents back."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy
import torch

from valuelab.backend.policy import CPU, Policy
from valuelab.backend.problem import Problem
from valuelab.backend.settings import Settings, StudyError
from valuelab.backend.spaces import Encoding
from valuelab.backend.study import Study
from valuelab_sims.arrays import Floats

FILE = "agents.safetensors"
FORMAT = 1


class TrainedAgent:
    """One seed of one variant, as training left it. It is greedy, and free of any noise.

    An observation is what the environment gives. With `frames` above 1 it is that many of them, oldest first,
    as gymnasium.wrappers.FrameStackObservation gives. For a built-in task it is the task's state.
    """

    def __init__(self, name: str, seed: int, settings: Settings, problem: Problem, policy: Policy) -> None:
        self.name, self.seed, self.settings = name, seed, settings
        self._problem, self._policy = problem, policy
        first = problem.encoding.first_action if problem.encoding else 0
        self.actions = range(first, first + problem.actions)

    def __repr__(self) -> str:
        return f"<agent {self.name!r}, seed {self.seed}, for {self.settings.task}>"

    def values(self, observation: Any) -> Floats:
        """Q of each action, in the order of `actions`."""
        if self.settings.method == "cloning":
            raise ValueError(f"{self.name!r} was trained by cloning, which learns no values")
        return self._policy.values(self._inputs(observation))[0, 0]

    def act(self, observation: Any) -> int:
        """The action to give the environment."""
        return self.actions[self._policy.act(self._inputs(observation))[0, 0]]

    def _inputs(self, observation: Any) -> np.ndarray:
        task, encoding, frames = self._problem.task, self._problem.encoding, self.settings.frames
        given = np.array(observation)
        if task:
            if given.size != task.state_size or not np.isfinite(given).all():
                raise ValueError(f"a state of {self.settings.task} is {task.state_size} finite numbers")
            return task.observe(given.reshape(1, 1, -1).astype(float))
        assert encoding
        if frames > 1 and given.shape != (frames, *encoding.shape):
            raise ValueError(
                f"this agent sees its last {frames} observations, of shape {(frames, *encoding.shape)} in all, not "
                f"{given.shape}. Wrap the environment in gymnasium.wrappers.FrameStackObservation(env, {frames})"
            )
        return encoding.inputs(encoding.frames(given if frames > 1 else given[None])[None, None])


def load_agent(folder: str | os.PathLike[str], variant: str | None = None, seed: int = 0) -> TrainedAgent:
    """An agent from the folder that `valuelab train STUDY --out runs` wrote: `runs/STUDY`.

    `variant` is a name, and may be left out if there is only one. `seed` counts from 0, as a position in the
    study's seeds.
    """
    path = Path(folder) / FILE
    if not path.is_file():
        raise FileNotFoundError(
            f"There is no {path}. `valuelab train STUDY --out DIR` writes it in DIR/STUDY."
        )
    try:
        with safetensors.safe_open(path, "numpy") as file:
            header = json.loads(file.metadata()["valuelab"])
            number, entry = _choose(header, variant, seed)
            settings = Settings.from_table(entry["settings"])
            problem = _problem(settings, entry["encoding"])
            policy = Policy(settings, problem, [0], CPU)
            for name, tensor in policy.weights().items():
                tensor.copy_(torch.from_numpy(file.get_slice(f"{number}/{name}")[seed : seed + 1]))
    except (safetensors.SafetensorError, KeyError, TypeError) as error:
        raise StudyError(f"{path} is damaged, or wasn't written by `valuelab train` ({error})") from error
    return TrainedAgent(entry["name"], header["seeds"][seed], settings, problem, policy)


def write(study: Study, weights: Sequence[Mapping[str, np.ndarray]]) -> bytes:
    """Each tensor is named `<variant number>/<network>.<layer>.<part>`, and its first axis is the seeds."""
    variants = []
    for plan in study.plans:
        encoding = study.problems.open(plan.settings).encoding
        variants.append(
            {"name": plan.name, "settings": asdict(plan.settings), "encoding": encoding and asdict(encoding)}
        )
    header = {"format": FORMAT, "seeds": study.seed_list, "variants": variants}
    tensors = {
        f"{number}/{name}": np.ascontiguousarray(array)
        for number, arrays in enumerate(weights)
        for name, array in arrays.items()
    }
    return safetensors.numpy.save(tensors, {"valuelab": json.dumps(header)})


def _choose(header: Mapping[str, Any], variant: str | None, seed: int) -> tuple[int, Mapping[str, Any]]:
    if header["format"] != FORMAT:
        raise StudyError(
            f"the weights have format {header['format']}, and this version reads format {FORMAT}"
        )
    names, seeds = [entry["name"] for entry in header["variants"]], len(header["seeds"])
    if variant not in names and (variant is not None or len(names) > 1):
        raise StudyError(f"variant must be one of {', '.join(map(repr, names))}, not {variant!r}")
    if not isinstance(seed, int | np.integer) or not 0 <= seed < seeds:
        raise StudyError(f"seed is a position among the study's {seeds}: from 0 to {seeds - 1}, not {seed!r}")
    number = names.index(variant) if variant else 0
    return number, header["variants"][number]


def _problem(settings: Settings, encoding: Mapping[str, Any] | None) -> Problem:
    if encoding is None:
        return Problem.built_in(settings)
    return Problem.encoded(Encoding(**{**encoding, "shape": tuple(encoding["shape"])}), settings.frames)
