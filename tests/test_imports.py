"""What may be imported from outside the project. import-linter holds the layers inside it: see pyproject.toml."""

import ast
import sys
from pathlib import Path

from valuelab import registry, sources


def outside(modules):
    """The packages that some modules import as they load, less the standard library's."""
    names = set()
    for node in (node for source in modules.values() for node in ast.parse(source).body):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            names.add(node.module)
    return {name.split(".")[0] for name in names} - sys.stdlib_module_names


def test_the_simulators_import_numpy_alone():
    assert outside(sources.simulators()) == {"numpy", "valuelab_sims"}


def test_what_the_figures_worker_runs_needs_no_user_interface():
    modules = sources.core()
    for figure_id in registry.folders():
        modules |= sources.of_model(figure_id)
    assert outside(modules) == {"numpy", "param", "valuelab", "valuelab_sims"}


def test_the_launcher_needs_only_the_standard_library():
    assert outside({"": (Path(__file__).parents[1] / "build.py").read_bytes()}) == set()
