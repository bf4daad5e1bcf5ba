"""What the experiments that train parsers share."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from experiments.designs.planner import Trial
from experiments.spec.schema import FULL, TrainingTable
from experiments.spec.sweeps import Condition
from parsing_ext.lexicon.table import LEXICONS
from parsing_ext.settings import Settings
from treebanks.support.errors import SynparseError


def check_condition(condition: Condition, has_vectors: bool) -> None:
    settings = condition.settings
    if settings.lexicon not in LEXICONS:
        fault = f"lexicon must be one of {', '.join(LEXICONS)}, not {settings.lexicon!r}"
    elif has_vectors and not _can_use_vectors(settings):
        fault = 'these settings use no vectors; try oov = "nearest"'
    elif not has_vectors and _needs_vectors(settings):
        fault = "these settings need vectors; name them with spaces"
    else:
        return
    raise SynparseError(f"parser {condition.name!r}: {fault}")


def _needs_vectors(settings: Settings) -> bool:
    featured = settings.lexicon == "featured" and "embedding" in (settings.features or ())
    return featured or settings.oov == "nearest" or settings.lexicon == "pooled"


def _can_use_vectors(settings: Settings) -> bool:
    ignores = settings.lexicon == "counts" or (settings.lexicon == "featured" and settings.features)
    return not ignores or settings.span_scorer or _needs_vectors(settings)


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
        unused |= {"beta", "neighbours"}
    if settings.lexicon != "featured":
        unused |= {"features", "buckets"}
    labels = {key: value for key, value in asdict(settings).items() if key not in unused}
    if "neighbours" in labels:  # sync-score has a column of that name
        labels["pooling_neighbours"] = labels.pop("neighbours")
    return labels
