"""The trimmed runtime holds all that the figures import, and computes what the host does."""

import json
import random
from pathlib import Path

import pytest
from support import frames

from valuelab import registry, toolchain
from valuelab.resources import TRACES
from valuelab.runtime import manifests
from valuelab.runtime.packer import pack
from valuelab.runtime.worker import service


@pytest.fixture(scope="module")
def trimmed(pytestconfig):
    return pack(manifests.figures(sorted(pytestconfig.getoption("figure") or registry.folders()), TRACES))


def random_state(model, rng):
    def value(control):
        if control.step is None:
            return rng.choice(control.extremes)
        return control.check(control.nearest(rng.uniform(control.min, control.max)))

    return {name: value(control) for name, control in model.controls().items()}


@pytest.mark.sampled
def test_it_agrees_with_the_host_at_presets_extremes_and_random_states(trimmed, figure_id):
    model, rng = registry.model_of(figure_id), random.Random(0)
    named = frames.named_states(figure_id)
    others = [
        *model.extremes(named[0]),
        *model.extremes(named[-1]),
        *(random_state(model, rng) for _ in range(8)),
    ]
    jobs = [(figure_id, state, 10**6) for state in named] + [(figure_id, state, 3) for state in others]
    needs = json.loads((trimmed / "figures.json").read_bytes())["needs"][figure_id]
    given = {
        "stdlib": str(trimmed / "stdlib.zip"),
        "archives": [str(trimmed / f"{name}.zip") for name in ["packages", *needs]],
        "traces": [str(TRACES / name) for name in model.traces],
        "jobs": jobs,
    }
    results = json.loads(toolchain.run_tool("replay", Path(__file__).with_name("replay.ts"), given))
    assert None not in results[: len(named)]
    for (_, state, _), result in zip(jobs, results, strict=True):
        if result and not model.chaotic:
            frames.assert_same_frame(service.decode(result), frames.frame(figure_id, **state))
