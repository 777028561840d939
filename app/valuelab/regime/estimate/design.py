"""From a table and a specification to each stage's regression, with every patient accounted for."""

from __future__ import annotations

from collections.abc import Generator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from valuelab.regime.errors import DataError
from valuelab.regime.estimate import terms
from valuelab.regime.estimate.leaks import Timeline
from valuelab.regime.estimate.patients import Patients, Variable
from valuelab.regime.estimate.records import Record, patients_text, read_records
from valuelab.regime.estimate.terms import Block, Term
from valuelab.regime.read.parse_column import quoted, some
from valuelab.regime.spec.schema import GOALS, MOST_COEFFICIENTS, MOST_LEVELS, MOST_NUMBERS, Spec
from valuelab_sims.arrays import Bools, Floats, Ints
from valuelab_sims.regimes.fit import Stage


@dataclass(frozen=True)
class Plan:
    """One stage's terms, and the columns that they and its rule need."""

    main: list[Term]
    tailoring: list[Term]
    propensity: list[Term]
    variables: dict[str, Variable]

    @property
    def complete(self) -> Bools | np.bool:
        return ~np.any([variable.blank for variable in self.variables.values()], axis=0)


@dataclass(frozen=True)
class Decision:
    """One stage, ready to fit. Rewards are signed so that more is better."""

    record: Record
    treatment: Variable  # with the arms of the patients used, and no others
    plan: Plan
    main: Block
    tailoring: Block
    propensity: Block
    stage: Stage
    used: Bools  # in the regression
    advised: Bools  # faced a decision, with all that the rule needs
    left_out: dict[str, int]

    @property
    def arms(self) -> list[str]:
        return self.treatment.levels or []


@dataclass(frozen=True)
class Study:
    spec: Spec
    patients: Patients
    decisions: list[Decision]
    weight: Floats  # each patient's part in a regime's value: 0 for those left out

    @property
    def sign(self) -> int:
        return GOALS[self.spec["goal"]]

    @property
    def stages(self) -> list[Stage]:
        return [decision.stage for decision in self.decisions]

    @cached_property
    def order(self) -> Ints:
        """The patients in an order that depends on their data alone, so that sorting a table changes no draw."""
        rng = np.random.default_rng(0)
        histories = np.sum([stage.main @ rng.random(stage.main.shape[1]) for stage in self.stages], axis=0)
        return np.lexsort([histories, *(s.arm for s in self.stages), *(s.reward for s in self.stages)])


def prepare(patients: Patients, spec: Spec) -> Generator[float, None, Study]:
    """Check everything and build the stages, last first, yielding the share done."""
    timeline = Timeline(patients, spec)
    records = read_records(patients, spec)
    known = {record.treatment.name: record.as_predictor for record in records}
    plans, intact = [], [np.ones(patients.count, dtype=bool)]  # intact: with every earlier stage's covariates
    for k, record in enumerate(records):
        yield k / len(records) / 2
        plans.append(_plan(patients, spec, timeline, known, k))
        intact.append(intact[-1] & (plans[k].complete | ~record.decides))

    patients.missing.check()
    decisions: list[Decision] = []
    weight: Floats = np.ones(patients.count)
    observed, lacking = intact[0], dict[str, Bools]()
    for k, (record, plan) in reversed(list(enumerate(zip(records, plans, strict=True)))):
        yield 1 - (k + 1) / len(records) / 2
        # Why a patient has nothing to carry back. Dropouts need only the covariates, for their fitted value.
        lacking = {f"{quoted(r.name)} is blank": r.blank for r in record.rewards} | lacking
        lacking = {why: rows & ~record.dropped for why, rows in lacking.items()}
        lacking[f"eligibility and treatment are both blank at stage {k + 1}"] = record.unsure
        for name, variable in plan.variables.items():
            why = f"{quoted(name)} is blank"
            lacking[why] = lacking.get(why, False) | (variable.blank & record.decides)
        decision = _decision(record, plan, lacking, weight, GOALS[spec["goal"]], k, decisions)
        treatments, rewards = [r.treatment for r in records], [each for r in records for each in r.rewards]
        for variable in plan.variables.values():
            timeline.check_values(variable, k, decision.used, treatments, rewards)
        decisions.insert(0, decision)
        lacking[f"they dropped out at stage {k + 1}, and are unlike anyone who stayed"] = (
            record.dropped & ~decision.advised
        )
        observed = record.dropped | (observed & ~np.isnan(record.reward))
        weight = np.where(record.dropped, 1.0, weight) * ~np.any(list(lacking.values()), axis=0)
        weight = _rebalance(patients, weight, record.decides, intact[k] & observed, k)
    return Study(spec, patients, decisions, weight)


