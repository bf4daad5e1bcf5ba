"""Running each job once its inputs are there."""

import heapq
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from dataclasses import dataclass, field
from graphlib import TopologicalSorter
from typing import Any

from experiments.running.cache import Cache, Record
from experiments.running.jobs import Job, with_inputs
from experiments.running.pools import Pool
from experiments.running.worker import describe_failure
from treebanks.support.errors import SynparseError
from treebanks.support.progress import log, task


@dataclass
class Outcomes:
    """What is known of each job, by key."""

    cache: Cache | None
    records: dict[str, Record] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    blocked: set[str] = field(default_factory=set)  # failures that only follow from another
    computed: int = 0

    def record(self, job: Job) -> Record | None:
        if job.key not in self.records and self.cache and (found := self.cache.read(job.key)):
            self.records[job.key] = found
        return self.records.get(job.key)

    def values(self, job: Job) -> dict[str, Any]:
        """Empty unless the job is done."""
        return (self.record(job) or {}).get("values", {})

    def settled(self, job: Job) -> bool:
        return job.key in self.failures or self.record(job) is not None

    def missing(self, wanted: Iterable[Job]) -> list[Job]:
        """The unsettled jobs that these need, inputs first. A finished job needs no inputs."""
        return with_inputs(wanted, skip=self.settled)


def run_jobs(jobs: list[Job], pool: Pool, outcomes: Outcomes) -> None:
    """Settle every job of `Outcomes.missing`. One that fails costs only those that need it."""
    with task("Jobs", len(jobs)) as advance:
        for job, outcome in _finish(jobs, pool, outcomes):
            if isinstance(outcome, str):
                outcomes.failures[job.key] = outcome
                if job.key not in outcomes.blocked:
                    log.warning(f"Failed: {job.title}: {outcome}")
            else:
                outcomes.records[job.key] = outcome
                outcomes.computed += 1
            advance(1)


def _finish(jobs: list[Job], pool: Pool, outcomes: Outcomes) -> Iterator[tuple[Job, Record | str]]:
    assert outcomes.cache is not None
    places = {job.key: place for place, job in enumerate(jobs)}
    graph: TopologicalSorter[int] = TopologicalSorter()
    for place, job in enumerate(jobs):
        graph.add(place, *(places[each.key] for each in job.inputs.values() if each.key in places))
    graph.prepare()
    ready: list[int] = []  # a heap: in the plan's order, neighbouring jobs share their inputs
    running: dict[Future[Any], int] = {}
    while graph.is_active():
        for place in graph.get_ready():
            heapq.heappush(ready, place)
        if ready and len(running) < pool.room:
            job = jobs[place := heapq.heappop(ready)]
            failed = [each for each in job.inputs.values() if each.key in outcomes.failures]
            if failed:
                outcomes.blocked.add(job.key)
                yield job, outcomes.failures[failed[0].key]
                graph.done(place)
            else:
                running[pool.submit(job, outcomes.cache)] = place
            continue
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            place = running.pop(future)
            try:
                outcome = future.result()
            except CancelledError as error:  # Dask cancels every job, through no fault of theirs
                raise SynparseError(
                    "the scheduler was lost or restarted; a rerun carries on"
                ) from error
            except Exception as error:  # its process died, perhaps for want of memory
                outcome = describe_failure(error)
            yield jobs[place], outcome
            graph.done(place)
