"""Simulated studies whose regimes' true values are known, and how often the analysis's intervals hold them.

A patient has a baseline x, a first arm, a response and, in a two-stage study, a second arm. Values are sums over
a fine grid of x and both responses, so the truth has no simulation error to speak of.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import count, islice
from statistics import NormalDist
from typing import Any

import numpy as np

from valuelab.regime import Result, analyse

Array = Any
Table = dict[str, Array]
Hits = dict[str, list[bool]]
GRID = np.array([NormalDist().inv_cdf((i + 0.5) / 1000) for i in range(1000)])
VARIANTS = ("normal", "skewed", "null")
ONE = [{"treatment": "A_1", "main": ["x"], "tailoring": ["x"]}]
TWO = [*ONE, {"treatment": "A_2", "main": ["x", "A_1", "x:A_1", "resp"], "tailoring": ["resp"]}]
CUTOFF = -0.5  # of `tailored`


def expit(x: Array) -> Array:
    return 1 / (1 + np.exp(-x))


def tailored(x: Array, a1: Array, resp: Array, a2: Array) -> Array:
    return a1 * (0.3 + 0.6 * x) + (a2 == 1) * (0.5 - 0.8 * resp)


def coin(rng: np.random.Generator, x: Array, *_: Array) -> Array:
    return rng.integers(2, size=len(x))


@dataclass(frozen=True)
class Scenario:
    stages: list[dict[str, Any]]
    first: Callable[..., Array] = coin  # (rng, x) → arms
    second: Callable[..., Array] = coin  # (rng, x, first arm, response) → arms
    prognosis: Callable[..., Array] = lambda x, resp: 0.5 * x + resp
    effect: Callable[..., Array] = tailored
    recorded: Callable[[np.random.Generator, Table], Table] = lambda rng, table: table
    options: dict[str, Any] = field(default_factory=dict)
    patients: int = 400
    binary: bool = False
    sites: int = 0
    scale: float = 1.0  # of every treatment effect

    def responds(self, x: Array, a1: Array) -> Array:
        return expit(0.5 * x - 0.4 + 0.5 * self.scale * (a1 == 1)) * (len(self.stages) > 1)

    def mean(self, x: Array, a1: Array, resp: Array, a2: Array) -> Array:
        mean = self.prognosis(x, resp) + self.scale * self.effect(x, a1, resp, a2)
        return expit(mean) if self.binary else mean

    def sample(self, rng: np.random.Generator, skewed: bool = False) -> Table:
        n = self.patients
        x, site = rng.normal(size=n), np.arange(n) % max(self.sites, 1)
        a1 = site % 2 if self.sites else self.first(rng, x)
        resp = 1 * (rng.random(n) < self.responds(x, a1))
        a2 = self.second(rng, x, a1, resp) * (len(self.stages) > 1)
        noise = rng.normal(size=n)
        if skewed:  # log-normal, with mean 0, variance 1 and skewness 6.2
            noise = (np.exp(noise) - np.exp(0.5)) / np.sqrt(np.exp(1) * np.expm1(1))
        if self.sites:
            noise = noise + rng.normal(0, 1 / 3, self.sites)[site]  # an intraclass correlation of 0.1
        y = self.mean(x, a1, resp, a2)
        y = 1.0 * (rng.random(n) < y) if self.binary else y + noise
        table = {"x": x, "A_1": a1} | ({"resp": resp, "A_2": a2} if len(self.stages) > 1 else {}) | {"Y": y}
        return self.recorded(rng, table | ({"site": site} if self.sites else {}))

    def spec(self) -> dict[str, Any]:
        return {"outcome": "Y", "goal": "maximize", "stages": self.stages, "resamples": 0} | self.options

    def value(self, a1: Array, second: Callable[[Array], Array]) -> float:
        """With first arms `a1` over the grid, and second arms that follow from the response."""
        chance, means = self.responds(GRID, a1), []
        for resp in (np.zeros(len(GRID)), np.ones(len(GRID))):
            means.append(self.mean(GRID, a1, resp, second(resp) if len(self.stages) > 1 else 0 * resp))
        return float(np.mean((1 - chance) * means[0] + chance * means[1]))

    def learnt_value(self, result: Result) -> float:
        def advice(stage: int, **columns: Array) -> Array:
            arms = result.recommend({"x": GRID, **columns}, stage)
            return arms.astype("U1").astype(int)  # of a tie, the first

        a1 = advice(1)
        return self.value(a1, lambda resp: advice(2, A_1=a1, resp=resp))

    def fixed_value(self, name: str, result: Result) -> float:
        first, second = [*name.removeprefix("Always ").split(", then "), "0"][:2]
        a1 = np.full(len(GRID), int(first[0]))
        for arm, cut in re.findall(r"(\d) \(x > ([-.\d]+)", first):  # where an arm stops short, the next
            a1[float(cut) < GRID] = int(arm)
        for arm, cut in re.findall(r"(\d) \(x < ([-.\d]+)", first):
            a1[float(cut) > GRID] = int(arm)
        if name.endswith(
            "overlap"
        ):  # the other arm, wherever this trial's patients all but never got this one
            (decision,) = result.rules.study.decisions
            x = {"x": replace(decision.history["x"], values=GRID)}
            likely = decision.support.likely(x, decision.support.options.sets(x, len(GRID)))
            a1 = np.where(likely[int(first[0])], a1, 1 - a1)
        continues = self.second is _responders_continue
        return self.value(a1, lambda resp: np.where(continues * resp, 2, int(second)))

    def observed_value(self) -> float:
        rng, x = np.random.default_rng(0), np.tile(GRID, 2000)
        a1 = self.first(rng, x)
        resp = 1 * (rng.random(len(x)) < self.responds(x, a1))
        return float(self.mean(x, a1, resp, self.second(rng, x, a1, resp) * (len(self.stages) > 1)).mean())


def _confounded(logit: Callable[[Array], Array]) -> Callable[..., Array]:
    return lambda rng, x: 1 * (rng.random(len(x)) < expit(logit(x)))


def _with_two_on_a_third_arm(rng: np.random.Generator, x: Array) -> Array:
    return np.where(np.arange(len(x)) < 2, 2, coin(rng, x))


def _responders_continue(rng: np.random.Generator, x: Array, a1: Array, resp: Array) -> Array:
    return np.where(resp, 2, coin(rng, x))


def _lost(rng: np.random.Generator, table: Table) -> Array:
    """A quarter of the patients: mostly those who didn't respond to the first arm 1."""
    return rng.random(len(table["x"])) < expit(-1.2 + 1.2 * table["A_1"] - 1.5 * table["resp"])


