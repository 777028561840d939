import pytest
from hypothesis import settings

from valuelab import registry

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=40)
settings.load_profile("seeded")

# Between them they have every kind of control, a diagram, a long run and a trace.
SAMPLE = ("w2w", "cql", "dqn-loop", "random-walk", "pixels")


def pytest_addoption(parser):
    parser.addoption(
        "--figure",
        action="append",
        help="build only this figure, and run the tests that all figures get on it",
    )


def pytest_collection_modifyitems(items):
    """The longest file goes first, so that no core is left waiting for it at the end."""
    items.sort(key=lambda item: item.path.name != "test_build.py")


def pytest_generate_tests(metafunc):
    if "figure_id" in metafunc.fixturenames:
        chosen = metafunc.config.getoption("figure")
        sampled = metafunc.definition.get_closest_marker("sampled") and not chosen
        marks = {
            each: [pytest.mark.full] if sampled and each not in SAMPLE else []
            for each in chosen or registry.folders()
        }
        metafunc.parametrize("figure_id", [pytest.param(each, marks=marks[each]) for each in marks])


@pytest.fixture(scope="session")
def site(pytestconfig, tmp_path_factory):
    """The folder of a site built from this checkout."""
    from valuelab.site.build import build

    out = tmp_path_factory.mktemp("site")
    build(out, only=pytestconfig.getoption("figure"))
    return out
