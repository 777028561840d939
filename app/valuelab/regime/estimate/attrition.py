"""The chance that a patient's record goes on, given what was known of them. Those seen stand in for the rest."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from valuelab.regime.estimate import terms
from valuelab.regime.estimate.screen import LIKELY, SURE, Addition, ChoiceFit, Screen
from valuelab.regime.estimate.terms import Term, Variables
from valuelab_sims.arrays import Bools, Floats

LEAST = 0.02  # a smaller chance is raised to this, and a patient lost with it has nobody to stand in for them
LENIENT = 0.15  # the level at which a stage's own columns enter: about that of Akaike's criterion
LOSSES_A_COEFFICIENT, MOST_STEPS = 5, 10


@dataclass(frozen=True)
class Attrition:
    weight: Floats  # (patients,): 1 over the chance for a patient who was seen, and 0 for one who wasn't
    columns: list[str]  # those on which the chance depends
    stranded: int  # patients who were lost, as was nearly everyone like them


def attrition(seen: Bools, rows: Bools, variables: Variables, own: Collection[str]) -> Attrition:
    """Fit a logistic model of being seen to the patients in `rows`, adding terms while the data call for them.

    The columns named in `own` enter on slighter evidence than other columns, curves and products do.
    """
    kept, lost = int((seen & rows).sum()), int((~seen & rows).sum())
    if not lost or not kept:
        return Attrition(seen.astype(float), [], lost)
    whole = {name: variable for name, variable in variables.items() if not variable.blank[rows].any()}
    screen, names = Screen(whole, rows), sorted(whole, key=lambda name: name in own)[::-1]
    levels: dict[Addition, float] = {((name,),): LENIENT if name in own else LIKELY for name in names}
    levels |= dict.fromkeys(screen.curves(names) + screen.products(names), 5 * SURE)
    chosen: list[Term] = []
    for _ in range(MOST_STEPS):
        inputs = screen.inputs(chosen)
        fit = ChoiceFit(inputs, seen[rows].astype(int), 2)
        room = max(min(kept, lost) / LOSSES_A_COEFFICIENT, 1) + 1 - len(inputs)
        found = {addition: fit(screen.columns(addition)) for addition in levels if room >= 1}
        wanted = [each for each, e in found.items() if e.p < levels[each] and 0 < e.freedom <= room]
        if not wanted:
            break
        chosen = terms.distinct([*chosen, *max(wanted, key=lambda each: screen.worth(found[each]))])
    chance = np.full(len(seen), kept / (kept + lost))
    chance[rows] = fit.chances[1]
    stranded = int((rows & ~seen & (chance < LEAST)).sum())
    return Attrition(seen / np.maximum(chance, LEAST), terms.columns_in(chosen), stranded)
