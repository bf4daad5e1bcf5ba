"""Cleaning raw trees: no roots or editors' marks, and of the annotation only what is asked for."""

import unicodedata
from enum import Flag, auto

import numpy as np

from treebanks.trees.annotation import Annotated
from treebanks.trees.arrays import TreeArrays, running_total
from treebanks.trees.labels import ROOT_LABELS, ROUND_BRACKETS, category, suffixes


class Keep(Flag):
    """What stays on the nodes of normalised trees. Their labels are plain categories even so."""

    NOTHING = 0
    FUNCTIONS = auto()
    INDICES = auto()
    LEMMAS = auto()
    EMPTIES = auto()
    EVERYTHING = FUNCTIONS | INDICES | LEMMAS | EMPTIES


def normalise(annotated: Annotated, keep: Keep = Keep.NOTHING) -> TreeArrays:
    """Clean every tree. Roots are removed, and a tree with no words is left with no rows."""
    arrays = annotated.arrays
    arrays = arrays._replace(
        labels=[category(label) for label in arrays.labels],
        words=[unicodedata.normalize("NFC", word) for word in arrays.words],
        attributes=_attributes(annotated, keep) if keep else None,
    )
    arrays = _retag_brackets(arrays)
    leaves = (arrays.word >= 0) & ~annotated.note
    kept = leaves & ~annotated.empty
    if Keep.EMPTIES in keep:
        has_words = np.diff(running_total(kept)[arrays.bounds]) > 0
        kept = leaves & np.repeat(has_words, np.diff(arrays.bounds))
    before = running_total(kept)
    return arrays.keep((before[arrays.end] > before[:-1]) & ~_is_root(arrays))


def _attributes(annotated: Annotated, keep: Keep) -> np.ndarray:
    """object [rows]: the attributes of `Tree` that are kept and are not the default."""
    arrays, lemmas, empty, _ = annotated
    of_label = []
    for functions, index, gap_index in map(suffixes, arrays.labels):
        found: dict[str, object] = {"functions": functions} if Keep.FUNCTIONS in keep else {}
        found |= {"index": index, "gap_index": gap_index} if Keep.INDICES in keep else {}
        of_label.append({name: value for name, value in found.items() if value not in (None, ())})
    rows: np.ndarray = np.array(of_label, object)[arrays.label]
    for row in np.flatnonzero(np.isin(arrays.word, list(lemmas))) if Keep.LEMMAS in keep else ():
        rows[row] = rows[row] | {"lemma": unicodedata.normalize("NFC", lemmas[arrays.word[row]])}
    for row in np.flatnonzero(empty & (arrays.word >= 0)):
        rows[row] = rows[row] | {"empty": True}
    return rows


def _retag_brackets(arrays: TreeArrays) -> TreeArrays:
    """MASC tags most brackets CODE, like its markup, but they are part of the text."""
    if "CODE" not in arrays.labels:
        return arrays
    label, rows = arrays.label.copy(), np.flatnonzero(arrays.labelled("CODE".__eq__))
    for new, name in enumerate(ROUND_BRACKETS, len(arrays.labels)):
        label[rows[arrays.spelled(name.__eq__, rows)]] = new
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
