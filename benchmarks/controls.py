"""Every figure's every control, from Python and in the browser, until the final frame is drawn.

`python -m benchmarks.controls --every` lists each move, and figures' ids limit it to those.
"""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from statistics import median
from time import perf_counter

from playwright.sync_api import Page

from benchmarks import states
from benchmarks.harness import Host, chromium, our_site, print_row
from benchmarks.states import Move
from valuelab import registry

SET = """async ([id, state]) => {
  const start = performance.now();
  await valuelab.figure(id).set(state);
  return performance.now() - start;
}"""


def in_python(figure_id: str, move: Move) -> float:
    start = perf_counter()
    for _ in states.slices(figure_id, move.state):
        pass
    return 1000 * (perf_counter() - start)


def timings(page: Page, host: Host, figure_id: str) -> list[tuple[Move, float, float]]:
    """Each move's milliseconds from Python and in the browser. Both have first drawn the default state."""
    moves = states.moves(figure_id)
    list(states.slices(figure_id, {}))
    native = [in_python(figure_id, move) for move in moves]
    page.goto(f"{host.url}embed/{figure_id}.html")
    page.evaluate("id => valuelab.figure(id).ready", figure_id)
    drawn = [page.evaluate(SET, [figure_id, move.state]) for move in moves]
    return list(zip(moves, native, drawn, strict=True))


def _milliseconds(*values: float) -> list[str]:
    return [f"{value:,.{int(value < 10)}f}" for value in values]


def main(ids: Sequence[str] = (), every: bool = False) -> None:
    host = Host(our_site())
    if every:
        print_row("Figure", "Move", "Python, ms", "Browser, ms", heading=True)
    else:
        times = ("Python, ms", "Browser, ms")
        print_row("Figure", "Moves", *(f"Median: {each}" for each in times), "Slowest", *times, heading=True)
    with chromium() as page:
        for figure_id in ids or registry.folders():
            found, name = timings(page, host, figure_id), f"`{figure_id}`"
            if every:
                for move, native, drawn in found:
                    print_row(name, f"`{move}`", *_milliseconds(native, drawn))
            else:
                medians = median(each[1] for each in found), median(each[2] for each in found)
                move, native, drawn = max(found, key=lambda each: each[2])
                print_row(
                    name, len(found), *_milliseconds(*medians), f"`{move}`", *_milliseconds(native, drawn)
                )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ids", nargs="*", metavar="ID", help="time only these figures")
    parser.add_argument("--every", action="store_true", help="print a row for each move")
    main(**vars(parser.parse_args()))
