"""Rules over substates, and the maps that split, merge and project them."""

from typing import NamedTuple

import numpy as np

from parsing_ext.grammar.skeleton import NO_CHILD
from parsing_ext.settings import MAX_SPLITS
from parsing_ext.storage.archive import Archive, Fields, require
from parsing_ext.storage.packing import pack
from treebanks.kernels.simd import padded


class Grammar(NamedTuple):
    """A row for each pair of child substates that a rule still uses; a column a parent substate.

    Most pairs die during training, while smoothing keeps the parent axis dense.
    """

    sizes: np.ndarray  # int32 [symbols]: substates
    starts: np.ndarray  # int32 [rules + 1]: each rule's rows
    widths: np.ndarray  # int32 [rules]: the parent's substates, padded to whole lanes
    pairs: np.ndarray  # uint8 [rows, 2]: left and right substate; right is 0 in a unary rule
    weights: np.ndarray  # float32 [rows, width]: probabilities, or expected counts

    def fields(self) -> Fields:
        layout = {"sizes": self.sizes, "starts": self.starts, "pairs": self.pairs}
        return layout | {"probabilities": pack(self.weights)}

    @staticmethod
    def load(archive: Archive, rules: np.ndarray, symbols: int) -> "Grammar":
        sizes = archive.indices("sizes", np.int32, 2**MAX_SPLITS + 1, symbols)
        require(sizes.all(), "sizes")
        width = padded(int(sizes.max()))
        pairs = archive.indices("pairs", np.uint8, width, None, 2)
        starts = archive.indices("starts", np.int32, len(pairs) + 1, len(rules) + 1)
        require((np.diff(starts) >= 0).all(), "starts")
        weights = archive.weights("probabilities", len(pairs), width)
        require((weights >= 0).all(), "probabilities")
        return from_rows(rules, sizes, starts, pairs, weights)


def assemble(
    rules: np.ndarray, sizes: np.ndarray, keys: np.ndarray, weights: np.ndarray
) -> Grammar:
    """Build a grammar from rows in any order, summing repeats.

    `keys` is int [rows, 3]: rule, left substate, right substate.
    """
    rule, left, right = keys.astype(np.int64).T
    # Along diagonals, neighbouring rows update different substates, so the CPU overlaps them.
    rank = rule << 16 | (right - left) % 256 << 8 | left
    order = np.argsort(rank, kind="stable")
    firsts = np.flatnonzero(np.diff(rank[order], prepend=-1))
    weights = weights[order]
    if len(firsts) < len(order):
        weights = np.add.reduceat(weights, firsts)
    keys = keys[order[firsts]]
    starts = np.searchsorted(keys[:, 0], np.arange(len(rules) + 1))
    return from_rows(rules, sizes, starts, keys[:, 1:], weights)


def from_rows(
    rules: np.ndarray, sizes: np.ndarray, starts: np.ndarray, pairs: np.ndarray, weights: np.ndarray
) -> Grammar:
    """A grammar in the types and layout that the kernels expect."""
    widths = np.array([padded(size) for size in sizes.tolist()], np.int32)[rules[:, 0]]
    return Grammar(
        sizes.astype(np.int32),
        starts.astype(np.int32),
        widths,
        np.ascontiguousarray(pairs, np.uint8),
        np.ascontiguousarray(weights, np.float32),
    )


def row_keys(grammar: Grammar) -> np.ndarray:
    """The rule, left substate and right substate of each row, int [rows, 3]."""
    rule = np.repeat(np.arange(len(grammar.widths)), np.diff(grammar.starts))
    return np.column_stack([rule, grammar.pairs])


def unsplit(rules: np.ndarray, symbols: int, weights: np.ndarray) -> Grammar:
    """The grammar with one substate a symbol."""
    rows = np.zeros((len(rules), padded(1)), np.float32)
    rows[:, 0] = weights
    starts = np.arange(len(rules) + 1)
    return from_rows(rules, np.ones(symbols), starts, np.zeros((len(rules), 2)), rows)


def valid_substates(sizes: np.ndarray) -> np.ndarray:
    """Which columns are substates rather than padding, bool [symbols, width]."""
    return np.arange(padded(sizes.max())) < sizes[:, None]


class Transfer(NamedTuple):
    """Where the counts of each substate go in a split or a merge."""

    sizes: np.ndarray  # int [symbols]: substates afterwards
    shares: np.ndarray  # float32 [symbols, old width, new width]; a substate's shares sum to one

    def apply(self, values: np.ndarray, symbols: np.ndarray) -> np.ndarray:
        """Move `values` [n, old width], whose rows belong to `symbols` [n]."""
        moved = np.zeros((len(values), self.shares.shape[2]), np.float32)
        for symbol in np.unique(symbols):
            rows = symbols == symbol
            moved[rows] = values[rows] @ self.shares[symbol]
        return moved

    def averaging(self, frequencies: np.ndarray) -> "Transfer":
        """The transfer for scores: a new substate gets the weighted mean of its sources'."""
        flow = self.shares * (frequencies[:, :, None] + np.float32(1e-20))
        return Transfer(self.sizes, flow / np.maximum(flow.sum(1, keepdims=True), 1e-30))


def splitting(sizes: np.ndarray) -> Transfer:
    """Substate x becomes 2x and 2x + 1, except at the root."""
    doubled = np.concatenate([[1], 2 * sizes[1:]])
    old, new = valid_substates(sizes), valid_substates(doubled)
    sources = np.arange(new.shape[1]) // 2 == np.arange(old.shape[1])[:, None]
    shares = (sources & new[:, None, :]).astype(np.float32)
    shares[1:] /= 2
    return Transfer(doubled, shares)


def merging(sizes: np.ndarray, targets: np.ndarray) -> Transfer:
    """Substate x of symbol s becomes `targets[s, x]`."""
    valid = valid_substates(sizes)
    merged = np.where(valid, targets, 0).max(1) + 1
    shares = (targets[:, :, None] == np.arange(padded(merged.max()))) & valid[:, :, None]
    return Transfer(merged, shares.astype(np.float32))


def split_counts(counts: Grammar, rules: np.ndarray, transfer: Transfer) -> Grammar:
    """Share each expected count evenly among the halves of its three substates."""
    keys = row_keys(counts)
    weights = transfer.apply(counts.weights, rules[keys[:, 0], 0])
    binary = rules[keys[:, 0], 2] != NO_CHILD
    weights *= np.where(binary, 0.25, 0.5).astype(np.float32)[:, None]
    every, pairs = np.arange(len(keys)), np.flatnonzero(binary)
    halves = [(every, 0, 0), (every, 1, 0), (pairs, 0, 1), (pairs, 1, 1)]
    new_keys = np.concatenate([keys[rows] * (1, 2, 2) + (0, y, z) for rows, y, z in halves])
    sources = np.concatenate([rows for rows, _, _ in halves])
    return assemble(rules, transfer.sizes, new_keys, weights[sources])


def merge_counts(counts: Grammar, rules: np.ndarray, transfer: Transfer) -> Grammar:
    """Sum the expected counts of the substates that `transfer` joins."""
    keys = row_keys(counts)
    symbols = rules[keys[:, 0]]
    keys[:, 1:] = transfer.shares.argmax(2)[symbols[:, 1:], keys[:, 1:]]
    return assemble(rules, transfer.sizes, keys, transfer.apply(counts.weights, symbols[:, 0]))
