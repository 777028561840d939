"""The programs that the full tests drive. Run this to install those that are missing, as root on Debian.

It uses the standard library alone. Anywhere else, it says what to install.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

# Each program's names, and the Debian package that has it.
DEBIAN = {
    ("firefox-esr", "firefox"): "firefox-esr",
    ("WebKitWebDriver",): "webkit2gtk-driver",
    ("Xvfb",): "xvfb",
    ("nginx",): "nginx-light",
    ("pdftotext",): "poppler-utils",
    ("rsvg-convert",): "librsvg2-bin",
}
CONDA = Path(sys.prefix, "geckodriver")  # Debian doesn't package it, so it is kept in the virtual environment


def find(*names):
    path = os.pathsep.join([os.environ.get("PATH", ""), "/usr/sbin", str(CONDA / "bin")])
    return next(filter(None, (shutil.which(name, path=path) for name in names)), None)


def need(*names):
    if found := find(*names):
        return found
    raise RuntimeError(f"This test needs {names[0]}. `python build.py test --full` installs it, or says how.")


def missing_packages():
    return [package for names, package in DEBIAN.items() if not find(*names)]


def install():
    """Install what can be, and return a line of advice for whatever is still missing."""
    if missing_packages() and find("apt-get") and os.geteuid() == 0:
        quiet = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
        subprocess.run(["apt-get", "update"], check=False)
        command = ["apt-get", "install", "--yes", "--no-install-recommends", *missing_packages()]
        subprocess.run(command, env=quiet, check=False)
    if not find("geckodriver") and (micromamba := find("micromamba")):
        command = [micromamba, "create", "--yes", "--quiet", "--prefix", CONDA, "--override-channels"]
        subprocess.run([*command, "--channel", "conda-forge", "geckodriver"], check=False)
    advice = [f"sudo apt-get install {' '.join(packages)}"] if (packages := missing_packages()) else []
    if not find("geckodriver"):
        advice.append(
            "geckodriver on PATH, from conda-forge or https://github.com/mozilla/geckodriver/releases"
        )
    return advice


if __name__ == "__main__" and (lines := install()):
    sys.exit("\n  ".join(["The full tests need programs that aren't installed:", *lines]))
