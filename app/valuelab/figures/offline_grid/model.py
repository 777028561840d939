"""Five methods learn a gridworld from the same partial log, and each one's claim meets the truth."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
import param

from valuelab.figures.offline_grid import picture
from valuelab.kit import Frame, Player, Preset, Readout, Run, Stepped, number, text
from valuelab_sims import offline
from valuelab_sims import offline_maze as grid
from valuelab_sims.arrays import Floats
from valuelab_sims.offline import Estimate, Evidence

MOST_EPISODES, MOST_SWEEPS = 500, 40
GUESS_SPREAD = 80.0  # the standard deviation of the guesses, whose mean is 0
BETA = 0.5  # how sharply IQL's cloning favours an advantage
TOLERANCE = 10  # a claim is inflated when it is this far above the best possible value
METHODS = {"Plain": "plain", "CQL": "cql", "IQL": "iql", "Bound": "bound", "BC": "cloning"}
NAMES = {
    "plain": "plain Q-learning",
    "cql": "CQL",
    "iql": "IQL",
    "bound": "the lower bound",
    "cloning": "behaviour cloning",
}
BEHAVIOURS = {
    "mixed": grid.Behaviour(ambition=0.25, epsilon=0.15),
    "expert": grid.Behaviour(ambition=1, epsilon=0),
    "random": grid.Behaviour(ambition=0, epsilon=1),
}


@lru_cache(maxsize=4)
def _draws(behaviour: str, seed: int) -> tuple[Floats, grid.Log]:
    """The guesses, and the longest log. A shorter log is the first episodes of this one."""
    rng = np.random.default_rng(seed)
    guesses = rng.normal(0, GUESS_SPREAD, (*grid.WORLD.shape, grid.ACTIONS))[::-1]  # from the bottom row up
    return guesses.reshape(grid.STATES, -1), grid.record(rng, BEHAVIOURS[behaviour], MOST_EPISODES)


class Sweep(NamedTuple):
    log: Evidence  # the same in every sweep
    estimates: dict[str, Estimate]


@dataclass(frozen=True)
class Experiment:
    behaviour: str
    episodes: int
    seed: int
    alpha: float
    tau: float
    margin: float

    @cached_property
    def log(self) -> Evidence:
        guesses, steps = _draws(self.behaviour, self.seed)
        return Evidence.of(steps.counts(self.episodes), guesses)

    def estimates(self, y: dict[str, Floats]) -> dict[str, Estimate]:
        """What each method makes of its own targets."""
        return {
            "plain": offline.q_learning(self.log, y["plain"]),
            "cql": offline.cql(self.log, y["cql"], self.alpha),
            "iql": offline.iql(self.log, y["iql"], self.tau, BETA),
            "bound": offline.lower_bound(self.log, y["bound"], self.margin, worst=grid.PAYS.min()),
            "cloning": offline.cloning(self.log, y["cloning"]),
        }

    def sweep(self, before: Sweep, _: int) -> Sweep:
        y = {m: self.log.targets(grid.PAYS, grid.GAMMA, each.values) for m, each in before.estimates.items()}
        return Sweep(self.log, self.estimates(y))


class OfflineGrid(Stepped[Sweep]):
    title = "One guess that the log can’t check spreads back to the start"
    player = Player("sweeps", 1, seconds=0.35)
    same_run = ("method", "sweeps")
    runs_kept = 16
    presets = {
        "spreading": Preset("An overestimate spreads", {}),
        "cured": Preset("Pessimism cures it", {"method": "cql"}),
        "timid": Preset("Too much pessimism", {"method": "cql", "alpha": 100}),
        "expert": Preset("Expert-only log", {"behaviour": "expert", "episodes": MOST_EPISODES}),
    }

    method = param.Selector(objects=METHODS, label="Method", doc="Whose values and arrows the grid shows.")
    behaviour = param.Selector(
        objects={name.title(): name for name in BEHAVIOURS},
        label="Who wrote the log",
        doc="Mixed makes mistakes, and settles for +40 three times in four. Expert always acts for the best.",
    )
    episodes = param.Integer(
        60, bounds=(1, MOST_EPISODES), label="Episodes logged", doc="How long the log is."
    )
    sweeps = param.Integer(
        MOST_SWEEPS,
        bounds=(0, MOST_SWEEPS),
        label="Sweeps",
        doc="How often the whole table has been updated.",
    )
    alpha = param.Number(
        0.5,
        bounds=(0.1, 100),
        step=0.1,
        label="CQL’s penalty weight α",
        doc="Higher keeps closer to the log.",
    )
    tau = param.Number(
        0.9,
        bounds=(0.5, 0.99),
        step=0.01,
        label="IQL’s expectile τ",
        doc="0.5 is the mean, and 1 the maximum.",
    )
    margin = param.Integer(
        5, bounds=(0, 100), label="The bound’s margin b", doc="An action logged n times loses b/√n."
    )
    seed = param.Integer(9, bounds=(0, 999), label="Seed", doc="Which log and which guesses are drawn.")

    def start(self) -> Run[Sweep]:
        experiment = Experiment(self.behaviour, self.episodes, self.seed, self.alpha, self.tau, self.margin)
        first = experiment.estimates(dict.fromkeys(NAMES, np.zeros((grid.STATES, grid.ACTIONS))))
        return Run(Sweep(experiment.log, first), experiment.sweep)

    def last_stage(self) -> int:
        return int(self.sweeps)

    def draw(self, stages: list[Sweep]) -> Frame:
        sweeps, (log, estimates) = len(stages) - 1, stages[-1]
        claimed = np.array([each.values[grid.START] for each in estimates.values()])
        true = np.array([grid.MAZE.evaluate(each.policy)[grid.START] for each in estimates.values()])
        shown, row = estimates[self.method], list(estimates).index(self.method)
        inflated = log.visited & (shown.values - grid.best_values() > TOLERANCE)
        route, covered = grid.route(shown.policy, log.seen), int(log.seen.sum())
        readouts = {
            "claimed": number(claimed[row], 1),
            "true": number(true[row], 1),
            "best": number(grid.best_values()[grid.START], 1),
            "behaviour_value": number(BEHAVIOURS[self.behaviour].value(), 1),
            "covered": Readout(covered, f"{covered} of {grid.OPEN.sum() * grid.ACTIONS}"),
            "inflated": number(int(inflated.sum()), 0),
            "alpha": number(self.alpha, 1),
            "tau": number(self.tau),
            "margin": number(self.margin, 0),
            "start_q": text(", ".join(number(q, 0).text for q in estimates["plain"].q[grid.START])),
            "start_shares": text(", ".join(number(p).text for p in log.shares[grid.START])),
        }
        verdict = (
            f"After {sweeps} sweep{'s' * (sweeps != 1)}, {NAMES[self.method]} values the start at "
            f"{readouts['claimed'].text}, and its policy earns {readouts['true'].text}."
        )
        return Frame(
            summary=f"{verdict} {_describe(log, shown, route)}",
            series={
                **picture.grids(log, shown, inflated, route),
                "claimed": picture.bars(claimed, -0.17),
                "true": picture.bars(true, 0.17),
                "chosen": {"x": [-1000, 1000], "low": [row - 0.46] * 2, "high": [row + 0.46] * 2},
            },
            flags={method: method == self.method for method in NAMES},
            readouts=readouts,
        )


def _describe(log: Evidence, estimate: Estimate, route: list[int]) -> str:
    end = route[-1]
    if not grid.OPEN[end]:
        return f"Its likeliest route keeps to logged actions, and ends at {picture.payment(end)}."
    if end in route[:-1]:
        return "Its likeliest route goes round in a loop."
    if not log.visited[end]:
        return "Its likeliest route enters a cell that the log never visits."
    value = number(estimate.values[end], 0).text
    return f"Its likeliest route leads to an action that the log never tried, which it takes to be worth {value}."
