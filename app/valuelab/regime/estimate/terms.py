"""Terms such as `age` and `site:dose`, turned into a regression's columns."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from valuelab.regime.errors import DataError
from valuelab.regime.estimate.patients import Patients, Variable
from valuelab.regime.read.parse_column import quoted
from valuelab_sims.arrays import Bools, Floats

Term = tuple[str, ...]  # the columns that are multiplied together


@dataclass(frozen=True)
class Block:
    """An intercept and some terms, centred and scaled so that units and origins cost no precision."""

    names: list[str]  # "" for the intercept
    keys: list[str]
    columns: Floats  # (patients, width)
    to_units: Floats  # (width, width): turns these columns' coefficients into those of the terms as given


def parse(patients: Patients, terms: Sequence[str]) -> list[Term]:
    """Split products, unless the colon is part of a column's name."""
    split = ([term] if patients.locate(term) else term.split(":") for term in terms)
    return distinct([tuple(patients.name(part.strip()) for part in parts) for parts in split])


def distinct(terms: Sequence[Term]) -> list[Term]:
    first: dict[Term, Term] = {}
    for term in terms:
        first.setdefault(tuple(sorted(term)), term)
    return list(first.values())


def columns_in(terms: Sequence[Term]) -> list[str]:
    return list(dict.fromkeys(name for term in terms for name in term))


def level_names(variable: Variable, level: int) -> tuple[str, str]:
    """An indicator's name for readers, and as R would spell it. A 0/1 code needs only the column's name."""
    levels = variable.levels or []
    if levels == ["0", "1"]:
        return variable.name, variable.name
    name = f"{variable.name}={levels[level]}"
    return name, variable.name + levels[level] if levels[level][0].isalpha() else name


def _levels(
    term: Term, terms: Sequence[Term], variables: Mapping[str, Variable]
) -> list[Sequence[int | None]]:
    """Each factor's levels that get a column, or [None] for a number.

    A category's first level is the reference. But in `site:dose` without `dose` it needs a column too,
    or the answer would depend on which site comes first in the alphabet.
    """
    present = {(), *(tuple(sorted(other)) for other in terms)}
    chosen: list[Sequence[int | None]] = []
    for i, name in enumerate(term):
        levels, margin = variables[name].levels, tuple(sorted(term[:i] + term[i + 1 :]))
        if levels is None:
            chosen.append([None])
        else:
            has_reference = len(levels) > 1 and (margin in present or levels == ["0", "1"])
            chosen.append(range(int(has_reference), len(levels)))
    return chosen


def width(terms: Sequence[Term], variables: Mapping[str, Variable]) -> int:
    return 1 + sum(math.prod(map(len, _levels(term, terms, variables))) for term in terms)


def block(terms: Sequence[Term], variables: Mapping[str, Variable], used: Bools) -> Block:
    """The `used` patients set the centres and scales. A blank becomes the centre, and must get no weight."""
    size = width(terms, variables)
    names, keys, columns, to_units = [""], [""], np.ones((size, len(used))), np.eye(size)
    for term in terms:
        for levels in product(*_levels(term, terms, variables)):
            j, parts = len(names), []
            for name, level in zip(term, levels, strict=True):
                variable = variables[name]
                with np.errstate(over="ignore", invalid="ignore"):
                    columns[j] *= variable.values if level is None else variable.values == level
                parts.append((name, name) if level is None else level_names(variable, level))
            names.append(":".join(name for name, _ in parts))
            keys.append(":".join(key for _, key in parts))
            seen = columns[j, used]
            if not np.abs(seen).max() < 1e150:
                raise DataError(f"The product {quoted(names[-1])} is too large to use. Rescale its columns.")
            varies = np.ptp(seen) > 1e-14 * np.abs(seen).max()
            centre, scale = (seen.mean(), seen.std() or 1.0) if varies else (seen[0], abs(seen[0]) or 1.0)
            columns[j] = np.nan_to_num((columns[j] - centre) / scale, posinf=0, neginf=0)
            to_units[0, j], to_units[j, j] = -centre / scale, 1 / scale
    return Block(names, keys, columns.T, to_units)
