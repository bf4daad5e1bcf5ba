"""What the span scorer reads from a word: its letters and its vector."""

import re
from array import array
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from parsing_ext.lexicon.features import RECENT_WORDS
from treebanks.text.shape import word_shape
from treebanks.vectors.word_vectors import WordVectors

UNKNOWN = 0  # the id of every feature that training did not keep; its embedding stays zero
FEATURES_PER_WORD = 8

_DIGIT = re.compile(r"\d")


@lru_cache(RECENT_WORDS)  # the annotator asks for every token's
def spelling_features(word: str) -> tuple[str, ...]:
    """The word in lower case, its shape, its suffixes and its prefixes, each marked by its kind."""
    plain = _DIGIT.sub("0", word.lower())
    shape = word_shape(word, run=2, is_digit=str.isdecimal)
    suffixes = [f"s{size}:{plain[-size:]}" for size in (1, 2, 3, 4)]
    prefixes = [f"p{size}:{plain[:size]}" for size in (2, 4)]
    return f"w:{plain}", f"c:{shape}", *suffixes, *prefixes


class SpellingEncoder:
    def __init__(self, features: Sequence[str], vectors: WordVectors | None) -> None:
        self._ids = {feature: number for number, feature in enumerate(features, UNKNOWN + 1)}
        self._vectors = vectors
        self._recent: dict[str, bytes] = {}

    def encode(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Feature ids, int64 [words, FEATURES_PER_WORD], and vectors, float32 [words, dim]."""
        recent, space = self._recent.get, self._vectors
        ids = bytearray().join([recent(word) or self._spell(word) for word in words])
        vectors = np.zeros((len(words), 0), np.float32) if space is None else space.lookup(words)[0]
        return np.frombuffer(ids, np.int64).reshape(len(words), FEATURES_PER_WORD), vectors

    def _spell(self, word: str) -> bytes:
        if len(self._recent) >= RECENT_WORDS:
            self._recent.clear()
        ids = [self._ids.get(name, UNKNOWN) for name in spelling_features(word)]
        self._recent[word] = packed = array("q", ids).tobytes()
        return packed
