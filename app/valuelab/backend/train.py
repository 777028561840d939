"""Run a study's jobs through joblib, show their progress, and gather the trace and the weights."""

from __future__ import annotations

import platform
import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import metadata, util

import joblib
import numpy as np
import torch
from tqdm import tqdm

from valuelab.backend import environments, worker
from valuelab.backend.jobs import Job, steps_of
from valuelab.backend.progress import Progress
from valuelab.backend.record import Arrays
from valuelab.backend.settings import StudyError
from valuelab.backend.study import RECORDINGS, Plan, Study
from valuelab_sims.traces import Trace, Variant

FIRST_SEED_ONLY = ("steps", "random_return", "log_", "probe_", "priorit", "rally_")  # arrays that begin so


def find_device(name: str) -> torch.device:
    try:
        device = torch.device(name)
        torch.ones(1, device=device).item()
    except (AssertionError, ImportError, RuntimeError) as error:
        raise StudyError(f"the device {name!r} isn't available: {str(error).splitlines()[0]}") from error
    return device


@contextmanager
def on_cluster(address: str) -> Iterator[tuple[int, float]]:
    """Send joblib's work to a Dask scheduler. Gives the threads of its workers, and the memory for them all."""
    if not util.find_spec("distributed"):
        raise StudyError("--cluster needs Dask: pip install 'valuelab[cluster]'")
    from distributed import Client

    with ExitStack() as opened:
        try:
            client = opened.enter_context(Client(address, timeout=10))  # type: ignore[no-untyped-call]
            client.wait_for_workers(1, timeout=60)
        except (OSError, TypeError, ValueError) as error:
            raise StudyError(f"no Dask workers answer at {address}: {error}") from error
        workers = client.scheduler_info(n_workers=-1)["workers"].values()
        threads = sum(each["nthreads"] for each in workers)
        opened.enter_context(joblib.parallel_config(backend="dask"))
        yield threads, threads * min((each["memory_limit"] or 1e15) / each["nthreads"] for each in workers)


def train(
    study: Study, jobs: list[Job], progress: Progress, token: str, device: str, at_once: int | None
) -> bool:
    """Run the unfinished jobs, so many at once or else on the cluster. Return whether all are now finished."""
    orders = [
        worker.Order(
            number,
            [study.plans[index] for index in job.plans],
            [study.seed_list[index] for index in job.seeds],
            study.checkpoints,
            study.problems.folder,
            device,
            progress,
            token,
        )
        for number, job in enumerate(jobs)
        if not progress.file(number, "done").exists()
    ]
    if at_once is None:
        parallel = joblib.Parallel(-1, batch_size=1)
    else:  # Ctrl-C reaches every process, and the workers must live to save
        ignore = (signal.SIGINT, signal.SIG_IGN)
        count = max(min(at_once, len(orders)), 1)
        parallel = joblib.Parallel(count, batch_size=1, initializer=signal.signal, initargs=ignore)
    with _bar([steps_of(study, job) for job in jobs], progress):
        parallel(joblib.delayed(worker.work)(order) for order in orders)
    return all(progress.file(number, "done").exists() for number in range(len(jobs)))


@contextmanager
def _bar(totals: list[int], progress: Progress) -> Iterator[None]:
    counts, over = [0] * len(totals), threading.Event()

    def done() -> int:
        for job, total in enumerate(totals):
            now = total if progress.file(job, "done").exists() else min(progress.counted(job), total)
            counts[job] = max(counts[job], now)
        return sum(counts)

    def follow() -> None:
        while not over.wait(0.5):
            bar.update(done() - bar.n)
        bar.update(done() - bar.n)

    with tqdm(total=sum(totals), initial=done(), unit="step", unit_scale=True, smoothing=0.02) as bar:
        (follower := threading.Thread(target=follow)).start()
        try:
            yield
        finally:
            over.set()
            follower.join()


def gather(study: Study, jobs: list[Job], progress: Progress, command: str) -> tuple[Trace, list[Arrays]]:
    """The trace, and each variant's weights with the seeds as their first axis."""
    agents = {}
    for number, job in enumerate(jobs):
        result = worker.read_result(progress.file(number, "done"))
        for row, place in enumerate((plan, seed) for plan in job.plans for seed in job.seeds):
            agents[place] = worker.Result._make(
                {key: array[row] for key, array in part.items()} for part in result
            )

    specification, variants, weights = study.specification(), [], []
    for index, plan in enumerate(study.plans):
        curves, closing, learnt = zip(*(agents[index, seed] for seed in range(study.seeds)), strict=True)
        arrays = _across_seeds(plan, curves, axis=1) | _across_seeds(plan, closing, axis=0)
        variants.append(Variant(plan.name, specification["plans"][index]["settings"], arrays))
        weights.append(_across_seeds(plan, learnt, axis=0))
    return Trace(study.name, study.seed_list, command, _versions(study), specification, variants), weights


def _across_seeds(plan: Plan, seeds: tuple[Arrays, ...], axis: int) -> Arrays:
    """Leave out what was recorded only for other variants of the stack."""
    unwanted = tuple(
        name for entry, names in RECORDINGS.items() if entry not in plan.record for name in names
    )
    return {
        key: np.asarray(array)
        if key.startswith(FIRST_SEED_ONLY)
        else np.stack([each[key] for each in seeds], axis)
        for key, array in seeds[0].items()
        if not key.startswith(unwanted)
    }


def _versions(study: Study) -> dict[str, str]:
    foreign = [plan.settings.task for plan in study.plans if not plan.settings.built_in]
    names = (
        ["torch", "numpy"]
        + ["gymnasium"] * bool(foreign)
        + ["ale-py"] * any(map(environments.is_atari, foreign))
    )
    return {"python": platform.python_version()} | {name: metadata.version(name) for name in names}
