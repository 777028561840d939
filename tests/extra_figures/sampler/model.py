"""A figure for testing the marks that no lesson uses yet: value iteration on a grid, a heat map and a graph."""

import numpy as np
import param

from valuelab.kit import Frame, Model, Preset, cells, number
from valuelab_sims.envs.grid import GridWorld
from valuelab_sims.mdp import greedy

WORLD = GridWorld(["...G", ".#.X", "S..."], {"G": 1, "X": -1}, exits="GX", slip=0.2)
SIDE = np.linspace(-1, 1, 21)


class Sampler(Model):
    title = "A figure that tries the kit’s other marks"
    ahead = 1
    presets = {"early": Preset("Early", {"sweeps": 1}), "more": Preset("Others", {"others": True})}

    sweeps = param.Integer(8, bounds=(0, 20), label="Sweeps", doc="How many backups.")
    others = param.Boolean(False, label="The other marks", doc="Which plots show.")
    far = param.Number(3, bounds=(-100, 100), step=1, label="Far", doc="A point on a compressed axis.")

    def frame(self):
        mdp = WORLD.mdp(0.9)
        v = np.zeros(mdp.states)
        for _ in range(self.sweeps):
            v = mdp.backup(v)
        q, acting = mdp.action_values(v), WORLD.laid_out(~mdp.terminal)
        start = v[WORLD.state("S")]
        return Frame(
            f"After {self.sweeps} sweeps the start is worth {number(start).text}.",
            series={
                "values": cells(WORLD.laid_out(v), where=acting, digits=2),
                "policy": cells(WORLD.laid_out(greedy(q)), where=acting),
                "q": cells(WORLD.laid_out(q), where=acting, digits=1),
                "states": {"node": [0, 1], "value": [start, -0.5], "text": [number(start).text, "−0.50"]},
                "taken": {"edge": [self.sweeps % 4], "text": ["r = 0"]},
                "methods": {"x": [-100, self.far], **{f"m{k}": [k, k + 0.5] for k in range(1, 5)}},
            },
            images={"saddle": np.outer(SIDE, SIDE) * self.sweeps / 8},
            flags={"grids": not self.others, "others": self.others},
            readouts={"start": number(start)},
        )
