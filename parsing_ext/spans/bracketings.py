"""The probability of each bracket, given that brackets cannot cross.

A bracketing is any set of spans of which no two cross, and its weight is the product of its spans'
weights. Spans are (start, end) in the order of `np.triu_indices(words + 1, 1)`.
"""

import math

import numpy as np

from parsing_ext.forests.forest import cell_of
from parsing_ext.forests.scaling import exponent_of, power_of_two
from treebanks.kernels.arrays import empty, zeros
from treebanks.kernels.jit import kernel

_LOG_2 = math.log(2)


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

    Only `free` is stored, with `last` across the diagonal. The true values of both are
    2 ** exponents times as large, and those of `bare` 2 ** bare_exponents.
    """
    shape = (words + 1, words + 1)
    scores, exponents = empty(shape, np.float64), empty(shape, np.int64)
    bare, bare_exponents = empty(len(log_weights), np.float64), empty(len(log_weights), np.int64)
    chances = empty(len(log_weights), np.float64)  # weight / (1 + weight), then the result
    for width in range(1, words + 1):
        for start in range(words - width + 1):
            end = start + width
            top, total = 0, 1.0 * (width == 1)
            for split in range(start + 1, end):
                exponent = exponents[start, split] + exponents[end, split]
                top = exponent if exponent > top else top
            for split in range(start + 1, end):
                scale = power_of_two(exponents[start, split] + exponents[end, split] - top)
                total += scores[start, split] * scores[end, split] * scale
            span = cell_of(words, start, end)
            bare[span], bare_exponents[span] = total, top
            gain = int(log_weights[span] / _LOG_2) if log_weights[span] > 0 else 0
            weight = math.exp(log_weights[span] - gain * _LOG_2)
            either = weight + power_of_two(-gain)
            chances[span] = weight / either
            shift = exponent_of(np.float32(total * either))
            scores[start, end] = total * either * power_of_two(-shift)
            scores[end, start] = scores[start, end] * (chances[span] if width > 1 else 1.0)
            exponents[start, end] = exponents[end, start] = top + gain + shift

    uses = zeros(shape, np.float64)  # how likely a derivation is to use each of `scores`
    uses[0, words] = 1.0
    for width in range(words, 0, -1):
        for start in range(words - width + 1):
            end = start + width
            span = cell_of(words, start, end)
            used = uses[start, end] + uses[end, start]
            forced = uses[end, start] if width > 1 else 0.0
            chances[span] = forced + (used - forced) * chances[span]
            share, top = used / bare[span], bare_exponents[span]
            for split in range(start + 1, end):
                scale = power_of_two(exponents[start, split] + exponents[end, split] - top)
                part = share * scores[start, split] * scores[end, split] * scale
                uses[start, split] += part
                uses[end, split] += part
    return chances
