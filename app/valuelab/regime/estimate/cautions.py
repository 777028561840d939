"""What a reader should know before trusting a result."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from valuelab.regime.estimate.design import Decision, Study
from valuelab.regime.estimate.records import patients_text
from valuelab.regime.estimate.result import RegimeValue, StageResult
from valuelab.regime.estimate.terms import written
from valuelab.regime.read.parse_column import quoted, some
from valuelab_sims.arrays import Ints

THIN = 5  # an arm or a cell with fewer patients than this is pointed out
FEW_FOLLOWERS = 30


def notes(study: Study, stages: Sequence[StageResult], regimes: Sequence[RegimeValue]) -> Iterator[str]:
    total = study.total
    if np.nanmax(total) - np.nanmin(total) <= 1e-14 * np.nanmax(np.abs(total)):
        yield f"The outcome doesn't vary: it is {np.nanmax(total):g} for everyone, so every regime ties."
    for k, (decision, stage) in enumerate(zip(study.decisions, stages, strict=True), 1):
        unused = [quoted(arm) for arm in decision.record.treatment.levels or [] if arm not in stage.arms]
        if unused:
            yield f"Stage {k}: everyone who received {some(unused)} was left out, so it is never recommended."
        if stage.withheld:
            continue
        yield from (f"Stage {k}: {note}" for note in _stage_notes(decision, stage))
        yield from _hidden_tailoring(study, k - 1)
        if k > 1 and (carried := int((decision.record.dropped & decision.advised).sum())):
            yield f"Stage {k}: earlier stages use the fitted value for {patients_text(carried)} who dropped out here."
    if (learnt := regimes[0]).doubly_robust and learnt.effective_sample_size < FEW_FOLLOWERS:
        yield (
            f"Only {patients_text(learnt.followers)} followed the learnt regime, an effective sample size of "
            f"{learnt.effective_sample_size:.1f}. Its value rests on few people, and its interval is rough."
        )
    if (
        learnt.doubly_robust
        and not np.nanmin(total) - 1e-9 <= learnt.doubly_robust.value <= np.nanmax(total) + 1e-9
    ):
        yield (
            f"The headline value lies outside the range of the outcomes, {np.nanmin(total):g} to "
            f"{np.nanmax(total):g}. The models are extrapolating: try fewer terms."
        )
    unknown = [
        quoted(regime.name)
        for regime in regimes[1:]
        if regime.doubly_robust is None
        and (regime.followers or regime.plug_in is not None or regime.kind == "given")
    ]
    if unknown and not any(stage.withheld for stage in stages):
        yield (
            f"The data can't value {some(unknown)}: too few patients followed it, "
            "or it needs an arm that too few with that history received."
        )


def _hidden_tailoring(study: Study, k: int) -> Iterator[str]:
    """A stage learns of later gains only through the next stage's fit, which holds no more than its own terms."""
    if k + 1 == len(study.decisions) or study.spec["regressor"] != "linear":
        return
    decision, held = study.decisions[k], {tuple(sorted(term)) for term in study.decisions[k + 1].plan.main}
    products = [(*term, decision.treatment.name) for term in [(), *decision.plan.tailoring]]
    if lacking := [quoted(written(term)) for term in products if tuple(sorted(term)) not in held]:
        yield (
            f"Stage {k + 2}'s main terms lack {some(lacking)}. Stage {k + 1}'s rule can see such an effect only "
            f"through its own reward or stage {k + 2}'s covariates. If the effect may be direct, add the terms."
        )


def _stage_notes(decision: Decision, stage: StageResult) -> Iterator[str]:
    if stage.left_out:
        reasons = "; ".join(f"{count:,} because {why}" for why, count in stage.left_out.items())
        yield f"{patients_text(sum(stage.left_out.values()))} left out: {reasons}."
    if stage.collinear and len(stage.options) == 1:  # with several sets of arms, some always are
        yield (
            f"collinear with earlier terms, and so left out of the model: {', '.join(map(quoted, stage.collinear))}. "
            "An arm is recommended only where the data can still estimate its outcome."
        )
    support, sets = decision.support, decision.sets[decision.used]
    passed_over = (support.listed(sets) & ~support.ample(sets)).sum(axis=1)
    for (arm, count), thin_arm in zip(stage.received.items(), passed_over, strict=True):
        if count < THIN or thin_arm:
            too_few = f", too few to recommend or value it. That takes {support.fewest}" * bool(thin_arm)
            yield f"the arm {quoted(arm)} has only {patients_text(count)}{too_few}."
    unlikely = support.listed(decision.sets) & ~support.likely(decision.plan.variables, decision.sets)
    for arm, count in zip(stage.arms, unlikely[:, decision.used].sum(axis=1).tolist(), strict=True):
        if count:
            yield f"{quoted(arm)} isn't considered for {patients_text(count)} whose like all but never received it."
    thin = [
        f"{quoted(arm)} where {cell.history} ({patients_text(cell.received[arm])})"
        for cell in stage.cells
        for arm in cell.recommended
        if cell.received[arm] < THIN <= stage.received[arm]
    ]
    if thin:
        yield f"the rule recommends arms that few like patients received: {some(thin)}."
    if stage.tied:
        yield f"the best arms tie for {patients_text(stage.tied)}. Values take the first of the tied arms."
    if stage.resamples_without_an_arm:
        yield (
            f"{stage.resamples_without_an_arm:,} of {stage.resamples:,} resamples lost an arm. They never choose "
            "that arm, and are left out of the intervals that need it."
        )
    if stage.resamples and (bare := [quoted(c.name) for c in stage.coefficients if c.interval is None]):
        yield f"too few patients bear on {some(bare)} to give an interval."
    if stage.propensities.floored:
        yield f"a tiny estimated propensity was raised to the floor for {patients_text(stage.propensities.floored)}."


def value_is(study: Study, deals: Ints) -> str:
    folds, whole = int(deals.max()) + 1, "patients" if study.clusters is None else "clusters"
    total = " + ".join(reward.name for decision in study.decisions for reward in decision.record.rewards)
    if folds == 1:
        return (
            f"The mean of {total} if everyone followed the learnt regime, by the doubly robust estimate. With one "
            "fold, the patients who chose the regime also judge it, so the value and its interval are optimistic."
        )
    return (
        f"The mean of {total} if everyone followed the learnt regime, by the cross-fitted doubly robust estimate. "
        f"The {whole} are dealt into {folds} folds, {len(deals)} times over, and each fold judges the regime learnt "
        "from the rest. The 95% interval is for the average true value of those regimes, not for the best possible."
    )


def assumptions(study: Study) -> list[str]:
    stated = [
        "No unmeasured confounding: whatever influenced both a treatment and the outcome is among that stage's "
        "terms. Randomisation ensures this; records can't show it, and more of them don't help.",
        "Coverage: every patient had some chance of receiving the arm that a regime gives them.",
        f"{'Patients' if study.clusters is None else 'Clusters'} are independent, and like those who will be "
        "treated. An arm means the same for all of them.",
        "Every predictor was measured before the decision that uses it.",
        "The rules, coefficients, plug-in value and pessimistic bound rely on the outcome models. The "
        "inverse-probability value relies on the propensities. The doubly robust value needs either to be right.",
    ]
    if any(decision.left_out for decision in study.decisions):
        stated.append(
            "Whether a value is missing depends only on what the specification's columns showed before it."
        )
    return stated
