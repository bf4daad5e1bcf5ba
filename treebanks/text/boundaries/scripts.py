"""Words that a treebank cuts where its text has no space."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import regex

_SCRIPTS = ("Han", "Hiragana", "Katakana", "Thai", "Lao", "Khmer", "Myanmar")
_LETTER = "[[" + "".join(rf"\p{{scx={name}}}" for name in _SCRIPTS) + r"]&&[\p{L}\p{Nl}]]"
# A reading in brackets after a kanji, as in 村外（はず）れ, is part of its word.
READING = regex.compile(r"(?<=\p{Han})（[\p{Hiragana}ー]+）")
_LETTERS = rf"{_LETTER}(?:{_LETTER}|\p{{M}})*+"
# Only kana go on with a word after its reading.
UNSPACED = regex.compile(
    rf"({_LETTERS}(?:{READING.pattern}(?=\p{{Hiragana}}){_LETTERS})*+(?:{READING.pattern})?)",
    regex.VERSION1,
)

_FEWEST_CUTS = 5


def find_cut_mark(sentences: Sequence[Sequence[str]]) -> str | None:
    """What a treebank writes on both sides of a cut: "$" in `vísu$ $na`.

    It is "" for a script without spaces, and None if the words are the text's own.
    """
    counts = Counter(word for words in sentences for word in words)
    unspaced = sum(n for word, n in counts.items() if UNSPACED.match(word))
    if 2 * unspaced > counts.total():
        return ""
    cuts = Counter(
        left[-1]
        for words in sentences
        for left, right in pairwise(words)
        if left[-1] == right[0] and is_cut(left, right, left[-1]) and not left[-1].isalnum()
    )
    for mark, n in cuts.most_common(1):
        ending = sum(k for word, k in counts.items() if word[-1] == mark and word[-2:-1].isalpha())
        if n >= _FEWEST_CUTS and 2 * n > ending:
            return mark
    return None


def is_cut(left: str, right: str, mark: str) -> bool:
    """Whether these neighbours in a tree are parts of one run of letters."""
    if not mark:
        return bool(UNSPACED.fullmatch(left) and UNSPACED.fullmatch(right))
    return left[-1] == right[0] == mark and left[-2:-1].isalpha() and right[1:2].isalpha()


def without_readings(word: str) -> str:
    return READING.sub("", word) if "（" in word else word
