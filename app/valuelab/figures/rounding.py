"""Rounding a number that a verdict rests on."""

from __future__ import annotations

from valuelab.kit import Readout, number

MOST_DIGITS = 10  # any nearer to its threshold than this, and a value differs by floating point alone


def apart_from(threshold: float, value: float, digits: int) -> Readout:
    """`number`, with as many more decimals as it takes to show which side of the threshold the value is on.

    A factor of 1.0001 diverges, so it mustn't read 1.000. The sign is ignored: nor may −1.0001 read −1.000.
    """
    enough = (more for more in range(digits, MOST_DIGITS) if round(abs(float(value)), more) != threshold)
    return number(value, next(enough, digits))


def percent(share: float, digits: int = 0) -> Readout:
    """A share, which reads 100% only when nothing is missing."""
    return Readout(float(share), f"{apart_from(100, 100 * share, digits).text}%")
