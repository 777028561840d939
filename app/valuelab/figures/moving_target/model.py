"""Off-policy TD diverges on two states, until its target is held still for long enough."""

from __future__ import annotations

from functools import lru_cache

import numpy as np
import param

from valuelab.figures.rounding import apart_from
from valuelab.kit import Frame, Model, Preset, Readout, label, number
from valuelab.kit.model.frame import Series
from valuelab_sims import target_network as lagged
from valuelab_sims import w2w
from valuelab_sims.arrays import Floats, Ints

UPDATES = 1000
PERIODS = np.arange(1, 1001)
DRAWN_PERIODS = np.geomspace(1, PERIODS[-1], 120).round().astype(int)
TAUS = np.geomspace(0.001, 1, 120)
TRUTH = np.array([lagged.GAMMA, 1.0])
REACH, GONE = 30, 5000  # from the truth: how far the path's plot extends, and how far a path is followed
SYSTEMS = {
    "off-policy": lagged.two_states(lagged.OFF_POLICY),
    "on-policy": lagged.two_states(lagged.ON_POLICY),
}


@lru_cache(maxsize=256)
def _sweep(data: str, step_size: float, polyak: bool) -> tuple[dict[str, Series], int | None]:
    """The radius at every C or τ, here and on w→2w, and the smallest C at which this problem is stable."""
    system, hopeless = SYSTEMS[data], w2w.update_of(w2w.FIRST, lagged.GAMMA)
    radii = lagged.copy_radius(system, step_size, PERIODS)
    stable = PERIODS[radii < 1]
    x: Floats | Ints
    if polyak:
        x, y = TAUS, lagged.polyak_radius(system, step_size, TAUS)
        other = lagged.polyak_radius(hopeless, step_size, TAUS)
    else:
        x, y = DRAWN_PERIODS, radii[DRAWN_PERIODS - 1]
        other = lagged.copy_radius(hopeless, step_size, DRAWN_PERIODS)
    end = 0 if polyak else -1
    series: dict[str, Series] = {
        "sweep": {"x": x, "y": y, "w2w": other},
        "w2w_label": label(x[end], other[end], "w→2w: no lag helps"),
    }
    return series, int(stable[0]) if len(stable) else None


def _in_view(weights: Floats) -> Series:
    """The two values along a path, until it has gone too far to come back into view."""
    with np.errstate(over="ignore", invalid="ignore"):
        points = weights @ lagged.FEATURES.T
    near = np.logical_and.accumulate(np.abs(points - TRUTH).max(axis=1) < GONE)
    return {"x": points[near, 0], "y": points[near, 1]}


class MovingTarget(Model):
    title = "Holding the target still can turn divergence into convergence"
    presets = {
        "no-lag": Preset("No target network", {}),
        "frozen": Preset("Copy every 50", {"period": 50}),
        "polyak": Preset("Polyak average", {"target": "polyak"}),
        "on-policy": Preset("On-policy data", {"data": "on-policy"}),
    }

    period = param.Integer(
        1, bounds=(1, int(PERIODS[-1])), label="Updates per copy, C", doc="How long the target stays frozen."
    )
    data = param.Selector(
        objects={"Off-policy": "off-policy", "On-policy": "on-policy"},
        label="Data",
        doc="Off-policy, nine updates in ten are of the first state; on-policy, half are.",
    )
    step_size = param.Number(
        0.2, bounds=(0.01, 0.6), step=0.01, label="Step size α", doc="How far each update moves."
    )
    target = param.Selector(
        objects={"Copied": "copy", "Averaged": "polyak"},
        label="Target weights",
        doc="Copied every C updates, or moved a fraction τ after each (Polyak averaging).",
    )
    tau = param.Number(
        0.02, bounds=(0.001, 1), step=0.001, label="Averaging rate τ", doc="How far an averaged target moves."
    )

    def frame(self) -> Frame:
        system, polyak = SYSTEMS[self.data], self.target == "polyak"
        if polyak:
            online, frozen = lagged.polyak_path(system, self.step_size, self.tau, UPDATES)
            frozen = frozen[:: round(1 / self.tau)]
            radius = lagged.polyak_radius(system, self.step_size, np.array([self.tau]))[0]
        else:
            online, frozen = lagged.copy_path(system, self.step_size, self.period, UPDATES)
            radius = lagged.copy_radius(system, self.step_size, np.array([self.period]))[0]
        sweep, smallest = _sweep(self.data, self.step_size, polyak)
        v1, v2 = lagged.FEATURES @ online[-1]
        readouts = {
            "radius": apart_from(1, radius, 4),
            "smallest_stable_period": number(smallest, 0) if smallest else Readout(None, "none"),
            "v1": number(v1, 3),
            "v2": number(v2, 3),
            "alpha": number(self.step_size),
            "period": number(self.period, 0),
            "tau": number(self.tau, 3),
        }
        diverges = radius > 1
        series = {
            **sweep,
            "here": {"x": [self.tau if polyak else self.period], "y": [radius]},
            "diverging" if diverges else "path": _in_view(online),
            "copies": _in_view(frozen[:250]),
        }
        if diverges:
            series["verdict"] = label(TRUTH[0] - REACH, TRUTH[1] + REACH, "diverges")
        span = "1/τ updates" if polyak else "update" if self.period == 1 else f"{self.period:,} updates"
        return Frame(
            summary=(
                f"In the long run the error is multiplied by {readouts['radius'].text} every {span}, so the values "
                f"{'diverge' if diverges else 'converge'}. After {UPDATES:,} updates they are {readouts['v1'].text} "
                f"and {readouts['v2'].text}; the truth is {lagged.GAMMA} and 1."
            ),
            series=series,
            flags={"copy": not polyak, "polyak": polyak},
            readouts=readouts,
        )
