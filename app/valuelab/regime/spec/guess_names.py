"""What a column's name suggests about it."""

from __future__ import annotations

import re

from valuelab.regime.read.parse_column import fold
from valuelab.regime.read.stage_order import ORDINALS, days_in


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


TREATMENT = _set("a trt tx rx treat treated treatment arm action therapy intervention decision")
PERHAPS_TREATMENT = _set("drug dose setting mode choice group condition regimen t")
OUTCOME = _set("y outcome final endpoint")
REWARD = _set("r reward utility payoff")
PERHAPS_OUTCOME = _set("result score yield gain response cost loss error remission success died death")
COST = _set("cost loss seconds minutes hours defects")
STAGE = _set("stage visit event period step wave phase round pass cycle session week month day time t k")
CLUSTER = _set("cluster site centre center clinic hospital ward practice school village doctor therapist")
CATEGORY = CLUSTER | _set("race ethnicity region country")  # numbers under these names are codes
BASELINE = _set("baseline base pre initial age sex gender race ethnicity site centre center")
LATER = _set("post after follow followup end last change") | OUTCOME
RESPONSE = _set("resp response responder responded adherence adherent interim mid")
ELIGIBILITY = _set("eligible eligibility rerandomised rerandomized")
CHANCE = _set("propensity prob probability ps")


def words(name: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", fold(re.sub(r"([a-z])([A-Z])", r"\1 \2", name))))


def named(names: list[str], *vocabularies: frozenset[str]) -> list[str]:
    """The names with a word from the first vocabulary that any of them draws on."""
    return next((found for each in vocabularies if (found := [n for n in names if words(n) & each])), [])


def stage_in(name: str) -> int | None:
    """The stage that a name gives: X2, dose_2, second_drug, or o21 for the first covariate of stage 2."""
    if words(name) & (LATER - OUTCOME) or days_in(name) is not None:
        return None
    text = fold(name)
    if digits := re.fullmatch(r"[a-z](\d)\d", text) or re.search(r"(\d+)\W*$|(?:stage|^[st])\W?(\d+)", text):
        return int(digits[digits.lastindex or 1])
    return next((k for k, word in enumerate(ORDINALS, 1) if word in words(name)), None)


def stage_numbers(names: list[str], treatments: list[str]) -> dict[str, int]:
    """The stage, from 0, of each name that is numbered as the treatments are.

    A family that runs past the last stage, as X1 to X5 or phq9 do beside two treatments, numbers something else.
    """
    first = stage_in(treatments[0]) if treatments else None
    shift = 1 if first is None else min(first, 1)  # names may count stages from 0
    found = {name: max(k - shift, 0) for name in names if (k := stage_in(name)) is not None}
    others = {frozenset(words(name)) for name, k in found.items() if k >= len(treatments)}
    return {name: k for name, k in found.items() if words(name) not in others}
