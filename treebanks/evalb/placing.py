"""Putting both sides' nodes on one line of positions, from which gold punctuation is deleted."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from treebanks.evalb.matching import Spans
from treebanks.evalb.pairing import Extents, Pairing
from treebanks.trees.arrays import running_total
from treebanks.trees.tree import Tree


class Placed(NamedTuple):
    """A node, and where it stands. A node of empty elements has no words and no width."""

    node: Tree
    words: range  # among all its side's words
    start: int
    end: int
    sentence: int  # the gold one in which it starts


class Positions:
    """Places among the units of the gold words that count, which bool [gold words] marks."""

    def __init__(self, pairing: Pairing, scored: np.ndarray) -> None:
        start, end = pairing.gold_words
        self._moved = running_total(np.repeat(scored, end - start))  # int [units + 1]
        self._first_units = start[pairing.gold.bounds[:-1]]  # int [gold sentences]
        self._bounds = np.append(self._moved[self._first_units], self._moved[-1])

    def brackets(self, spans: Spans, words: Extents) -> Spans:
        """One side's brackets, less those left empty, in the gold sentences where they start."""
        start, end = self._moved[words.start[spans.start]], self._moved[words.end[spans.end - 1]]
        kept = np.flatnonzero(start < end)
        start, bounds = start[kept], self._bounds
        sizes = np.diff(np.searchsorted(start, bounds))
        sentence = np.repeat(np.arange(len(sizes)), sizes)
        untagged = np.zeros(bounds[-1], np.int8)  # tags are compared word by word
        return Spans(bounds, untagged, sentence, spans.label[kept], start, end[kept])

    def nodes(self, trees: Iterable[Tree], extents: Extents) -> Iterator[list[Placed]]:
        """Each tree's nodes below the root, parents first."""
        starts, ends = (self._moved[column].tolist() for column in extents)
        sentences = (np.searchsorted(self._first_units, extents.start, "right") - 1).tolist()
        word = 0
        for tree in (tree for tree in trees if tree.children):
            spans = iter(tree.spans())
            offset, length = word, next(spans)[2]
            last = offset + length - 1
            placed = []
            for node in list(tree.nodes())[1:]:
                if node.word is None:
                    words = range(word, offset + next(spans)[2])
                else:
                    words = range(word, word + (not node.empty))
                start = starts[word] if word <= last else ends[last]
                end = ends[words[-1]] if words else start
                placed.append(Placed(node, words, start, end, sentences[min(word, last)]))
                word += len(words) if node.word is not None else 0
            yield placed
