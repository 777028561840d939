import numpy as np

from valuelab.kit import cells
from valuelab.kit.view import Shades


def build(view):
    grid = view.grid("The way: click to add a wall", rows=3, columns=5)
    grid.cells(cells(np.ones((3, 5), bool)), "panel")
    grid.cells("steps", Shades("Steps to go", 0, 10, "estimate", opacity=0.4))
    grid.cells("walls", "muted")
    grid.paint("walls")
    grid.line("route", "returns")
    grid.dots("walker", "returns", size=16)
    view.playback("Walk", seconds=0.15, trails=["route"], moments=["walker"], loop=True)
    view.readout("steps", "Steps")
    view.control("walls")
