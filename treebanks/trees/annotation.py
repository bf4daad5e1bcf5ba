"""Recognising lemmas, empty elements and editors' notes in raw trees. No node is removed."""

import re
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from treebanks.trees.arrays import TreeArrays, running_total
from treebanks.trees.labels import ROOT_LABELS, ROUND_BRACKETS, SPEECH_UNIT_MARKS, category
from treebanks.trees.leaves import Shape, shapes, split_lemma, unescape

_HELSINKI_NOTES = frozenset({"METADATA", "CODING", "COMMENT"})
_NOT_TEXT = _HELSINKI_NOTES | {"-NONE-", "CODE", "ID", "VERSION"}
# Under these tags an asterisk or a zero is part of the text, even in a Penn-Helsinki treebank.
_SYMBOL_TAG = re.compile(r"SYM|LS|NFP|PU|PUNCT?|FW|CD|NUM.*")
_NOMINAL_TAG = re.compile(r"NS?|NPRS?|NNP?S?|ADJ")


class Conventions(NamedTuple):
    """How a file's leaves are to be read. The defaults are Penn's."""

    helsinki: bool = False  # empty elements have no -NONE-, and `<dash/>` is a hyphen
    lemmas: bool = False  # a leaf is a word, a hyphen and a lemma
    throughout: bool = False  # otherwise only trees that are mostly of such leaves have lemmas
    escapes: bool = False  # `<dash/>` is a hyphen even so, as in a .psd file with Penn's -NONE-


class Annotated(NamedTuple):
    """Raw trees whose words are parted from their lemmas, and whose other nodes are marked."""

    arrays: TreeArrays
    lemmas: dict[int, str]  # by index into `arrays.words`
    empty: np.ndarray  # bool [rows]: an empty element
    note: np.ndarray  # bool [rows]: in an ID, a comment, metadata or markup


PENN = Conventions()


def recognise(arrays: TreeArrays, conventions: Conventions = PENN) -> Annotated:
    empty = _with_descendants(arrays, _of_category(arrays, {"-NONE-"}))
    note = _notes(arrays, conventions.helsinki)
    if not conventions.helsinki:
        if conventions.escapes:
            arrays = arrays._replace(words=list(map(unescape, arrays.words)))
        return Annotated(arrays, {}, empty, note)
    rows = np.flatnonzero((arrays.word >= 0) & ~empty & ~note)
    shape = shapes(arrays.words)[arrays.word[rows]]
    symbol, nominal = (
        _of_category(arrays, set(filter(tag.fullmatch, map(category, arrays.labels))))[rows]
        for tag in (_SYMBOL_TAG, _NOMINAL_TAG)
    )
    empty[rows] = ~symbol & ((shape == Shape.STARRED) | ((shape == Shape.ZERO) & ~nominal))
    note[rows] = shape == Shape.COMMENT
    has_lemma = (shape == Shape.PAIRED) & conventions.lemmas
    if not conventions.throughout:
        has_lemma &= paired_trees(arrays, rows, shape)
    return Annotated(*_part_lemmas(arrays, rows[has_lemma]), empty, note)


def may_be_misread(tag: str, shape: int) -> bool:
    """Whether `recognise` takes such a leaf for no word, in a Penn-Helsinki treebank."""
    if shape == Shape.STARRED or (shape == Shape.ZERO and not _NOMINAL_TAG.fullmatch(tag)):
        return not _SYMBOL_TAG.fullmatch(tag)
    return shape == Shape.COMMENT


def find_leaves(arrays: TreeArrays) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the leaves that their labels allow to be words, and each one's `Shape`."""
    others = _with_descendants(arrays, _of_category(arrays, _NOT_TEXT))
    rows = np.flatnonzero((arrays.word >= 0) & ~others)
    return rows, shapes(arrays.words)[arrays.word[rows]]


def paired_trees(arrays: TreeArrays, rows: np.ndarray, shape: np.ndarray) -> np.ndarray:
    """bool [leaves], given their rows and shapes: whether most words of its tree are PAIRED."""
    bounds = np.searchsorted(rows, arrays.bounds)
    pairs, words = (
        np.diff(running_total(marked)[bounds])
        for marked in (shape == Shape.PAIRED, shape <= Shape.INDEXED)
    )
    return np.repeat(2 * pairs > words, np.diff(bounds))


def beside_tree(arrays: TreeArrays, rows: np.ndarray) -> np.ndarray:
    """bool [given rows]: whether the node has only roots above it."""
    if not len(rows):
        return np.zeros(0, bool)
    ends = np.where(arrays.labelled(ROOT_LABELS.__contains__), 0, arrays.end)
    furthest_before = np.maximum.accumulate(np.append(0, ends))
    return furthest_before[rows] <= rows


def _notes(arrays: TreeArrays, helsinki: bool) -> np.ndarray:
    """bool [rows]: what editors wrote in or beside the tree."""
    marked = _of_category(arrays, _HELSINKI_NOTES if helsinki else ())
    for labels, is_note in (
        ({"CODE"}, lambda word: word not in ROUND_BRACKETS),  # MASC's brackets are text
        ({"SU"}, SPEECH_UNIT_MARKS.__contains__),
        ({"LB"} if helsinki else set(), "|".__eq__),  # a line break in the manuscript
    ):
        rows = np.flatnonzero(_of_category(arrays, labels))
        marked[rows] = arrays.spelled(is_note, rows)
    # Inside a phrase these are ordinary tags.
    rows = np.flatnonzero(_of_category(arrays, {"ID", "VERSION"} if helsinki else {"ID"}))
    marked[rows] = beside_tree(arrays, rows)
    return _with_descendants(arrays, marked)


def _of_category(arrays: TreeArrays, categories: Collection[str]) -> np.ndarray:
    starts = tuple(categories)
    return arrays.labelled(lambda label: label.startswith(starts) and category(label) in categories)


def _with_descendants(arrays: TreeArrays, marked: np.ndarray) -> np.ndarray:
    for row in np.flatnonzero(marked & (arrays.word < 0)).tolist():
        marked[row : arrays.end[row]] = True
    return marked


def _part_lemmas(arrays: TreeArrays, rows: np.ndarray) -> tuple[TreeArrays, dict[int, str]]:
    """The parted words get new entries, since another tree may have the same leaf as one word."""
    entries, new = np.unique(arrays.word[rows], return_inverse=True)
    parts = [split_lemma(arrays.words[entry]) for entry in entries.tolist()]
    word = arrays.word.copy()
    word[rows] = len(arrays.words) + new
    words = [*arrays.words, *(form for form, _ in parts)]
    lemmas = dict(enumerate((unescape(lemma) for _, lemma in parts), len(arrays.words)))
    return arrays._replace(words=list(map(unescape, words)), word=word), lemmas
