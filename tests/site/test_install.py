"""Starting from nothing: a fresh clone, an install from git, and a wheel."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.sites import front_page, held

from valuelab import toolchain
from valuelab.assets import unzipped
from valuelab.site.publish import RECORD

pytestmark = pytest.mark.full

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A repository that holds the working tree as it is now."""
    folder = tmp_path_factory.mktemp("a clone")
    listed = subprocess.check_output(
        ["git", "ls-files", "-co", "--exclude-standard", "-z"], cwd=ROOT, text=True
    )
    for name in filter(lambda name: (ROOT / name).is_file(), listed.split("\0")):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    for step in ("init -q", "add .", "-c user.name=test -c user.email=test@example.org commit -qm copy"):
        subprocess.run(["git", *step.split()], cwd=folder, check=True)
    return folder


@pytest.fixture(scope="module")
def outside():
    """The environment, with no way back to this checkout."""
    return {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "VALUELAB_VENV")}


@pytest.fixture(scope="module")
def served(clone, site, outside, tmp_path_factory):
    """The clone, after `python build.py serve` has set it up and finished its build."""
    # All is fetched and made afresh but these, which take most of a build and have tests of their own.
    cache = tmp_path_factory.mktemp("cache")
    for kind in ("packed-frames", "zstd19", "deflate", "pptx"):
        for made in toolchain.node_modules().parents[1].glob(f"valuelab-{kind}-*"):
            (cache / made.name).symlink_to(made)
    command = [sys.executable, clone / "build.py", "serve", "--port", "0"]
    front_page(command, env=outside | {"VALUELAB_CACHE": str(cache), "PIP_COMPILE": "false"})
    return clone


def differences(folder, site):
    made, expected = held(folder), held(site)
    return [name for name in made | expected if made.get(name) != expected.get(name)]


def test_a_fresh_clone_sets_itself_up_and_serves_without_torch(served, site):
    assert differences(served / "dist", site) == []
    (packages,) = served.glob(".venv/lib/*/site-packages")
    assert not (packages / "torch").exists() and not (packages / "playwright").exists()


def test_an_install_from_git_makes_the_same_site_and_a_wheel_holds_the_same_files(
    served, site, outside, tmp_path
):
    def run(program, *arguments):
        subprocess.run(
            [served / ".venv" / "bin" / program, *arguments], cwd=tmp_path, env=outside, check=True
        )

    # The clone's environment has just what the package asks for, so only the package itself need be replaced.
    run("python", "-m", "pip", "uninstall", "-q", "--yes", "valuelab")
    run(
        "python",
        "-m",
        "pip",
        "install",
        "-q",
        "--no-compile",
        "-c",
        ROOT / "constraints.txt",
        f"git+{served.as_uri()}",
    )
    run("python", "-m", "pip", "wheel", "-q", "--no-deps", served)
    (packages,), (wheel,) = served.glob(".venv/lib/*/site-packages"), tmp_path.glob("*.whl")
    installed = {
        f"{top}/{name}": contents
        for top in ("valuelab", "valuelab_sims")
        for name, contents in held(packages / top).items()
    }
    carried = {name: contents for name, contents in unzipped(wheel).items() if ".dist-info/" not in name}
    assert [name for name in installed | carried if installed.get(name) != carried.get(name)] == []

    run("valuelab", "build", "--out", "site")
    assert differences(tmp_path / "site", site) in ([], [RECORD])
