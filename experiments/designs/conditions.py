"""What the experiments that train parsers share."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from experiments.designs.planner import Trial
from experiments.spec.loading import within
from experiments.spec.schema import FULL, TrainingTable
from experiments.spec.sweeps import Condition
from parsing_ext.lexicon.trainers.registry import vector_use
from parsing_ext.settings import Settings
from treebanks.support.errors import SynparseError


def check_condition(condition: Condition, has_vectors: bool) -> None:
    settings = condition.settings
    with within(f"parser {condition.name!r}"):
        use = vector_use(settings)
        needed = use in ("training", "needed") or settings.oov == "nearest"
        if has_vectors and use == "none" and not (needed or settings.span_scorer):
            raise SynparseError('these settings use no vectors; try oov = "nearest"')
        if needed and not has_vectors:
            raise SynparseError("these settings need vectors; name them with spaces")


def sizes_of(table: TrainingTable, condition: Condition) -> list[int | str]:
    return [size for size in table.sizes if size in (condition.table.sizes or table.sizes)]


def trials(
    table: TrainingTable, condition: Condition, size: int | str, split: str, sample: str = "first"
) -> Iterator[Trial]:
    (treebank,) = table.treebank
    for seed in condition.table.seeds or (table.full_seeds if size == FULL else table.seeds):
        yield Trial(treebank, size, sample, seed, treebank, split, table.sentences)


def settings_labels(settings: Settings) -> dict[str, Any]:
    """The columns of the results for a parser's settings, less those that it does not read."""
    unused = {"seed"}
    if settings.lexicon != "pooled":
        unused |= {"beta", "neighbours", "uncapped"}
    if settings.lexicon != "featured":
        unused |= {"features", "buckets"}
    labels = {key: value for key, value in asdict(settings).items() if key not in unused}
    if "neighbours" in labels:  # sync-score has a column of that name
        labels["pooling_neighbours"] = labels.pop("neighbours")
    return labels
