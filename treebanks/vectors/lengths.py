"""The lengths of vectors, and keeping them within what single and half precision can hold."""

import numpy as np

_STRAY_GAP = 4  # the lengths of a trained space rise smoothly, however widely they range
_EASY_LENGTHS = (2.0**-6, 2.0**10)
_HALF = np.finfo(np.float16)


def row_lengths(matrix: np.ndarray) -> np.ndarray:
    """float64 [rows], since the squares of float32s can overflow or vanish."""
    return np.sqrt(np.einsum("ij,ij->i", matrix, matrix, dtype=np.float64))


def scale_rows(matrix: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """A float32 copy, with each row times its scale [rows]."""
    return np.multiply(matrix, scales[:, None], out=np.empty(matrix.shape, np.float32))


def unit_rows(matrix: np.ndarray) -> np.ndarray:
    """A float32 copy with rows of length one; a zero row stays zero."""
    lengths = row_lengths(matrix)
    return scale_rows(matrix, np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 0))


def tame(matrix: np.ndarray) -> tuple[np.ndarray, float]:
    """The rows at lengths that a parser can learn from, and the factor that all of them got.

    A stray row, far longer than the rest, would set the scale of every feature, so it gets the
    median length. A space of huge or tiny numbers is scaled as a whole, by a power of two.
    """
    lengths = row_lengths(matrix)
    rising = np.sort(lengths[lengths > 0])
    if not len(rising):
        return matrix, 1.0
    upper = rising[len(rising) // 2 :]
    median, before_gaps = upper[0], upper[:-1][upper[1:] > _STRAY_GAP * upper[:-1]]
    longest = before_gaps.min(initial=upper[-1])
    is_easy = _EASY_LENGTHS[0] < median and longest < _EASY_LENGTHS[1]
    factor = 1.0 if is_easy else float(2 ** -np.round(np.log2(median)))
    scales = np.divide(median, lengths, out=np.ones_like(lengths), where=lengths > longest)
    return scale_rows(matrix, factor * scales), factor


def halved(matrix: np.ndarray) -> np.ndarray:
    """At half precision, unless the numbers are too large or too small for it."""
    largest = max(matrix.max(), -matrix.min())
    return matrix.astype(np.float16) if _HALF.tiny < largest < _HALF.max else matrix
