"""A first specification for a table, from its columns' names, order and contents, for a person to confirm.

A column that may have been measured after a treatment is left out of that stage: omitting a covariate
costs precision, whereas including a later one gives a wrong answer that looks good.
"""

from __future__ import annotations

import re
from itertools import product
from typing import Any

import numpy as np

from valuelab.regime.read.parse_column import FEW, fold, is_identifier
from valuelab.regime.read.table import Table
from valuelab.regime.spec.guess_terms import guess_stages, known, levels, varies

MOST_STAGES = 20

TREATMENT = {
    "a",
    "trt",
    "tx",
    "rx",
    "treat",
    "treatment",
    "arm",
    "action",
    "therapy",
    "intervention",
    "decision",
}
PERHAPS_TREATMENT = {"drug", "dose", "setting", "mode", "choice", "group", "condition", "regimen", "t"}
OUTCOME = {"y", "outcome", "final", "endpoint"}
REWARD = {"r", "reward", "utility", "payoff"}
PERHAPS_OUTCOME = {"result", "score", "yield", "gain", "response", "cost", "loss", "error"}
COST = {"cost", "loss", "seconds", "minutes", "hours", "defects"}
LOWER_IS_BETTER = COST | {"error", "pain", "symptom", "symptoms", "severity", "death", "mortality"}
STAGE = {"stage", "visit", "period", "step", "wave", "phase", "round", "pass", "cycle", "time", "t", "k"}
BASELINE = {"baseline", "base", "pre", "initial", "age", "sex", "gender", "race", "ethnicity", "site", "x"}
LATER = {"month", "week", "day", "post", "after", "follow", "followup", "end", "last", "change"} | OUTCOME
RESPONSE = {"resp", "response", "responder", "responded", "adherence", "adherent", "interim", "mid"}
ELIGIBILITY = {"eligible", "eligibility", "rerandomised", "rerandomized"}
NOT_COVARIATES = {
    "propensity",
    "prob",
    "probability",
    "ps",
    "date",
    "notes",
    "comment",
    "column",
} | ELIGIBILITY
_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "fifth": 5}


def guess_spec(table: Table) -> dict[str, Any]:
    """A specification to show for confirmation. What can't be guessed is "" or an empty list."""
    # A column in doubt is still offered for a leading part, so that its fault is reported, not passed over.
    names = [name for name in table if varies(table[name]) or _words(name) & (OUTCOME | REWARD)]
    if keys := _long_keys(table, names):
        return long_spec(table, [name for name in names if name not in keys], *keys)
    return wide_spec(table, [name for name in names if not is_identifier(name)])


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", fold(re.sub(r"([a-z])([A-Z])", r"\1 \2", name))))


def _stage_in(name: str) -> int | None:
    """The stage that a name gives: X2, dose_2, second_drug, or o21 for the first covariate of stage 2."""
    if _words(name) & (LATER - OUTCOME):
        return None
    if digits := re.fullmatch(r"[a-z](\d)\d", fold(name)) or re.search(
        r"(\d+)\W*$|(?:stage|^[st])\W?(\d+)", fold(name)
    ):
        return int(digits[digits.lastindex or 1])
    return next((_ORDINALS[word] for word in sorted(_words(name)) if word in _ORDINALS), None)


def _named(names: list[str], *vocabularies: set[str]) -> list[str]:
    """The names with a word from the first vocabulary that any of them draws on."""
    return next((found for words in vocabularies if (found := [n for n in names if _words(n) & words])), [])


def _treatments(table: Table, names: list[str]) -> list[str]:
    few = [name for name in names if 2 <= len(levels(table[name])) <= FEW]
    few = [
        name
        for name in few
        if not _words(name) & (NOT_COVARIATES | RESPONSE | OUTCOME | {"prior", "previous"})
    ]
    if named := _named(few, TREATMENT, PERHAPS_TREATMENT):
        numbered = {stage: name for name in reversed(named) if (stage := _stage_in(name)) is not None}
        return [numbered[stage] for stage in sorted(numbered)] if len(numbered) > 1 else named
    return [name for name in few if name != names[-1] and not _words(name) & BASELINE][-1:]


def _outcome(table: Table, names: list[str]) -> str:
    numeric = [name for name in names if table[name].dtype.kind == "f" or table.doubt(name)]
    numeric = [name for name in numeric if not _words(name) & (NOT_COVARIATES | BASELINE)]
    return (_named(numeric, OUTCOME, REWARD - {"r"}, PERHAPS_OUTCOME) or numeric or [""])[-1]


def _goal(outcome: str) -> str:
    return "minimize" if _words(outcome) & LOWER_IS_BETTER else "maximize"


