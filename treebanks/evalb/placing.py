"""Putting both sides' nodes on one line of positions, from which gold punctuation is deleted."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from treebanks.evalb.matching import Spans
from treebanks.evalb.pairing import Pairing
from treebanks.trees.arrays import running_total
from treebanks.trees.tree import Tree


class Placed(NamedTuple):
    """A node, and where it stands. A node of empty elements has no words and no width."""

    node: Tree
    words: range  # among all its side's words
    start: int
    end: int
    sentence: int  # the gold one in which it starts


class Places(NamedTuple):
    """Where one side's words stand. Each field is int [words]."""

    start: np.ndarray
    end: np.ndarray  # equal to `start` for a deleted word
    sentence: np.ndarray  # the gold one in which it starts

    def brackets(self, spans: Spans, gold: Spans) -> Spans:
        """This side's brackets at the positions of `gold`, less those that are left empty."""
        start, end = self.start[spans.start], self.end[spans.end - 1]
        kept = np.flatnonzero(start < end)
        start = start[kept]
        sentence = np.repeat(np.arange(len(gold.bounds) - 1), np.diff(gold.bounds))[start]
        return gold._replace(sentence=sentence, label=spans.label[kept], start=start, end=end[kept])

    def nodes(self, trees: Iterable[Tree]) -> Iterator[list[Placed]]:
        """Each tree's nodes below the root, parents first."""
        starts, ends, sentences = (column.tolist() for column in self)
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


def place(pairing: Pairing, scored: np.ndarray) -> tuple[Places, Places]:
    """The gold words' places and the test words', given bool [gold words]: which ones count."""
    edges = np.append(pairing.gold_words[0], pairing.gold_words[1, -1:])
    moved = running_total(np.repeat(scored, np.diff(edges)))
    sentence = np.bincount(edges[pairing.gold.bounds[1:-1]], minlength=len(moved)).cumsum()
    gold, test = (
        Places(moved[start], moved[end], sentence[start])
        for start, end in (pairing.gold_words, pairing.test_words)
    )
    return gold, test
