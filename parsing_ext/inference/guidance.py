"""How a span scorer leads the grammars: it closes most of the chart, and weighs the tags."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from parsing_ext.forests.forest import cell_of
from parsing_ext.grammar.skeleton import Skeleton
from parsing_ext.lexicon.lexicon import Words
from parsing_ext.spans.protocol import SpanScorer
from treebanks.kernels.arrays import zeros
from treebanks.kernels.jit import helper, kernel
from treebanks.support.errors import SynparseError
from treebanks.trees.binarise import INTERMEDIATE

# The larger the scorer's share, the more it is trusted. Each pair goes with these two shares.
_SHARES = (0.5, 0.7)
_DOUBT_DIGITS = (4, 2)  # a bracket stays if its posterior is above ten to the minus this
_TAG_SHARES = (0.25, 0.5)
_RELAXATIONS = (1, 1e-2)  # the second, if no tree is left
_LEAST_LEXICON = 1e-3  # of a tag's score, so that the scorer can choose one that the word never had


class Advice(NamedTuple):
    """The scorer's view of one sentence, in the grammars' numbering."""

    spans: np.ndarray  # float32 [cells, phrases]
    tags: np.ndarray  # float32 [words, tags]
    states: np.ndarray | None = None  # as in `SpanPosteriors`


class Guide:
    def __init__(
        self, scorer: SpanScorer, skeleton: Skeleton, tag_shares: np.ndarray, share: float
    ) -> None:
        phrases = skeleton.phrases
        if not (set(phrases) <= set(scorer.labels) and set(skeleton.tags) <= set(scorer.tags)):
            raise SynparseError("the span scorer's labels are not the grammar's")
        self._scorer, self._tag_shares = scorer, tag_shares
        self._least = 10 ** -float(np.interp(share, _SHARES, _DOUBT_DIGITS))
        self._power = float(np.interp(share, _SHARES, _TAG_SHARES))
        self._labels = np.array([scorer.labels.index(label) for label in phrases], np.intp)
        self._tags = np.array([scorer.tags.index(tag) for tag in skeleton.tags], np.intp)
        wholes = [label.removeprefix(INTERMEDIATE) for label in skeleton.labels]
        self._wholes = np.array([wholes.index(whole) for whole in wholes[: skeleton.first_tag]])

    def advise(self, words: list[str]) -> Advice:
        spans, tags, states = self._scorer.score([words])[0]
        return Advice(spans.take(self._labels, 1), tags.take(self._tags, 1), states)

    def weigh_tags(self, words: Words, advice: Advice) -> Words:
        """A geometric mean of the two opinions, over the tags that the scorer keeps."""
        own = (advice.tags / self._tag_shares) ** self._power * (advice.tags > self._least / 10)
        return words._replace(scores=own * (words.scores + _LEAST_LEXICON) ** (1 - self._power))

    def openings(self, advice: Advice) -> Iterator[np.ndarray]:
        """Ever wider."""
        for relaxation in _RELAXATIONS:
            yield _openings(advice.spans, len(advice.tags), self._wholes, self._least * relaxation)


@helper
def _is_sure(labels: np.ndarray, least: float) -> bool:
    best = np.float32(0)
    for posterior in labels:
        best = max(best, posterior)
    return bool(best > 1 - least)


@helper
def _close_across(opened: np.ndarray, words: int, start: int, end: int) -> None:
    """Or a flat rule, whose intermediates end inside this span, could leave it out."""
    for earlier in range(start):
        for cell in range(cell_of(words, earlier, start + 1), cell_of(words, earlier, end)):
            for symbol in range(opened.shape[1]):
                opened[cell, symbol] = False


@kernel
def _openings(spans: np.ndarray, words: int, wholes: np.ndarray, least: float) -> np.ndarray:
    """Where each symbol but a tag may stand, bool [cells, symbols].

    `wholes` [symbols] gives an intermediate's phrase. Phrases branch to the left, so an
    intermediate is the beginning of a longer phrase.
    """
    opened = zeros((len(spans), len(wholes)), np.bool_)
    opened[words - 1, 0] = True
    for start in range(words):
        for end in range(words, start, -1):
            cell = cell_of(words, start, end)
            for phrase in range(spans.shape[1]):
                opened[cell, phrase + 1] = spans[cell, phrase] > least
            for symbol in range(spans.shape[1] + 1, len(wholes) if end < words else 0):
                opened[cell, symbol] = opened[cell + 1, symbol] or opened[cell + 1, wholes[symbol]]
    for start in range(words):
        for end in range(start + 2, words + 1):
            if _is_sure(spans[cell_of(words, start, end)], least):
                _close_across(opened, words, start, end)
    return opened