def _plan(patients: Patients, spec: Spec, timeline: Timeline, known: dict[str, Variable], k: int) -> Plan:
    stage = spec["stages"][k]
    main, tailoring = terms.parse(patients, stage["main"]), terms.parse(patients, stage["tailoring"])
    if added := terms.distinct(main + tailoring)[len(main) :]:
        main += added
        patients.notes.append(
            f"Stage {k + 1}: the tailoring terms {some(quoted(':'.join(term)) for term in added)} are main terms "
            "too. Otherwise the answer would depend on which arm is the reference."
        )
    propensity = (
        terms.parse(patients, stage["propensity"]["terms"]) if "terms" in stage["propensity"] else main
    )
    tested = [patients.name(clause["column"]) for clause in stage.get("rule", []) if "column" in clause]
    coded = [patients.source(name) for name in spec.get("categorical", [])]
    names = list(dict.fromkeys(terms.columns_in(main + propensity) + tested))
    for name in names:
        timeline.check_name(name, k)
    for name in names:
        if name not in known:
            heading, place = patients.source(name)
            is_code = (heading, place) in coded or (heading, None) in coded
            known[name] = patients.category(name) if is_code else patients.variable(name)
        if (levels := len(known[name].levels or [])) > MOST_LEVELS:
            raise DataError(
                f"Column {quoted(name)} is a category with {levels:,} levels, and the limit is {MOST_LEVELS}. "
                "Group its levels, or leave it out."
            )
    return Plan(main, tailoring, propensity, {name: known[name] for name in names})


def _decision(
    record: Record,
    plan: Plan,
    lacking: dict[str, Bools],
    weight: Floats,
    sign: int,
    k: int,
    later: list[Decision],
) -> Decision:
    left_out, kept = {}, np.ones(len(weight), dtype=bool)
    for why, rows in (
        {"they dropped out: eligible, with no treatment": record.dropped & ~record.unsure} | lacking
    ).items():
        if count := int((rows & kept).sum()):
            left_out[why], kept = count, kept & ~rows
    used = kept & record.decides
    treatment = record.treatment.among(used)
    arms, count = treatment.levels or [], int(used.sum())
    losses = f" Left out: {some(f'{patients_text(n)} ({why})' for why, n in left_out.items())}." * bool(
        left_out
    )
    if len(arms) < 2:
        found = f"only the arm {quoted(arms[0])}" if arms else "no usable patients"
        raise DataError(
            f"Stage {k + 1}: column {quoted(treatment.name)} has {found}, so there is nothing to compare.{losses}"
        )

    variables = {name: variable.among(used) for name, variable in plan.variables.items()}
    plan = Plan(plan.main, plan.tailoring, plan.propensity, variables)
    size = terms.width(plan.main, variables) + (len(arms) - 1) * terms.width(plan.tailoring, variables)
    widest = max(size, (len(arms) - 1) * terms.width(plan.propensity, variables))
    model = f"Stage {k + 1} ({quoted(treatment.name)})"
    if widest > MOST_COEFFICIENTS:
        which = "outcome" if widest == size else "propensity"
        raise DataError(
            f"{model} has {widest:,} coefficients in its {which} model, and the limit is {MOST_COEFFICIENTS}. "
            "Use fewer terms, levels or arms."
        )
    if size > count:
        raise DataError(
            f"{model} has {size} coefficients and only {patients_text(count)}. Use fewer terms.{losses}"
        )
    if (numbers := len(used) * (size + sum(len(d.stage.design) for d in later))) > MOST_NUMBERS:
        raise DataError(
            f"{model} brings patients × coefficients to {numbers:,}, and the limit is {MOST_NUMBERS:,}. "
            "Use fewer terms or patients."
        )
    main, tailoring = terms.block(plan.main, variables, used), terms.block(plan.tailoring, variables, used)
    propensity = main if plan.propensity == plan.main else terms.block(plan.propensity, variables, used)
    stage = Stage(
        main.columns,
        tailoring.columns,
        np.where(treatment.blank, -1, treatment.values).astype(np.int8),
        sign * np.nan_to_num(record.reward),
        len(arms),
        used * weight / weight[used].mean(),
        record.decides,
    )
    advised = record.decides & ~record.unsure & plan.complete
    return Decision(record, treatment, plan, main, tailoring, propensity, stage, used, advised, left_out)


def _rebalance(patients: Patients, weight: Floats, decides: Bools, counted: Bools, k: int) -> Floats:
    """Only patients who face a decision can be lost to its blank covariates. Those who remain stand in for
    them, or earlier stages would see too many of the patients who had no decision."""
    factors = []
    for group in (decides, ~decides):
        if remaining := weight[group & counted].sum():
            factors.append((group & counted).sum() / remaining)
            weight = np.where(group, weight * factors[-1], weight)
    if len(factors) == 2 and not np.isclose(*factors):
        patients.notes.append(
            f"Stage {k + 1}: blanks remove unequal shares of the patients with and without a decision, so in "
            f"earlier stages and in values the first group is weighted by {factors[0] / factors[1]:.3g}."
        )
    return weight
