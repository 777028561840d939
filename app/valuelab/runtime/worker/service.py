"""What the browser's worker calls: from a figure and a state to frames, as JSON text."""

from __future__ import annotations

import json
from binascii import a2b_base64, b2a_base64
from collections.abc import Generator
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

import numpy as np

from valuelab import registry
from valuelab.kit.model.frame import Frame, Readout

if TYPE_CHECKING:
    from valuelab_sims.arrays import Floats

recordings: dict[str, bytes] = {}
_model_of = cache(registry.model_of)


def provide(name: str, trace: memoryview) -> None:
    """Keep a trace file's bytes for the models that name it."""
    recordings[name] = bytes(trace)


def frames(figure_id: str, state: str) -> Generator[str, None, str]:
    """Yield any partial frames for a state given as JSON, and return the final one."""
    model = _model_of(figure_id).fitted(recordings)(recordings, **json.loads(state))
    for frame in model.partial_frames():
        yield encode(frame)
    return encode(model.frame())


def call(name: str, figure_id: str, state: str, given: str) -> Generator[str, None, str]:
    """Run another generator like `frames`, named as "module:function", with one more argument of JSON."""
    module, _, function = name.partition(":")
    return (yield from getattr(import_module(module), function)(figure_id, state, given))


def _packed(array: Floats) -> str:
    return b2a_base64(array.astype("<f8").tobytes(), newline=False).decode()


def encode(frame: Frame) -> str:
    """A frame as JSON. Arrays go as base64 doubles, which is quick and exact, and lets NaN through."""
    series = {
        name: {key: c if isinstance(c, list) else _packed(c) for key, c in frame.columns(name).items()}
        for name in frame.series
    }
    return json.dumps(
        {
            "summary": frame.summary,
            "series": series,
            "images": {name: {"shape": a.shape, "data": _packed(a)} for name, a in frame.images.items()},
            "extents": {name: [float(end) for end in ends] for name, ends in frame.extents.items()},
            "flags": [name for name, raised in frame.flags.items() if raised],
            "readouts": frame.readouts,
            "progress": frame.progress,
        },
        allow_nan=False,
    )


def _unpacked(text: str) -> Floats:
    return np.frombuffer(a2b_base64(text), "<f8")


def decode(text: str) -> Frame:
    """The frame that `encode` was given."""
    sent = json.loads(text)
    return Frame(
        summary=sent["summary"],
        series={
            name: {key: c if isinstance(c, list) else _unpacked(c) for key, c in columns.items()}
            for name, columns in sent["series"].items()
        },
        images={
            name: _unpacked(image["data"]).reshape(image["shape"]) for name, image in sent["images"].items()
        },
        extents={name: (start, end) for name, (start, end) in sent["extents"].items()},
        flags=dict.fromkeys(sent["flags"], True),
        readouts={name: Readout(*pair) for name, pair in sent["readouts"].items()},
        progress=sent["progress"],
    )
