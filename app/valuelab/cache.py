"""Work that needn't be done twice, kept in the user's cache folder under a digest of its inputs.

A caller's key names only its own inputs. The versions of Python and of every dependency are added here, so no key can
miss one. Whatever is read back is checked first, and made again if a crash or a full disk has damaged it.
"""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import sys
import tempfile
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from valuelab.resources import STATIC

UNUSED_SECONDS = 7 * 24 * 3600
CHECKSUMS = ".checksums.json"


def digest(*parts: bytes | str) -> str:
    total = hashlib.sha256()
    for part in parts:
        total.update(hashlib.sha256(part.encode() if isinstance(part, str) else part).digest())
    return total.hexdigest()[:16]


def files_under(folder: Path) -> Iterator[Path]:
    """The project's own files in a folder and below, in a fixed order."""
    for path in sorted(folder.iterdir()):
        if path.name not in ("node_modules", "__pycache__") and not path.name.startswith("."):
            yield from files_under(path) if path.is_dir() else [path]


def digest_of(*folders: Path) -> str:
    """A digest of the names and contents of the files in some folders."""
    return digest(
        *(digest(f.relative_to(top).as_posix(), f.read_bytes()) for top in folders for f in files_under(top))
    )


def place(kind: str, key: str) -> Path:
    """Where an entry lies, whether or not it has been made."""
    home = Path(os.environ.get("VALUELAB_CACHE") or user_cache_path("valuelab"))
    return home.absolute() / f"valuelab-{kind}-{key}"


def lock(entry: Path) -> FileLock:
    """Builds side by side wait for each other, and do nothing twice."""
    return FileLock(place("turn", "locks") / entry.name)


def _checksum(path: str | Path) -> int:
    with open(path, "rb") as file:  # noqa: PTH123 - a Path for each of npm's thousands of files is slow
        return zlib.crc32(file.read())


def _is_intact(entry: Path) -> bool:
    try:
        listed = json.loads((entry / CHECKSUMS).read_bytes())
        return all(_checksum(f"{entry}/{name}") == expected for name, expected in listed.items())
    except (OSError, ValueError):
        return False


@cache
def _prune(home: Path, kind: str) -> None:
    for old in home.glob(f"valuelab-{kind}-*"):
        with suppress(OSError):  # another thread or build may be removing it too
            if time.time() - old.stat().st_mtime > UNUSED_SECONDS:
                shutil.rmtree(old)


def downloaded(kind: str, key: str, make: Callable[[Path], object]) -> Path:
    """Like `cached`, for what depends on its key alone, such as packages that are pinned by hash."""
    entry = place(kind, key)
    if not _is_intact(entry):
        with lock(entry):
            if not _is_intact(entry):
                with tempfile.TemporaryDirectory(dir=entry.parent) as scratch:
                    draft = Path(scratch, "draft")
                    draft.mkdir()
                    make(draft)
                    files = (path for path in draft.rglob("*") if path.is_file())
                    listed = {path.relative_to(draft).as_posix(): _checksum(path) for path in files}
                    (draft / CHECKSUMS).write_text(json.dumps(listed))
                    with suppress(FileNotFoundError):
                        entry.rename(Path(scratch, "damaged"))
                    draft.rename(entry)
                _prune(entry.parent, kind)
    entry.touch()
    return entry


def _required_versions(folder: Path) -> None:
    from packaging.requirements import Requirement

    versions, waiting = dict[str, str](), ["valuelab"]
    while waiting:
        found = metadata.distribution(waiting.pop())
        if found.name not in versions:
            versions[found.name] = found.version
            needs = map(Requirement, found.requires or ())
            waiting += [each.name for each in needs if not each.marker or each.marker.evaluate({"extra": ""})]
    (folder / "versions.json").write_text(json.dumps(versions, sort_keys=True))


@cache
def _browser_pins() -> str:
    pins = [STATIC / "package-lock.json", *sorted(STATIC.glob("*-wheels.txt"))]
    return digest(*(path.read_bytes() for path in pins))


@cache
def dependencies() -> str:
    """A digest of the versions of Python, of the packages that ours needs however indirectly, and of the browser's."""
    # Reading their metadata is slow, so it is done only when something has been installed.
    installed = sorted(path.name for entry in sys.path for path in Path(entry).glob("*.dist-info"))
    declared = metadata.requires("valuelab") or ()
    versions = downloaded("versions", digest(sys.version, *installed, *declared), _required_versions)
    return digest(sys.version, (versions / "versions.json").read_bytes(), _browser_pins())


def cached(kind: str, key: str, make: Callable[[Path], object]) -> Path:
    """A folder that `make` has filled, now or earlier. One that `make` didn't finish is never returned."""
    return downloaded(kind, digest(key, dependencies()), make)


def cached_from_pyodide(kind: str, key: str, make: Callable[[Path], object]) -> Path:
    """Like `cached`, for the work of the browser's Python. No package of this computer's has a part in that."""
    return downloaded(kind, digest(key, _browser_pins()), make)


def cached_bytes(kind: str, key: str, make: Callable[[], bytes]) -> bytes:
    """What `make` returns, now or on an earlier run."""
    return (cached(kind, key, lambda folder: (folder / kind).write_bytes(make())) / kind).read_bytes()
