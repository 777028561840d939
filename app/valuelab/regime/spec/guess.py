"""A first specification for a table, from its columns' names, order and contents, for a person to finish."""

from __future__ import annotations

from typing import Any

import numpy as np

from valuelab.regime.errors import DataError
from valuelab.regime.estimate.patients import Patients
from valuelab.regime.read.parse_column import FEW, is_identifier, known
from valuelab.regime.read.table import Table, columns_of
from valuelab.regime.spec import guess_names as said
from valuelab.regime.spec.guess_keys import has_few, identifies, levels, long_keys, varies
from valuelab.regime.spec.guess_names import named, words
from valuelab.regime.spec.guess_terms import add_terms
from valuelab.regime.spec.guess_timing import Columns, guess_timings
from valuelab.regime.spec.schema import Spec

LEAST_CLUSTERS = 4


def guess_spec(columns: Any) -> Spec:
    """A specification for a mapping of columns, with what can't be guessed left empty.

    The goal always is. A column of unknown timing is a term, and is None under "measured": give its stage
    there, or take it out. `analyse` refuses the specification until nothing is empty.
    """
    table = columns_of(columns)
    keys = guess_keys(table)
    try:
        patients = Patients(table, keys if "stage" in keys else {})
    except DataError:  # the analysis says what is wrong with the keys
        return keys | {"outcome": "", "goal": "", "stages": []}
    draft = Columns(patients, spec := guess_parts(patients, keys))
    timings = {heading: timing.when for heading, timing in guess_timings(draft).items()}
    unknown = {heading: draft.earliest(heading) for heading, when in timings.items() if when is None}
    add_terms(draft, timings | unknown, range(len(spec["stages"])), history=True)
    used = {term for stage in spec["stages"] for term in stage["main"]}
    if empty := {n: None for each in unknown.items() for n in draft.first_stages(*each) if n in used}:
        spec["measured"] = empty
    return spec if patients.ordered else spec | {"stage_order": []}


def guess_keys(table: Table) -> Spec:
    """The identifier, if there is one, and a long table's stage."""
    if keys := long_keys(table):
        return {"id": keys[0], "stage": keys[1]}
    ids = sorted(
        (name for name in table if identifies(table, name)), key=lambda name: not is_identifier(name)
    )
    return {"id": ids[0]} if ids else {}


def guess_parts(patients: Patients, keys: Spec) -> Spec:
    """The outcome, the cluster, and each stage's treatment, reward and eligibility. There are no terms yet."""
    table = patients.table
    # A column in doubt is still offered for a leading part, so that its fault is reported, not passed over.
    names = [
        name
        for name in table
        if name not in keys.values() and not is_identifier(name)
        if varies(table[name]) or table.doubt(name) or words(name) & (said.OUTCOME | said.REWARD)
    ]
    outcome, stages = (_long if patients.stage_labels else _wide)(patients, names)
    stages = [{"treatment": "", "main": [], "tailoring": []} | stage for stage in stages]
    spec = keys | {"outcome": outcome, "goal": "", "stages": stages}
    return spec | _cluster(Columns(patients, spec))


def _treatments(table: Table, names: list[str]) -> list[str]:
    unlikely = said.CHANCE | said.ELIGIBILITY | said.RESPONSE | said.OUTCOME | {"prior", "previous"}
    few = [n for n in names if varies(table[n]) and has_few(table[n], FEW) and not words(n) & unlikely]
    if found := named(few, said.TREATMENT, said.PERHAPS_TREATMENT):
        numbered = {stage: name for name in reversed(found) if (stage := said.stage_in(name)) is not None}
        return [numbered[stage] for stage in sorted(numbered)] if len(numbered) > 1 else found
    return [name for name in few if name != names[-1] and not words(name) & said.BASELINE][-1:]


def _outcome(table: Table, names: list[str], likelier: list[str]) -> str:
    """A column that is called the outcome, or else the last that could be, of the `likelier` if any."""
    usable = [
        name
        for name in names
        if table[name].dtype.kind == "f"
        or table.doubt(name)
        or has_few(table[name], 2)
        or "outcome" in words(name)
        if not words(name) & (said.CHANCE | said.ELIGIBILITY | said.BASELINE)
    ]
    rest = [name for name in usable if name in likelier] or usable
    found = named(usable, said.OUTCOME, said.REWARD - {"r"}) or named(rest, said.PERHAPS_OUTCOME) or rest
    return found[-1] if found else ""


