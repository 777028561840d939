"""Steps a second of `live-dqn` in the browser, drawing included, beside Stable-Baselines3's DQN run natively.

Both have the figure's network, batch, update ratio and final ε, on one thread. Needs the `bench` extra.
"""

from __future__ import annotations

import argparse
from dataclasses import asdict
from statistics import median

from benchmarks.harness import Host, chromium, our_site
from benchmarks.peers import timed_stable_baselines
from valuelab.backend.loop import one_thread
from valuelab.backend.settings import Settings
from valuelab.figures.live_dqn.model import MOST_STEPS
from valuelab_sims import dqn

ROUNDS, PEER_STEPS = 3, 4000
OURS = dqn.Settings()
SHARED = ("gamma", "step_size", "batch", "capacity", "update_every", "period", "epsilon_end")
THEIRS = Settings(
    hidden=dqn.SIZES[1:-1],
    warmup=OURS.warm_up,
    epsilon_start=OURS.epsilon_end,
    **{name: asdict(OURS)[name] for name in SHARED},
)

# The clock starts once ε has finished falling, since a random push costs less than a chosen one.
TRAIN = """async ([seed, first, last]) => {
  const figure = valuelab.figure("live-dqn");
  await figure.set({ seed, steps: first });
  const start = performance.now();
  await figure.set({ steps: last });
  return (figure.readouts.steps - first) / ((performance.now() - start) / 1000);
}"""


def main(url: str | None = None) -> None:
    url = url or Host(our_site()).url
    peer = timed_stable_baselines(THEIRS)
    with one_thread(), chromium() as page:
        peer(THEIRS.warmup + 200)
        page.goto(f"{url.rstrip('/')}/embed/live-dqn.html?steps=0")
        page.evaluate("valuelab.figure('live-dqn').ready")
        pairs = [  # each round has a new seed, so that nothing is remembered
            (page.evaluate(TRAIN, [seed, OURS.epsilon_steps, MOST_STEPS]), PEER_STEPS / peer(PEER_STEPS))
            for seed in range(ROUNDS)
        ]
    ours, theirs = map(median, zip(*pairs, strict=True))
    ratios = sorted(mine / other for mine, other in pairs)
    print(
        f"in the browser {ours:,.0f} steps/s  Stable-Baselines3 {theirs:,.0f} steps/s  "
        f"ratio {median(ratios):.1f} (from {ratios[0]:.1f} to {ratios[-1]:.1f})"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url", nargs="?", help="a served site; without one, the site is built")
    main(parser.parse_args().url)
