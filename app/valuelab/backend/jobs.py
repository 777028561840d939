"""Divide a study into jobs, each one stack of agents, that use the cores and fit in memory. Needs no torch."""

from __future__ import annotations

import json
import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from valuelab.backend import architecture
from valuelab.backend.replay import capacity_of, row_type
from valuelab.backend.settings import StudyError
from valuelab.backend.stack import shape_of
from valuelab.backend.study import Plan, Study

MOST_AGENTS = 40  # a larger stack is no faster for each agent
MOST_PRODUCTS = (
    2_000_000  # multiplications for one input, over a whole stack, beyond which stacking gains nothing
)
PROCESS = 400e6  # bytes that Python and torch take in each process


class Job(NamedTuple):
    """Positions in the study's lists of variants and of seeds."""

    plans: list[int]
    seeds: list[int]

    @property
    def agents(self) -> int:
        return len(self.plans) * len(self.seeds)


def divide(study: Study, cores: int, memory: float) -> list[Job]:
    """Put variants of one shape together, and split stacks until every core has one. The longest come first."""
    shapes = defaultdict(list)
    for index, plan in enumerate(study.plans):
        shapes[json.dumps([shape_of(plan.settings), plan.episodes])].append(index)
    jobs = []
    for plans in shapes.values():
        plan = study.plans[plans[0]]
        fitting = int((memory / cores - PROCESS) // bytes_for_each_agent(study, plan))
        most = max(min(MOST_AGENTS, MOST_PRODUCTS // _products(study, plan), fitting), 1)
        for seeds in _parts(list(range(study.seeds)), most):
            jobs += [Job(part, seeds) for part in _parts(plans, most // len(seeds))]
    while len(jobs) < cores and (job := max(jobs, key=lambda job: job.agents)).agents > 1:
        jobs.remove(job)
        if len(job.plans) > 1:
            jobs += [Job(part, job.seeds) for part in _parts(job.plans, -(-len(job.plans) // 2))]
        else:
            jobs += [Job(job.plans, part) for part in _parts(job.seeds, -(-len(job.seeds) // 2))]
    return sorted(jobs, key=lambda job: -steps_of(study, job) * _products(study, study.plans[job.plans[0]]))


def steps_of(study: Study, job: Job) -> int:
    return job.agents * study.plans[job.plans[0]].settings.steps


def at_once(study: Study, jobs: list[Job], cores: int, memory: float) -> int:
    """How many of the jobs can run side by side. A study is refused if its largest can't run even alone."""
    needs = [
        (PROCESS + job.agents * bytes_for_each_agent(study, study.plans[job.plans[0]]), job) for job in jobs
    ]
    most, job = max(needs)
    if most > memory:
        raise StudyError(
            f"the variant {study.plans[job.plans[0]].name!r} needs about {most / 1e9:,.1f} GB of memory, and "
            f"{memory / 1e9:,.1f} GB is free. Lower its capacity, batch, envs, episodes or the size of its network"
        )
    return min(cores, len(jobs), int(memory // most))


def bytes_for_each_agent(study: Study, plan: Plan) -> float:
    """An estimate from the largest arrays: the memory, the weights, a batch's activations and an evaluation."""
    settings, problem = plan.settings, study.problems.open(plan.settings)
    capacity, (width, dtype) = capacity_of(settings, problem), row_type(settings, problem)
    inputs, layers = math.prod(problem.input_shape), _layers(study, plan)
    total: float = capacity * ((2 * width + 3) * np.dtype(dtype).itemsize + 1 + 9 * settings.prioritised)
    if problem.dataset:  # and what fitted Q evaluation copies; a stack shares the frames, so this errs high
        total = 3 * total + problem.dataset.frames.nbytes
    elif encoding := problem.encoding:
        frame = math.prod(encoding.frame_shape) * np.dtype(encoding.dtype).itemsize
        total += 1.125 * capacity * (frame + 16) + 1e6 * (len(encoding.shape) > 1) * (
            settings.envs + 2 * plan.episodes
        )
    networks = 1 + settings.noisy + {"dqn": 0, "cloning": 1, "iql": 2}[settings.method]
    total += 4 * 8 * networks * sum(layer.inputs * layer.outputs for layer in layers)
    batch = max(
        settings.batch,
        settings.envs * max(settings.rollout, 1),
        2 * plan.episodes,
        500 * settings.standardise,
    )
    units = sum(layer.outputs * layer.places for layer in layers) + settings.quantiles**2
    total += 4 * 4 * batch * (inputs + networks * units)
    if task := problem.task:
        total += 2 * plan.episodes * task.time_limit * (32 + 4 * task.draws)
    return float(total)


def _layers(study: Study, plan: Plan) -> list[architecture.Layer]:
    problem = study.problems.open(plan.settings)
    heads = architecture.q_heads(plan.settings, problem.actions)
    trunk, branches = architecture.layers(plan.settings, problem.input_shape, heads)
    return trunk + [layer for branch in branches for layer in branch]


def _products(study: Study, plan: Plan) -> int:
    return sum(math.prod(layer) for layer in _layers(study, plan))


def _parts(items: list[int], most: int) -> list[list[int]]:
    """The fewest runs of nearly equal length that each hold at most `most`."""
    return [part.tolist() for part in np.array_split(items, -(-len(items) // most))]
