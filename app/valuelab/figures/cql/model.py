"""One state, three actions, and a value that the data never get the chance to correct."""

from __future__ import annotations

from functools import lru_cache

import numpy as np
import param

from valuelab.kit import Action, Frame, Model, Preset, number, spread
from valuelab_sims import cql
from valuelab_sims.arrays import Floats

TRUTH = (1.0, 0.5, 0.0)
START = (1.0, 0.5, 3.0)
MOST_STEPS = 500
LOWEST, HIGHEST = -3.0, 3.9  # what the plots show
ACTIONS = np.arange(1, 4)


@lru_cache(maxsize=64)
def _path(shares: tuple[float, ...], alpha: float, step_size: float) -> Floats:
    return cql.descend(START, TRUTH, shares, alpha, step_size, MOST_STEPS)


class CQL(Model):
    title = "CQL pushes down a high value that the data cannot correct"
    buttons = {"step": Action("Take 50 steps", "steps", 50)}
    presets = {
        "no-penalty": Preset("No penalty", {"steps": 200}),
        "penalty": Preset("With the penalty", {"alpha": 1, "steps": 50}),
        "poor-data": Preset("Poor data", {"alpha": 1, "steps": 200, "data_action": 2}),
        "covered": Preset("Full coverage", {"steps": 200, "mix": 0.5}),
    }

    alpha = param.Number(
        0.0,
        bounds=(0, 5),
        step=0.05,
        label="Penalty weight α",
        doc="How hard unsupported values are pushed down.",
    )
    steps = param.Integer(
        0, bounds=(0, MOST_STEPS), label="Steps", doc="How many gradient steps have been taken."
    )
    step_size = param.Number(
        0.1, bounds=(0.01, 0.5), step=0.01, label="Step size", doc="How far each step moves."
    )
    data_action = param.Integer(
        1, bounds=(1, 3), label="Action in the data", doc="The action that the log holds."
    )
    mix = param.Number(
        0.0,
        bounds=(0, 1),
        step=0.01,
        label="Share of other actions",
        doc="How much of the log holds the other two.",
    )

    def frame(self) -> Frame:
        shares = cql.coverage(len(TRUTH), self.data_action - 1, self.mix)
        path = _path(tuple(shares), self.alpha, self.step_size)
        q = path[self.steps]
        greedy = int(q.argmax())
        push = -np.array(cql.gradient(q.tolist(), TRUTH, shares, self.alpha))
        moving = np.abs(push) > 0.08  # a shorter arrow would be all head
        ends, beside = np.clip(q, LOWEST + 0.75, HIGHEST - 0.4), ACTIONS + 0.37
        curves = {"x": np.arange(MOST_STEPS + 1), **{f"q{a}": path[:, a - 1] for a in ACTIONS}}
        readouts = {
            **{f"q{a}": number(q[a - 1]) for a in ACTIONS},
            "greedy": number(greedy + 1, 0),
            "penalty": number(cql.penalty(q.tolist(), shares)),
            "alpha": number(self.alpha),
        }
        heights = np.where(q < 0, np.maximum(q - 0.8, LOWEST + 0.6), np.maximum(ends, TRUTH))
        words = [readouts[f"q{a}"].text + (" ★" if a == greedy + 1 else "") for a in ACTIONS]
        return Frame(
            summary=self._summary(q, greedy, shares),
            series={
                "bars": {"left": ACTIONS - 0.26, "right": ACTIONS + 0.26, "bottom": [0, 0, 0], "top": q},
                "values": {"x": ACTIONS, "y": heights, "text": words},
                "push": {
                    "x0": beside[moving],
                    "y0": q[moving],
                    "x1": beside[moving],
                    "y1": (q + push)[moving],
                },
                "coverage": {
                    "x": ACTIONS,
                    "y": [LOWEST] * 3,
                    "text": [f"{100 * share:.3g}% of data" for share in shares],
                },
                "ahead": curves,
                "behind": {key: column[: self.steps + 1] for key, column in curves.items()},
                "now": {"x": [self.steps] * 3, "y": q},
                "names": {
                    "x": [MOST_STEPS] * 3,
                    "y": spread(path[-1], 0.42, LOWEST + 0.2, HIGHEST - 0.2),
                    "text": [f"Q({a})" for a in ACTIONS],
                },
            },
            readouts=readouts,
        )

    def _summary(self, q: Floats, greedy: int, shares: list[float]) -> str:
        choice = (
            f"After {self.steps} step{'s' * (self.steps != 1)} the greedy choice is action {greedy + 1}, "
            f"valued at {number(q[greedy]).text} and truly worth {TRUTH[greedy]:g}."
        )
        if TRUTH[greedy] == max(TRUTH):
            return f"{choice} That is the best action."
        if shares[greedy] == 0 and self.alpha == 0:
            return f"{choice} It isn’t in the data, so no step will ever correct it. Raise α."
        if shares[greedy] == 0:
            return f"{choice} It isn’t in the data, so the penalty is pushing it down."
        if shares[greedy] == max(shares) and self.alpha > 0:
            return f"{choice} The penalty favours what the data hold, though action 1 is better."
        return f"{choice} Action 1 is better."
