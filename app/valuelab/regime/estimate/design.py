"""From a table and a specification to each stage's regression, with every patient accounted for."""

from __future__ import annotations

from collections.abc import Generator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from valuelab.regime.errors import DataError
from valuelab.regime.estimate import bends, support, terms
from valuelab.regime.estimate.follow_up import FollowUp
from valuelab.regime.estimate.leaks import Timeline
from valuelab.regime.estimate.options import Options, find_options, members
from valuelab.regime.estimate.patients import Patients, Variable
from valuelab.regime.estimate.plan import Plan, read_plan
from valuelab.regime.estimate.records import Record, patients_text, read_records
from valuelab.regime.estimate.support import Support
from valuelab.regime.estimate.terms import Block
from valuelab.regime.read.parse_column import quoted, some
from valuelab.regime.spec.schema import GOALS, MOST_COEFFICIENTS, MOST_NUMBERS, Spec
from valuelab_sims.arrays import Bools, Floats, Ints
from valuelab_sims.regimes.fit import Stage
from valuelab_sims.regimes.values import logistic


@dataclass(frozen=True)
class Decision:
    """One stage, ready to fit. Rewards are signed so that more is better."""

    record: Record
    treatment: Variable  # with the arms of the patients used, and no others
    plan: Plan
    history: dict[str, Variable]  # every column that the specification places before this decision
    main: Block
    tailoring: Block
    propensity: Block
    assignment: Floats | None  # the propensity model's coefficients, unless the propensities are known
    support: Support
    sets: Ints  # each patient's open arms among those received, as bits
    stage: Stage
    treated: Bools  # received an arm, and has the covariates
    used: Bools  # in the regression
    advised: Bools  # faced a decision, with all that the rule needs
    follow_up: Floats  # for a patient used, 1 over the chance of that; otherwise 0
    left_out: dict[str, int]
    withheld: str | None  # why no rule can be given, and what would mend that

    @property
    def arms(self) -> list[str]:
        return self.treatment.levels or []


@dataclass(frozen=True)
class Study:
    spec: Spec
    patients: Patients
    decisions: list[Decision]
    weight: Floats  # each patient's part in a regime's value: 0 for those left out
    clusters: Ints | None

    @property
    def sign(self) -> int:
        return GOALS[self.spec["goal"]]

    @property
    def stages(self) -> list[Stage]:
        return [decision.stage for decision in self.decisions]

    @cached_property
    def total(self) -> Floats:
        """Each patient's rewards and outcome, added up. NaN if one is missing."""
        return np.sum([decision.record.reward for decision in self.decisions], axis=0)

    @cached_property
    def bounds(self) -> tuple[float, float] | None:
        """The two values of a binary outcome."""
        seen = self.total[~np.isnan(self.total)]
        if np.isin(seen, (0, 1)).all():
            return 0.0, 1.0
        low, high = float(seen.min()), float(seen.max())
        return (low, high) if low < high and len(seen) >= 20 and np.isin(seen, (low, high)).all() else None

    @cached_property
    def order(self) -> Ints:
        """The patients in an order that depends on their data alone, so that sorting a table changes no draw."""
        rng = np.random.default_rng(0)
        histories = np.sum([stage.main @ rng.random(stage.main.shape[1]) for stage in self.stages], axis=0)
        return np.lexsort([histories, *(s.arm for s in self.stages), *(s.reward for s in self.stages)])

    @cached_property
    def units(self) -> Ints:
        """The independent unit that each patient belongs to: their cluster, or else their place in `order`."""
        return np.argsort(self.order) if self.clusters is None else self.clusters