def _blank(table: Table, name: str, rows: Array) -> Table:
    return table | {name: np.where(rows, np.nan, table[name])}


def _long_with_dropout(rng: np.random.Generator, table: Table) -> Table:
    """A row for each visit. Half of the outcome's expected part is earned, and the response seen, at the first."""
    stays, ids, early = ~_lost(rng, table), np.arange(len(table["x"])), 0.5 * table["resp"]
    visits = {"id": (ids, ids), "visit": (0 * ids + 1, 0 * ids + 2), "A": (table["A_1"], table["A_2"])}
    visits |= {"R": (early, table["Y"] - early), "x": (table["x"],) * 2, "resp": (table["resp"],) * 2}
    return {name: np.r_[first, second[stays]] for name, (first, second) in visits.items()}


_EQUAL = {"propensity": {"known": "equal"}}
_LONG = {"id": "id", "stage": "visit", "outcome": "R_2", "absent": "lost"}
SCENARIOS = {
    "Two stages, complete": Scenario(TWO),
    "Missing outcomes": Scenario(TWO, recorded=lambda rng, table: _blank(table, "Y", _lost(rng, table))),
    "Drop-outs, long table": Scenario(
        [TWO[0] | {"reward": "R_1"}, TWO[1]], recorded=_long_with_dropout, options=_LONG
    ),
    "Nested options": Scenario(
        [ONE[0] | _EQUAL, {"treatment": "A_2", "main": ["x", "x:A_1", "resp"], **_EQUAL}],
        second=lambda rng, x, a1, resp: coin(rng, x) + 2 * a1,
        effect=lambda x, a1, resp, a2: a1 * (0.3 + 0.6 * x) + 0.4 * (a2 % 2),
    ),
    "Responders continue": Scenario([ONE[0], TWO[1] | {"tailoring": []}], second=_responders_continue),
    "Confounded, with cut-off": Scenario(ONE, _confounded(lambda x: x), options={"resamples": 200}),
    "Two-patient arm": Scenario(ONE, _with_two_on_a_third_arm, patients=200),
    "Poor overlap": Scenario(ONE, _confounded(lambda x: 2.5 * x)),
    "No overlap": Scenario(ONE, lambda rng, x: 1 * (x > 0), patients=200),
    "U-shaped confounder": Scenario(
        ONE,
        _confounded(lambda x: x**2 - 1),
        prognosis=lambda x, resp: -(x**2),
        effect=lambda x, a1, *_: 0.5 * a1,
    ),
    "Binary, rare events": Scenario(ONE, prognosis=lambda x, resp: 0.5 * x - 3, binary=True, patients=200),
    "20 randomised sites": Scenario(ONE, options={"cluster": "site"}, patients=300, sites=20),
}


