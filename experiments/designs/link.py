"""Does sync-score predict the gain in F1? Each run with vectors has a twin without them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from experiments.designs.conditions import check_condition, settings_labels, sizes_of, trials
from experiments.designs.planner import Planner, Trial, Vectors, vocabulary_of
from experiments.running.jobs import Job, Run
from experiments.running.runner import Outcomes
from experiments.spec.schema import FULL, LinkTable
from experiments.spec.sweeps import Condition, Space, label_spaces
from parsing_ext.lexicon.trainers.registry import without_vectors
from treebanks.support.errors import SynparseError

_SUBWORD_METHODS = ("scode-subword", "fasttext")


def plan_link(table: LinkTable, planner: Planner, outcomes: Outcomes) -> Iterator[Run]:
    spaces = planner.spec.spaces_of(table.spaces, table.corpus)
    conditions = [each for name in table.parsers for each in planner.spec.parsers[name]]
    _check(table, spaces, conditions)
    tags, names = planner.training_tags(table.treebank[0]), label_spaces(spaces)
    used = planner.comparable(spaces)
    labels = {space: {"space": names[space], "family": space.family} for space in spaces}
    scores: dict[Space, Job] = {}
    for space, vectors in used.items():
        scores[space] = planner.coherence(vectors, tags, [table.neighbours])
        measure = {"measure": "sync-score", "neighbours": table.neighbours}
        yield planner.run(scores[space], measure | labels[space], vectors)
        if table.benchmarks is not None:
            job = planner.benchmarks(vectors, table.benchmarks)
            yield planner.run(job, {"measure": "benchmarks"} | labels[space], vectors)
    for size in table.sizes:
        cells = [(c, trial) for c in conditions for trial in _replicates(table, c, size)]
        twins = [_run(planner, condition, None, trial, {}) for condition, trial in cells]
        yield from twins
        chosen = spaces
        if size == FULL and table.full_spaces is not None and table.full_spaces < len(spaces):
            chosen = _spanning(scores, table.full_spaces, outcomes)
            planner.postpone(0 if chosen else table.full_spaces * len(cells))
        for space in chosen:
            has_subwords = space.path is None and space.name in _SUBWORD_METHODS
            has_subwords |= outcomes.values(used[space].job).get("has_subwords", False)
            for (condition, trial), twin in zip(cells, twins, strict=True):
                both_ways = has_subwords and condition.table.subwords
                for subwords in [False, True] if both_ways else [False]:
                    vectors = replace(used[space], subwords=subwords)
                    pairing = labels[space] | {"subwords": subwords, "paired_with": twin.job.key}
                    yield _run(planner, condition, vectors, trial, pairing)


def _check(table: LinkTable, spaces: list[Space], conditions: list[Condition]) -> None:
    if len({vocabulary_of(space) for space in spaces if space.path is None}) > 1:
        raise SynparseError(
            "the spaces must share one corpus, min_count and paper_preparation, "
            "or coverage is what is measured"
        )
    for condition in conditions:
        if condition.table.benepar or condition.table.spaces or len(condition.betas) > 1:
            raise SynparseError(
                f"parser {condition.name!r}: here a parser has one beta, and no spaces or benepar"
            )
        if not sizes_of(table, condition):
            raise SynparseError(f"parser {condition.name!r} has none of this experiment's sizes")
        check_condition(condition, has_vectors=True)


def _replicates(table: LinkTable, condition: Condition, size: int | str) -> Iterator[Trial]:
    if size in sizes_of(table, condition):
        for sample in ["first"] if size == FULL else table.samples:
            seeds = table.first_seeds if sample == "first" and table.first_seeds else table.seeds
            seeded = table.model_copy(update={"seeds": seeds})
            yield from trials(seeded, condition, size, table.split, sample)


def _spanning(scores: dict[Space, Job], count: int, outcomes: Outcomes) -> list[Space]:
    """The least and the most coherent space, and one from each stretch of the ranks between.

    Each is of the family least taken so far. There are none until every space is scored.
    """
    if not all(map(outcomes.settled, scores.values())):
        return []
    scored = [space for space, job in scores.items() if outcomes.values(job)]
    ranked = sorted(scored, key=lambda space: outcomes.values(scores[space])["sync_fine"])
    if len(ranked) <= count:
        return ranked
    chosen, inner, stretches = [ranked[0], ranked[-1]], ranked[1:-1], count - 2
    for step in range(stretches):
        stretch = inner[len(inner) * step // stretches : len(inner) * (step + 1) // stretches]
        taken = Counter(space.family for space in chosen)
        chosen.append(min(stretch, key=lambda space: taken[space.family]))
    return chosen


def _run(
    planner: Planner, condition: Condition, vectors: Vectors | None, trial: Trial, pairing: dict
) -> Run:
    condition = condition if vectors else _twin(condition)
    labels = {"measure": "f1", "parser": condition.name} | pairing | trial.labels
    job = planner.parse(condition, vectors, trial)
    return planner.run(job, labels | settings_labels(condition), vectors)


def _twin(condition: Condition) -> Condition:
    """Its teachers lose their vectors too, or those would reach it through their trees."""
    teacher = condition.teacher and _twin(condition.teacher)
    return replace(condition, settings=without_vectors(condition.settings), teacher=teacher)
