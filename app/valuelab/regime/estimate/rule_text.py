"""A fitted rule in words."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from valuelab.regime.estimate.describe import (
    arms_in,
    best_sets,
    fewest,
    grouped,
    history_columns,
    option_columns,
    tailoring_columns,
    tally,
    verdicts,
)
from valuelab.regime.estimate.design import Decision
from valuelab.regime.estimate.patients import Variable
from valuelab.regime.estimate.ranges import Ranges, ranges
from valuelab.regime.estimate.result import Cutoff
from valuelab.regime.numerals import significant
from valuelab_sims.arrays import Floats, Ints
from valuelab_sims.regimes.fit import Fit

MOST_CLAUSES, MOST_RANGED = 12, 6  # groups of patients who get a clause, or ranges, of their own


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
    sets, tailors = best_sets(fit)[decision.used], tailoring_columns(decision)
    restricted = bool(np.isinf(fit.q[:, 0, decision.used]).any())
    if (sets == sets[0]).all() and int(sets[0]).bit_count() > 1:
        tied = " and ".join(arms_in(decision.arms, int(sets[0])))
        return f"A tie: the data give no reason to choose between {tied}.", []
    numeric = [tailor for tailor in tailors if not tailor.levels]
    discrete = list({each.name: each for each in option_columns(decision) + tailors if each.levels}.values())
    if not numeric and (sets == sets[0]).all():
        return f"Give {arms_in(decision.arms, int(sets[0]))[0]} to everyone.", []
    if not numeric:
        for columns in (discrete, history_columns(decision, earlier)):
            groups = grouped(fewest(columns, sets), len(sets), MOST_CLAUSES)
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
    if len(numeric) == 1 and (groups := grouped(discrete, len(sets), MOST_RANGED)):
        column, sentences, cutoffs = numeric[0], [], []
        place = np.full(len(decision.used), -1)
        place[decision.used] = groups[1]
        for i, history in enumerate(groups[0]):
            found = ranges(decision, fit, draws, units, column.name, place == i, history)
            sentences.append(_by_range(found, column, "" if len(groups[0]) == 1 else history))
            cutoffs += found.cutoffs
        return " ".join(sentences) + only, cutoffs
    uniform = f" That is {arms_in(decision.arms, int(sets[0]))[0]} for every one of these patients."
    return _by_formula(decision, gains, sign, restricted) + only + uniform * bool((sets == sets[0]).all()), []


def _by_range(found: Ranges, column: Variable, history: str) -> str:
    def written(value: float) -> str:
        return significant(value, int(np.clip(4 + np.log10(max(abs(value) / column.values.std(), 1)), 4, 15)))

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
        clauses[" or ".join(arms_in(decision.arms, bits)) + " (a tie)" * (bits.bit_count() > 1)].append(name)
    return " ".join(f"Give {arms} where {'; or where '.join(where)}." for arms, where in clauses.items())


def _by_formula(decision: Decision, gains: Floats, sign: int, restricted: bool) -> str:
    arms, names = decision.arms, decision.tailoring.names
    if len(arms) > 2 or restricted:
        scores = "; ".join(f"{arm}: {_formula(names, row)}" for arm, row in zip(arms[1:], gains, strict=True))
        return f"Give the arm with the {'highest' if sign > 0 else 'lowest'} score. {arms[0]}: 0; {scores}."
    side = "above" if sign > 0 else "below"
    return f"Give {arms[1]} if {_formula(names, gains[0])} is {side} 0, and otherwise {arms[0]}."


def _formula(names: Sequence[str], row: Floats) -> str:
    parts = (
        f" {'−' if b < 0 else '+'} {significant(abs(b))} × {name}"
        for name, b in zip(names[1:], row[1:], strict=True)
        if b
    )
    return significant(row[0]) + "".join(parts)
