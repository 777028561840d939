"""A fitted rule in words, as data for plots, and against the counts of who received what."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from valuelab.regime.estimate.design import Decision
from valuelab.regime.estimate.patients import Variable
from valuelab.regime.estimate.ranges import Ranges, ranges
from valuelab.regime.estimate.result import Cell, Cutoff, OpenArms, RulePlot
from valuelab.regime.estimate.terms import columns_in
from valuelab_sims.arrays import Bools, Floats, Ints
from valuelab_sims.regimes.fit import Fit

BINS, MOST_CELLS, MOST_CLAUSES, MOST_RANGED = 20, 64, 12, 6


def verdicts(fit: Fit) -> Ints:
    """Each patient's best arm, or −1 if several are equally good."""
    return np.where(fit.best[:, 0].sum(axis=0) > 1, -1, fit.choice[0])


def tally(arms: Sequence[str], given: Ints) -> dict[str, int]:
    counts = np.bincount(given[given >= 0], minlength=len(arms))
    return {arm: int(count) for arm, count in zip(arms, counts, strict=True) if count}


def verdict_texts(arms: Sequence[str], fit: Fit, advised: Bools) -> np.ndarray:
    """What to give each patient: an arm, "a or b (tie)", or "" without a decision or its covariates."""
    sets = np.where(advised, _best_sets(fit), 0)
    found, places = np.unique(sets, return_inverse=True)
    texts = [" or ".join(_members(arms, s)) + " (tie)" * (s.bit_count() > 1) for s in found.tolist()]
    return np.array(texts, dtype=object)[places]


def _best_sets(fit: Fit) -> Ints:
    """Each patient's best arms, as the bits of a number."""
    return sum(
        (best * np.int32(1 << a) for a, best in enumerate(fit.best[:, 0])), np.zeros(1, dtype=np.int32)
    )


def _members(arms: Sequence[str], bits: int) -> list[str]:
    return [arm for a, arm in enumerate(arms) if bits >> a & 1]


def _tailors(decision: Decision) -> list[Variable]:
    """The tailoring columns, for the patients used. Numbers with few values become categories."""
    used = [decision.plan.variables[name].of(decision.used) for name in columns_in(decision.plan.tailoring)]
    return [variable.discrete() or variable for variable in used]


def _splits(decision: Decision, rows: Bools | None = None) -> list[Variable]:
    """The columns that decide the open arms, for the patients used."""
    rows = decision.used if rows is None else rows
    return [variable.of(rows) for variable in decision.support.options.splits(decision.history)]


def open_sets(decision: Decision, among: Bools) -> dict[int, str]:
    """For each set of open arms that these patients meet, the histories that lead to it."""
    rows = among & decision.used
    if not decision.support.options.closures:
        return dict.fromkeys(decision.sets[rows][:1].tolist(), "everyone")
    sets = decision.sets[rows]
    names, places = _groups(_fewest(_splits(decision, rows), sets), len(sets), len(sets)) or ([], sets)
    return {
        bits: _either([names[i] for i in np.unique(places[sets == bits])])
        for bits in np.unique(sets).tolist()
    }


def _either(histories: list[str]) -> str:
    return "; or ".join(histories[:4]) + (f"; or {len(histories) - 4} more" if len(histories) > 4 else "")


