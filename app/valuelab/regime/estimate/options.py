"""The arms that are open to each history, found from who received what.

An arm is closed to a group of patients if none of them received it, and chance can't explain that. So a trial's
second options may depend on the first treatment or on response, and a protocol may turn on a threshold.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations, pairwise

import numpy as np

from valuelab.regime.estimate.patients import Variable
from valuelab.regime.estimate.terms import Variables
from valuelab_sims.arrays import Bools, Floats, Ints

MOST_COLUMNS, MOST_PAIRED, MOST_ROUNDS = 20, 6, 6
# A threshold closes an arm if its last EDGE patients are at least SHARP times as dense as its others, and at that
# rate MISSED more would have received it beyond.
EDGE, SHARP, MISSED = 15, 0.6, 12


@dataclass(frozen=True)
class Condition:
    column: str
    sign: str  # "=", ">" or "<"
    value: str | float  # a level, or a number

    def holds(self, variables: Variables) -> Bools:
        variable = variables[self.column]
        if self.sign != "=":
            cut = float(self.value)
            return variable.values > cut if self.sign == ">" else variable.values < cut
        if variable.levels is None:
            return variable.values == float(self.value)
        return variable.values == (variable.levels.index(self.value) if self.value in variable.levels else -1)


@dataclass(frozen=True)
class Closure:
    conditions: tuple[Condition, ...]
    arms: int  # closed where all the conditions hold. A set of arms is the bits of a number


@dataclass
class Options:
    arms: int
    closures: list[Closure] = field(default_factory=list)
    received: dict[int, int] = field(
        default_factory=dict
    )  # a set that the closures leave → its arms received

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(each.column for closure in self.closures for each in closure.conditions))

    def sets(self, variables: Variables, count: int) -> Ints:
        """Each patient's open arms, as the bits of a number."""
        left = np.full(count, (1 << self.arms) - 1)
        for closure in self.closures:
            left[np.all([each.holds(variables) for each in closure.conditions], axis=0)] &= ~closure.arms
        sets = left.copy()
        for bits, received in self.received.items():
            sets[left == bits] = received
        return sets

    def splits(self, variables: Variables) -> list[Variable]:
        """The columns that decide the sets, as categories. A number's levels are its ranges."""
        found = []
        for name in self.columns:
            variable = variables[name]
            conditions = [c for closure in self.closures for c in closure.conditions if c.column == name]
            if cuts := sorted({float(each.value) for each in conditions if each.sign != "="}):
                ends = [f"{cut:.6g}" for cut in cuts]
                middles = (f"> {low} and < {high}" for low, high in pairwise(ends))
                places = np.where(variable.blank, np.nan, np.searchsorted(cuts, variable.values))
                found.append(Variable(name, places, [f"< {ends[0]}", *middles, f"> {ends[-1]}"]))
            else:
                found.append(variable.discrete(np.inf) or variable)
        return found


def members(sets: Ints, arms: int) -> Bools:
    """(arms, patients) from each patient's bits."""
    return np.stack([(sets >> a & 1).astype(bool) for a in range(arms)])


def find_options(arm: Ints, arms: int, variables: Variables, treatments: Sequence[str]) -> Options:
    """From the patients who received an arm. `treatments` names the earlier ones among the variables."""
    latest = list(reversed(treatments))
    names = [*latest[:3], *(name for name in reversed(list(variables)) if name not in latest[:3])][
        :MOST_COLUMNS
    ]
    discrete = {name: found for name in names if (found := variables[name].discrete())}
    singles = [[variable] for variable in discrete.values()]
    pairs = [
        [a, b]
        for a, b in combinations(discrete.values(), 2)
        if len(discrete) <= MOST_PAIRED or a.name in latest[:1]
    ]
    options = Options(arms)
    for groupings, level in ((singles[: len(latest[:1])], 0.05), (singles, 0.01), (pairs, 0.01)):
        for _ in range(MOST_ROUNDS * bool(groupings)):
            sets = options.sets(variables, len(arm))
            tried = [closed_cells(each, arm, arms, sets, level / len(groupings)) for each in groupings]
            if not (closures := max(tried, key=lambda pair: pair[0])[1]):
                break
            options.closures += closures
    strata = [(), *((Condition(t, "=", level),) for t in latest[:1] for level in variables[t].levels or [])]
    for within in strata:
        for name in [name for name in names if name not in discrete]:
            sets = options.sets(variables, len(arm)) * (within[0].holds(variables) if within else 1)
            for condition, a in _thresholds(variables[name], arm, arms, sets):
                options.closures.append(Closure((*within, condition), 1 << a))
    if options.closures:
        sets = options.sets(variables, len(arm))
        options.received = {
            int(bits): int(np.bitwise_or.reduce(1 << arm[sets == bits])) for bits in np.unique(sets)
        }
    return options


def cell_counts(columns: Sequence[Variable], group: Ints, groups: int) -> Floats:
    """(cells, groups): the patients at each combination of the categories' levels. Blanks are left out."""
    cell, cells = np.zeros(len(group)), 1
    for column in columns:
        cell, cells = cell * len(column.levels or []) + column.values, cells * len(column.levels or [])
    known = ~np.isnan(cell)
    counts = np.bincount(cell[known].astype(int) * groups + group[known], minlength=cells * groups)
    return counts.reshape(cells, groups).astype(float)


def closed_cells(
    columns: Sequence[Variable], arm: Ints, arms: int, sets: Ints, level: float
) -> tuple[float, list[Closure]]:
    """The cells that lack arms which others with the same open `sets` received, and how surprising that is."""
    counts = cell_counts(columns, arm, arms)
    absent = (counts == 0) & counts.any(axis=1, keepdims=True)
    if not absent.any():
        return 0.0, []
    found, place = np.unique(sets, return_inverse=True)
    shares = np.bincount(place * arms + arm, minlength=len(found) * arms).reshape(-1, arms)
    missed = absent @ (shares / shares.sum(axis=1, keepdims=True)).T  # (cells, sets)
    surprise = -(cell_counts(columns, place, len(found)) * np.log(np.maximum(1 - missed, 1e-9))).sum(axis=1)
    closures, shape = [], [len(column.levels or []) for column in columns]
    for cell in (cells := np.flatnonzero(surprise > -np.log(level / counts.any(axis=1).sum()))):
        levels = zip(columns, np.unravel_index(cell, shape), strict=True)
        conditions = tuple(Condition(column.name, "=", (column.levels or [])[i]) for column, i in levels)
        closures.append(Closure(conditions, int(absent[cell] @ (1 << np.arange(arms)))))
    return float(surprise[cells].sum()), closures


def _thresholds(column: Variable, arm: Ints, arms: int, sets: Ints) -> Iterator[tuple[Condition, int]]:
    """Where an arm stops short along a numeric column. One that only tails off is left to the propensities."""
    for a in range(arms):
        rows = (sets >> a & 1).astype(bool) & ~column.blank
        values, given = column.values[rows], arm[rows] == a
        for sign, x in ((">", values), ("<", -values)) if given.sum() >= EDGE else ():
            beyond = x > (last := x[given].max())
            if (count := int(beyond.sum())) < EDGE:
                continue
            near = ~beyond & (x >= np.sort(x[given])[-EDGE])
            share = given[near].mean()
            if share >= SHARP * given[~beyond].mean() and share * count >= MISSED:
                cut = float(last + x[beyond].min()) / 2
                yield Condition(column.name, sign, cut if sign == ">" else -cut), a
