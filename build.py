"""Set up, build, serve and test Value Lab. It needs only Python 3.11 and Node.js 20, and fetches the rest.

    python build.py               build the site into dist/
    python build.py serve         build it, and serve it on this computer
    python build.py test          linters, type checkers and tests
    python build.py test --full   the same, with the slow checks too
    python build.py test --smoke  build two figures and try them, with no linters and no torch
    python build.py install dev   only make the virtual environment, with these extras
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
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / os.environ.get("VALUELAB_VENV", ".venv")
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
SMOKE = (
    "--figure=w2w",
    "--figure=dqn-loop",
    "tests/browser/test_every_figure.py",
    "tests/browser/test_panel_serve.py",
    "tests/kit",
    "-m",
    "not full",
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


def make_venv() -> None:
    if not PYTHON.exists():
        try:
            venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
        except BaseException:
            PYTHON.unlink(missing_ok=True)  # or the next run would take it for finished, with no pip
            raise


def install(extras: str = "") -> None:
    make_venv()
    pins = ROOT / "constraints.txt"
    pip = (PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-c", pins)
    once(
        VENV / f"installed-{extras}",
        [ROOT / "pyproject.toml", pins],
        *pip,
        *["--no-compile"] * bool({"dev", "test"} & {*extras.split(",")}),  # most of torch is never imported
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


def set_up_tests(npm: str, extras: str, full: bool) -> None:
    """pip, npm and apt don't need one another, so they work side by side."""
    make_venv()
    static = ROOT / "static"
    stamp, lock = static / "node_modules" / ".installed", static / "package-lock.json"
    with ThreadPoolExecutor() as pool:
        steps = [
            pool.submit(install, extras),
            pool.submit(once, stamp, [lock], npm, "ci", "--ignore-scripts", "--no-audit", cwd=static),
            *([pool.submit(run, PYTHON, ROOT / "tests" / "support" / "programs.py")] if full else []),
        ]
    for step in steps:
        step.result()
    find_browser()


def slow_checks(npm: str) -> str:
    """What the type checkers and import-linter find wrong."""
    found = ""
    checks: list[tuple[Path, list[str]]] = [
        (ROOT, [str(PYTHON), "-m", "mypy"]),
        (ROOT, [str(PYTHON.with_name("lint-imports")), "--no-cache"]),
        (ROOT / "static", [npm, "run", "--silent", "check"]),
    ]
    for folder, command in checks:
        done = subprocess.run(
            command, cwd=folder, capture_output=True, text=True, errors="replace", check=False
        )
        if done.returncode:
            found += f"\n{' '.join(command)} failed:\n{done.stdout}{done.stderr}"
    return found


def test(npm: str, arguments: list[str]) -> None:
    smoke, full = "--smoke" in arguments, "--full" in arguments
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # the tests run side by side
    set_up_tests(npm, "test" if smoke else "dev,notebook" if full else "dev", full)
    # One process more than there are cores, since a test in a browser often waits.
    processes = 0 if smoke else min((os.cpu_count() or 1) + 1, 6)
    pytest = (PYTHON, "-m", "pytest", f"--numprocesses={processes}", "--dist=worksteal")
    chosen = SMOKE if smoke else () if full else ("-m", "not full")
    passed_on = (each for each in arguments if each not in ("--smoke", "--full"))
    if smoke:
        run(*pytest, *chosen, *passed_on)
        return
    run(PYTHON, "-m", "ruff", "check", ".")
    run(PYTHON, "-m", "ruff", "format", "--check", ".")
    with ThreadPoolExecutor() as pool:
        checks = pool.submit(slow_checks, npm)
        status = attempt(*pytest, *chosen, *passed_on)
    sys.exit(checks.result() or status)


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 - this file is the first thing that an old Python meets
        sys.exit("Value Lab needs Python 3.11 or later.")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each of many processes would compile Panel afresh
    command, *rest = arguments if arguments and not arguments[0].startswith("-") else ["build", *arguments]
    if {"-h", "--help"} & set(arguments[:1]):
        print(__doc__)
    elif command == "test":
        test(find_npm(), rest)
    elif command == "install":
        install(",".join(rest))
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