def prepare(patients: Patients, spec: Spec, timeline: Timeline) -> Generator[None, None, Study]:
    """Check everything and build the stages, last first, in short steps."""
    records = read_records(patients, spec)
    known = {record.treatment.name: record.as_predictor for record in records}
    plans, histories, history = [], [], dict[str, Variable]()
    for k, record in enumerate(records):
        yield
        plans.append(read_plan(patients, spec, timeline, known, k))
        histories.append(history | plans[k].variables)
        history = histories[k] | {v.name: v for v in (known[record.treatment.name], *record.rewards)}
    patients.missing.check()

    follow_up, decisions = FollowUp(records, plans, histories), list[Decision]()
    treatments, rewards = [r.treatment for r in records], [each for r in records for each in r.rewards]
    for k in reversed(range(len(records))):
        builder = _Builder(patients, spec, follow_up, k)
        builder.check_size(plans[k], decisions)
        for variable in plans[k].variables.values():
            timeline.check_values(variable, k, builder.used, treatments, rewards)
        options = builder.options()
        plan = builder.with_columns_of(options)
        if spec["bend"] and "known" not in (propensity := spec["stages"][k]["propensity"]):
            search = builder.search(plan, options)
            plan = yield from search.run("terms" in propensity)
            patients.notes += [f"Stage {k + 1}: {note}" for note in search.notes]
        yield
        decisions.insert(0, builder.decision(plan, options))
    patients.notes += follow_up.notes
    for k, why in follow_up.withheld.items():
        decisions[: k + 1] = [replace(each, withheld=each.withheld or why) for each in decisions[: k + 1]]
    return Study(spec, patients, decisions, follow_up.weight, _clusters(patients, spec))


def _clusters(patients: Patients, spec: Spec) -> Ints | None:
    if "cluster" not in spec:
        return None
    column = patients.category(spec["cluster"])
    if column.blank.any():
        where = patients.where(column.name, int(column.blank.argmax()))
        raise DataError(
            f"Column {quoted(column.name)} gives the clusters, but is blank in {where}.", ("cluster",)
        )
    if len(column.levels or []) < 2:
        raise DataError(f"Column {quoted(column.name)} puts everyone in one cluster.", ("cluster",))
    return column.values.astype(int)


