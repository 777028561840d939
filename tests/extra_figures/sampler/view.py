from valuelab.kit import cells
from valuelab.kit.view import Axis, Shades

from .model import WORLD

VALUE = Shades("Value", -1, 1, "estimate", negative="danger", opacity=0.6)


def board(view, heading, share):
    grid = view.grid(heading, rows=3, columns=4, share=share, when="grids")
    grid.cells(cells(WORLD.laid_out(~WORLD.among("#"))), "panel")
    grid.cells(cells(WORLD.laid_out(WORLD.among("#"))), "muted", opacity=0.55)
    return grid


def build(view):
    values = board(view, "Values and policy", 1)
    values.cells("values", VALUE)
    values.policy("policy", "ink")
    values.labels("values", "ink", anchor="center")
    actions = board(view, "Action values", 1.4)
    actions.action_values("q", VALUE, numbers=True)
    actions.colour_bar(VALUE)

    heat = view.plot(
        "A saddle", x=Axis("Position", -1, 1), y=Axis("Speed", -2, 2), aspect=0.5, when="others", share=1.3
    )
    heat.heatmap("saddle", Shades("Height", -0.5, 1, "returns", negative="remedy"))
    nodes = {"A": (0, 0), "B": (1, 0), "end": (0.5, -0.9)}
    graph = view.graph(
        "A chain", nodes=nodes, edges=[("A", "B"), ("B", "A"), ("B", "B"), ("B", "end")], when="others"
    )
    graph.edges()
    graph.edges("taken", "target", width=2.5)
    graph.edge_labels("taken", "target")
    graph.nodes()
    graph.nodes("states", VALUE)
    graph.node_labels()
    graph.node_labels("states", "estimate", below=True)

    x = Axis("Far", -100, 100, compress=(0, 1))
    methods = view.plot("Methods", x=x, y=Axis("Score", 0, 7), when="others")
    for k in range(1, 5):
        methods.line("methods", f"method{k}", y=f"m{k}", **({"legend_label": "first"} if k == 1 else {}))
    methods.figure.legend.location = "top_left"
    methods.click(x="far")
    view.readout("start", "The start’s value", "estimate")
    view.control("sweeps")
    view.control("others")
