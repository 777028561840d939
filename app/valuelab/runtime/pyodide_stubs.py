"""Stand-ins for Pyodide's event loop and installer, and for whatever else would bring in modules that we never use."""

# Pyodide imports these as it starts, and with them a third of the standard library that a page would fetch. Nothing of
# ours awaits anything, and static/runtime/python.ts installs the archives.
STDLIB = {
    "asyncio/__init__.py": b"",
    "pyodide/webloop.py": b"def _initialize_event_loop(): pass",
    "pyodide/_package_loader.py": b"""
from pathlib import Path
from site import getsitepackages
SITE_PACKAGES, DSO_DIR = Path(getsitepackages()[0]), Path("/usr/lib")
def init_loaded_packages(): pass
""",
}
PACKAGES = {"param/version.py": b""}  # it asks git, and so brings in subprocess
