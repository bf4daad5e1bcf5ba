"""Andreas and Klein's OOV model: an unknown word is parsed as the nearest training word."""

from collections.abc import Sequence

import numpy as np

from treebanks.vectors.lengths import unit_rows
from treebanks.vectors.word_vectors import WordVectors


class NearestWords:
    def __init__(self, known: list[str], vectors: WordVectors) -> None:
        self._known = set(known)
        self._vectors = vectors
        matrix, _ = vectors.lookup(known)
        filled = np.flatnonzero(matrix.any(axis=1))
        self._candidates = [known[row] for row in filled]
        self._directions = unit_rows(matrix[filled])

    def replace(self, words: Sequence[str]) -> list[str]:
        """Nearest is by cosine. An unknown word with no vector stays, for its signature."""
        return [word if word in self._known else self._nearest(word) for word in words]

    def _nearest(self, word: str) -> str:
        (vector,), _ = self._vectors.lookup([word])
        if not (vector.any() and self._candidates):
            return word
        # Not BLAS, whose threads cost far more than this product and would fight with ours.
        return self._candidates[np.einsum("wd,d->w", self._directions, vector).argmax()]
