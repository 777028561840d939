"""A figure for testing the kit: it is slow, reads a trace, draws an image, and can be made to fail."""

import os
import time

import numpy as np
import param

from valuelab.kit import Frame, Model, Preset, number


class Probe(Model):
    title = "A figure that tests the kit"
    traces = ("probe.bin",)

    level = param.Integer(0, bounds=(0, 200), label="Level")
    slices = param.Integer(0, bounds=(0, 10_000), label="Slices")
    # 1 raises; 2 kills Python; 3 hangs it; 4 imports what no build saw
    fault = param.Integer(0, bounds=(0, 9), label="Fault")
    presets = {"high": Preset("High", {"level": 150})}

    def partial_frames(self):
        for done in range(self.slices):
            time.sleep(0.02)
            yield Frame(f"slice {done}", readouts={"level": number(-1, 0)}, progress=done / self.slices)

    def frame(self):
        if self.fault == 1:
            raise ValueError("<b>broken</b> on purpose")
        if self.fault == 2:
            os.abort()
        while self.fault == 3:
            pass
        if self.fault == 4:
            from statistics import fmean

            from numpy.polynomial import Polynomial

            found = fmean([np.median([1, 2, 9]), Polynomial([1, 2])(3), "é".encode("cp1252")[0]])
            return Frame("Imported.", readouts={"level": number(found, 2)})
        time.sleep(0.03)
        return Frame(
            f"Level {self.level}.",
            series={"dot": {"x": [self.level], "y": [1]}},
            images={"picture": np.frombuffer(self.recordings["probe.bin"], np.uint8).reshape(2, 3)},
            readouts={"level": number(self.level, 0)},
        )
