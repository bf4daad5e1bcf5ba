"""What the span scorer reads from a word's letters."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from parsing_ext.lexicon.features import RECENT_WORDS

UNKNOWN = 0  # the id of every feature that training did not keep; its embedding stays zero
FEATURES_PER_WORD = 8

_DIGIT = re.compile(r"\d")
_REPEATS = re.compile(r"(.)\1{2,}")


@lru_cache(RECENT_WORDS)
def spelling_features(word: str) -> tuple[str, ...]:
    """The word in lower case, its shape, its suffixes and its prefixes, each marked by its kind."""
    plain = _DIGIT.sub("0", word.lower())
    shape = "".join("A" if c.isupper() else "a" if c.isalpha() else c for c in word)
    shape = _REPEATS.sub(r"\1\1", _DIGIT.sub("0", shape))
    suffixes = [f"s{size}:{plain[-size:]}" for size in (1, 2, 3, 4)]
    prefixes = [f"p{size}:{plain[:size]}" for size in (2, 4)]
    return f"w:{plain}", f"c:{shape}", *suffixes, *prefixes


def feature_ids(words: Sequence[str], ids: Mapping[str, int]) -> np.ndarray:
    """int64 [words, FEATURES_PER_WORD]."""
    rows = [[ids.get(feature, UNKNOWN) for feature in spelling_features(word)] for word in words]
    return np.array(rows, np.int64).reshape(len(words), FEATURES_PER_WORD)


def number_features(features: Sequence[str]) -> dict[str, int]:
    return {feature: number for number, feature in enumerate(features, UNKNOWN + 1)}
