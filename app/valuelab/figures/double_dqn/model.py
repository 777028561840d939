"""The largest of several noisy estimates is too high, unless another network scores it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np
import param

from valuelab.kit import Action, Frame, Preset, Run, Stepped, label, number
from valuelab.kit.model.frame import Series
from valuelab_sims import maximisation
from valuelab_sims.arrays import Floats

BLOCK = 1000  # draws are made a block at a time, each from a generator of its own
EDGES = np.linspace(-6.1, 8.1, 72)  # bins 0.2 wide, one of them centred on 0


@dataclass(frozen=True)
class Draws:
    """One block at σ = 1: the DQN and double targets (2, BLOCK), and its first pair of networks (2, actions)."""

    targets: Floats
    example: Floats


def _draw(seed: int, actions: int, correlation: float, block: int) -> Draws:
    rng = np.random.default_rng([seed, block])
    online, target = maximisation.noisy_networks(rng, BLOCK, actions, correlation)
    targets = [maximisation.next_value(chooser, target) for chooser in (target, online)]
    return Draws(np.stack(targets), np.stack([online[0], target[0]]))


class DoubleDQN(Stepped[Draws]):
    title = "The best of several noisy estimates is too high, though every action is worth 0"
    buttons = {"repeat": Action("Draw 1,000 more", "repeats", 1000)}
    same_run = ("sigma", "repeats")
    presets = {
        "independent": Preset("Independent errors", {}),
        "many": Preset("100 actions", {"actions": 100}),
        "similar": Preset("Similar networks", {"correlation": 0.7}),
        "just-copied": Preset("Just copied", {"correlation": 1}),
    }

    actions = param.Integer(
        10, bounds=(1, 100), label="Actions", doc="How many estimates the maximum is over."
    )
    sigma = param.Number(
        1.0, bounds=(0, 2), step=0.05, label="Noise σ", doc="The spread of each estimate's error."
    )
    correlation = param.Number(
        0.0, bounds=(0, 1), step=0.01, label="Correlation ρ", doc="How alike the two networks' errors are."
    )
    repeats = param.Integer(
        1000, bounds=(100, 100_000), step=100, label="Draws", doc="How many pairs of networks are drawn."
    )
    seed = param.Integer(0, bounds=(0, 999), label="Seed", doc="Which errors are drawn.")

    def start(self) -> Run[Draws]:
        return Run.of(partial(_draw, self.seed, self.actions, self.correlation))

    def last_stage(self) -> int:
        return (int(self.repeats) - 1) // BLOCK

    def draw(self, blocks: list[Draws], /) -> Frame:
        repeats = min(self.repeats, BLOCK * len(blocks))
        targets = self.sigma * np.hstack([block.targets for block in blocks])[:, :repeats]
        counts = np.array([np.histogram(row, len(EDGES) - 1, (EDGES[0], EDGES[-1]))[0] for row in targets])
        online, target = self.sigma * blocks[-1].example
        places = np.arange(1, self.actions + 1)
        series: dict[str, Series] = {"networks": {"x": places, "online": online, "target": target}}
        readouts = {}
        for row, (name, side, chooser) in enumerate((("dqn", 1, target), ("double", -1, online))):
            mean, chosen = targets[row].mean(), chooser.argmax()
            readouts[f"mean_{name}"] = number(mean, 3)
            readouts[f"example_{name}"] = number(target[chosen])
            series[f"{name}_bars"] = {
                "left": EDGES[:-1],
                "right": EDGES[1:],
                "bottom": np.zeros(len(EDGES) - 1),
                "top": counts[row] / counts.max(),
                "draws": counts[row],
            }
            series[f"{name}_mean"] = {"x": [mean, mean], "y": [0, side * 1.12]}
            series[f"{name}_label"] = label(mean, side * 1.12, f"mean {number(mean).text}")
            series[f"{name}_choice"] = {"x": [places[chosen]], "y": [target[chosen]]}
            series[f"{name}_name"] = label(
                np.clip(places[chosen], 0.5 + 0.08 * self.actions, 0.5 + 0.92 * self.actions),
                target[chosen],
                "DQN" if name == "dqn" else "double",
            )
        best = online.argmax()
        series["lookup"] = {"x": [places[best]] * 2, "y": [online[best], target[best]]}
        expected = self.sigma * maximisation.expected_maximum(self.actions)
        readouts["expected_dqn"] = number(expected, 3)
        readouts["expected_double"] = number(self.correlation * expected, 3)
        if self.sigma == 0:
            moral = "With no noise to choose among, neither is biased."
        elif self.actions == 1:
            moral = "With one action there is no choice, so neither is biased: any gap from 0 is chance."
        elif self.correlation == 0:
            moral = "With independent errors double DQN has no bias: any gap from 0 is chance."
        else:
            moral = f"With correlated errors, double DQN keeps {self.correlation:.0%} of the bias in the long run."
        return Frame(
            summary=(
                f"Over {repeats:,} draws, DQN’s target averages {readouts['mean_dqn'].text} and double DQN’s "
                f"{readouts['mean_double'].text}; the truth is 0. {moral}"
            ),
            series=series,
            extents={"actions": (0.5 - self.actions / 30, self.actions * 31 / 30 + 0.5)},
            readouts=readouts,
        )
