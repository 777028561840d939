"""Value Lab: an interactive course on value-based reinforcement learning."""

# The browser imports this package too, and has neither Panel nor torch: these names load when they are asked for.
from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from valuelab.api import figure

__all__ = ["figure"]
_HOMES = {"figure": "valuelab.api", "load_agent": "valuelab.backend.trained"}


def __getattr__(name: str) -> Any:
    from importlib import import_module

    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
