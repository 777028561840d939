"""`valuelab train`: its arguments and its exit status. What it needs is imported only once it runs."""

from __future__ import annotations

import argparse
import importlib.util
import sys
from pathlib import Path

from valuelab.backend.settings import StudyError, built_in_studies

INTERRUPTED = 130  # the shell's exit status for Ctrl-C
NEEDS = ("torch", "gymnasium", "joblib", "psutil", "safetensors", "tqdm")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("study", metavar="STUDY", help=f"{', '.join(built_in_studies())}, or a TOML file")
    parser.add_argument(
        "--out",
        type=Path,
        required=True,
        metavar="DIR",
        help="where to write the trace, STUDY.npz, and a folder STUDY with the report and the agents",
    )
    parser.add_argument(
        "--steps", type=int, metavar="N", help="steps for every variant, in place of the study's"
    )
    parser.add_argument("--seeds", type=int, metavar="K", help="number of seeds, in place of the study's")
    parser.add_argument("--device", default="cpu", help="a torch device, such as cuda (default: cpu)")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--jobs", type=int, metavar="N", help="processes to use (default: one for each core)")
    where.add_argument("--cluster", metavar="ADDRESS", help="train on the Dask cluster with this scheduler")
    parser.add_argument("--force", action="store_true", help="start again, and replace a trace that is there")


def run(args: argparse.Namespace) -> int:
    """Train the study, or go on with it, and return the exit status."""
    try:
        if missing := [name for name in NEEDS if not importlib.util.find_spec(name)]:
            raise StudyError(
                f"training needs {', '.join(missing)}. Install with: pip install 'valuelab[train]'"
            )
        from valuelab.backend.run_study import run_study

        print(run_study(args))
    except (StudyError, OSError, MemoryError) as error:
        print(f"valuelab train: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("Interrupted. Run the same command to go on.", file=sys.stderr)
        return INTERRUPTED
    return 0
