"""A long computation that remembers how far it has got."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from time import perf_counter
from typing import Generic, TypeVar

from valuelab.kit.model.frame import Frame

Stage = TypeVar("Stage")

SLICE_SECONDS = 0.04


class Run(Generic[Stage]):
    """Stages 0, 1, 2, …, where `advance(stage, k)` makes stage k + 1 from stage k and leaves that one as it was.

    A `Stepped` model keeps its runs. Any other keeps each in an `lru_cache`, keyed by every control except the
    one that says how far to go. Moving that control then computes only the new stages.
    """

    def __init__(self, first: Stage, advance: Callable[[Stage, int], Stage]) -> None:
        self._stages, self._advance = [first], advance

    @classmethod
    def of(cls, make: Callable[[int], Stage]) -> Run[Stage]:
        """A run whose stages don't depend on one another, such as blocks of trials: `make(k)` is stage k."""
        return cls(make(0), lambda _, k: make(k + 1))

    def slices(self, last: int) -> Iterator[int]:
        """Work towards stage `last`, pausing after each slice of time to yield the stage reached so far."""
        began = perf_counter()
        while (reached := len(self._stages) - 1) < last:
            if perf_counter() - began > SLICE_SECONDS:
                yield reached
                began = perf_counter()
            # Another figure may have taken this run further during the pause.
            if len(self._stages) <= last:
                self._stages.append(self._advance(self._stages[-1], len(self._stages) - 1))

    def frames(self, last: int, draw: Callable[[int], Frame]) -> Iterator[Frame]:
        """A model's partial frames on the way to stage `last`, where `draw(k)` is the picture at stage k."""
        for reached in self.slices(last):
            yield replace(draw(reached), progress=reached / last)

    def through(self, last: int) -> list[Stage]:
        """Stages 0 to `last`, computing any that are missing."""
        for _ in self.slices(last):
            pass
        return self._stages[: last + 1]
