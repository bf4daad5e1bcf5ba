"""Scores on word similarity, analogy and categorisation."""

import os
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr
from sklearn.cluster import KMeans
from sklearn.metrics.cluster import contingency_matrix
from threadpoolctl import threadpool_limits

from embeddings.files.load_save import VectorSource
from embeddings.measures.benchmark_files import Benchmark, Item
from embeddings.measures.standard_benchmarks import standard_benchmarks
from embeddings.measures.tagged_vocabulary import Spaces, load_spaces
from embeddings.nearest import nearest
from treebanks.support.defaults import SEED
from treebanks.support.errors import SynparseError
from treebanks.support.files import StrPath
from treebanks.support.progress import task
from treebanks.vectors.lengths import unit_rows
from treebanks.vectors.word_vectors import WordVectors

_GUESSES = 5  # enough to pass over other spellings of an analogy's own words, as in gensim


@dataclass(frozen=True)
class BenchmarkScore:
    score: float | None  # None when too few items are covered to give one
    measure: str  # spearman, accuracy or purity
    items: int
    covered: int  # items whose words all have a vector
    coverage: float


@dataclass(frozen=True)
class BenchmarkScores:
    name: str  # of the space
    words: int  # that were used, without regard to case
    missing: str
    scores: dict[str, BenchmarkScore]


@dataclass(frozen=True)
class _Space:
    """A space with case ignored: a word's first spelling stands for it."""

    index: dict[str, int]  # a lower-case word -> its row
    matrix: np.ndarray  # float32 [rows + 1, dim], of length one; the last, row -1, is the mean
    first: np.ndarray  # int64 [rows], the row that stands for each row's word
    seed: int
    jobs: int | None


def word_benchmarks(
    spaces: "Spaces | VectorSource",
    benchmarks: StrPath | Iterable[Benchmark] | None = None,
    *,
    missing: str = "skip",
    top: int = 300_000,
    seed: int = SEED,
    jobs: int | None = None,
) -> list[BenchmarkScores]:
    """Each space's scores on the given benchmarks, or on the standard ones in a folder.

    With `missing="skip"` only the words that all the spaces share take part. With `"mean"` every
    item counts, and an unknown word has the mean vector. Only a space's first `top` words count.
    """
    if missing not in ("skip", "mean"):
        raise SynparseError(f"`missing` must be skip or mean, not {missing!r}")
    if top < 1:
        raise SynparseError("`top` must be 1 or more")
    if benchmarks is None or isinstance(benchmarks, str | os.PathLike):
        benchmarks = standard_benchmarks(benchmarks)
    benchmarks = list(benchmarks)
    named = load_spaces(spaces)
    folded = [[_fold(word) for word in vectors.filled_words[:top]] for _, vectors in named]
    for (name, _), words in zip(named, folded, strict=True):
        if not words:
            raise SynparseError(f"{name}: every vector is zero")
    shared = set(folded[0]).intersection(*folded[1:])
    results = []
    with task("Scoring", len(named) * len(benchmarks)) as advance:
        for (name, vectors), words in zip(named, folded, strict=True):
            kept = shared if missing == "skip" else set(words)
            if not kept:
                raise SynparseError("the spaces have no word in common")
            space = _Space(*_restrict(vectors, words, kept), seed, jobs)
            scores = {}
            for benchmark in benchmarks:
                scores[benchmark.name] = _evaluate(space, benchmark, missing)
                advance(1)
            if not any(score.covered for score in scores.values()):
                raise SynparseError(f"{name}: no item of any benchmark has vectors for its words")
            results.append(BenchmarkScores(name, len(kept), missing, scores))
    return results


def _fold(word: str) -> str:
    return unicodedata.normalize("NFC", word).lower()


def _restrict(
    vectors: WordVectors, words: list[str], kept: set[str]
) -> tuple[dict[str, int], np.ndarray, np.ndarray]:
    rows = [row for row, word in enumerate(words) if word in kept]
    index: dict[str, int] = {}
    first = np.array([index.setdefault(words[row], place) for place, row in enumerate(rows)])
    matrix = unit_rows(vectors.matrix[vectors.filled_rows[[*rows, 0]]])
    matrix[-1] = matrix[:-1].mean(axis=0, dtype=np.float64)
    return index, matrix, first


def _evaluate(space: _Space, benchmark: Benchmark, missing: str) -> BenchmarkScore:
    items = benchmark.items
    rows = np.array([[space.index.get(_fold(word), -1) for word in item.words] for item in items])
    covered = rows.min(axis=1) >= 0
    if missing == "skip":
        items, rows = [items[number] for number in np.flatnonzero(covered)], rows[covered]
    measure, scorer = _MEASURES[benchmark.kind]
    score = scorer(space, rows, items) if covered.any() else None
    return BenchmarkScore(score, measure, len(covered), int(covered.sum()), float(covered.mean()))


def _similarity(space: _Space, rows: np.ndarray, items: list[Item]) -> float | None:
    left, right = (unit_rows(space.matrix[column]) for column in rows.T)
    cosines = np.einsum("ij,ij->i", left, right)
    ratings = np.array([item.rating for item in items])
    if not np.ptp(cosines) or not np.ptp(ratings):
        return None
    return float(spearmanr(cosines, ratings).statistic)


def _analogy(space: _Space, rows: np.ndarray, _items: list[Item]) -> float | None:
    """3CosAdd: a is to b as c is to the word nearest b - a + c, other than those three."""
    a, b, c, answers = rows.T
    targets = space.matrix[b] - space.matrix[a] + space.matrix[c]
    near, _ = nearest(targets, space.matrix[:-1], _GUESSES, exclude=rows[:, :3], jobs=space.jobs)
    if not near.size:
        return None
    guesses = space.first[near]  # [items, guesses]
    is_new = (guesses[:, :, None] != rows[:, None, :3]).all(axis=2)
    return float(np.mean(guesses[np.arange(len(rows)), is_new.argmax(axis=1)] == answers))


def _categorisation(space: _Space, rows: np.ndarray, items: list[Item]) -> float | None:
    """The best purity of several clusterings, each into as many groups as there are categories."""
    names, gold = np.unique([item.group for item in items], return_inverse=True)
    points = unit_rows(space.matrix[rows[:, 0]]).astype(np.float64)
    if not 1 < len(names) < len(np.unique(points, axis=0)):
        return None
    distances = pdist(points)
    trees = [linkage(distances, method) for method in ("ward", "average", "complete")]
    # Cosine distance is half the square of this one, which changes nothing for complete linkage.
    trees.append(linkage(np.square(distances, out=distances), "average"))
    clusterings = [fcluster(tree, len(names), "maxclust") for tree in trees]
    with threadpool_limits(1):  # threads would sum in another order, and so change the result
        means = KMeans(len(names), n_init=10, random_state=space.seed % 2**32)
        clusterings.append(means.fit_predict(points))
    commonest = [contingency_matrix(each, gold).max(axis=1).sum() for each in clusterings]
    return float(max(commonest) / len(gold))


_MEASURES: dict[str, tuple[str, Callable[[_Space, np.ndarray, list[Item]], float | None]]] = {
    "similarity": ("spearman", _similarity),
    "analogy": ("accuracy", _analogy),
    "categorisation": ("purity", _categorisation),
}
