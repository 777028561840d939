"""The lab's page, its worker, and the archive of what it needs beyond the figures' runtime."""

from __future__ import annotations

import json
from pathlib import Path

from valuelab.regime.lab import samples
from valuelab.resources import STATIC
from valuelab.site import templates, toolchain
from valuelab.site.assets import Files, Packed, unzipped, zipped
from valuelab.site.cache import files_under
from valuelab.site.runtime import ARCHIVES, PACKAGE, Runtime, run_packer, simulator_sources
from valuelab.site.site import Site

LAB = "lab"  # its name for --only
LIBRARY = "more-stdlib.zip"  # inside the archive; the worker adds its modules to the standard library


def _used() -> Path:
    """A folder holding every module that the lab may import, as stdlib.zip and packages.zip, and its size limit."""
    paths = [path for path in files_under(PACKAGE / "regime") if path.name != "command.py"]
    paths.append(PACKAGE / "spreadsheet.py")
    sources = {path.relative_to(PACKAGE.parent).as_posix(): path.read_bytes() for path in paths}
    for wheel in toolchain.wheels("lab"):
        sources |= unzipped(wheel)
    return run_packer("trim_lab", "the lab", [], sources | simulator_sources())


def _add_archive(files: Files, runtime: Runtime, used: Path) -> Packed:
    def beyond(name: str, *held_by: str) -> list[tuple[str, bytes]]:
        held = {n for each in held_by for n in files.members(runtime.payloads[each])}
        return [member for member in unzipped(used / f"{name}.zip").items() if member[0] not in held]

    members = [(LIBRARY, zipped(beyond("stdlib", "stdlib"))), *beyond("packages", "numpy", *ARCHIVES[1:])]
    return files.archive("lab", dict(members))


def add(site: Site) -> None:
    files, runtime, chapters = site.files, site.runtime, site.chapters
    used = _used()
    most_bytes = int((used / "most-bytes.txt").read_bytes())
    archive = _add_archive(files, runtime, used)
    define = {"RUNTIME": runtime.payloads, "ARCHIVE": archive, "LIBRARY": LIBRARY}
    worker = toolchain.bundle(
        STATIC / "src" / "lab" / "worker.ts", define={k: json.dumps(v) for k, v in define.items()}
    )
    content = templates.render(
        "lab.html",
        samples={name: title for name, (title, _, _) in samples.SAMPLES.items()},
        megabytes=most_bytes // 10**6,
        chapter=next((each for each in chapters if each.path == "regimes.html"), None),
    )
    site.add_page(
        "lab.html",
        "page.html",
        script=files.asset("lab.js", toolchain.bundle(STATIC / "src" / "lab" / "main.ts").encode()),
        settings={"lab": {"mostBytes": most_bytes, "worker": files.asset("lab-worker.js", worker.encode())}},
        more_css=toolchain.minify_css((STATIC / "css" / "lab.css").read_text(encoding="utf-8")),
        title="The lab",
        description="Estimate a treatment regime from your own table. The file never leaves your browser.",
        content=content,
        lesson={"number": None, "path": "lab.html"},
        previous=None,
        following=None,
    )
