"""Threads for kernels that release the interpreter lock."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from treebanks.support.errors import SynparseError

Item = TypeVar("Item")
Result = TypeVar("Result")


def count_jobs(jobs: int | None) -> int:
    """The threads to use: `jobs`, or by default the cores this process may run on."""
    if jobs is None:
        if hasattr(os, "sched_getaffinity"):
            return len(os.sched_getaffinity(0))
        return os.cpu_count() or 1
    if jobs < 1:
        raise SynparseError(f"--jobs must be 1 or more, not {jobs}")
    return jobs


def ordered_map(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    jobs: int | None = None,
    ahead: int = 2,
) -> Iterator[Result]:
    """A lazy `map` on threads, which reads at most `ahead` items a thread before its consumer."""
    jobs = count_jobs(jobs)
    if jobs == 1:
        yield from map(function, items)
        return
    pool = ThreadPoolExecutor(jobs)
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            while pending and (len(pending) > ahead * jobs or pending[0].done()):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
