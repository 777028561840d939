"""What is measured at a checkpoint. Measuring draws on streams of its own, so it never changes the run.

The first axis of every array here is the agents of the stack.
"""

from __future__ import annotations

from collections.abc import Collection

import numpy as np
import torch

from valuelab.backend import evaluate, fqe, losses
from valuelab.backend.loop import Run
from valuelab.backend.streams import Purpose, Streams
from valuelab_sims.arrays import Floats, Ints
from valuelab_sims.tasks import Task
from valuelab_sims.traces import KEYFRAME_EVERY

Arrays = dict[str, np.ndarray]
NOISE_DRAWS = 6
PRIORITY_WINDOW = 200
LOG_SAMPLE = 600
RALLY_STEPS = 400
MOST_STARTS = 1000  # of a log's episodes, at which a policy is valued
RANDOM_EPISODES = 2000  # in our own tasks, where they cost little


def checkpoint(run: Run, episodes: int, record: Collection[str]) -> Arrays:
    """Score the greedy policy on `episodes` episodes, and on as many others to choose a checkpoint."""
    arrays = _play(run, episodes, record) if run.settings.has_environment else _estimate(run)
    arrays["steps"] = np.full(len(run.stack), run.steps, dtype=np.int32)
    if "probes" in record:
        arrays |= _probes(run)
    if "priorities" in record:
        arrays |= _priorities(run)
    return arrays


@torch.no_grad()
def closing(run: Run, episodes: int, record: Collection[str]) -> Arrays:
    """What is recorded once, when training is over."""
    task, seeds = run.problem.task, run.stack.seeds
    arrays: Arrays = {"random_return": np.full(len(seeds), _random_return(run, episodes), dtype=np.float32)}
    if run.problem.dataset:
        arrays["log_return"] = _log_return(run)
    if task and "episodes" in record:
        arrays["episode_draws"] = evaluate.deal(task, seeds, 2 * episodes)[1][:, 0]
    if task and "probes" in record:
        arrays["probe_states"] = _probe_states(task, len(seeds)).astype(np.float32)
    if "log" in record:
        sample = run.replay.spread(LOG_SAMPLE)
        arrays |= {
            "log_states": sample.state.astype(np.float16),
            "log_actions": sample.action.astype(np.uint8),
        }
    if "rally" in record:
        arrays |= _rally(run)
    return arrays


def _pulsing(run: Run, act: evaluate.Act) -> evaluate.Act:
    def acting(inputs: np.ndarray) -> Ints:
        run.pulse()
        return act(inputs)

    return acting


@torch.no_grad()
def _play(run: Run, episodes: int, record: Collection[str]) -> Arrays:
    settings, agent, task = run.settings, run.agent, run.problem.task
    played = evaluate.play(settings, run.problem, _pulsing(run, agent.act), run.stack.seeds, 2 * episodes)
    returns, rewards = played.rewards.sum(axis=-1), played.rewards[:, :episodes]
    learnt_from = rewards.clip(-1, 1) if settings.clip_rewards else rewards
    discounts = run.stack.each("gamma")[..., None] ** np.arange(rewards.shape[-1])
    arrays = _means(
        returns=returns[:, :episodes],
        selection_returns=returns[:, episodes:],
        claimed=_claimed(run, played.first[:, :episodes]),
        earned=(learnt_from * discounts).sum(axis=-1),
    )
    if played.unfinished is not None:
        arrays |= _means(unfinished=played.unfinished)
    if "episodes" in record:
        arrays["episode_lengths"] = played.lengths[:, 0].astype(np.int32)
        arrays["episode_actions"] = played.actions[:, 0].astype(np.uint8)
        arrays["episode_keyframes"] = played.states[:, 0, ::KEYFRAME_EVERY].astype(np.float32)
    if task and "episode_values" in record:
        arrays["episode_values"] = agent.values(task.observe(played.states[:, 0]))
    return arrays


