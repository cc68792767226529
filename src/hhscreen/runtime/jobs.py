"""Independent jobs on local cores or a Dask cluster, resumed after a kill."""

import hashlib
import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TypeVar

import joblib
from joblib.externals.loky import process_executor
from pydantic import PositiveInt
from threadpoolctl import threadpool_limits

from hhscreen.runtime.errors import InputError
from hhscreen.runtime.files import PACKAGE, atomic_path
from hhscreen.runtime.progress import track
from hhscreen.runtime.settings import Settings

Job = TypeVar("Job")
Result = TypeVar("Result")
CONNECT_SECONDS = 5

logger = logging.getLogger(__name__)


class Compute(Settings):
    """Where jobs run. No result depends on it."""

    workers: PositiveInt | None = None  # local processes; none means every core
    scheduler: str | None = None  # address of a Dask scheduler
    checkpoints: Path | None = None  # folder for finished jobs; none keeps nothing


def run_jobs(
    function: Callable[[Job], Result], jobs: Sequence[Job], compute: Compute, label: str, key: str = ""
) -> list[Result]:
    """`function` of each job, in order, one thread a job.

    Bind what the jobs share with `functools.partial`. A finished job is saved under a hash of the
    package's code, the function with its bound arguments, and the job, so that work done with other
    data, parameters or code is never reused. A `key` stands in for arguments that are slow to hash.
    """
    paths = _checkpoint_paths(key or function, jobs, compute.checkpoints)
    results = {index: joblib.load(path) for index, path in paths.items() if path.exists()}
    pending = [index for index in range(len(jobs)) if index not in results]
    if results:
        logger.info("%s: resuming, %d of %d jobs are already done", label, len(results), len(jobs))
    if pending:
        with _backend(compute):
            finished = joblib.Parallel(return_as="generator_unordered", batch_size=1)(
                joblib.delayed(_run_one)(function, index, jobs[index]) for index in pending
            )
            for index, result in track(finished, len(pending), label):
                results[index] = result
                if index in paths:
                    with atomic_path(paths[index]) as draft:
                        joblib.dump(result, draft)
    return [results[index] for index in range(len(jobs))]


def _run_one(function: Callable[[Job], Result], index: int, job: Job) -> tuple[int, Result]:
    # joblib takes a worker that grows by 300 MB for a leak and replaces it, with all that it has compiled.
    process_executor._MAX_MEMORY_LEAK_SIZE = 2**33
    with threadpool_limits(1):
        return index, function(job)


@contextmanager
def _backend(compute: Compute) -> Iterator[None]:
    if compute.scheduler is None:
        workers = compute.workers or -1
        with joblib.parallel_config("loky", n_jobs=workers, inner_max_num_threads=1, max_nbytes=None):
            yield
        return
    from distributed import Client

    try:
        client = Client(compute.scheduler, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {compute.scheduler!r}. Start one with `dask scheduler`, "
            "or unset compute.scheduler to use this machine's cores."
        ) from error
    with client, joblib.parallel_config("dask", n_jobs=-1):
        yield


def _checkpoint_paths(shared: object, jobs: Sequence[Job], folder: Path | None) -> dict[int, Path]:
    if folder is None:
        return {}
    work = joblib.hash((_code_fingerprint(), shared))
    return {index: folder / work / joblib.hash(job) for index, job in enumerate(jobs)}


@cache
def _code_fingerprint() -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(PACKAGE.rglob("*.py")))).hexdigest()
