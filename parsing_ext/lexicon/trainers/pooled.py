"""Andreas and Klein's pooled lexicon: each word borrows the counts of its nearest neighbours.

    P(w|t) ∝ Σ c(w′,t) · exp(−β·‖φ(w) − φ(w′)‖²), over w itself and its neighbours w′

Squared distances are in units of the median one between a word and its nearest neighbour, so
that a value of β means much the same in every space. Where common words crowd together they would
swap most of their counts, so what a word borrows is capped, and lessened in a space whose
neighbours have other tags, unless the settings say `uncapped`.
"""

import numpy as np
from scipy import sparse

from embeddings.nearest import nearest
from parsing_ext.lexicon.trainers.counts import CountLexicon
from parsing_ext.lexicon.trainers.protocol import Uses
from parsing_ext.settings import Settings
from treebanks.vectors.word_vectors import WordVectors

_NEGLIGIBLE = 1e-9
_CAP = 3.0  # tokens that a word may borrow


class PooledLexicon(CountLexicon):
    def word_counts(
        self, uses: Uses, settings: Settings, vectors: WordVectors | None
    ) -> tuple[np.ndarray, sparse.csr_array]:
        assert vectors is not None
        every = np.arange(len(uses.rows))
        by_word = sparse.csr_array((np.ones(len(every)), (uses.rows, every)))
        kernel = _kernel(uses.words, vectors, settings)
        if not settings.uncapped:
            borrowed = kernel @ uses.word_counts
            kernel = sparse.diags_array(_CAP / np.maximum(borrowed, _CAP)) @ kernel
            kernel *= _agreement(kernel, uses) ** 2
        pooled = ((sparse.eye_array(len(uses.words), format="csr") + kernel) @ by_word).tocoo()
        return self.summing(pooled.row, pooled.col, pooled.data)


def _agreement(kernel: sparse.csr_array, uses: Uses) -> float:
    """Of the tokens that words borrow, the share with a tag that the borrower has itself."""
    own = sparse.csr_array((uses.counts, (uses.rows, uses.tags)))  # [words, tags]
    borrowed = kernel @ own
    return float((borrowed * (own > 0)).sum() / max(borrowed.sum(), _NEGLIGIBLE))


def _kernel(words: list[str], vectors: WordVectors, settings: Settings) -> sparse.csr_array:
    """[words, words]: what each word takes from each other. A word with no vector stands alone."""
    matrix, found = vectors.lookup(words)
    placed, matrix = np.flatnonzero(found), matrix[found]
    shape = len(words), len(words)
    count = min(settings.neighbours, len(placed) - 1)
    if count < 1:
        return sparse.csr_array(shape)
    exclude = np.arange(len(placed))
    others, distances = nearest(matrix, matrix, count, metric="euclidean", exclude=exclude)
    # Spellings that share one vector are at no distance, and would make the unit zero.
    apart = distances[:, 0] > 1e-4 * distances.mean()
    unit = np.median(distances[apart, 0]) if apart.any() else 1.0
    weights = np.exp(-settings.beta * np.maximum(distances / np.float64(unit), 1e-6))
    word, rank = np.nonzero(weights > _NEGLIGIBLE)
    places = (placed[word], placed[others[word, rank]])
    return sparse.csr_array((weights[word, rank], places), shape)