def variant(name: str, kind: str) -> Scenario:
    """With no effect of any treatment, or with the skew that a binary outcome can have: rarer events still."""
    scenario = SCENARIOS[name]
    if kind == "skewed" and scenario.binary:
        return replace(scenario, prognosis=lambda x, resp: 0.5 * x - 4.5)
    return replace(scenario, scale=0.0) if kind == "null" else scenario


def coverage(name: str, kind: str, trials: int, seed: int = 0) -> Hits:
    return next(islice(tallies(name, kind, seed), trials - 1, None))


def tallies(name: str, kind: str, seed: int = 0) -> Iterator[Hits]:
    """After each trial: whether each interval so far held the truth, by kind, and whether each trial gave a value."""
    scenario, rng = variant(name, kind), np.random.default_rng([seed, VARIANTS.index(kind)])
    hits, truth = defaultdict[str, list[bool]](list), {"Observed practice": scenario.observed_value()}

    def record(what: str, interval: Any, true: float) -> None:
        low, high = (
            -np.inf if interval[0] is None else interval[0],
            np.inf if interval[1] is None else interval[1],
        )
        hits[what].append(low - 1e-9 <= true <= high + 1e-9)

    for trial in count():
        result = analyse(scenario.sample(rng, kind == "skewed"), scenario.spec() | {"seed": trial})
        fixed = {r.name: r.doubly_robust.interval for r in result.regimes[2:] if r.doubly_robust}
        fixed = {name: interval for name, interval in fixed.items() if interval}
        truth |= {name: scenario.fixed_value(name, result) for name in fixed}
        hits["given"].append(result.value is not None)
        hits["gain claimed"].append(result.finding == "tailor")
        if result.value:
            truth["The learnt regime"] = scenario.learnt_value(result)
            record("learnt", result.value.interval, truth["The learnt regime"])
        for regime, interval in fixed.items():
            record("fixed value", interval, truth[regime])
        for contrast in result.contrasts:
            second = (
                max(map(truth.__getitem__, fixed)) if contrast.kind == "tailoring" else truth[contrast.second]
            )
            record(contrast.kind, contrast.interval, truth[contrast.first] - second)
        for cutoff in result.stages[0].cutoffs if scenario.scale else ():
            if cutoff.interval:
                record("cut-off", cutoff.interval, CUTOFF)
        yield hits
