"""Terms such as `age`, `site:dose`, `age^2` and `spline(age)`, turned into a regression's columns."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from valuelab.regime.errors import DataError
from valuelab.regime.estimate.patients import Patients, Variable
from valuelab.regime.read.parse_column import quoted
from valuelab_sims.arrays import Bools, Floats

Term = tuple[str, ...]  # the factors that are multiplied together: columns' names, or Splines
Variables = Mapping[str, Variable]

KNOTS = (0.05, 0.275, 0.5, 0.725, 0.95)  # a spline's, as quantiles of its column


class Spline(str):
    """The factor "spline(x)": the curved columns of a natural cubic spline. Its straight one is x itself."""

    @classmethod
    def of(cls, column: str) -> Spline:
        return cls(f"spline({column})")


@dataclass(frozen=True)
class Block:
    """An intercept and some terms, centred and scaled so that units and origins cost no precision."""

    terms: Sequence[Term]
    names: list[str]  # "" for the intercept
    keys: list[str]
    columns: Floats  # (patients, width)
    centres: Floats  # (width,)
    scales: Floats
    knots: dict[str, Floats]

    @property
    def to_units(self) -> Floats:
        """(width, width): turns these columns' coefficients into those of the terms as given."""
        matrix = np.diag(1 / self.scales)
        matrix[0, 1:] = -self.centres[1:] / self.scales[1:]
        return matrix

    def columns_for(self, variables: Variables, count: int) -> Floats:
        """The same columns for other patients, whose categories have the same levels."""
        raw = [np.ones(count), *(column for *_, column in _expand(self.terms, variables, self.knots))]
        return np.nan_to_num((np.stack(raw, axis=1) - self.centres) / self.scales, posinf=0, neginf=0)


def parse(patients: Patients, terms: Sequence[str]) -> list[Term]:
    """Split products, powers and splines, unless their signs are part of a column's name."""
    parsed: list[Term] = []
    for term in terms:
        whole = (power := _POWER.fullmatch(term) or _SPLINE.fullmatch(term)) and patients.locate(power[1])
        parts = [term] if whole or patients.locate(term) else term.split(":")
        factors = product(*(_factor(patients, part.strip()) for part in parts))
        parsed += [tuple(name for factor in each for name in factor) for each in factors]
    return distinct(parsed)


_POWER, _SPLINE = re.compile(r"(.+?)\s*\^\s*([23])"), re.compile(r"spline\(\s*(.+?)\s*\)")


def _factor(patients: Patients, text: str) -> list[Term]:
    if patients.locate(text) is None:
        if power := _POWER.fullmatch(text):
            return [(patients.name(power[1]),) * int(power[2])]
        if spline := _SPLINE.fullmatch(text):
            return [(name := patients.name(spline[1]),), (Spline.of(name),)]
    return [(patients.name(text),)]


def written(term: Sequence[str]) -> str:
    """A term as a specification would give it."""
    return ":".join(name + f"^{power}" * (power > 1) for name, power in Counter(term).items())


def distinct(terms: Sequence[Term]) -> list[Term]:
    first: dict[Term, Term] = {}
    for term in terms:
        first.setdefault(tuple(sorted(term)), term)
    return list(first.values())


def column_of(factor: str) -> str:
    return factor[len("spline(") : -1] if isinstance(factor, Spline) else factor


def columns_in(terms: Sequence[Term]) -> list[str]:
    return list(dict.fromkeys(column_of(factor) for term in terms for factor in term))


def level_names(variable: Variable, level: int) -> tuple[str, str]:
    """An indicator's name for readers, and as R would spell it. A 0/1 code needs only the column's name."""
    levels = variable.levels or []
    if levels == ["0", "1"]:
        return variable.name, variable.name
    name = f"{variable.name}={levels[level]}"
    return name, variable.name + levels[level] if levels[level][0].isalpha() else name


