"""Gymnasium's spaces as a network meets them: which are accepted, and how an observation becomes its input."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import spaces

from valuelab.backend.settings import StudyError


@dataclass(frozen=True)
class Encoding:
    """An observation is stored as a *frame*: an index, a vector, or an image with its channels first."""

    shape: tuple[int, ...]  # of an observation, as the environment gives it
    actions: int
    first_action: int = 0
    categories: int = 0  # of a Discrete observation
    first_category: int = 0
    in_bytes: bool = False
    scale: float = 1.0  # takes bytes to [0, 1]

    @classmethod
    def of(cls, observations: spaces.Space[Any], actions: spaces.Space[Any]) -> Encoding:
        if not isinstance(actions, spaces.Discrete):
            raise StudyError(f"its actions are {type(actions).__name__}, and Q-learning needs Discrete ones")
        acting = int(actions.n), int(actions.start)
        if isinstance(observations, spaces.Discrete):
            return cls((), *acting, int(observations.n), int(observations.start))
        if not isinstance(observations, spaces.Box):
            raise StudyError(
                f"its observations are {type(observations).__name__}, and only Box and Discrete ones are "
                "supported. gymnasium.wrappers.FlattenObservation turns most others into a Box"
            )
        in_bytes = observations.dtype in (np.uint8, np.bool)
        scale = 1 / max(int(observations.high.max()), 1) if in_bytes else 1.0
        return cls(observations.shape, *acting, in_bytes=in_bytes, scale=scale)

    @property
    def channels_last(self) -> bool:
        """Gymnasium's images are (height, width, channels). A first axis shorter than both others is channels."""
        return len(self.shape) == 3 and self.shape[0] >= min(self.shape[1:])

    @property
    def frame_shape(self) -> tuple[int, ...]:
        if self.channels_last:
            return (self.shape[2], *self.shape[:2])
        if len(self.shape) in (2, 3):
            return (1, *self.shape)[-3:]
        return (math.prod(self.shape),)

    @property
    def dtype(self) -> type[np.generic]:
        return np.int32 if self.categories else np.uint8 if self.in_bytes else np.float32

    def input_shape(self, frames: int) -> tuple[int, ...]:
        return (frames * (self.categories or self.frame_shape[0]), *self.frame_shape[1:])

    def frames(self, observations: Any) -> np.ndarray:
        """A sequence of observations, checked, as frames (count, *frame_shape)."""
        given = np.asarray(observations)
        if given.shape[1:] != self.shape or given.dtype.kind not in "biuf":
            raise StudyError(
                f"an observation should be numbers of shape {self.shape}, "
                f"but is {given.dtype} of shape {given.shape[1:]}"
            )
        if given.dtype.kind == "f" and not np.isfinite(given).all():
            raise StudyError("an observation holds NaN or an infinity")
        if self.categories or (self.in_bytes and given.dtype != np.uint8):
            low, high = self.first_category, self.first_category + (self.categories or 256) - 1
            if (wrong := (given < low) | (given > high) | (given % 1 != 0)).any():
                raise StudyError(
                    f"an observation holds {given[wrong][0]}, not a whole number from {low} to {high}"
                )
            given = given.astype(np.int64) - low
        if self.channels_last:
            given = np.moveaxis(given, -1, 1)
        return given.astype(self.dtype, copy=False).reshape(len(given), *self.frame_shape)

    def inputs(self, history: np.ndarray) -> np.ndarray:
        """Frames (agents, batch, frames, *frame_shape), oldest first, as (agents, batch, *input_shape)."""
        if self.categories:
            history = (history == np.arange(self.categories)).astype(np.float32)
        return history.reshape(*history.shape[:2], -1, *self.frame_shape[1:])
