"""The probability of each bracket, given that brackets cannot cross.

A bracketing is any set of spans of which no two cross, and its weight is the product of its spans'
weights. Spans are (start, end) in the order of `np.triu_indices(words + 1, 1)`.
"""

import math

import numpy as np

from parsing_ext.forests.forest import cell_of
from treebanks.kernels.jit import kernel


def bracket_probabilities(log_weights: np.ndarray) -> np.ndarray:
    """From log weights [spans] to the share of all bracketings' weight that holds each span."""
    words = (math.isqrt(8 * len(log_weights) + 1) - 1) // 2
    return _inside_outside(np.ascontiguousarray(log_weights, np.float64), words)


@kernel
def _inside_outside(log_weights: np.ndarray, words: int) -> np.ndarray:
    """Each bracketing has one derivation: peel off the last outermost bracket or bare word.

    bare[i, j]  = sum over k of free[i, k] * last[j, k]    (i, j) is not a bracket
    free[i, j]  = bare[i, j] * (1 + weight)                it may be
    last[j, i]  = bare[i, j] * weight                      it is, unless it is one word
    """
    shape = (words + 1, words + 1)
    bare, free, last = np.zeros(shape), np.zeros(shape), np.zeros(shape)  # logs
    for width in range(1, words + 1):
        for start in range(words - width + 1):
            end = start + width
            if width > 1:
                top, total = -np.inf, 0.0
                for split in range(start + 1, end):
                    top = max(top, free[start, split] + last[end, split])
                for split in range(start + 1, end):
                    total += math.exp(free[start, split] + last[end, split] - top)
                bare[start, end] = top + math.log(total)
            weight = log_weights[cell_of(words, start, end)]
            free[start, end] = bare[start, end] + np.logaddexp(0.0, weight)
            last[end, start] = bare[start, end] + weight if width > 1 else free[start, end]

    probabilities = np.empty(len(log_weights))
    as_free, as_last = np.zeros(shape), np.zeros(shape)  # how likely a derivation is to use each
    as_free[0, words] = 1.0
    for width in range(words, 0, -1):
        for start in range(words - width + 1):
            end = start + width
            span = cell_of(words, start, end)
            used = as_free[start, end] + as_last[end, start]
            forced = as_last[end, start] if width > 1 else 0.0
            probabilities[span] = forced + (used - forced) / (1.0 + math.exp(-log_weights[span]))
            for split in range(start + 1, end):
                share = used * math.exp(free[start, split] + last[end, split] - bare[start, end])
                as_free[start, split] += share
                as_last[end, split] += share
    return probabilities
