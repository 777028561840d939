"""Time valuelab_sims.trees beside scikit-learn's ExtraTreesRegressor: python benchmarks/trees.py

The first workload is the `fqi` figure's own, and the second is a large table. Both libraries get one
thread and the same settings, and they take turns to go first. A ratio below 1 means that ours is faster.
"""

from __future__ import annotations

import platform
import statistics
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import sklearn
from sklearn.ensemble import ExtraTreesRegressor
from threadpoolctl import threadpool_limits

from valuelab.figures.fqi import model as figure
from valuelab_sims import corridor, fitted_q, trees
from valuelab_sims.arrays import Floats

Library = Callable[..., fitted_q.Function]  # with the arguments of trees.fit
ROWS, INPUTS, TABLE_TREES = 100_000, 8, 5


def scikit_learn(
    rng: np.random.Generator, inputs: Floats, targets: Floats, trees: int, min_split: int
) -> fitted_q.Function:
    seed = int(rng.integers(2**31))
    forest = ExtraTreesRegressor(trees, min_samples_split=min_split, n_jobs=1, random_state=seed)
    return forest.fit(inputs, targets).predict


def figure_workload(library: Library, seed: int) -> float:
    """Every iteration of the figure at its defaults, with the library's trees. Returns the last RMS error."""

    class Experiment(figure.Experiment):
        def regressor(self, iteration: int) -> fitted_q.Regressor:
            return partial(library, rng, trees=figure.TREES, min_split=self.detail)

    rng = np.random.default_rng([seed, 1])
    usual = figure.FittedQ()
    experiment = Experiment("trees", usual.min_split, usual.transitions, seed)
    stage = experiment.start()
    for iteration in range(figure.MOST_ITERATIONS):
        stage = experiment.advance(stage, iteration)
    return stage.error


def table_workload(library: Library, seed: int) -> float:
    """Fit a noisy table, and predict as many new rows. Returns their RMS error."""
    rng = np.random.default_rng(seed)
    inputs = rng.random((2, ROWS, INPUTS))
    truth = np.sin(6 * inputs[..., 0]) + inputs[..., 1] * inputs[..., 2]
    fit = library(rng, inputs[0], truth[0] + rng.normal(0, 0.3, ROWS), trees=TABLE_TREES, min_split=10)
    return float(np.sqrt(np.mean((fit(inputs[1]) - truth[1]) ** 2)))


def compare(heading: str, workload: Callable[[Library, int], float], rounds: int) -> None:
    libraries: dict[str, Library] = {"valuelab": trees.fit, "scikit-learn": scikit_learn}
    seconds: dict[str, list[float]] = {name: [] for name in libraries}
    errors: dict[str, list[float]] = {name: [] for name in libraries}
    for seed in range(rounds):
        for name in sorted(libraries, reverse=bool(seed % 2)):
            began = time.process_time()
            errors[name].append(workload(libraries[name], seed))
            seconds[name].append(time.process_time() - began)
    print(f"\n{heading}; medians of {rounds} rounds")
    for name in libraries:
        spent, error = statistics.median(seconds[name]), statistics.median(errors[name])
        print(f"  {name:<13}{spent:7.3f} s of CPU, RMS error {error:.4f}")
    ratios = np.divide(seconds["valuelab"], seconds["scikit-learn"])
    print(f"  ratio of times {np.median(ratios):.2f} (from {ratios.min():.2f} to {ratios.max():.2f})")


def main() -> None:
    print(f"Python {platform.python_version()}, numpy {np.__version__}, scikit-learn {sklearn.__version__}")
    corridor.optimal_values()  # computed once, outside the timings
    transitions = figure.FittedQ().transitions
    with threadpool_limits(1):
        compare(
            f"fqi: {figure.MOST_ITERATIONS} iterations, {transitions} transitions, {figure.TREES} trees an action",
            figure_workload,
            rounds=9,
        )
        compare(f"A table: {ROWS:,} rows, {INPUTS} inputs, {TABLE_TREES} trees", table_workload, rounds=3)


if __name__ == "__main__":
    main()
