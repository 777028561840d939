"""The whole analysis, from a table and a specification to a Result."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from typing import Any, TypeVar

import numpy as np

from valuelab.regime.estimate import cautions, coefficients, describe, propensity, values
from valuelab.regime.estimate.coefficients import Draws
from valuelab.regime.estimate.design import Study, prepare
from valuelab.regime.estimate.patients import Patients
from valuelab.regime.estimate.result import Propensities, Result, StageResult
from valuelab.regime.read.table import columns_of
from valuelab.regime.spec.schema import complete
from valuelab.regime.steps import finish
from valuelab_sims.arrays import Floats
from valuelab_sims.regimes.bootstrap import near_tie
from valuelab_sims.regimes.fit import Fit, backward
from valuelab_sims.regimes.values import deal_folds

T = TypeVar("T")
Progress = tuple[float, str]


def analyse(columns: Any, spec: Any) -> Result:
    """Learn and evaluate a regime. `columns` maps names to columns, as a dict or a DataFrame does.

    Raises DataError, naming the row or column, if the table or the specification can't be used.
    """
    return finish(analysis(columns, spec))


def analysis(columns: Any, spec: Any) -> Generator[Progress, None, Result]:
    """`analyse` in short steps, each yielding the share done and what is being done."""
    spec = complete(spec)
    yield 0.0, "Checking the table"
    patients = Patients(columns_of(columns), spec)
    spec.setdefault("resamples", int(np.clip(5_000_000 // patients.count, 200, 1000)))
    study = yield from _during(prepare(patients, spec), 0.0, 0.05, "Checking the table")
    stated = values.stated_regimes(study)
    known = [propensity.known_chance(study, k) for k in range(len(study.stages))]
    linear, seen = spec["regressor"] == "linear", study.weight > 0
    fold_rng, resample_rng = np.random.default_rng(spec["seed"]).spawn(2)

    yield 0.05, "Fitting the stages"
    whole = values.regressions(study)
    fits = backward(whole)
    yield 0.07, "Fitting the pessimistic regime"
    wary = backward(whole, spec["pessimism"])
    ties = [near_tie(fit) if linear else fit.regression.stage.deciding for fit in fits]

    folds = min(spec["folds"], int(seen.sum()))
    order, fold = study.order, np.empty(patients.count, dtype=int)
    fold[order] = deal_folds(fold_rng, [stage.arm[order] for stage in study.stages], seen[order], folds)
    chances = []
    for k, decision in enumerate(study.decisions):
        share = 0.1 + 0.1 * k / len(fits)
        steps = propensity.chance(decision, known[k], fold)
        chances.append((yield from _during(steps, share, share, "Estimating propensities")))
    regimes = [
        values.Regime("The learnt regime", "learnt", values.choices(fits)),
        values.Regime("The pessimistic regime", "pessimistic", values.choices(wary)),
        *stated,
    ]
    scoring = values.evaluate(study, whole, regimes, chances, fold, float(np.any(ties, axis=0)[seen].mean()))
    worth = yield from _during(scoring, 0.2, 0.45 if linear else 0.95, "Valuing the regimes")

    units = [coefficients.to_units(*pair) for pair in zip(study.decisions, whole, strict=True)]
    draws = [
        Draws(np.empty((0, 0)), 0, 0, "Trees have no coefficients, and so no intervals for them.")
    ] * len(fits)
    if linear:
        resampling = coefficients.resampled(resample_rng, study, units, ties)
        draws = yield from _during(resampling, 0.45, 0.95, "Resampling patients")
    stages = []
    for k, fit in enumerate(fits):
        yield 0.95 + 0.05 * k / len(fits), "Describing the rules"
        stages.append(_stage_result(study, k, fit, wary[k], units[k], draws[k], chances[k].summary))
    headline = worth[0].doubly_robust
    assert headline is not None
    return Result(
        spec=spec,
        patients=patients.count,
        value=headline,
        value_is=cautions.value_is(study, folds),
        plug_in_value=values.mean(study, fits[0].value[0]),
        pessimistic_bound=values.mean(study, wary[0].value[0]),
        observed_mean=values.observed_mean(study),
        regimes=worth,
        stages=stages,
        notes=[*patients.table.notes, *patients.notes, *cautions.notes(study, stages, worth)],
        assumptions=cautions.assumptions(study),
        recommendations=_recommendations(study, fits, wary),
    )


def _during(
    steps: Generator[float | None, None, T], start: float, end: float, words: str
) -> Generator[Progress, None, T]:
    while True:
        try:
            share = next(steps)
        except StopIteration as finished:
            return finished.value
        yield start + (end - start) * (share or 0.0), words


def _stage_result(
    study: Study, k: int, fit: Fit, wary: Fit, units: Floats, draws: Draws, propensities: Propensities
) -> StageResult:
    decision, earlier, sign = study.decisions[k], study.decisions[:k], study.sign
    arms, used, verdicts = decision.arms, decision.used, describe.verdicts(fit)[decision.used]
    table, collinear, gains = [], [], None
    if study.spec["regressor"] == "linear":
        table = coefficients.table(decision, fit, units, draws, sign, decision is study.decisions[-1])
        names = coefficients.names(decision)
        collinear = [names[j][0] for j in np.flatnonzero(fit.regression.collinear[0])]
        fitted = fit.coefficients[0] * (np.abs(fit.coefficients[0]) > 1e-13 * np.abs(fit.coefficients).max())
        gains = (sign * units @ fitted)[len(decision.main.names) :].reshape(len(arms) - 1, -1)
    return StageResult(
        treatment=decision.treatment.name,
        arms=arms,
        n=len(verdicts),
        no_decision=study.patients.count - len(verdicts) - sum(decision.left_out.values()),
        left_out=decision.left_out,
        received=describe.tally(arms, decision.stage.arm[used]),
        recommended=describe.tally(arms, verdicts),
        tied=int((verdicts < 0).sum()),
        pessimistic=describe.tally(arms, describe.verdicts(wary)[used]),
        rule=describe.rule(decision, earlier, fit, gains, sign),
        plots=describe.plots(decision, fit, sign),
        coefficients=table,
        collinear=collinear,
        intervals=draws.words,
        resamples=len(draws.values),
        resample_size=draws.size,
        resamples_without_an_arm=draws.without_an_arm,
        cells=describe.cells(decision, earlier, fit),
        propensities=propensities,
    )


def _recommendations(
    study: Study, fits: Sequence[Fit], wary: Sequence[Fit]
) -> dict[str, np.ndarray[Any, Any]]:
    columns = {study.patients.id_column or study.patients.table.unit: study.patients.ids}
    for decision, fit, wary_fit in zip(study.decisions, fits, wary, strict=True):
        treatment = decision.record.treatment
        received = np.where(treatment.blank, -1, treatment.values).astype(int)
        columns[f"{treatment.name} received"] = np.array([*(treatment.levels or []), ""], dtype=object)[
            received
        ]
        columns[f"{treatment.name} recommended"] = describe.verdict_texts(decision, fit)
        columns[f"{treatment.name} pessimistic"] = describe.verdict_texts(decision, wary_fit)
    return columns
