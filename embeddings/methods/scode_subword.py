"""S-CODE in which a word's points are built from its own and those of its affixes and shape.

point(w) = unit(own(w) + weight(count) * sum of w's feature vectors). Training alternates: the own
points take an S-CODE step against the other side's built points, and the feature vectors take a
step of ridge regression towards the own points, with every word type counting once.
"""

from collections import Counter
from itertools import chain

import numpy as np

from embeddings.corpus import Corpus
from embeddings.methods.rows import add_scaled, normalise, zero_rows
from embeddings.methods.scode import Side, fit, make_sides
from embeddings.methods.settings import Settings
from embeddings.methods.table import Trained
from treebanks.subwords import Subwords, feature_rows, spelling_features
from treebanks.support.jit import kernel

_DAMPING = 0.75  # keeps a word's set phrases from outweighing its other contexts
_FEWEST_WORDS = 5  # that must share a feature
_RIDGE = 30.0  # as if this many more words had the feature, and no use for it


def train(corpus: Corpus, settings: Settings) -> Trained:
    features, rows = _choose_features(corpus.words)
    weights = _spelling_weights(corpus.counts[: corpus.rare])
    sides = make_sides(corpus, settings, _DAMPING)
    spellings = [_Spelling(side, len(features), rows, weights) for side in sides]
    fit(sides, settings, lambda number: spellings[number].refit())
    matrix = np.hstack([each.refit()[: corpus.rare, : each.side.dim] for each in spellings])
    table = np.hstack([each.table[:, : each.side.dim] for each in spellings])
    return Trained(matrix, Subwords(features, table))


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


class _Spelling:
    """One side's feature vectors."""

    def __init__(self, side: Side, features: int, rows: np.ndarray, weights: np.ndarray) -> None:
        self.side, self._rows, self._weights = side, rows, weights
        ids, width = side.points.shape
        self.table = zero_rows(features, width)
        self._sums = zero_rows(rows.shape[1], width)  # of each word's feature vectors
        self._built = zero_rows(ids, width)

    def refit(self) -> np.ndarray:
        """Follow the own points, and return the built ones."""
        for rows in self._rows:
            _fit_kind(rows, self.side.points, self._sums, self.table)
        np.copyto(self._built, self.side.points)
        _add_spelling(self._built, self._sums, self._weights)
        return self._built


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
        normalise(points, word)
