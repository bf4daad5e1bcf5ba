"""Threads for kernels that release the interpreter lock."""

import os
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextvars import ContextVar
from numbers import Integral
from threading import Event

from treebanks.support.errors import SynparseError

# By process and size. A new thread may share its parent's core for longer than a short map takes.
_idle_pools: defaultdict[tuple[int, int], list[ThreadPoolExecutor]] = defaultdict(list)
# Of each map that this thread is working for: set once nobody waits for its results.
_given_up: ContextVar[tuple[Event, ...]] = ContextVar("given_up", default=())


def _close_idle_pools() -> None:
    while _idle_pools:
        for pool in _idle_pools.popitem()[1]:
            pool.shutdown()


if hasattr(os, "register_at_fork"):  # Python warns of a fork with threads
    os.register_at_fork(before=_close_idle_pools)


def count_jobs(jobs: int | None) -> int:
    """The threads to use: `jobs`, or by default the cores this process may run on."""
    if jobs is None:
        if hasattr(os, "sched_getaffinity"):
            return len(os.sched_getaffinity(0))
        return os.cpu_count() or 1
    if not isinstance(jobs, Integral):
        raise TypeError(f"jobs must be a whole number, not {jobs!r}")
    if jobs < 1:
        raise SynparseError(f"`jobs` must be 1 or more, not {jobs}")
    return int(jobs)


def ordered_map[Item, Result](
    function: Callable[[Item], Result],
    items: Iterable[Item],
    jobs: int | None = None,
    ahead: int = 2,
) -> Iterator[Result]:
    """A lazy `map` on threads, which reads at most `ahead` items per thread before its consumer."""
    jobs = count_jobs(jobs)
    items = _while_wanted(items)
    if jobs == 1:
        yield from map(function, items)
        return
    kind = os.getpid(), jobs
    try:
        pool = _idle_pools[kind].pop()
    except IndexError:
        pool = ThreadPoolExecutor(jobs)
    pending: deque[Future[Result]] = deque()
    given_up = (*_given_up.get(), Event())

    def work(item: Item) -> Result:
        _given_up.set(given_up)
        return function(item)

    try:
        for future in _submitted(pool, work, items):
            pending.append(future)
            while pending and (len(pending) > ahead * jobs or pending[0].done()):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BaseException as error:  # also when the map is closed or collected
        given_up[-1].set()
        # Ctrl-C does not wait for a task, which may be compiling.
        pool.shutdown(wait=not isinstance(error, KeyboardInterrupt), cancel_futures=True)
        raise
    _idle_pools[kind].append(pool)


def _submitted[Item, Result](
    pool: ThreadPoolExecutor, work: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Future[Result]]:
    """An error in reading an item takes that item's turn, after the results before it."""
    try:
        for item in items:
            yield pool.submit(work, item)
    except Exception as error:
        failed: Future[Result] = Future()
        failed.set_exception(error)
        yield failed


def _while_wanted[Item](items: Iterable[Item]) -> Iterator[Item]:
    """A long task, such as a round of training, stops at the next item of a map inside it."""
    for item in items:
        if any(map(Event.is_set, _given_up.get())):
            raise CancelledError
        yield item


def in_turn[Item, Prepared, Result](
    prepare: Callable[[Item], Prepared],
    finish: Callable[[Item, Prepared], Result],
    items: Sequence[Item],
    jobs: int,
) -> list[Result]:
    """Prepare items side by side, but finish them one at a time and in order.

    One thread does both for an item, so that what it prepared is still in its core's cache.
    """
    turns = [Event() for _ in range(len(items) + 1)]
    turns[0].set()
    unclaimed = deque(range(len(items)))
    results: list[Result] = []

    def work(_: Item) -> None:
        number = unclaimed.popleft()  # only once it runs, so that none waits for a cancelled task
        try:
            prepared = prepare(items[number])
            turns[number].wait()
            results.append(finish(items[number], prepared))
        finally:
            turns[number + 1].set()

    list(ordered_map(work, items, min(jobs, len(items))))
    return results
