"""A fitted rule in words, as data for plots, and against the counts of who received what."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from valuelab.regime.estimate.design import Decision
from valuelab.regime.estimate.patients import Variable, categories
from valuelab.regime.estimate.result import Cell, RulePlot
from valuelab.regime.estimate.terms import columns_in
from valuelab_sims.arrays import Bools, Floats, Ints
from valuelab_sims.regimes.fit import Fit

FEW_VALUES = 5  # a numeric column with no more values than this is tabulated like a category
BINS, MOST_CELLS, MOST_CLAUSES = 20, 64, 12


def verdicts(fit: Fit) -> Ints:
    """Each patient's best arm, or −1 if several are equally good."""
    return np.where(fit.best[:, 0].sum(axis=0) > 1, -1, fit.choice[0])


def tally(arms: Sequence[str], given: Ints) -> dict[str, int]:
    counts = np.bincount(given[given >= 0], minlength=len(arms))
    return {arm: int(count) for arm, count in zip(arms, counts, strict=True) if count}


def verdict_texts(decision: Decision, fit: Fit) -> np.ndarray:
    """What to give each patient: an arm, "a or b (tie)", or "" without a decision or its covariates."""
    sets = np.where(decision.advised, _best_sets(fit), 0)
    found, places = np.unique(sets, return_inverse=True)
    texts = [" or ".join(_members(decision, s)) + " (tie)" * (s.bit_count() > 1) for s in found.tolist()]
    return np.array(texts, dtype=object)[places]


def _best_sets(fit: Fit) -> Ints:
    """Each patient's best arms, as the bits of a number."""
    return sum(
        (best * np.int32(1 << a) for a, best in enumerate(fit.best[:, 0])), np.zeros(1, dtype=np.int32)
    )


def _members(decision: Decision, bits: int) -> list[str]:
    return [arm for a, arm in enumerate(decision.arms) if bits >> a & 1]


def _tailors(decision: Decision) -> list[Variable]:
    """The tailoring columns, for the patients used. Numbers with few values become categories."""
    tailors = []
    for name in columns_in(decision.plan.tailoring):
        variable = decision.plan.variables[name]
        values = variable.values[decision.used]
        few = variable.levels is None and all(
            len(np.unique(part)) <= FEW_VALUES for part in (values[:99], values)
        )
        tailors.append(categories(name, values) if few else Variable(name, values, variable.levels))
    return tailors


def _groups(columns: Sequence[Variable], count: int, most: int) -> tuple[list[str], Ints] | None:
    """Name each combination of the categories' levels and place the patients in them, unless there are too many."""
    names, places = [""], np.zeros(count, dtype=int)
    for column in columns:
        levels = [*(column.levels or []), "(blank)"]
        codes = places * len(levels) + np.where(column.blank, len(levels) - 1, column.values).astype(int)
        present = np.bincount(codes) > 0
        if present.sum() > most:
            return None
        pairs = (divmod(int(code), len(levels)) for code in np.flatnonzero(present))
        names = [f"{names[i]}{', ' * bool(names[i])}{column.name} = {levels[j]}" for i, j in pairs]
        places = (present.cumsum() - 1)[codes]
    return [name or "everyone" for name in names], places


def _history(decision: Decision, earlier: Sequence[Decision]) -> list[Variable]:
    """Earlier treatments, then the other discrete tailoring columns."""
    treatments = [before.record.as_predictor for before in earlier]
    columns = [Variable(t.name, t.values[decision.used], t.levels) for t in treatments]
    return list({column.name: column for column in columns + _tailors(decision) if column.levels}.values())


def cells(decision: Decision, earlier: Sequence[Decision], fit: Fit) -> list[Cell]:
    columns, used = _history(decision, earlier), decision.used
    while (groups := _groups(columns, int(used.sum()), MOST_CELLS)) is None:
        del columns[0]
    received, advised = decision.stage.arm[used], verdicts(fit)[used]
    return [
        Cell(
            name,
            dict.fromkeys(decision.arms, 0) | tally(decision.arms, received[groups[1] == i]),
            tally(decision.arms, advised[groups[1] == i]),
        )
        for i, name in enumerate(groups[0])
    ]


