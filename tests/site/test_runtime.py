"""The trimmed runtime holds all that the figures import, and computes what the host does."""

import random

import pytest
from support import frames

from valuelab import registry
from valuelab.runtime.worker import service


def random_state(model, rng):
    def value(control):
        if control.step is None:
            return rng.choice(control.extremes)
        return control.check(control.nearest(rng.uniform(control.min, control.max)))

    return {name: value(control) for name, control in model.controls().items()}


@pytest.mark.sampled
def test_it_agrees_with_the_host_at_presets_extremes_and_random_states(runtime_of, figure_id):
    model, rng = registry.model_of(figure_id), random.Random(0)
    named = frames.named_states(figure_id)
    others = [
        *model.extremes(named[0]),
        *model.extremes(named[-1]),
        *(random_state(model, rng) for _ in range(8)),
    ]
    runtime = runtime_of(figure_id)
    results = runtime.frames(named) + runtime.frames(others, slices=3)
    assert None not in results[: len(named)]
    for state, result in zip(named + others, results, strict=True):
        if result and not model.chaotic:
            frames.assert_same_frame(service.decode(result), frames.frame(figure_id, **state))
