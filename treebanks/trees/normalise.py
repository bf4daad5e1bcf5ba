"""Cleaning raw trees: no roots, traces, function tags, lemmas or editors' marks."""

import unicodedata

import numpy as np

from treebanks.trees.annotation import BRACKET_WORDS, Annotated
from treebanks.trees.arrays import Forest, running_total
from treebanks.trees.labels import ROOT_LABELS, category


def normalise(annotated: Annotated) -> Forest:
    """Clean every tree. Roots are removed, and a tree with no words is left with no rows."""
    forest = annotated.forest
    forest = forest._replace(
        labels=[category(label) for label in forest.labels],
        words=[unicodedata.normalize("NFC", word) for word in forest.words],
    )
    forest = _retag_brackets(forest)
    words_before = running_total((forest.word >= 0) & ~annotated.empty & ~annotated.note)
    has_words = words_before[forest.end] > words_before[:-1]
    return forest.keep(has_words & ~_is_root(forest))


def _retag_brackets(forest: Forest) -> Forest:
    """MASC tags most brackets CODE, like its markup, but they are part of the text."""
    if "CODE" not in forest.labels:
        return forest
    label = forest.label.copy()
    for row in np.flatnonzero(forest.labelled("CODE".__eq__) & (forest.word >= 0)).tolist():
        word = forest.words[forest.word[row]]
        if word in BRACKET_WORDS:
            label[row] = len(forest.labels) + BRACKET_WORDS.index(word)
    return forest._replace(labels=[*forest.labels, *BRACKET_WORDS], label=label)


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
