import os

import pytest
from filelock import FileLock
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
    """Each process starts on a stretch of this order, and an idle one steals from the end of another's.

    So the first builds the site and goes on to the longest tests, while the others run those that need no site.
    """

    def turn(item):
        return item.path.name != "test_install.py", not {"site", "browser"} & {*item.fixturenames}

    items.sort(key=turn)


def pytest_generate_tests(metafunc):
    if "figure_id" in metafunc.fixturenames:
        chosen = metafunc.config.getoption("figure")
        sampled = metafunc.definition.get_closest_marker("sampled") and not chosen
        marks = {
            each: [pytest.mark.full] if sampled and each not in SAMPLE else []
            for each in chosen or registry.folders()
        }
        cases = [pytest.param(each, marks=marks[each]) for each in marks]
        # A class's tests run together on one figure before the next, so that they can share a visit to it.
        metafunc.parametrize("figure_id", cases, scope="class" if metafunc.cls else "function")


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """Builds a site under a name, once for all of a run's processes. No test may change its folder."""
    from valuelab.site.build import build

    own = tmp_path_factory.getbasetemp()
    home = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "sites"

    def once(name, **options):
        with FileLock(home / f"{name}.lock"):
            if not (home / f"{name}.done").exists():
                build(home / name, **options)
                (home / f"{name}.done").touch()
        return home / name

    return once


@pytest.fixture(scope="session")
def site(pytestconfig, built):
    """The folder of a site built from this checkout."""
    return built("course", only=pytestconfig.getoption("figure"))
