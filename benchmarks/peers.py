"""The DQNs that ours is compared with, each set up from our own settings."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import gymnasium
from stable_baselines3 import DQN
from stable_baselines3.common.atari_wrappers import AtariWrapper
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv, VecFrameStack
from torch import Tensor, nn, zeros

from valuelab.backend import environments
from valuelab.backend.settings import Settings

Timed = Callable[[int], float]  # takes so many steps, and gives the CPU seconds that they took
REJAX = ("rejax==0.1.3", "gymnax==0.0.9", "jax==0.10.2")
REJAX_HOME = Path(os.environ.get("VALUELAB_REJAX") or Path(__file__).parents[1] / ".venv" / "rejax")


def timed(advance: Callable[[int], object]) -> Timed:
    def take(steps: int) -> float:
        started = time.process_time()
        advance(steps)
        return time.process_time() - started

    return take


class Convolutions(BaseFeaturesExtractor):  # type: ignore[misc, unused-ignore]  # Any without the bench extra
    def __init__(self, space: gymnasium.spaces.Box, layers: tuple[tuple[int, int, int], ...]) -> None:
        network, channels = nn.Sequential(), space.shape[0]
        for outputs, kernel, stride in layers:
            network.extend([nn.Conv2d(channels, outputs, kernel, stride), nn.ReLU()])
            channels = outputs
        super().__init__(space, network(zeros(space.shape)).numel())
        self.network = network.append(nn.Flatten())

    def forward(self, images: Tensor) -> Tensor:
        return self.network(images)


def stable_baselines(settings: Settings, seed: int = 0) -> DQN:
    """Its loss is always Huber's. Its clipping of gradients, which ours lacks, is left at its default."""
    task, atari = (
        "CartPole-v1" if settings.task == "cartpole" else settings.task,
        environments.is_atari(settings.task),
    )

    def make() -> environments.Env:
        env = gymnasium.make(task)
        return AtariWrapper(env, terminal_on_life_loss=False) if atari else env

    envs: VecEnv = DummyVecEnv([make] * settings.envs)
    images = {
        "features_extractor_class": Convolutions,
        "features_extractor_kwargs": {"layers": settings.convolutions},
    }
    return DQN(
        "CnnPolicy" if atari else "MlpPolicy",
        VecFrameStack(envs, settings.frames) if atari else envs,
        learning_rate=lambda remaining: settings.step_size * (remaining if settings.anneal else 1),
        buffer_size=settings.capacity,
        learning_starts=settings.warmup,
        batch_size=settings.batch,
        gamma=settings.gamma,
        n_steps=settings.n_step,
        train_freq=max(settings.update_every // settings.envs, 1),
        gradient_steps=max(settings.envs // settings.update_every, 1),
        target_update_interval=settings.period * settings.update_every,
        exploration_initial_eps=settings.epsilon_start,
        exploration_final_eps=settings.epsilon_end,
        exploration_fraction=settings.epsilon_steps / settings.steps,
        policy_kwargs={"net_arch": list(settings.hidden), **(images if atari else {})},
        seed=seed,
        device="cpu",
    )


def timed_stable_baselines(settings: Settings) -> Timed:
    model = stable_baselines(settings)
    return timed(lambda steps: model.learn(steps, reset_num_timesteps=False))


@contextmanager
def timed_rejax(settings: Settings, seeds: int) -> Iterator[Timed]:
    """JAX pins libraries of its own, so the first use installs it in an environment apart."""
    python = REJAX_HOME / ("Scripts" if os.name == "nt" else "bin") / "python"
    if not REJAX_HOME.exists():
        subprocess.run([sys.executable, "-m", "venv", REJAX_HOME], check=True)
    subprocess.run(
        [python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *REJAX], check=True
    )
    words = [
        str(python),
        *("-I", "-W", "ignore"),
        str(Path(__file__).with_name("rejax_peer.py")),
        str(seeds),
        json.dumps(vars(settings)),
    ]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peer:

        def take(steps: int) -> float:
            assert peer.stdin and peer.stdout
            print(steps, file=peer.stdin, flush=True)
            return float(peer.stdout.readline())

        yield take
