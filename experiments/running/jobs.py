"""A piece of work, named by everything that decides its result."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from experiments.spec.sources import Source, digest_of
from treebanks.support.extras import missing_extra


@dataclass(frozen=True, eq=False)
class Job:
    task: str  # a function in `experiments.tasks`, as `module.function`
    title: str  # for people; not part of the key
    versions: dict[str, int]
    settings: dict[str, Any] = field(default_factory=dict)
    inputs: dict[str, "Job"] = field(default_factory=dict)
    files: dict[str, Source] = field(default_factory=dict)
    extra: str | None = None
    package: str | None = None  # one of the extra's that its other jobs do without

    def lacks(self, what: str) -> str | None:
        """What to install before this job can run, if anything."""
        if self.extra is None:
            return None
        return missing_extra(self.extra, what) or missing_extra(self.extra, what, self.package)

    @cached_property
    def key(self) -> str:
        inputs = [(name, job.key) for name, job in self.inputs.items()]
        files = {name: source.digest for name, source in self.files.items()}
        return digest_of([self.task, self.versions, self.settings, inputs, files])


def with_inputs(jobs: Iterable[Job], skip: Callable[[Job], bool] = lambda _: False) -> list[Job]:
    """These jobs and all that they build on, each once, inputs first. `skip` cuts off a branch."""
    found: dict[str, Job] = {}

    def visit(job: Job) -> None:
        if job.key not in found and not skip(job):
            for parent in job.inputs.values():
                visit(parent)
            found[job.key] = job

    for job in jobs:
        visit(job)
    return list(found.values())


@dataclass(frozen=True)
class Run:
    """A row of the results: a job, and its place in an experiment."""

    job: Job
    labels: dict[str, Any]
    space: Job | None = None
