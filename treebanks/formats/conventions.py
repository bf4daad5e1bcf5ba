"""Telling from a whole file whether its trees follow the Penn-Helsinki conventions.

No leaf can tell alone: `sá-sjá` is spelled like `well-known`, and `(C 0)` like `(CD 0)`.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import astuple, dataclass
from pathlib import Path

import numpy as np

from treebanks.formats.layouts import DEEP, DISCONTINUOUS
from treebanks.support.errors import SynparseError
from treebanks.trees.annotation import Conventions, beside_tree, find_leaves, paired_trees
from treebanks.trees.arrays import TreeArrays
from treebanks.trees.labels import category
from treebanks.trees.leaves import Shape, split_lemma

Batch = tuple[Path | None, TreeArrays]  # some trees, and their file if they have one

_FEW_WORDS = 50  # a shorter file also goes by the files read with it
_ENOUGH_WORDS = 2_000
_MOST_WORDS_HELD = 1_000_000

# None of these survives normalising, so the plain trees that we write never have them.
_HELSINKI_LABEL = re.compile(r"(IP-MAT|IP-SUB|METADATA|CODING)\b|\w[\w-]*;[*{]")
_HELSINKI_HEADINGS = frozenset({"ID", "VERSION"})
_PHRASE = re.compile(r"W?(NP|PP|QP|ADJP|ADVP)|IP|CP|CONJP")


@dataclass
class Evidence:
    """Counts over raw trees."""

    words: int = 0
    paired: int = 0  # words that could be a word, a hyphen and a lemma
    alike: int = 0  # those of them, in trees full of them, whose two halves start alike
    lemmatised: int = 0  # trees with three of those
    indexed: int = 0  # words such as `2=owl`
    marks: int = 0  # labels that only Penn-Helsinki treebanks have
    traces: int = 0  # empty elements that stand directly under a phrase's label
    nones: int = 0  # empty elements in Penn's way
    doubtful: int = 0  # leaves that are words in Penn's treebanks only

    def add(self, other: "Evidence") -> None:
        for name, count in zip(vars(self), astuple(other), strict=True):
            vars(self)[name] += count

    @property
    def settled(self) -> bool:
        """Whether the trees so far can be read without waiting for the rest of the file."""
        sure = self.nones or not self.doubtful or self.conventions().helsinki
        return self.words >= (_ENOUGH_WORDS if sure else _MOST_WORDS_HELD)

    def conventions(self) -> Conventions:
        helsinki = self.traces > self.nones or (self.marks > 0 and not self.nones)
        throughout = self.paired >= 0.8 * self.words
        if helsinki:
            lemmas = self.lemmatised > 0 or (self.paired > 1 and 2 * self.paired > self.words)
        else:
            lemmas = throughout and self.alike >= max(3, self.paired / 4)
        return Conventions(helsinki or lemmas, lemmas, throughout, self.marks > 0)

    def conventions_among(self, everything: "Evidence") -> Conventions:
        """As `conventions`, for a file that is part of `everything`."""
        own, usual = self.conventions(), everything.conventions()
        if self.words + self.doubtful >= _FEW_WORDS or self.nones or own.lemmas:
            return own
        return own._replace(helsinki=own.helsinki or usual.helsinki, lemmas=usual.lemmas)


def with_conventions(batches: Iterable[Batch]) -> Iterator[tuple[Batch, Conventions]]:
    """Raw batches with their files' conventions. They wait until enough has been seen."""
    everything, own, current = Evidence(), Evidence(), None
    held: list[tuple[Batch, Evidence]] = []

    def release() -> Iterator[tuple[Batch, Conventions]]:
        while held:
            (file, arrays), evidence = held.pop(0)
            if evidence.indexed > max(1, 0.8 * evidence.words):
                held.clear()
                raise SynparseError(f"{file or 'the trees'}: {DISCONTINUOUS}")
            yield (file, arrays), evidence.conventions_among(everything)

    try:
        for file, arrays in batches:
            if file != current:
                if everything.words >= _ENOUGH_WORDS:
                    yield from release()
                own, current = Evidence(), file
            if _declares_deep_format(arrays):
                raise SynparseError(f"{file or 'the trees'}: {DEEP}")
            found = _weigh(arrays)
            own.add(found)
            everything.add(found)
            held.append(((file, arrays), own))
            if own.settled:
                yield from release()
    except SynparseError:
        yield from release()  # a caller with a limit may never get as far as the fault
        raise
    yield from release()


def _weigh(arrays: TreeArrays) -> Evidence:
    rows, shape = find_leaves(arrays)
    is_pair = shape == Shape.PAIRED
    pairs = rows[is_pair & paired_trees(arrays, rows, shape)]
    alike = pairs[arrays.spelled(_halves_start_alike, pairs)]
    empties = rows[(shape == Shape.STARRED) | (shape == Shape.ZERO)]
    headings = np.flatnonzero(arrays.labelled(_HELSINKI_HEADINGS.__contains__))
    return Evidence(
        words=int(np.count_nonzero(shape <= Shape.INDEXED)),
        paired=int(is_pair.sum()),
        alike=len(alike),
        lemmatised=int((np.diff(np.searchsorted(alike, arrays.bounds)) >= 3).sum()),
        indexed=int(np.count_nonzero(shape == Shape.INDEXED)),
        marks=sum(bool(_HELSINKI_LABEL.match(label)) for label in arrays.labels)
        + int(beside_tree(arrays, headings).sum()),
        traces=sum(_is_trace(*arrays.leaf(row)) for row in empties.tolist()),
        nones=int(np.count_nonzero(arrays.labelled("-NONE-".__eq__))),
        doubtful=len(empties),
    )


def _halves_start_alike(text: str) -> bool:
    word, lemma = split_lemma(text)
    return word[0].casefold() == lemma[0].casefold()


def _is_trace(label: str, word: str) -> bool:
    """Some treebanks tag words NP, so `(NP *)` and `(NP 0)` show nothing."""
    is_phrase = _PHRASE.fullmatch(category(label)) is not None
    return is_phrase and (label != "NP" or len(word) > 1)


def _declares_deep_format(arrays: TreeArrays) -> bool:
    headers = np.flatnonzero(arrays.labelled("VERSION".__eq__)).tolist()
    inside = (row for header in headers for row in range(header, arrays.end[header]))
    return ("FORMAT", "deep") in map(arrays.leaf, inside)
