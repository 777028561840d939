"""Recorded runs of DQN, CQL, IQL and cloning on four fixed logs: what each claims, and what it earns."""

from __future__ import annotations

import numpy as np
import param

from valuelab.figures import recorded
from valuelab.kit import Frame, Player, Preset, Readout, number
from valuelab.kit.model.frame import Series
from valuelab_sims.envs import junctions
from valuelab_sims.traces import Variant

VALUES = (1.0, 1e5)  # the ends of the logarithmic axis; a value beyond them is drawn at the edge
ROUTE_VALUES = (0.0, 20.0)  # the same, for the plain axis that the routes' small values get


def _method(variant: Variant) -> str:
    return variant.name.removesuffix(f", log {variant.settings['log']}")


def _readout_name(variant: Variant) -> str:
    """Such as `dqn`, `cql_0_1` or `iql`."""
    alpha = variant.settings["cql_alpha"]
    return f"cql_{alpha:g}".replace(".", "_") if alpha else str(variant.settings["method"])


class OfflineRuns(recorded.Recorded):
    title = "Offline, a learner’s claims say little about what it will earn"
    traces = ("offline.npz", "stitching.npz")
    player = Player("checkpoint", 1, 0.25)
    presets = {
        "narrow": Preset("An expert’s log", {}),
        "mixed": Preset("A mixed log", {"log": "mixed"}),
        "random": Preset("A random log", {"log": "random"}),
        "stitching": Preset("Routes to stitch", {"log": "routes"}),
    }

    log = param.Selector(
        objects={"Narrow": "narrow", "Mixed": "mixed", "Random": "random", "Routes": "routes"},
        label="Log",
        doc="The data: one of three logs of CartPole, or of routes along causeways.",
    )

    @property
    def trace_name(self) -> str:
        return self.traces[-1 if self.log == "routes" else 0]

    def _marks(self, name: str, variants: list[Variant], key: str) -> dict[str, Series]:
        """A dot and an interval in each variant's row, and single seeds if they are asked for."""
        rows = np.arange(len(variants))
        y, low, high = (
            np.array([recorded.across_training(each, key)[part][self.position(each)] for each in variants])
            for part in ("y", "low", "high")
        )
        series: dict[str, Series] = {name: {"x": y, "y": rows, "x0": low, "x1": high, "y0": rows, "y1": rows}}
        if self.show_seeds:
            seeds = np.array([each[key][self.position(each)] for each in variants])
            series[f"{name}_seeds"] = {"x": seeds.ravel(), "y": rows.repeat(seeds.shape[1]) + 0.2}
        return series

    def _log(self, variants: list[Variant]) -> dict[str, Series]:
        holder = next((each for each in variants if "log_states" in each.arrays), variants[0])
        states = holder["log_states"][:, -2:].astype(float)
        if self.log == "routes":
            ways = {
                "east": holder["log_actions"] == junctions.EAST,
                "north": holder["log_actions"] == junctions.NORTH,
            }
            return {way: {"x": states[among, 0], "y": states[among, 1]} for way, among in ways.items()}
        angle, spin = np.degrees(states).T
        pushes = {"left": holder["log_actions"] == 0, "right": holder["log_actions"] == 1}
        return {push: {"x": angle[among], "y": spin[among]} for push, among in pushes.items()}

    def _numbers(self, variant: Variant) -> dict[str, Readout]:
        claims = variant.settings["method"] != "cloning"
        digits = int(self.log == "routes")
        return {
            "return": number(self.now(variant, "returns"), digits),
            "claimed": number(self.now(variant, "claimed"), digits) if claims else Readout(None, "nothing"),
            "earned": number(self.now(variant, "earned"), digits),
        }

    def frame(self) -> Frame:
        variants = self.find(f"with log = {self.log!r}", lambda settings: settings["log"] == self.log)
        best, rows = variants[0].task.best_return, np.arange(len(variants))
        series = self._log(variants) | self._marks("return", variants, "returns")
        series |= self._marks("claimed", variants, "claimed") | self._marks("earned", variants, "earned")
        series["gaps"] = {"x0": series["earned"]["x"], "x1": series["claimed"]["x"], "y0": rows, "y1": rows}
        right = series["return"]["x"]
        series["bars"] = {"left": 0 * rows, "right": right, "bottom": rows + 0.09, "top": rows - 0.09}

        methods, numbers = [_method(each) for each in variants], [self._numbers(each) for each in variants]
        pairs = [f"{each['claimed'].text} / {each['earned'].text}" for each in numbers]
        low, high = ROUTE_VALUES if self.log == "routes" else VALUES
        for name, x, words in (
            ("names", 0, methods),
            ("scores", best, [each["return"].text for each in numbers]),
            ("value_names", low, methods),
            ("pairs", high, pairs),
        ):
            series[name] = {"x": np.full(len(rows), x), "y": rows, "text": words}

        gamma = variants[0].settings["gamma"]
        routes = self.log == "routes"
        readouts = {"ceiling": number(best if routes else 1 / (1 - gamma) if gamma < 1 else np.inf, 0)}
        for variant, each in zip(variants, numbers, strict=True):
            readouts |= {f"{_readout_name(variant)}_{key}": readout for key, readout in each.items()}
        worst, top = (numbers[pick(right)]["return"].text for pick in (np.argmin, np.argmax))
        return Frame(
            summary=(
                f"{self.opening(variants[0], 'updates')} {methods[0]} claims {numbers[0]['claimed'].text} and "
                f"earns a discounted {numbers[0]['earned'].text}. The returns run from {worst} "
                f"({methods[np.argmin(right)]}) to {top}, of a possible {best:g}."
            ),
            series=series,
            extents={"rows": (len(rows) - 0.6, -0.75), "return": (0, 1.04 * best)},
            flags={"routes": routes, "cartpole": not routes},
            readouts=readouts,
        )
