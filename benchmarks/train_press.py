"""One press of `train` on the random walk, in the browser, beside the textbook loop run natively."""

from __future__ import annotations

from statistics import median
from time import perf_counter

import numpy as np

from benchmarks.harness import Host, chromium, our_site
from valuelab.figures.random_walk.model import STEP_MC, STEP_TD
from valuelab_sims.random_walk import step_sizes

PRESSES, EPISODES = 9, 1000
PRESS = """async () => {
  const start = performance.now();
  await valuelab.figure("random-walk").press("train");
  return (performance.now() - start) / 1000;
}"""


def textbook(rng: np.random.Generator) -> float:
    """Seconds for gradient Monte Carlo and TD(0) on the same episodes, with one numpy draw for each jump."""
    start = perf_counter()
    jumps = np.array([jump for jump in range(-100, 101) if jump])
    mc, td, visits = np.zeros(10), np.zeros(10), np.zeros(10, dtype=np.intp)
    for _ in range(EPISODES):
        step_mc, step_td = step_sizes(STEP_MC, visits), step_sizes(STEP_TD, visits)
        state, visited = 500, []
        while 1 <= state <= 1000:
            following, group = state + int(rng.choice(jumps)), (state - 1) // 100
            target = -1.0 if following < 1 else 1.0 if following > 1000 else td[(following - 1) // 100]
            td[group] += step_td[group] * (target - td[group])
            visited.append(group)
            state = following
        for group in visited:
            mc[group] += step_mc[group] * (target - mc[group])
        visits += np.bincount(visited, minlength=10)
    return perf_counter() - start


def main() -> None:
    host, rng = Host(our_site()), np.random.default_rng(0)
    with chromium() as page:
        page.goto(f"{host.url}embed/random-walk.html")
        page.evaluate("valuelab.figure('random-walk').ready")
        pairs = [(textbook(rng), page.evaluate(PRESS)) for _ in range(PRESSES)]
    ratios = sorted(theirs / ours for theirs, ours in pairs)
    print(
        f"press to painted {median(ours for _, ours in pairs):.3f} s  textbook {median(t for t, _ in pairs):.3f} s  "
        f"ratio {median(ratios):.1f} (from {ratios[0]:.1f} to {ratios[-1]:.1f})"
    )
