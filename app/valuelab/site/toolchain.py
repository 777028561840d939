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
from typing import Any

from valuelab.errors import BuildError
from valuelab.resources import STATIC
from valuelab.site.cache import cached, digest, digest_of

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
    return cached("npm", digest(*(manifest.read_bytes() for manifest in manifests)), install) / "node_modules"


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

    return sorted(cached("wheels", digest(pins.read_bytes()), fetch).glob("*.whl"))


def _esbuild(source: str, call: str = "build", **options: Any) -> str:
    script = (
        f"require('esbuild').{call}(...JSON.parse(require('fs').readFileSync(0, 'utf8')))"
        ".then(r => process.stdout.write(r.code ?? r.outputFiles[0].text), () => process.exit(1))"
    )
    arguments = [source, options] if call == "transform" else [{"entryPoints": [source], **options}]
    given = json.dumps(arguments)

    def make(folder: Path) -> None:
        made = _run("run esbuild", [node(), "-e", script], input=given, cwd=node_modules().parent)
        (folder / "made").write_bytes(made.encode())

    sources = (
        () if call == "transform" else (Path(source).read_bytes(), digest_of(STATIC / "src", STATIC / "css"))
    )
    key = digest(script, given, node_modules().parent.name, *sources)
    return (cached("esbuild", key, make) / "made").read_bytes().decode()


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


def run_tool(what: str, entry: Path, given: object) -> str:
    """Run a TypeScript file under Node with JSON on its standard input, and return what it prints."""

    def compile_tool(folder: Path) -> None:
        script = bundle(entry, platform="node", external=["katex", "pyodide"], minifyIdentifiers=False)
        (folder / "tool.cjs").write_text(script, encoding="utf-8")

    tool = cached("tool", digest(entry.read_bytes(), digest_of(STATIC / "src")), compile_tool) / "tool.cjs"
    environment = {**os.environ, "NODE_PATH": str(node_modules())}
    return _run(what, [node(), tool], input=json.dumps(given), env=environment)
