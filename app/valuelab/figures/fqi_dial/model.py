"""One learner, one log and one dial: an older target and a larger memory turn Q-learning into fitted Q."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any

import numpy as np
import param

from valuelab.figures.corridor_series import curves, picture
from valuelab.kit import Frame, Player, Preset, Readout, Run, Stepped, label, number, spread
from valuelab_sims import corridor, fitted_q
from valuelab_sims.arrays import Floats
from valuelab_sims.corridor import ACTIONS, GAMMA
from valuelab_sims.dial import Learner
from valuelab_sims.features import tile_coding

TRANSITIONS, MOST_UPDATES = 300, 3000
BLOCK = 20  # the error is measured this often, and each block has a generator of its own
# The period and the memory at each stop of the dial. The last stop also solves its regressions.
STOPS = ((1, 1), (2, 3), (5, 10), (10, 25), (20, 50), (50, 100), (100, 200), (200, 300), (200, 300))
LAST, LONGEST = len(STOPS) - 1, STOPS[-1][0]
CODINGS = {"tiles": (4, 8), "table": (1, 20)}  # tilings, and tiles in each


class Problem:
    """A log with features for its states, and what fitted Q-iteration makes of it."""

    def __init__(self, coding: str, seed: int) -> None:
        tilings, tiles = CODINGS[coding]
        features = partial(tile_coding, tilings=tilings, tiles=tiles)
        self.seed, self.grid = seed, features(corridor.GRID)
        self.batch = batch = corridor.sample(np.random.default_rng(seed), TRANSITIONS)
        self.log = batch._replace(states=features(batch.states), next_states=features(batch.next_states))
        regressor = fitted_q.least_squares(lambda coded: coded)
        fits = fitted_q.iterate(regressor, self.log, GAMMA, ACTIONS, MOST_UPDATES // LONGEST)
        self.fitted = np.stack([fit(self.grid) for fit in fits])  # (iterations + 1, CELLS, 2)
        self.fitted_errors = corridor.error(self.fitted)


@dataclass(frozen=True)
class Stage:
    weights: Floats
    frozen: Floats
    error: float


def _learn(problem: Problem, learner: Learner, stage: Stage, block: int, count: int = BLOCK) -> Stage:
    rng, updates = (
        np.random.default_rng([problem.seed, block + 1]),
        range(block * BLOCK, block * BLOCK + count),
    )
    weights, frozen = learner.learn(rng, problem.log, stage.weights, stage.frozen, updates)
    return Stage(weights, frozen, float(corridor.error(problem.grid @ weights)))


_problem = lru_cache(maxsize=4)(Problem)


@lru_cache(maxsize=24)
def _learning(problem: Problem, learner: Learner) -> Run[Stage]:
    """Remembered apart from the figure’s runs, since every setting of the dial shares Q-learning’s."""
    start = np.zeros((problem.grid.shape[1], ACTIONS))
    return Run(Stage(start, start, problem.fitted_errors[0]), partial(_learn, problem, learner))


def _in_words(learner: Learner) -> str:
    data = "the newest transition" if learner.memory == 1 else f"a memory of {learner.memory}"
    if learner.through_target:
        return f"Residual gradient: steps on {data} move the target too, so nothing is frozen."
    if learner.solve:
        return "Fitted Q: each set of targets gets a finished regression on the whole log."
    if learner.period == learner.memory == 1:
        return "Q-learning: one step on the newest transition, towards a fresh target."
    target = "fresh targets" if learner.period == 1 else f"targets frozen for {learner.period} updates"
    return (
        f"{'DQN: steps' if min(learner.period, learner.memory) > 1 else 'Steps'} on {data}, towards {target}."
    )


class Dial(Stepped[tuple[Stage, Stage]]):
    title = "Q-learning, DQN and fitted Q are three settings of one dial"
    player = Player("updates", BLOCK, seconds=0.08)
    same_run = ("updates",)
    runs_kept = 24
    presets = {
        "q-learning": Preset("Q-learning", {"dial": 0}),
        "dqn": Preset("DQN", {}),
        "fitted": Preset("Fitted Q", {"dial": LAST}),
        "residual": Preset("Residual gradient", {"dial": LAST, "through_target": True}),
    }

    dial = param.Integer(
        5,
        bounds=(0, LAST),
        label="Q-learning → fitted Q",
        doc="Sets the updates per copy and the memory’s size.",
    )
    updates = param.Integer(
        MOST_UPDATES,
        bounds=(0, MOST_UPDATES),
        step=BLOCK,
        label="Updates",
        doc="Each reads one more transition.",
    )
    through_target = param.Boolean(
        False, label="Gradient through the target", doc="Let each step move the next state’s value too."
    )
    turns = param.Selector(
        objects={"Both": "both", "Period": "period", "Memory": "memory"},
        label="The dial turns",
        doc="Turn the period or the memory alone, and leave the other at 1.",
    )
    features = param.Selector(
        objects={"Tile coding": "tiles", "Table": "table"},
        label="Features",
        doc="Four overlapping tilings, or a table of 20 cells.",
    )
    step_size = param.Number(
        0.8,
        bounds=(0.05, 1),
        step=0.05,
        label="Step size",
        doc="The share of its error that one transition closes.",
    )
    seed = param.Integer(4, bounds=(0, 999), label="Seed", doc="Which log is drawn, and which minibatches.")

    @property
    def _online(self) -> Learner:
        return Learner(GAMMA, self.step_size / CODINGS[self.features][0])

    @property
    def learner(self) -> Learner:
        period, memory = STOPS[self.dial]
        return replace(
            self._online,
            period=1 if self.turns == "memory" or self.through_target else period,
            memory=1 if self.turns == "period" else memory,
            solve=self.dial == LAST and self.turns == "both" and not self.through_target,
            through_target=self.through_target,
        )

    def start(self) -> Run[tuple[Stage, Stage]]:
        """This learner and Q-learning keep pace, so that one slice of time covers both."""
        problem = _problem(self.features, self.seed)
        own, online = _learning(problem, self.learner), _learning(problem, self._online)
        return Run.of(lambda block: (own.through(block)[-1], online.through(block)[-1]))

    def last_stage(self) -> int:
        return int(self.updates) // BLOCK

    def draw(self, pairs: list[tuple[Stage, Stage]], /) -> Frame:
        problem, learner, blocks = _problem(self.features, self.seed), self.learner, len(pairs) - 1
        updates = self.updates if blocks == self.last_stage() else blocks * BLOCK
        stages, online = map(list, zip(*pairs, strict=True))
        if rest := updates % BLOCK:
            for each, done in ((learner, stages), (self._online, online)):
                done.append(_learn(problem, each, done[-1], blocks, rest))
        now, times = stages[-1], (BLOCK * np.arange(len(stages))).clip(max=updates)
        q, batch = problem.grid @ now.weights, problem.batch
        held = (max(updates - 1, 0) + np.arange(learner.memory)) % TRANSITIONS
        targets = fitted_q.targets(batch, GAMMA, problem.log.next_states @ now.frozen)
        errors: dict[str, Any] = {
            "own": [stage.error for stage in stages],
            "online": [stage.error for stage in online],
            "fitted": problem.fitted_errors[-(-times // LONGEST)],  # a regression as each period begins
        }
        series = picture(q, batch.states[held], batch.actions[held], targets[held])
        series |= {"answer": curves(problem.fitted[-1]), "errors": {"x": times, **errors}}
        names = {"online": "Q-learning", "own": "this run", "fitted": "fitted Q"}
        ends = np.log10([errors[name][-1] for name in names]).round(6)  # so that rounding can't reorder a tie
        heights = 10 ** spread(ends, 0.18, -1.9, -0.2)
        for (name, words), height in zip(names.items(), heights, strict=True):
            series[f"{name}_label"] = label(updates, height, words)
        readouts = {
            "period": Readout(None, "no copy") if learner.through_target else number(learner.period, 0),
            "memory": number(learner.memory, 0),
            "error": number(now.error, 3),
            "gap": number(np.sqrt(np.mean((q - problem.fitted[-1]) ** 2)), 3),
            "alpha": number(learner.step_size, 3),
        }
        result = (
            f"After {updates:,} update{'s' * (updates != 1)} the values are {readouts['error'].text} from the "
            f"truth, and {readouts['gap'].text} from fitted Q’s answer."
        )
        flags = {
            "solved": learner.solve,
            "residual": learner.through_target,
            "stepped": not (learner.solve or learner.through_target),
        }
        return Frame(summary=f"{_in_words(learner)} {result}", series=series, readouts=readouts, flags=flags)
