import io
from dataclasses import replace

import numpy as np
import pytest
import torch

from valuelab.backend import evaluate, record, snapshot, tracing
from valuelab.backend.loop import Run
from valuelab.backend.problem import Problem
from valuelab.backend.settings import Settings
from valuelab.backend.stack import MAY_DIFFER, Stack, shape_of
from valuelab_sims.envs import junctions
from valuelab_sims.traces import Variant

SMALL = {
    "steps": 96,
    "warmup": 20,
    "capacity": 64,
    "batch": 16,
    "hidden": (32,),
    "period": 5,
    "epsilon_steps": 50,
}
RAINBOW = {"double": True, "prioritised": True, "dueling": True, "n_step": 3, "atoms": 11, "noisy": True}
PQN = {"replay": False, "rollout": 4, "envs": 4, "layer_norm": True, "target": "none"}
VARIANTS = {
    "dqn": {},
    "no replay": {"replay": False, "target": "polyak", "loss": "huber", "task": "slots", "anneal": True},
    "rainbow": RAINBOW,
    "quantiles": {"task": "bricks", "quantiles": 5, "dueling": True, "envs": 8, "n_step": 2},
    "pqn": PQN,
    "pixels": {
        "task": "catch",
        "frames": 4,
        "repeat": 2,
        "clip_rewards": True,
        "standardise": True,
        "convolutions": ((4, 4, 2),),
    },
    "cql": {"log": "mixed", "cql_alpha": 1.0, "steps": 48},
    "iql": {"task": "junctions", "log": "routes", "method": "iql", "steps": 48},
    "cloning": {"log": "random", "method": "cloning", "steps": 48},
}
each_variant = pytest.mark.parametrize(
    "settings", [Settings(**SMALL | v) for v in VARIANTS.values()], ids=VARIANTS
)
torch.set_num_threads(1)


def trained(settings, seeds, steps=None, beside=()):
    run = Run(Stack([*beside, settings], seeds), Problem.built_in(settings))
    run.advance(settings.steps if steps is None else steps)
    return run


def weights(run):
    return torch.cat([parameter.detach().flatten(1) for parameter in run.agent.parameters], dim=1)


@each_variant
def test_an_agent_learns_beside_other_seeds_and_variants_as_it_does_alone(settings):
    changes = {"target": "polyak", "period": 2, "epsilon_steps": 7, "anneal": not settings.anneal}
    other = replace(
        settings,
        **{key: changes.get(key) or getattr(settings, key) / 2 for key in MAY_DIFFER if key != "anneal"},
        anneal=changes["anneal"],
    )
    assert shape_of(other) == shape_of(settings)
    stack, alone = trained(settings, [3, 7], beside=[other]), trained(settings, [7])
    np.testing.assert_array_equal(stack.replay.rows[3], alone.replay.rows[0])
    torch.testing.assert_close(weights(stack)[3], weights(alone)[0], atol=1e-4, rtol=0)
    torch.testing.assert_close(weights(stack)[0], weights(trained(other, [3]))[0], atol=1e-4, rtol=0)
    assert (weights(alone) - weights(trained(settings, [7], 0))).abs().max() > 5e-3


@each_variant
def test_a_restored_run_goes_on_exactly_as_an_unbroken_one(settings):
    file = io.BytesIO()
    torch.save(snapshot.capture(trained(settings, [0, 1], steps=39)), file)
    file.seek(0)
    resumed = snapshot.restore(trained(settings, [0, 1], 0), torch.load(file, weights_only=True))
    resumed.advance(settings.steps - resumed.steps)
    assert torch.equal(weights(resumed), weights(trained(settings, [0, 1])))


@pytest.mark.parametrize(
    "options",
    [
        pytest.param(options, id=name, marks=[] if name in ("rainbow", "iql") else [pytest.mark.full])
        for name, options in (VARIANTS | {"uneven": PQN | {"batch": 6, "standardise": True}}).items()
        if name != "pixels"
    ],
)
def test_a_traced_update_gives_the_same_bits(options, monkeypatch):
    settings = Settings(**SMALL | options)
    plain = trained(settings, [0, 1])
    monkeypatch.setattr(tracing, "PATIENCE", 2)
    traced = trained(settings, [0, 1])
    assert traced.agent._gradients.scripts
    assert torch.equal(weights(traced), weights(plain))


