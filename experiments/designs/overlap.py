"""A study may not score a parser on the trees that it was trained on."""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from experiments.running.jobs import Job
from experiments.running.pools import Pool
from experiments.running.runner import Outcomes, run_jobs
from treebanks.support.errors import within
from treebanks.support.progress import log


class HeldOut(NamedTuple):
    """Two splits that a study keeps apart."""

    train: Job
    gold: Job
    first: int | None  # how many of the training trees can be used, if not all


def check_splits(pairs: Iterable[HeldOut], pool: Pool, outcomes: Outcomes) -> None:
    """Read the splits now, so that the study is refused before any parser is trained."""
    from experiments.tasks.data import split_trees
    from treebanks.trees.overlap import check_held_out

    assert outcomes.cache is not None
    for train, gold, first in pairs:
        if missing := outcomes.missing([train, gold]):
            run_jobs(missing, pool, outcomes)
        if outcomes.record(train) and outcomes.record(gold):
            training, held_out = (split_trees(outcomes.cache.folder(j.key)) for j in (train, gold))
            with within(f"{train.title} and {gold.title}"):
                if note := check_held_out((islice(training, first), held_out)):
                    log.warning(f"{gold.title}: {note}")