class _Builder:
    """Stage k, once the later ones are built."""

    def __init__(self, patients: Patients, spec: Spec, follow_up: FollowUp, k: int) -> None:
        self.patients, self.spec, self.follow_up, self.k = patients, spec, follow_up, k
        self.record, self.plan, self.history = (
            follow_up.records[k],
            follow_up.plans[k],
            follow_up.histories[k],
        )
        self.used, self.left_out = follow_up.usable(k)
        self.treatment = self.record.treatment.among(self.used)
        self.treated = ~self.record.treatment.blank & self.plan.complete
        self.received = self.record.treatment.values[self.treated].astype(int)
        self.arms = self.treatment.levels or []
        facing = self.record.decides & ~self.record.unsure & self.plan.complete
        self.whole = {name: v for name, v in self.history.items() if not v.blank[facing].any()}

    def check_size(self, plan: Plan, later: list[Decision]) -> None:
        k, arms, count, name = self.k, self.arms, int(self.used.sum()), quoted(self.treatment.name)
        reasons = some(f"{patients_text(n)} ({why})" for why, n in self.left_out.items())
        losses = f" Left out: {reasons}." * bool(reasons)
        if len(arms) < 2:
            found = f"only the arm {quoted(arms[0])}" if arms else "no usable patients"
            raise DataError(
                f"Stage {k + 1}: column {name} has {found}, so there is nothing to compare.{losses}",
                ("stages", k, "treatment"),
            )
        variables = {name: variable.among(self.used) for name, variable in plan.variables.items()}
        size = terms.width(plan.main, variables) + (len(arms) - 1) * terms.width(plan.tailoring, variables)
        widest = max(size, (len(arms) - 1) * terms.width(plan.propensity, variables))
        model, field = f"Stage {k + 1} ({name})", ("stages", k, "main" if widest == size else "propensity")
        if widest > MOST_COEFFICIENTS:
            which = "outcome" if widest == size else "propensity"
            raise DataError(
                f"{model} has {widest:,} coefficients in its {which} model, and the limit is "
                f"{MOST_COEFFICIENTS}. Use fewer terms, levels or arms.",
                field,
            )
        if size > count:
            raise DataError(
                f"{model} has {size} coefficients and only {patients_text(count)}. Use fewer terms.{losses}",
                field,
            )
        if (numbers := len(self.used) * (size + sum(len(d.stage.design) for d in later))) > MOST_NUMBERS:
            raise DataError(
                f"{model} brings patients × coefficients to {numbers:,}, and the limit is {MOST_NUMBERS:,}. "
                "Use fewer terms or patients.",
                field,
            )

    def options(self) -> Options:
        variables = {name: variable.of(self.treated) for name, variable in self.history.items()}
        earlier = [record.treatment.name for record in self.follow_up.records[: self.k]]
        return find_options(self.received, len(self.record.treatment.levels or []), variables, earlier)

    def with_columns_of(self, options: Options) -> Plan:
        """Arms that go to different histories can be compared only within those histories."""
        plan, held = self.plan, terms.columns_in(self.plan.main)
        if not (added := [name for name in options.columns if name not in held and name in self.whole]):
            return plan
        self.patients.notes.append(
            f"Stage {self.k + 1}: the main terms gained {some(map(quoted, added))}, on which the open arms depend."
        )
        main = plan.main + [(name,) for name in added]
        variables = plan.variables | {name: self.whole[name] for name in added}
        return Plan(main, plan.tailoring, main if plan.default_propensity else plan.propensity, variables)

    def _open_arms(self, options: Options) -> Bools:
        return members(options.sets(self.history, self.patients.count)[self.treated], options.arms)

    def search(self, plan: Plan, options: Options) -> bends.Search:
        outcome = GOALS[self.spec["goal"]] * self.follow_up.to_come(self.k)[self.treated]
        return bends.Search(plan, self.whole, self.treated, self.received, self._open_arms(options), outcome)

    def decision(self, plan: Plan, options: Options) -> Decision:
        record, used, treated, count = self.record, self.used, self.treated, self.patients.count
        plan = replace(plan, variables={name: v.among(used) for name, v in plan.variables.items()})
        main, tailoring = (terms.block(part, plan.variables, used) for part in (plan.main, plan.tailoring))
        propensity = (
            main if plan.propensity == plan.main else terms.block(plan.propensity, plan.variables, used)
        )
        assignment = overlap = None
        if "terms" in self.spec["stages"][self.k]["propensity"]:
            inputs, open_arms = propensity.columns.T.compress(treated, axis=1), self._open_arms(options)
            assignment = logistic(
                inputs, self.received, np.zeros((options.arms - 1, len(inputs))), 0.0, open_arms
            )
            overlap = support.overlap(propensity, assignment, treated, self.received, open_arms)
        arm = np.where(self.treatment.blank, -1, self.treatment.values).astype(np.int8)
        fitted = [(record.treatment.levels or []).index(name) for name in self.arms]
        fewest = max(support.FEWEST, 3 * len(tailoring.names))
        supported = Support(options, fitted, np.bincount(arm[used]), fewest, overlap)
        sets = options.sets(self.history, count)
        open_arms = supported.open(plan.variables, sets)
        advised = record.decides & ~record.unsure & plan.complete & (used | open_arms.any(axis=0))
        open_arms |= ~open_arms.any(axis=0)
        follow_up, weight = self.follow_up.settle(self.k, advised, used, self.treatment)
        reward = GOALS[self.spec["goal"]] * np.nan_to_num(record.reward)
        stage = Stage(
            main.columns,
            tailoring.columns,
            arm,
            reward,
            len(self.arms),
            weight / weight[used].mean(),
            record.decides,
            None if open_arms.all() else open_arms,
        )
        choosing = int((supported.likely(plan.variables, sets)[:, used].sum(axis=0) > 1).sum())
        blind = choosing < min(support.FEWEST, used.sum() / 10)
        return Decision(
            record=record,
            treatment=self.treatment,
            plan=plan,
            history=self.history,
            main=main,
            tailoring=tailoring,
            propensity=propensity,
            assignment=assignment,
            support=supported,
            sets=sets,
            stage=stage,
            treated=treated,
            used=used,
            advised=advised,
            follow_up=follow_up,
            left_out=self.left_out,
            withheld=self._no_overlap(options.columns or terms.columns_in(plan.propensity))
            if blind
            else None,
        )

    def _no_overlap(self, columns: list[str]) -> str:
        return (
            f"At stage {self.k + 1} the arms don't overlap: {quoted(self.treatment.name)} follows from "
            f"{some(map(quoted, columns))}, so like patients never received different arms. It takes records "
            "in which they did, as in a randomised trial. If the protocol fixed this treatment, leave the stage out."
        )
