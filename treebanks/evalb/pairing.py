"""Reading gold trees and parses, and checking that they are the same sentences."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np

from treebanks.evalb.matching import Spans
from treebanks.formats.conventions import Batch
from treebanks.formats.read_trees import note_wordless
from treebanks.support.errors import SynparseError
from treebanks.trees.arrays import TreeArrays, running_total
from treebanks.trees.tree import Tree


class WordsDifferError(SynparseError):
    """The two sides do not have the same sentences of the same words."""


class Extents(NamedTuple):
    """The units that each word covers. Both fields are int [words]."""

    start: np.ndarray
    end: np.ndarray


class Pairing(NamedTuple):
    """Both sides' words on one line of units, which are gold words or else characters."""

    gold: Spans  # of the gold trees that have words
    gold_words: Extents
    test_words: Extents
    partners: np.ndarray  # int [gold words], the test word with the same start and end, or -1
    parsed: np.ndarray  # bool [gold sentences]


class Side:
    """All the trees of one source. `label_ids` numbers any label, and both sides share it."""

    def __init__(self, name: str, batches: Iterable[Batch], label_ids: Mapping[str, int]) -> None:
        self.name = name
        self._files: list[Path | None] = []  # of each tree
        self._annotated: list[TreeArrays] = []
        parts = []
        trees = words = 0
        for file, arrays in batches:
            self._files += [file] * len(arrays.lines)
            if arrays.attributes is not None:
                self._annotated.append(arrays)
                overt = np.array(["empty" not in each for each in arrays.attributes], bool)
                before = running_total((arrays.word >= 0) & overt)
                arrays = arrays.keep(before[arrays.end] > before[:-1])
            is_word = arrays.word >= 0
            leaves, phrases = np.flatnonzero(is_word), np.flatnonzero(~is_word)
            position = running_total(is_word) + words
            ids = np.array([label_ids[label] for label in arrays.labels], np.intp)
            sizes = np.diff(np.searchsorted(phrases, arrays.bounds))
            parts.append(
                (
                    np.array(arrays.words, object)[arrays.word[leaves]],
                    arrays.lines,
                    position[arrays.bounds[:-1]],
                    ids[arrays.label[leaves]],
                    np.repeat(np.arange(len(sizes)) + trees, sizes),
                    ids[arrays.label[phrases]],
                    position[phrases],
                    position[arrays.end[phrases]],
                )
            )
            trees += len(sizes)
            words += len(leaves)
        if not trees:
            raise SynparseError(f"there are no {name} trees to score")
        self.words, self._lines, starts, *rest = map(np.concatenate, zip(*parts, strict=True))
        # Removing a trace can leave NP over NP, which parsers are never trained to produce.
        self.spans = Spans(np.append(starts, words), *rest).without_repeats()
        self.lengths = np.diff(self.spans.bounds)

    def annotated_trees(self) -> Iterator[Tree]:
        """The trees, if the reader was asked to keep some of their annotation."""
        return (tree for arrays in self._annotated for tree in arrays.trees())

    def where(self, tree: int) -> str:
        file, line = self._files[tree], self._lines[tree]
        return f"{self.name} tree {line}" if file is None else f"{file}, line {line}"

    def sentence(self, tree: int) -> list[str]:
        return list(self.words[self.spans.bounds[tree] : self.spans.bounds[tree + 1]])

    def spans_of(self, trees: np.ndarray) -> Spans:
        """The spans of some trees, among which are all those with words."""
        if len(trees) == len(self.lengths):
            return self.spans
        return self.spans._replace(
            bounds=np.append(self.spans.bounds[trees], len(self.words)),
            sentence=np.searchsorted(trees, self.spans.sentence),
        )


def pair_up(gold: Side, test: Side) -> Pairing:
    """Each gold tree with words must have a parse of the same words, or a failed one."""
    gold_trees = np.flatnonzero(gold.lengths)
    test_trees = _choose_parses(gold, test)
    lengths = test.lengths[test_trees]
    if not (
        len(gold_trees) == len(test_trees)
        and ((lengths == 0) | (lengths == gold.lengths[gold_trees])).all()
        and (gold.words[np.repeat(lengths > 0, gold.lengths[gold_trees])] == test.words).all()
    ):
        raise WordsDifferError(_first_difference(gold, gold_trees, test, test_trees))
    note_wordless(len(gold.lengths) - len(gold_trees))
    edges = np.arange(len(gold.words) + 1)
    ours = theirs = Extents(edges[:-1], edges[1:])
    partners = ours.start
    if not lengths.all():
        given = np.repeat(lengths > 0, gold.lengths[gold_trees])
        theirs = Extents(ours.start[given], ours.end[given])
        partners = np.where(given, running_total(given)[:-1], -1)
    return Pairing(gold.spans_of(gold_trees), ours, theirs, partners, lengths > 0)


def _choose_parses(gold: Side, test: Side) -> np.ndarray:
    """The test trees less those that only stand in for gold trees with no words."""
    wanted = np.count_nonzero(gold.lengths)
    everything = np.arange(len(test.lengths))
    if len(everything) == wanted:
        return everything
    if np.count_nonzero(test.lengths) == wanted:
        return np.flatnonzero(test.lengths)
    wordless = np.flatnonzero(gold.lengths[: len(everything)] == 0)
    return everything if test.lengths[wordless].any() else np.delete(everything, wordless)


def _first_difference(
    gold: Side, gold_trees: np.ndarray, test: Side, test_trees: np.ndarray
) -> str:
    sizes = ""
    if len(gold_trees) != len(test_trees):
        sizes = f"gold has {len(gold_trees):,} trees and test has {len(test_trees):,}; "
    for number, (ours, theirs) in enumerate(zip(gold_trees, test_trees, strict=False), 1):
        parse = test.sentence(theirs)
        for place, pair in enumerate(zip_longest(gold.sentence(ours), parse), 1):
            if parse and pair[0] != pair[1]:
                expected, found = ("missing" if word is None else repr(word) for word in pair)
                return (
                    f"{sizes}sentence {number} differs: word {place} is {expected} in "
                    f"{gold.where(ours)} and {found} in {test.where(theirs)}"
                )
    shared = min(len(gold_trees), len(test_trees))
    longer, trees = (gold, gold_trees) if len(gold_trees) > shared else (test, test_trees)
    return f"{sizes}sentence {shared + 1} is only in {longer.where(trees[shared])}"
