"""The M-step for rules: drop dead rows, normalise and smooth."""

import numpy as np

from parsing_ext.grammar.latent import Grammar, valid_substates
from parsing_ext.sparse_rows import grouping
from treebanks.kernels.jit import helper, kernel
from treebanks.kernels.simd import (
    FLUSH_DENORMALS,
    LANES,
    load,
    splat,
    store,
    swap_float_mode,
    total,
)


@helper
def _row_sum(weights: np.ndarray, row: int, lanes: int) -> float:
    sums = splat(0.0)
    for lane in range(0, lanes, LANES):
        sums += load(weights, row * weights.shape[1] + lane)
    return total(sums)


@kernel
def _drop_dead_rows(counts: Grammar, least: float, sums: np.ndarray) -> int:
    """Move the live rows to the front and return their number; `sums` gets each rule's totals."""
    _, starts, widths, pairs, weights = counts
    width = weights.shape[1]
    kept = first = 0
    for rule in range(len(widths)):
        last = starts[rule + 1]
        mass = 0.0
        for row in range(first, last):
            mass += _row_sum(weights, row, widths[rule])
        # A rare rule is spread thin just after a split, and must not lose much of itself.
        floor = min(least, 0.02 * mass / max(last - first, 1))
        for row in range(first, last):
            if _row_sum(weights, row, widths[rule]) > floor:
                for lane in range(0, width, LANES):
                    values = load(weights, row * width + lane)
                    store(weights, kept * width + lane, values)
                    store(sums, rule * width + lane, load(sums, rule * width + lane) + values)
                pairs[kept, 0], pairs[kept, 1] = pairs[row, 0], pairs[row, 1]
                kept += 1
        starts[rule + 1], first = kept, last
    return kept


@kernel
def _rescale(counts: Grammar, own: np.ndarray, shared: np.ndarray) -> None:
    """weight[x] ← own[rule, x] · weight[x] + shared[rule, x] · Σ weight, in each row."""
    mode = swap_float_mode(FLUSH_DENORMALS)
    _, starts, widths, _, weights = counts
    width = weights.shape[1]
    for rule in range(len(widths)):
        for row in range(starts[rule], starts[rule + 1]):
            mass = splat(_row_sum(weights, row, widths[rule]))
            for lane in range(0, widths[rule], LANES):
                mine = load(weights, row * width + lane) * load(own, rule * width + lane)
                store(weights, row * width + lane, mine + mass * load(shared, rule * width + lane))
    swap_float_mode(mode)


def maximise(
    counts: Grammar, parents: np.ndarray, smoothing: np.ndarray, least: float
) -> tuple[Grammar, np.ndarray]:
    """Turn counts into probabilities, using up `counts.weights`.

    Each rule moves by its `smoothing` [rules] toward its probability under the unsplit parent.
    Rows with a count under `least` go. Also returns each parent substate's count [symbols, width].
    """
    counts = counts._replace(starts=counts.starts.copy(), pairs=counts.pairs.copy())
    width = counts.weights.shape[1]
    sums = np.zeros((len(parents), width), np.float32)
    kept = _drop_dead_rows(counts, least, sums)
    grammar = counts._replace(pairs=counts.pairs[:kept], weights=counts.weights[:kept])
    by_parent = grouping(parents, len(counts.sizes)).transposed_times
    frequencies = by_parent(sums)
    valid = valid_substates(counts.sizes)
    weight = smoothing.astype(np.float32)[:, None]
    own = (1 - weight) * _inverse(frequencies)[parents]
    shared = weight * (valid * _inverse(frequencies.sum(1, keepdims=True)))[parents]
    norms = _inverse(by_parent(own * sums + shared * sums.sum(1, keepdims=True)))[parents]
    _rescale(grammar, own * norms, shared * norms)
    return grammar, frequencies


def _inverse(counts: np.ndarray) -> np.ndarray:
    return 1 / np.maximum(counts, np.float32(1e-15))
