"""Making and comparing frames."""

import numpy as np
import pytest

from valuelab import registry
from valuelab.resources import read_traces


def model(figure_id, preset=None, /, **values):
    kind = registry.model_of(figure_id)
    return kind(read_traces(kind.traces), **(kind.preset(preset) if preset else {}) | values)


def frame(figure_id, preset=None, /, **values):
    return model(figure_id, preset, **values).frame()


def readouts(figure_id, preset=None, /, **values):
    return {name: readout.value for name, readout in frame(figure_id, preset, **values).readouts.items()}


def named_states(figure_id):
    """The default state and each preset's."""
    kind = registry.model_of(figure_id)
    return [kind.defaults(), *map(kind.preset, kind.presets)]


def assert_same_readouts(got, expected):
    close = {
        name: pytest.approx(x, rel=1e-6, abs=1e-9) for name, x in expected.items() if isinstance(x, float)
    }
    assert got == expected | close


def assert_same_frame(got, expected):
    values = [{name: readout.value for name, readout in each.readouts.items()} for each in (got, expected)]
    assert_same_readouts(*values)
    assert got.series.keys() == expected.series.keys()
    for name in expected.series:
        for key, column in expected.columns(name).items():
            if not isinstance(column, list):
                # Where a vast curve crosses zero, its rounding errors are still those of its largest values.
                floor = max(1e-8, 1e-9 * np.abs(column[np.isfinite(column)]).max(initial=0))
                np.testing.assert_allclose(
                    got.columns(name)[key], column, rtol=1e-6, atol=floor, err_msg=f"{name}.{key}"
                )
    for name, image in expected.images.items():
        np.testing.assert_allclose(got.images[name], image, rtol=1e-6, atol=1e-8, err_msg=name)
