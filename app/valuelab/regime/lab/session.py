"""What the lab's worker calls: from the page's requests to progress and answers, as JSON text.

static/features/lab/protocol.ts gives the messages' shapes.
"""

from __future__ import annotations

import json
import shlex
from collections.abc import Generator
from pathlib import PurePosixPath
from typing import Any, TypeVar

from valuelab.regime import analysis
from valuelab.regime.errors import DataError, SheetNeeded
from valuelab.regime.lab import form
from valuelab.regime.lab.samples import SAMPLES
from valuelab.regime.read.table import Table, reading
from valuelab.regime.report import downloads, render
from valuelab.regime.spec.guess import guess_spec
from valuelab.regime.spec.schema import Spec

T = TypeVar("T")
Steps = Generator[str, None, T]


def _progress(share: float | None, words: str) -> str:
    return json.dumps({"kind": "progress", "share": share, "words": words})


def _reported(steps: Generator[tuple[float, str], None, T]) -> Steps[T]:
    while True:
        try:
            share, words = next(steps)
        except StopIteration as finished:
            return finished.value
        yield _progress(float(share), words)


class Session:
    """Holds the table last read. A request that is refused leaves it as it was."""

    table: Table
    name: str

    def answer(self, request: str, contents: memoryview | None = None) -> Steps[str]:
        """Yield progress, and return the answer or the refusal."""
        return self._answer(json.loads(request), bytes(contents or b""))

    def _answer(self, request: dict[str, Any], contents: bytes) -> Steps[str]:
        answer: dict[str, Any]
        try:
            match request["kind"]:
                case "sample":
                    _, csv, spec = SAMPLES[request["name"]]
                    answer = {"csv": csv().decode(), "spec": json.dumps(spec)}
                case "file":
                    answer = yield from self._read(contents, request["name"], request.get("sheet"))
                case "guess":
                    yield _progress(None, "Guessing what the columns are")
                    answer = form.opening(self.table, guess_spec(self.table))
                case "layout":
                    answer = form.laid_out(self.table, request.get("id"), request.get("stage"))
                case "saved":
                    answer = form.saved(self.table, contents)
                case _:
                    answer = yield from self._run(request["spec"])
        except DataError as error:
            return json.dumps({"kind": "refused", "reason": str(error)})
        return json.dumps({"kind": "answer", "answer": answer}, allow_nan=False)

    def _read(self, contents: bytes, name: str, sheet: str | None) -> Steps[dict[str, Any]]:
        yield _progress(None, "Opening the file")
        try:
            table = yield from _reported(reading(contents, name, sheet))
        except SheetNeeded as needed:
            return {"sheets": needed.sheets, "sheet": None, "preview": None}
        self.table, self.name = table, name
        return {"sheets": table.sheets, "sheet": table.sheet, "preview": form.preview(table, name)}

    def _run(self, spec: Spec) -> Steps[dict[str, Any]]:
        if len(self.table.sheets) > 1:
            spec["sheet"] = self.table.sheet
        result = yield from _reported(analysis(self.table, spec))
        yield _progress(None, "Writing the report")
        stem = PurePosixPath(self.name).stem
        files = {
            "recommendations": (
                f"{stem}-recommendations.csv",
                downloads.recommendations_csv(result).decode(),
            ),
            "report": (f"{stem}-report.html", render.report_html(result)),
            "specification": (f"{stem}-spec.json", json.dumps(result.spec, indent=2) + "\n"),
        }
        table, saved = (f"./{n}" if n.startswith("-") else n for n in (self.name, files["specification"][0]))
        command = ["valuelab", "regime", table, "--spec", saved]
        return {"html": render.results_html(result), "files": files, "command": shlex.join(command)}
