"""Time 200 bootstrap refits beside a statsmodels formula loop: python -m benchmarks bootstrap

Both refit the same two-stage model to the same resamples of 1,000 patients, on one thread, and their
coefficients are checked against each other. Ours is timed from the raw columns, so building the design
and drawing the resamples count against it.
"""

from __future__ import annotations

import platform
import statistics
import time

import numpy as np

from valuelab_sims.arrays import Floats
from valuelab_sims.regimes import bootstrap as regime_bootstrap
from valuelab_sims.regimes.fit import Stage

PATIENTS, REFITS, ROUNDS = 1000, 200, 3
Columns = dict[str, Floats]


def trial() -> Columns:
    rng = np.random.default_rng(0)
    x1, x2, noise = rng.standard_normal((3, PATIENTS))
    a1, a2 = rng.integers(2, size=(2, PATIENTS)).astype(float)
    return {"X1": x1, "A1": a1, "X2": x2, "A2": a2, "Y": x1 + a1 * (1 + x1) + x2 + a2 * (1 + x2) + noise}


def ours(columns: Columns) -> Floats:
    """The first stage's coefficients (REFITS, 4). This needs only numpy, so it runs in the browser too."""
    x1, a1, x2, a2, y = columns.values()
    one = np.ones(PATIENTS)
    first = Stage(np.column_stack([one, x1]), np.column_stack([one, x1]), a1.astype(int), np.zeros(PATIENTS))
    second = Stage(np.column_stack([one, x1, a1, x1 * a1, x2]), np.column_stack([one, x2]), a2.astype(int), y)
    return regime_bootstrap.bootstrap(np.random.default_rng(1), [first, second], PATIENTS, REFITS)[0]


def formula_loop(columns: Columns) -> Floats:
    import pandas as pd
    from statsmodels.formula.api import ols

    table, coefficients = pd.DataFrame(columns), []
    for rows in np.random.default_rng(1).integers(PATIENTS, size=(REFITS, PATIENTS), dtype=np.int32):
        sample = table.iloc[rows].reset_index(drop=True)
        second = ols("Y ~ X1 * A1 + X2 * A2", sample).fit()
        sample["V"] = np.maximum(second.predict(sample.assign(A2=0)), second.predict(sample.assign(A2=1)))
        coefficients.append(ols("V ~ X1 * A1", sample).fit().params.to_numpy())
    return np.array(coefficients)


def main() -> None:
    import statsmodels
    import statsmodels.formula.api  # imported outside the timings
    from threadpoolctl import threadpool_limits

    print(
        f"Python {platform.python_version()}, numpy {np.__version__}, statsmodels {statsmodels.__version__}"
    )
    columns = trial()
    seconds: dict[str, list[float]] = {"valuelab": [], "statsmodels": []}
    with threadpool_limits(1):
        for _ in range(ROUNDS):
            answers = []
            for name, refit in zip(seconds, (ours, formula_loop), strict=True):
                began = time.process_time()
                answers.append(refit(columns))
                seconds[name].append(time.process_time() - began)
            np.testing.assert_allclose(answers[0], answers[1], rtol=0, atol=1e-9)
    print(f"{REFITS} refits of two stages at n = {PATIENTS:,}; medians of {ROUNDS} rounds")
    for name, spent in seconds.items():
        print(f"  {name:<12}{statistics.median(spent):8.4f} s of CPU")
    ratios = np.divide(seconds["statsmodels"], seconds["valuelab"])
    print(
        f"  {np.median(ratios):.0f}× faster (from {ratios.min():.0f}× to {ratios.max():.0f}×); the goal is 50×"
    )


if __name__ == "__main__":
    main()