def _estimate(run: Run) -> Arrays:
    """With no environment, every return is fitted Q evaluation's, from the starts of the log's episodes."""
    assert run.problem.dataset
    rows = run.problem.dataset.starts
    starts = run.observe(run.replay.read(rows[None, :: -(-len(rows) // MOST_STARTS)]).state)
    values, agreement = fqe.estimate(run, starts)
    curves = dict.fromkeys(("returns", "selection_returns", "earned"), values)
    return _means(**curves, claimed=_claimed(run, starts), agreement=agreement[:, None])


def _means(**of_episodes: np.ndarray) -> Arrays:
    return {key: values.mean(axis=1).astype(np.float32) for key, values in of_episodes.items()}


@torch.no_grad()
def _claimed(run: Run, starts: np.ndarray) -> Floats:
    """Q of the action that the policy takes at these inputs. Cloning learns no values."""
    claimed = np.take_along_axis(run.agent.values(starts), run.agent.act(starts)[..., None], axis=-1)[..., 0]
    return np.full_like(claimed, np.nan) if run.settings.method == "cloning" else claimed


def _random_return(run: Run, episodes: int) -> float:
    if not run.settings.has_environment:
        return np.nan
    act = _pulsing(run, evaluate.at_random(run.problem.actions))
    played = evaluate.play(
        run.settings, run.problem, act, [0], RANDOM_EPISODES if run.problem.task else 2 * episodes
    )
    return float(played.rewards.sum(axis=-1).mean())


def _log_return(run: Run) -> Floats:
    """The mean return of the log's own episodes, on the same footing as the policy's `returns`."""
    dataset = run.problem.dataset
    assert dataset
    rewards, gammas = dataset.rewards, np.ones(len(run.stack))
    if not run.settings.has_environment:
        rewards, gammas = (
            rewards.clip(-1, 1) if run.settings.clip_rewards else rewards,
            run.stack.each("gamma")[:, 0],
        )
    age = np.arange(len(dataset)) - dataset.starts[dataset.episodes]
    return np.array([rewards @ gamma**age / len(dataset.starts) for gamma in gammas], dtype=np.float32)


def _rally(run: Run) -> Arrays:
    """The opening of the first evaluation episode: its newest frame at each step, with Q and what followed."""
    act, shape = _pulsing(run, run.agent.act), run.problem.input_shape
    played = evaluate.play_gymnasium(run.settings, run.problem, act, run.stack.seeds, 1, RALLY_STEPS)
    inputs = played.states[:, 0]
    return {
        "rally_frames": inputs[:, :, -(shape[0] // run.settings.frames) :],
        "rally_values": run.agent.values(inputs),
        "rally_actions": played.actions[:, 0, :RALLY_STEPS].astype(np.int16),
        "rally_rewards": played.rewards[:, 0, :RALLY_STEPS].astype(np.float32),
        "rally_length": played.lengths[:, 0].clip(max=RALLY_STEPS).astype(np.int32),
    }


def _probe_states(task: Task, agents: int) -> np.ndarray:
    """One episode of random play, the longest of a few, for every network: (agents, steps, state size)."""
    played = evaluate.play_built_in(task, evaluate.at_random(task.actions), [0], episodes=8, kept=8)
    longest = played.lengths[0].argmax()
    return np.tile(played.states[0, longest, : played.lengths[0, longest]], (agents, 1, 1))


@torch.no_grad()
def _probes(run: Run) -> Arrays:
    """What each network makes of each state of the probe episode."""
    agent, task = run.agent, run.problem.task
    assert task
    inputs = task.observe(_probe_states(task, len(run.stack)))
    arrays = {"probe_values": agent.values(inputs)}
    if run.settings.outcomes > 1:
        prediction = agent.predict(agent.online, agent.tensor(inputs))
        greedy = losses.pick(prediction, losses.best(agent.expected(prediction))).mT.cpu()
        if run.settings.atoms > 1:
            arrays["probe_distributions"] = greedy.exp().numpy().round(3).astype(np.float16)
        else:
            arrays["probe_quantiles"] = greedy.numpy()
    if run.settings.noisy:
        noise = Streams(run.stack.seeds, Purpose.PROBES, normal=True)
        draws = [agent.values(inputs, agent.online.draw_noise(noise)) for _ in range(NOISE_DRAWS)]
        arrays["probe_noisy_values"] = np.stack(draws, axis=1)
    return arrays


def _priorities(run: Run) -> Arrays:
    """How often each of the first slots of a memory is drawn, where uniform replay is 1."""
    replay, priorities = run.replay, run.replay.tree.priorities
    window = np.arange(min(PRIORITY_WINDOW, replay.capacity))
    mean = priorities.sum(axis=1, keepdims=True) / len(replay) if len(replay) else 1.0
    return {
        "priorities": (priorities[:, window] / mean).astype(np.float32),
        "priority_terminal": (window < len(replay)) & (replay.read(window[None]).discount == 0),
    }
