"""Emission scores: the last two formulas of `lexicon.py`, for the tags that a search keeps."""

from typing import NamedTuple

import numpy as np

from parsing_ext.lexicon.lexicon import Substates, Tables, Words
from parsing_ext.sparse_rows import SparseRows, product, softmax
from treebanks.kernels.arrays import empty
from treebanks.kernels.jit import helper, kernel


class Leaves(NamedTuple):
    """Some (word, tag) pairs, ready for any grammar's `Substates`."""

    tags: np.ndarray  # int64 [leaves]
    design: SparseRows  # over the rows of `Substates.weights`
    entries: np.ndarray  # int32 [leaves]
    own: np.ndarray  # float32 [leaves]: 1 / (c(w,t) + κ)
    guessed: np.ndarray  # float32 [leaves]: κ / (c(w,t) + κ)
    tag_scores: np.ndarray  # float32 [leaves]: P(t|w)/P(t)


@helper
def _find(keys: np.ndarray, key: int) -> int:
    """Its place among the sorted keys, or -1. numba's `searchsorted` would import SciPy."""
    low, high = 0, len(keys)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if keys[middle] < key else (low, middle)
    return low if low < len(keys) and keys[low] == key else -1


@kernel
def select(tables: Tables, words: Words, positions: np.ndarray, tags: np.ndarray) -> Leaves:
    """The leaves with these `tags` over the words at these `positions`, both int64 [leaves]."""
    count, slots = len(tags), words.features.columns.shape[1]
    keys, dense, tag_count = tables.sparse_keys, tables.dense, len(tables.tag_shares)
    columns, values = empty((count, slots), np.int32), empty((count, slots), np.float32)
    entries, tag_scores = empty(count, np.int32), empty(count, np.float32)
    own, guessed = empty(count, np.float32), empty(count, np.float32)
    for leaf in range(count):
        word, tag = positions[leaf], tags[leaf]
        for slot in range(dense):
            columns[leaf, slot] = tag * dense + slot
            values[leaf, slot] = words.features.values[word, slot]
        for slot in range(dense, slots):
            key = np.int64(words.features.columns[word, slot]) * tag_count + tag
            place = _find(keys, key)
            weighted = place >= 0
            columns[leaf, slot] = dense * tag_count + place if weighted else 0
            values[leaf, slot] = words.features.values[word, slot] if weighted else 0
        entries[leaf], tag_scores[leaf] = words.entries[word, tag], words.scores[word, tag]
        strength = words.backoff[word, tag] + tables.substate_strength
        own[leaf] = np.float32(1) / (tables.entry_counts[entries[leaf]] + strength)
        guessed[leaf] = own[leaf] * strength
    design = SparseRows(columns, values, dense * tag_count + len(keys))
    return Leaves(tags, design, entries, own, guessed, tag_scores)


@kernel
def guess_substates(leaves: Leaves, weights: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """q̂, float32 [leaves, width]; `sizes` counts each tag's substates."""
    choices = empty(len(leaves.tags), np.int32)
    for leaf in range(len(leaves.tags)):
        choices[leaf] = sizes[leaves.tags[leaf]]
    return softmax(product(leaves.design, weights), choices)


@kernel
def mix(leaves: Leaves, counts: np.ndarray, guess: np.ndarray) -> np.ndarray:
    """q, float32 [leaves, width]."""
    mixed = empty(guess.shape, np.float32)
    for leaf in range(len(leaves.entries)):
        entry = leaves.entries[leaf]
        own, guessed = leaves.own[leaf], leaves.guessed[leaf]
        for x in range(guess.shape[1]):
            mixed[leaf, x] = counts[entry, x] * own + guess[leaf, x] * guessed
    return mixed


@kernel
def relative_scores(
    leaves: Leaves, mixed: np.ndarray, shares: np.ndarray, smoothing: float
) -> np.ndarray:
    """Each substate's score over that of its tag, float32 [leaves, width]; `smoothing` is α."""
    scores = empty(mixed.shape, np.float32)
    for leaf in range(len(leaves.tags)):
        tag = leaves.tags[leaf]
        for x in range(mixed.shape[1]):
            factor = np.float32(1 - smoothing) / max(shares[tag, x], np.float32(1e-10))
            scores[leaf, x] = mixed[leaf, x] * factor + np.float32(smoothing)
    return scores


@kernel
def emit(leaves: Leaves, substates: Substates, sizes: np.ndarray, smoothing: float) -> np.ndarray:
    """The whole score, float32 [leaves, width]."""
    mixed = mix(leaves, substates.counts, guess_substates(leaves, substates.weights, sizes))
    scores = relative_scores(leaves, mixed, substates.shares, smoothing)
    for leaf in range(len(leaves.tag_scores)):
        tag_score = leaves.tag_scores[leaf]
        for x in range(scores.shape[1]):
            scores[leaf, x] *= tag_score
    return scores
