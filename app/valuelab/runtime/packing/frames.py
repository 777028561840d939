"""Packs the frames of many states small, for a page to show before Python is live.

A pack is the length of some JSON as four bytes, that JSON, and then the numbers of all its arrays: every low byte,
every middle byte, and every high one. The JSON gives each array's length and how often it was differenced, and its
frames hold an array's place in that list.
"""

from __future__ import annotations

import json
import zlib
from binascii import a2b_base64
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from valuelab.runtime.packing.bytecode import announce
from valuelab.runtime.worker import service

MOST_BYTES = 150_000
# Bits dropped from a float32. They leave a plotted number right to one part in 65,000, or in 4,000 if space is short.
# The number behind a readout is then cut to five figures too. Its text is always the live one.
FINE, COARSE = 8, 12
Record = dict[str, Any]  # a move, and its frame


@cache
def _coded(sent: str, dropped: int) -> tuple[int, bytes]:
    """An array's rounded bit patterns, differenced as often as makes them smallest, with the sign in the last bit."""
    single = np.clip(np.frombuffer(a2b_base64(sent), "<f8"), -3e38, 3e38).astype("<f4")
    single[np.isnan(single)] = np.nan  # one with every bit set would round to a number
    changes = (single.view("<i4") + (1 << dropped - 1)) >> dropped << dropped
    found = []
    for order in (1, 2, 3):
        changes = np.diff(changes, prepend=np.int32(0))
        codes = (changes >> dropped << 1) ^ (changes >> 31)
        found.append((np.log2(1 + codes).sum() + (codes > 0).sum(), order, codes.astype("<u4").tobytes()))
    return min(found)[1:]


def _short(value: object) -> object:
    return float(f"{value:.5g}") if isinstance(value, float) else value


def _arrays(frame: Record) -> Iterator[tuple[str, Record, str]]:
    """Each array's name, and where the frame holds it."""
    for name, holder in (*frame["series"].items(), *frame["images"].items()):
        yield from ((f"{name} {key}", holder, key) for key in holder if isinstance(holder[key], str))


def packed(records: list[Record], dropped: int) -> bytes:
    """A gzipped pack. One column's arrays lie together, since neighbouring states' are much alike."""
    names: dict[tuple[int, bytes], str] = {}
    for record in records:
        for name, holder, key in _arrays(record["frame"]):
            names.setdefault(_coded(holder[key], dropped), name)
    places = {array: place for place, array in enumerate(sorted(names, key=names.__getitem__))}

    def numbered(frame: Record) -> Record:
        frame = frame | {kind: {k: dict(v) for k, v in frame[kind].items()} for kind in ("series", "images")}
        for _, holder, key in _arrays(frame):
            holder[key] = places[_coded(holder[key], dropped)]
        if dropped == COARSE:
            frame["readouts"] = {k: (_short(value), text) for k, (value, text) in frame["readouts"].items()}
        return frame

    head = {
        "dropped": dropped,
        "arrays": [(len(codes) // 4, order) for order, codes in places],
        "records": [record | {"frame": numbered(record["frame"])} for record in records],
    }
    text = json.dumps(head, separators=(",", ":"), ensure_ascii=False).encode()
    numbers = np.frombuffer(b"".join(codes for _, codes in places), np.uint8).reshape(-1, 4)[:, :3].T
    return zlib.compress(len(text).to_bytes(4, "little") + text + numbers.tobytes(), 9, wbits=31)


def _final(figure_id: str, state: dict[str, Any]) -> Any:
    announce(figure_id, state)
    frames = service.frames(figure_id, json.dumps(state))
    try:
        while True:
            next(frames)
    except StopIteration as end:
        return json.loads(end.value)


def fitted(coming: Iterator[Record]) -> bytes:
    """A pack of all the records, as fine as MOST_BYTES allows, or else of as many of the first as fit."""
    records: list[Record] = []
    for record in coming:
        records.append(record)
        if len(records).bit_count() == 1 and len(packed(records, COARSE)) > MOST_BYTES:
            break
    for dropped in (FINE, COARSE):
        if len(whole := packed(records, dropped)) <= MOST_BYTES:
            return whole
    count = bisect_right(range(1, len(records)), MOST_BYTES, key=lambda n: len(packed(records[:n], COARSE)))
    return packed(records[:count], COARSE)


def main(out: str, given: str) -> None:
    """`given` is a figure's id and its moves. Write their frames as pack.gz."""
    figure_id, moves = json.loads(given)
    Path(out, "pack.gz").write_bytes(
        fitted({"move": move, "frame": _final(figure_id, move)} for move in moves)
    )
