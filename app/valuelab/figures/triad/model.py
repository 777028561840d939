"""Baird's seven states, with a switch for each ingredient of the deadly triad and a choice of method."""

from __future__ import annotations

from dataclasses import dataclass, fields
from functools import lru_cache

import numpy as np
import param

from valuelab.kit import Frame, Model, Preset, Readout, label, number, spread
from valuelab.kit.model.frame import Series
from valuelab_sims import baird
from valuelab_sims.arrays import Floats, Ints

MOST_SWEEPS = 10**8
DRAWN = np.geomspace(1, MOST_SWEEPS, 400).round().astype(np.int64)
DECADES = 4  # the plot runs from 10⁻⁴ to 10⁴
METHODS = {"td": "TD", "residual": "residual gradient", "gtd2": "GTD2", "tdc": "TDC"}
INGREDIENTS = {
    "approximation": "approximation",
    "bootstrapping": "bootstrapping",
    "off_policy": "off-policy data",
}


@dataclass(frozen=True)
class Outlook:
    """All that doesn't depend on how many sweeps the reader has asked for."""

    learner: baird.Learner
    course: baird.Course  # at each of DRAWN
    radius: float
    reach: int  # the last of DRAWN at which the error is well within what a float can hold
    predicted: Floats  # log₁₀ of an error that changes by `radius` each sweep, and meets the run at `reach`


@lru_cache(maxsize=32)
def _outlook(settings: baird.Settings) -> Outlook:
    learner = baird.Learner(settings)
    course, radius = learner.after(DRAWN), learner.radius()
    last = np.flatnonzero((course.rms_ve > 1e-100) & (course.rms_ve < 1e100))[-1]
    predicted = np.log10(course.rms_ve[last]) + (DRAWN - DRAWN[last]) * np.log10(radius)
    return Outlook(learner, course, radius, int(DRAWN[last]), predicted)


def _factor(value: float) -> Readout:
    """A growth factor, written so that one close to 1 still shows which side it is on."""
    if abs(value - 1) >= 1e-4:
        return number(value, 5)
    parts = "1", "+" if value > 1 else "−", number(abs(value - 1), 4, tiny=True).text
    return Readout(value, "\N{NO-BREAK SPACE}".join(parts))


def _logarithm(errors: Floats) -> Floats:
    return np.log10(np.maximum(np.nan_to_num(errors, nan=1e300), 1e-300))


def _curve(sweeps: Ints, logs: Floats) -> dict[str, Floats]:
    """Errors, given as log₁₀, up to just after they leave the plot for good."""
    end = np.flatnonzero(np.abs(logs) <= DECADES).max(initial=0) + 2
    return {"x": sweeps[:end].astype(float), "y": 10 ** logs[:end].clip(-300, 300)}


def _prediction(outlook: Outlook) -> dict[str, Series]:
    series: dict[str, Series] = {"predicted": _curve(DRAWN, outlook.predicted)}
    last = np.flatnonzero(np.abs(outlook.predicted) < DECADES - 1).max(initial=0)
    if DRAWN[last] > 60:  # the label goes on the curve's left, so it needs this much room
        height = outlook.predicted[last] + (0.5 if outlook.radius > 1 else -0.5)
        series["predicted_label"] = label(DRAWN[last], 10**height, "predicted")
    return series


def _run(course: baird.Course, now: baird.Course, sweeps: int, kind: str) -> dict[str, Series]:
    """Both errors so far. The view has a tone for each `kind` of run."""
    past = sweeps > DRAWN
    ve = _curve(np.append(DRAWN[past], sweeps), _logarithm(np.append(course.rms_ve[past], now.rms_ve)))
    pbe = _curve(np.append(DRAWN[past], sweeps), _logarithm(np.append(course.rms_pbe[past], now.rms_pbe)))
    heights = 10 ** spread(np.log10([pbe["y"][-1], ve["y"][-1]]), 0.8, 0.4 - DECADES, DECADES - 0.4)
    return {
        kind: ve,
        f"{kind}_label": label(ve["x"][-1], heights[1], "√VE"),
        "pbe": pbe,
        "pbe_label": label(pbe["x"][-1], heights[0], "√PBE"),
        "now": {"x": ve["x"][-1:], "y": ve["y"][-1:]},
    }


