"""Turn a run into tensors and plain values and back, so that resuming it needs no pickled objects.

A class lists, in `saved`, the attributes that change while it trains.
"""

from __future__ import annotations

from typing import Any

import numpy as np
import torch


def capture(thing: Any) -> Any:
    """The result shares memory with `thing`, so write it out before training goes on."""
    if hasattr(thing, "saved"):
        return {name: capture(getattr(thing, name)) for name in thing.saved}
    if isinstance(thing, list):
        return [capture(item) for item in thing]
    if isinstance(thing, np.ndarray):
        return torch.from_numpy(thing)
    if isinstance(thing, np.random.Generator):
        return thing.bit_generator.state
    return thing


def restore(thing: Any, state: Any) -> Any:
    """Put a captured state into a freshly made `thing`, and return it. Tensors are filled in place."""
    if hasattr(thing, "saved"):
        for name in thing.saved:
            setattr(thing, name, restore(getattr(thing, name), state[name]))
    elif isinstance(thing, list):
        thing[:] = [restore(item, part) for item, part in zip(thing, state, strict=True)]
    elif isinstance(thing, np.random.Generator):
        thing.bit_generator.state = state
    elif isinstance(thing, torch.Tensor):
        thing.detach().copy_(state)
    else:
        return state.numpy() if isinstance(thing, np.ndarray) else state
    return thing