@pytest.mark.parametrize(
    ("options", "updates"), [({}, 24), ({"envs": 2}, 24), ({"envs": 16}, 24), (PQN | {"batch": 8}, 6 * 2 * 2)]
)
def test_the_number_of_updates_follows_the_steps_however_many_environments_take_them(options, updates):
    assert trained(Settings(**SMALL | {"warmup": 0} | options), [0]).agent.updates == updates


def test_measuring_does_not_change_the_run():
    settings = Settings(**SMALL | RAINBOW)
    measured = trained(settings, [0], steps=48)
    record.checkpoint(measured, 2, ["episodes", "episode_values", "probes", "priorities"])
    measured.advance(48)
    assert torch.equal(weights(measured), weights(trained(settings, [0])))


def test_the_time_limit_restarts_an_episode_without_terminating_it():
    run = trained(Settings(task="catch", warmup=100, gamma=0.5, time_limit=3), [0], 5)
    batch = run.replay.newest(5)
    assert batch.state[0, :, 0].tolist() == [0, 1, 2, 0, 1]
    assert batch.following[0, :, 0].tolist() == [1, 2, 3, 1, 2]
    assert (batch.discount == 0.5).all()


@pytest.mark.parametrize(("log", "least", "most"), [("narrow", 0, 0), ("mixed", 25, 75), ("random", 70, 120)])
def test_the_logs_differ_in_how_often_the_pole_falls(log, least, most):
    falls = (trained(Settings(log=log, capacity=2000), [0, 1], 0).replay.newest(2000).discount == 0).sum(1)
    assert ((least <= falls) & (falls <= most)).all()


def test_no_logged_route_leads_from_the_start_to_the_best_exit():
    log = trained(Settings(task="junctions", log="routes", capacity=64), [0], 0).replay.newest(64)
    beginnings = map(tuple, np.rint(log.state[0, :: junctions.ROUTE_LENGTH]).tolist())
    returns = log.reward.reshape(-1, junctions.ROUTE_LENGTH).sum(axis=1).tolist()
    assert set(zip(beginnings, returns, strict=True)) == {(junctions.START, 3), ((3, 0), 0), ((0, 6), 10)}


@pytest.mark.parametrize("name", ["dqn", "no replay", "pixels", "quantiles"])
def test_a_checkpoint_records_what_was_played(name):
    settings = Settings(**SMALL | VARIANTS[name] | {"gamma": 0.5})
    run = trained(settings, [0, 1])
    task, arrays = run.problem.task, record.checkpoint(run, 1, ["episodes"])
    draws = {"episode_draws": evaluate.deal(task, [0, 1], 2)[1][:, 0]}
    variant = Variant(name, vars(settings), {key: array[None] for key, array in arrays.items()} | draws)
    episode = variant.episode(0, 1)
    rewards = np.sign(episode.rewards) if settings.clip_rewards else episode.rewards
    assert variant["returns"][0, 1] == episode.rewards.sum()
    assert variant["earned"][0, 1] == pytest.approx(sum(r / 2**t for t, r in enumerate(rewards)))
    start = task.observe(np.tile(episode.states[0], (2, 1, 1)))
    assert variant["claimed"][0, 1] == pytest.approx(run.agent.values(start)[1].max())
    played = evaluate.play_built_in(task, run.agent.act, [0, 1], 2)
    np.testing.assert_allclose(episode.states[:-1], played.states[1, 0, : played.lengths[1, 0]], atol=1e-4)
    assert variant["selection_returns"][0].tolist() == played.rewards[:, 1].sum(axis=-1).tolist()


@pytest.mark.parametrize(
    "options",
    [{}, RAINBOW | {"value_min": -10, "value_max": 10}, {"quantiles": 8}, PQN | {"envs": 16}],
    ids=["dqn", "rainbow", "quantiles", "pqn"],
)
def test_it_learns_to_follow_the_lamp(options):
    shared = {"task": "slots", "gamma": 0.5, "steps": 4000, "warmup": 500, "envs": 16, "update_every": 16}
    run = trained(Settings(**shared | options, hidden=(32,), step_size=1e-2, anneal=True), [0, 1, 2])
    assert record.checkpoint(run, 100, [])["returns"].min() > run.problem.task.best_return / 2
