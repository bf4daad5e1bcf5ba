"""A study from its spec to its report."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from experiments.designs.overlap import check_splits
from experiments.designs.planner import Planner
from experiments.designs.registry import plan_runs
from experiments.report.folder import check_results, write_results
from experiments.report.results import describe_run
from experiments.running.cache import Cache
from experiments.running.jobs import Job, Run, with_inputs
from experiments.running.pools import open_pool
from experiments.running.runner import Outcomes, run_jobs
from experiments.spec.loading import load_spec
from experiments.spec.sources import Sources
from treebanks.support.errors import SynparseError
from treebanks.support.extras import missing_extra
from treebanks.support.files import StrPath, check_folder
from treebanks.support.progress import log
from treebanks.support.threads import count_jobs

_CACHE = "cache"


@dataclass(frozen=True)
class Study:
    """A study that has run."""

    findings: list[str]
    report: Path
    failures: list[str]  # each failed job with its cause
    computed: int  # jobs that were not in the cache
    rows: list[dict[str, Any]] = field(repr=False)  # those of `results.csv`


@dataclass(frozen=True)
class Plan:
    """What running a study would do."""

    cached: list[str]
    to_run: list[str]
    later: int  # about how many more runs the results of these will choose
    missing: list[str]  # extras and data sets, each with how to get it


def plan_study(
    spec: StrPath, output: StrPath | None = None, *, scheduler: str | None = None
) -> Plan:
    """Check a spec and list its jobs. Nothing is computed or written."""
    planner, outcomes = _open(spec, output)
    wanted = _jobs(plan_runs(planner, outcomes))
    missing = outcomes.missing(wanted)
    cluster = None if scheduler is None else missing_extra("cluster", "the study")
    return Plan(
        [job.title for job in with_inputs(wanted) if outcomes.settled(job)],
        [job.title for job in missing],
        planner.later,
        [*planner.sources.absent.values(), *_missing_extras(missing), *filter(None, [cluster])],
    )


def run_study(
    spec: StrPath, output: StrPath, *, jobs: int | None = None, scheduler: str | None = None
) -> Study:
    """Run the jobs that `output` does not hold yet, and write the results there.

    `spec` is a TOML file or the name of a shipped study. `jobs` is the number of local processes;
    with `scheduler`, the workers of that Dask cluster run the jobs instead. A job that fails
    raises no error: it is listed in `failures`, and tried again by the next run.
    """
    count_jobs(jobs)
    planner, outcomes = _open(spec, output)
    runs, cache = plan_runs(planner, outcomes), outcomes.cache
    assert cache is not None
    if planner.sources.absent:
        raise SynparseError(next(iter(planner.sources.absent.values())))
    folder = Path(output) / planner.spec.path.stem
    _check_folders(folder, cache.root, [planner.spec.path, *planner.sources.paths])
    check_results(folder, planner.spec)
    cache.prepare()
    planner.sources.remember()
    if missing := outcomes.missing(_jobs(runs)):
        for note in _missing_extras(missing) if scheduler is None else ():
            log.warning(f"Some jobs will fail: {note}")
        with open_pool(jobs, scheduler) as pool:
            checked: set[tuple[str, str]] = set()
            while missing:  # results choose further runs, such as those on test
                log.info(f"Jobs to run: {len(missing):,}.")
                fresh = [pair for keys, pair in planner.held_out.items() if keys not in checked]
                check_splits(fresh, pool, outcomes)
                checked.update(planner.held_out)
                run_jobs(outcomes.missing(missing), pool, outcomes)
                runs = plan_runs(planner, outcomes)
                missing = outcomes.missing(_jobs(runs))
    rows = [describe_run(name, run, outcomes) for name, own in runs.items() for run in own]
    causes = outcomes.failures.keys() - outcomes.blocked
    failed = [job for job in with_inputs(_jobs(runs)) if job.key in causes]
    failures = [f"{job.title}: {outcomes.failures[job.key]}" for job in failed]
    findings = write_results(folder, planner.spec, rows, failures, cache)
    return Study(findings, folder / "report.html", failures, outcomes.computed, rows)


def _open(source: StrPath, output: StrPath | None) -> tuple[Planner, Outcomes]:
    spec = load_spec(source)
    cache = None if output is None else Cache(Path(output).absolute() / _CACHE)
    sources = Sources(spec.path.parent, cache.root / "hashes.json" if cache else None)
    return Planner(spec, sources), Outcomes(cache)


def _jobs(runs: dict[str, list[Run]]) -> list[Job]:
    return [run.job for own in runs.values() for run in own]


def _missing_extras(jobs: Iterable[Job]) -> list[str]:
    kinds = {(job.extra, job.package): job for job in jobs}
    return sorted({note for job in kinds.values() if (note := job.lacks("the study"))})


def _check_folders(results: Path, cache: Path, inputs: list[Path]) -> None:
    if results.name == _CACHE:
        raise SynparseError(f"{results} is the folder of the cache; give the spec another name")
    for folder in (results, cache):
        real = folder.resolve()
        existing = next(path for path in (real, *real.parents) if path.exists())
        if not existing.is_dir():
            raise SynparseError(f"{existing}: not a folder that can be written to")
        check_folder(existing)
        for path in map(Path.resolve, inputs):
            if path.is_relative_to(real) or real.is_relative_to(path):
                raise SynparseError(f"{folder} overlaps the input {path}; choose another `output`")
