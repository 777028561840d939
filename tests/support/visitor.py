"""Someone who comes to a built site in Chromium."""

from support.host import Host
from support.reader import Reader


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

    def complaints(self):
        """The errors and outside requests since this was last asked."""
        found, self.errors[:], self.outside[:] = (self.errors.copy(), self.outside.copy()), [], []
        return found

    def one_visit(self):
        """For a fixture: when the test is over, its pages are closed, and must have given no cause for complaint."""
        yield self
        complaints = self.complaints()
        for page in self.context.pages:
            page.close()
        assert complaints == ([], []), complaints

    def close(self):
        self.context.close()
        self.host.close()
