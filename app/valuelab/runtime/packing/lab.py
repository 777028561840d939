"""Finds the modules that the lab may use, and packs them as bytecode.

No run takes every path that a reader's file can, so this also follows the imports inside functions.
"""

from __future__ import annotations

import dis
import encodings
import io
import json
import pkgutil
import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from itertools import cycle
from pathlib import Path
from types import CodeType

import chardet.models

from valuelab import regime
from valuelab.regime.lab import samples
from valuelab.regime.lab.session import Session
from valuelab.regime.read import table
from valuelab.runtime.packing.bytecode import PACKAGES, STDLIB, loaded_files, pack_files, put_off_lapack

FOLLOWED = ("valuelab.regime", "valuelab_sims", "chardet", "defusedxml", "openpyxl")
# Imported by C code or from inside numpy's and the standard library's own functions.
HIDDEN = ("_strptime", "numpy.ma", "numpy.rec", "numpy.strings", "numpy.char", "numpy.random")


def _exercise() -> None:
    """Read and analyse each sample, and read a workbook and a file that isn't UTF-8."""
    import openpyxl

    session = Session()

    def ask(contents: bytes = b"", **request: object) -> None:
        for _ in session.answer(json.dumps(request), memoryview(contents)):
            pass

    for (_, csv, spec), regressor in zip(samples.SAMPLES.values(), cycle(["trees", "linear"])):
        ask(csv(), kind="file", name="table.csv")
        ask(kind="guess")
        ask(kind="run", spec=spec | {"regressor": regressor, "folds": 2, "resamples": 40}, passed=[])
    workbook, saved = openpyxl.Workbook(), io.BytesIO()
    for row in (["arm", "outcome"], ["a", 1], ["b", 2]):
        workbook.worksheets[0].append(row)
    workbook.save(saved)
    ask(saved.getvalue(), kind="file", name="table.xlsx")
    ask("âge,durée\n1,2\n3,4\n".encode("cp1252"), kind="file", name="table.csv")


def _mentioned(code: CodeType) -> Iterator[str]:
    """The modules that some code imports, inside its functions too."""
    for instruction in dis.get_instructions(code):
        if instruction.opname == "IMPORT_NAME" and instruction.argval:
            yield instruction.argval
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _mentioned(constant)


def _follow_imports() -> None:
    seen: set[str] = set()
    while fresh := {name for name in sys.modules if name.startswith(FOLLOWED)} - seen:
        seen |= fresh
        for file in (sys.modules[name].__file__ or "" for name in sorted(fresh)):
            if file.endswith(".py"):
                for name in _mentioned(compile(Path(file).read_bytes(), file, "exec")):
                    if not name.startswith(("valuelab.kit", "xmlrpc", "multiprocessing")):
                        with suppress(ImportError):  # optional, such as openpyxl's pandas
                            import_module(name)


def main(out: str, _: str) -> None:
    warnings.simplefilter("ignore", DeprecationWarning)
    for package in (regime, encodings):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            with suppress(*([ImportError] if package is encodings else [])):  # some codecs are Windows' own
                import_module(module.name)
    for name in HIDDEN:
        import_module(name)
    _exercise()
    _follow_imports()
    data = {str(path) for path in Path(regime.__file__).parent.iterdir() if path.suffix not in ("", ".py")}
    data |= set(map(str, Path(chardet.models.__file__).parent.glob("*.bin")))
    used = loaded_files() | data
    put_off_lapack(used)
    pack_files(Path(out, "stdlib.zip"), used, STDLIB)
    pack_files(Path(out, "packages.zip"), used, PACKAGES)
    Path(out, "most-bytes.txt").write_text(str(table.MAX_FILE_BYTES))
