"""The columns that identify a table's patients, and a long table's stages."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from valuelab.regime.read.parse_column import is_identifier, known
from valuelab.regime.read.table import Table
from valuelab.regime.spec.guess_names import CLUSTER, STAGE, TREATMENT, named, words

MOST_STAGES = 20
ENOUGH = 20  # in fewer rows than this, a measurement's values may all differ by chance


def levels(column: NDArray[Any]) -> NDArray[Any]:
    return np.unique(column[known(column)])


def has_few(column: NDArray[Any], most: int) -> bool:
    """Whether a column has no more than so many different values. A glance rules out most."""
    return len(levels(column[:1000])) <= most and len(levels(column)) <= most


def varies(column: NDArray[Any]) -> bool:
    values = column[known(column)]
    return bool((values != values[:1]).any())


def _could_identify(column: NDArray[Any]) -> bool:
    return column.dtype.kind != "f" or not (column[known(column)] % 1).any()


def identifies(table: Table, name: str) -> bool:
    """Whether a column names the rows: by its heading, even with repeats, or as serial numbers or codes do."""
    column = table[name]
    if is_identifier(name) and not words(name) & CLUSTER:
        return 4 * len(levels(column)) > int(known(column).sum())
    if len(column) < ENOUGH or table.doubt(name) or not _could_identify(column[:1000]):
        return False
    found = levels(column)
    if len(found) < 0.8 * len(column):
        return False
    if column.dtype.kind == "f":
        return _could_identify(found) and bool(np.ptp(found) < 1.25 * len(found))
    return next(iter(table)) == name


def long_keys(table: Table, stage: str | None = None) -> tuple[str, str] | None:
    """The patient's and the stage's columns, if patients recur and the stage tells their rows apart."""
    names = list(table)
    stages = [stage] if stage else named(names, STAGE)
    stages = [name for name in stages if stage or has_few(table[name], MOST_STAGES)]
    for patient in sorted(names, key=lambda name: not is_identifier(name)):
        if not (is_identifier(patient) or (stages and _could_identify(table[patient][:1000]))):
            continue
        ids, who = np.unique(table[patient], return_inverse=True)
        if not (repeats := len(who) - len(ids)) or not known(table[patient]).all():
            continue
        beside = names[names.index(patient) + 1 :][:1] if is_identifier(patient) and not stage else []
        beside = [name for name in beside if not words(name) & TREATMENT and 3 * repeats >= len(who)]
        for each in stages + [name for name in beside if has_few(table[name], MOST_STAGES)]:
            found, when = np.unique(table[each], return_inverse=True)
            told_apart = len(np.unique(who * len(found) + when)) - len(ids)
            # Without a name to go by, nothing short of a perfect fit will do.
            if told_apart >= (0.9 * repeats if is_identifier(patient) else max(repeats, len(who) / 4)):
                return patient, each
    return None
