"""Fitted Q-iteration solves the corridor from one batch, as well as its regressor lets it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

import numpy as np
import param

from valuelab.figures.corridor_series import picture
from valuelab.figures.rounding import percent
from valuelab.kit import Action, Frame, Player, Preset, Readout, Run, Stepped, label, number
from valuelab_sims import corridor, features, fitted_q, trees
from valuelab_sims.arrays import Floats
from valuelab_sims.corridor import ACTIONS, GAMMA
from valuelab_sims.dqn import Transitions

MOST_ITERATIONS = 20
TREES, TILINGS, RIDGE = 20, 4, 0.1
LEAST_ERROR, MOST_ERROR = 0.003, 4.0  # the range of the error's axis
EXAMPLE = 0.62  # the equation follows the step to the right that began nearest here


@dataclass(frozen=True)
class Stage:
    """One iteration: its targets (n,), and its fit at the next states (n, 2) and on the grid (CELLS, 2)."""

    batch: Transitions  # the same in every stage
    targets: Floats
    following: Floats
    q: Floats
    error: float
    fitting_error: float  # ε, the fit's largest distance from an exact backup of the last one


@dataclass(frozen=True)
class Experiment:
    kind: str
    detail: int  # the degree, the tiles or the smallest node that is split, according to the kind
    transitions: int
    seed: int

    @cached_property
    def batch(self) -> Transitions:
        return corridor.sample(np.random.default_rng(self.seed), self.transitions)

    def regressor(self, iteration: int) -> fitted_q.Regressor:
        if self.kind == "linear":
            return fitted_q.least_squares(partial(fitted_q.polynomial, degree=self.detail))
        if self.kind == "tiles":
            coding = partial(features.tile_coding, tilings=TILINGS, tiles=self.detail)
            return fitted_q.least_squares(coding, RIDGE)
        rng = np.random.default_rng([self.seed, iteration + 1])
        return partial(trees.fit, rng, trees=TREES, min_split=self.detail)

    def start(self) -> Stage:
        n, q = self.transitions, np.zeros((corridor.CELLS, ACTIONS))
        return Stage(self.batch, np.full(n, np.nan), np.zeros((n, ACTIONS)), q, float(corridor.error(q)), 0.0)

    def advance(self, stage: Stage, iteration: int) -> Stage:
        y = fitted_q.targets(self.batch, GAMMA, stage.following)
        fit = fitted_q.fit(self.regressor(iteration), self.batch, y, ACTIONS)
        following, q = np.split(fit(np.vstack([self.batch.next_states, corridor.GRID])), [len(y)])
        with np.errstate(over="ignore"):
            error = float(corridor.error(q))
        return Stage(self.batch, y, following, q, error, np.abs(q - corridor.backup(stage.q)).max())


@lru_cache(maxsize=1)
def _best_earnings() -> float:
    return corridor.earnings(corridor.greedy(corridor.optimal_values()))


def _brief(value: float, digits: int = 2) -> Readout:
    """A number that drops its decimals once it has run away."""
    return number(value, digits if abs(value) < 100 else 0)


class FittedQ(Stepped[Stage]):
    title = "Each regression carries the rewards one step further back"
    buttons = {"iterate": Action("Next iteration", "iterations", 1)}
    player = Player("iterations", 1, seconds=0.6)
    same_run = ("iterations",)
    runs_kept = 16
    presets = {
        "settled": Preset("Trees, settled", {"iterations": 20}),
        "tiles": Preset("Tile coding", {"regressor": "tiles", "iterations": 20}),
        "lines": Preset("Straight lines", {"regressor": "linear", "iterations": 20}),
        "runaway": Preset(
            "Runaway", {"regressor": "linear", "degree": 12, "transitions": 30, "iterations": 2}
        ),
    }

    iterations = param.Integer(
        3, bounds=(0, MOST_ITERATIONS), label="Iterations, k", doc="How many regressions have been fitted."
    )
    regressor = param.Selector(
        objects={"Trees": "trees", "Tiles": "tiles", "Polynomial": "linear"},
        label="Regressor",
        doc="Extremely randomised trees, or least squares on tile coding or on powers of the position.",
    )
    transitions = param.Integer(
        300,
        bounds=(20, 1000),
        step=10,
        label="Transitions",
        doc="The size of the batch, which never changes.",
    )
    min_split = param.Integer(
        10, bounds=(2, 100), label="Fewest rows to split", doc="A tree’s node with fewer rows is a leaf."
    )
    tiles = param.Integer(
        8, bounds=(1, 20), label="Tiles", doc="How many tiles span the corridor in each tiling."
    )
    degree = param.Integer(1, bounds=(0, 12), label="Degree", doc="The highest power of the position.")
    seed = param.Integer(4, bounds=(0, 999), label="Seed", doc="Which batch is drawn, and which trees.")

    def start(self) -> Run[Stage]:
        detail = {"trees": self.min_split, "tiles": self.tiles, "linear": self.degree}[self.regressor]
        experiment = Experiment(self.regressor, detail, self.transitions, self.seed)
        return Run(experiment.start(), experiment.advance)

    def last_stage(self) -> int:
        return int(self.iterations)

    def draw(self, stages: list[Stage]) -> Frame:
        k, batch, truth = len(stages) - 1, stages[0].batch, corridor.optimal_values()
        now, errors = stages[-1], np.array([stage.error for stage in stages])
        fitting_errors = np.array([stage.fitting_error for stage in stages[1:]])
        exact = float(corridor.error(corridor.value_iteration()[k]))
        extreme = float(now.q.flat[np.abs(now.q).argmax()])
        share = corridor.earnings(corridor.greedy(now.q)) / _best_earnings()

        row = np.where(batch.actions == corridor.RIGHT, np.abs(batch.states[:, 0] - EXAMPLE), 1).argmin()
        ahead = stages[max(k - 1, 0)].following[row].max() * (1 - batch.done[row])
        target = batch.rewards[row] + GAMMA * ahead
        series = picture(now.q, batch.states, batch.actions, now.targets)
        series |= {
            "errors": {"x": np.arange(k + 1), "y": errors},
            "here": {"x": [k], "y": [now.error]},
            "example": {"x": batch.states[row], "y": now.targets[[row]]},
        }
        if now.error > MOST_ERROR:
            series["verdict"] = label(MOST_ITERATIONS / 2, MOST_ERROR, "off the scale")
        readouts = {
            "error": _brief(now.error, 3),
            "exact_error": number(exact, 3),
            "largest_error": _brief(np.abs(now.q - truth).max()),
            "bound": _brief(fitted_q.error_bound(truth.max(), fitting_errors, GAMMA)),
            "earned": percent(share, 1),
            "extreme": _brief(extreme, 1),
            "reward": number(batch.rewards[row], 0),
            "ahead": _brief(ahead),
            "target": _brief(target),
            "k": number(max(k, 1), 0),
            "previous": number(max(k - 1, 0), 0),
        }
        after, error = f"after {k} regression{'s' * (k != 1)}", readouts["error"].text
        if not k:
            state = (
                "Q starts at 0 everywhere. Press Next iteration to compute the first targets and fit them."
            )
        elif abs(extreme) > 2:
            state = (
                f"Every return is between 0 and 1, yet {after} the fit reaches {readouts['extreme'].text}."
            )
        elif exact > now.error / 2:
            state = f"The error is {error} {after}, and the rewards are still spreading back from the doors."
        else:
            state = (
                f"The error is {error} {after}, mostly from imperfect fits: exact backups leave {exact:.3f}."
            )
        summary = f"{state} The greedy policy earns {readouts['earned'].text} of the most possible."
        flags = {kind: self.regressor == kind for kind in ("trees", "tiles", "linear")}
        return Frame(summary=summary, series=series, readouts=readouts, flags=flags)
