"""A scene, or any part of one, as JSON. Each record is an object, whose `type` names its class."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from valuelab.kit.scene import marks, panes, playback, widget

RECORDS: dict[str, Any] = {
    name: value
    for module in (marks, panes, playback, widget)
    for name, value in vars(module).items()
    if isinstance(value, type) and is_dataclass(value)
}


def encode(part: Any) -> Any:
    """What `json.dumps` takes. What is meant for Bokeh alone is left out, and NaN is null."""
    if is_dataclass(part):
        kept = {each.name: encode(getattr(part, each.name)) for each in fields(part) if each.compare}
        return {"type": type(part).__name__, **kept}
    if isinstance(part, Mapping):
        return {"type": "Mapping", "items": {key: encode(value) for key, value in part.items()}}
    if isinstance(part, tuple | list):
        return [encode(each) for each in part]
    value = part.item() if isinstance(part, np.generic) else part
    return None if isinstance(value, float) and not math.isfinite(value) else value


def decode(part: Any) -> Any:
    if isinstance(part, list):
        return tuple(map(decode, part))
    if not isinstance(part, dict):
        return part
    if part["type"] == "Mapping":
        return {key: decode(value) for key, value in part["items"].items()}
    return RECORDS[part["type"]](**{name: decode(value) for name, value in part.items() if name != "type"})
