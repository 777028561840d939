"""What the packers share: compiling and zipping the modules in use, and saying which frame is being computed."""

from __future__ import annotations

import json
import marshal
import sys
import zipfile
from collections.abc import Iterable, Mapping
from importlib.util import MAGIC_NUMBER
from pathlib import Path
from site import getsitepackages
from typing import Any

PACKAGES = getsitepackages()[0]
STDLIB = next(entry for entry in sys.path if entry.endswith(".zip"))
# These only attach docstrings to numpy's functions, and are packed empty.
HOLLOW = ("numpy/_core/_add_newdocs.py", "numpy/_core/_add_newdocs_scalars.py")
# shutil and zipfile import these when they can, and do without them otherwise.
OPTIONAL = ("bz2.py", "lzma.py", "compression/")
# `import numpy` loads LAPACK, a quarter of its size, which most figures never call. This stands in until one does.
LAPACK = "numpy.linalg._umath_linalg"
LATE_LAPACK = b"""
def __getattr__(name):
    if name.startswith("__"):
        raise AttributeError(name)
    from importlib import import_module
    real = import_module("numpy.linalg._late._umath_linalg")
    globals().update({key: value for key, value in vars(real).items() if not key.startswith("__")})
    return getattr(real, name)
"""


def announce(figure_id: str, state: Mapping[str, Any]) -> None:
    """Tell `toolchain.run_watched` what to blame if Python now fails or hangs."""
    print(f"\x1efigure {figure_id} at {json.dumps(state)}", flush=True)


def bytecode(source: bytes, name: str, optimize: int = 2) -> bytes:
    # These headers say "hash-based and unchecked", so that no source file or timestamp is looked for.
    header = MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)
    return header + marshal.dumps(compile(source, name, "exec", dont_inherit=True, optimize=optimize))


def pack_files(target: Path, files: Iterable[str], root: str) -> None:
    """Zip those of the files that lie under a root. It is stored, since the whole is compressed later."""
    library = zipfile.ZipFile(root) if root.endswith(".zip") else None
    with zipfile.ZipFile(target, "w") as archive:
        for name in sorted(file.removeprefix(f"{root}/") for file in files if file.startswith(f"{root}/")):
            if name.startswith(OPTIONAL):
                continue
            contents = library.read(name) if library else Path(root, name).read_bytes()
            if name.endswith(".py"):
                name, contents = f"{name}c", bytecode(b"" if name in HOLLOW else contents, name)
            archive.writestr(zipfile.ZipInfo(name), contents)


def loaded_files() -> set[str]:
    """The files of the modules imported so far, less those frozen into the interpreter and the packers."""
    specs = [getattr(module, "__spec__", None) for module in list(sys.modules.values())]
    return {
        s.origin
        for s in specs
        if s and s.origin and s.has_location and not s.name.startswith("valuelab.runtime.packing")
    }


def put_off_lapack(used: set[str]) -> set[str]:
    """Swap LAPACK for its stand-in among the files that are used, and return the files of the real one."""
    real = Path(str(sys.modules[LAPACK].__file__))
    stand_in, home = real.with_name("_umath_linalg.py"), real.with_name("_late")
    stand_in.write_bytes(LATE_LAPACK)
    home.mkdir()
    (home / "__init__.py").touch()
    used ^= {str(real), str(stand_in)}
    return {str(home / "__init__.py"), str(real.rename(home / real.name))}