def _wide(patients: Patients, names: list[str]) -> tuple[str, list[Spec]]:
    table = patients.table
    treatments = _treatments(table, names)
    rest = [name for name in names if name not in treatments]
    outcome = _outcome(table, rest, names[max(map(names.index, treatments), default=0) :])
    numbers = said.stage_numbers(rest, treatments)
    rewards = {numbers.get(name): name for name in named(rest, said.REWARD) if table[name].dtype.kind == "f"}
    is_final = bool(words(outcome) & said.OUTCOME)
    flags = len(rewards) == 1 and all(has_few(table[name], 2) for name in rewards.values())
    if len(treatments) < 2 or flags or not set(range(len(treatments) - is_final)) <= rewards.keys():
        rewards = {}  # a lone r of 0 and 1 is as likely to mark the responders
    if rewards and not is_final:
        outcome = rewards.pop(len(treatments) - 1)
    elif rewards and _is_sum(table, outcome, list(rewards.values())):
        rewards = {}
    eligibility = {numbers.get(name): name for name in named(rest, said.ELIGIBILITY)}
    if None in eligibility:
        eligibility.setdefault(len(treatments) - 1, eligibility[None])
    parts: dict[str, dict[Any, str]] = {
        "treatment": dict(enumerate(treatments)),
        "reward": rewards,
        "eligible": eligibility,
    }
    return outcome, [{field: at[k] for field, at in parts.items() if k in at} for k in range(len(treatments))]


def _is_sum(table: Table, total: str, parts: list[str]) -> bool:
    added = np.nansum([table[name] for name in parts], axis=0)
    return table[total].dtype.kind == "f" and bool(np.mean(np.isclose(table[total], added, atol=0.02)) > 0.9)


def _long(patients: Patients, names: list[str]) -> tuple[str, list[Spec]]:
    table, labels = patients.table, patients.stage_labels
    treatment = next(iter(_treatments(table, names)), "")
    rest = [name for name in names if name != treatment]
    outcome = _outcome(table, rest, [name for name in rest if patients.varies(name)])
    if not treatment or not outcome:
        return "", []

    def visits(heading: str) -> list[int]:
        return np.flatnonzero(patients.filled(heading).any(axis=1)).tolist()

    def varies_at(heading: str, at: int) -> bool:
        return varies(table[heading][patients.rows[at][patients.rows[at] >= 0]])

    # Only a column that calls itself a reward or a cost is added up: an outcome may be repeated on every row.
    added = bool(words(outcome) & (said.REWARD | said.COST)) and not words(outcome) & said.OUTCOME
    measured, stages = visits(outcome), []
    for at in visits(treatment):
        stages.append({"treatment": f"{treatment}_{labels[at]}"})
        if added and at in measured[:-1] and varies_at(outcome, at):
            stages[-1]["reward"] = f"{outcome}_{labels[at]}"
        for name in named(rest, said.ELIGIBILITY)[:1]:
            if varies_at(name, at):
                stages[-1]["eligible"] = f"{name}_{labels[at]}"
    return f"{outcome}_{labels[measured[-1]]}" if measured else "", stages


def _cluster(columns: Columns) -> Spec:
    """A site or the like, if all of each one's patients were given the same first treatment."""
    if not columns.treatments or not (treatment := columns.treatments[0]):
        return {}
    arms = columns.cells(treatment)
    for name in columns.covariates():
        if (words(name) & said.CLUSTER or is_identifier(name)) and not columns.by_visit(name):
            cells = columns.cells(name)
            rows = known(cells) & known(arms)
            _, first, site = np.unique(cells[rows], return_index=True, return_inverse=True)
            if (
                LEAST_CLUSTERS <= len(levels(cells)) <= rows.sum() / 2
                and (arms[rows] == arms[rows][first][site]).all()
            ):
                return {"cluster": name}
    return {}
