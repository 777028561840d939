"""States of the figures that nobody tuned to, and a way to compute them as the worker does."""

from __future__ import annotations

import json
import random
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from valuelab import registry
from valuelab.kit import Model
from valuelab.kit.model.controls import Control, Value
from valuelab.resources import read_traces
from valuelab.runtime.worker import service

SMALL, LARGE = (0.02, 0.2), (0.8, 0.98)  # shares of the way along a slider
SHAKE = 0.05  # how far the other sliders of real numbers stray, as a share of their range


class Move(NamedTuple):
    """A state in which one control has been taken to a setting."""

    control: str
    state: dict[str, Value]

    def __str__(self) -> str:
        return f"{self.control}={json.dumps(self.state[self.control]).strip(chr(34))}"


def model_of(figure_id: str) -> type[Model]:
    model = registry.model_of(figure_id)
    service.recordings.update(read_traces(model.traces))
    return model.fitted(service.recordings)


def slices(figure_id: str, state: Mapping[str, Value]) -> Iterator[str]:
    """Every frame of a state, as the JSON that the worker sends."""
    yield (yield from service.frames(figure_id, json.dumps(state)))


def _along(control: Control, share: float, start: Any = None) -> Value:
    assert control.min is not None and control.max is not None
    position = (control.min if start is None else start) + share * (control.max - control.min)
    return control.check(control.nearest(position))


def _shaken(model: type[Model], state: Mapping[str, Value], rng: random.Random) -> dict[str, Value]:
    """A state near this one, with a fresh seed, so that no memo holds its work."""
    shaken = dict(state)
    for name, control in model.controls().items():
        if name == "seed":
            shaken[name] = _along(control, rng.random())
        elif control.kind == "number":
            shaken[name] = _along(control, rng.uniform(-SHAKE, SHAKE), state[name])
    return shaken


def moves(figure_id: str) -> list[Move]:
    """Each slider at a small and at a large setting, and every option of each other control."""
    model, rng, found = model_of(figure_id), random.Random(figure_id), []
    named = [model.defaults(), *map(model.preset, model.presets)]
    candidates = [*named, *model.extremes(model.defaults())]
    for name, widget in registry.view_of(figure_id).widgets.items():
        control, flag = widget.control, widget.when
        # A control that shows only sometimes is moved from a state in which it does.
        start = next(
            s for s in candidates if not flag or model(service.recordings, **s).frame().flags.get(flag)
        )
        settings = (
            [_along(control, rng.uniform(*shares)) for shares in (SMALL, LARGE)]
            if control.step
            else control.extremes
        )
        found += [Move(name, _shaken(model, start, rng) | {name: setting}) for setting in settings]
    return found


def corners(figure_id: str) -> list[dict[str, Value]]:
    """Each preset with every whole number at its greatest: the most work that a link can ask for."""
    model = model_of(figure_id)
    greatest = {name: c.extremes[-1] for name, c in model.controls().items() if c.kind == "integer"}
    states = (model.preset(name) | greatest for name in model.presets)
    return list({json.dumps(state): state for state in states}.values())
