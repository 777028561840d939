"""How often the regime analysis's 95% intervals hold the truth: python -m benchmarks regime_coverage

Prints the table in docs/analyst/regimes.md. VALUELAB_TRIALS sets the trials of each scenario's three variants.
The default, 1,000, takes about 11 minutes on one core.
"""

from __future__ import annotations

import os
from collections.abc import Mapping

import numpy as np
from tests.support.regime_scenarios import SCENARIOS, VARIANTS, Hits, coverage

from benchmarks.harness import print_row

INTERVALS = {
    "learnt": "Learnt value",
    "tailoring": "Against best fixed",
    "observed": "Against practice",
    "fixed value": "Fixed values",
    "fixed": "Fixed pairs",
    "cut-off": "Cut-off",
}
HEADINGS = ("Scenario", "Value given", *INTERVALS.values(), "Lowest in one variant", "False gain")


def row(variants: Mapping[str, Hits]) -> list[str]:
    pooled = [[hit for hits in variants.values() for hit in hits[what]] for what in ("given", *INTERVALS)]
    each = [hits[what] for hits in variants.values() for what in INTERVALS if hits[what]]
    lowest = min(each, key=lambda hits: sum(hits) / len(hits), default=[])
    return [
        f"{100 * np.mean(hits):.1f}" if hits else ""
        for hits in (*pooled, lowest, variants["null"]["gain claimed"])
    ]


def main() -> None:
    trials = int(os.environ.get("VALUELAB_TRIALS", "1000"))
    print_row(*HEADINGS, heading=True)
    for name in SCENARIOS:
        print_row(name, *row({kind: coverage(name, kind, trials) for kind in VARIANTS}))
