"""Imports run one way: the mathematics, then the models, then the views and the site."""

import ast
import sys
from pathlib import Path

import pytest

from valuelab.site.runtime import MODEL_SIDE, PACKAGE, SIMS


def imports(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module


def outside(paths, allowed):
    found = {(path.name, name) for path in paths for name in imports(path)}
    assert found
    return {
        pair
        for pair in found
        if pair[1].split(".")[0] not in sys.stdlib_module_names and not allowed(pair[1])
    }


def test_the_simulators_import_numpy_alone():
    assert outside(SIMS.rglob("*.py"), lambda name: name.split(".")[0] in ("numpy", "valuelab_sims")) == set()


def test_models_import_no_user_interface():
    kit = {"valuelab", "valuelab.kit", *(f"valuelab.kit.{name}" for name in MODEL_SIDE)}
    paths = [*PACKAGE.glob("figures/*/model.py"), *(PACKAGE / "kit" / f"{name}.py" for name in MODEL_SIDE)]

    def allowed(name):
        shared = name.startswith("valuelab.figures") and not name.endswith("view")
        return shared or name in kit or name.split(".")[0] in ("numpy", "param", "valuelab_sims")

    assert outside(paths, allowed) == set()


@pytest.mark.parametrize(
    ("part", "banned"),
    [
        ("kit", ("valuelab.site", "valuelab.backend", "valuelab.figures.", "torch")),
        ("figures", ("valuelab.site", "valuelab.backend", "torch")),
        ("site", ("valuelab.backend", "valuelab.figures.", "torch")),
    ],
)
def test_nothing_reaches_upwards(part, banned):
    assert outside((PACKAGE / part).rglob("*.py"), lambda name: not name.startswith(banned)) == set()


def test_the_launcher_needs_only_the_standard_library():
    assert outside([Path(__file__).parents[1] / "build.py"], lambda name: False) == set()
