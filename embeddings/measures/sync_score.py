"""sync-score: how often a word's nearest neighbours share its tag (Ravindran and Murthy)."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from embeddings.files.load_save import VectorSource
from embeddings.measures.tag_sets import TagSetSource
from embeddings.measures.tagged_vocabulary import (
    Spaces,
    TaggedVocabulary,
    load_spaces,
    tag_vocabulary,
)
from embeddings.nearest import nearest_blocks
from treebanks.formats.read_tagged import TagSource
from treebanks.support.errors import SynparseError
from treebanks.support.files import extras_path
from treebanks.support.progress import task

NEIGHBOURS = 200
PAPER_BANDS = (1, 6, 10, 20, 40, 60, 80, 100, 1000)  # the least count of each band
_Z_95 = 1.96


@dataclass(frozen=True)
class MeanScore:
    """The mean over some probe words, from 0 to 1, with 95% intervals and chance levels."""

    fine: float
    coarse: float
    fine_interval: tuple[float, float]
    coarse_interval: tuple[float, float]
    fine_chance: float
    coarse_chance: float
    probes: int


@dataclass(frozen=True)
class SizeScore(MeanScore):
    """The scores at one neighbourhood size."""

    by_category: dict[str, MeanScore]


@dataclass(frozen=True)
class SyncScore(SizeScore):
    """A space's scores, at the first neighbourhood size except in `by_neighbours`."""

    name: str
    neighbours: int
    words: int  # with a tag, and a vector in every space compared
    vocabulary: int  # of this space
    coverage: float  # the share of the tagged tokens that have a vector in this space
    tag_set: str
    by_tag: dict[str, MeanScore]
    by_frequency: dict[str, MeanScore]  # keys like `20-39` and `1000+`; empty without word counts
    by_neighbours: dict[int, SizeScore]


def sync_score(
    vectors: VectorSource,
    tags: TagSource,
    *,
    neighbours: int | Sequence[int] = NEIGHBOURS,
    bands: Sequence[int] | None = None,
    tag_set: TagSetSource | None = None,
    jobs: int | None = None,
) -> SyncScore:
    """The syntactic coherence of one space. The arguments are those of `sync_scores`."""
    return sync_scores(
        [vectors], tags, neighbours=neighbours, bands=bands, tag_set=tag_set, jobs=jobs
    )[0]


def sync_scores(
    spaces: Spaces,
    tags: TagSource,
    *,
    neighbours: int | Sequence[int] = NEIGHBOURS,
    bands: Sequence[int] | None = None,
    tag_set: TagSetSource | None = None,
    jobs: int | None = None,
) -> list[SyncScore]:
    """The syntactic coherence of each space, on the vocabulary that all of them share.

    `neighbours` is one size or several, which cost one search. `bands` gives the least count of
    each frequency band; without it the paper's bands are scored if some space has word counts.
    """
    sizes = list(dict.fromkeys(np.atleast_1d(neighbours).tolist()))
    if not sizes or min(sizes) < 1:
        raise SynparseError("`neighbours` must be 1 or more")
    named = load_spaces(spaces)
    counted = next((n for n, (_, space) in enumerate(named) if space.counts is not None), None)
    if bands is not None and counted is None:
        raise SynparseError(
            f"frequency bands need word counts, and {extras_path(named[0][0])}, which "
            "`synparse embed` writes beside its vectors, is missing or does not hold them"
        )
    vocabulary = tag_vocabulary(named, tags, tag_set)
    probes = np.flatnonzero(vocabulary.coarse >= 0)
    words = len(vocabulary.fine)
    if not len(probes):
        raise SynparseError(f"none of the {words:,} words with a tag and a vector has a major tag")
    if max(sizes) >= words:
        raise SynparseError(
            f"only {words:,} words have both a tag and a vector, too few for {max(sizes):,} "
            "neighbours; give more tagged text or a smaller `neighbours`"
        )
    in_band = {}
    if counted is not None:
        counts = np.asarray(named[counted][1].counts)[vocabulary.rows[counted, probes]]
        in_band = _bands(counts, PAPER_BANDS if bands is None else bands)
    groups = _Groups(vocabulary, probes)
    both_tags = vocabulary.fine, vocabulary.coarse
    shares = np.empty((len(sizes), 2, len(probes)))  # of the neighbours that have a probe's tag
    results = []
    for number, (name, space) in enumerate(named):
        with task(f"Scoring {name}", len(probes)) as advance:
            matrix = space.matrix[vocabulary.rows[number]]
            blocks = nearest_blocks(matrix[probes], matrix, max(sizes), exclude=probes, jobs=jobs)
            for block, near, _ in blocks:
                agree = np.array([own[near] == own[probes[block], None] for own in both_tags])
                shares[:, :, block] = [agree[:, :, :size].mean(axis=2) for size in sizes]
                advance(len(near))
        by_size = {size: groups.overall(part) for size, part in zip(sizes, shares, strict=True)}
        results.append(
            SyncScore(
                **vars(by_size[sizes[0]]),
                name=name,
                neighbours=sizes[0],
                words=words,
                vocabulary=len(space.words),
                coverage=vocabulary.coverage[number],
                tag_set=vocabulary.tag_set.name,
                by_tag=groups.scores(shares[0], groups.of_tag),
                by_frequency=groups.scores(shares[0], in_band),
                by_neighbours=by_size,
            )
        )
    return results


def _bands(counts: np.ndarray, edges: Sequence[int]) -> dict[str, np.ndarray]:
    """Which probes are in each band."""
    edges = sorted(set(edges))
    bands = {
        f"{low}-{high - 1}": (low <= counts) & (counts < high) for low, high in pairwise(edges)
    }
    return bands | {f"{last}+": counts >= last for last in edges[-1:]}


class _Groups:
    """Averages the probes' shares, which are [2, probes]: fine, then coarse."""

    def __init__(self, vocabulary: TaggedVocabulary, probes: np.ndarray) -> None:
        fine, coarse = vocabulary.fine[probes], vocabulary.coarse[probes]
        self.of_tag = {tag: fine == n for n, tag in enumerate(vocabulary.tags)}
        self.of_category = {c: coarse == n for n, c in enumerate(vocabulary.tag_set.categories)}
        # Every word of a major tag is a probe, so the probes alone give each tag's other words.
        alike = np.array([np.bincount(tags)[tags] - 1 for tags in (fine, coarse)])
        self.chance = alike / (len(vocabulary.fine) - 1)

    def overall(self, shares: np.ndarray) -> SizeScore:
        by_category = self.scores(shares, self.of_category)
        return SizeScore(**vars(_score(shares, self.chance)), by_category=by_category)

    def scores(self, shares: np.ndarray, groups: dict[str, np.ndarray]) -> dict[str, MeanScore]:
        return {
            name: _score(shares[:, members], self.chance[:, members])
            for name, members in groups.items()
            if members.any()
        }


def _score(shares: np.ndarray, chance: np.ndarray) -> MeanScore:
    probes = shares.shape[1]
    means = shares.mean(axis=1)
    margins = _Z_95 * shares.std(axis=1, ddof=1) / np.sqrt(probes) if probes > 1 else np.ones(2)
    lows, highs = np.clip([means - margins, means + margins], 0, 1).tolist()
    fine, coarse = means.tolist()
    fine_chance, coarse_chance = chance.mean(axis=1).tolist()
    intervals = (lows[0], highs[0]), (lows[1], highs[1])
    return MeanScore(fine, coarse, *intervals, fine_chance, coarse_chance, probes)
