"""Every setting of one variant of DQN, with the values that each may take. Needs no torch."""

from __future__ import annotations

import difflib
import json
import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from valuelab_sims import tasks
from valuelab_sims.traces import NO_TASK

STUDIES = Path(__file__).with_name("studies")
BUILT_IN_LOGS = {"narrow": "cartpole", "mixed": "cartpole", "random": "cartpole", "routes": "junctions"}


class StudyError(ValueError):
    """A study can't be run as given. The message says why, in the user's terms."""


def built_in_studies() -> list[str]:
    return sorted(path.stem for path in STUDIES.glob("*.toml"))


def _within(default: float, low: float, high: float = math.inf) -> Any:
    return field(default=default, metadata={"bounds": (low, high)})


def _one_of(*options: str) -> Any:
    return field(default=options[0], metadata={"options": options})


@dataclass(frozen=True)
class Settings:
    """A step is one action in the task; an update is one gradient step. Offline, a step is an update."""

    # The task
    task: str = "cartpole"  # one of ours, a Gymnasium id, "module:Class", or "none" beside a log
    task_options: dict[str, Any] = field(default_factory=dict, hash=False)  # for an environment's constructor
    time_limit: int = _within(0, 0)  # steps in an episode, if not the task's own
    envs: int = _within(1, 1, 4096)  # episodes that each agent plays side by side
    frames: int = _within(1, 1, 16)  # observations stacked
    repeat: int = _within(1, 1, 10)  # ticks for which an action is held
    clip_rewards: bool = False  # learn from rewards clipped to [−1, 1]
    gamma: float = _within(0.99, 0, 1)
    steps: int = _within(50_000, 1, 10**9)

    # The network
    convolutions: tuple[tuple[int, int, int], ...] = ()  # (channels, kernel, stride) of each layer
    hidden: tuple[int, ...] = (64, 64)
    standardise: bool = False  # centre and scale the inputs, by what the memory holds at the first update
    precision: str = _one_of("float32", "bfloat16")  # of hidden layers, on a device that has bfloat16
    layer_norm: bool = False
    dueling: bool = False
    noisy: bool = False  # explore by noise in the weights, in place of ε
    noise_scale: float = _within(0.5, 0, 10)
    atoms: int = _within(1, 1, 1001)  # more than one makes it C51
    value_min: float = _within(0.0, -math.inf)
    value_max: float = _within(100.0, -math.inf)
    quantiles: int = _within(1, 1, 1001)  # more than one makes it QR-DQN

    # Exploration
    epsilon_start: float = _within(1.0, 0, 1)
    epsilon_end: float = _within(0.05, 0, 1)
    epsilon_steps: int = _within(10_000, 1)

    # Replay
    replay: bool = True  # if false, each update uses the steps since the last, once
    capacity: int = _within(50_000, 1, 10**7)
    batch: int = _within(64, 1, 4096)
    warmup: int = _within(1000, 0)  # steps before the first update
    update_every: int = _within(4, 1)
    n_step: int = _within(1, 1, 100)
    prioritised: bool = False
    priority_exponent: float = _within(0.5, 0, 1)
    importance_start: float = _within(0.4, 0, 1)  # β, which rises to 1 by the last step

    # Q(λ) in place of replay
    rollout: int = _within(0, 0, 1000)  # steps of each environment between rounds of updates
    trace_decay: float = _within(0.65, 0, 1)  # λ
    epochs: int = _within(2, 1, 100)  # passes over a rollout

    # The target and the update
    target: str = _one_of("copy", "polyak", "none")
    period: int = _within(100, 1)  # C, in updates
    tau: float = _within(0.01, 0, 1)
    double: bool = False
    loss: str = _one_of("squared", "huber")
    step_size: float = _within(1e-3, 0, 1)  # Adam's
    anneal: bool = False  # let the step size fall to zero by the last step

    # Learning from a fixed log
    log: str = "none"  # one of ours, an .npz file, or "minari:" and a dataset's id
    method: str = _one_of("dqn", "iql", "cloning")
    cql_alpha: float = _within(0.0, 0)  # above zero makes it CQL
    expectile: float = _within(0.7, 0, 1)
    inverse_temperature: float = _within(3.0, 0)
    fqe_steps: int = _within(10_000, 1, 10**9)  # updates of each fitted Q evaluation, when there is no task

    def __post_init__(self) -> None:
        for entry in fields(self):
            like = {} if entry.name == "task_options" else entry.default
            value = checked(entry.name, getattr(self, entry.name), like, **entry.metadata)
            object.__setattr__(self, entry.name, value)
        for broken, message in self._conflicts():
            if broken:
                raise StudyError(message)

    @classmethod
    def from_table(cls, table: Mapping[str, Any]) -> Settings:
        refuse_unknown(table, [entry.name for entry in fields(cls)])
        return cls(**table)

    @property
    def offline(self) -> bool:
        return self.log != "none"

    @property
    def own_log(self) -> bool:
        return self.offline and self.log not in BUILT_IN_LOGS

    @property
    def built_in(self) -> bool:
        return self.task in tasks.TASKS

    @property
    def has_environment(self) -> bool:
        return self.task != NO_TASK

    @property
    def outcomes(self) -> int:
        """The numbers that describe one action's return: its atoms, its quantiles, or just its mean."""
        return max(self.atoms, self.quantiles)

    def _conflicts(self) -> list[tuple[bool, str]]:
        rainbow_only = self.outcomes > 1 or self.double or self.noisy or self.cql_alpha > 0
        logged_task = BUILT_IN_LOGS.get(self.log, self.task)
        return [
            (self.value_min >= self.value_max, "value_min must be below value_max"),
            (self.atoms > 1 and self.quantiles > 1, "choose atoms or quantiles, not both"),
            (
                self.capacity // self.envs * self.envs < max(self.n_step * self.envs, self.update_every),
                "capacity is below n_step × envs, or below update_every",
            ),
            (self.prioritised and not self.replay, "prioritised needs replay"),
            (self.offline and not self.replay, "learning from a log needs replay"),
            (self.offline and self.envs > 1, "a log has no use for envs"),
            (
                not self.replay and not self.rollout and self.update_every % self.envs > 0,
                "without replay, update_every must be a multiple of envs",
            ),
            (self.rollout > 0 and self.replay, "a rollout takes the place of replay: set replay = false"),
            (
                self.rollout > 0 and (self.outcomes > 1 or self.double or self.n_step > 1),
                "a rollout can't be combined with atoms, quantiles, double or n_step",
            ),
            (self.task != logged_task, f"the log {self.log!r} belongs to the task {logged_task!r}"),
            (self.task == NO_TASK and not self.offline, f"the task {NO_TASK!r} needs a log"),
            (self.built_in and bool(self.task_options), "task_options are for Gymnasium environments"),
            (
                self.built_in and self.own_log,
                'a log of your own is scored in a Gymnasium environment, such as "CartPole-v1", or in none',
            ),
            (self.method != "dqn" and not self.offline, f"method {self.method!r} needs a log"),
            (
                self.method != "dqn" and rainbow_only,
                f"method {self.method!r} can't be combined with atoms, quantiles, double, noisy or cql_alpha",
            ),
        ]


