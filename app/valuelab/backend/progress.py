"""The folder through which a study's jobs report, are stopped, and go on after an interruption. Needs no torch.

`study.json` holds the specification and the jobs. `running` holds a token while jobs may run. Each job keeps
`N.steps`, its count so far; `N.run`, its state; and in the end `N.done`, its results.
"""

from __future__ import annotations

import json
import secrets
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from valuelab.backend.files import write_atomically
from valuelab.backend.jobs import Job
from valuelab.backend.settings import StudyError
from valuelab.backend.study import Study


class Unfinished(NamedTuple):
    jobs: list[Job]
    forced: bool  # whether it was begun with --force


@dataclass(frozen=True)
class Progress:
    folder: Path

    def begin(self, study: Study, jobs: list[Job], forced: bool) -> None:
        self.discard()
        self.folder.mkdir(parents=True)
        contents = {"specification": study.specification(), "jobs": jobs, "forced": forced}
        write_atomically(self.folder / "study.json", json.dumps(contents).encode())

    def read(self, study: Study) -> Unfinished:
        try:
            saved = json.loads((self.folder / "study.json").read_bytes())
            same, found = study.matches(saved["specification"]), [Job(*job) for job in saved["jobs"]]
            unfinished = Unfinished(found, saved["forced"])
        except (LookupError, OSError, TypeError, ValueError) as error:
            raise StudyError(
                f"{self.folder} is damaged, or from another version. Pass --force to start again."
            ) from error
        if not same:
            raise StudyError(
                f"{self.folder} holds an unfinished run with other settings, code or data. "
                "Resume it with those, choose another --out, or pass --force to start again."
            )
        return unfinished

    def discard(self) -> None:
        if self.folder.is_dir():
            shutil.rmtree(self.folder)
        self.folder.unlink(missing_ok=True)

    def start(self) -> str:
        """Let jobs run under a new token. Any left behind by a command that was killed will stop."""
        write_atomically(self.folder / "running", (token := secrets.token_hex()).encode())
        return token

    def stop(self) -> None:
        (self.folder / "running").write_bytes(b"")

    def may_run(self, token: str) -> bool:
        try:
            return (self.folder / "running").read_bytes() == token.encode()
        except FileNotFoundError:
            raise StudyError(
                f"{self.folder} is gone, or a worker doesn't share this machine's files"
            ) from None

    def file(self, job: int, kind: str) -> Path:
        return self.folder / f"{job}.{kind}"

    def count(self, job: int, steps: int) -> None:
        self.file(job, "steps").write_text(str(steps), encoding="ascii")

    def counted(self, job: int) -> int:
        """A job's last count, or 0 if it has none or is just writing it."""
        path = self.file(job, "steps")
        return int(path.read_bytes() or 0) if path.exists() else 0
