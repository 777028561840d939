"""Where the project's own files are, whether it is installed or checked out."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

PACKAGE = Path(__file__).parent
# A wheel carries static/ and lessons/ inside the package, in data/. A checkout has them beside app/.
_HOME = PACKAGE / "data" if (PACKAGE / "data").is_dir() else PACKAGE.parent.parent

STATIC = _HOME / "static"
LESSONS = _HOME / "lessons"
TRACES = STATIC / "traces"


def read_traces(names: Iterable[str], folder: Path = TRACES) -> dict[str, bytes]:
    """The bytes of the trace files that a model names."""
    return {name: (folder / name).read_bytes() for name in names}


def pages_in(folder: Path) -> list[Path]:
    """The Markdown files that are published. A README is about the folder, so it isn't one."""
    return [path for path in sorted(folder.glob("[!.]*.md")) if path.stem.upper() != "README"]
