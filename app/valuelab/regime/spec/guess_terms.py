"""A specification's main and tailoring terms, kept in step with when each column became known."""

from __future__ import annotations

from collections.abc import Container, Mapping
from contextlib import suppress

import numpy as np

from valuelab.regime.errors import DataError
from valuelab.regime.estimate import terms
from valuelab.regime.read.parse_column import is_identifier, known
from valuelab.regime.spec.guess_keys import has_few, levels, varies
from valuelab.regime.spec.guess_names import CATEGORY, words
from valuelab.regime.spec.guess_timing import Columns, When
from valuelab.regime.spec.schema import MOST_LEVELS, Spec

MOST_TAILORING = 4
MOST_TAILORING_LEVELS = 4
PATIENTS_PER_TERM = 5  # bounds tailoring terms and products. A possible confounder is a main term regardless
LOOK_BACK = 3  # a long table's earlier stages whose values are terms


def term_lists(stage: Spec) -> list[list[str]]:
    return [stage["main"], stage["tailoring"], stage.get("propensity", {}).get("terms", [])]


def names_in(columns: Columns, term: str) -> list[str]:
    with suppress(DataError):  # the run reports a column that the table lacks
        return terms.columns_in(terms.parse(columns.patients, [term]))
    return []


def remove_terms(columns: Columns, timings: Mapping[str, When]) -> None:
    """Take out the terms that use these columns, or one with a part, before they are known."""
    firsts = {n: k for each in timings.items() for n, k in columns.first_stages(*each).items()}
    firsts |= columns.known_from

    def early(name: str, k: int) -> bool:
        barred = columns.parts.get(name) in ("Outcome", "Identifier") or columns.heading(name) in timings
        return firsts[name] > k if name in firsts else barred

    for k, stage in enumerate(columns.spec["stages"]):
        for listed in term_lists(stage):
            listed[:] = [term for term in listed if not any(early(n, k) for n in names_in(columns, term))]


def add_terms(columns: Columns, timings: Mapping[str, When], stages: Container[int], history: bool) -> None:
    """Make each column a main term at those of the stages that know it, and a tailoring term where it is new.

    `history` adds the earlier treatments and rewards too.

    A stage's target is the next stage's fit, so its tailoring is visible to it only if later stages
    have the same products among their main terms. They are carried forward for that reason.
    """
    spec, long = columns.spec, bool(columns.patients.stage_labels)
    firsts = dict(columns.known_from) if history else {}
    for heading, when in timings.items():
        firsts |= (names := columns.first_stages(heading, when))
        if names and _is_code(columns, heading):
            spec["categorical"] = list(dict.fromkeys([*spec.get("categorical", []), heading]))
    carried: list[tuple[int, str, str]] = []
    for k, stage in enumerate(spec["stages"]):
        rows, treatment = columns.deciding(k), columns.treatments[k]
        if k not in stages or treatment is None:
            continue
        offered = {
            name: first
            for name, first in firsts.items()
            if first <= k and (not long or name in columns.table or k - first <= LOOK_BACK)
            if name not in stage["main"] and varies(columns.cells(name)[rows])
        }
        stage["main"] += offered
        room = int(rows.sum()) // PATIENTS_PER_TERM - len(stage["main"])
        arms = len(levels(columns.cells(treatment)))
        for name in (
            name for name, first in offered.items() if first == k and name not in stage["tailoring"]
        ):
            spare = len(stage["tailoring"]) < min(MOST_TAILORING, room // max(arms - 1, 1))
            is_reward = name in columns.known_from and name not in columns.treatments
            if spare and not is_reward and _could_tailor(columns, name, k):
                stage["tailoring"].append(name)
                carried.append((k, name, treatment))
        products = [
            f"{name}:{arm}"
            for first, name, arm in reversed(carried)
            if 0 < k - first <= 2 and {name, arm} <= set(stage["main"]) and ":" not in name + arm
        ]
        left = max(room - (arms - 1) * len(stage["tailoring"]), 0)
        stage["main"] += [term for term in products if term not in stage["main"]][:left]


def _is_code(columns: Columns, heading: str) -> bool:
    column = columns.table[heading]
    if column.dtype.kind != "f" or not (words(heading) <= CATEGORY or is_identifier(heading)):
        return False
    return has_few(column, MOST_LEVELS) and len(levels(column)) > 2 and not (levels(column) % 1).any()


def _could_tailor(columns: Columns, name: str, k: int) -> bool:
    """A category must have few levels, and two arms must each be given at more than one."""
    cells, arms = columns.cells(name), columns.cells(columns.treatments[k] or "")
    if not has_few(cells, MOST_TAILORING_LEVELS):
        return cells.dtype.kind == "f" and not _is_code(columns, columns.heading(name))
    rows = known(cells) & known(arms)
    shared = sum(varies(cells[rows & (arms == arm)]) for arm in np.unique(arms[rows])[:MOST_LEVELS])
    return shared > 1
