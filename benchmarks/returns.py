"""Returns on Gymnasium's tasks, beside Stable-Baselines3's DQN with the same steps and settings.

Each library trains each seed, and its last greedy policy plays the same episodes. Needs the `bench` extra.
"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from benchmarks.peers import stable_baselines
from valuelab.backend import evaluate
from valuelab.backend.loop import Run, one_thread
from valuelab.backend.problem import Problems
from valuelab.backend.settings import Settings
from valuelab.backend.stack import Stack
from valuelab_sims.arrays import Floats, Ints

SHARED = Settings(loss="huber", envs=4, n_step=3, anneal=True, step_size=2e-3, period=50)
TASKS = [
    replace(SHARED, task="Acrobot-v1", steps=30_000),
    replace(SHARED, task="CartPole-v1", steps=30_000),
]
EPISODES = 20


def score(settings: Settings, act: evaluate.Act, seeds: Sequence[int]) -> Floats:
    return (
        evaluate.play(settings, Problems().open(settings), act, seeds, EPISODES)
        .rewards.sum(axis=-1)
        .mean(axis=-1)
    )


def ours(settings: Settings, seeds: Sequence[int]) -> Floats:
    run = Run(Stack([settings], seeds), Problems().open(settings))
    run.advance(settings.steps)
    return score(settings, run.agent.act, seeds)


def theirs(settings: Settings, seed: int) -> float:
    model = stable_baselines(settings, seed).learn(settings.steps)

    def act(inputs: np.ndarray) -> Ints:
        return model.predict(inputs[0], deterministic=True)[0][None]

    return float(score(settings, act, [seed])[0])


def main(argv: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    seeds = range(parser.parse_args(argv).seeds)
    with one_thread():
        for settings in TASKS:
            results = {
                "ours": ours(settings, seeds),
                "Stable-Baselines3": np.array([theirs(settings, s) for s in seeds]),
            }
            for name, returns in results.items():
                error = returns.std(ddof=1) / len(returns) ** 0.5
                print(
                    f"{settings.task:<12} {name:<18} {returns.mean():7.1f} ± {error:.1f}  {returns.round()}",
                    flush=True,
                )


if __name__ == "__main__":
    main(sys.argv[1:])