def refuse_unknown(table: Mapping[str, Any], known: Collection[str]) -> None:
    """Refuse a key that isn't known, suggesting the nearest that is."""
    for key in table:
        if key not in known:
            near = difflib.get_close_matches(key, known, n=1)
            raise StudyError(f"unknown key {key!r}" + (f"; did you mean {near[0]!r}?" if near else ""))


def checked(
    name: str,
    value: Any,
    like: Any,
    bounds: tuple[float, float] = (-math.inf, math.inf),
    options: tuple[str, ...] = (),
) -> Any:
    """Return `value` as the type of `like`, or say what it should have been."""
    if isinstance(like, tuple):
        return _layers(name, value)
    if isinstance(like, dict):
        return _table(name, value)
    if isinstance(like, bool):
        valid, wanted = isinstance(value, bool), "true or false"
    elif isinstance(like, str) and not options:
        valid, wanted = isinstance(value, str) and bool(value.strip()), "a name in quotes"
    elif isinstance(like, str):
        valid, wanted = value in options, "one of " + ", ".join(options)
    else:
        low, high = bounds
        whole = isinstance(like, int)
        valid = type(value) in ((int,) if whole else (int, float)) and low <= value <= high
        valid = valid and math.isfinite(value)
        wanted = "a whole number" if whole else "a number"
        if math.isfinite(low):
            wanted += f" from {low:,} to {high:,}" if math.isfinite(high) else f" of at least {low:,}"
    if not valid:
        raise StudyError(f"{name} must be {wanted}, not {value!r}")
    return type(like)(value)


def _table(name: str, value: Any) -> dict[str, Any]:
    try:
        return {**json.loads(json.dumps(value, allow_nan=False))}
    except (TypeError, ValueError) as error:
        raise StudyError(f"{name} must be a table of text, numbers and lists, not {value!r}") from error


def _layers(name: str, value: Any) -> tuple[Any, ...]:
    def sizes(row: Any) -> tuple[int, ...]:
        return tuple(checked(f"each size in {name}", size, 1, (1, 4096)) for size in row)

    if not isinstance(value, list | tuple):
        raise StudyError(f"{name} must be a list, not {value!r}")
    if name == "hidden":
        return sizes(value)
    if not all(isinstance(row, list | tuple) and len(row) == 3 for row in value):
        raise StudyError(f"{name} must be a list of [channels, kernel, stride], not {value!r}")
    return tuple(sizes(row) for row in value)
