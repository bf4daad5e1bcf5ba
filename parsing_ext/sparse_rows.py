"""Sparse matrices with the same few entries in every row, as log-linear models have."""

import math
from typing import NamedTuple

import numpy as np

from treebanks.kernels.arrays import empty
from treebanks.kernels.jit import kernel
from treebanks.kernels.simd import LANES, load, splat, store


@kernel
def product(design: "SparseRows", weights: np.ndarray) -> np.ndarray:
    """[size, width] to [rows, width]"""
    columns, values, _ = design
    width = weights.shape[1]
    sums = empty((len(columns), width), np.float32)
    for row in range(len(columns)):
        for lane in range(0, width, 2 * LANES):
            other = min(lane + LANES, width - LANES)
            low = high = splat(0.0)
            for slot in range(columns.shape[1]):
                value, offset = splat(values[row, slot]), np.int64(columns[row, slot]) * width
                low += value * load(weights, offset + lane)
                high += value * load(weights, offset + other)
            store(sums, row * width + lane, low)
            store(sums, row * width + other, high)
    return sums


@kernel
def _scatter(columns: np.ndarray, values: np.ndarray, rows: np.ndarray, sums: np.ndarray) -> None:
    width = rows.shape[1]
    for row in range(len(columns)):
        for lane in range(0, width, LANES):
            source = load(rows, row * width + lane)
            for slot in range(columns.shape[1]):
                offset = np.int64(columns[row, slot]) * width + lane
                store(sums, offset, load(sums, offset) + splat(values[row, slot]) * source)


class SparseRows(NamedTuple):
    """A sparse matrix [rows, size]. It multiplies float32 matrices of whole lanes."""

    columns: np.ndarray  # int32 [rows, slots]
    values: np.ndarray  # float32 [rows, slots]; an empty slot is column 0 with value 0
    size: int

    def times(self, weights: np.ndarray) -> np.ndarray:
        return product(self, weights)

    def transposed_times(self, rows: np.ndarray) -> np.ndarray:
        """[rows, width] to [size, width]"""
        sums = np.zeros((self.size, rows.shape[1]), np.float32)
        self.add_transposed_times(rows, sums)
        return sums

    def add_transposed_times(self, rows: np.ndarray, sums: np.ndarray) -> None:
        _scatter(self.columns, self.values, rows, sums)


@kernel
def multiply(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """A full float32 product of whole lanes, for parsing: BLAS's threads would fight with ours."""
    rows, (inner, width) = len(left), right.shape
    sums = empty((rows, width), np.float32)
    for a in range(0, rows, 4):  # four rows by two lanes at a time fill the registers
        b, c, d = min(a + 1, rows - 1), min(a + 2, rows - 1), min(a + 3, rows - 1)
        for low in range(0, width, 2 * LANES):
            high = min(low + LANES, width - LANES)
            a0 = a1 = b0 = b1 = c0 = c1 = d0 = d1 = splat(0.0)
            for n in range(inner):
                first, second = load(right, n * width + low), load(right, n * width + high)
                a0, a1 = a0 + splat(left[a, n]) * first, a1 + splat(left[a, n]) * second
                b0, b1 = b0 + splat(left[b, n]) * first, b1 + splat(left[b, n]) * second
                c0, c1 = c0 + splat(left[c, n]) * first, c1 + splat(left[c, n]) * second
                d0, d1 = d0 + splat(left[d, n]) * first, d1 + splat(left[d, n]) * second
            for row, first, second in ((a, a0, a1), (b, b0, b1), (c, c0, c1), (d, d0, d1)):
                store(sums, row * width + low, first)
                store(sums, row * width + high, second)
    return sums


def grouping(groups: np.ndarray, size: int) -> SparseRows:
    """The matrix whose transpose sums rows by their group."""
    return SparseRows(groups.astype(np.int32)[:, None], np.ones((len(groups), 1), np.float32), size)


@kernel
def softmax(scores: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """In place, over the first `sizes[row]` columns of each row; the rest become zero."""
    for row in range(len(scores)):
        largest, mass = scores[row, 0], np.float32(0.0)
        for column in range(sizes[row]):
            largest = max(largest, scores[row, column])
        for column in range(sizes[row]):
            scores[row, column] = math.exp(max(scores[row, column] - largest, np.float32(-30.0)))
            mass += scores[row, column]
        for column in range(scores.shape[1]):
            scores[row, column] *= 1 / mass if column < sizes[row] else 0
    return scores
