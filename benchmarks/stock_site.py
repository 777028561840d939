"""`panel convert --to pyodide-worker` of the w→2w figure, with everything that it loads mirrored locally.

Each departure from the real thing favours it. It gets our Pyodide, skips micropip and its index
look-ups, and downloads only the packages that it imports, with JavaScript stripped as on Panel's CDN.
"""

from __future__ import annotations

import io
import re
import subprocess
import sys
import tempfile
import zipfile
from importlib import metadata
from pathlib import Path

import bokeh
import panel

from benchmarks.harness import read_folder
from valuelab import toolchain

IMPORTED = (
    *("bokeh", "panel", "jinja2", "markupsafe", "narwhals", "packaging", "pyodide_http"),
    *("pyviz_comms", "pyyaml", "typing_extensions", "xyzservices"),
)
CDN = "https://cdn.holoviz.org/panel/"
LEFT_OUT = re.compile(
    r"\.(pyc|so|map|ts)$|/tests/|^bokeh/server/static/|^panel/dist/(?!css/|bundled/theme/)|^\.\."
)


def _wheel(name: str) -> tuple[str, bytes]:
    distribution, buffer = metadata.distribution(name), io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as wheel:
        for file in distribution.files or []:
            if not LEFT_OUT.search(file.as_posix()):
                wheel.writestr(file.as_posix(), file.read_binary().replace(CDN.encode(), b"panel/"))
    return f"{name}-{distribution.version}-py3-none-any.whl", buffer.getvalue()


def _replace(pattern: str, replacement: str, text: str) -> str:
    changed, count = re.subn(pattern, replacement, text)
    if not count:
        raise RuntimeError(f"panel convert's output no longer holds {pattern}")
    return changed


def stock_site() -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as out:
        app = Path(__file__).with_name("stock_w2w.py")
        command = [sys.executable, "-m", "panel", "convert", str(app), "--to", "pyodide-worker", "--out", out]
        subprocess.run(command, check=True, capture_output=True)
        page, worker = (Path(out, f"stock_w2w.{kind}").read_text(encoding="utf-8") for kind in ("html", "js"))

    shared = [path for path in toolchain.wheels() if path.name.startswith(("numpy-", "param-"))]
    wheels = dict(map(_wheel, IMPORTED)) | {path.name: path.read_bytes() for path in shared}
    worker = _replace(
        r"^(importScripts|import )[^\n]*", 'import { loadPyodide } from "./pyodide.mjs";', worker
    )
    worker = _replace(
        r'loadPackage\("micropip"\)', f"loadPackage({['./' + name for name in wheels]})", worker
    )
    worker = _replace(r"import micropip\s+await micropip.install.*", "pass", worker)
    page = _replace(r"(new Worker\([^,)]+)[^)]*\)", r'\1, {type: "module"})', page)
    page = _replace(r"https://cdn.bokeh.org/bokeh/release/([a-z-]+)-[\d.]+min.js", r"bokeh/\1.min.js", page)
    page = _replace(CDN, "panel/", page)

    scripts, dist = Path(bokeh.__file__).parent / "server/static/js", Path(panel.__file__).parent / "dist"
    assets = {f"bokeh/{path.name}": path for path in scripts.glob("*.min.js")}
    for pattern in (
        "panel.min.js",
        "assets/*.svg",
        "css/*.css",
        "bundled/theme/*.css",
        "bundled/reactiveesm/**/*.min.js",
    ):
        assets |= {
            f"panel/{panel.__version__}/dist/{path.relative_to(dist).as_posix()}": path
            for path in dist.glob(pattern)
        }
    return {
        **read_folder(toolchain.node_modules() / "pyodide"),
        **{name: path.read_bytes() for name, path in assets.items()},
        **wheels,
        "stock_w2w.html": page.encode(),
        "stock_w2w.js": worker.encode(),
    }
