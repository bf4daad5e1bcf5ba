"""Each run as a flat row, and the tidy CSV of them."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from experiments.running.jobs import Run, with_inputs
from experiments.running.runner import Outcomes
from treebanks.support.spreadsheets import safe_cell

Row = dict[str, Any]

_LAST = ("cpu_seconds", "wall_seconds", "data", "versions", "software", "job", "error")


def describe_run(experiment: str, run: Run, outcomes: Outcomes) -> Row:
    job = run.job
    record, lineage = outcomes.record(job) or {}, with_inputs([job])
    row = {"experiment": experiment, "status": "done" if record else "failed"} | run.labels
    if run.space is not None:
        space = run.space.settings | outcomes.values(run.space)
        row |= {f"space_{name}": value for name, value in space.items()}
    if "model" in job.inputs:
        row |= outcomes.values(job.inputs["model"])
    row |= _flatten(outcomes.values(job))
    sources = [source for each in lineage for source in each.files.values()]
    versions = {method: n for each in lineage for method, n in each.versions.items()}
    row |= {name: record.get(name) for name in ("cpu_seconds", "wall_seconds", "software")}
    return row | {
        "data": "; ".join(dict.fromkeys(f"{s.paths[0].name} {s.digest}" for s in sources)),
        "versions": "; ".join(f"{method} {n}" for method, n in versions.items()),
        "job": job.key,
        "error": outcomes.failures.get(job.key),
    }


def _flatten(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def under(row: Row, prefix: str) -> Row:
    """The columns named `prefix.name`, by name."""
    start = f"{prefix}."
    return {key.removeprefix(start): value for key, value in row.items() if key.startswith(start)}


def select(rows: Iterable[Row], **wanted: Any) -> list[Row]:
    return [row for row in rows if all(row.get(key) == value for key, value in wanted.items())]


def group(rows: Iterable[Row], column: str) -> dict[Any, list[Row]]:
    """In the order of first appearance, which is the spec's."""
    groups: dict[Any, list[Row]] = {}
    for row in rows:
        groups.setdefault(row[column], []).append(row)
    return groups


def to_csv(rows: Sequence[Row]) -> str:
    columns = [name for name in {name: 0 for row in rows for name in row} if name not in _LAST]
    columns += _LAST
    stream = io.StringIO()
    writer = csv.writer(stream)
    writer.writerow(columns)
    writer.writerows([_cell(row.get(name)) for name in columns] for row in rows)
    return stream.getvalue()


def _cell(value: Any) -> Any:
    if isinstance(value, tuple):
        value = "+".join(value)
    return safe_cell(value) if isinstance(value, str) else value
