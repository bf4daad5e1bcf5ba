"""A sentence in capitals is read as it would usually be written."""

from functools import cached_property

import numpy as np

from parsing_ext.lexicon.lexicon import Lexicon
from treebanks.vectors.word_vectors import WordVectors


class Recaser:
    def __init__(self, lexicon: Lexicon, vectors: WordVectors | None) -> None:
        self._lexicon, self._vectors = lexicon, vectors

    @cached_property
    def _usual(self) -> dict[str, str]:
        """By its capitals, the commonest spelling in the treebank, or else in the vectors' text."""
        lexicon, vectors = self._lexicon, self._vectors
        rows, size = lexicon.entry_keys // lexicon.tag_count, len(lexicon.words)
        counts = np.bincount(rows, lexicon.entry_counts[:-1], size)[:size]
        words = [lexicon.words[row] for row in np.argsort(-counts, kind="stable")]
        if vectors is not None and not vectors.is_lower_case:
            words += vectors.filled_words
        return {word.upper(): word for word in reversed(words)}

    def restore(self, words: list[str]) -> list[str]:
        if not "".join(words).isupper():
            return words
        if all(self._usual.get(word, word) == word for word in words):
            return words  # abbreviations, or a treebank in capitals
        found = [self._usual.get(word) or word.capitalize() for word in words]
        first = next(place for place, word in enumerate(words) if word.isupper())
        if found[first].islower() and not any(map(str.isalnum, words[:first])):
            found[first] = found[first].capitalize()
        return found
