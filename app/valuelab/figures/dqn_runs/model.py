"""Recorded runs of DQN with one part changed at a time: the return, the Q estimate and the agent playing."""

from __future__ import annotations

from typing import Any

import numpy as np
import param

from valuelab.figures import recorded
from valuelab.figures.dqn_runs.scene import PLAYBACK, scene
from valuelab.figures.recorded import DASHED, DOTTED, SOLID
from valuelab.kit import Frame, Player, Preset, Readout, number, text
from valuelab_sims.summaries import interquartile_mean
from valuelab_sims.traces import Trace, Variant

SOLVED = 0.95  # of the best return: CartPole-v1's threshold of 475
CARTPOLE = [
    "DQN",
    "Double",
    "Polyak",
    "C = 1",
    "C = 10",
    "C = 1000",
    "No replay",
    "No replay, C = 1",
    "Batch of 4",
]
SLOTS = ["DQN on slots", "Double on slots"]
BRICKS = [
    "DQN on bricks",
    "No replay on bricks",
    "C = 1 on bricks",
    "PQN on bricks",
    "PQN without layer norm",
]


def _variant_control(names: list[str]) -> Any:
    return param.Selector(objects=names, label="Variant", doc="Which recorded runs to show.")


def _solved(variant: Variant) -> Readout:
    if variant.best_return is None:
        return Readout(None, "unknown")
    return number(int((variant.chosen_returns() >= SOLVED * variant.best_return).sum()), 0)


class DqnRuns(recorded.Recorded):
    title = "A DQN’s score doesn’t tell you whether its values are right"
    traces = ("ablation.npz",)
    player = Player("playback", 2, 0.04)
    presets = {
        "full": Preset("Full DQN", {"variant": "DQN"}),
        "no-target": Preset("No target network", {"variant": "C = 1"}),
        "no-replay": Preset("No replay", {"variant": "No replay"}),
        "overestimation": Preset("Overestimation", {"variant": "Double on slots"}),
    }

    variant = _variant_control([*CARTPOLE, *SLOTS, *BRICKS])
    seed = recorded.seed_control()
    playback = param.Integer(0, bounds=(0, PLAYBACK), label="Playback", doc="How far through the episode.")

    @classmethod
    def controls_for(cls, trace: Trace) -> dict[str, Any]:
        names = [variant.name for variant in trace.variants]
        ours = list(cls.param["variant"].objects)
        return super().controls_for(trace) | {
            "variant": _variant_control(ours if {*ours} == {*names} else names)
        }

    def frame(self) -> Frame:
        (variant,) = (each for each in self.trace.variants if each.name == self.variant)
        first = self.find("", lambda settings: settings["task"] == variant.settings["task"])[0]
        series = self.curves("return", variant, "returns") | self.curves("claimed", variant, "claimed")
        series |= {"earned": recorded.across_training(variant, "earned")}
        if first is not variant:
            series |= {f"first_{key}": recorded.across_training(first, key) for key in ("returns", "claimed")}
        drawn = [series[name] for name in ("claimed", "earned", "first_claimed") if name in series]
        values = np.concatenate([curve[edge] for curve in drawn for edge in ("low", "high")])
        values = np.append(values[np.isfinite(values)], 0)
        extents = {
            "training": recorded.training_extent(variant),
            "return": recorded.return_extent(variant, first),
            "value": recorded.padded(values.min(), values.max()),
        }
        names = [SOLID + variant.name] + [DOTTED + first.name] * (first is not variant)
        claims = [SOLID + "claimed", DASHED + "earned"] + [f"{name} claims" for name in names[1:]]
        series |= recorded.key("return", extents["training"], extents["return"], *names)
        series |= recorded.key("value", extents["training"], extents["value"], *claims)

        best = variant.best_return
        shown, flags = scene(variant, self.checkpoint, self.seed_index(self.seed), self.playback)
        digits = sum(1 for span in (50, 5) if np.ptp(extents["return"]) < span)  # more for small returns
        readouts = {
            "return": number(self.now(variant, "returns"), digits),
            "claimed": number(self.now(variant, "claimed"), max(digits, 1)),
            "earned": number(self.now(variant, "earned"), max(digits, 1)),
            "peak_claimed": number(np.max(series["claimed"]["y"]), 1),
            "mean_return": number(interquartile_mean(variant["returns"][1:].mean(axis=0)), digits),
            "solved": _solved(variant),
            "seeds": number(len(self.trace.seeds), 0),
            "gamma": Readout(variant.settings["gamma"], f"{variant.settings['gamma']:g}"),
            "seed": text(str(self.trace.seeds[self.seed_index(self.seed)])),
        }
        unit, score = "steps" if variant.settings["log"] == "none" else "updates", readouts["return"].text
        summary = f"{self.opening(variant, unit)} “{variant.name}” " + (
            f"is worth {score} by fitted Q evaluation, with no environment to play in."
            if variant.estimated
            else f"scores {score}{'' if best is None else f' of a possible {best:g}'}."
        )
        if variant.settings["method"] == "cloning":
            readouts["claimed"] = Readout(None, "none")
        elif variant.estimated:
            summary += f" It values the start at {readouts['claimed'].text}."
        else:
            summary += (
                f" It values the start at {readouts['claimed'].text}, "
                f"and earns a discounted {readouts['earned'].text} from there."
            )
        return Frame(
            summary=summary,
            series=series,
            extents=extents,
            flags=flags,
            readouts=readouts | shown,
        )
