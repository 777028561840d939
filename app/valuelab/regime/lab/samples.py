"""Simulated tables to try the lab on, each with a specification whose linear models are exactly right."""

from __future__ import annotations

import csv
import io
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from valuelab_sims.trials import Course

PADS = ("fine", "medium", "coarse")
SETTING_UP = np.array([2.0, 5.5, 8.5])  # minutes, for each pad
PER_MICRON = np.array([3.0, 1.6, 0.6])  # minutes for each micron of roughness
LEFT_BEHIND = np.array([2.6, 3.0, 3.4])  # the mean roughness that the next pass meets


class Sample(NamedTuple):
    title: str
    csv: Callable[[], bytes]
    spec: dict[str, Any]


def _csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([header, *rows])
    return text.getvalue().encode()


def trial(patients: int = 400) -> bytes:
    """Two randomised stages of `Course`, a row for each patient, with severity on a scale of 50 ± 10.

    The best regime gives intensive care above a severity of about 42 at first, and then only above 65.
    """
    visits = Course(stages=2).sample(np.random.default_rng(0), patients)
    severity = (50 + 10 * visits.x).round(1)
    treatment = np.where(visits.treated, "intensive", "standard")
    outcome = (60 + 10 * visits.rewards.sum(axis=0)).round(1)
    columns = (np.arange(1, patients + 1), severity[0], treatment[0], severity[1], treatment[1], outcome)
    header = ("patient", "severity1", "treatment1", "severity2", "treatment2", "outcome")
    return _csv(header, zip(*(column.tolist() for column in columns), strict=True))


def instrument(runs: int = 500, passes: int = 3) -> bytes:
    """A polishing machine's log, a row for each pass, with the pad chosen at random.

    A coarser pad is quicker on a rough surface, but leaves more for the next pass to do.
    """
    rng = np.random.default_rng(0)
    pad = (len(PADS) * rng.random((runs, passes))).astype(np.intp)
    roughness = 4 * rng.random((runs, passes)) - 2
    roughness[:, 0] += LEFT_BEHIND.mean()
    roughness[:, 1:] += LEFT_BEHIND[pad[:, :-1]]
    minutes = SETTING_UP[pad] + PER_MICRON[pad] * roughness + 0.8 * rng.standard_normal((runs, passes))
    rows = (
        (run + 1, k + 1, f"{roughness[run, k]:.2f}", PADS[pad[run, k]], f"{minutes[run, k]:.2f}")
        for run, k in np.ndindex(runs, passes)
    )
    return _csv(("run", "pass", "roughness", "pad", "minutes"), rows)


def _pass(k: int) -> dict[str, Any]:
    return {"treatment": f"pad_{k}", "main": [f"roughness_{k}"], "tailoring": [f"roughness_{k}"]}


SAMPLES = {
    "trial": Sample(
        "A two-stage trial",
        trial,
        {
            "outcome": "outcome",
            "goal": "maximize",
            "stages": [
                {"treatment": "treatment1", "main": ["severity1"], "tailoring": ["severity1"]},
                {
                    "treatment": "treatment2",
                    "main": ["severity1", "treatment1", "severity1:treatment1", "severity2"],
                    "tailoring": ["severity2"],
                },
            ],
        },
    ),
    "instrument": Sample(
        "A polishing machine’s three passes",
        instrument,
        {
            "id": "run",
            "stage": "pass",
            "outcome": "minutes_3",
            "goal": "minimize",
            "stages": [_pass(1) | {"reward": "minutes_1"}, _pass(2) | {"reward": "minutes_2"}, _pass(3)],
        },
    ),
}
