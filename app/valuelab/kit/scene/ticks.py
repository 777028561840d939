"""Which values get a tick, and how each is written."""

from __future__ import annotations

import math
from typing import TypeAlias

from valuelab.kit import number

Tick: TypeAlias = tuple[float, str]


def round_ticks(low: float, high: float, count: int = 5, least_step: float = 0) -> list[Tick]:
    """Multiples of 1, 2 or 5 times a power of ten, with as near to `count` steps as those allow.

    BokehJS has the same rule, and applies it to the axes whose extents move in the page.
    """
    span = high - low
    if not 0 < span < math.inf:
        return []
    decade = 10.0 ** math.floor(math.log10(span / count))
    steps = (decade * multiple for multiple in (1, 2, 5, 10))
    step = max(min(steps, key=lambda each: abs(span / each - count)), least_step)
    digits = max(0, -math.floor(math.log10(step) + 1e-9))
    multiples = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    values = [round(step * k, digits) for k in multiples]
    if step < max(-low, high) / 10:  # as powers of ten, with two figures each, neighbours would read alike
        figures = math.ceil(math.log10(max(-low, high) / step))
        written = f"z,.{digits}f" if digits <= 7 and max(-low, high) < 1e12 else f".{figures}e"
        return [(value, format(value, written).replace("-", "−")) for value in values]
    return [(value, number(value, min(digits, 6) if value else 0, tiny=True).text) for value in values]


def power_ticks(low: float, high: float, count: int = 5) -> list[Tick]:
    """Powers of ten between two positive values, skipping some if there are many more than `count`."""
    first, last = math.ceil(math.log10(low) - 1e-9), math.floor(math.log10(high) + 1e-9)
    powers = range(first, last + 1, max(1, math.ceil((last - first + 1) / (count + 1))))
    return [
        (10.0**p, number(10.0**p, min(max(-p, 0), 4), tiny=True).text.removeprefix("1.0×")) for p in powers
    ]
