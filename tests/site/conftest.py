import json
import os
import subprocess
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest

from valuelab import registry, toolchain
from valuelab.resources import TRACES
from valuelab.runtime import manifests
from valuelab.runtime.packer import pack


class Runtime:
    """The site's trimmed Python under Node, with only the archives that one figure is said to need."""

    def __init__(self, process, figure_id):
        self.process, self.id = process, figure_id

    def _ask(self, **question):
        print(json.dumps(question), file=self.process.stdin, flush=True)
        reply = json.loads(self.process.stdout.readline())
        assert "failure" not in reply, reply["failure"]
        return reply["value"]

    def frames(self, states, slices=10**6):
        """Each state's final frame as it is sent, or None if it takes more slices than this."""
        traces = [str(TRACES / name) for name in registry.model_of(self.id).traces]
        return self._ask(figure=self.id, traces=traces, jobs=[(state, slices) for state in states])

    def unpack(self, path, most):
        """How many bits a pack of first moves has dropped, and some of its moves with their frames."""
        return self._ask(pack=str(path), most=most)


@pytest.fixture(scope="session")
def runtime_of(pytestconfig, site, tmp_path_factory):  # the site leaves the runtime in the cache
    """Gives a figure's Runtime. Figures that need the same archives share an interpreter, as they do in a browser."""
    trimmed = pack(manifests.figures(sorted(pytestconfig.getoption("figure") or registry.folders()), TRACES))
    needs = json.loads((trimmed / "figures.json").read_bytes())["needs"]
    script = tmp_path_factory.mktemp("replay") / "replay.cjs"
    source = Path(__file__).with_name("replay.ts")
    script.write_text(toolchain.bundle(source, platform="node", external=["pyodide"]), encoding="utf-8")
    piped = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    environment = os.environ | {"NODE_PATH": str(toolchain.node_modules())}

    @cache
    def started(*names):
        archives = [str(trimmed / f"{name}.zip") for name in ("packages", *names)]
        given = json.dumps({"stdlib": str(trimmed / "stdlib.zip"), "archives": archives})
        process = subprocess.Popen([toolchain.node(), script, given], env=environment, **piped)
        running.enter_context(process)
        running.callback(process.kill)
        return process

    with ExitStack() as running:
        yield lambda figure_id: Runtime(started(*needs[figure_id]), figure_id)
