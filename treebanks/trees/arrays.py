"""Many trees as flat arrays, so that cleaning and scoring need no loop over nodes."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import count, pairwise, repeat
from typing import NamedTuple

import numpy as np

from treebanks.trees.tree import ROOT, Tree, from_spans


def number[Key: Hashable](items: Sequence[Key]) -> tuple[list[Key], np.ndarray]:
    """The distinct items in order of appearance, and each item's index among them."""
    index: dict[Key, int] = defaultdict(count().__next__)
    ids = np.fromiter(map(index.__getitem__, items), np.intp, len(items))
    return list(index), ids


def running_total(values: np.ndarray) -> np.ndarray:
    """int [n + 1]: the sum of the values before each position."""
    total = np.zeros(len(values) + 1, np.intp)
    np.cumsum(values, out=total[1:])
    return total


class TreeArrays(NamedTuple):
    """A row for each node, parents first. A tree is a run of rows and may have several tops."""

    labels: Sequence[str]
    words: Sequence[str]
    label: np.ndarray  # int [rows], index into `labels`
    word: np.ndarray  # int [rows], index into `words`; -1 for a phrase
    end: np.ndarray  # int [rows], the row after the node's last descendant
    bounds: np.ndarray  # int [trees + 1], each tree's first row
    lines: np.ndarray  # int [trees], each tree's first line, or its place in a list
    attributes: np.ndarray | None = None  # object [rows], a dictionary to set on the row's `Tree`
    comments: Sequence[tuple[int, str]] = ()  # each stands above the trees from that line on

    def labelled(self, test: Callable[[str], bool]) -> np.ndarray:
        """bool [rows]: whether the label passes the test."""
        return np.fromiter(map(test, self.labels), bool, len(self.labels))[self.label]

    def spelled(self, test: Callable[[str], bool], rows: np.ndarray) -> np.ndarray:
        """bool [given rows]: whether the word passes the test. A phrase's word is empty."""
        entries, entry = np.unique(self.word[rows], return_inverse=True)
        words = (self.words[index] if index >= 0 else "" for index in entries.tolist())
        return np.fromiter(map(test, words), bool, len(entries))[entry]

    def leaf(self, row: int) -> tuple[str, str]:
        """A row's label and word."""
        word = self.word[row]
        return self.labels[self.label[row]], self.words[word] if word >= 0 else ""

    def keep(self, rows: np.ndarray) -> "TreeArrays":
        """Only the rows marked in bool [rows]. A removed node's children move up to its parent."""
        moved, kept = running_total(rows), np.flatnonzero(rows)
        return self._replace(
            label=self.label[kept],
            word=self.word[kept],
            end=moved[self.end[kept]],
            bounds=moved[self.bounds],
            attributes=None if self.attributes is None else self.attributes[kept],
        )

    def trees(self) -> Iterator[Tree]:
        """Each tree under a new ROOT."""
        labels = np.array(self.labels, object)[self.label]
        words = np.array([*self.words, None], object)[self.word]
        for first, last in pairwise(self.bounds.tolist()):
            rows = slice(first, last)
            nodes = map(Tree, labels[rows].tolist(), repeat(()), words[rows].tolist())
            if self.attributes is not None:
                nodes = map(_with_attributes, nodes, self.attributes[rows], strict=False)
            yield Tree(ROOT, from_spans(zip(count(first), self.end[rows].tolist(), nodes)))


def _with_attributes(node: Tree, attributes: dict[str, object]) -> Tree:
    vars(node).update(attributes)
    return node


def to_arrays(numbered: Iterable[tuple[int, Tree]]) -> TreeArrays:
    """The arrays of some trees, each given with its line or place."""
    nodes: list[Tree] = []
    ends: list[int] = []
    bounds, lines = [0], []
    for line, tree in numbered:
        stack: list[Tree | int] = [tree]  # a number closes the node in that row
        while stack:
            node = stack.pop()
            if isinstance(node, int):
                ends[node] = len(nodes)
                continue
            if node.children:
                stack.append(len(nodes))
                stack.extend(reversed(node.children))
            nodes.append(node)
            ends.append(len(nodes))
        bounds.append(len(nodes))
        lines.append(line)
    labels, label = number([node.full_label for node in nodes])
    words, word = number(["", *(node.word or "" for node in nodes)])
    end, first, place = (np.array(column, np.intp) for column in (ends, bounds, lines))
    return TreeArrays(labels, words[1:], label, word[1:] - 1, end, first, place)