def options(decision: Decision) -> list[OpenArms]:
    received = decision.record.treatment.levels or []
    return [
        OpenArms(history, _members(received, bits), int((decision.sets[decision.used] == bits).sum()))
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
        names = [f"{names[i]}{', ' * bool(names[i])}{_is(column.name, levels[j])}" for i, j in pairs]
        places = (present.cumsum() - 1)[codes]
    return [name or "everyone" for name in names], places


def _is(name: str, level: str) -> str:
    return f"{name} {level}" if level.startswith(("< ", "> ")) else f"{name} = {level}"


def _fewest(columns: Sequence[Variable], sets: Ints) -> list[Variable]:
    """The columns, less any that isn't needed to tell each patient's set of arms."""
    kept = list(columns)
    for column in columns:
        others = [each for each in kept if each is not column]
        groups = _groups(others, len(sets), MOST_CELLS)
        if groups and len(np.unique(groups[1] << 20 | sets)) == len(groups[0]):
            kept = others
    return kept


def _history(decision: Decision, earlier: Sequence[Decision]) -> list[Variable]:
    """Earlier treatments, then what else decides the open arms, and the discrete tailoring columns."""
    treatments = [before.record.as_predictor for before in earlier]
    columns = [Variable(t.name, t.values[decision.used], t.levels) for t in treatments]
    return list(
        {
            column.name: column
            for column in columns + _splits(decision) + _tailors(decision)
            if column.levels
        }.values()
    )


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


def rule(
    decision: Decision,
    earlier: Sequence[Decision],
    fit: Fit,
    gains: Floats | None,
    sign: int,
    draws: Floats,
    units: Ints,
) -> tuple[str, list[Cutoff]]:
    """The rule in words, and its cut-offs if it has any.

    `gains` (arms − 1, q) are a linear model's coefficients for each arm against the first.
    """
    sets, tailors = _best_sets(fit)[decision.used], _tailors(decision)
    restricted = bool(np.isinf(fit.q[:, 0, decision.used]).any())
    if (sets == sets[0]).all() and int(sets[0]).bit_count() > 1:
        tied = " and ".join(_members(decision.arms, int(sets[0])))
        return f"A tie: the data give no reason to choose between {tied}.", []
    numeric = [tailor for tailor in tailors if not tailor.levels]
    discrete = list({each.name: each for each in _splits(decision) + tailors if each.levels}.values())
    if not numeric and (sets == sets[0]).all():
        return f"Give {_members(decision.arms, int(sets[0]))[0]} to everyone.", []
    if not numeric:
        for columns in (discrete, _history(decision, earlier)):
            groups = _groups(_fewest(columns, sets), len(sets), MOST_CLAUSES)
            if groups and (words := _by_group(decision, sets, *groups)):
                return words, []
    only = " Only arms that patients with a like history received are considered." * restricted
    if gains is None:
        shares = ", ".join(
            f"{arm} for {n / len(sets):.0%}"
            for arm, n in tally(decision.arms, verdicts(fit)[decision.used]).items()
        )
        basis = f" from {', '.join(tailor.name for tailor in tailors)}" * bool(tailors)
        return f"Give the arm that the trees predict to do best{basis}: {shares} of these patients.{only}", []
    if len(numeric) == 1 and (groups := _groups(discrete, len(sets), MOST_RANGED)):
        column, sentences, cutoffs = numeric[0], [], []
        place = np.full(len(decision.used), -1)
        place[decision.used] = groups[1]
        for i, history in enumerate(groups[0]):
            found = ranges(decision, fit, draws, units, column.name, place == i, history)
            sentences.append(_by_range(found, column, "" if len(groups[0]) == 1 else history))
            cutoffs += found.cutoffs
        return " ".join(sentences) + only, cutoffs
    uniform = f" That is {_members(decision.arms, int(sets[0]))[0]} for every one of these patients."
    return _by_formula(decision, gains, sign, restricted) + only + uniform * bool((sets == sets[0]).all()), []


def _by_range(found: Ranges, column: Variable, history: str) -> str:
    def written(value: float) -> str:
        return _number(value, int(np.clip(4 + np.log10(max(abs(value) / column.values.std(), 1)), 4, 15)))

    first, *rest = found.arms
    cuts, give = (
        [written(each.value) for each in found.cutoffs],
        f"Where {history}, give" if history else "Give",
    )
    if not rest:
        low, high = map(written, found.ends)
        return (
            f"{give} {first}."
            if history
            else f"Give {first} to everyone, at any {column.name} seen ({low} to {high})."
        )
    if len(rest) == 1:
        return f"{give} {rest[0]} if {column.name} is above {cuts[0]}, and otherwise {first}."
    middle = "".join(f"{arm} up to {cut}, " for arm, cut in zip(rest, cuts[1:], strict=False))
    return f"{give} {first} if {column.name} is below {cuts[0]}, {middle}then {rest[-1]}."


def _by_group(decision: Decision, sets: Ints, names: list[str], places: Ints) -> str | None:
    example = np.zeros(len(names), dtype=int)
    example[places] = sets
    if (example[places] != sets).any():
        return None
    clauses = defaultdict(list)
    for name, bits in zip(names, example.tolist(), strict=True):
        clauses[" or ".join(_members(decision.arms, bits)) + " (a tie)" * (bits.bit_count() > 1)].append(name)
    return " ".join(f"Give {arms} where {'; or where '.join(where)}." for arms, where in clauses.items())


def _by_formula(decision: Decision, gains: Floats, sign: int, restricted: bool) -> str:
    arms, names = decision.arms, decision.tailoring.names
    if len(arms) > 2 or restricted:
        scores = "; ".join(f"{arm}: {_formula(names, row)}" for arm, row in zip(arms[1:], gains, strict=True))
        return f"Give the arm with the {'highest' if sign > 0 else 'lowest'} score. {arms[0]}: 0; {scores}."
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
