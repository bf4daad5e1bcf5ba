"""Doing one job, in whichever process it was sent to."""

import platform
import threading
import time
from contextlib import nullcontext
from functools import cache, partial
from importlib import import_module, metadata
from pathlib import Path

from threadpoolctl import threadpool_limits

from experiments.running.cache import Cache, Record, Workspace
from experiments.running.jobs import Job
from experiments.versions import versions_of
from treebanks.support.errors import SynparseError
from treebanks.support.version import __version__

_LIBRARIES = {
    None: ("numpy", "scipy", "numba"),
    "gensim": ("numpy", "gensim"),
    "neural": ("numpy", "torch"),
    "benepar": ("benepar", "torch", "transformers"),
}
# The threads of a Dask worker would share torch's one random generator.
_TORCH = threading.Lock()


def work_on(job: Job, store: Cache) -> Record | str:
    """The job's record, or why it failed."""
    try:
        if not store.root.is_dir():
            raise SynparseError(f"{platform.node()} cannot see {store.root}; workers must share it")
        if job.versions != versions_of(*job.versions):
            raise SynparseError(f"{platform.node()} has another version of synparse")
        if remedy := job.lacks("this job"):
            raise SynparseError(remedy)
        with _TORCH if "torch" in _LIBRARIES[job.extra] else nullcontext():
            return store.fetch(job.key, partial(_compute, job, store))
    except Exception as error:
        return describe_failure(error)


def describe_failure(error: BaseException) -> str:
    cause = " ".join(str(error).split())
    return cause if isinstance(error, SynparseError) else f"{type(error).__name__}: {cause}"


def _compute(job: Job, store: Cache, output: Path) -> Record:
    module, name = job.task.split(".")
    task = getattr(import_module(f"experiments.tasks.{module}"), name)
    wall, cpu = time.perf_counter(), time.process_time()
    # One thread, so that a result does not depend on where it ran or what ran beside it.
    with threadpool_limits(1):
        values = task(Workspace(job, store, output))
    for source in job.files.values():
        source.require_unchanged()
    return {
        "title": job.title,
        "values": values,
        "cpu_seconds": round(time.process_time() - cpu, 3),
        "wall_seconds": round(time.perf_counter() - wall, 3),
        "software": _software(*_LIBRARIES[job.extra], job.package),
    }


@cache
def _software(*names: str | None) -> str:
    libraries = [f"{name} {metadata.version(name)}" for name in names if name]
    return "; ".join([f"synparse {__version__}", f"python {platform.python_version()}", *libraries])
