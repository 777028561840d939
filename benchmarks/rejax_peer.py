"""Rejax's DQN for `training`, in an interpreter of its own. Each line in is a number of steps to take, and each
line out is the CPU time that they took. The arguments are the number of seeds and our settings, as JSON."""

from __future__ import annotations

import json
import os
import sys
import time
from typing import Any

if __name__ == "__main__":
    if hasattr(os, "sched_setaffinity"):  # XLA sizes its thread pools by this, and idle threads would spin
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

    import jax
    from rejax import DQN

    seeds, ours = int(sys.argv[1]), json.loads(sys.argv[2])
    dqn = DQN.create(
        env="CartPole-v1",
        agent_kwargs={"activation": "relu"},  # its hidden layers are always (64, 64)
        num_envs=ours["envs"],
        num_epochs=ours["envs"] // ours["update_every"],
        batch_size=ours["batch"],
        buffer_size=ours["capacity"],
        fill_buffer=ours["warmup"],
        learning_rate=ours["step_size"],
        gamma=ours["gamma"],
        target_update_freq=ours["period"] * ours["update_every"],
        polyak=0.0,
        eps_start=ours["epsilon_start"],
        eps_end=ours["epsilon_end"],
        ddqn=False,
    )

    def train(key: Any, steps: int) -> Any:
        """Its own loop, without evaluations. The state is made inside, as there, so that its clock isn't vmapped."""
        turns = steps // ours["envs"]
        return jax.lax.fori_loop(
            0, turns, lambda _, each: dqn.train_iteration(each), dqn.init_state(key)
        ).q_ts

    keys = jax.random.split(jax.random.PRNGKey(0), seeds)
    compiled = jax.jit(train if seeds == 1 else jax.vmap(train, (0, None)))

    def seconds(steps: int) -> float:
        started = time.process_time()
        jax.block_until_ready(compiled(keys[0] if seeds == 1 else keys, steps))
        return time.process_time() - started

    seconds(0)
    for line in sys.stdin:
        print(seconds(ours["warmup"] + int(line)) - seconds(ours["warmup"]), flush=True)
