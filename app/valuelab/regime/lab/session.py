"""What the lab's worker calls: from the page's requests to progress and answers, as JSON text.

static/features/lab/protocol.ts gives the messages' shapes.
"""

from __future__ import annotations

import dataclasses
import json
import shlex
from collections.abc import Generator
from pathlib import PurePosixPath
from typing import Any, TypeVar

from valuelab.regime import Result, analysis
from valuelab.regime.errors import DataError, SheetNeeded
from valuelab.regime.lab.form import Form
from valuelab.regime.lab.preview import first_rows, preview, shown
from valuelab.regime.lab.samples import SAMPLES
from valuelab.regime.lab.unfinished import check_finished
from valuelab.regime.read.table import Table, reading
from valuelab.regime.report import downloads, render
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
    form: Form
    last: tuple[Spec, Result] | None = None  # the last analysis of this table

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
                    answer = self.form.guess()
                case "layout":
                    answer = self.form.lay_out(request["spec"], request["keys"])
                case "saved":
                    answer = self.form.saved(contents)
                case "edit":
                    changes = request.get("before"), request.get("placing")
                    answer = self.form.edit(request["spec"], request["passed"], *changes)
                case "apply":
                    answer = yield from self._apply(request["spec"], contents, request["name"])
                case "advise":
                    answer = yield from self._advise(request["spec"], request["stage"], request["values"])
                case _:
                    check_finished(self.form.model(request["spec"], request["passed"]))
                    answer = yield from self._run(request["spec"])
        except DataError as error:
            fixes = list(map(dataclasses.asdict, error.fixes))
            return json.dumps(
                {"kind": "refused", "reason": error.reason, "field": error.field, "fixes": fixes}
            )
        return json.dumps({"kind": "answer", "answer": answer}, allow_nan=False)

    def _read(self, contents: bytes, name: str, sheet: str | None) -> Steps[dict[str, Any]]:
        yield _progress(None, "Opening the file")
        try:
            table = yield from _reported(reading(contents, name, sheet))
        except SheetNeeded as needed:
            return {"sheets": needed.sheets, "sheet": None, "preview": None}
        self.table, self.name, self.form, self.last = table, name, Form(table), None
        return {"sheets": table.sheets, "sheet": table.sheet, "preview": preview(table, name)}

    def _result(self, spec: Spec) -> Steps[Result]:
        if self.last is None or self.last[0] != spec:
            self.last = None  # to free its memory
            sheet = {"sheet": self.table.sheet} if len(self.table.sheets) > 1 else {}
            self.last = spec, (yield from _reported(analysis(self.table, spec | sheet)))
        return self.last[1]

    def _run(self, spec: Spec) -> Steps[dict[str, Any]]:
        self.last = None
        result = yield from self._result(spec)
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
        needs = [list(stage.needs.items()) for stage in result.stages]
        return {
            "html": render.results_html(result),
            "files": files,
            "command": shlex.join(command),
            "needs": needs,
        }

    def _apply(self, spec: Spec, contents: bytes, name: str) -> Steps[dict[str, Any]]:
        """The rule's advice for a file of new patients."""
        table = yield from _reported(reading(contents, name))
        advice = (yield from self._result(spec)).recommend_all(table)
        count = len(next(iter(advice.values())))
        return {
            "about": f"{name} has {count:,} patient{'s' * (count != 1)}.{shown(count)}",
            "notes": table.notes,
            "columns": [(heading, "") for heading in advice],
            "rows": first_rows(advice),
            "file": (f"{PurePosixPath(name).stem}-recommendations.csv", downloads.table_csv(advice).decode()),
        }

    def _advise(self, spec: Spec, stage: int, values: list[tuple[str, str]]) -> Steps[dict[str, Any]]:
        """The rule's advice for one patient, whose values were typed."""
        result = yield from self._result(spec)
        columns = {name: [value] for name, value in values} or {"patient": ["1"]}
        return {"arm": str(result.recommend(columns, stage)[0])}
