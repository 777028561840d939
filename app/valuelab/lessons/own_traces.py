"""`--traces DIR`: a user's recordings, beside ours or in their place."""

from __future__ import annotations

from pathlib import Path

from valuelab import registry, sources
from valuelab.cache import cached, digest
from valuelab.errors import BuildError
from valuelab.resources import TRACES
from valuelab_sims.traces import TraceError

ANY_STUDY = (
    "ablation.npz"  # its figure can show any variants, so a study that no figure names takes its place
)


def over_ours(folder: Path | None) -> Path:
    """A folder that holds our traces, with those in `folder` laid over them. Mount any figures of the user's first."""
    if folder is None:
        return TRACES
    named = {name for each in registry.folders() for name in registry.model_of(each).traces}
    if not (
        theirs := [path for path in sorted(folder.glob("*")) if path.suffix == ".npz" or path.name in named]
    ):
        raise BuildError(f"{folder} holds no traces. `valuelab train STUDY --out {folder}` writes one.")
    placed: dict[str, Path] = {}
    for path in theirs:
        name = path.name if path.name in named else ANY_STUDY
        if name in placed:
            raise BuildError(
                f"Both {placed[name]} and {path} would replace {name}. Keep one in the folder, "
                "or give each a figure of its own."
            )
        placed[name] = path
    ours = {path.name: path for path in TRACES.glob("*.npz")}
    contents = {name: path.read_bytes() for name, path in sorted((ours | placed).items())}

    def gather(target: Path) -> None:
        for name, path in placed.items():
            _try_figures(name, path, contents)
        for name, data in contents.items():
            (target / name).write_bytes(data)

    models = (sources.digest_of_sources(sources.of_model(each)) for each in registry.folders())
    return cached("traces", digest(*contents, *contents.values(), *models), gather)


def _try_figures(name: str, path: Path, contents: dict[str, bytes]) -> None:
    """Find out now whether a trace has what its figures need, while the message can name the user's file."""
    for figure_id in registry.folders():
        declared = registry.model_of(figure_id)
        if name in declared.traces and contents.keys() >= {*declared.traces}:
            try:
                model = declared.fitted(contents)
                for state in [model.defaults(), *model.extremes(model.defaults())]:
                    model(contents, **state).frame()
            except TraceError as error:
                raise BuildError(f"The figure {figure_id} can't show {path}: {error}.") from None
