"""The programs and packages that a build uses, fetched through npm and pip so that mirrors work."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from threading import Timer
from typing import Any

from valuelab.cache import cached, cached_bytes, digest, digest_of, downloaded
from valuelab.errors import BuildError
from valuelab.resources import STATIC

PATIENCE: float = 90  # seconds for one frame, after which a build takes it to have hung
ANNOUNCED = "\x1e"
NODE_NEEDED = (
    "Value Lab needs Node.js 20 or later, with npm: install it from https://nodejs.org and try again."
)


def _run(what: str, command: Sequence[str | Path], **options: Any) -> str:
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False, **options)
    if done.returncode:
        raise BuildError(f"Couldn't {what}:\n{(done.stderr or done.stdout).strip()[-4000:]}")
    return str(done.stdout)


@cache
def node() -> str:
    found = shutil.which("node")
    if not found or int(_run("run Node.js", [found, "-p", "parseInt(process.versions.node)"])) < 20:
        raise BuildError(NODE_NEEDED)
    return found


@cache
def node_modules() -> Path:
    """The packages in static/package-lock.json, which npm checks against the hashes there."""
    manifests = [STATIC / "package.json", STATIC / "package-lock.json"]

    def install(folder: Path) -> None:
        if not (npm := shutil.which("npm")):
            raise BuildError(NODE_NEEDED)
        print("Fetching Pyodide, KaTeX and the fonts", flush=True)
        for manifest in manifests:
            shutil.copy(manifest, folder)
        _run(
            "install the npm packages",
            [npm, "ci", "--omit=dev", "--ignore-scripts", "--no-audit"],
            cwd=folder,
        )

    node()
    return (
        downloaded("npm", digest(*(manifest.read_bytes() for manifest in manifests)), install)
        / "node_modules"
    )


@cache
def wheels(part: str = "runtime") -> list[Path]:
    """Packages for the browser's Python: the "runtime" is numpy and param, and the "lab" has its file readers."""
    pins = STATIC / f"{part}-wheels.txt"

    def fetch(folder: Path) -> None:
        print(f"Fetching the {part}'s Python packages for the browser", flush=True)
        info = json.loads((node_modules() / "pyodide" / "pyodide-lock.json").read_bytes())["info"]
        target = [
            f"--python-version={info['python']}",
            f"--platform=pyemscripten_{info['abi_version']}_wasm32",
        ]
        command = [sys.executable, "-m", "pip", "download", "--no-deps", "--require-hashes", *target]
        # Constraints meant for this computer's numpy don't apply to the browser's.
        environment = {key: value for key, value in os.environ.items() if key != "PIP_CONSTRAINT"}
        _run("download the browser's wheels", [*command, "-r", pins, "-d", folder], env=environment)

    return sorted(downloaded("wheels", digest(pins.read_bytes()), fetch).glob("*.whl"))


@cache
def _our_sources() -> str:
    return digest_of(STATIC / "features", STATIC / "runtime")


def _esbuild(source: str, call: str = "build", **options: Any) -> str:
    script = (
        f"require('esbuild').{call}(...JSON.parse(require('fs').readFileSync(0, 'utf8')))"
        ".then(r => process.stdout.write(r.code ?? r.outputFiles[0].text), () => process.exit(1))"
    )
    arguments = [source, options] if call == "transform" else [{"entryPoints": [source], **options}]
    given = json.dumps(arguments)

    def make() -> bytes:
        return _run("run esbuild", [node(), "-e", script], input=given, cwd=node_modules().parent).encode()

    inputs = () if call == "transform" else (Path(source).read_bytes(), _our_sources())
    return cached_bytes("esbuild", digest(script, given, *inputs), make).decode()


def bundle(entry: Path, **options: Any) -> str:
    """One minified classic script, from a TypeScript file and all that it imports."""
    usual: dict[str, Any] = {
        "bundle": True,
        "write": False,
        "minify": True,
        "target": "es2022",
        "logLevel": "error",
    }
    return _esbuild(str(entry), **usual, nodePaths=[str(node_modules())], **options)


def minify_css(css: str) -> str:
    return _esbuild(css, "transform", loader="css", minify=True, logLevel="error")


def _tool(entry: Path) -> dict[str, Any]:
    """How to start a TypeScript file under Node."""
    script = bundle(entry, platform="node", external=["katex", "pyodide"], minifyIdentifiers=False)
    folder = cached("tool", digest(script), lambda to: (to / "tool.cjs").write_bytes(script.encode()))
    return {"args": [node(), folder / "tool.cjs"], "env": {**os.environ, "NODE_PATH": str(node_modules())}}


def run_tool(what: str, entry: Path, given: object) -> str:
    """Run a TypeScript file under Node with JSON on its standard input, and return what it prints."""
    tool = _tool(entry)
    return _run(what, tool["args"], input=json.dumps(given), env=tool["env"])


def run_watched(what: str, entry: Path, given: object) -> None:
    """Run a tool that announces each frame in a line starting with ANNOUNCED. One that fails or hangs is named."""
    piped: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(**_tool(entry), **piped, encoding="utf-8", errors="replace") as tool:
        assert tool.stdin and tool.stdout
        with tool.stdin:
            tool.stdin.write(json.dumps(given))
        said, timer = "", Timer(PATIENCE, tool.kill)
        for line in tool.stdout:
            if line.startswith(ANNOUNCED):
                timer.cancel()
                what, said, timer = f"compute {line[1:].strip()}", "", Timer(PATIENCE, tool.kill)
                timer.start()
            else:
                said += line
        hung = timer.finished.wait(0.1)
        timer.cancel()
    if tool.returncode:
        reason = f"It was still running after {PATIENCE:g} seconds." if hung else said.strip()[-4000:]
        raise BuildError(f"Couldn't {what}:\n{reason}")
