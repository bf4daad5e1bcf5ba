"""S-CODE in which a word's points are built from its own and those of its affixes and shape.

point(w) = unit(own(w) + weight(count) * sum of w's feature vectors). Training alternates: the own
points take an S-CODE step against the other side's built points, and the feature vectors take a
step of ridge regression towards the own points, with every word type counting once.
"""

import operator
from collections import Counter
from functools import partial
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from embeddings.corpus.ids import Corpus
from embeddings.methods.rows import add_scaled, normalise, zero_rows
from embeddings.methods.scode import PairSide, fit, make_sides
from embeddings.methods.settings import EmbeddingSettings
from treebanks.kernels.jit import kernel
from treebanks.kernels.simd import LANES
from treebanks.support.threads import count_jobs, ordered_map
from treebanks.vectors.affixes import Subwords, feature_rows, spelling_features
from treebanks.vectors.word_vectors import WordVectors

_DAMPING = 0.75  # keeps a word's set phrases from outweighing its other contexts
_FEWEST_WORDS = 5  # that must share a feature
_RIDGE = 30.0  # as if this many more words had the feature, and no use for it


def train(corpus: Corpus, settings: EmbeddingSettings) -> WordVectors:
    jobs = count_jobs(settings.jobs)
    parts: list[Any] = [
        partial(make_sides, corpus, settings, _DAMPING),
        partial(_choose_features, corpus.words),
    ]
    sides, (features, rows) = ordered_map(operator.call, parts, jobs)
    weights = _spelling_weights(corpus.counts[: corpus.rare])
    spellings = [_Spelling(side, len(features), rows, weights, jobs) for side in sides]
    fit(sides, settings, lambda number: spellings[number].refit())
    matrix = np.hstack([each.refit()[:, : each.side.dim] for each in spellings])
    table = np.hstack([each.table[:, : each.side.dim] for each in spellings])
    return corpus.vectors(matrix, Subwords(features, table))


def _choose_features(words: list[str]) -> tuple[list[str], np.ndarray]:
    """The shared features, and each word's as int32 [kinds, words] with -1 for none."""
    of_words = [spelling_features(word) for word in words]
    counts = Counter(chain.from_iterable(of_words))
    features = ["", *(name for name, count in counts.items() if name and count >= _FEWEST_WORDS)]
    rows = feature_rows(of_words, {name: row for row, name in enumerate(features)})
    rows[rows == 0] = -1
    return features, np.ascontiguousarray(np.vstack([np.zeros(len(words), np.int32), rows.T]))


def _spelling_weights(counts: np.ndarray) -> np.ndarray:
    """Spelling leads where contexts are few, and fades out for function words."""
    return (0.8 * 10_000 / (10_000 + counts) + 3 / counts).astype(np.float32)


class _Slab(NamedTuple):
    """Some dimensions. The regression treats each alone, so threads can share them out."""

    columns: slice
    table: np.ndarray  # float32 [features, columns]
    sums: np.ndarray  # float32 [words, columns]: of each word's feature vectors


class _Spelling:
    """One side's feature vectors."""

    def __init__(
        self, side: PairSide, features: int, rows: np.ndarray, weights: np.ndarray, jobs: int
    ) -> None:
        self.side, self._rows, self._weights = side, rows, weights
        ids, width = side.points.shape
        cuts = np.unique(np.linspace(0, width // LANES, jobs + 1).round().astype(int)) * LANES
        self._slabs = [
            _Slab(slice(a, b), zero_rows(features, b - a), zero_rows(rows.shape[1], b - a))
            for a, b in pairwise(cuts.tolist())
        ]
        self._built = zero_rows(ids, width)

    @property
    def table(self) -> np.ndarray:
        return np.hstack([slab.table for slab in self._slabs])

    def refit(self) -> np.ndarray:
        """Follow the own points, and return the built ones."""
        jobs = len(self._slabs)
        parts = list(ordered_map(self._refit_slab, self._slabs, jobs))

        def join(ends: tuple[int, int]) -> None:  # by rows: slabs side by side share cache lines
            rows = slice(*ends)
            np.concatenate([part[rows] for part in parts], axis=1, out=self._built[rows])
            _normalise_rows(self._built[: len(self._weights)][rows])

        cuts = np.linspace(0, len(self._built), jobs + 1).astype(int).tolist()
        list(ordered_map(join, pairwise(cuts), jobs))
        return self._built

    def _refit_slab(self, slab: _Slab) -> np.ndarray:
        points = self.side.points[:, slab.columns].copy()
        for rows in self._rows:
            _fit_kind(rows, points, slab.sums, slab.table)
        _add_spelling(points, slab.sums, self._weights)
        return points


@kernel
def _fit_kind(rows: np.ndarray, points: np.ndarray, sums: np.ndarray, table: np.ndarray) -> None:
    """Solve exactly for one kind of feature, the others fixed. Updates `table` and `sums`."""
    changes = table * np.float32(-_RIDGE)
    sizes = np.full(len(table), _RIDGE, np.float32)
    for word, row in enumerate(rows):
        if row >= 0:
            add_scaled(changes, row, 1, points, word)
            add_scaled(changes, row, -1, sums, word)
            sizes[row] += 1
    for row in range(len(table)):
        if sizes[row] > _RIDGE:
            add_scaled(table, row, 1 / sizes[row], changes, row)
    for word, row in enumerate(rows):
        if row >= 0:
            add_scaled(sums, word, 1 / sizes[row], changes, row)


@kernel
def _add_spelling(points: np.ndarray, sums: np.ndarray, weights: np.ndarray) -> None:
    for word, weight in enumerate(weights):
        add_scaled(points, word, weight, sums, word)


@kernel
def _normalise_rows(points: np.ndarray) -> None:
    for word in range(len(points)):
        normalise(points, word)
