"""Agent-steps for each second of CPU time, beside Rejax on CartPole and Stable-Baselines3 on Pong.

On CartPole both have a 4-64-64-2 network, Adam, a squared loss, batches of 64, four environments, an update after
each step of the four, and ε = 0.05. Rejax's seeds are vmapped. A study is four variants of ten seeds, which
differ in their target network. Pong has the settings of our study `pong`, with a smaller memory and ε = 0.05.
The memory on CartPole holds 5,000 steps, because Rejax slows fourfold with one of 50,000.
Set-up, warm-up and compiling are outside the clock. Needs the `bench` extra.
"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from dataclasses import replace
from statistics import median

from benchmarks.peers import Timed, timed, timed_rejax, timed_stable_baselines
from valuelab.backend import study, tracing
from valuelab.backend.loop import Run, one_thread
from valuelab.backend.problem import Problems
from valuelab.backend.settings import Settings
from valuelab.backend.stack import Stack

CARTPOLE = Settings(envs=4, capacity=5000, epsilon_start=0.05, epsilon_end=0.05)
STUDY = [replace(CARTPOLE, period=period) for period in (1, 10, 100, 1000)]


def ours(variants: Sequence[Settings], seeds: int) -> Timed:
    return timed(Run(Stack(variants, range(seeds)), Problems().open(variants[0])).advance)


def race(name: str, mine: Timed, theirs: Timed, agents: int, warmup: int, steps: int, rounds: int) -> None:
    """The two take turns and ratios are taken within a round, so that drift in the machine cancels."""
    for contender in (mine, theirs):
        contender(warmup + 200)
    pairs = [(agents * steps / mine(steps), agents * steps / theirs(steps)) for _ in range(rounds)]
    ratios, (our_rate, their_rate) = sorted(a / b for a, b in pairs), map(median, zip(*pairs, strict=True))
    print(
        f"{name:<42} {our_rate:>8,.0f} against {their_rate:>7,.0f}  "
        f"{median(ratios):.2f}× (rounds: {ratios[0]:.2f} to {ratios[-1]:.2f})",
        flush=True,
    )


def main(argv: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["cartpole", "pong"])
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args(argv)

    tracing.PATIENCE = 0  # so that tracing, like the peer's compiling, falls in the warm-up
    with one_thread():
        stacks = [
            ("1 seed", [CARTPOLE], 1, 8000),
            ("10 seeds", [CARTPOLE], 10, 1600),
            ("a study", STUDY, 10, 600),
        ]
        for name, variants, seeds, steps in stacks if args.only != "pong" else []:
            agents = len(variants) * seeds
            with timed_rejax(CARTPOLE, agents) as rejax:
                race(
                    f"CartPole, {name}, beside Rejax",
                    ours(variants, seeds),
                    rejax,
                    agents,
                    CARTPOLE.warmup,
                    steps,
                    args.rounds,
                )
        if args.only != "cartpole":
            pong = replace(
                study.load("pong").plans[0].settings,
                capacity=5000,
                warmup=200,
                epsilon_start=0.05,
                epsilon_end=0.05,
            )
            peer = timed_stable_baselines(pong)
            for precision in ("bfloat16", "float32"):
                mine = ours([replace(pong, precision=precision)], 1)
                race(
                    f"Pong, {precision}, beside Stable-Baselines3",
                    mine,
                    peer,
                    1,
                    pong.warmup,
                    240,
                    args.rounds,
                )


if __name__ == "__main__":
    main(sys.argv[1:])
