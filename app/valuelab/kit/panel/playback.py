"""A scene's playback in Panel: a button that redraws the frame on show, with no call on the model."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import panel as pn

from valuelab.kit import Frame
from valuelab.kit.scene.playback import Playback

SHORTEST_TICK = 0.05  # seconds: each tick is a message to the browser


class PlaybackButton:
    """Python can't tell who prefers reduced motion, so it never starts by itself, and moves in steps."""

    def __init__(self, playback: Playback, draw: Callable[[Frame], None]) -> None:
        self._playback, self._draw = playback, draw
        self._frame, self._now = Frame(""), math.inf
        self._seconds = max(playback.seconds, SHORTEST_TICK)
        self._clock: Any = None
        self.widget = pn.widgets.Toggle(label=playback.label)
        self.widget.param.watch(self._toggle, "value")

    def show(self, frame: Frame) -> None:
        self._frame, self._now = frame, self._now if self.widget.value else math.inf
        self._draw(self._playback.at(frame, self._now))

    def _toggle(self, event: Any) -> None:
        self.widget.label = "Pause" if event.new else self._playback.label
        if event.new:
            self._clock = pn.state.add_periodic_callback(self._tick, period=round(1000 * self._seconds))
        else:
            self._clock.stop()

    def _tick(self) -> None:
        first, last = self._playback.span(self._frame)
        self._now = first if self._now >= last else self._now + self._seconds / self._playback.seconds
        if self._now >= last and not self._playback.loop:
            self.widget.value = False
        self.show(self._frame)