def _levels(term: Term, terms: Sequence[Term], variables: Variables) -> list[Sequence[int | None]]:
    """Each factor's levels that get a column: a category's, a spline's curves, or [None] for a number.

    A category's first level is the reference. But in `site:dose` without `dose` it needs a column too,
    or the answer would depend on which site comes first in the alphabet.
    """
    chosen: list[Sequence[int | None]] = []
    for i, name in enumerate(term):
        levels, margin = variables[column_of(name)].levels, sorted(term[:i] + term[i + 1 :])
        if isinstance(name, Spline):
            if levels is not None:
                raise DataError(f"{quoted(column_of(name))} is a category, and a spline needs numbers.")
            chosen.append(range(len(KNOTS) - 2))
        elif levels is None:
            chosen.append([None])
        else:
            has_margin = not margin or any(margin == sorted(other) for other in terms)
            has_reference = len(levels) > 1 and (has_margin or levels == ["0", "1"])
            chosen.append(range(int(has_reference), len(levels)))
    return chosen


def width(terms: Sequence[Term], variables: Variables) -> int:
    return 1 + sum(math.prod(map(len, _levels(term, terms, variables))) for term in terms)


def _curve(x: Floats, knots: Floats, j: int) -> Floats:
    """The natural cubic spline's column for knot j: 0 below that knot, and straight beyond the last."""
    if j >= len(knots) - 2:  # the column has too few values for so many knots
        return 0 * x

    def cubic(knot: float) -> Floats:
        near, far = (np.maximum(x - at, 0) / (knots[-1] - knots[0]) for at in (knot, knots[-1]))
        return (near * near * near - far * far * far) / (knots[-1] - knot)

    return (cubic(knots[j]) - cubic(knots[-2])) * (knots[-1] - knots[0]) ** 2


def _expand(
    terms: Sequence[Term], variables: Variables, knots: Mapping[str, Floats]
) -> Iterator[tuple[str, str, Floats]]:
    """Each column's name, key and values."""
    for term in terms:
        for levels in product(*_levels(term, terms, variables)):
            column, parts = np.ones(1), []
            for name, level in zip(term, levels, strict=True):
                variable = variables[column_of(name)]
                with np.errstate(over="ignore", invalid="ignore"):
                    if level is None:
                        column, part = column * variable.values, (name, name)
                    elif isinstance(name, Spline):
                        column = column * _curve(variable.values, knots[name], level)
                        part = (f"{name}{level + 1}",) * 2
                    else:
                        column, part = column * (variable.values == level), level_names(variable, level)
                parts.append(part)
            yield written([name for name, _ in parts]), ":".join(key for _, key in parts), column


def block(terms: Sequence[Term], variables: Variables, used: Bools) -> Block:
    """The `used` patients set the centres and scales. A blank becomes the centre, and must get no weight."""
    size = width(terms, variables)
    knots: dict[str, Floats] = {
        name: np.unique(np.quantile(variables[column_of(name)].values[used], KNOTS))
        for term in terms
        for name in term
        if isinstance(name, Spline)
    }
    names, keys, columns, centres, scales = (
        [""],
        [""],
        np.ones((size, len(used))),
        np.zeros(size),
        np.ones(size),
    )
    for j, (name, key, column) in enumerate(_expand(terms, variables, knots), 1):
        seen = column[used]
        if not (largest := np.abs(seen).max()) < 1e150:
            raise DataError(f"The product {quoted(name)} is too large to use. Rescale its columns.")
        varies = np.ptp(seen) > 1e-14 * largest
        centres[j], scales[j] = (seen.mean(), seen.std() or 1.0) if varies else (seen[0], largest or 1.0)
        column = (column - centres[j]) / scales[j]
        columns[j] = np.where(np.isfinite(column), column, 0.0)
        names.append(name)
        keys.append(key)
    return Block(terms, names, keys, columns.T, centres, scales, knots)