def rule(decision: Decision, earlier: Sequence[Decision], fit: Fit, gains: Floats | None, sign: int) -> str:
    """`gains` (arms − 1, q) are a linear model's coefficients for each arm against the first."""
    sets, tailors = _best_sets(fit)[decision.used], _tailors(decision)
    restricted = bool(np.isinf(fit.q[:, 0, decision.used]).any())
    if (sets == sets[0]).all() and int(sets[0]).bit_count() > 1:
        return f"A tie: the data give no reason to choose between {' and '.join(_members(decision, int(sets[0])))}."
    if all(tailor.levels for tailor in tailors):
        for columns in ([], tailors, _history(decision, earlier)):
            if (groups := _groups(columns, len(sets), MOST_CLAUSES)) and (
                words := _by_group(decision, sets, *groups)
            ):
                return words
    only = " Only arms that patients with a like history received are considered." * restricted
    if gains is None:
        shares = ", ".join(
            f"{arm} for {n / len(sets):.0%}"
            for arm, n in tally(decision.arms, verdicts(fit)[decision.used]).items()
        )
        basis = f" from {', '.join(tailor.name for tailor in tailors)}" * bool(tailors)
        return f"Give the arm that the trees predict to do best{basis}: {shares} of these patients.{only}"
    return (
        _by_formula(decision, tailors, gains, sign, restricted)
        + only
        + (
            f" That is {_members(decision, int(sets[0]))[0]} for every one of these patients."
            * bool((sets == sets[0]).all())
        )
    )


def _by_group(decision: Decision, sets: Ints, names: list[str], places: Ints) -> str | None:
    example = np.zeros(len(names), dtype=int)
    example[places] = sets
    if (example[places] != sets).any():
        return None
    clauses = defaultdict(list)
    for name, bits in zip(names, example.tolist(), strict=True):
        clauses[" or ".join(_members(decision, bits)) + " (a tie)" * (bits.bit_count() > 1)].append(name)
    if len(names) == 1:
        return f"Give {next(iter(clauses))} to everyone."
    return " ".join(f"Give {arms} where {'; or where '.join(where)}." for arms, where in clauses.items())


def _by_formula(
    decision: Decision, tailors: list[Variable], gains: Floats, sign: int, restricted: bool
) -> str:
    arms, names = decision.arms, decision.tailoring.names
    if len(arms) > 2 or restricted:
        scores = "; ".join(f"{arm}: {_formula(names, row)}" for arm, row in zip(arms[1:], gains, strict=True))
        return f"Give the arm with the {'highest' if sign > 0 else 'lowest'} score. {arms[0]}: 0; {scores}."
    if len(names) == 2 and gains[0, 1] and not tailors[0].levels:
        threshold = -gains[0, 0] / gains[0, 1]
        spread = 1 / decision.tailoring.to_units[1, 1]
        digits = int(np.clip(4 + np.log10(max(abs(threshold) / spread, 1)), 4, 15))
        side = "above" if sign * gains[0, 1] > 0 else "below"
        return (
            f"Give {arms[1]} if {names[1]} is {side} {_number(threshold, digits)}, and otherwise {arms[0]}."
        )
    side = "above" if sign > 0 else "below"
    return f"Give {arms[1]} if {_formula(names, gains[0])} is {side} 0, and otherwise {arms[0]}."


def _number(value: float, digits: int = 5) -> str:
    return f"{value + 0.0:.{digits}g}".replace("-", "−")


def _formula(names: Sequence[str], row: Floats) -> str:
    parts = (
        f" {'−' if b < 0 else '+'} {_number(abs(b))} × {name}"
        for name, b in zip(names[1:], row[1:], strict=True)
        if b
    )
    return _number(row[0]) + "".join(parts)


def plots(decision: Decision, fit: Fit, sign: int) -> list[RulePlot]:
    q = fit.q[:, 0].compress(decision.used, axis=1)
    offered: Bools = np.isfinite(q)
    q = np.where(offered, q, 0.0)
    gain = (
        sign
        * (q - q.sum(axis=0) / offered.sum(axis=0))
        * offered
        * ~fit.best[:, 0, decision.used].all(axis=0)
    )
    advised, drawn = verdicts(fit)[decision.used], []
    for column in _tailors(decision) or [Variable("", np.zeros(q.shape[1]), ["everyone"])]:
        x = None
        if column.levels is None:
            edges = np.unique(np.quantile(column.values, np.arange(1, BINS) / BINS))
            places = np.searchsorted(edges, column.values)
            places = ((np.bincount(places) > 0).cumsum() - 1)[places]
            x = (np.bincount(places, column.values) / np.bincount(places)).tolist()
        else:
            places = column.values.astype(int)
        labels = column.levels or [_number(middle) for middle in x or []]
        gains, counts = {}, {}
        for a, arm in enumerate(decision.arms):
            totals, sizes = np.bincount(places, gain[a]).tolist(), np.bincount(places, offered[a]).tolist()
            gains[arm] = [total / size if size else None for total, size in zip(totals, sizes, strict=True)]
            counts[arm] = np.bincount(places[advised == a], minlength=len(labels)).tolist()
        drawn.append(RulePlot(column.name, labels, x, np.bincount(places).tolist(), gains, counts))
    return drawn
