"""A study: variants of DQN to train on the same seeds, read from TOML. Needs no torch."""

from __future__ import annotations

import itertools
import json
import tomllib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from valuelab.backend import architecture, environments
from valuelab.backend.problem import Problem, Problems
from valuelab.backend.settings import (
    BUILT_IN_LOGS,
    STUDIES,
    Settings,
    StudyError,
    built_in_studies,
    checked,
    refuse_unknown,
)
from valuelab_sims.tasks import TASKS
from valuelab_sims.traces import NO_TASK

# What each entry of `record` adds to a trace: the arrays whose names begin so.
RECORDINGS = {
    "episodes": ("episode_lengths", "episode_actions", "episode_keyframes", "episode_draws"),
    "episode_values": ("episode_values",),
    "probes": ("probe_",),
    "priorities": ("priorit",),
    "log": ("log_states", "log_actions"),
    "rally": ("rally_",),
}
# The default, the least and the most of each of a study's own numbers.
COUNTS = {
    "seeds": (10, 1, 1000),
    "first_seed": (0, 0, 10**9),
    "checkpoints": (20, 1, 1000),
}
FQE_CHECKPOINTS = 4  # the default with no environment, where each one trains a network of its own
ATARI = {"frames": 4, "repeat": 4, "clip_rewards": True}
IMAGE_NETWORK = {"convolutions": ((16, 8, 4), (32, 4, 2)), "hidden": (256,)}  # of Mnih et al. (2013)
LARGE_IMAGE = 32  # the side from which that network is the default


@dataclass(frozen=True)
class Plan:
    """One variant: its name, its settings, how it is evaluated and what is recorded beyond the curves."""

    name: str
    settings: Settings
    episodes: int  # to score a checkpoint; as many again choose among checkpoints
    record: tuple[str, ...]


@dataclass(frozen=True)
class Study:
    name: str
    plans: tuple[Plan, ...]
    seeds: int
    first_seed: int
    checkpoints: int  # after the one before training
    problems: Problems

    @property
    def seed_list(self) -> list[int]:
        return list(range(self.first_seed, self.first_seed + self.seeds))

    def specification(self) -> dict[str, Any]:
        """Everything that decides the results, as a trace stores it."""
        counts = {key: getattr(self, key) for key in ("name", *COUNTS)}
        return _as_json(
            counts | {"plans": [asdict(plan) for plan in self.plans], "sources": self.problems.digests}
        )

    def matches(self, specification: Mapping[str, Any]) -> bool:
        """Whether a stored specification is this study's. A setting that it lacks counts as the default."""
        defaults = _as_json(asdict(Settings()))
        plans = [plan | {"settings": defaults | plan["settings"]} for plan in specification.get("plans", [])]
        return {"sources": {}, **specification, "plans": plans} == self.specification()


def load(source: str, *, steps: int | None = None, seeds: int | None = None) -> Study:
    """Read a built-in study by name, or a TOML file, with its steps or number of seeds replaced if given."""
    path = STUDIES / f"{source}.toml" if source in built_in_studies() else Path(source)
    if not path.is_file():
        raise StudyError(
            f"{source!r} is neither a file nor a built-in study ({', '.join(built_in_studies())})"
        )
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        if seeds is not None:
            table["seeds"] = seeds
        return _study(path, table, {} if steps is None else {"steps": steps})
    except (OSError, ValueError) as error:
        raise StudyError(f"{source}: {error}") from error


def _as_json(table: Mapping[str, Any]) -> dict[str, Any]:
    return dict(json.loads(json.dumps(table)))


def _study(path: Path, table: Mapping[str, Any], overrides: Mapping[str, Any]) -> Study:
    refuse_unknown(table, [*COUNTS, "settings", "sweep", "variant"])
    counts = {key: checked(key, table.get(key, n), n, (low, high)) for key, (n, low, high) in COUNTS.items()}
    shared, sweep, variants = table.get("settings", {}), table.get("sweep", {}), table.get("variant")
    if not isinstance(shared, dict):
        raise StudyError("settings must be a table: [settings]")
    if not isinstance(sweep, dict) or not all(
        isinstance(values, list) and values for values in sweep.values()
    ):
        raise StudyError("sweep must be a table of lists, each with at least one value")
    if not isinstance(variants, list) or not variants or not all(isinstance(v, dict) for v in variants):
        raise StudyError("a study needs at least one [[variant]]")

    problems = Problems(path.resolve().parent)
    plans = tuple(
        _plan(shared | variant, dict(zip(sweep, values, strict=True)), overrides, problems)
        for values in itertools.product(*sweep.values())
        for variant in variants
    )
    if "checkpoints" not in table and not all(plan.settings.has_environment for plan in plans):
        counts["checkpoints"] = FQE_CHECKPOINTS
    names = [plan.name for plan in plans]
    for plan in plans:
        if names.count(plan.name) > 1:
            raise StudyError(f"two variants are named {plan.name!r}")
        if plan.settings.steps < counts["checkpoints"]:
            raise StudyError(f"steps must be at least the number of checkpoints, {counts['checkpoints']}")
    return Study(path.stem, plans, **counts, problems=problems)


def _plan(
    table: dict[str, Any], swept: Mapping[str, Any], overrides: Mapping[str, Any], problems: Problems
) -> Plan:
    name = table.pop("name", None)
    if not isinstance(name, str) or not name.strip():
        raise StudyError("every [[variant]] needs a name")
    try:
        chosen = {key: table.pop(key) for key in ("episodes", "record") if key in table}
        settings, problem = _settings({**table, **swept, **overrides}, problems)
        episodes = checked("episodes", chosen.get("episodes", 20 if problem.task else 5), 20, (1, 1000))
        record = _record(chosen.get("record", ["episodes"] if problem.task else []), settings)
    except StudyError as error:
        raise StudyError(f"variant {name!r}: {error}") from error
    return Plan(
        name + "".join(f", {key} {value}" for key, value in swept.items()), settings, episodes, record
    )


def _settings(table: dict[str, Any], problems: Problems) -> tuple[Settings, Problem]:
    """The settings, with the defaults that suit their log and their task, checked against both."""
    log = checked("log", table.get("log", "none"), "")
    task = checked(
        "task", table.get("task", "cartpole" if log == "none" else BUILT_IN_LOGS.get(log, NO_TASK)), ""
    )
    atari = task not in TASKS and environments.is_atari(task)
    settings = Settings.from_table((ATARI if atari else {}) | table | {"task": task})
    problem = problems.open(settings)
    if "convolutions" not in table and min(problem.input_shape[1:], default=0) >= LARGE_IMAGE:
        settings = replace(settings, **{key: table.get(key, layers) for key, layers in IMAGE_NETWORK.items()})
    architecture.layers(settings, problem.input_shape, [problem.actions])
    return settings, problem


def _record(record: Any, settings: Settings) -> tuple[str, ...]:
    if not isinstance(record, list):
        raise StudyError(f"record must be a list, not {record!r}")
    for entry in record:
        checked("each entry of record", entry, "", options=tuple(RECORDINGS))
        if entry == "priorities" and not settings.prioritised:
            raise StudyError("recording priorities needs prioritised = true")
        if entry == "rally" and (settings.built_in or not settings.has_environment):
            raise StudyError("recording a rally needs a Gymnasium environment")
        if entry not in ("priorities", "rally") and not settings.built_in:
            raise StudyError(f"recording {entry} needs a built-in task")
    return tuple(record)