class Triad(Model):
    title = "It takes all three ingredients to make TD diverge"
    presets = {
        "diverges": Preset("TD", {}),
        "residual": Preset("Residual gradient", {"method": "residual"}),
        "tdc": Preset("TDC", {"method": "tdc", "alpha": 0.005}),
        "patience": Preset("GTD2, much later", {"method": "gtd2", "sweeps": 30_000_000}),
    }

    approximation = param.Boolean(
        True, label="Approximation", doc="The states share weights. Switched off, each has its own."
    )
    bootstrapping = param.Boolean(
        True, label="Bootstrapping", doc="The target is an estimate. Switched off, it is the return."
    )
    off_policy = param.Boolean(
        True,
        label="Off-policy data",
        doc="Evaluate always going to state 7. Switched off, evaluate the random jumps that made the data.",
    )
    method = param.Selector(
        objects={"TD": "td", "Residual": "residual", "GTD2": "gtd2", "TDC": "tdc"},
        label="Method",
        doc="How a bootstrapped error changes the weights.",
    )
    sweeps = param.Integer(
        1000, bounds=(0, MOST_SWEEPS), label="Sweeps", doc="How many times all seven states are updated."
    )
    gamma = param.Number(
        0.99, bounds=(0, 0.99), step=0.01, label="Discount γ", doc="How much the next state counts."
    )
    alpha = param.Number(
        0.01, bounds=(0.001, 0.5), step=0.001, label="Step size α", doc="How far each sweep moves w."
    )
    beta = param.Number(
        0.05,
        bounds=(0.001, 0.5),
        step=0.001,
        label="Second step size β",
        doc="How far each sweep moves u, the second weights of GTD2 and TDC.",
    )

    def frame(self) -> Frame:
        settings = baird.Settings(**{each.name: getattr(self, each.name) for each in fields(baird.Settings)})
        outlook = _outlook(settings)
        now = outlook.learner.after(np.array([self.sweeps]))
        end = min(self.sweeps, outlook.reach)
        readouts = {
            "rms_ve": number(now.rms_ve[0], 3, tiny=True),
            "rms_pbe": number(now.rms_pbe[0], 3, tiny=True),
            "radius": _factor(outlook.radius),
            "growth": _factor(outlook.learner.growth(end)) if end else Readout(None, "not yet"),
            "upper": number(now.values[0, 0]),  # states 1 to 6 start alike, and so they stay alike
            "lower": number(now.values[0, -1]),
            "alpha": number(self.alpha, 3),
            "beta": number(self.beta, 3),
            "gamma": number(self.gamma),
        }
        rule = self.method if self.bootstrapping else "returns"
        diverges = outlook.radius > 1
        kind = "diverging" if diverges else rule if rule in ("td", "returns") else "gradient"
        flags = {name: getattr(self, name) for name in INGREDIENTS} | {"helper": rule in ("gtd2", "tdc")}
        return Frame(
            summary=self._summary(diverges, readouts),
            series=_prediction(outlook)
            | (_run(outlook.course, now, self.sweeps, kind) if self.sweeps else {}),
            flags=flags | {name: name == rule for name in (*METHODS, "returns")},
            readouts=readouts,
        )

    def _summary(self, diverges: bool, readouts: dict[str, Readout]) -> str:
        missing = [words for name, words in INGREDIENTS.items() if not getattr(self, name)]
        if len(missing) == len(INGREDIENTS):
            setting = "With none of the three"
        else:
            setting = f"Without {' or '.join(missing)}" if missing else "With all three"
        method = METHODS[self.method] if self.bootstrapping else "Monte Carlo"
        if self.method != "td" and self.bootstrapping:
            verdict = "diverges at these step sizes" if diverges else "converges"
        else:
            verdict = "diverges" if diverges else "converges" if missing else "converges at this discount"
        growth = readouts["growth"].value
        detour = ""
        if isinstance(growth, float) and growth != 1 and (growth > 1) != diverges:
            detour = f", and {'falling' if diverges else 'rising'} for now"
        return (
            f"{setting}, {method} {verdict}: in the long run, each sweep multiplies the error by "
            f"{readouts['radius'].text}. After {self.sweeps:,} sweep{'s' * (self.sweeps != 1)}, "
            f"√VE is {readouts['rms_ve'].text}{' to compute' * (readouts['rms_ve'].value is None)}{detour}."
        )
