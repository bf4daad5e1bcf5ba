"""Cleaning raw trees: no roots, traces, function tags or editors' marks."""

import re
import unicodedata

import numpy as np

from treebanks.brackets import ROOT_LABELS
from treebanks.forest import Forest, running_total

_CATEGORY = re.compile(r"-[^-]+-|.?[^-=^|#]*")
_BRACKET_WORDS = ("-LRB-", "-RRB-")
_SPEECH_UNIT_MARKS = ("/", "/-", "-/")


def category(label: str) -> str:
    """The label without function tags, indices or features: NP for `NP-SBJ=2`."""
    return str(_CATEGORY.findall(label)[0])


def normalise(forest: Forest) -> Forest:
    """Clean every tree. Roots are removed, and a tree with no words is left with no rows."""
    forest = forest._replace(
        labels=[category(label) for label in forest.labels],
        words=[unicodedata.normalize("NFC", word) for word in forest.words],
    )
    forest = _retag_brackets(forest)
    is_word = (forest.word >= 0) & ~_is_annotation(forest)
    words_before = running_total(is_word)
    has_words = words_before[forest.end] > words_before[:-1]
    return forest.keep(has_words & ~_is_root(forest))


def _retag_brackets(forest: Forest) -> Forest:
    """MASC tags most brackets CODE, like its markup, but they are part of the text."""
    if "CODE" not in forest.labels:
        return forest
    label = forest.label.copy()
    for row in np.flatnonzero(forest.labelled("CODE".__eq__) & (forest.word >= 0)).tolist():
        word = forest.words[forest.word[row]]
        if word in _BRACKET_WORDS:
            label[row] = len(forest.labels) + _BRACKET_WORDS.index(word)
    return forest._replace(labels=[*forest.labels, *_BRACKET_WORDS], label=label)


def _is_annotation(forest: Forest) -> np.ndarray:
    """bool [rows]: traces, and what editors wrote in or beside the tree."""
    marked = forest.labelled({"-NONE-", "CODE"}.__contains__)
    for row in np.flatnonzero(forest.labelled({"SU", "ID"}.__contains__)).tolist():
        word = forest.word[row]
        if forest.labels[forest.label[row]] == "SU":
            marked[row] = word >= 0 and forest.words[word] in _SPEECH_UNIT_MARKS
        else:  # inside a phrase, ID is an ordinary tag
            first = forest.bounds[np.searchsorted(forest.bounds, row, "right") - 1]
            ancestors = first + np.flatnonzero(forest.end[first:row] > row)
            marked[row] = all(forest.labels[i] in ROOT_LABELS for i in forest.label[ancestors])
    for row in np.flatnonzero(marked & (forest.word < 0)).tolist():
        marked[row : forest.end[row]] = True
    return marked


def _is_root(forest: Forest) -> np.ndarray:
    """bool [rows]: unlabelled phrases, and the root labels with which a tree opens."""
    is_phrase = forest.word < 0
    candidate = forest.labelled(ROOT_LABELS.__contains__) & is_phrase
    others_before = running_total(~candidate)
    rows = np.flatnonzero(candidate)
    first = forest.bounds[np.searchsorted(forest.bounds, rows, "right") - 1]
    is_root: np.ndarray = forest.labelled("".__eq__) & is_phrase
    is_root[rows[others_before[rows] == others_before[first]]] = True
    return is_root
