"""Which agents train together. Needs no torch."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from valuelab.backend.settings import Settings
from valuelab_sims.arrays import Floats

# Variants that differ only in these do the same operations on arrays of the same shape.
MAY_DIFFER = (
    *("gamma", "epsilon_start", "epsilon_end", "epsilon_steps", "trace_decay"),
    *("target", "period", "tau", "step_size", "anneal"),
    *("cql_alpha", "expectile", "inverse_temperature"),
)


def shape_of(settings: Settings) -> dict[str, Any]:
    """What variants must have in common to share a stack."""
    shared = {key: value for key, value in asdict(settings).items() if key not in MAY_DIFFER}
    return shared | {"conservative": settings.cql_alpha > 0}


class Stack:
    """An agent for each seed of each variant, variant by variant. They are the first axis of every array."""

    def __init__(self, variants: Sequence[Settings], seeds: Sequence[int]) -> None:
        self.variants = variants
        self.settings = variants[0]  # for what they share
        self.seeds = [seed for _ in variants for seed in seeds]
        self.width = len(seeds)

    def __len__(self) -> int:
        return len(self.seeds)

    def each(self, key: str) -> Floats:
        """Every agent's value of a setting: (agents, 1)."""
        return np.repeat([float(getattr(variant, key)) for variant in self.variants], self.width)[:, None]

    def spans(self, *keys: str) -> list[tuple[slice, Settings]]:
        """The runs of agents that agree on these settings."""
        spans, first = [], 0
        for _, group in itertools.groupby(self.variants, lambda one: [getattr(one, key) for key in keys]):
            alike = list(group)
            spans.append((slice(first, first := first + len(alike) * self.width), alike[0]))
        return spans
