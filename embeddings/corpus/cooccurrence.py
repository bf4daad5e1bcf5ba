"""How often words occur near each other, as a sparse matrix."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from treebanks.kernels.jit import helper, kernel

CHUNK_TOKENS = 1 << 24


class Pairs(NamedTuple):
    """Compressed rows, one for each word; a row's columns are in order of first appearance."""

    starts: np.ndarray  # int64 [ids + 1]
    columns: np.ndarray  # int32 [cells]
    counts: np.ndarray  # float32 [cells]

    def row_totals(self) -> np.ndarray:
        """float64 [ids]"""
        totals = np.zeros(len(self.starts) - 1)
        filled = np.flatnonzero(np.diff(self.starts))
        totals[filled] = np.add.reduceat(self.counts, self.starts[filled])
        return totals


class Position(NamedTuple):
    """One place in the window."""

    offset: int  # from the word to its context; negative on the left
    weight: float = 1.0
    first_column: int = 0  # added to the context's id, to keep positions apart


def window_offsets(window: int) -> list[int]:
    return [offset for offset in range(-window, window + 1) if offset]


def count_pairs(
    tokens: np.ndarray, size: int, positions: Iterable[Position], *, boundaries: bool = False
) -> Pairs:
    """Count within sentences. The last of the `size` ids is the boundary.

    With `boundaries`, it is counted as the word before and the word after each sentence.
    """
    pairs = Pairs(np.zeros(size + 1, np.int64), np.empty(0, np.int32), np.empty(0, np.float32))
    width = size
    for position in positions:
        width = max(width, position.first_column + size)
        first, last = max(0, -position.offset), len(tokens) - max(0, position.offset)
        for start in range(first, last, CHUNK_TOKENS):
            span = start, min(start + CHUNK_TOKENS, last)
            starts, contexts = np.zeros(size + 2, np.int64), np.empty(span[1] - start, np.int32)
            _group_contexts(tokens, span, position.offset, boundaries, starts, contexts)
            room = len(pairs.columns) + len(contexts)  # pages never written cost nothing
            merged = Pairs(
                np.zeros(size + 1, np.int64), np.empty(room, np.int32), np.empty(room, np.float32)
            )
            cells = _merge(pairs, starts, contexts, position, np.zeros(width), merged)
            pairs = Pairs(merged.starts, merged.columns[:cells], merged.counts[:cells])
    return pairs


@helper
def _is_pair(tokens: np.ndarray, at: int, offset: int, boundary: int, boundaries: bool) -> bool:
    inset = 1 if boundaries else 0
    for between in range(min(at, at + offset) + inset, max(at, at + offset) + 1 - inset):
        if tokens[between] == boundary:
            return False
    return True


@kernel
def _group_contexts(
    tokens: np.ndarray,
    span: tuple[int, int],
    offset: int,
    boundaries: bool,
    starts: np.ndarray,
    contexts: np.ndarray,
) -> None:
    """A counting sort: word w's contexts end up in contexts[starts[w] : starts[w + 1]]."""
    boundary = len(starts) - 3
    for at in range(span[0], span[1]):
        if _is_pair(tokens, at, offset, boundary, boundaries):
            starts[tokens[at] + 2] += 1
    for word in range(1, len(starts)):
        starts[word] += starts[word - 1]
    for at in range(span[0], span[1]):
        if _is_pair(tokens, at, offset, boundary, boundaries):
            cursor = tokens[at] + 1
            contexts[starts[cursor]] = tokens[at + offset]
            starts[cursor] += 1


@kernel
def _merge(
    old: Pairs,
    starts: np.ndarray,
    contexts: np.ndarray,
    position: Position,
    row: np.ndarray,
    new: Pairs,
) -> int:
    """Fill `new` with `old` plus the grouped contexts. `row` is zeros, a float64 per column."""
    old_starts, old_columns, old_counts = old
    new_starts, columns, counts = new
    cells = 0
    for word in range(len(new_starts) - 1):
        for cell in range(old_starts[word], old_starts[word + 1]):
            columns[cells] = old_columns[cell]
            row[old_columns[cell]] = old_counts[cell]
            cells += 1
        for at in range(starts[word], starts[word + 1]):
            column = contexts[at] + position.first_column
            columns[cells] = column  # kept only if it is new: faster than a branch
            cells += row[column] == 0
            row[column] += position.weight
        for cell in range(new_starts[word], cells):
            counts[cell] = row[columns[cell]]
            row[columns[cell]] = 0
        new_starts[word + 1] = cells
    return cells
