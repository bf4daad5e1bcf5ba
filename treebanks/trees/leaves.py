"""What a leaf's spelling would mean in a Penn-Helsinki treebank."""

import re
from collections.abc import Sequence
from enum import IntEnum
from itertools import takewhile

import numpy as np


class Shape(IntEnum):
    """Those up to INDEXED are words in any treebank."""

    PLAIN = 0
    PAIRED = 1  # sá-sjá
    INDEXED = 2  # 2=owl, in the discontinuous format
    DASH = 3  # which often goes without a lemma
    STARRED = 4  # *T*-1
    ZERO = 5
    COMMENT = 6  # {COM:unsure}, or what CorpusSearch leaves of a node that it removed


HYPHEN_ESCAPE = "<dash/>"
WORD_ESCAPE = "<word/>"  # stands for nothing, and keeps a word such as `*` from being a trace

_HYPHEN = r"<dash/?>|</dash>"
_ESCAPE_START = re.compile(r"<(?=dash/?>|/dash>|word/>)")
_SHAPE = re.compile(
    r"(?P<STARRED>\*(?:[^*-][^*]*\*(?:[-=].*)?|[-=]\d+)?)|(?P<ZERO>0)|(?P<COMMENT>\{.+\}|RMV:.+)"
    rf"|(?P<DASH>--?|{_HYPHEN})|(?P<INDEXED>\d+=.+)|(?P<PAIRED>.[^-]*+-.+)"
)
_MOST_CUTS = 16  # tried in one word


def shapes(words: Sequence[str]) -> np.ndarray:
    """int8 [words]: each one's `Shape`."""
    found = np.zeros(len(words), np.int8)
    for place in [place for place, word in enumerate(words) if not word.isalpha() and word]:
        if match := _SHAPE.fullmatch(words[place].strip()):
            found[place] = Shape[str(match.lastgroup)]
    return found


def split_lemma(text: str) -> tuple[str, str]:
    """The word and the lemma of a PAIRED leaf. Of several hyphens, one parts the likest halves."""

    def fit(cut: int) -> tuple[int, int]:
        word, lemma = (half.replace("-", "").casefold() for half in (text[:cut], text[cut + 1 :]))
        shared = sum(takewhile(bool, map(str.__eq__, word, lemma, strict=False)))
        return shared, -abs(2 * cut + 1 - len(text))

    cuts = [cut for cut in range(1, len(text) - 1) if text[cut] == "-"]
    cut = cuts[0] if len(cuts) == 1 else max(cuts[:_MOST_CUTS], key=fit)
    return text[:cut], text[cut + 1 :]


def unescape(text: str) -> str:
    return re.sub(_HYPHEN, "-", text).replace(WORD_ESCAPE, "") if "<" in text else text


def keep_from_unescape(word: str) -> str:
    return _ESCAPE_START.sub("<" + WORD_ESCAPE, word)
