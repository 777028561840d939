"""Writing a finished site into a folder that may hold other people's files too."""

from __future__ import annotations

import json
import tempfile
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

from valuelab.cache import digest
from valuelab.errors import BuildError

RECORD = ".valuelab-build.json"


@dataclass(frozen=True)
class Record:
    """What the last build was made from, and the digest of each file that it wrote."""

    inputs: str = ""
    files: dict[str, str] = field(default_factory=dict)

    @classmethod
    def read(cls, out: Path) -> Record:
        try:
            written = json.loads((out / RECORD).read_bytes())
            return cls(written["inputs"], dict(written["files"]))
        except FileNotFoundError:
            return cls()
        except (ValueError, KeyError, TypeError):
            raise BuildError(f"{out / RECORD} is damaged. Build into a new folder.") from None


def _holds(path: Path, expected: str | None) -> bool:
    return path.is_file() and digest(path.read_bytes()) == expected


def is_current(out: Path, inputs: str) -> bool:
    """Whether the folder holds, intact, a site made from these inputs."""
    record = Record.read(out)
    return record.inputs == inputs and all(_holds(out / name, each) for name, each in record.files.items())


def publish(out: Path, files: Mapping[str, bytes], inputs: str) -> None:
    """Replace the last build's files with these, and touch no other."""
    last, digests = Record.read(out), {name: digest(contents) for name, contents in files.items()}
    changed = [name for name in files if not _holds(out / name, digests[name])]
    for name in changed:
        path = out / name
        if path.is_dir() or (path.exists() and name not in last.files) or path.parent.is_file():
            raise BuildError(
                f"{path} is in the way, and Value Lab didn't write it. Move it, or choose another --out."
            )

    out.mkdir(parents=True, exist_ok=True)
    # Write everything aside first, so that a full disk changes nothing. Only renames are left after that.
    with tempfile.TemporaryDirectory(dir=out, prefix=".valuelab-") as scratch:
        changed.sort(key=lambda name: not name.startswith("assets/"))  # a page arrives after what it names
        steps = [
            (
                RECORD,
                json.dumps(asdict(Record("", last.files | digests))).encode(),
            ),  # ours, if we are interrupted
            *((name, files[name]) for name in changed),
            (RECORD, json.dumps(asdict(Record(inputs, digests)), indent=1, sort_keys=True).encode()),
        ]
        for index, (_, contents) in enumerate(steps):
            Path(scratch, str(index)).write_bytes(contents)
        for index, (name, _) in enumerate(steps):
            (out / name).parent.mkdir(exist_ok=True)
            Path(scratch, str(index)).replace(out / name)

    for name in last.files.keys() - files.keys():
        path = out / name
        if path.resolve().is_relative_to(out.resolve()) and _holds(path, last.files[name]):
            path.unlink()
