"""The sizes of a network's layers. Needs no torch, so that a study is checked and measured before it starts."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

from valuelab.backend.settings import Settings, StudyError


class Layer(NamedTuple):
    inputs: int  # of one unit
    outputs: int
    places: int = 1  # at which a convolution is applied


def layers(
    settings: Settings, shape: tuple[int, ...], heads: Sequence[int]
) -> tuple[list[Layer], list[list[Layer]]]:
    """The shared layers, and those of each head. Two heads each have a last hidden layer of their own."""
    if settings.convolutions and len(shape) == 1:
        raise StudyError(f"convolutions need a task with pixels, and {settings.task!r} has none")
    trunk = []
    for channels, kernel, stride in settings.convolutions:
        if kernel > (side := min(shape[1:])):
            raise StudyError(f"convolutions: a kernel of {kernel} doesn't fit an image of side {side}")
        sides = [(side - kernel) // stride + 1 for side in shape[1:]]
        trunk.append(Layer(shape[0] * kernel**2, channels, math.prod(sides)))
        shape = (channels, *sides)
    widths = [math.prod(shape), *settings.hidden]
    shared = max(len(widths) - 1, 1)
    trunk += [Layer(*pair) for pair in itertools.pairwise(widths[:shared])]
    return trunk, [[Layer(*pair) for pair in itertools.pairwise([*widths[shared - 1 :], n])] for n in heads]


def q_heads(settings: Settings, actions: int) -> list[int]:
    """The outputs of a Q-network: the state's value and the advantages if it is dueling, or else just Q."""
    return [settings.outcomes] * settings.dueling + [actions * settings.outcomes]
