"""Sparse matrices with the same few entries in every row, as log-linear models have."""

from typing import NamedTuple

import numpy as np

from treebanks.kernels.jit import kernel
from treebanks.kernels.simd import LANES, load, splat, store


@kernel
def product(design: "SparseRows", weights: np.ndarray) -> np.ndarray:
    """[size, width] to [rows, width]"""
    columns, values, _ = design
    width = weights.shape[1]
    sums = np.empty((len(columns), width), np.float32)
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
        _scatter(self.columns, self.values, rows, sums)
        return sums


def dense_rows(values: np.ndarray) -> SparseRows:
    """A full float32 matrix, for products while parsing: BLAS's threads would fight with ours."""
    columns = np.tile(np.arange(values.shape[1], dtype=np.int32), (len(values), 1))
    return SparseRows(columns, values, values.shape[1])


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
            scores[row, column] = np.exp(max(scores[row, column] - largest, np.float32(-30.0)))
            mass += scores[row, column]
        for column in range(scores.shape[1]):
            scores[row, column] *= 1 / mass if column < sizes[row] else 0
    return scores
