"""What an analysis finds. Every number is in the outcome's own units, whichever way the goal points."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from valuelab.regime.estimate.recommend import Rules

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
class OpenArms:
    """A set of arms, and the histories to which just those are open."""

    history: str
    arms: list[str]
    patients: int


@dataclass(frozen=True)
class Cutoff:
    """Where a rule on one numeric column changes its arm."""

    column: str
    history: str  # the patients for whom it does: "A1 = 0", or "everyone"
    value: float
    below: str  # the arm just below it
    above: str
    # None without resamples. An end is None if the interval runs on past the values that were seen.
    interval: tuple[float | None, float | None] | None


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
    withheld: bool  # if so, `rule` says why there is none, and nobody is recommended an arm
    cutoffs: list[Cutoff]
    options: list[OpenArms]
    needs: dict[str, list[str] | None]  # the columns that the rule reads → their levels, or None for numbers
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
    kind: str  # "learnt", "pessimistic", "given" (the specification's rule) or "fixed" (one arm for each open set)
    plug_in: float | None
    ipw: Estimate | None
    doubly_robust: Estimate | None
    followers: int  # patients whose every treatment agrees with the regime fitted to everyone
    effective_sample_size: float  # of the followers, given their weights


@dataclass(frozen=True)
class Contrast:
    """The first regime's doubly robust value less the second's."""

    # The learnt regime against the best fixed one ("tailoring"), against practice ("observed") or against the
    # specification's rule ("given"); or two "fixed" regimes.
    kind: str
    first: str
    second: str
    value: float
    se: float
    interval: Interval


@dataclass(frozen=True)
class Result:
    spec: dict[str, Any]  # with every default filled in: it reproduces this result
    patients: int
    conclusion: str  # in words: whether the data show a gain from tailoring
    # "tailor" if they do. If not, "fixed" if one fixed regime beats the other fixed ones, and otherwise "none".
    # "unknown" if the comparison can't be made.
    finding: str
    value: Estimate | None  # the headline: the learnt regime's cross-fitted, doubly robust value
    withheld: str | None  # if `value` is None: why, and what would mend that
    value_is: str  # in words: which quantity the headline and its interval are for
    plug_in_value: float | None  # None if a stage has no rule
    pessimistic_bound: float | None
    observed_mean: Estimate
    regimes: list[RegimeValue]  # the learnt, the pessimistic, any given one, then the fixed ones
    contrasts: list[Contrast]
    stages: list[StageResult]  # first stage first
    notes: list[str]  # what was tidied, carried back or left out, and what calls for caution
    assumptions: list[str]
    # Heading → one text for each patient, "" where there is none. First comes the id, or else the row in the
    # file; then for each stage the arm received, the arm recommended and the pessimistic one.
    recommendations: dict[str, np.ndarray[Any, Any]]
    rules: Rules = field(repr=False, compare=False)

    def recommend(self, columns: Any, stage: int) -> np.ndarray[Any, Any]:
        """The arm for each new patient at a stage, counted from 1, or "" where a value that it needs is blank.

        `columns` must hold the stage's `needs`. A long table's patients come back in the order of their ids.
        """
        return self.rules.at_stage(columns, stage)

    def recommend_all(self, columns: Any) -> dict[str, np.ndarray[Any, Any]]:
        """The new patients' ids or rows, then their arms at each stage whose `needs` the columns meet."""
        return self.rules.at_every_stage(columns)

    def json(self) -> dict[str, Any]:
        """Everything but the recommendations for each patient, as plain data."""
        return {
            "patients": self.patients,
            "conclusion": self.conclusion,
            "finding": self.finding,
            "value": self.value and _plain(self.value),
            "withheld": self.withheld,
            "value_is": self.value_is,
            "plug_in_value": self.plug_in_value,
            "pessimistic_bound": self.pessimistic_bound,
            "observed_mean": _plain(self.observed_mean),
            "regimes": [_plain(regime) for regime in self.regimes],
            "contrasts": [_plain(contrast) for contrast in self.contrasts],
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
