"""The experiments of Ravindran and Murthy, which score spaces and train no parser."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest

from experiments.designs.planner import Planner, Tags
from experiments.running.jobs import Run
from experiments.running.runner import Outcomes
from experiments.spec.schema import (
    CategoriesTable,
    CoherenceTable,
    FrequencyTable,
    ModelsTable,
    PictureTable,
    WindowTable,
    listed,
)
from experiments.spec.sweeps import Space, label_spaces
from treebanks.support.errors import SynparseError
from treebanks.support.files import DEFAULT_ENCODING

_AXES = {"window": "window", "models": "dim"}


def plan_scores(
    table: WindowTable | ModelsTable | CategoriesTable, planner: Planner, _: Outcomes
) -> Iterator[Run]:
    spaces = planner.spec.spaces_of(table.spaces)
    if isinstance(table, WindowTable):
        _require_trained(spaces)
    tags, sizes = _tags(table, spaces, planner), listed(table.neighbours)
    names, series = label_spaces(spaces), label_spaces(spaces, [_AXES.get(table.kind, "")])
    for space, vectors in planner.comparable(spaces).items():
        labels = {"space": names[space], "series": series[space]}
        job = planner.coherence(vectors, tags, sizes)
        yield planner.run(job, {"measure": "sync-score", **labels, "neighbours": sizes[0]}, vectors)
        if isinstance(table, WindowTable) and table.benchmarks is not None:
            job = planner.benchmarks(vectors, table.benchmarks)
            yield planner.run(job, {"measure": "benchmarks", **labels}, vectors)


def plan_frequency(table: FrequencyTable, planner: Planner, _: Outcomes) -> Iterator[Run]:
    """Each band has spaces of its own, whose minimum count is the band's least."""
    given = planner.spec.spaces_of(table.spaces)
    _require_trained(given)
    tags, edges = _tags(table, given, planner), sorted(table.bands)
    for low, high in reversed(list(zip_longest(edges, edges[1:]))):
        spaces = [
            replace(space, settings=replace(space.settings, min_count=low))
            for space in given
            if space.settings is not None
        ]
        names = label_spaces(spaces)
        band = f"{low}+" if high is None else f"{low}–{high - 1}"
        for space, vectors in planner.comparable(spaces).items():
            job = planner.coherence(vectors, tags, [table.neighbours], band=[low, high])
            labels = {"space": names[space], "band": band, "neighbours": table.neighbours}
            yield planner.run(job, {"measure": "sync-score", **labels}, vectors)


def plan_picture(table: PictureTable, planner: Planner, _: Outcomes) -> Iterator[Run]:
    spaces = planner.spec.spaces_of(table.spaces)
    yield planner.run(
        planner.picture(spaces, _tags(table, spaces, planner)), {"measure": "picture"}
    )


def _require_trained(spaces: list[Space]) -> None:
    for space in spaces:
        if space.path is not None:
            raise SynparseError(f"this kind needs trained spaces, and {space.name!r} is loaded")


def _tags(table: CoherenceTable, spaces: list[Space], planner: Planner) -> Tags:
    if table.tags is not None:
        return planner.corpus_tags(table.tags, DEFAULT_ENCODING, table.tag_set)
    names = {space.corpus for space in spaces if space.corpus is not None}
    corpus = planner.spec.corpora[names.pop()] if len(names) == 1 else None
    if corpus is None or corpus.tags is None:
        raise SynparseError("name tagged text with tags, here or in the spaces' one corpus")
    return planner.corpus_tags(corpus.tags, corpus.encoding, table.tag_set or corpus.tag_set)
