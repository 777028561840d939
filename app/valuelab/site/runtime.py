"""The browser's Python: Pyodide, the modules that our figures use, and the worker that runs them."""

from __future__ import annotations

import json
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import valuelab
import valuelab_sims
from valuelab import figures
from valuelab.resources import STATIC, TRACES
from valuelab.site import dividing, lean, toolchain
from valuelab.site.assets import Files, Packed, unzipped, zipped
from valuelab.site.cache import cached, digest, digest_of

PACKAGE = Path(valuelab.__file__).parent
SIMS = Path(valuelab_sims.__file__).parent
MODEL_SIDE = ("__init__", "controls", "frame", "model", "run", "service")  # the kit's modules that need no UI
ARCHIVES = ("stdlib", "packages", "linalg", "extras")


@dataclass(frozen=True)
class Runtime:
    folder: Path  # the packed archives, under a name that changes with any model, simulator or trace
    worker: str  # the worker script's name in assets/
    frames: Mapping[str, str]  # each figure's default frame, as Pyodide computed it
    needs: Mapping[str, Any]  # what each figure needs beyond the core
    payloads: Mapping[str, Packed]  # the interpreter and its archives, by name

    @property
    def archives(self) -> list[Path]:
        """Everything that is installed beside the standard library."""
        return [self.folder / f"{name}.zip" for name in ARCHIVES[1:]]


def simulator_sources() -> dict[str, bytes]:
    """The modules of `valuelab_sims`, by their paths in the browser."""
    return {
        path.relative_to(SIMS.parent).as_posix(): path.read_bytes() for path in sorted(SIMS.rglob("*.py"))
    }


def model_sources(ids: list[str]) -> dict[str, bytes]:
    """Our own modules that may run in the browser, by their paths there."""
    ours = ["__init__.py", "figures/__init__.py"]
    ours += [f"kit/{name}.py" for name in MODEL_SIDE]
    paths = {f"valuelab/{name}": PACKAGE / name for name in ours}
    for root in reversed(figures.__path__):  # what several models share
        paths |= {f"valuelab/figures/{path.name}": path for path in Path(root).glob("*.py")}
    for folder in map(figures.folders().__getitem__, ids):
        paths |= {
            f"valuelab/figures/{folder.name}/{p.name}": p for p in folder.glob("*.py") if p.name != "view.py"
        }
    return simulator_sources() | {name: path.read_bytes() for name, path in sorted(paths.items())}


def _imported_sources(ids: list[str]) -> dict[str, bytes]:
    """Those of them that these figures import."""
    return dividing.used(model_sources(ids), [figures.folders()[each].name for each in ids])


def pyodide_digest() -> str:
    """Which Pyodide this is, and how we start it."""
    pinned = json.loads((STATIC / "package-lock.json").read_bytes())["packages"]["node_modules/pyodide"]
    return digest(pinned["version"], (STATIC / "src" / "python.ts").read_bytes())


def _engine(folder: Path) -> None:
    script = toolchain.bundle(
        STATIC / "src" / "worker" / "engine.ts",
        external=["node:*", "ws"],
        define={"import.meta.url": "location.href"},
    )
    (folder / "engine.js").write_bytes(script.encode())


def fingerprint(ids: list[str], traces: Path) -> str:
    """A digest of all that these figures' frames depend on."""
    used = _imported_sources(ids)
    recordings = (path.read_bytes() for path in _recordings(ids, traces))
    tools = pyodide_digest(), toolchain.wheels()[0].parent.name
    return digest(*tools, *used, *used.values(), *recordings)


def _recordings(ids: list[str], traces: Path) -> list[Path]:
    return sorted({traces / name for each in ids for name in figures.model_of(each).traces})


def run_packer(
    packer: str, what: str, ids: list[str], more: Mapping[str, bytes], traces: Path = TRACES
) -> Path:
    """A folder that `valuelab.site.PACKER.main` has filled, in a whole Pyodide with these figures and more modules."""
    tool = STATIC / "src" / "tools" / "pack.ts"
    packers = {
        f"valuelab/site/{n}.py": (PACKAGE / "site" / f"{n}.py").read_bytes()
        for n in ("__init__", "trim", packer)
    }
    ours = {**_imported_sources(ids), **packers, **more}

    def pack(folder: Path) -> None:
        print(f"Running {what} in Pyodide, to pack what is used", flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            inputs = {
                "stdlib": lean.stdlib(),
                "wheels": lean.packages(),
                "ours": zipped(ours.items()),
            }
            for name, contents in inputs.items():
                Path(scratch, name).write_bytes(contents)
            given = {
                "packer": packer,
                "stdlib": str(Path(scratch, "stdlib")),
                "archives": [str(Path(scratch, name)) for name in ("wheels", "ours")],
                "traces": list(map(str, _recordings(ids, traces))),
                "out": str(folder),
            }
            toolchain.run_tool("run our Python in Pyodide", tool, given)

    tools = (path.read_bytes() for path in (tool, tool.with_name("node.ts"), Path(lean.__file__)))
    return cached(packer, digest(fingerprint(ids, traces), *ours, *ours.values(), *tools), pack)


def trimmed(ids: list[str], traces: Path = TRACES) -> Path:
    """A folder holding the ARCHIVES as NAME.zip, and figures.json with first frames and needs."""
    return run_packer("trim", "the figures", ids, {}, traces)


def add_runtime(files: Files, ids: list[str], traces: Path = TRACES) -> Runtime:
    entry = STATIC / "src" / "worker" / "engine.ts"
    engine = cached(
        "engine", digest(pyodide_digest(), entry.read_bytes(), Path(__file__).read_bytes()), _engine
    )
    archives = trimmed(ids, traces)
    payloads = {
        "engine": files.packed("engine", (engine / "engine.js").read_bytes()),
        "wasm": files.packed(
            "wasm", (toolchain.node_modules() / "pyodide" / "pyodide.asm.wasm").read_bytes()
        ),
    }
    packed = {name: unzipped(archives / f"{name}.zip") for name in ARCHIVES}
    payloads |= {
        name: files.archive(name, part) for name, part in (packed | dividing.core(packed["packages"])).items()
    }
    sources = model_sources(ids)
    models = {
        each: files.archive(
            f"model-{each}", dividing.model(packed["packages"], sources, figures.folders()[each].name)
        )
        for each in ids
    }
    worker = toolchain.bundle(STATIC / "src" / "worker" / "main.ts", define={"RUNTIME": json.dumps(payloads)})
    # A running worker never imports a module twice, so whatever it might be handed later must change its name too.
    later = digest_of(PACKAGE / "export", PACKAGE / "kit", *map(figures.folders().__getitem__, ids))
    worker += f"// {digest(archives.name, later)}\n"
    found = json.loads((archives / "figures.json").read_bytes())
    needs = {
        each: {
            "archives": [models[each], *(payloads[name] for name in found["needs"][each])],
            "traces": {
                name: files.packed(f"trace-{Path(name).stem}", (traces / name).read_bytes())
                for name in figures.model_of(each).traces
            },
        }
        for each in ids
    }
    return Runtime(archives, files.asset("worker.js", worker.encode()), found["frames"], needs, payloads)
