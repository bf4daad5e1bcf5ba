"""Pairing parses with gold trees by their characters, where the two cut the text differently."""

import re
import unicodedata
from bisect import bisect

import numpy as np

from treebanks.evalb.pairing import Extents, Pairing, Side, WordsDifferError, pair_up
from treebanks.formats.read_trees import note_wordless
from treebanks.support.errors import SynparseError
from treebanks.trees.arrays import running_total
from treebanks.trees.labels import BRACKETS

_BRACKET_NAME = re.compile("|".join(BRACKETS))
# Each mark that treebanks respell has one spelling here, whichever word it falls in.
_SPELLINGS = {"''": '"“”„«»', "'": "`‘’‚", "(": "[{", ")": "]}", "-": "‐–", "--": "—―"}
_MARKS = {ord(mark): spelling for spelling, marks in _SPELLINGS.items() for mark in marks}
_UNSEEN = re.compile(r"[\s\u00ad\u200b-\u200f\u2060\ufeff]+")
_SHOWN_WORDS = 4  # on each side of a difference


class _Text:
    """One side's words, run together."""

    def __init__(self, side: Side) -> None:
        self._side = side
        spelled = {word: _spell(word) for word in set(side.words.tolist())}
        words = [spelled[word] for word in side.words.tolist()]
        self.text = "".join(words)
        self._starts = running_total(np.array(list(map(len, words)), np.intp)).tolist()
        self.passed: list[int] = []  # the characters that the other side does not have

    def is_optional(self, place: int) -> bool:
        """Whether the character may be a treebank's addition to the text."""
        mark = self.text[place : place + 1]
        if mark in ("$", "@"):  # at a cut inside a word
            word = bisect(self._starts, place)
            first, last = self._starts[word - 1], self._starts[word] - 1
            return first < last and place in (first, last)
        if mark in ("-", "."):  # `--` for a dash, and `U.S. .`
            return self.text[place - 1 : place] == mark
        return mark in ("_", "\\")  # `au_moins`, `1\/2`

    def extents(self) -> Extents:
        """Each word's start and end among the characters that both sides have."""
        edges = np.array(self._starts) - np.searchsorted(self.passed, self._starts)
        return Extents(edges[:-1], edges[1:])

    def around(self, place: int) -> str:
        side = self._side
        if place == len(self.text):
            return f"the end of the {side.name} trees"
        word = bisect(self._starts, place) - 1
        tree = bisect(side.spans.bounds, word) - 1
        shown = side.words[max(word - _SHOWN_WORDS, 0) : word + _SHOWN_WORDS + 1]
        return f"{side.words[word]!r} in {side.where(tree)} ({' '.join(shown)})"


def _spell(word: str) -> str:
    word = _BRACKET_NAME.sub(lambda name: BRACKETS[name[0]], word)
    return _UNSEEN.sub("", unicodedata.normalize("NFKD", word)).translate(_MARKS)


def pair_by_characters(gold: Side, test: Side) -> Pairing:
    """Any words and sentences will do, if they spell the same text."""
    try:
        return pair_up(gold, test)  # which allows for failed parses too
    except WordsDifferError:
        if not (len(gold.words) and len(test.words)):
            raise
        ours, theirs = _align(gold, test)
    trees = np.flatnonzero(gold.lengths)
    note_wordless(len(gold.lengths) - len(trees))
    found = np.searchsorted((theirs.start + theirs.end)[:-1], ours.start + ours.end)
    same = (theirs.start[found] == ours.start) & (theirs.end[found] == ours.end)
    partners = np.where(same, found, -1)
    return Pairing(gold.spans_of(trees), ours, theirs, partners, np.ones(len(trees), bool))


def pair_by_words(gold: Side, test: Side) -> Pairing:
    """`pair_up`, whose error says so if pairing by characters would work."""
    try:
        return pair_up(gold, test)
    except WordsDifferError as error:
        try:
            _align(gold, test)
        except SynparseError:
            raise error from None
        raise SynparseError(
            f"{error}; the text is the same, so to score parses of raw text use `align`"
        ) from None


def _align(gold: Side, test: Side) -> tuple[Extents, Extents]:
    ours, theirs = _Text(gold), _Text(test)
    first, second = ours.text, theirs.text
    i = j = 0
    while i < len(first) or j < len(second):
        if first[i : i + 1] == second[j : j + 1]:
            i, j = i + 1, j + 1
        elif first.startswith("$$", i) and second.startswith("/", j):  # MASC's slash
            ours.passed.append(i)
            i, j = i + 2, j + 1
        elif ours.is_optional(i):
            ours.passed.append(i)
            i += 1
        elif theirs.is_optional(j):
            theirs.passed.append(j)
            j += 1
        else:
            failed = "; a failed parse has no text to align" * (not test.lengths.all())
            raise SynparseError(
                f"the texts differ at {ours.around(i)} and {theirs.around(j)}{failed}"
            )
    return ours.extents(), theirs.extents()
