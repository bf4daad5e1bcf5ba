"""What the experiments that train parsers share."""

from collections.abc import Iterator
from typing import Any

from experiments.designs.planner import Trial, options_of
from experiments.spec.schema import FULL, TrainingTable
from experiments.spec.sweeps import Condition
from parsing_ext.lexicon.trainers.registry import check_vectors
from treebanks.support.errors import SynparseError, within


def check_condition(condition: Condition, has_vectors: bool) -> None:
    with within(f"parser {condition.name!r}"):
        check_vectors(condition.settings, has_vectors, "spaces")
        if condition.teacher is not None and not has_vectors:
            with within("a teacher has only its student's spaces"):
                if condition.teacher.table.spaces:
                    raise SynparseError("name some, since this teacher uses vectors")
                check_condition(condition.teacher, has_vectors)


def sizes_of(table: TrainingTable, condition: Condition) -> list[int | str]:
    return [size for size in table.sizes if size in (condition.table.sizes or table.sizes)]


def trials(
    table: TrainingTable, condition: Condition, size: int | str, split: str, sample: str = "first"
) -> Iterator[Trial]:
    (treebank,) = table.treebank
    for seed in condition.table.seeds or (table.full_seeds if size == FULL else table.seeds):
        yield Trial(treebank, size, sample, seed, treebank, split, table.sentences)


def settings_labels(condition: Condition) -> dict[str, Any]:
    """The columns of the results for a parser's settings, less those that it does not read."""
    labels = options_of(condition.settings)
    if condition.teacher is not None:
        labels |= condition.table.model_dump(include={"teacher", "text", "text_limit"})
    if "neighbours" in labels:  # sync-score has a column of that name
        labels["pooling_neighbours"] = labels.pop("neighbours")
    return labels
