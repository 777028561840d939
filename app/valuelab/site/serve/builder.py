"""One build, in a process of its own: it imports any edited Python afresh, and can be stopped at any moment."""

from __future__ import annotations

import multiprocessing
import signal
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from threading import Thread
from typing import Any

import psutil

from valuelab.errors import BuildError

# Where processes can be forked, each build starts with these already imported. None of our own is among them.
LIBRARIES = [
    *(
        "numpy",
        "numpy.random",
        "param",
        "panel",
        "bokeh.plotting",
        "jinja2",
        "markdown_it",
        "pygments.lexers.python",
    ),
    *("fontTools.subset", "fontTools.ttLib", "genanki", "filelock", "psutil", "zstandard"),
]
Report = Callable[[str, Any], None]  # "draft" with its inputs and files, "built" with its inputs, or "failed"


def _build(pipe: Connection, options: dict[str, Any]) -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        from valuelab.site.build import build_for_command
        from valuelab.site.publish import Record

        def show(inputs: str, files: dict[str, bytes]) -> None:
            pipe.send(("draft", (inputs, files)))
            # The browser is about to reload, and goes first.
            psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 19))

        build_for_command(**options, show_draft=show)
        pipe.send(("built", Record.read(options["out"]).inputs))
    except (BuildError, OSError) as error:
        pipe.send(("failed", str(error)))
    except Exception:  # the edit may have been to Value Lab's own code
        pipe.send(("failed", traceback.format_exc()))
    except KeyboardInterrupt:
        pass


class Builder:
    """Starts at once, and reports from a thread of its own."""

    def __init__(self, options: dict[str, Any], report: Report) -> None:
        forks = "forkserver" in multiprocessing.get_all_start_methods()
        context: Any = multiprocessing.get_context("forkserver" if forks else "spawn")
        if forks:
            context.set_forkserver_preload(LIBRARIES)
        ours, theirs = context.Pipe(duplex=False)
        self._process = context.Process(target=_build, args=(theirs, options))
        self._process.start()
        theirs.close()
        self._cancelled = False
        self._listener = Thread(target=self._listen, args=(ours, report), daemon=True)
        self._listener.start()

    def _listen(self, pipe: Connection, report: Report) -> None:
        kind = "draft"
        try:
            while kind == "draft":
                kind, news = pipe.recv()
                report(kind, news)
        except (EOFError, OSError):
            if not self._cancelled:
                report("failed", "The build's process ended without a word. It may have run out of memory.")
        finally:
            pipe.close()

    def cancel(self) -> None:
        """Stop it and the tools that it has started. The site's folder and the cache survive that at any point."""
        self._cancelled = True
        with suppress(psutil.NoSuchProcess):
            if self._process.is_alive():
                build = psutil.Process(self._process.pid)
                build.suspend()
                for each in [*build.children(recursive=True), build]:
                    with suppress(psutil.NoSuchProcess):
                        each.kill()
        self._process.join()
        self._listener.join()
