"""Exact nearest neighbours, by matrix products in blocks that fit the processor's cache.

Few scores of a block can be among a query's best, so a cheap lower bound on the k-th best score
picks those out, and only they are sorted.
"""

from collections.abc import Iterator
from typing import Literal

import numpy as np
from threadpoolctl import threadpool_limits

from treebanks.support.threads import ordered_map
from treebanks.vectors.lengths import unit_rows

Metric = Literal["cosine", "euclidean"]

_QUERIES = 128  # of a block
_CANDIDATES = 32_768
_GROUPS_PER_NEIGHBOUR = 8
_LARGEST_EXPONENT = 55  # of two: the most at which a squared distance always fits a float32
_NO_KEY = np.iinfo(np.int64).max


def nearest(
    queries: np.ndarray,
    candidates: np.ndarray,
    k: int,
    *,
    metric: Metric = "cosine",
    exclude: np.ndarray | None = None,
    jobs: int | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Each query's nearest candidates [q, k], and their cosines or squared distances [q, k].

    Nearest come first, and of equals the earlier candidate. `exclude` [q] or [q, n] names the
    candidates that a query may not get (-1 for none). `k` shrinks to the candidates there are.
    """
    blocks = nearest_blocks(queries, candidates, k, metric=metric, exclude=exclude, jobs=jobs)
    _, rows, scores = zip(*blocks, strict=True)
    return np.concatenate(rows), np.concatenate(scores)


def nearest_blocks(
    queries: np.ndarray,
    candidates: np.ndarray,
    k: int,
    *,
    metric: Metric = "cosine",
    exclude: np.ndarray | None = None,
    jobs: int | None = None,
) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
    """`nearest` for a slice of the queries at a time, so that no caller need hold all of it."""
    if metric == "cosine":
        left, right = unit_rows(queries), unit_rows(candidates)
    elif metric == "euclidean":  # |q - c|² = |q|² - 2 (q·c - |c|²/2)
        # A power of two changes no digit, and leaves the most room for short rows beside long.
        largest = max(np.abs(side).max(initial=0) for side in (queries, candidates))
        shift = _LARGEST_EXPONENT - int(np.frexp(largest)[1])
        left, right = (np.ldexp(side.astype(np.float32), shift) for side in (queries, candidates))
        left = np.column_stack([left, np.ones(len(left), np.float32)])
        right = np.column_stack([right, -_squares(right) / 2])
    else:
        raise ValueError(f"unknown metric {metric!r}")
    banned = np.empty((len(queries), 0), np.int64) if exclude is None else np.asarray(exclude)
    banned = banned[:, None] if banned.ndim == 1 else banned
    k = max(0, min(k, len(candidates) - int((banned >= 0).sum(axis=1).max(initial=0))))

    def search(start: int) -> tuple[slice, np.ndarray, np.ndarray]:
        block = slice(start, start + _QUERIES)
        rows, scores = _best(left[block], right, k, banned[block])
        if metric == "euclidean":
            scores = np.maximum(_squares(left[block, :-1])[:, None] - 2 * scores, 0)
            scores = np.ldexp(scores.astype(np.float64), -2 * shift)
        return block, rows, scores

    # Our threads share out the blocks; BLAS's own would compete, and round differently.
    with threadpool_limits(1, "blas"):
        yield from ordered_map(search, range(0, max(len(queries), 1), _QUERIES), jobs)


def _squares(matrix: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", matrix, matrix)


def _best(
    queries: np.ndarray, candidates: np.ndarray, k: int, banned: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The k candidates with the largest dot product for each query, and those products."""
    if not k or not len(queries):
        return np.empty((len(queries), k), np.int64), np.empty((len(queries), k), np.float32)
    keys = np.empty((len(queries), 0), np.int64)  # [q, k], the best so far
    width = max(_CANDIDATES, k)
    for start in range(0, len(candidates), width):
        scores = queries @ candidates[start : start + width].T
        query, slot = np.nonzero((banned >= start) & (banned < start + width))
        scores[query, banned[query, slot] - start] = -np.inf
        bound = _scores_of(keys[:, -1]) if start else _lower_bound(scores, k)
        keys = np.hstack([keys, _keys_above(scores, bound, start)])
        keys.sort(axis=1)
        keys = keys[:, :k]
    return keys & 0xFFFFFFFF, _scores_of(keys)


def _lower_bound(scores: np.ndarray, k: int) -> np.ndarray:
    """For each row a score that at least k reach: the k-th largest of the maxima of groups."""
    groups = max(k * _GROUPS_PER_NEIGHBOUR, 512)
    size = scores.shape[1] // groups
    if size > 1:
        scores = scores[:, : size * groups].reshape(len(scores), size, groups).max(axis=1)
    return np.partition(scores, -k, axis=1)[:, -k]


def _keys_above(scores: np.ndarray, bound: np.ndarray, start: int) -> np.ndarray:
    """Padded rows of keys, for the scores that reach their row's bound.

    A key holds the score in its high half and the candidate in its low half, so that one integer
    sort orders by falling score, then by candidate.
    """
    places = np.flatnonzero(scores >= bound[:, None])
    starts = np.arange(len(scores) + 1) * scores.shape[1]
    sizes = np.diff(np.searchsorted(places, starts))
    high = _flip((0 - scores.ravel()[places]).view(np.int32)).astype(np.int64) << 32
    keys = np.full((len(scores), sizes.max()), _NO_KEY)
    keys[np.arange(keys.shape[1]) < sizes[:, None]] = high | (
        places - np.repeat(starts[:-1] - start, sizes)
    )
    return keys


def _scores_of(keys: np.ndarray) -> np.ndarray:
    return 0 - _flip((keys >> 32).astype(np.int32)).view(np.float32)


def _flip(bits: np.ndarray) -> np.ndarray:
    """Between a float's bits and an integer that sorts as the float does; its own inverse."""
    return bits ^ ((bits >> 31) & 0x7FFFFFFF)
