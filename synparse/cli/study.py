"""`synparse study`."""

from pathlib import Path
from typing import Annotated

import typer

from treebanks.support.errors import SynparseError


def command(
    spec: Annotated[
        str, typer.Argument(help="A TOML file, or a shipped study: coherence, parsing or link.")
    ],
    output: Annotated[
        Path | None,
        typer.Option(help="Folder for the results and the cache. Studies may share it."),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Check the spec and list its jobs, but run none.")
    ] = False,
    show: Annotated[bool, typer.Option("--show", help="Print the spec, to copy it.")] = False,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run the jobs on this Dask cluster.")
    ] = None,
    jobs: Annotated[
        int | None,
        typer.Option(min=1, help="Local jobs to run at once.", show_default="all usable cores"),
    ] = None,
) -> None:
    """Run a grid of experiments and write its tables, figures and report.

    Finished jobs are kept, so a rerun does only what is missing.

    Example: synparse study link --output results
    """
    from experiments.spec.loading import read_spec
    from experiments.study import run_study

    if show:
        print(read_spec(spec)[1], end="")
    elif dry_run:
        _print_plan(spec, output, scheduler)
    elif output is None:
        raise SynparseError("name a folder for the results with --output")
    else:
        study = run_study(spec, output, jobs=jobs, scheduler=scheduler)
        print(*study.findings, f"Report: {study.report}", sep="\n\n")
        if study.failures:
            raise SynparseError(f"failed jobs: {len(study.failures)}; the report lists them")


def _print_plan(spec: str, output: Path | None, scheduler: str | None) -> None:
    from experiments.study import plan_study

    plan = plan_study(spec, output, scheduler=scheduler)
    groups = {"cached": plan.cached, "to run": plan.to_run, "missing": plan.missing}
    for state, lines in groups.items():
        for line in lines:
            print(f"{state:8}{line}")
    later = f"; their results choose about {plan.later:,} more runs" if plan.later else ""
    print(f"Jobs: {len(plan.cached):,} cached, {len(plan.to_run):,} to run{later}.")
