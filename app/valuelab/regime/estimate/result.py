"""What an analysis finds. Every number is in the outcome's own units, whichever way the goal points."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

Interval = tuple[float, float]  # nominally 95%


@dataclass(frozen=True)
class Coefficient:
    name: str  # for readers: "gender:A1=MR"
    key: str  # for programs, as R spells it: "gender:A1MR"
    estimate: float
    interval: Interval | None  # None where too few patients bear on it
    lost: int  # resamples that couldn't estimate it, and that the interval leaves out


@dataclass(frozen=True)
class RulePlot:
    """A stage's rule against one tailoring column. Patients are grouped by level, or into equal bins."""

    column: str  # "" if the stage has no tailoring column, and then there is one group
    labels: list[str]  # one for each group
    x: list[float] | None  # each group's mean, or None if the column is a category
    patients: list[int]
    gain: dict[str, list[float | None]]  # arm → fitted outcome less the mean over arms; None if not on offer
    recommended: dict[str, list[int]]  # arm → patients in each group who are recommended it


@dataclass(frozen=True)
class Cell:
    """Patients who share their earlier treatments and the levels of the discrete tailoring columns."""

    history: str  # "A1 = 0, O2 = 1", or "everyone"
    received: dict[str, int]
    recommended: dict[str, int]


@dataclass(frozen=True)
class Propensities:
    """The chance that patients had of the arm that they received."""

    source: str  # in words
    least: float
    median: float
    most: float
    floored: int  # patients whose estimate was raised to the floor


@dataclass(frozen=True)
class StageResult:
    treatment: str
    arms: list[str]  # those received; the first is the reference
    n: int  # patients in the regression
    no_decision: int  # patients who faced no decision, and carry their observed outcome back
    left_out: dict[str, int]  # reason → patients; with n and no_decision these add up to Result.patients
    received: dict[str, int]
    recommended: dict[str, int]  # among the n; an arm recommended to nobody isn't listed
    tied: int  # among the n, those for whom no one arm is best; with `recommended` they add up to n
    pessimistic: dict[str, int]  # as `recommended`, for the pessimistic regime
    rule: str  # in words
    plots: list[RulePlot]
    coefficients: list[Coefficient]  # empty for trees
    collinear: list[str]  # coefficients that can't be told from the others, and are left out
    intervals: str  # in words: how the coefficients' intervals were made, and what they are for
    resamples: int
    resample_size: int
    resamples_without_an_arm: int
    cells: list[Cell]
    propensities: Propensities


@dataclass(frozen=True)
class Estimate:
    value: float
    se: float | None
    interval: Interval | None


@dataclass(frozen=True)
class RegimeValue:
    """The mean total outcome if everyone followed one regime. Estimates are None if the data can't say."""

    name: str
    kind: str  # "learnt", "pessimistic", "given" (the specification's rule) or "fixed" (one arm a stage)
    plug_in: float | None
    ipw: Estimate | None
    doubly_robust: Estimate | None
    followers: int  # patients whose every treatment agrees with the regime fitted to everyone
    effective_sample_size: float  # of the followers, given their weights


@dataclass(frozen=True)
class Result:
    spec: dict[str, Any]  # with every default filled in: it reproduces this result
    patients: int
    value: Estimate  # the headline: the learnt regime's cross-fitted, doubly robust value
    value_is: str  # in words: which quantity the headline and its interval are for
    plug_in_value: float
    pessimistic_bound: float
    observed_mean: Estimate
    regimes: list[RegimeValue]  # the learnt, the pessimistic, any given one, then the fixed ones
    stages: list[StageResult]  # first stage first
    notes: list[str]  # what was tidied, carried back or left out, and what calls for caution
    assumptions: list[str]
    # Heading → one text for each patient, "" where there is none. First comes the id, or else the row in the
    # file; then for each stage the arm received, the arm recommended and the pessimistic one.
    recommendations: dict[str, np.ndarray[Any, Any]]

    def json(self) -> dict[str, Any]:
        """Everything but the recommendations for each patient, as plain data."""
        return {
            "patients": self.patients,
            "value": _plain(self.value),
            "value_is": self.value_is,
            "plug_in_value": self.plug_in_value,
            "pessimistic_bound": self.pessimistic_bound,
            "observed_mean": _plain(self.observed_mean),
            "regimes": [_plain(regime) for regime in self.regimes],
            "stages": [_stage(stage) for stage in self.stages],
            "notes": self.notes,
            "assumptions": self.assumptions,
            "spec": self.spec,
        }


def _plain(part: Any) -> dict[str, Any]:
    return asdict(
        part, dict_factory=lambda items: {k: list(v) if isinstance(v, tuple) else v for k, v in items}
    )


def _stage(stage: StageResult) -> dict[str, Any]:
    return _plain(stage) | {
        "coefficients": {c.key: c.estimate for c in stage.coefficients},
        "coefficient_intervals": {c.key: c.interval and list(c.interval) for c in stage.coefficients},
        "resamples_lost": {c.key: c.lost for c in stage.coefficients if c.lost},
    }
