"""Cleaning raw trees: no roots, traces, function tags, lemmas or editors' marks."""

import unicodedata

import numpy as np

from treebanks.trees.annotation import Annotated
from treebanks.trees.arrays import TreeArrays, running_total
from treebanks.trees.labels import ROOT_LABELS, ROUND_BRACKETS, category


def normalise(annotated: Annotated) -> TreeArrays:
    """Clean every tree. Roots are removed, and a tree with no words is left with no rows."""
    arrays = annotated.arrays
    arrays = arrays._replace(
        labels=[category(label) for label in arrays.labels],
        words=[unicodedata.normalize("NFC", word) for word in arrays.words],
    )
    arrays = _retag_brackets(arrays)
    words_before = running_total((arrays.word >= 0) & ~annotated.empty & ~annotated.note)
    has_words = words_before[arrays.end] > words_before[:-1]
    return arrays.keep(has_words & ~_is_root(arrays))


def _retag_brackets(arrays: TreeArrays) -> TreeArrays:
    """MASC tags most brackets CODE, like its markup, but they are part of the text."""
    if "CODE" not in arrays.labels:
        return arrays
    label = arrays.label.copy()
    for row in np.flatnonzero(arrays.labelled("CODE".__eq__) & (arrays.word >= 0)).tolist():
        word = arrays.words[arrays.word[row]]
        if word in ROUND_BRACKETS:
            label[row] = len(arrays.labels) + ROUND_BRACKETS.index(word)
    return arrays._replace(labels=[*arrays.labels, *ROUND_BRACKETS], label=label)


def _is_root(arrays: TreeArrays) -> np.ndarray:
    """bool [rows]: unlabelled phrases, and the root labels with which a tree opens."""
    is_phrase = arrays.word < 0
    candidate = arrays.labelled(ROOT_LABELS.__contains__) & is_phrase
    others_before = running_total(~candidate)
    rows = np.flatnonzero(candidate)
    first = arrays.bounds[np.searchsorted(arrays.bounds, rows, "right") - 1]
    is_root: np.ndarray = arrays.labelled("".__eq__) & is_phrase
    is_root[rows[others_before[rows] == others_before[first]]] = True
    return is_root
