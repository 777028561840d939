"""Columns that the specification doesn't mention, and that would change the answer if it should have.

Only the analyst knows whether such a column came before a decision, so the analysis stops to ask.
"""

from __future__ import annotations

from collections.abc import Generator, Iterator

import numpy as np

from valuelab.regime.errors import DataError, Fix
from valuelab.regime.estimate.design import Decision, Study
from valuelab.regime.estimate.leaks import Timeline
from valuelab.regime.estimate.options import cell_counts, closed_cells, members
from valuelab.regime.estimate.patients import Variable
from valuelab.regime.estimate.screen import SURE, ChoiceFit, OutcomeFit, Screen
from valuelab.regime.read.parse_column import is_identifier, quoted
from valuelab.regime.spec.schema import MOST_LEVELS
from valuelab_sims.arrays import Bools, Ints

FEWEST_PATIENTS = 30
FEWEST_CLUSTERS, SMALLEST_CLUSTERS = 6, 3  # and the mean number of patients in one
CHANGED = 0.25  # the share of patients whose advice a column must overturn


def check_unused(study: Study, timeline: Timeline) -> Generator[None, None, None]:
    for heading in _unmentioned(study):
        for k, decision in enumerate(study.decisions):
            yield
            column = _read(study, timeline, heading, k)
            if column is None or (rows := decision.used & ~column.blank).sum() < FEWEST_PATIENTS:
                continue
            if study.clusters is None and _is_cluster(study, column.of(rows), rows, k):
                raise DataError(
                    f"Everyone with the same {quoted(heading)} received the same {quoted(decision.treatment.name)}."
                    " If treatment was assigned to whole groups, the intervals must count groups, not patients.",
                    ("cluster",),
                    [Fix(f"Cluster by {heading}", ("cluster",), column.name), _leave_out(study, heading)],
                )
            if is_identifier(heading) or len(column.levels or []) > MOST_LEVELS:
                continue
            before = _stands_before(study, heading, k)
            if _decides_options(study, column, rows, k, before):
                raise _ask(study, column, heading, k, "seems to decide which arms are open")
            if decision.assignment is not None and _confounds(study, column, rows, k, before):
                raise _ask(study, column, heading, k, "predicts both the treatment and the outcome")


def _unmentioned(study: Study) -> Iterator[str]:
    spec, patients = study.spec, study.patients
    names = [spec[field] for field in ("id", "stage", "cluster", "outcome") if field in spec]
    for stage, decision in zip(spec["stages"], study.decisions, strict=True):
        names += [stage[field] for field in ("treatment", "reward", "eligible") if field in stage]
        names += [*decision.history, stage["propensity"].get("column", "")]
    mentioned = {found[0] for name in names + spec.get("unused", []) if (found := patients.locate(name))}
    return (heading for heading in patients.table if heading not in mentioned)


def _read(study: Study, timeline: Timeline, heading: str, k: int) -> Variable | None:
    """The column as stage k would see it, unless it couldn't be a term there."""
    patients, place = study.patients, timeline.places[k]
    try:
        varies = place is not None and patients.varies(heading)
        name = f"{heading}_{patients.stage_labels[place]}" if place is not None and varies else heading
        timeline.check_name(name, k)
        return patients.variable(name)
    except DataError:
        return None


def _stands_before(study: Study, heading: str, k: int) -> bool:
    """Whether the table's columns seem to run in order of time, with this one before the treatment."""
    headings = list(study.patients.table)
    places = [headings.index(study.patients.source(each.treatment.name)[0]) for each in study.decisions]
    grouped = len(set(places)) > 1 and max(places) - min(places) < len(places)
    return not grouped and headings.index(heading) < places[k]


def _constant_within(values: np.ndarray, group: Ints) -> bool:
    example = np.zeros(group.max() + 1)
    example[group] = values
    return bool((example[group] == values).all())


def _is_cluster(study: Study, column: Variable, rows: Bools, k: int) -> bool:
    """Several groups on each arm, each with one arm, that aren't just a summary of the columns in use."""
    arm = study.decisions[k].stage.arm[rows]
    if (column.values != column.values.round()).any():
        return False
    _, first, group = np.unique(column.values, return_index=True, return_inverse=True)
    if not FEWEST_CLUSTERS <= len(first) <= len(arm) / SMALLEST_CLUSTERS or not _constant_within(arm, group):
        return False
    last = study.decisions[-1]
    discrete = [v.values[rows] for v in (*last.history.values(), last.record.as_predictor) if v.discrete()]
    cell = np.unique(np.nan_to_num(discrete, nan=-np.pi), axis=1, return_inverse=True)[1].ravel()
    return bool(np.bincount(arm[first]).min() > 1) and not _constant_within(column.values, cell)


def _decides_options(study: Study, column: Variable, rows: Bools, k: int, before: bool) -> bool:
    """A side effect of one arm also rules out the others. A response splits a later stage's arms outright."""
    decision = study.decisions[k]
    if not (before or k) or (levels := column.of(rows).discrete()) is None:
        return False
    arm, arms, sets = decision.stage.arm[rows].astype(int), len(decision.arms), decision.sets[rows]
    earlier = [each.record.as_predictor.of(rows) for each in study.decisions[:k][-1:]]
    received = cell_counts([*earlier, levels], arm, arms).reshape(-1, len(levels.levels or []), arms) > 0
    if received.sum(axis=2).max() == 1 or not (before or received.sum(axis=1).max() == 1):
        return False
    return any(closed_cells(each, arm, arms, sets, SURE)[1] for each in ([levels], [*earlier, levels]))


def _confounds(study: Study, column: Variable, rows: Bools, k: int, before: bool) -> bool:
    """What follows from a treatment also predicts both, but allowing for it seldom turns the advice round."""
    decision: Decision = study.decisions[k]
    outcome = study.sign * np.sum([each.record.reward for each in study.decisions[k:]], axis=0)[rows]
    main, tailoring = (
        block.columns.T.compress(rows, axis=1) for block in (decision.main, decision.tailoring)
    )
    if np.isfinite(outcome).sum() < FEWEST_PATIENTS:
        return False
    added = Screen({column.name: column}, rows).columns([(column.name,)])
    arm, open_arms = decision.stage.arm[rows], members(decision.sets[rows], decision.support.options.arms)
    open_arms = open_arms[decision.support.fitted]
    plain = OutcomeFit(main, tailoring, arm, open_arms, outcome)
    if plain(added).p > SURE or ChoiceFit(main, arm, len(open_arms), open_arms)(added).p > SURE:
        return False
    adjusted = OutcomeFit(np.r_[main, added], tailoring, arm, open_arms, outcome)
    if adjusted.regression.collinear.sum() > plain.regression.collinear.sum():
        return False  # it is another coding of the treatment
    return before or bool(
        np.mean(adjusted.advice != plain.advice) > CHANGED and adjusted.against(plain.advice).p < SURE
    )


def _leave_out(study: Study, heading: str) -> Fix:
    return Fix("Leave it out", ("unused",), [*study.spec.get("unused", []), heading])


def _ask(study: Study, column: Variable, heading: str, k: int, what: str) -> DataError:
    field = ("stages", k, "main")
    stage = study.spec["stages"][k]
    return DataError(
        f"Column {quoted(column.name)} isn't used, but it {what} at stage {k + 1}. If it was known before that "
        "decision, add it to the stage's main terms. If it came after, mark it as unused.",
        field,
        [Fix(f"Add {column.name}", field, [*stage["main"], column.name]), _leave_out(study, heading)],
    )
