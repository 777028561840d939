"""The order in time of a long table's stages, when words name them."""

from __future__ import annotations

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from valuelab.regime.read.parse_column import fold, known

_DAYS = {"h": 1 / 24, "d": 1.0, "w": 7.0, "m": 30.4, "y": 365.0}
_UNIT = r"(?<![^\W\d_])(hours?|hrs?|days?|weeks?|wks?|months?|mos?|years?|yrs?|[hdwmy])(?![^\W\d_])"
_NUMBER = r"((?:(?<![^\W_])-)?\d+(?:\.\d+)?)"
_MOMENTS = {"screening": -np.inf, "baseline": 0.0, "pre": 0.0, "post": np.inf, "final": np.inf}
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")
MOST_COMPARED = 200  # stages; the rows' order is compared pair by pair


def days_in(name: str) -> float | None:
    """The time that a name such as "Week 4", "month12BMI", "6 weeks" or "baseline" gives, in days."""
    text = fold(re.sub(r"([a-z])([A-Z])", r"\1 \2", name))
    if found := re.search(rf"{_UNIT}[ _.]?{_NUMBER}", text):
        return _DAYS[found[1][0]] * float(found[2])
    if found := re.search(rf"{_NUMBER}[ _.-]?{_UNIT}", text):
        return _DAYS[found[2][0]] * float(found[1])
    return next((_MOMENTS[word] for word in re.findall(r"[^\W\d_]+", text) if word in _MOMENTS), None)


def stage_order(ids: NDArray[Any], stages: NDArray[Any]) -> tuple[list[Any], bool]:
    """The stage column's distinct values, earliest first, and whether the table leaves no doubt of it.

    Numbers in the names decide, and failing those the order of each patient's rows. That is in doubt if
    patients disagree, or if it is alphabetical, as it would be in a table that someone had sorted.
    """
    given = known(stages)
    found, codes = np.unique(stages[given], return_inverse=True)
    labels = found.tolist()
    if stages.dtype.kind == "f" or len(labels) < 2:
        return labels, True
    if keys := _times(labels):
        return [labels[at] for at in sorted(range(len(labels)), key=keys.__getitem__)], True
    if len(labels) > MOST_COMPARED:
        return labels, False
    order, agreed = _by_rows(ids[given], codes, len(labels))
    ordered = [labels[at] for at in order]
    return ordered, agreed and ordered not in (labels, sorted(labels, key=str.casefold))


def _times(labels: list[str]) -> list[Any] | None:
    """A key for each label, if the labels alone put them in order."""
    folded = list(map(fold, labels))
    alike = len({re.sub(_NUMBER, "0", label) for label in folded}) == 1
    dated = any(
        re.search(r"(?<!\d)\d\d?[/.-]\d\d?[/.-]\d\d", label) for label in folded
    )  # day or month first?
    attempts: list[list[Any]] = [
        [tuple(map(float, re.findall(_NUMBER, label))) if alike and not dated else None for label in folded],
        [days_in(label) for label in labels],
        [next((at for at, word in enumerate(ORDINALS) if word in label.split()), None) for label in folded],
    ]
    return next((keys for keys in attempts if None not in keys and len(set(keys)) == len(keys)), None)


def _by_rows(ids: NDArray[Any], codes: NDArray[np.intp], count: int) -> tuple[list[int], bool]:
    """The stages by how each patient's rows follow one another, and whether nearly all patients agree."""
    rows = np.argsort(ids, kind="stable")
    same = ids[rows][1:] == ids[rows][:-1]
    follows = np.zeros((count, count))
    np.add.at(follows, (codes[rows][:-1][same], codes[rows][1:][same]), 1)
    before = follows > follows.T
    for via in range(count):
        before |= before[:, [via]] & before[[via]]
    order = np.argsort(before.sum(axis=0), kind="stable")
    whole = bool((before ^ before.T).sum() == count * (count - 1))
    against = np.tril(follows[np.ix_(order, order)], -1).sum()
    return order.tolist(), whole and bool(against <= 0.05 * follows.sum())
