"""Numbers written with as many digits as their intervals warrant."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TypeAlias

NONE = "n/a"
Format: TypeAlias = Callable[[float | None], str]


def formatter(precision: float) -> Format:
    """Writes numbers to the place of the second digit of `precision`."""
    places = 1 - math.floor(math.log10(precision)) if 0 < precision < math.inf else 2

    def written(value: float | None) -> str:
        if value is None or not math.isfinite(value):
            return NONE
        plain = places <= 7 and abs(value) < 1e12
        text = f"{value:z,.{max(places, 0)}f}" if plain else f"{value:z.3g}"
        return text.replace("-", "−")

    return written


def formatter_for(value: float, interval: tuple[float, float] | None) -> Format:
    width = interval[1] - interval[0] if interval else 0
    return formatter(width / 2 if width > 1e-9 * abs(value) else abs(value) / 10)


def span(interval: tuple[float, float] | None, written: Format) -> str:
    return f"{written(interval[0])} to {written(interval[1])}" if interval else NONE


def significant(value: float, digits: int = 5) -> str:
    return f"{value + 0.0:.{digits}g}".replace("-", "−")
