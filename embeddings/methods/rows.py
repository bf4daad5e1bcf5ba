"""Tables of vectors whose rows are padded with zeros to whole SIMD lanes."""

import numpy as np

from treebanks.kernels.jit import helper
from treebanks.kernels.simd import LANES, load, padded, prefetch_line, splat, store, total

_CACHE_LINE = 16  # float32s


def zero_rows(rows: int, dim: int) -> np.ndarray:
    """float32 [rows, padded(dim)], aligned so that no lane straddles two cache lines."""
    size = rows * padded(dim)
    memory = np.zeros(size + _CACHE_LINE, np.float32)
    start = -(memory.ctypes.data // memory.itemsize) % _CACHE_LINE
    return memory[start : start + size].reshape(rows, padded(dim))


def random_rows(rows: int, dim: int, limit: float, random: np.random.Generator) -> np.ndarray:
    """Like `zero_rows`, with the first `dim` columns uniform between -limit and limit."""
    table = zero_rows(rows, dim)
    table[:, :dim] = (random.random((rows, dim), np.float32) - 0.5) * (2 * limit)
    return table


@helper
def dot(left: np.ndarray, i: int, right: np.ndarray, j: int) -> float:
    """left[i] . right[j]"""
    width = left.shape[1]
    sums = splat(0)
    for lane in range(0, width, LANES):
        sums += load(left, i * width + lane) * load(right, j * width + lane)
    return total(sums)


@helper
def add_scaled(target: np.ndarray, i: int, factor: float, source: np.ndarray, j: int) -> None:
    """target[i] += factor * source[j]"""
    width = target.shape[1]
    factors = splat(factor)
    for lane in range(0, width, LANES):
        at = i * width + lane
        store(target, at, load(target, at) + factors * load(source, j * width + lane))


@helper
def normalise(table: np.ndarray, i: int) -> None:
    """Scale table[i] to length 1, unless it is zero."""
    length = np.sqrt(dot(table, i, table, i))
    if length > 0:
        add_scaled(table, i, 1 / length - 1, table, i)


@helper
def prefetch(table: np.ndarray, i: int) -> None:
    """Start to fetch table[i] for writing: from memory, or from the cache of another core."""
    width = table.shape[1]
    for at in range(i * width, (i + 1) * width, _CACHE_LINE):
        prefetch_line(table, at)
    prefetch_line(table, (i + 1) * width - 1)
