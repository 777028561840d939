from contextlib import closing
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from support import workers
from support.chromium import launch_options
from support.visitor import Visitor

from valuelab import figures

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def launch():
    with sync_playwright() as playwright:
        # course.test is this machine under a name that browsers don't trust as they do localhost.
        untrusted = "--host-resolver-rules=MAP course.test 127.0.0.1"
        yield lambda *args: playwright.chromium.launch(**launch_options(untrusted, *args))


@pytest.fixture(scope="session")
def browser(launch):
    return launch()


@pytest.fixture(scope="session")
def regular(browser, site):
    visitor = Visitor(browser, site)
    yield visitor
    visitor.close()


@pytest.fixture
def visitor(regular):
    """Someone whose Python is already running. No page of theirs may log an error or leave the site."""
    yield from regular.one_visit()


@pytest.fixture
def newcomer(browser, site):
    """Someone on a first visit, to a host of their own that a test may break."""
    visitor = Visitor(browser, site)
    yield visitor
    visitor.close()


@pytest.fixture
def passer_by(newcomer):
    """A newcomer whose figures never get their Python."""
    newcomer.context.add_init_script(workers.ABSENT)
    return newcomer


@pytest.fixture
def lecturer(launch, site):
    """A newcomer who may leave slides that hold another site's frames.

    reveal.js blanks the frame, which moves it between processes, and Playwright's driver can die in that race. So this
    browser keeps a page's frames in one process. Their origins and storage are as separate as ever.
    """
    with launch("--disable-site-isolation-trials") as browser:
        visitor = Visitor(browser, site)
        yield visitor
        visitor.close()


@pytest.fixture
def visit(browser):
    """Makes a newcomer to any folder."""
    made = []
    yield lambda folder: made.append(Visitor(browser, folder)) or made[-1]
    for visitor in made:
        visitor.close()


@pytest.fixture(scope="session")
def probe_site(built, tmp_path_factory):
    """A site of the figures in tests/extra_figures."""
    traces = tmp_path_factory.mktemp("traces")
    (traces / "probe.bin").write_bytes(bytes(range(6)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            figures, "__path__", [*figures.__path__, str(Path(__file__).parents[1] / "extra_figures")]
        )
        return built("probe", traces=traces, only=["maze", "probe", "sampler", "w2w"])


@pytest.fixture(scope="session")
def regular_guest(browser, probe_site):
    with closing(Visitor(browser, probe_site)) as visitor:
        yield visitor


@pytest.fixture
def guest(regular_guest):
    """A `visitor` to that site."""
    yield from regular_guest.one_visit()
