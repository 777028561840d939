"""A fitted stage as data: its verdicts, open arms and plots, and the counts of who received what."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from valuelab.regime.estimate.design import Decision
from valuelab.regime.estimate.patients import Variable
from valuelab.regime.estimate.result import Cell, OpenArms, RulePlot
from valuelab.regime.estimate.terms import columns_in
from valuelab.regime.numerals import significant
from valuelab_sims.arrays import Bools, Ints
from valuelab_sims.regimes.fit import Fit

BINS, MOST_CELLS = 20, 64


def verdicts(fit: Fit) -> Ints:
    """Each patient's best arm, or −1 if several are equally good."""
    return np.where(fit.best[:, 0].sum(axis=0) > 1, -1, fit.choice[0])


def tally(arms: Sequence[str], given: Ints) -> dict[str, int]:
    counts = np.bincount(given[given >= 0], minlength=len(arms))
    return {arm: int(count) for arm, count in zip(arms, counts, strict=True) if count}


def verdict_texts(arms: Sequence[str], fit: Fit, advised: Bools) -> np.ndarray:
    """What to give each patient: an arm, "a or b (tie)", or "" without a decision or its covariates."""
    sets = np.where(advised, best_sets(fit), 0)
    found, places = np.unique(sets, return_inverse=True)
    texts = [" or ".join(arms_in(arms, s)) + " (tie)" * (s.bit_count() > 1) for s in found.tolist()]
    return np.array(texts, dtype=object)[places]


def best_sets(fit: Fit) -> Ints:
    """Each patient's best arms, as the bits of a number."""
    return sum(
        (best * np.int32(1 << a) for a, best in enumerate(fit.best[:, 0])), np.zeros(1, dtype=np.int32)
    )


def arms_in(arms: Sequence[str], bits: int) -> list[str]:
    return [arm for a, arm in enumerate(arms) if bits >> a & 1]


def tailoring_columns(decision: Decision) -> list[Variable]:
    """The tailoring columns, for the patients used. Numbers with few values become categories."""
    used = [decision.plan.variables[name].of(decision.used) for name in columns_in(decision.plan.tailoring)]
    return [variable.discrete() or variable for variable in used]


def option_columns(decision: Decision, rows: Bools | None = None) -> list[Variable]:
    """The columns that decide the open arms, for the patients used."""
    rows = decision.used if rows is None else rows
    return [variable.of(rows) for variable in decision.support.options.splits(decision.history)]


def open_sets(decision: Decision, among: Bools) -> dict[int, str]:
    """For each set of open arms that these patients meet, the histories that lead to it."""
    rows = among & decision.used
    if not decision.support.options.closures:
        return dict.fromkeys(decision.sets[rows][:1].tolist(), "everyone")
    sets = decision.sets[rows]
    names, places = grouped(fewest(option_columns(decision, rows), sets), len(sets), len(sets)) or ([], sets)
    return {
        bits: _either([names[i] for i in np.unique(places[sets == bits])])
        for bits in np.unique(sets).tolist()
    }


def _either(histories: list[str]) -> str:
    return "; or ".join(histories[:4]) + (f"; or {len(histories) - 4} more" if len(histories) > 4 else "")


def options(decision: Decision) -> list[OpenArms]:
    received = decision.record.treatment.levels or []
    return [
        OpenArms(history, arms_in(received, bits), int((decision.sets[decision.used] == bits).sum()))
        for bits, history in open_sets(decision, decision.used).items()
    ]


def needs(decision: Decision, fit: Fit) -> dict[str, list[str] | None]:
    """The columns that the rule needs of a new patient, each with its levels if it is a category."""
    support, offered, open_arms = decision.support, fit.regression.offered, decision.stage.open
    names = columns_in(decision.plan.tailoring) + support.options.columns
    names += columns_in(decision.plan.propensity) if support.overlap else []
    if (
        offered is not None
        and (offered[:, 0] != (True if open_arms is None else open_arms))[:, decision.used].any()
    ):
        names += decision.plan.variables
    return {name: (decision.plan.variables.get(name) or decision.history[name]).levels for name in names}


def grouped(columns: Sequence[Variable], count: int, most: int) -> tuple[list[str], Ints] | None:
    """Name each combination of the categories' levels and place the patients in them, unless there are too many."""
    names, places = [""], np.zeros(count, dtype=int)
    for column in columns:
        levels = [*(column.levels or []), "(blank)"]
        codes = places * len(levels) + np.where(column.blank, len(levels) - 1, column.values).astype(int)
        present = np.bincount(codes) > 0
        if present.sum() > most:
            return None
        pairs = (divmod(int(code), len(levels)) for code in np.flatnonzero(present))
        names = [f"{names[i]}{', ' * bool(names[i])}{_is(column.name, levels[j])}" for i, j in pairs]
        places = (present.cumsum() - 1)[codes]
    return [name or "everyone" for name in names], places


def _is(name: str, level: str) -> str:
    return f"{name} {level}" if level.startswith(("< ", "> ")) else f"{name} = {level}"


def fewest(columns: Sequence[Variable], sets: Ints) -> list[Variable]:
    """The columns, less any that isn't needed to tell each patient's set of arms."""
    kept = list(columns)
    for column in columns:
        others = [each for each in kept if each is not column]
        groups = grouped(others, len(sets), MOST_CELLS)
        if groups and len(np.unique(groups[1] << 20 | sets)) == len(groups[0]):
            kept = others
    return kept


def history_columns(decision: Decision, earlier: Sequence[Decision]) -> list[Variable]:
    """Earlier treatments, then what else decides the open arms, and the discrete tailoring columns."""
    treatments = [before.record.as_predictor for before in earlier]
    columns = [Variable(t.name, t.values[decision.used], t.levels) for t in treatments]
    return list(
        {
            column.name: column
            for column in columns + option_columns(decision) + tailoring_columns(decision)
            if column.levels
        }.values()
    )


def cells(decision: Decision, earlier: Sequence[Decision], fit: Fit) -> list[Cell]:
    columns, used = history_columns(decision, earlier), decision.used
    while (groups := grouped(columns, int(used.sum()), MOST_CELLS)) is None:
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
    for column in tailoring_columns(decision) or [Variable("", np.zeros(q.shape[1]), ["everyone"])]:
        x = None
        if column.levels is None:
            edges = np.unique(np.quantile(column.values, np.arange(1, BINS) / BINS))
            places = np.searchsorted(edges, column.values)
            places = ((np.bincount(places) > 0).cumsum() - 1)[places]
            x = (np.bincount(places, column.values) / np.bincount(places)).tolist()
        else:
            places = column.values.astype(int)
        labels = column.levels or [significant(middle) for middle in x or []]
        gains, counts = {}, {}
        for a, arm in enumerate(decision.arms):
            totals, sizes = np.bincount(places, gain[a]).tolist(), np.bincount(places, offered[a]).tolist()
            gains[arm] = [total / size if size else None for total, size in zip(totals, sizes, strict=True)]
            counts[arm] = np.bincount(places[advised == a], minlength=len(labels)).tolist()
        drawn.append(RulePlot(column.name, labels, x, np.bincount(places).tolist(), gains, counts))
    return drawn
