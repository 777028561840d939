"""`--lessons DIR`: an instructor's own Markdown in place of ours, and the figures in DIR/figures beside ours."""

from __future__ import annotations

import ast
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import invalidate_caches
from pathlib import Path
from traceback import extract_tb

from valuelab import figures
from valuelab.errors import BuildError
from valuelab.resources import LESSONS, pages_in, read_traces

MOST_BYTES = 25 * 2**20  # of any one file: some hosts refuse a larger
IN_THE_BROWSER = ("numpy", "param", "valuelab_sims", "valuelab.figures")
FIRST_FIGURE = "w2w"  # the runtime is packed by running figures, so a site always has one


def _theirs(lessons: Path) -> dict[str, Path]:
    home = (lessons / "figures").resolve()
    return {name: folder for name, folder in figures.folders().items() if folder.parent == home}


def figures_for(lessons: Path) -> list[str]:
    """The figures of a site. An instructor's has their own and those that they name, so it is quick to build."""
    if lessons.resolve() == LESSONS.resolve():
        return list(figures.folders())
    text = b"\n".join(path.read_bytes() for path in (*pages_in(lessons), *pages_in(lessons / "slides")))
    named = {each.decode() for each in re.findall(rb"(?i)(?:figure:\s*|embed/)([\w-]+)", text)}
    return sorted((named & figures.folders().keys()) | _theirs(lessons).keys()) or [FIRST_FIGURE]


def _check_layout(home: Path) -> None:
    ours = {path.stem for root in figures.__path__ for path in Path(root).iterdir()} | {"lab", "course"}
    for path in sorted(home.glob("[!._]*")):
        where = f"figures/{path.name}"
        if not (path.suffix == ".py" or any(path.glob("*.py"))):
            continue  # pictures may live here too
        if not re.fullmatch(r"[a-z][a-z0-9]*(_[a-z0-9]+)*", path.name.removesuffix(".py")):
            raise BuildError(
                f"{where}: Name it in lower-case letters, digits and underscores, like my_figure."
            )
        if path.stem in ours:
            raise BuildError(f"{where}: Value Lab already uses that name. Choose another.")
        for part in ("model.py", "view.py") if path.is_dir() else ():
            if not (path / part).is_file():
                raise BuildError(f"{where}: A figure needs a {part}.")


@contextmanager
def own_figures(lessons: Path) -> Iterator[None]:
    """While this lasts, the figures in the folder's figures/ can be found and imported as ours are."""
    home = (lessons / "figures").resolve()
    if not home.is_dir() or str(home) in figures.__path__:
        yield
        return
    _check_layout(home)
    figures.__path__.append(str(home))
    invalidate_caches()
    # Cached bytecode would litter their folder, and can miss a second edit within one second.
    writes, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        yield
    finally:
        sys.dont_write_bytecode = writes
        figures.__path__.remove(str(home))
        theirs = {path.stem for path in home.glob("[!._]*")} - {
            path.stem for root in figures.__path__ for path in Path(root).iterdir()
        }
        for name in [*sys.modules]:
            if name.startswith("valuelab.figures.") and (stem := name.split(".")[2]) in theirs:
                del sys.modules[name]
                vars(figures).pop(stem, None)


def _check_imports(path: Path, where: str) -> None:
    for node in ast.walk(ast.parse(path.read_bytes(), path)):
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and not node.level:
            names = [node.module or ""]
        else:
            continue
        for name in names:
            plain = name.partition(".")[0] in sys.stdlib_module_names
            kit = name in ("valuelab.kit", "valuelab.kit.frame", "valuelab.kit.controls")
            if not (plain or kit or f"{name}.".startswith(tuple(f"{each}." for each in IN_THE_BROWSER))):
                raise BuildError(
                    f"{where}:{node.lineno}: The browser has no {name}. A model may import the standard library, "
                    "numpy, param, valuelab.kit, valuelab_sims, and its neighbours (from .name import …)."
                )


@contextmanager
def _blaming(home: Path, otherwise: str) -> Iterator[None]:
    """Report an exception in one line, at the last place in the instructor's files that it passed through."""
    try:
        yield
    except BuildError:
        raise
    except Exception as error:  # their code can raise anything
        places = [(each.filename, each.lineno) for each in extract_tb(error.__traceback__)]
        if isinstance(error, SyntaxError):
            places.append((str(error.filename), error.lineno))
        theirs = [
            f"{Path(name).relative_to(home.parent).as_posix()}:{line}"
            for name, line in places
            if Path(name).is_relative_to(home)
        ]
        reason = error.msg if isinstance(error, SyntaxError) else error
        raise BuildError(f"{[otherwise, *theirs][-1]}: {type(error).__name__}: {reason}") from None


def try_figures(lessons: Path, traces: Path) -> None:
    """Run the instructor's figures here first, where a failure can be traced to its line."""
    home = (lessons / "figures").resolve()
    for path in sorted([*home.glob("[!.]*.py"), *home.glob("[!._]*/[!.]*.py")]):
        if path.name != "view.py":
            with _blaming(home, where := path.relative_to(home.parent).as_posix()):
                _check_imports(path, where)
    for figure_id, folder in _theirs(lessons).items():
        with _blaming(home, f"figures/{folder.name}/model.py"):
            model = figures.model_of(figure_id)
            if not isinstance(getattr(model, "title", None), str):
                raise TypeError("The model needs a title, which states the figure's point.")
            recordings = read_traces(model.traces, traces)
            states = [model.defaults(), *map(model.preset, model.presets)]
            frames = [model(recordings, **state).frame() for state in states]
            for state in model.extremes(model.defaults()):
                next(model(recordings, **state).frames())
        with _blaming(home, f"figures/{folder.name}/view.py"):
            scene = figures.view_of(figure_id, traces=traces).scene(figure_id)
            for frame in frames:
                scene.check(frame)
