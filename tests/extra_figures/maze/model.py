"""A figure for testing a painted control and a playback that loops: the shortest way round the reader's walls."""

import numpy as np

from valuelab.kit import Frame, Model, Painted, Preset, cells, number, painted
from valuelab_sims.envs.grid import GridWorld

WORLD = GridWorld(["....G", "..#..", "S.#.."])
START, GOAL = WORLD.state("S"), WORLD.state("G")


class Maze(Model):
    title = "Walls make the way longer"
    presets = {"shut": Preset("Shut in", {"walls": "00100-00100-00100"})}

    walls = Painted(
        WORLD.laid_out(WORLD.among("#")),
        locked=WORLD.laid_out(WORLD.among("SG")),
        label="Walls",
        doc="The cells that can't be entered.",
    )

    def frame(self):
        walls = painted(self.walls)
        neighbours = GridWorld(["".join(row) for row in np.where(walls, "#", ".")]).neighbours
        steps = np.where(np.arange(walls.size) == GOAL, 0, np.inf)
        for _ in range(walls.size):
            steps = np.minimum(steps, 1 + steps[neighbours].min(axis=1))
        route = [START]
        while 0 < steps[route[-1]] < np.inf:
            route.append(min(neighbours[route[-1]], key=steps.__getitem__))
        rows, columns = np.divmod(route, walls.shape[1])
        path, reachable = {"x": columns, "y": rows, "t": np.arange(len(route))}, np.isfinite(steps)
        return Frame(
            f"The goal is {len(route) - 1} steps away." if reachable[START] else "There is no way.",
            series={
                "walls": cells(walls),
                "steps": cells(WORLD.laid_out(steps), where=WORLD.laid_out(reachable) & ~walls),
                "route": path,
                "walker": path,
            },
            readouts={"steps": number(len(route) - 1, 0)},
        )
