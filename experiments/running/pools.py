"""Where jobs run: in this process, in local processes, or on a Dask cluster."""

import os
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from experiments.running.cache import Cache
from experiments.running.jobs import Job
from experiments.running.worker import work_on
from treebanks.support.errors import SynparseError
from treebanks.support.extras import require_extra
from treebanks.support.processes import start_worker
from treebanks.support.progress import log
from treebanks.support.threads import count_jobs

_CONNECT_SECONDS = 10
_QUEUED_ON_CLUSTER = 1000
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


class Pool(NamedTuple):
    submit: Callable[[Job, Cache], Future[Any]]
    room: int  # jobs that may be under way at once


@contextmanager
def open_pool(jobs: int | None, scheduler: str | None) -> Iterator[Pool]:
    if scheduler is not None:
        with _cluster(scheduler) as pool:
            yield pool
    elif (count := count_jobs(jobs)) == 1:
        yield Pool(_work_here, 1)
    else:
        # A worker that is killed cannot remove its temporary files, such as a copy of the corpus.
        with TemporaryDirectory() as scratch, closing(_Processes(scratch)) as processes:
            yield Pool(processes.submit, count)


def _work_here(job: Job, cache: Cache) -> Future[Any]:
    future: Future[Any] = Future()
    was_quiet, log.disabled = log.disabled, True  # as quiet as a job in another process
    try:
        future.set_result(work_on(job, cache))
    finally:
        log.disabled = was_quiet
    return future


class _Processes:
    """An executor for each process: in a shared one, a crash would fail every job under way."""

    def __init__(self, scratch: str) -> None:
        self._scratch = scratch
        self._given: list[tuple[Job, Cache]] = []
        self._latest: dict[Any, Future[Any]] = {}
        # loky replaces a worker that has grown by 300 MB, which loses no job.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs")

    def submit(self, job: Job, cache: Cache) -> Future[Any]:
        # Unlike multiprocessing's, these workers do not run the user's script again.
        from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

        self._given.append((job, cache))
        for executor in [each for each, future in self._latest.items() if future.done()]:
            try:
                self._latest[executor] = executor.submit(work_on, job, cache)
                return self._latest[executor]
            except BrokenProcessPool:
                del self._latest[executor]
        executor = ProcessPoolExecutor(
            1,
            initializer=start_worker,
            initargs=(os.getpid(),),
            env=_ONE_THREAD | {"TMPDIR": self._scratch},
        )
        self._latest[executor] = executor.submit(work_on, job, cache)
        return self._latest[executor]

    def close(self) -> None:
        for executor, future in self._latest.items():
            executor.shutdown(kill_workers=not future.done())
        for job, cache in self._given:
            cache.drop_drafts(job.key)


@contextmanager
def _cluster(address: str) -> Iterator[Pool]:
    require_extra("cluster", "`scheduler`")
    from distributed import Client

    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SynparseError(f"no Dask scheduler answers at {address}: {error}") from error
    with client:
        if not client.nthreads():
            log.info(f"Waiting for a worker to join {address}.")
        # When a worker dies, Dask gives its jobs to another.
        executor = client.get_executor(pure=False)

        def submit(job: Job, cache: Cache) -> Future[Any]:
            if client.status != "running":
                raise SynparseError(f"lost the scheduler at {address}; a rerun carries on")
            return executor.submit(work_on, job, cache)

        yield Pool(submit, _QUEUED_ON_CLUSTER)
