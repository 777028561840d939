"""The whole analysis, from a table and a specification to a Result."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from valuelab.regime.estimate import (
    cautions,
    coefficients,
    conclusion,
    describe,
    propensity,
    rule_text,
    values,
)
from valuelab.regime.estimate.coefficients import Draws
from valuelab.regime.estimate.contrasts import contrasts
from valuelab.regime.estimate.design import Study, prepare
from valuelab.regime.estimate.leaks import Timeline
from valuelab.regime.estimate.patients import Patients
from valuelab.regime.estimate.recommend import Rules
from valuelab.regime.estimate.regimes import Regime, stated_regimes
from valuelab.regime.estimate.result import Propensities, Result, StageResult
from valuelab.regime.estimate.unused import check_unused
from valuelab.regime.read.table import columns_of
from valuelab.regime.spec.schema import complete
from valuelab.regime.steps import finish
from valuelab_sims.arrays import Floats
from valuelab_sims.regimes.bootstrap import near_tie
from valuelab_sims.regimes.fit import Fit, backward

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
    timeline = Timeline(patients, spec)
    study = yield from _during(prepare(patients, spec, timeline), 0.0, 0.0, "Checking the table")
    stated = stated_regimes(study)
    known = [propensity.known_chance(study, k) for k in range(len(study.stages))]
    yield from _during(check_unused(study, timeline), 0.04, 0.04, "Checking the other columns")
    linear = spec["regressor"] == "linear"
    fold_rng, resample_rng = np.random.default_rng(spec["seed"]).spawn(2)

    yield 0.05, "Fitting the stages"
    whole = values.regressions(study)
    fits = backward(whole)
    yield 0.07, "Fitting the pessimistic regime"
    wary = backward(whole, spec["pessimism"])

    folds, chances = values.deal(fold_rng, study), []
    for k, decision in enumerate(study.decisions):
        share = 0.1 + 0.1 * k / len(fits)
        steps = propensity.chance(decision, known[k], folds[0])
        chances.append((yield from _during(steps, share, share, "Estimating propensities")))
    regimes = [
        Regime("The learnt regime", "learnt", values.choices(fits)),
        Regime("The pessimistic regime", "pessimistic", values.choices(wary)),
        *stated,
    ]
    scoring = values.evaluate(study, whole, regimes, chances, folds)
    valued = yield from _during(scoring, 0.2, 0.5 if linear else 0.95, "Valuing the regimes")
    observed, worth = values.observed_mean(study), [each.summary for each in valued]
    differences = contrasts(study, valued, observed)
    del valued  # its scores are large

    units = [coefficients.to_units(*pair) for pair in zip(study.decisions, whole, strict=True)]
    draws = [
        Draws(np.empty((0, 0)), 0, 0, "Trees have no coefficients, and so no intervals for them.")
    ] * len(fits)
    if linear:
        resampling = coefficients.resampled(resample_rng, study, units, [near_tie(fit) for fit in fits])
        draws = yield from _during(resampling, 0.5, 0.95, "Resampling patients")
    stages = []
    for k, fit in enumerate(fits):
        yield 0.95 + 0.05 * k / len(fits), "Describing the rules"
        stages.append(_stage_result(study, k, fit, wary[k], units[k], draws[k], chances[k].summary))
    why_not, ruled = conclusion.withheld(study, worth[0]), not any(stage.withheld for stage in stages)
    return Result(
        spec=spec,
        patients=patients.count,
        conclusion=conclusion.conclusion(study, worth, differences),
        finding=conclusion.finding(study, worth, differences),
        value=worth[0].doubly_robust,
        withheld=why_not,
        value_is=cautions.value_is(study, folds),
        plug_in_value=values.plug_in(study, fits[0].value[0]) if ruled else None,
        pessimistic_bound=values.plug_in(study, wary[0].value[0]) if ruled else None,
        observed_mean=observed.estimate,
        regimes=worth,
        contrasts=differences,
        stages=stages,
        notes=[*patients.table.notes, *patients.notes, *cautions.notes(study, stages, worth)],
        assumptions=cautions.assumptions(study),
        recommendations=_recommendations(study, fits, wary),
        rules=Rules(study, fits),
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
        table = coefficients.table(study, decision, fit, units, draws)
        names = coefficients.names(decision)
        collinear = [names[j][0] for j in np.flatnonzero(fit.regression.collinear[0])]
        fitted = fit.coefficients[0] * (np.abs(fit.coefficients[0]) > 1e-13 * np.abs(fit.coefficients).max())
        gains = (sign * units @ fitted)[len(decision.main.names) :].reshape(len(arms) - 1, -1)
    rule, cutoffs = rule_text.rule(decision, earlier, fit, gains, sign, draws.values, study.units)
    result = StageResult(
        treatment=decision.treatment.name,
        arms=arms,
        n=len(verdicts),
        no_decision=study.patients.count - len(verdicts) - sum(decision.left_out.values()),
        left_out=decision.left_out,
        received=describe.tally(arms, decision.stage.arm[used]),
        recommended=describe.tally(arms, verdicts),
        tied=int((verdicts < 0).sum()),
        pessimistic=describe.tally(arms, describe.verdicts(wary)[used]),
        rule=rule,
        withheld=False,
        cutoffs=cutoffs,
        options=describe.options(decision),
        needs=describe.needs(decision, fit),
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
    return _without_a_rule(result, decision.withheld) if decision.withheld else result


def _without_a_rule(stage: StageResult, why: str) -> StageResult:
    """Only the counts of who received what."""
    cells = [replace(cell, recommended={}) for cell in stage.cells]
    stage = replace(
        stage, recommended={}, tied=0, pessimistic={}, cutoffs=[], plots=[], needs={}, cells=cells
    )
    return replace(stage, rule=f"No rule can be given. {why}", withheld=True, coefficients=[], intervals="")


def _recommendations(
    study: Study, fits: Sequence[Fit], wary: Sequence[Fit]
) -> dict[str, np.ndarray[Any, Any]]:
    columns = {study.patients.id_column or study.patients.table.unit: study.patients.ids}
    for decision, fit, wary_fit in zip(study.decisions, fits, wary, strict=True):
        treatment, advised = decision.record.treatment, decision.advised & (not decision.withheld)
        received = np.where(treatment.blank, -1, treatment.values).astype(int)
        columns[f"{treatment.name} received"] = np.array([*(treatment.levels or []), ""], dtype=object)[
            received
        ]
        columns[f"{treatment.name} recommended"] = describe.verdict_texts(decision.arms, fit, advised)
        columns[f"{treatment.name} pessimistic"] = describe.verdict_texts(decision.arms, wary_fit, advised)
    return columns
