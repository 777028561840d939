"""How often the regime analysis's 95% intervals hold the truth: python -m benchmarks regime_coverage

Prints the table in docs/regimes.md. It takes about a quarter of an hour on one core.
"""

from __future__ import annotations

import numpy as np
from tests.support.regime_scenarios import SCENARIOS, VARIANTS, coverage

from benchmarks.harness import print_row

TRIALS = 1000
COLUMNS = {
    "given": "Value given",
    "learnt": "Learnt value",
    "tailoring": "Against best fixed",
    "observed": "Against practice",
    "fixed value": "Fixed values",
    "fixed": "Fixed pairs",
    "cut-off": "Cut-off",
    "gain claimed": "Gain claimed",
}


def main() -> None:
    print_row("Scenario", "Outcome", *COLUMNS.values(), heading=True)
    for name in SCENARIOS:
        for kind in VARIANTS:
            hits = coverage(name, kind, TRIALS)
            shares = (f"{100 * np.mean(hits[what]):.1f}" if hits[what] else "" for what in COLUMNS)
            print_row(name if kind == VARIANTS[0] else "", kind, *shares)