def wide_spec(table: Table, names: list[str]) -> dict[str, Any]:
    treatments = _treatments(table, names)
    rest = [name for name in names if name not in treatments]
    first = _stage_in(treatments[0]) if treatments else None
    shift = 1 if first is None else min(first, 1)  # names may count stages from 0

    def stage_of(name: str) -> int | None:
        return None if (stage := _stage_in(name)) is None else max(stage - shift, 0)

    rewards = {stage_of(name): name for name in _named(rest, REWARD) if table[name].dtype.kind == "f"}
    outcome = _outcome(table, rest)
    needed = range(len(treatments) - bool(_words(outcome) & OUTCOME))
    flags = len(rewards) == 1 and all(len(levels(table[name])) <= 2 for name in rewards.values())
    if len(treatments) < 2 or flags or not set(needed) <= rewards.keys():
        rewards = {}  # a lone r of 0 and 1 is as likely to mark the responders
    if rewards and not _words(outcome) & OUTCOME:
        outcome = rewards.pop(len(treatments) - 1)
    elif rewards and _is_sum(table, outcome, list(rewards.values())):
        rewards = {}
    eligibility = {stage_of(name): name for name in _named(rest, ELIGIBILITY)}
    if None in eligibility:
        eligibility.setdefault(len(treatments) - 1, eligibility[None])

    places = [names.index(name) for name in treatments]
    interleaved = len(places) > 1 and places[-1] - places[0] >= len(places)

    def available_from(name: str) -> int:
        """The first stage, from 0, whose treatment was chosen after the column was measured."""
        words, by_place = _words(name), sum(place < names.index(name) for place in places)
        if interleaved and by_place < len(places) and not (by_place == 0 and words & (LATER | RESPONSE)):
            return max(by_place, min(stage_of(name) or 0, len(places) - 1) if by_place else 0)
        if words & BASELINE - {"x"}:
            return 0
        if words & LATER:
            return len(places)
        if (stage := stage_of(name)) is not None and len(places) > 1:
            return stage + bool(words & (REWARD | RESPONSE) and stage == 0)
        return 1 if words & RESPONSE else 0 if words & BASELINE else by_place

    covariates = [n for n in rest if n != outcome and n not in rewards.values() and _usable(table, n)]
    fresh = [[name for name in covariates if available_from(name) == k] for k in range(len(treatments))]
    stages = guess_stages(table, treatments, fresh)
    for k, stage in enumerate(stages):
        stage |= {
            field: given[k] for field, given in (("reward", rewards), ("eligible", eligibility)) if k in given
        }
    return {"outcome": outcome, "goal": _goal(outcome), "stages": stages}


def _is_sum(table: Table, total: str, parts: list[str]) -> bool:
    added = np.nansum([table[name] for name in parts], axis=0)
    return table[total].dtype.kind == "f" and bool(np.mean(np.isclose(table[total], added, atol=0.02)) > 0.9)


def _long_keys(table: Table, names: list[str]) -> tuple[str, str] | None:
    """The patient's and the stage's columns, if patients recur and each has a stage only once."""
    for patient in filter(is_identifier, names):
        ids, who = np.unique(table[patient], return_inverse=True)
        beside = [name for name in names[names.index(patient) + 1 :][:1] if not _words(name) & TREATMENT]
        for stage in _named(names, STAGE) + beside if len(ids) < len(who) else []:
            stages, when = np.unique(table[stage], return_inverse=True)
            if len(stages) <= MOST_STAGES and len(np.unique(who + len(ids) * when)) > 0.9 * len(who):
                return patient, stage
    return None


def long_spec(table: Table, names: list[str], patient: str, stage: str) -> dict[str, Any]:
    treatment = next(iter(_treatments(table, names)), "")
    rest = [name for name in names if name != treatment]
    outcome = _outcome(table, rest)
    spec: dict[str, Any] = {
        "id": patient,
        "stage": stage,
        "outcome": "",
        "goal": _goal(outcome),
        "stages": [],
    }
    if not treatment or not outcome:
        return spec
    rows = {
        f"{level:g}" if isinstance(level, float) else level: table[stage] == level
        for level in levels(table[stage]).tolist()
    }
    decided = [k for k in rows if known(table[treatment][rows[k]]).any()]
    measured = [k for k in rows if known(table[outcome][rows[k]]).any()]
    spec["outcome"] = f"{outcome}_{measured[-1]}" if measured else ""
    # Only a column that calls itself a reward or a cost is added up: an outcome may be repeated on every row.
    added = bool(_words(outcome) & (REWARD | COST)) and not _words(outcome) & OUTCOME
    covariates = [
        name
        for name in rest
        if name != outcome and _usable(table, name) and not _words(name) & (LATER | REWARD)
        if names.index(name) < names.index(treatment) or _words(name) & BASELINE
    ]
    ids, who = np.unique(table[patient], return_inverse=True)
    columns = {}
    for name, k in product([treatment, *covariates], decided):
        cells = table[name]
        columns[f"{name}_{k}"] = np.full(len(ids), np.nan if cells.dtype.kind == "f" else "", cells.dtype)
        columns[f"{name}_{k}"][who[rows[k]]] = cells[rows[k]]
    fresh: list[list[str]] = [[] for _ in decided]
    for name, (at, k) in product(covariates, enumerate(decided)):
        now, first = columns[f"{name}_{k}"], columns[f"{name}_{decided[0]}"]
        if at == 0 or (now != first)[known(now)].any():  # or else it is the baseline again
            fresh[at].append(f"{name}_{k}")
    spec["stages"] = guess_stages(columns, [f"{treatment}_{k}" for k in decided], fresh)
    for k, entry in zip(decided, spec["stages"], strict=True):
        if added and k in measured[:-1] and varies(table[outcome][rows[k]]):
            entry["reward"] = f"{outcome}_{k}"
        for name in _named(rest, ELIGIBILITY)[:1]:
            if varies(table[name][rows[k]]):
                entry["eligible"] = f"{name}_{k}"
    return spec


def _usable(table: Table, name: str) -> bool:
    few_enough = table[name].dtype.kind == "f" or table.doubt(name) or len(levels(table[name])) <= FEW
    return bool(few_enough) and not _words(name) & NOT_COVARIATES
