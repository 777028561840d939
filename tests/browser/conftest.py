from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from support.chromium import launch_options
from support.host import Host
from support.reader import Reader

from valuelab import figures
from valuelab.site.build import build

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


class Visitor:
    """A browser profile and a host. It gathers the errors and the outside requests of the pages that it opens."""

    def __init__(self, browser, folder):
        self.host = Host(folder)
        self.context = browser.new_context(viewport={"width": 960, "height": 540})
        self.errors, self.outside = [], []
        self.context.on("weberror", lambda error: self.errors.append(str(error.error)))
        self.context.on(
            "console", lambda line: line.type in ("error", "warning") and self.errors.append(line.text)
        )
        self.context.on("request", self._note)

    def _note(self, request):
        ours = (self.host.url(), self.host.url(name="course.test"), "blob:", "data:")
        if not request.url.startswith(ours):
            self.outside.append(request.url)

    def open(self, path, name="127.0.0.1", **options):
        page = self.context.new_page()
        page.goto(self.host.url(path, name), **options)
        return page

    def embed(self, figure_id, query="", **options):
        return Reader(self.open(f"embed/{figure_id}.html{query}", **options), figure_id)

    def close(self):
        self.context.close()
        self.host.close()


@pytest.fixture(scope="session")
def regular(browser, site):
    visitor = Visitor(browser, site)
    yield visitor
    visitor.close()


@pytest.fixture
def visitor(regular):
    """Someone whose Python is already running. No page of theirs may log an error or leave the site."""
    yield regular
    errors, outside = regular.errors.copy(), regular.outside.copy()
    regular.errors.clear()
    regular.outside.clear()
    for page in regular.context.pages:
        page.close()
    assert (errors, outside) == ([], [])


@pytest.fixture
def newcomer(browser, site):
    """Someone on a first visit, to a host of their own that a test may break."""
    visitor = Visitor(browser, site)
    yield visitor
    visitor.close()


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
def probe_site(tmp_path_factory):
    """A site of the figures in tests/extra_figures."""
    out, traces = tmp_path_factory.mktemp("probe"), tmp_path_factory.mktemp("traces")
    (traces / "probe.bin").write_bytes(bytes(range(6)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            figures, "__path__", [*figures.__path__, str(Path(__file__).parents[1] / "extra_figures")]
        )
        build(out, traces=traces, only=["maze", "probe", "sampler", "w2w"])
    return out


@pytest.fixture
def guest(visit, probe_site):
    return visit(probe_site)
