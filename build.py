"""Set up, build, serve and test Value Lab. It needs only Python 3.11 and Node.js 20, and fetches the rest.

    python build.py               build the site into dist/
    python build.py serve         build it, and serve it on this computer
    python build.py test          linters, type checkers and tests
    python build.py test --full   the same, with the slow checks too
    python build.py test --smoke  build the site and try a few figures, with no linters and no torch
    python build.py bench [NAME]  run the benchmarks, or one of them

Other commands and arguments go on to `valuelab`, as in `python build.py export w2w --out w2w.png`, or to pytest.
"""

from __future__ import annotations

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / os.environ.get("VALUELAB_VENV", ".venv")
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
SMOKE = (
    "tests/browser/test_every_figure.py",
    "tests/browser/test_panel_serve.py",
    "-k",
    "w2w or moving-target or served",
)


def attempt(*command: str | Path, cwd: Path = ROOT) -> int:
    return subprocess.run(command, cwd=cwd, check=False).returncode


def run(*command: str | Path, cwd: Path = ROOT) -> None:
    if status := attempt(*command, cwd=cwd):
        sys.exit(status)


def once(stamp: Path, inputs: list[Path], *command: str | Path, cwd: Path = ROOT) -> None:
    """Run a set-up command, unless it has already succeeded here with these same input files."""
    digest = hashlib.sha256(bytes(ROOT) + b"".join(path.read_bytes() for path in inputs)).hexdigest()
    if not (stamp.is_file() and stamp.read_text() == digest):
        print(f"Setting up {stamp.parent.name}", flush=True)
        run(*command, cwd=cwd)
        stamp.write_text(digest)


def find_npm() -> str:
    node, npm = shutil.which("node"), shutil.which("npm")
    if not node or not npm or attempt(node, "-e", "process.exit(+(parseInt(process.versions.node) < 20))"):
        sys.exit(
            "Value Lab needs Node.js 20 or later, with npm: install it from https://nodejs.org and try again."
        )
    return npm


def install(extras: str = "") -> None:
    if not PYTHON.exists():
        try:
            venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
        except BaseException:
            PYTHON.unlink(missing_ok=True)  # or the next run would take it for finished, with no pip
            raise
    pins = ROOT / "constraints.txt"
    pip = (PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-c", pins)
    once(
        VENV / f"installed-{extras}",
        [ROOT / "pyproject.toml", pins],
        *pip,
        "-e",
        f".[{extras}]" if extras else ".",
    )


def find_browser() -> None:
    """Leave a Chromium's path in VALUELAB_BROWSER, or leave that unset once Playwright has its own."""
    if chosen := os.environ.get("VALUELAB_BROWSER"):
        found = shutil.which(chosen) or sys.exit(f"VALUELAB_BROWSER is {chosen}, which isn't a program.")
    elif not (found := next(filter(None, map(shutil.which, BROWSERS)), "")):
        debian_root = hasattr(os, "geteuid") and os.geteuid() == 0 and shutil.which("apt-get")
        if not attempt(
            PYTHON, "-m", "playwright", "install", *["--with-deps"] * bool(debian_root), "chromium"
        ):
            return
        if not debian_root:
            sys.exit(
                "The tests need Chromium or Chrome: put one on PATH, or set VALUELAB_BROWSER to its path."
            )
        run("apt-get", "update")
        run("apt-get", "install", "--yes", "chromium")
        found = "/usr/bin/chromium"
    os.environ["VALUELAB_BROWSER"] = found


def test(npm: str, arguments: list[str]) -> None:
    smoke, full = "--smoke" in arguments, "--full" in arguments
    install("test" if smoke else "dev,notebook" if full else "dev")
    static = ROOT / "static"
    modules = static / "node_modules"
    once(modules / ".installed", [static / "package-lock.json"], npm, "ci", "--ignore-scripts", cwd=static)
    find_browser()
    if full:
        run(PYTHON, ROOT / "tests" / "support" / "programs.py")
    if not smoke:
        run(PYTHON, "-m", "ruff", "check", ".")
        run(PYTHON, "-m", "ruff", "format", "--check", ".")
        run(PYTHON, "-m", "mypy")
        run(PYTHON.with_name("lint-imports"), "--no-cache")
        run(npm, "run", "--silent", "check", cwd=static)
    chosen = SMOKE if smoke else () if full else ("-m", "not full")
    passed_on = (each for each in arguments if each not in ("--smoke", "--full"))
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # the tests run side by side, one to a core
    run(
        PYTHON,
        "-m",
        "pytest",
        "--numprocesses=auto",
        "--maxprocesses=4",
        "--dist=loadfile",
        "--no-loadscope-reorder",
        *chosen,
        *passed_on,
    )


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 - this file is the first thing that an old Python meets
        sys.exit("Value Lab needs Python 3.11 or later.")
    command, *rest = arguments if arguments and not arguments[0].startswith("-") else ["build", *arguments]
    if {"-h", "--help"} & set(arguments[:1]):
        print(__doc__)
    elif command == "test":
        test(find_npm(), rest)
    elif command == "bench":
        find_npm()
        install("dev,bench")
        find_browser()
        run(PYTHON, "-m", "benchmarks", *rest)
    else:
        if command in ("build", "serve"):
            find_npm()
        install("train" if command == "train" else "")
        # The course is built into this folder's dist/, from wherever this is run.
        whole = command in ("build", "serve") and not any(each.startswith(("--le", "--on")) for each in rest)
        out = ["--out", str(ROOT / "dist")] if whole else []
        run(PYTHON, "-m", "valuelab", command, *out, *rest, cwd=Path.cwd())


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
